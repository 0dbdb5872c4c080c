package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Sweep moves each active rollout on. Every replica may call it at once.
func (s *Service) Sweep(ctx context.Context) error {
	active, err := s.db.Queries.ListActiveRollouts(ctx)
	if err != nil {
		return fmt.Errorf("listing the rollouts under way: %w", err)
	}
	var failures []error
	for _, id := range active {
		failures = append(failures, s.advance(ctx, id))
	}
	return errors.Join(failures...)
}

// advance takes the one step that its requests' states call for. It remembers nothing else, so any replica can take the next.
func (s *Service) advance(ctx context.Context, id string) error {
	return s.edit(ctx, auth.System, id, func(r *transaction) error {
		switch r.State {
		case store.RolloutPlanning:
			return r.finishPlanning(ctx)
		case store.RolloutAwaitingApproval:
			return r.startIfApproved(ctx)
		case store.RolloutRunning:
			return r.runWave(ctx)
		}
		return nil
	})
}

// finishPlanning makes the waves only now, so that the first is not spent on a cluster with nothing to change.
func (r *transaction) finishPlanning(ctx context.Context) error {
	if slices.ContainsFunc(r.members, func(member Member) bool { return member.State == store.Planning }) {
		return nil
	}
	toRun := lo.Filter(r.members, func(member Member, _ int) bool { return member.isUnfinished() })
	clusters, err := r.ListClustersByID(ctx, clustersOf(toRun))
	if err != nil {
		return fmt.Errorf("reading the rollout's clusters: %w", err)
	}
	places := make([]waves.Cluster, len(toRun))
	for i, member := range toRun {
		places[i] = targets.Selectable(clusters[slices.IndexFunc(clusters, func(cluster store.Cluster) bool { return cluster.ID == member.ClusterID })])
	}
	waveOf := map[string]int32{}
	for i, wave := range waves.Arrange(r.Spec.Waves, places) {
		waveOf[toRun[i].ID] = int32(wave)
	}
	if err := r.editMembers(ctx, toRun, func(member *store.Request) error { return r.SetWave(ctx, member.ID, waveOf[member.ID]) }); err != nil {
		return fmt.Errorf("storing the waves: %w", err)
	}
	for i, member := range r.members {
		r.members[i].Wave = waveOf[member.ID]
	}
	if awaited := r.unapproved(); len(awaited) > 0 {
		return r.enterState(ctx, store.RolloutAwaitingApproval, awaitingDetail(awaited), nil)
	}
	return r.startIfApproved(ctx)
}

func (r *transaction) unapproved() []Member {
	return lo.Filter(r.members, func(member Member, _ int) bool {
		wasSetAside := member.State == store.Failed && member.PlanDigest == ""
		return member.State == store.Planning || awaitsPerson(member.State) || wasSetAside
	})
}

func (r *transaction) startIfApproved(ctx context.Context) error {
	if awaited := r.unapproved(); len(awaited) > 0 {
		r.StateDetail = awaitingDetail(awaited)
		return nil
	} else if !slices.ContainsFunc(r.members, Member.isUnfinished) {
		return r.finish(ctx)
	}
	r.startWave(1)
	return r.enterState(ctx, store.RolloutRunning, "", nil)
}

func (r *transaction) startWave(wave int32) { r.Wave, r.SoakEndsAt, r.ChecksAskedAt = wave, nil, nil }

func (r *transaction) runWave(ctx context.Context) error {
	if stuck := r.stuck(); len(stuck) > 0 {
		return r.haltFor(ctx, stuck)
	}
	wave := lo.Filter(r.members, func(member Member, _ int) bool { return member.Wave == r.Wave })
	if left := lo.Filter(wave, func(member Member, _ int) bool { return member.isUnfinished() }); len(left) > 0 {
		r.StateDetail = fmt.Sprintf("Wave %d is running.", r.Wave)
		return r.giveTurns(ctx, left)
	}
	if !slices.ContainsFunc(r.members, Member.isUnfinished) {
		return r.finish(ctx)
	}
	if passed, err := r.soak(ctx, lo.Filter(wave, func(member Member, _ int) bool { return member.State == store.Succeeded })); err != nil || !passed {
		return err
	}
	r.startWave(r.Wave + 1)
	return r.Audit(ctx, "rollout.wave_started", audit.Subject{}, audit.Details{"rollout": r.ID, "wave": strconv.Itoa(int(r.Wave))})
}

func (r *transaction) haltFor(ctx context.Context, stuck []Member) error {
	return r.enterState(ctx, store.RolloutHalted, haltDetail(r.Wave, stuck), nil)
}

func (r *transaction) giveTurns(ctx context.Context, left []Member) error {
	return r.editMembers(ctx, nextInTurn(left, r.Spec.Concurrency), func(member *store.Request) error {
		if member.State != store.Queued {
			return nil
		}
		member.Turn = store.TurnGiven
		return r.requests.Wake(ctx, member)
	})
}

// nextInTurn picks those of a wave's unfinished members that may start beside the ones under way.
func nextInTurn(left []Member, concurrency int) []Member {
	next := lo.Filter(left, func(member Member, _ int) bool {
		return member.Turn == store.TurnAwaited && member.State == store.Queued
	})
	underway := lo.CountBy(left, func(member Member) bool { return member.Turn != store.TurnAwaited })
	return next[:min(max(0, concurrency-underway), len(next))]
}

// soak waits, and then has what the wave changed checked for drift, which also shows what is no longer healthy.
func (r *transaction) soak(ctx context.Context, changed []Member) (passed bool, err error) {
	soak, _ := r.Spec.SoakTime() // It was checked.
	if soak == 0 || len(changed) == 0 {
		return true, nil
	}
	if r.SoakEndsAt == nil {
		r.SoakEndsAt = new(r.Now.Add(soak))
	}
	if r.Now.Before(*r.SoakEndsAt) {
		r.StateDetail = fmt.Sprintf("Wave %d is soaking.", r.Wave)
		return false, nil
	}
	unchecked, failing, err := r.driftSince(ctx, changed, *r.SoakEndsAt)
	switch {
	case err != nil:
		return false, err
	case failing > 0:
		r.ChecksAskedAt = new(r.Now)
		return false, r.enterState(ctx, store.RolloutHalted,
			fmt.Sprintf("It has halted after the soak of wave %d, where the check found %d of the enablements drifted, removed or unreadable. Repair them and retry it, or skip the check.", r.Wave, failing), nil)
	case len(unchecked) == 0:
		return true, nil
	case r.ChecksAskedAt != nil && r.Now.Sub(*r.ChecksAskedAt) < checkAgainAfter:
		return false, nil
	}
	r.ChecksAskedAt, r.StateDetail = new(r.Now), fmt.Sprintf("Wave %d has soaked, and is being checked.", r.Wave)
	return false, targets.QueueScans(ctx, r.Tx, targets.ScanJob{Scan: targets.DriftScan, Since: r.SoakEndsAt}, unchecked)
}

// A check's worker may have died.
const checkAgainAfter = 30 * time.Second

func (r *transaction) driftSince(ctx context.Context, members []Member, since time.Time) (unchecked []string, failing int, err error) {
	enablements, err := r.ListEnablementsOn(ctx, clustersOf(members))
	if err != nil {
		return nil, 0, fmt.Errorf("listing the wave's enablements: %w", err)
	}
	for _, member := range members {
		i := slices.IndexFunc(enablements, func(enablement store.Enablement) bool { return enablement.ID == member.EnablementID })
		switch {
		case i < 0: // It has been removed or released.
			failing++
		case enablements[i].Drift != nil && !enablements[i].Drift.CheckedAt.Before(since):
			if enablements[i].Drift.State != store.InSync {
				failing++
			}
		case enablements[i].State == store.EnablementActive:
			unchecked = append(unchecked, member.EnablementID)
		default: // A later request has begun on it. One that is still at work is waited for.
			unfinished, err := r.UnfinishedRequests(ctx, member.ClusterID)
			if err != nil {
				return nil, 0, err
			}
			if slices.ContainsFunc(unfinished, func(later store.Request) bool {
				return later.EnablementID == member.EnablementID && later.State.IsRunning()
			}) {
				unchecked = append(unchecked, member.EnablementID)
			} else {
				failing++
			}
		}
	}
	return unchecked, failing, nil
}

func (r *transaction) finish(ctx context.Context) error {
	r.SoakEndsAt, r.ChecksAskedAt = nil, nil
	to, detail := finalState(r.members)
	return r.enterState(ctx, to, detail, nil)
}

func (r *transaction) stuck() []Member { return stuckUpTo(r.Wave, r.members) }

// stuckUpTo lists the members, up to a wave, that need a person.
func stuckUpTo(wave int32, members []Member) []Member {
	return lo.Filter(members, func(member Member, _ int) bool {
		return member.Wave <= wave && (member.State.IsHalted() || awaitsPerson(member.State) || hasFailed(member.State, member.Turn))
	})
}

// awaitsPerson tells whether a request waits for a person to approve its plan, or to ask for a new one.
func awaitsPerson(state store.State) bool {
	return state == store.AwaitingApproval || state == store.Blocked || state == store.Expired
}

func hasFailed(state store.State, turn store.Turn) bool {
	return turn == store.TurnTaken && slices.Contains([]store.State{store.Aborting, store.Aborted, store.Cancelled, store.Rejected, store.Superseded}, state)
}
