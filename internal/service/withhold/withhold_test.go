package withhold

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

func TestWhatIsWithheldOfASpecAndItsOutputs(t *testing.T) {
	const outputs, withoutCharts = `{"charts":["secret"],"role":"a"}`, `{"role":"a"}`
	for name, c := range map[string]struct{ kind, spec, wantSpec, wantOutputs, withheld string }{
		"no free-form text":    {"karpenter", `{"install":{"cpu_limit":1}}`, `{"install":{"cpu_limit":1}}`, outputs, ""},
		"no spec":              {"karpenter", ``, ``, outputs, ""},
		"a patch that unsets":  {"karpenter", `{"install":null}`, `{"install":null}`, outputs, ""},
		"a kind that has none": {"workload-identity", `{"user_data":"a"}`, `{"user_data":"a"}`, outputs, ""},
		"user data":            {"node-pool", `{"node_group":"web","user_data":"secret"}`, `{"node_group":"web"}`, withoutCharts, "/spec/user_data /outputs/charts"},
		"a chart's values": {
			"karpenter", `{"install":{"cpu_limit":1,"values":{"key":"secret"}}}`, `{"install":{"cpu_limit":1}}`, withoutCharts, "/spec/install/values /outputs/charts",
		},
		"several fields": {
			"adot", `{"addon_config":{"configuration_values":"secret"},"helm_config":{"values":"secret"}}`, `{"addon_config":{},"helm_config":{}}`, withoutCharts,
			"/spec/addon_config/configuration_values /spec/helm_config/values /outputs/charts",
		},
		"a kind of a newer Fitout": {"unknown", `{"anything":"secret"}`, `{}`, withoutCharts, "/spec /outputs/charts"},
	} {
		t.Run(name, func(t *testing.T) {
			spec, shown, withheld := SpecAndOutputs(c.kind, json.RawMessage(c.spec), json.RawMessage(outputs))
			if string(spec) != c.wantSpec || string(shown) != c.wantOutputs || strings.Join(withheld, " ") != c.withheld {
				t.Errorf("got %s and %s, without %v", spec, shown, withheld)
			}
		})
	}
}

func TestWhatIsWithheldOfAStep(t *testing.T) {
	for name, c := range map[string]struct{ resourceType, field, before, after, want string }{
		"a role's description":     {iam.RoleType, "description", "old", "new", "old > new"},
		"a chart's version":        {helm.ReleaseType, "chart", "1.0", "1.1", "1.0 > 1.1"},
		"a value that is added":    {helm.ReleaseType, "values", "", "secret", " > (withheld)"},
		"a value that is changed":  {eks.AddonType, eks.ValuesField, "secret", "another", "(withheld) > (withheld, and changed)"},
		"a value that is removed":  {ec2.LaunchTemplateType, ec2.UserDataField, "secret", "", "(withheld) > "},
		"a type of a newer Fitout": {"unknown.type", "name", "", "secret", " > (withheld)"},
	} {
		t.Run(name, func(t *testing.T) {
			change := plan.Change{Field: c.field, Before: lo.EmptyableToPtr(c.before), After: lo.EmptyableToPtr(c.after)}
			stored := []plan.Step{{ID: plan.NewKey(c.resourceType, "name"), Changes: []plan.Change{change}}}
			shown := Steps(stored)[0].Changes[0]
			if got := lo.FromPtr(shown.Before) + " > " + lo.FromPtr(shown.After); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if stored[0].Changes[0] != change {
				t.Error("the stored step has been changed")
			}
		})
	}
}

func TestAFindingLosesOnlyItsDetail(t *testing.T) {
	finding := plan.Blocker("values_invalid", "adot", "The values are refused.").WithRemedy("Fix them.")
	stored := []plan.Finding{finding.WithDetail("secret")}
	if shown := Findings(stored); !shown[0].Equal(finding) || stored[0].Detail != "secret" {
		t.Errorf("got %+v, and the stored one is %+v", shown[0], stored[0])
	}
}
