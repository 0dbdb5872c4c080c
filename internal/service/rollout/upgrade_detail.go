package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// The detail of a selector's upgrade names no cluster, since every team with a part in it reads it. Its stages say the rest.

func isOfOneCluster(r store.Rollout) bool { return r.Upgrade != nil && r.Upgrade.Selector == nil }

// upgradeDetail says why an upgrade is in its state as things are now.
func upgradeDetail(r store.Rollout, tracks []*track) string {
	switch t := tracks[0]; {
	case r.State == store.RolloutHalted:
		return upgradeHaltDetail(r, tracks)
	case r.State == store.RolloutCancelled:
		halfDone := halfDoneSentence(lo.FlatMap(tracks, func(t *track, _ int) []Member { return t.members }))
		return strings.Join(lo.Compact([]string{r.StateDetail, halfDone}), " ")
	case !r.State.IsMoving() || !isOfOneCluster(r):
		return r.StateDetail
	case t.stage() != nil:
		state, detail := t.stateOf(*t.stage(), r.State)
		return strings.TrimSpace(fmt.Sprintf("The stage %s is %s. %s", t.stage().Name, state, detail))
	case t.isBusy():
		next, _ := t.next()
		return fmt.Sprintf("It goes back once the request %s, for %s %s, has ended.", next.ID, next.Kind, next.Name)
	default:
		return t.Progress.Gate.Why
	}
}

func upgradeHaltDetail(r store.Rollout, tracks []*track) string {
	stuck, atGates := stuckIn(tracks), haltedAtGates(tracks)
	var what []string
	switch {
	case len(stuck)+len(atGates) == 0:
		return "It halted, and nothing holds it up any more. Retry it to go on."
	case isOfOneCluster(r) && len(stuck) > 0:
		what = []string{"It has halted.", stuck[0].describe()}
	case isOfOneCluster(r):
		what = []string{"It has halted at a gate.", english.Sentence(atGates[0].Progress.Gate.Why)}
	default:
		causes := lo.Compact([]string{countStates(stuck), lo.Ternary(len(atGates) > 0, "the gate is closed on "+english.Count(len(atGates), "cluster"), "")})
		what = []string{fmt.Sprintf("It has halted in wave %d, where %s.", r.Wave, strings.Join(causes, " and "))}
	}
	remedy := "Fix the cause, and retry the upgrade."
	if onlyAwaitApproval(tracks) {
		remedy = "It goes on once that is approved."
	} else if slices.ContainsFunc(atGates, func(t *track) bool { return t.Progress.Gate.MaySkip }) {
		remedy = "Fix the cause and retry the upgrade, or retry it with `skip_check`."
	}
	return strings.Join(append(what, remedy), " ")
}

func (m Member) describe() string {
	what := fmt.Sprintf("The request %s, for %s %s, %s.", m.ID, m.Kind, m.Name, strings.TrimPrefix(countStates([]Member{m}), "1 "))
	if m.StateDetail == "" {
		return what
	}
	return what + " " + english.Sentence(m.StateDetail)
}

// blocker is the message of the first thing that keeps a track from starting, if there is one.
func (t *track) blocker() string {
	blocked, _ := lo.Find(t.members, func(member Member) bool { return member.State != store.Previewed || member.Outline.Blocked })
	return lo.CoalesceOrEmpty(t.Standing.Blocker, blocked.StateDetail)
}

// blockedDetail is empty where nothing blocks the upgrade.
func blockedDetail(r store.Rollout, tracks []*track) string {
	blocked := lo.Filter(tracks, func(t *track, _ int) bool { return t.blocker() != "" })
	switch {
	case len(blocked) == 0:
		return ""
	case r.Upgrade.Preview && isOfOneCluster(r):
		return "It would be blocked: " + blocked[0].blocker()
	case r.Upgrade.Preview:
		return "It would be blocked on " + english.Count(len(blocked), "cluster") + "."
	case isOfOneCluster(r):
		return english.Sentence(blocked[0].blocker()) + " Fix each blocker and retry the upgrade. To ask with other fields, such as a waiver, cancel it first."
	}
	return "It is blocked on " + english.Count(len(blocked), "cluster") + ". Fix each blocker and retry the upgrade. " +
		"To go on without those clusters, cancel it, and ask again with their names in the selector's `except`."
}

// leftBehind says what a cancelled upgrade leaves, and how to finish it.
func leftBehind(r store.Rollout, tracks []*track) string {
	halfWay := lo.Filter(tracksLeft(tracks), func(t *track, _ int) bool {
		return r.Aborts || slices.ContainsFunc(t.members, func(member Member) bool { return !member.Preview && member.Turn.IsTaken() })
	})
	if len(halfWay) == 0 {
		return ""
	}
	held := lo.Filter(halfWay, func(t *track, _ int) bool { return len(t.holds()) > 0 })
	what := []string{"It leaves " + english.Count(len(halfWay), "cluster") + " half way."}
	if isOfOneCluster(r) {
		what = append([]string{"It leaves the cluster half way."}, halfWay[0].holds()...)
	} else if len(held) > 0 {
		what = append(what, "A hold stays on "+english.Count(len(held), "cluster")+".")
	}
	switch to := r.Upgrade.To; {
	case r.Aborts:
		if moved, found := lo.Find(halfWay, func(t *track) bool { return t.Standing.Hop.From != to }); found {
			what = append(what, "To finish going back, ask for a rollback to "+moved.Standing.Hop.From+".")
		}
	case r.Upgrade.Rollback:
		what = append(what, "To finish, ask for a rollback to "+to+" again.")
	default:
		what = append(what, "To finish, ask for an upgrade to "+to+" again.")
	}
	if len(held) > 0 {
		what = append(what, "An upgrade to the version that a cluster has now also ends its hold.")
	}
	return strings.Join(what, " ")
}

// holds also tells of one that is being put on, which no look has seen yet.
func (t *track) holds() []string {
	if len(t.Standing.Holds) == 0 && t.isAtWorkOn(plan.StageHold) {
		return []string{"Karpenter may be held, since the request that holds it has begun."}
	}
	return t.Standing.Holds
}

func (t *track) rollbackDetail(now time.Time) string {
	switch standing := t.Standing; {
	case standing.NoRollback != "":
		return standing.NoRollback
	case !standing.Moved:
		return ""
	case t.whyNoWayBack(now) != "":
		return t.whyNoWayBack(now)
	case len(standing.RollbackNeeds) > 0:
		return "A rollback would need `force`. " + sentences(standing.RollbackNeeds)
	}
	return "A rollback needs no `force`."
}

// abortedDetail tells of the clusters that were done, and could not go back.
func abortedDetail(tracks []*track) string {
	if stayed := lo.CountBy(tracks, func(t *track) bool { return t.Standing.Moved }); stayed > 0 {
		return "It is taken back, but on " + english.Count(stayed, "cluster") + " that had finished and had no rollback."
	}
	return "It is taken back."
}
