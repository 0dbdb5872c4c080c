package request

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestWhatTheApprovalOfAParentCovers(t *testing.T) {
	writes := plan.Plan{Steps: []plan.Step{{ID: "eks.addon/coredns", Action: plan.ActionUpdate, Changes: []plan.Change{{Field: "version", Before: new("1"), After: new("2")}}}}}
	passes := func(role string) plan.Plan {
		return plan.Plan{Access: []plan.RoleAccess{{Role: "arn:aws:iam::1:role/" + role, PassedOrAdopted: true}}}
	}
	others := []store.ListTrackPlansRow{{ID: "req_1", Preview: true, Body: writes}, {ID: "req_2", Preview: true, Body: passes("node")}}
	for name, c := range map[string]struct {
		previewID string
		listed    bool
		fresh     plan.Plan
		want      string
	}{
		"its preview":                {previewID: "req_1", fresh: writes},
		"another stage's":            {previewID: "req_2", fresh: writes, want: "It has a new step"},
		"a new warning":              {previewID: "req_1", fresh: writes.With(plan.Warning("single_replica", "web", "One pod.")), want: "a new warning: One pod."},
		"a new manager":              {previewID: "req_1", fresh: writes.With(plan.Warning(managedElsewhere, "coredns", "From Git."))},
		"work that has turned up":    {fresh: writes, want: "not among the requests"},
		"a listed request":           {listed: true, fresh: writes},
		"with access as approved":    {listed: true, fresh: passes("node")},
		"with access that is not so": {listed: true, fresh: passes("admin"), want: "widens the access of admin"},
	} {
		t.Run(name, func(t *testing.T) {
			got := strings.Join(uncovered(store.Request{PreviewID: c.previewID, Staging: &store.Staging{Listed: c.listed}}, c.fresh, others), " ")
			if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheEditsForGitQuoteNoFreeFormText(t *testing.T) {
	got := specEdits(
		store.Enablement{Spec: json.RawMessage(`{"release_version": "1.33.0-1", "image": "ami-1", "user_data": "old"}`)},
		store.Request{Kind: "node-pool", Spec: json.RawMessage(`{"release_version": "1.34.0-2", "user_data": "secret"}`)})
	if want := `remove image, and set release_version to "1.34.0-2", and copy user_data from this request's spec`; got != want {
		t.Errorf("got %q", got)
	}
}
