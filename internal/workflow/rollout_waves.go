package workflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

func (s *Service) advanceRollouts(ctx context.Context) error {
	moving, err := s.queries.ListMovingRollouts(ctx)
	if err != nil {
		return fmt.Errorf("listing the rollouts under way: %w", err)
	}
	var failures []error
	for _, id := range moving {
		failures = append(failures, s.advanceRollout(ctx, id))
	}
	return errors.Join(failures...)
}

// advanceRollout takes the one step that its requests' states call for. It remembers nothing else, so any replica can take the next.
func (s *Service) advanceRollout(ctx context.Context, id string) error {
	return s.editRollout(ctx, auth.System, id, func(r *steering) error {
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
func (r *steering) finishPlanning(ctx context.Context) error {
	if slices.ContainsFunc(r.members, func(member Member) bool { return member.State == store.Planning }) {
		return nil
	}
	toRun := lo.Filter(r.members, func(member Member, _ int) bool { return isUnfinished(member) })
	clusters, err := r.ListClustersByID(ctx, clustersOf(toRun))
	if err != nil {
		return fmt.Errorf("reading the rollout's clusters: %w", err)
	}
	places := make([]waves.Cluster, len(toRun))
	for i, member := range toRun {
		places[i] = selectable(clusters[slices.IndexFunc(clusters, func(cluster store.Cluster) bool { return cluster.ID == member.ClusterID })])
	}
	waveOf := map[string]int32{}
	for i, wave := range waves.Arrange(r.Wish.Waves, places) {
		waveOf[toRun[i].ID] = int32(wave)
	}
	if err := r.editMembers(ctx, toRun, func(request *store.Request) error { return r.SetWave(ctx, request.ID, waveOf[request.ID]) }); err != nil {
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

func (r *steering) unapproved() []Member {
	return lo.Filter(r.members, func(member Member, _ int) bool {
		wasSetAside := member.State == store.Failed && member.PlanDigest == ""
		return member.State == store.Planning || needsAPlan(member.State) || wasSetAside
	})
}

func awaitingDetail(awaited []Member) string {
	return "It starts once every request is approved or left out. Of its requests, " + countStates(awaited) + "."
}

func (r *steering) startIfApproved(ctx context.Context) error {
	if awaited := r.unapproved(); len(awaited) > 0 {
		r.StateDetail = awaitingDetail(awaited)
		return nil
	} else if !slices.ContainsFunc(r.members, isUnfinished) {
		return r.finish(ctx)
	}
	r.startWave(1)
	return r.enterState(ctx, store.RolloutRunning, "", nil)
}

func (r *steering) startWave(wave int32) { r.Wave, r.SoakEndsAt, r.ChecksAskedAt = wave, nil, nil }

func (r *steering) runWave(ctx context.Context) error {
	if troubled := r.troubled(); len(troubled) > 0 {
		return r.haltFor(ctx, troubled)
	}
	wave := lo.Filter(r.members, func(member Member, _ int) bool { return member.Wave == r.Wave })
	if left := lo.Filter(wave, func(member Member, _ int) bool { return isUnfinished(member) }); len(left) > 0 {
		r.StateDetail = fmt.Sprintf("Wave %d is running.", r.Wave)
		return r.giveTurns(ctx, left)
	}
	if !slices.ContainsFunc(r.members, isUnfinished) {
		return r.finish(ctx)
	}
	if passed, err := r.soak(ctx, lo.Filter(wave, func(member Member, _ int) bool { return member.State == store.Succeeded })); err != nil || !passed {
		return err
	}
	r.startWave(r.Wave + 1)
	return r.audit(ctx, "rollout.wave_started", audit.Subject{}, audit.Details{"rollout": r.ID, "wave": strconv.Itoa(int(r.Wave))})
}

func (r *steering) haltFor(ctx context.Context, troubled []Member) error {
	detail := fmt.Sprintf("It has halted in wave %d, where %s. Fix that, or cancel those requests, and then retry it.", r.Wave, countStates(troubled))
	return r.enterState(ctx, store.RolloutHalted, detail, nil)
}

func (r *steering) giveTurns(ctx context.Context, left []Member) error {
	next := lo.Filter(left, func(member Member, _ int) bool {
		return member.Turn == store.TurnAwaited && member.State == store.Queued
	})
	underway := lo.Filter(left, func(member Member, _ int) bool { return member.Turn != store.TurnAwaited })
	room := max(0, r.Wish.Concurrency-len(underway))
	return r.editMembers(ctx, next[:min(room, len(next))], func(request *store.Request) error {
		if request.State != store.Queued {
			return nil
		}
		request.Turn = store.TurnGiven
		if err := r.enqueue(ctx, request); err != nil {
			return err
		}
		return r.save(ctx, request)
	})
}

// soak waits, and then has what the wave changed checked for drift, which also shows what is no longer healthy.
func (r *steering) soak(ctx context.Context, changed []Member) (passed bool, err error) {
	soak, _ := r.Wish.SoakTime() // It was checked.
	if soak == 0 || len(changed) == 0 {
		return true, nil
	}
	if r.SoakEndsAt == nil {
		r.SoakEndsAt = new(r.now.Add(soak))
	}
	if r.now.Before(*r.SoakEndsAt) {
		r.StateDetail = fmt.Sprintf("Wave %d is soaking.", r.Wave)
		return false, nil
	}
	unchecked, amiss, err := r.checkedSince(ctx, changed, *r.SoakEndsAt)
	switch {
	case err != nil:
		return false, err
	case amiss > 0:
		r.ChecksAskedAt = new(r.now)
		return false, r.enterState(ctx, store.RolloutHalted,
			fmt.Sprintf("It has halted after the soak of wave %d, where %d of the enablements have drifted, are no longer whole, or could not be checked. Fix that, and then retry it.", r.Wave, amiss), nil)
	case len(unchecked) == 0:
		return true, nil
	case r.ChecksAskedAt != nil && r.now.Sub(*r.ChecksAskedAt) < checkAgainAfter:
		return false, nil
	}
	r.ChecksAskedAt, r.StateDetail = new(r.now), fmt.Sprintf("Wave %d has soaked, and is being checked.", r.Wave)
	return false, r.queueChecks(ctx, CheckJob{Check: DriftCheck, Since: r.SoakEndsAt}, unchecked)
}

// A check's worker may have died.
const checkAgainAfter = 30 * time.Second

func (r *steering) checkedSince(ctx context.Context, members []Member, since time.Time) (unchecked []string, amiss int, err error) {
	enablements, err := r.ListEnablementsOn(ctx, clustersOf(members))
	if err != nil {
		return nil, 0, fmt.Errorf("listing the wave's enablements: %w", err)
	}
	for _, member := range members {
		i := slices.IndexFunc(enablements, func(enablement store.Enablement) bool { return enablement.ID == member.EnablementID })
		switch {
		case i < 0: // It has been removed or released.
			amiss++
		case enablements[i].Drift != nil && !enablements[i].Drift.CheckedAt.Before(since):
			if enablements[i].Drift.State != store.InSync {
				amiss++
			}
		case enablements[i].State == store.EnablementActive:
			unchecked = append(unchecked, member.EnablementID)
		default: // A later request has begun on it. One that is still at work is waited for.
			unfinished, err := r.unfinishedOn(ctx, member.ClusterID)
			if err != nil {
				return nil, 0, err
			}
			if slices.ContainsFunc(unfinished, func(later store.Request) bool {
				return later.EnablementID == member.EnablementID && isRunning(later.State)
			}) {
				unchecked = append(unchecked, member.EnablementID)
			} else {
				amiss++
			}
		}
	}
	return unchecked, amiss, nil
}

func (r *steering) finish(ctx context.Context) error {
	leftOut := lo.Filter(r.members, func(member Member, _ int) bool { return member.State != store.Succeeded })
	ranAny := slices.ContainsFunc(r.members, func(member Member) bool { return member.State == store.Succeeded && hasTakenTurn(member.Turn) })
	r.SoakEndsAt, r.ChecksAskedAt = nil, nil
	switch {
	case len(leftOut) == 0:
		return r.enterState(ctx, store.RolloutSucceeded, "", nil)
	case ranAny:
		return r.enterState(ctx, store.RolloutSucceeded, "It went on without some of its requests: "+countStates(leftOut)+".", nil)
	}
	return r.enterState(ctx, store.RolloutCancelled, "It changed nothing. Of its requests, "+countStates(leftOut)+".", nil)
}

// troubled are the members, up to the present wave, that need a person.
func (r *steering) troubled() []Member {
	return lo.Filter(r.members, func(member Member, _ int) bool {
		return member.Wave <= r.Wave && (isHalted(member.State) || needsAPlan(member.State) || endedBadly(member.State, member.Turn))
	})
}

func isUnfinished(member Member) bool {
	return member.State == store.Planning || needsAPlan(member.State) || isApproved(member.State)
}

// needsAPlan tells whether a request waits for a person to approve its plan, or to ask for a new one.
func needsAPlan(state store.State) bool {
	return state == store.AwaitingApproval || state == store.Blocked || state == store.Expired
}

func endedBadly(state store.State, turn store.Turn) bool {
	return turn == store.TurnTaken && slices.Contains([]store.State{store.Aborting, store.Aborted, store.Cancelled, store.Rejected, store.Superseded}, state)
}

// countStates reads like "1 is blocked and 2 are awaiting approval".
func countStates(members []Member) string {
	counts := map[store.State]int{}
	for _, member := range members {
		counts[member.State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		verbs := []string{"is", "are"}
		if state == store.Failed || state == store.Expired {
			verbs = []string{"has", "have"}
		}
		parts = append(parts, fmt.Sprintf("%d %s %s", counts[state], verbs[min(counts[state], 2)-1], strings.ReplaceAll(string(state), "_", " ")))
	}
	return strings.Join(parts, " and ")
}
