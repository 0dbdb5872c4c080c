package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/store"
)

// presentDetail says why a rollout is in its state as things are now. Its requests move on while it is halted, and after it has ended.
// Like the stored detail, it names no cluster.
func presentDetail(r store.Rollout, members []Member) string {
	sentences := []string{r.StateDetail}
	if r.State == store.RolloutHalted && r.ChecksAskedAt == nil {
		sentences[0] = haltDetail(r.Wave, stuckUpTo(r.Wave, tracksOf(nil, members)))
	}
	for _, wave := range r.SkippedChecks {
		sentences = append(sentences, fmt.Sprintf("The drift check after wave %d failed, and was skipped.", wave))
	}
	sentences = lo.Compact(append(sentences, halfDoneSentence(members)))
	if len(sentences) > 1 {
		sentences[0] = english.Sentence(sentences[0]) // It may end in someone's comment.
	}
	return strings.Join(sentences, " ")
}

func halfDoneSentence(members []Member) string {
	if left := lo.CountBy(members, Member.IsLeftHalfDone); left > 0 {
		return fmt.Sprintf("It has left %s half changed.", english.Count(left, "enablement"))
	}
	return ""
}

// IsLeftHalfDone tells that its run has written and stopped, and that nothing has finished or undone that.
func (m Member) IsLeftHalfDone() bool {
	return m.Unfinished != nil && m.State != store.Queued && !m.State.IsRunning()
}

func awaitingDetail(awaited []Member) string {
	if lo.EveryBy(awaited, func(member Member) bool { return member.Preview }) {
		return "It starts once the plans of all its stages are approved."
	}
	return "It starts once every request is approved or left out. Of its requests, " + countStates(awaited) + "."
}

func haltDetail(wave int32, stuck []Member) string {
	switch {
	case len(stuck) == 0:
		return fmt.Sprintf("It halted in wave %d, and nothing holds it up any more. Retry it to go on.", wave)
	case !slices.ContainsFunc(stuck, Member.isUnfinished):
		return fmt.Sprintf("It has halted in wave %d, where %s. Retry it to go on without those requests.", wave, countStates(stuck))
	}
	return fmt.Sprintf("It has halted in wave %d, where %s. Fix the cause, or cancel those requests, and then retry it.", wave, countStates(stuck))
}

// finalState is that of a rollout whose requests have all finished.
func finalState(members []Member) (_ store.RolloutState, detail string) {
	leftOut := lo.Filter(members, func(member Member, _ int) bool { return member.State != store.Succeeded })
	ranAny := slices.ContainsFunc(members, func(member Member) bool { return member.State == store.Succeeded && member.Turn.IsTaken() })
	switch {
	case len(leftOut) == 0:
		return store.RolloutSucceeded, ""
	case ranAny:
		return store.RolloutSucceeded, "It went on without some of its requests: " + countStates(leftOut) + "."
	case slices.ContainsFunc(members, func(member Member) bool { return member.Turn.IsTaken() }):
		return store.RolloutCancelled, "None of its runs succeeded. Of its requests, " + countStates(leftOut) + "."
	}
	return store.RolloutCancelled, "It changed nothing. Of its requests, " + countStates(leftOut) + "."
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
		parts = append(parts, fmt.Sprintf("%d %s %s", counts[state], verbs[min(counts[state], 2)-1], state.Words()))
	}
	return strings.Join(parts, " and ")
}
