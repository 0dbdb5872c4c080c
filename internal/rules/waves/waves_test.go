package waves

import (
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/internal/plan"
)

var fleet = []Cluster{
	{Name: "api", Environment: "Production", Region: "us-west-2", Labels: map[string]string{"tier": "gold"}},
	{Name: "batch", Environment: "staging", Region: "eu-west-1"},
	{Name: "cart", Environment: "dev", Region: "us-west-2", Labels: map[string]string{"tier": ""}},
	{Name: "legacy-db", Environment: "dev", Region: "eu-central-1"},
}

func TestWaves(t *testing.T) {
	for name, c := range map[string]struct {
		waves []Wave
		want  []int
	}{
		"production is not first":       {Rollout{}.WithDefaults().Waves, []int{3, 1, 2, 3}},
		"none is one wave":              {[]Wave{}, []int{1, 1, 1, 1}},
		"a share is rounded up":         {[]Wave{{Percent: 30}}, []int{2, 1, 1, 2}},
		"an empty wave has no number":   {[]Wave{{Selector: &Selector{Teams: []string{"none"}}}, {Size: 3}}, []int{2, 1, 1, 1}},
		"every field must fit":          {[]Wave{{Selector: &Selector{Regions: []string{"eu-*"}, Except: []string{"legacy-*"}}}}, []int{2, 1, 2, 2}},
		"an empty label must be there":  {[]Wave{{Selector: &Selector{Labels: map[string]string{"tier": ""}}}}, []int{2, 2, 1, 2}},
		"a size limits what is matched": {[]Wave{{Size: 1, Selector: &Selector{Environments: []string{"dev"}}}}, []int{2, 2, 1, 2}},
	} {
		if got := Arrange(c.waves, fleet); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPlansAreAlikeUnlessAValueIsTheirOwn(t *testing.T) {
	likeness := func(cluster Cluster, suffix, subnet, action string, findings ...plan.Finding) string {
		role := "app-" + cluster.Name + "-" + suffix
		document := action + " on arn:aws:sqs:" + cluster.Region + ":" + cluster.Account + ":" + cluster.Name + " for " + role + " in " + subnet
		return OutlineOf(plan.Plan{Findings: findings, Steps: []plan.Step{{
			ID: plan.NewKey("iam.role", role), Purpose: "role", Action: plan.ActionUpdate, Changes: []plan.Change{{Field: "policy", After: &document}},
		}}}, cluster).Likeness
	}
	here := Cluster{ID: "clu_1", Name: "cart", Account: "111111111111", Region: "us-west-2"}
	there := Cluster{ID: "clu_2", Name: "batch", Account: "222222222222", Region: "eu-west-1"}
	usual := likeness(here, "1a2b", "subnet-0123abcd", "sqs:SendMessage")
	if likeness(there, "3c4d", "subnet-4567cdef", "sqs:SendMessage", plan.Info("note", "", "Worth knowing")) != usual {
		t.Error("the same change elsewhere is unlike")
	}
	if likeness(there, "3c4d", "subnet-4567cdef", "sqs:*") == usual {
		t.Error("a wider policy is alike")
	}
	large, xlarge := Cluster{Name: "large"}, Cluster{Name: "xlarge"}
	if likeness(large, "1a2b", "", "m5.large") == likeness(xlarge, "1a2b", "", "m5.xlarge") {
		t.Error("values that end like their clusters' names are alike")
	}
	if likeness(here, "1a2b", "subnet-0123abcd", "sqs:SendMessage", plan.Warning("in_use", "", "Mind it")) == usual {
		t.Error("a plan with a warning is alike")
	}
}
