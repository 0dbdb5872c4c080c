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

// Sweep moves each active parent on. Every replica may call it at once.
func (s *Service) Sweep(ctx context.Context) error {
	active, err := s.db.Queries.ListActiveRollouts(ctx)
	if err != nil {
		return fmt.Errorf("listing the rollouts and upgrades under way: %w", err)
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
		case store.RolloutRunning, store.RolloutAborting:
			return r.runWave(ctx)
		case store.RolloutHalted:
			return r.resumeIfApproved(ctx)
		}
		return nil
	})
}

func (r *transaction) finishPlanning(ctx context.Context) error {
	if unoutlined := lo.Filter(r.tracks, func(t *track, _ int) bool { return t.hasStages() && !t.Progress.Outlined }); len(unoutlined) > 0 {
		return r.askForLooks(ctx, lo.Filter(unoutlined, func(t *track, _ int) bool { return t.needsLook(r.Now) }))
	}
	if slices.ContainsFunc(r.members, func(member Member) bool { return member.State == store.Planning }) {
		return nil
	}
	if err := r.arrangeWaves(ctx); err != nil {
		return err
	}
	if r.Upgrade != nil {
		if blocked := blockedDetail(r.Rollout, r.tracks); r.Upgrade.Preview {
			return r.enterState(ctx, store.RolloutPreviewed, blocked, nil)
		} else if blocked != "" {
			return r.enterState(ctx, store.RolloutBlocked, blocked, nil)
		}
	}
	if awaited := r.unapproved(); len(awaited) > 0 {
		return r.enterState(ctx, store.RolloutAwaitingApproval, awaitingDetail(awaited), nil)
	}
	return r.startIfApproved(ctx)
}

// arrangeWaves comes only after planning, so that the first is not spent on a cluster with nothing to change.
func (r *transaction) arrangeWaves(ctx context.Context) error {
	toRun, idle := lo.FilterReject(tracksLeft(r.tracks), func(t *track, _ int) bool { return !t.hasStages() || len(t.Progress.Stages) > 0 })
	clusters, err := r.ListClustersByID(ctx, clustersOf(toRun))
	if err != nil {
		return fmt.Errorf("reading the clusters of %s: %w", r.ID, err)
	}
	byID := lo.KeyBy(clusters, func(cluster store.Cluster) string { return cluster.ID })
	numbers := waves.Arrange(r.Spec.Waves, lo.Map(toRun, func(t *track, _ int) waves.Cluster { return targets.Selectable(byID[t.ClusterID]) }))
	waveOf := map[string]int32{}
	for i, t := range toRun {
		t.Wave = int32(numbers[i])
		for _, member := range t.members {
			waveOf[member.ID] = t.Wave
		}
	}
	for _, t := range idle { // Only its last gate can tell that nothing is left.
		t.Wave = int32(max(1, lo.Max(numbers)))
	}
	for i, member := range r.members {
		r.members[i].Wave = waveOf[member.ID]
	}
	if err := r.lock(ctx, clustersOf(r.tracks)); err != nil {
		return err
	}
	ids := lo.Keys(waveOf)
	if err := r.SetWaves(ctx, ids, lo.Map(ids, func(id string, _ int) int32 { return waveOf[id] })); err != nil {
		return fmt.Errorf("storing the waves: %w", err)
	}
	return nil
}

func (r *transaction) unapproved() []Member {
	return lo.Filter(r.members, func(member Member, _ int) bool {
		wasSetAside := member.State == store.Failed && member.PlanDigest == ""
		return member.State == store.Planning || awaitsPerson(member.State) || wasSetAside || member.Preview && !member.Preapproved
	})
}

func (r *transaction) startIfApproved(ctx context.Context) error {
	switch awaited := r.unapproved(); {
	case len(awaited) > 0 && r.ExpiresAt != nil && !r.Now.Before(*r.ExpiresAt):
		return r.enterState(ctx, store.RolloutBlocked, "Nobody approved its plans in time. Retry it to get new ones.", nil)
	case len(awaited) > 0:
		r.StateDetail = awaitingDetail(awaited)
		return nil
	case len(tracksLeft(r.tracks)) == 0:
		return r.finish(ctx)
	}
	r.startWave(1)
	return r.enterState(ctx, store.RolloutRunning, "", nil)
}

func (r *transaction) startWave(wave int32) { r.Wave, r.SoakEndsAt, r.ChecksAskedAt = wave, nil, nil }

func (r *transaction) runWave(ctx context.Context) error {
	if stalled := r.stalledBehindAbort(); len(stalled) > 0 {
		return r.windDown(ctx, stalled, "Its upgrade is being aborted.")
	}
	if r.needsPerson() {
		return r.halt(ctx)
	}
	left := tracksLeft(r.tracks)
	if inWave := lo.Filter(left, func(t *track, _ int) bool { return t.Wave == r.Wave }); len(inWave) > 0 {
		r.StateDetail = fmt.Sprintf("Wave %d is %s.", r.Wave, lo.Ternary(r.Aborts, "going back", "running"))
		return r.giveTurns(ctx, inWave)
	} else if len(left) == 0 {
		return r.finish(ctx)
	}
	changed := lo.Filter(r.members, func(member Member, _ int) bool { return member.Wave == r.Wave && member.State == store.Succeeded })
	if passed, err := r.soak(ctx, changed); err != nil || !passed {
		return err
	}
	r.startWave(r.Wave + lo.Ternary[int32](r.Aborts, -1, 1))
	return r.audit(ctx, "wave_started", audit.Details{"wave": strconv.Itoa(int(r.Wave))})
}

func (r *transaction) needsPerson() bool { return len(r.stuck())+len(haltedAtGates(r.tracks)) > 0 }

func (r *transaction) halt(ctx context.Context) error {
	if r.Upgrade != nil {
		return r.enterState(ctx, store.RolloutHalted, upgradeHaltDetail(r.Rollout, r.tracks), nil)
	}
	return r.enterState(ctx, store.RolloutHalted, haltDetail(r.Wave, r.stuck()), nil)
}

// resumeIfApproved is for a parent that has halted only for a plan that its preview does not cover.
func (r *transaction) resumeIfApproved(ctx context.Context) error {
	if !r.Resumes || r.needsPerson() {
		return nil
	}
	if err := r.wake(ctx, "", false); err != nil {
		return err
	}
	return r.enterState(ctx, r.movingState(), "", nil)
}

func (r *transaction) movingState() store.RolloutState {
	return lo.Ternary(r.Aborts, store.RolloutAborting, store.RolloutRunning)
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
	enablements, err := r.ListEnablementsOn(ctx, clustersOfMembers(members))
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
	switch {
	case r.Aborts:
		return r.enterState(ctx, store.RolloutAborted, abortedDetail(r.tracks), nil)
	case r.Upgrade != nil: // Its last gates have found nothing left.
		return r.enterState(ctx, store.RolloutSucceeded, "", nil)
	}
	to, detail := finalState(r.members)
	return r.enterState(ctx, to, detail, nil)
}

func (r *transaction) stuck() []Member { return stuckUpTo(r.Wave, r.tracks) }

// stuckUpTo lists the members, up to a wave, that need a person.
func stuckUpTo(wave int32, tracks []*track) []Member {
	return stuckIn(lo.Filter(tracks, func(t *track, _ int) bool { return t.Wave <= wave }))
}

func stuckIn(tracks []*track) []Member {
	return lo.FlatMap(tracks, func(t *track, _ int) []Member { return t.stuck() })
}

func haltedAtGates(tracks []*track) []*track {
	return lo.Filter(tracks, func(t *track, _ int) bool { return t.Progress.Gate.Halts })
}

func onlyAwaitApproval(tracks []*track) bool {
	return len(haltedAtGates(tracks)) == 0 && lo.EveryBy(stuckIn(tracks), func(member Member) bool { return member.State == store.AwaitingApproval })
}

// awaitsPerson tells whether a request waits for a person to approve its plan, or to ask for a new one.
func awaitsPerson(state store.State) bool {
	return state == store.AwaitingApproval || state == store.Blocked || state == store.Expired
}

func hasFailed(state store.State, turn store.Turn, stage int32) bool {
	matters := turn == store.TurnTaken || stage > 0 && turn != store.TurnExcused
	return matters && slices.Contains([]store.State{store.Aborting, store.Aborted, store.Cancelled, store.Rejected, store.Superseded}, state)
}
