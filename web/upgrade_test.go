package web

import (
	"context"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

func upgradeIn(state store.RolloutState, digest string, member store.State) rollout.UpgradeView {
	return rollout.UpgradeView{
		State: state, Digest: digest, Clusters: []rollout.UpgradeCluster{{ID: "clu_1"}},
		Stages: []rollout.StageView{{ClusterID: "clu_1", Requests: []rollout.StageRequest{{State: member}}}},
	}
}

func TestAnUpgradesPageNeverSwapsInOtherPlans(t *testing.T) {
	planning, proposed := upgradeIn(store.RolloutPlanning, "", store.Planning), upgradeIn(store.RolloutAwaitingApproval, "a", store.Previewed)
	running, differing := upgradeIn(store.RolloutRunning, "a", store.Applying), upgradeIn(store.RolloutHalted, "b", store.AwaitingApproval)
	for name, c := range map[string]struct {
		opened, now rollout.UpgradeView
		outdated    bool
	}{
		"its first plans":                     {planning, proposed, false},
		"it starts":                           {proposed, running, false},
		"it is planned again":                 {proposed, upgradeIn(store.RolloutAwaitingApproval, "b", store.Previewed), true},
		"a difference, after the first plans": {proposed, differing, true},
		"a difference, as its first plan":     {running, differing, false},
	} {
		t.Run(name, func(t *testing.T) {
			opened := reviewUpgrade(c.opened, nil)
			v := reviewUpgrade(c.now, url.Values{"shown": {opened.shown}})
			if v.isOutdated() != c.outdated || v.plansKey() == opened.plansKey() {
				t.Errorf("it is outdated: %t, and keeps its part with the plans: %t", v.isOutdated(), v.plansKey() == opened.plansKey())
			}
		})
	}
}

func TestAnUpgradeThatHasEndedShowsEveryHoldThatItLeft(t *testing.T) {
	view := upgradeIn(store.RolloutCancelled, "a", store.Succeeded)
	view.Clusters[0].RollbackUntil = new(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
	view.Clusters = append(view.Clusters, rollout.UpgradeCluster{ID: "clu_2", Name: "other", Holds: []string{"Karpenter is held."}})
	v := reviewUpgrade(view, nil)
	html := lo.Must(renderHTML(context.Background(), upgradeHead(v), upgradeProgress(v)))
	for _, want := range []string{"Hold left", "Still held back", "other:", "Karpenter is held.", "It closed at 2020-01-01"} {
		if !strings.Contains(html, want) {
			t.Errorf("%q is not in %s", want, html)
		}
	}
}

func TestAClustersPageKeepsARollbackThatIsStillOpen(t *testing.T) {
	upgrade := func(id string, state store.RolloutState, from, to string) rollout.UpgradeView {
		cluster := rollout.UpgradeCluster{ID: "clu_1", From: from}
		if from < to {
			cluster.RollbackUntil = new(time.Now().Add(time.Hour))
		}
		return rollout.UpgradeView{ID: id, State: state, Wave: 1, Spec: store.Upgrade{To: to, Rollback: from > to}, Clusters: []rollout.UpgradeCluster{cluster}}
	}
	moved, again := upgrade("moved", store.RolloutSucceeded, "1.33", "1.34"), upgrade("again", store.RolloutSucceeded, "1.34", "1.34")
	for name, c := range map[string]struct {
		newestFirst []rollout.UpgradeView
		want        string
	}{
		"after one to the same version":     {[]rollout.UpgradeView{again, moved}, "moved"},
		"after a rollback":                  {[]rollout.UpgradeView{upgrade("back", store.RolloutSucceeded, "1.34", "1.33"), moved}, ""},
		"a cancelled one has been finished": {[]rollout.UpgradeView{again, upgrade("half", store.RolloutCancelled, "1.33", "1.34")}, ""},
	} {
		if got := lo.FromPtr(latestOn(c.newestFirst, "clu_1")).ID; got != c.want {
			t.Errorf("%s, it shows %q, and not %q", name, got, c.want)
		}
	}
}
