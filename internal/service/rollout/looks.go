package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// A sweep waits for nothing but the database. So where a track has to know of its cluster, it asks a worker for a look.

const (
	// A look is asked for again if no worker has taken it within the backlog, or once its worker has not been heard of for the lifetime.
	lookBacklog   = time.Minute
	lookLifetime  = 15 * time.Second
	lookHeartbeat = 4 * time.Second
	// A closed gate is looked at less often the longer it has been closed.
	shortestLookInterval = time.Second
	longestLookInterval  = 20 * time.Second
)

// LookJob asks a worker to look at a cluster for a parent. The track's row says what for, so a job that is repeated or late does no harm.
type LookJob struct {
	ParentID  string `json:"parent_id"`
	ClusterID string `json:"cluster_id"`
}

// Kind implements river.JobArgs.
func (LookJob) Kind() string { return "look_at_cluster" }

// needsLook is for a track that is not busy.
func (t *track) needsLook(now time.Time) bool {
	gate := t.Progress.Gate
	next, _ := t.next()
	switch stage := t.stage(); {
	case t.LookExpiresAt != nil:
		return t.LookExpiresAt.Before(now)
	case gate.LookedAt == nil:
		return true
	case gate.ClosedSince == nil:
		// A request that has its turn may wait hours for its window, and must not start on what was true then.
		return next.Turn != store.TurnGiven || now.Sub(*gate.LookedAt) >= longestLookInterval
	case stage != nil && stage.SoakEndsAt != nil && gate.LookedAt.Before(*stage.SoakEndsAt) && !now.Before(*stage.SoakEndsAt):
		return true
	}
	return now.Sub(*gate.LookedAt) >= min(max(now.Sub(*gate.ClosedSince)/5, shortestLookInterval), longestLookInterval)
}

func (r *transaction) askForLooks(ctx context.Context, tracks []*track) error {
	if len(tracks) == 0 {
		return nil
	}
	if err := r.SetLook(ctx, new(r.Now.Add(lookBacklog)), r.ID, clustersOf(tracks)); err != nil {
		return fmt.Errorf("asking for a look at the clusters: %w", err)
	}
	// The outlines of a fleet wait behind the gates of what is under way.
	options := river.InsertOpts{Queue: store.CheckQueue, Priority: lo.Ternary(r.State == store.RolloutPlanning && len(r.tracks) > 1, 2, 1), MaxAttempts: 1}
	return r.InsertJobs(ctx, lo.Map(tracks, func(t *track, _ int) river.InsertManyParams {
		return river.InsertManyParams{Args: LookJob{ParentID: r.ID, ClusterID: t.ClusterID}, InsertOpts: &options}
	}))
}

// answer is what a look makes of what it has found, under the locks of the parent and of the cluster.
type answer func(*transaction, *track) error

// withLook does a look that is awaited, and drops its answer if the track has moved on meanwhile.
func (s *Service) withLook(ctx context.Context, job LookJob, look func(store.Rollout, *track) (answer, error)) error {
	if taken, err := s.holdLook(ctx, job, false); err != nil || !taken {
		return err
	}
	renewing, stopRenewing := context.WithCancel(ctx)
	defer stopRenewing()
	go s.keepLook(renewing, job)

	before, err := readParent(ctx, s.db.Queries, job.ParentID, job.ClusterID)
	if err != nil {
		return err
	}
	var apply answer
	if t := before.tracks[0]; wantsLook(before.row, t) {
		if apply, err = look(before.row, t); err != nil {
			return err
		}
	}
	return s.editOn(ctx, auth.System, job.ParentID, job.ClusterID, func(r *transaction) error {
		t := r.tracks[0]
		if err := r.lock(ctx, []string{t.ClusterID}); err != nil || t.LookExpiresAt == nil {
			return err
		}
		if err := r.SetLook(ctx, nil, r.ID, []string{t.ClusterID}); err != nil {
			return fmt.Errorf("ending the look: %w", err)
		}
		if apply == nil || !wantsLook(r.Rollout, t) || r.Aborts != before.row.Aborts || t.position() != before.tracks[0].position() {
			return nil
		}
		return apply(r, t)
	})
}

func wantsLook(parent store.Rollout, t *track) bool {
	if parent.State == store.RolloutPlanning {
		return !t.Progress.Outlined
	}
	return parent.State.IsMoving() && t.isLeft() && t.isUnderway() && !t.isBusy() && len(t.stuck()) == 0 && !t.Progress.Gate.Halts
}

func (s *Service) keepLook(ctx context.Context, job LookJob) {
	for ticks := time.Tick(lookHeartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			_, _ = s.holdLook(ctx, job, true) // If this keeps failing, another worker looks too.
		}
	}
}

func (s *Service) holdLook(ctx context.Context, job LookJob, renews bool) (held bool, err error) {
	err = s.db.Update(ctx, auth.System, func(tx *state.Tx) error {
		rows, err := tx.HoldLook(ctx, store.HoldLookParams{ParentID: job.ParentID, ClusterID: job.ClusterID, Lifetime: lookLifetime, Held: renews})
		held = rows > 0
		return err
	})
	if err != nil {
		return false, fmt.Errorf("taking the look at the cluster: %w", err)
	}
	return held, nil
}
