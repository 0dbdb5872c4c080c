package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
)

func (a *app) rollouts() parent[api.Rollout] {
	return parent[api.Rollout]{
		app: a, noun: "rollout", create: (*api.Client).CreateRolloutWithBody, get: (*api.Client).GetRollout,
		status: rolloutStatus, logProgress: logRollout, printEnd: printWaves, printLeft: printUnfinished,
	}
}

var rolloutExitCodes = map[api.RolloutState]int{api.RolloutStateSucceeded: 0, api.RolloutStateCancelled: exitDeclined, api.RolloutStateHalted: exitFailed}

func rolloutStatus(rollout api.Rollout) parentStatus {
	code, ended := rolloutExitCodes[rollout.State]
	return parentStatus{
		id: rollout.ID, url: rollout.URL, sentence: describeRollout(rollout), counts: rollout.Counts, ended: ended, exitCode: code,
		planning: rollout.State == api.RolloutStatePlanning, awaitsApproval: rollout.State == api.RolloutStateAwaitingApproval,
	}
}

// logRollout leaves out the requests that only wait, of which there may be a thousand.
func logRollout(_ context.Context, _ *api.Client, log *progressLog, rollout api.Rollout) {
	for _, request := range rollout.Requests {
		if cell := cellOf(request.State); request.Wave > 0 && cell != waitingCell && cell != unapprovedCell {
			log.printIfChanged(request.ID, cell.style, fmt.Sprintf("  wave %d  ", request.Wave), describeMember(request))
		}
	}
}

func describeRollout(rollout api.Rollout) string {
	sentence := strings.TrimSpace(fmt.Sprintf("%s: %s. %s", rollout.ID, words(rollout.State), lo.FromPtr(rollout.StateDetail)))
	if isSoaking(rollout) {
		sentence += " The soak ends at " + formatTime(*rollout.SoakEndsAt) + "."
	}
	return sentence
}

func isSoaking(rollout api.Rollout) bool {
	return rollout.State == api.RolloutStateRunning && rollout.SoakEndsAt != nil && rollout.SoakEndsAt.After(time.Now())
}
