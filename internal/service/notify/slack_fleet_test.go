package notify

import (
	"testing"

	"github.com/fitout-eks/fitout/api"
)

func TestSlackIsToldOfAnUpgradeAndNotOfEachOfItsRequests(t *testing.T) {
	for want, data := range map[string]api.EventData{
		"Approval needed: an upgrade of orders to 1.34": {
			Upgrade: &api.EventUpgrade{To: "1.34", State: api.UpgradeStateAwaitingApproval}, Cluster: &api.EventCluster{Name: "orders"},
		},
		"Upgrade halted: a rollback of several clusters to 1.33": {Upgrade: &api.EventUpgrade{To: "1.33", Rollback: true, State: api.UpgradeStateHalted}},
	} {
		if got := slackMessageOf(api.Event{Data: data}).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	approved := api.Event{Type: api.EventTypeRequestApproved, Data: api.EventData{Request: &api.EventRequest{UpgradeID: new("upg_1")}}}
	if Accepts(api.WebhookFormatSlack, approved) {
		t.Error("Slack gets the approval of a stage's request")
	}
}
