package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

// A wave of more requests than this is drawn as squares, and names only those that run or need a person.
const namedInWave = 12

// cellLook is how the picture of the waves draws a state. The sign says as much as the colour.
type cellLook struct {
	sign string
	tone tone
}

var cellSigns = map[store.State]string{
	store.Succeeded: "✓", store.Applying: "▸", store.Aborting: "◂", store.Queued: "·", store.Planning: "…", store.AwaitingApproval: "?",
	store.Failed: "✕", store.Blocked: "!", store.Expired: "!", store.Paused: "‖",
}

func lookOf(state store.State) cellLook {
	look := cellLook{sign: cmp.Or(cellSigns[state], "–"), tone: cmp.Or(stateTones[state], tonePlain)}
	switch state {
	case store.Queued: // Most of a rollout is, and must not look like what runs.
		look.tone = tonePlain
	case store.Expired:
		look.tone = toneBad
	}
	return look
}

// troubledStates keep a rollout from going on.
var troubledStates = []store.State{store.Failed, store.Blocked, store.Expired, store.Paused}

func (v rolloutReview) wave(number int) []workflow.Member {
	return lo.Filter(v.Members, func(member workflow.Member, _ int) bool { return int(member.Wave) == number })
}

// statesOf are those that some of the members are in.
func statesOf(members []workflow.Member) []store.State {
	return lo.Filter(slices.Concat(endStates, stuckStates, movingStates), func(state store.State, _ int) bool { return len(inState(members, state)) > 0 })
}

func (v rolloutReview) soak() time.Duration {
	soak, _ := v.Wish.SoakTime() // It was checked.
	return soak
}

// isAt tells whether a wave, or the soak after it, is the one under way.
func (v rolloutReview) isAt(wave int) bool {
	return int(v.Wave) == wave && v.State != store.RolloutSucceeded && v.State != store.RolloutCancelled
}
