package workflow

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

var unfinishedRollouts = []store.RolloutState{
	store.RolloutPlanning, store.RolloutAwaitingApproval, store.RolloutRunning, store.RolloutPaused, store.RolloutHalted,
}

// steering is a transaction that holds a rollout's lock.
type steering struct {
	*txn
	store.Rollout
	// members are as they were when the lock was taken. Each is read again, under its cluster's lock, to be changed.
	members []Member
}

func (s *Service) editRollout(ctx context.Context, actor auth.Caller, id string, work func(*steering) error) error {
	return s.inTxn(ctx, actor, func(t *txn) error {
		locked, err := t.LockRollout(ctx, id)
		if err != nil {
			return fmt.Errorf("locking the rollout: %w", err)
		}
		t.now = locked.Now
		r := &steering{txn: t, Rollout: locked.Rollout}
		if r.members, err = listMembers(ctx, t.Queries, id); err != nil {
			return err
		}
		if err := work(r); err != nil || savedOf(r.Rollout) == savedOf(locked.Rollout) {
			return err
		}
		if err := t.SaveRollout(ctx, savedOf(r.Rollout)); err != nil {
			return fmt.Errorf("saving the rollout: %w", err)
		}
		return nil
	})
}

func savedOf(r store.Rollout) store.SaveRolloutParams {
	return store.SaveRolloutParams{ID: r.ID, State: r.State, StateDetail: r.StateDetail, Wave: r.Wave, SoakEndsAt: r.SoakEndsAt, ChecksAskedAt: r.ChecksAskedAt}
}

// editMembers locks all their clusters at once, so it may be called only once in a transaction.
func (r *steering) editMembers(ctx context.Context, members []Member, edit func(*store.Request) error) error {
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
func (r *steering) enterState(ctx context.Context, to store.RolloutState, detail string, extra audit.Details) error {
	details := audit.Details{"rollout": r.ID, "from": string(r.State), "state": string(to), "detail": detail, "wave": strconv.Itoa(int(r.Wave))}
	maps.Copy(details, extra)
	r.State, r.StateDetail = to, detail
	if err := r.audit(ctx, "rollout."+string(to), audit.Subject{}, details); err != nil {
		return err
	}
	concerned := audience{clusterIDs: clustersOf(r.members)}
	for _, member := range r.members {
		concerned.teams = append(append(concerned.teams, member.Team, member.RequesterTeam), member.ApproverTeams...)
	}
	return r.publish(ctx, api.EventType("rollout."+to), concerned, func(data *api.EventData) error {
		data.Rollout = &api.EventRollout{
			ID: r.ID, URL: r.service.RolloutURL(r.ID), Kind: api.Kind(r.Wish.Kind), Reason: lo.EmptyableToPtr(r.Wish.Reason),
			State: api.RolloutState(to), StateDetail: lo.EmptyableToPtr(detail), Wave: int(r.Wave), WaveCount: int(lastWave(r.members)), RequestCount: len(r.members),
			Requester: api.Principal{ID: r.RequesterID, Name: r.RequesterName},
		}
		return nil
	})
}

func clustersOf(members []Member) (ids []string) {
	for _, member := range members {
		ids = append(ids, member.ClusterID)
	}
	return ids
}
