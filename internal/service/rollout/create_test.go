package rollout

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestWhichEnablementsARolloutIsFor(t *testing.T) {
	held := []store.Enablement{
		{ID: "enb_1", ClusterID: "shared", Kind: "node-pool", Name: "web", Team: "orders", Holder: "orders"},
		{ID: "enb_2", ClusterID: "shared", Kind: "node-pool", Name: "invoices", Team: "orders", Holder: "billing"},
		{ID: "enb_3", ClusterID: "shared", Kind: "adot", Name: "web", Team: "orders", Holder: "orders"},
		{ID: "enb_4", ClusterID: "another", Kind: "node-pool", Name: "batch", Team: "orders", Holder: "orders"},
	}
	for name, c := range map[string]struct{ name, team, want string }{
		"one by its name":               {"web", "orders", "[web=enb_1]"},
		"one that is not there":         {"batch", "orders", "[batch=]"},
		"each":                          {"*", "orders", "[web=enb_1 invoices=enb_2]"},
		"each, for a team with a grant": {"*", "billing", "[invoices=enb_2]"},
		"each, for a team with none":    {"*", "search", "[*=]"},
	} {
		t.Run(name, func(t *testing.T) {
			found := enablementsOn(store.Cluster{ID: "shared"}, waves.Rollout{Kind: "node-pool", Name: c.name}, held, person(auth.Requester, c.team))
			if got := fmt.Sprint(lo.Map(found, func(e store.Enablement, _ int) string { return e.Name + "=" + e.ID })); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAPatchedSpecIsValidatedAsARequestsIs(t *testing.T) {
	stored := json.RawMessage(`{"namespace": "shop", "service_account": "app", "tags": {"Tier": "bronze"}}`)
	for name, c := range map[string]struct {
		stored               json.RawMessage
		patch, want, refusal string
	}{
		"a change":         {stored: stored, patch: `{"tags": {"Tier": "gold"}}`, want: `{"namespace":"shop","service_account":"app","tags":{"Tier":"gold"}}`},
		"a field unset":    {stored: stored, patch: `{"tags": null}`, want: `{"namespace":"shop","service_account":"app"}`},
		"a new enablement": {patch: `{"namespace": "cart", "service_account": "app"}`, want: `{"namespace":"cart","service_account":"app"}`},
		"a misspelt field": {stored: stored, patch: `{"tgas": {"Tier": "gold"}}`, refusal: "/patch/tgas"},
		"a needed field":   {stored: stored, patch: `{"namespace": null}`, refusal: "that shop-01 would get"},
	} {
		t.Run(name, func(t *testing.T) {
			rollout := waves.Rollout{Kind: "workload-identity", Patch: json.RawMessage(c.patch)}
			got, err := patchedSpec(rollout, store.Cluster{Name: "shop-01"}, store.Enablement{Spec: c.stored})
			wantError(t, err, c.refusal)
			if string(got) != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
