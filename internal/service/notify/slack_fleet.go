package notify

import (
	"fmt"
	"strings"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// fleetMessageOf tells of an event that is about no single request.
func fleetMessageOf(event api.Event) slackMessage {
	switch data := event.Data; {
	case data.Rollout != nil:
		return rolloutMessage(*data.Rollout)
	case data.Enablement != nil:
		return driftMessage(event.Type, *data.Enablement, *data.Cluster)
	case event.Type == api.EventTypeClusterGone:
		return slackMessage{Text: fmt.Sprintf("The cluster %s is gone. Its assessment lists what it has left behind.", slackEscapes.Replace(data.Cluster.Name))}
	}
	return slackMessage{Text: fmt.Sprintf("Fitout sent the event %s.", event.Type)}
}

func rolloutMessage(rollout api.EventRollout) slackMessage {
	headline, link := "Rollout "+string(rollout.State), "Open the rollout"
	if rollout.State == api.RolloutStateAwaitingApproval {
		headline, link = "Approval needed", "Review the plans"
	}
	what := fmt.Sprintf("a rollout of %s, with %s in %s", rollout.Kind, english.Count(rollout.RequestCount, "request"), english.Count(rollout.WaveCount, "wave"))
	blocks := []slackBlock{section("*%s:* %s, asked for by %s", headline, what, quote(rollout.Requester.Name))}
	if rollout.Reason != nil {
		blocks = append(blocks, section("*Reason*\n%s", quote(*rollout.Reason)))
	}
	if rollout.StateDetail != nil {
		blocks = append(blocks, section("*Detail*\n%s", quote(*rollout.StateDetail)))
	}
	return slackMessage{Text: headline + ": " + what, Blocks: append(blocks, section("<%s|%s>", slackEscapes.Replace(rollout.URL), link))}
}

func driftMessage(eventType api.EventType, enablement api.EventEnablement, cluster api.EventCluster) slackMessage {
	headline := "Drift"
	if eventType == api.EventTypeEnablementInSync {
		headline = "In sync again"
	}
	blocks := []slackBlock{section("*%s:* %s %s on %s", headline, enablement.Kind, quote(enablement.Name), quote(cluster.Name))}
	if len(enablement.Changes) > 0 {
		blocks = append(blocks, section("*A repair would*\n%s", quote(strings.Join(enablement.Changes, ", "))))
	}
	return slackMessage{
		Text:   fmt.Sprintf("%s: %s on %s", headline, enablement.Kind, slackEscapes.Replace(cluster.Name)),
		Blocks: append(blocks, section("<%s|Open the enablement>", slackEscapes.Replace(enablement.URL))),
	}
}
