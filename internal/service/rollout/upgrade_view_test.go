package rollout

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestWhoSeesWhatOfAnUpgrade(t *testing.T) {
	own, other := trackOf("node_groups:previewed"), trackOf("node_groups:previewed")
	other.ClusterID, other.ClusterName, other.Team, other.members[0].ApproverTeams = "clu_2", "invoices", "billing", []string{"security"}
	secret := plan.Proposal{Kind: "node-pool", Spec: json.RawMessage(`{"user_data":"secret"}`)}
	outline := store.Outline{Upgrade: plan.Upgrade{Abort: []plan.Proposal{secret}, Findings: []plan.Advice{{Finding: plan.Finding{Detail: "secret"}, Request: &secret}}}}
	snapshot := Snapshot{
		row:    store.Rollout{State: store.RolloutRunning, Upgrade: &store.Upgrade{Selector: &waves.Selector{Names: []string{"orders", "invoices"}}}},
		tracks: []*track{own, other}, outlines: map[string]store.Outline{"clu_1": outline, "clu_2": outline},
	}
	for name, c := range map[string]struct {
		caller                        auth.Caller
		foreign, text, pauses, aborts bool
	}{
		"an admin":                 {person(auth.Admin, "platform"), true, true, true, true},
		"an auditor":               {person(auth.Auditor, "platform"), true, false, false, false},
		"a team's requester":       {person(auth.Requester, "orders"), false, true, true, false},
		"its viewer":               {person(auth.Viewer, "orders"), false, false, false, false},
		"a team that a rule names": {person(auth.Approver, "security"), true, true, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			v := (&Service{db: &state.DB{}}).upgradeView(c.caller, snapshot)
			v.addStages(c.caller)
			shown, _ := json.Marshal(v)
			got := fmt.Sprint(strings.Contains(string(shown), "invoices"), strings.Contains(string(shown), "secret"), v.Allows(c.caller, Pause), v.Allows(c.caller, Abort))
			if want := fmt.Sprint(c.foreign, c.text, c.pauses, c.aborts); got != want {
				t.Errorf("got %s, want %s: %s", got, want, shown)
			}
		})
	}
}

func TestAnEndedUpgradeTellsOfNoHoldThatALaterOneHasCleared(t *testing.T) {
	for in, want := range map[store.RolloutState]int{store.RolloutHalted: 1, store.RolloutCancelled: 0} {
		snapshot := Snapshot{row: store.Rollout{State: in, Upgrade: &store.Upgrade{}}, tracks: []*track{trackOf("hold:cancelled")}}
		if got := (&Service{db: &state.DB{}}).upgradeView(auth.Operator, snapshot).Clusters[0].Holds; len(got) != want {
			t.Errorf("one that is %s has the holds %q", in, got)
		}
	}
}
