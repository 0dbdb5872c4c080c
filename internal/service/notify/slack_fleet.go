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
	case data.Upgrade != nil:
		return upgradeMessage(*data.Upgrade, data.Cluster)
	case data.Enablement != nil:
		return driftMessage(event.Type, *data.Enablement, *data.Cluster)
	case event.Type == api.EventTypeClusterGone:
		return slackMessage{Text: fmt.Sprintf("The cluster %s is gone. Its assessment lists what it has left behind.", slackEscapes.Replace(data.Cluster.Name))}
	}
	return slackMessage{Text: fmt.Sprintf("Fitout sent the event %s.", event.Type)}
}

func rolloutMessage(rollout api.EventRollout) slackMessage {
	what := fmt.Sprintf("a rollout of %s, with %s in %s", rollout.Kind, english.Count(rollout.RequestCount, "request"), english.Count(rollout.WaveCount, "wave"))
	return parentMessage{
		noun: "Rollout", state: string(rollout.State), what: what, url: rollout.URL, requester: rollout.Requester.Name, reason: rollout.Reason, detail: rollout.StateDetail,
	}.slack()
}

// upgradeMessage has a cluster where the upgrade is of only one.
func upgradeMessage(upgrade api.EventUpgrade, cluster *api.EventCluster) slackMessage {
	what, of := "an upgrade", "several clusters"
	if upgrade.Rollback {
		what = "a rollback"
	}
	if cluster != nil {
		of = slackEscapes.Replace(cluster.Name)
	}
	return parentMessage{
		noun: "Upgrade", state: string(upgrade.State), what: fmt.Sprintf("%s of %s to %s", what, of, upgrade.To), url: upgrade.URL, requester: upgrade.Requester.Name, detail: upgrade.StateDetail,
	}.slack()
}

// parentMessage tells of a rollout's or an upgrade's new state.
type parentMessage struct {
	noun, state, what, url, requester string
	reason, detail                    *string
}

func (m parentMessage) slack() slackMessage {
	headline, link := m.noun+" "+m.state, "Open the "+strings.ToLower(m.noun)
	if m.state == string(api.RolloutStateAwaitingApproval) {
		headline, link = "Approval needed", "Review the plans"
	}
	blocks := []slackBlock{section("*%s:* %s, asked for by %s", headline, m.what, quote(m.requester))}
	if m.reason != nil {
		blocks = append(blocks, section("*Reason*\n%s", quote(*m.reason)))
	}
	if m.detail != nil {
		blocks = append(blocks, section("*Detail*\n%s", quote(*m.detail)))
	}
	return slackMessage{Text: headline + ": " + m.what, Blocks: append(blocks, section("<%s|%s>", slackEscapes.Replace(m.url), link))}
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
