package rollout

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"strconv"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// transaction is one that holds a parent's lock.
type transaction struct {
	*state.Tx
	service  *Service
	requests *request.Tx
	store.Rollout
	// members are as they were when the lock was taken. Each is read again, under its cluster's lock, to be changed.
	members []Member
	// tracks are saved with the parent.
	tracks []*track
}

func (s *Service) edit(ctx context.Context, actor auth.Caller, id string, work func(*transaction) error) error {
	return s.editOn(ctx, actor, id, "", work)
}

// editOn reads the track and the members of only one cluster, if it is given one. The work must then leave the parent's state alone.
func (s *Service) editOn(ctx context.Context, actor auth.Caller, id, clusterID string, work func(*transaction) error) error {
	return s.db.Update(ctx, actor, func(tx *state.Tx) error {
		locked, err := tx.LockRollout(ctx, id)
		if err != nil {
			return fmt.Errorf("locking %s: %w", id, err)
		}
		tx.Now = locked.Now
		read, err := readMembers(ctx, tx.Queries, locked.Rollout, clusterID)
		if err != nil {
			return err
		}
		r := &transaction{Tx: tx, service: s, requests: s.requests.In(tx), Rollout: locked.Rollout, members: read.members, tracks: read.tracks}
		if err := work(r); err != nil {
			return err
		}
		return r.save(ctx, locked.Rollout)
	})
}

func (r *transaction) save(ctx context.Context, before store.Rollout) error {
	changed := lo.Filter(r.tracks, func(t *track, _ int) bool { return t.hasChanged() })
	for _, t := range changed {
		if err := r.SaveTrack(ctx, store.SaveTrackParams{ParentID: r.ID, ClusterID: t.ClusterID, Wave: t.Wave, Progress: t.Progress, Standing: t.Standing}); err != nil {
			return fmt.Errorf("saving the stages on %s: %w", t.ClusterName, err)
		}
	}
	if reflect.DeepEqual(savedOf(r.Rollout), savedOf(before)) {
		return nil
	}
	if err := r.SaveRollout(ctx, savedOf(r.Rollout)); err != nil {
		return fmt.Errorf("saving %s: %w", r.ID, err)
	}
	return nil
}

func savedOf(r store.Rollout) store.SaveRolloutParams {
	return store.SaveRolloutParams{
		ID: r.ID, State: r.State, StateDetail: r.StateDetail, Wave: r.Wave, SoakEndsAt: r.SoakEndsAt, ChecksAskedAt: r.ChecksAskedAt, SkippedChecks: r.SkippedChecks,
		ExpiresAt: r.ExpiresAt, Resumes: r.Resumes, Aborts: r.Aborts,
	}
}

// lock takes the locks of some clusters. They are taken in one order, so a later call in the same transaction must add none.
func (r *transaction) lock(ctx context.Context, clusterIDs []string) error {
	if len(clusterIDs) == 0 {
		return nil
	}
	if err := r.LockClusters(ctx, clusterIDs); err != nil {
		return fmt.Errorf("locking the clusters of %s: %w", r.ID, err)
	}
	return nil
}

// lockAll takes the locks of all its clusters, and reads the members again, since one may have started meanwhile.
func (r *transaction) lockAll(ctx context.Context) error {
	if err := r.lock(ctx, clustersOf(r.tracks)); err != nil {
		return err
	}
	read, err := readMembers(ctx, r.Queries, r.Rollout, "")
	r.members, r.tracks = read.members, read.tracks
	return err
}

// editMembers locks all their clusters at once.
func (r *transaction) editMembers(ctx context.Context, members []Member, edit func(*store.Request) error) error {
	if err := r.lock(ctx, clustersOfMembers(members)); err != nil {
		return err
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

func (r *transaction) unfinishedRequests() []Member {
	return lo.Filter(r.members, func(member Member, _ int) bool { return member.isUnfinished() })
}

func (r *transaction) trackOn(clusterID string) *track {
	found, _ := lo.Find(r.tracks, func(t *track) bool { return t.ClusterID == clusterID })
	return found
}

func (r *transaction) noun() string { return store.ParentNoun(r.ID) }

// audit adds an event such as rollout.paused. That of an upgrade of one cluster is in the cluster's history.
func (r *transaction) audit(ctx context.Context, verb string, details audit.Details) error {
	var subject audit.Subject
	if isOfOneCluster(r.Rollout) {
		subject = audit.Subject{Team: r.tracks[0].Team, ClusterID: r.tracks[0].ClusterID}
		if err := r.lock(ctx, []string{subject.ClusterID}); err != nil {
			return err
		}
	}
	details[r.noun()] = r.ID
	return r.Audit(ctx, r.noun()+"."+verb, subject, details)
}

// enterState is the only way that a parent changes state. With several clusters the detail names none, since every team with a part in it reads it.
func (r *transaction) enterState(ctx context.Context, to store.RolloutState, detail string, extra audit.Details) error {
	details := audit.Details{"from": string(r.State), "state": string(to), "detail": detail, "wave": strconv.Itoa(int(r.Wave))}
	maps.Copy(details, extra)
	r.State, r.StateDetail, r.ExpiresAt = to, audit.Storable(detail), nil
	if r.Upgrade != nil && to == store.RolloutAwaitingApproval {
		r.ExpiresAt = new(r.Now.Add(r.Config.PlanLifetime))
	}
	r.Resumes = r.Upgrade != nil && to == store.RolloutHalted && onlyAwaitApproval(r.tracks)
	if err := r.audit(ctx, string(to), details); err != nil {
		return err
	}
	if to == store.RolloutPlanning || r.Upgrade != nil && r.Upgrade.Preview {
		return nil
	}
	audience := state.Audience{ClusterIDs: clustersOf(r.tracks), Teams: lo.Compact(lo.Map(r.tracks, func(t *track, _ int) string { return t.Team }))}
	for _, member := range r.members {
		audience.Teams = append(append(audience.Teams, member.Team, member.RequesterTeam), member.ApproverTeams...)
	}
	audience.Teams = lo.Uniq(audience.Teams)
	return r.Publish(ctx, api.EventType(r.noun()+"."+string(to)), audience, func() (api.EventData, error) { return r.eventData(ctx) })
}

func (r *transaction) eventData(ctx context.Context) (api.EventData, error) {
	s, snapshot := r.service, Snapshot{row: r.Rollout, members: r.members, tracks: r.tracks}
	if r.Upgrade == nil {
		return s.events.Rollout(s.wholeView(snapshot)), nil
	}
	view := s.upgradeView(auth.Operator, snapshot)
	if !isOfOneCluster(r.Rollout) {
		return s.events.Upgrade(view, nil), nil
	}
	cluster, err := r.GetCluster(ctx, r.tracks[0].ClusterID)
	if err != nil {
		return api.EventData{}, fmt.Errorf("reading the cluster: %w", err)
	}
	return s.events.Upgrade(view, new(targets.View(cluster))), nil
}

func clustersOfMembers(members []Member) []string {
	return lo.Map(members, func(member Member, _ int) string { return member.ClusterID })
}
