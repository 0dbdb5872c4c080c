package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

// A wave of more requests than this is drawn as squares, and names only those that run or need a person.
const namedInWave = 12

// cellStyle is how the picture of the waves draws a state. The sign says as much as the colour.
type cellStyle struct {
	sign string
	tone tone
}

var cellSigns = map[store.State]string{
	store.Succeeded: "✓", store.Applying: "▸", store.Aborting: "◂", store.Queued: "·", store.Previewed: "·", store.Planning: "…", store.AwaitingApproval: "?",
	store.Failed: "✕", store.Blocked: "!", store.Expired: "!", store.Paused: "‖",
}

func styleOf(state store.State) cellStyle {
	look := cellStyle{sign: cmp.Or(cellSigns[state], "–"), tone: cmp.Or(stateTones[state], tonePlain)}
	switch state {
	case store.Queued: // Most of a rollout is, and must not look like what runs.
		look.tone = tonePlain
	case store.Expired:
		look.tone = toneBad
	}
	return look
}

// stoppingStates keep a rollout from going on.
var stoppingStates = []store.State{store.Failed, store.Blocked, store.Expired, store.Paused}

func (v rolloutReview) wave(number int) []rollout.Member {
	return lo.Filter(v.Members, func(member rollout.Member, _ int) bool { return int(member.Wave) == number })
}

// statesOf are those that some of the members are in.
func statesOf(members []rollout.Member) []store.State {
	return lo.Filter(slices.Concat(endStates, stuckStates, movingStates), func(state store.State, _ int) bool { return len(inState(members, state)) > 0 })
}

func (v rolloutReview) soak() time.Duration {
	soak, _ := v.Spec.SoakTime() // It was checked.
	return soak
}

// isAt tells whether a wave, or the soak after it, is the one under way.
func (v rolloutReview) isAt(wave int) bool {
	return v.Wave == wave && v.State != store.RolloutSucceeded && v.State != store.RolloutCancelled
}

func halfDone(members []rollout.Member) []rollout.Member {
	return lo.Filter(members, func(member rollout.Member, _ int) bool { return member.IsLeftHalfDone() })
}

// memberStyle tells a request that has ended half way from one that has changed nothing.
func memberStyle(member rollout.Member) (_ cellStyle, text string) {
	switch {
	case !member.IsLeftHalfDone():
		return styleOf(member.State), member.State.Words()
	case member.Unfinished.HasEnded():
		return cellStyle{"◐", toneWarn}, member.State.Words() + ", half changed"
	}
	return styleOf(member.State), member.State.Words() + ", half changed"
}

// detailTone is never good, since a rollout that has succeeded has a detail only where something fell short.
func (v rolloutReview) detailTone() tone {
	return lo.Ternary(v.State == store.RolloutSucceeded, toneWarn, cmp.Or(rolloutTones[v.State], tonePlain))
}
