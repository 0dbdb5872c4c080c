package rollout

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"strconv"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

var unfinishedRollouts = []store.RolloutState{
	store.RolloutPlanning, store.RolloutAwaitingApproval, store.RolloutRunning, store.RolloutPaused, store.RolloutHalted,
}

// transaction is one that holds a rollout's lock.
type transaction struct {
	*state.Tx
	service  *Service
	requests *request.Tx
	store.Rollout
	// members are as they were when the lock was taken. Each is read again, under its cluster's lock, to be changed.
	members []Member
}

func (s *Service) edit(ctx context.Context, actor auth.Caller, id string, work func(*transaction) error) error {
	return s.db.Update(ctx, actor, func(tx *state.Tx) error {
		locked, err := tx.LockRollout(ctx, id)
		if err != nil {
			return fmt.Errorf("locking the rollout: %w", err)
		}
		tx.Now = locked.Now
		r := &transaction{Tx: tx, service: s, requests: s.requests.In(tx), Rollout: locked.Rollout}
		if r.members, err = listMembers(ctx, tx.Queries, id); err != nil {
			return err
		}
		if err := work(r); err != nil || reflect.DeepEqual(savedOf(r.Rollout), savedOf(locked.Rollout)) {
			return err
		}
		if err := tx.SaveRollout(ctx, savedOf(r.Rollout)); err != nil {
			return fmt.Errorf("saving the rollout: %w", err)
		}
		return nil
	})
}

func savedOf(r store.Rollout) store.SaveRolloutParams {
	return store.SaveRolloutParams{
		ID: r.ID, State: r.State, StateDetail: r.StateDetail, Wave: r.Wave, SoakEndsAt: r.SoakEndsAt, ChecksAskedAt: r.ChecksAskedAt, SkippedChecks: r.SkippedChecks,
	}
}

// editMembers locks all their clusters at once, so it may be called only once in a transaction.
func (r *transaction) editMembers(ctx context.Context, members []Member, edit func(*store.Request) error) error {
	if len(members) == 0 {
		return nil
	}
	if err := r.LockClusters(ctx, clustersOf(members)); err != nil {
		return fmt.Errorf("locking the rollout's clusters: %w", err)
	}
	for _, member := range members {
		request, err := r.GetRequest(ctx, member.ID)
		if err != nil {
			return fmt.Errorf("reading the request %s: %w", member.ID, err)
		}
		if err := edit(&request); err != nil {
			return err
		}
	}
	return nil
}

// enterState is the only way that a rollout changes state. The detail names no cluster, since every team with a part in it reads it.
func (r *transaction) enterState(ctx context.Context, to store.RolloutState, detail string, extra audit.Details) error {
	details := audit.Details{"rollout": r.ID, "from": string(r.State), "state": string(to), "detail": detail, "wave": strconv.Itoa(int(r.Wave))}
	maps.Copy(details, extra)
	r.State, r.StateDetail = to, detail
	if err := r.Audit(ctx, "rollout."+string(to), audit.Subject{}, details); err != nil {
		return err
	}
	audience := state.Audience{ClusterIDs: clustersOf(r.members)}
	for _, member := range r.members {
		audience.Teams = append(append(audience.Teams, member.Team, member.RequesterTeam), member.ApproverTeams...)
	}
	return r.Publish(ctx, api.EventType("rollout."+to), audience, func() (api.EventData, error) {
		return r.service.eventData(r.service.wholeView(Snapshot{row: r.Rollout, members: r.members})), nil
	})
}

func clustersOf(members []Member) (ids []string) {
	for _, member := range members {
		ids = append(ids, member.ClusterID)
	}
	return ids
}
