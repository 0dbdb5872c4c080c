package planner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestHopOf(t *testing.T) {
	offered := []string{"1.32", "1.33", "1.34", "1.35"}
	for name, c := range map[string]struct {
		live, to string
		rollback bool
		// want is the hop's end, or else a part of the refusal.
		want string
	}{
		"the next":                     {to: "1.34", want: "1.34"},
		"the next, unnamed":            {want: "1.34"},
		"the same":                     {to: "1.33", want: "1.33"},
		"the same, out of support":     {live: "1.30", to: "1.30", want: "1.30"},
		"out of an unsupported one":    {live: "1.31", want: "1.32"},
		"back":                         {to: "1.32", rollback: true, want: "1.32"},
		"back, unnamed":                {rollback: true, want: "1.32"},
		"the rest of a rollback":       {to: "1.33", rollback: true, want: "1.33"},
		"lower without rollback":       {to: "1.32", want: "only `rollback` goes to a lower version, by one minor; use 1.34, or 1.33, which"},
		"a jump":                       {to: "1.35", want: "one minor at a time, so not past 1.34; use 1.34, or 1.33"},
		"a jump back":                  {live: "1.35", to: "1.33", rollback: true, want: "not past 1.34; use 1.34, or 1.35"},
		"not offered":                  {to: "1.99", want: "does not offer 1.99, only 1.32, 1.33, 1.34, 1.35; use 1.34, or 1.33"},
		"none newer":                   {live: "1.35", want: "does not offer 1.36, only 1.32, 1.33, 1.34, 1.35; use 1.35, which"},
		"back to an unsupported one":   {live: "1.32", rollback: true, want: "does not offer 1.31, only 1.32, 1.33, 1.34, 1.35; use 1.32, which"},
		"a rollback to a higher minor": {to: "1.34", rollback: true, want: "`rollback` goes to no higher version; use 1.32, or 1.33"},
	} {
		t.Run(name, func(t *testing.T) {
			live := cmp.Or(c.live, "1.33")
			hop, err := HopOf(live, offered, c.to, c.rollback)
			if fields, refused := errors.AsType[input.Errors](err); refused {
				if !strings.Contains(c.want, ";") || fields[0].Pointer != "/to" || !strings.Contains(fields[0].Detail, c.want) {
					t.Errorf("got %v, want %q", err, c.want)
				}
			} else if hop != (plan.Hop{From: live, To: c.want, Rollback: c.rollback}) {
				t.Errorf("got %+v and %v, want %q", hop, err, c.want)
			}
		})
	}
}

// wantAdvice takes each as its severity, code and object, with a + where it has a request.
func wantAdvice(t *testing.T, advice []plan.Advice, want string) {
	t.Helper()
	got := strings.Join(lo.Map(advice, func(item plan.Advice, _ int) string {
		return fmt.Sprintf("%s %s %s%s", item.Severity, item.Code, item.Object, lo.Ternary(item.Request != nil, "+", ""))
	}), ", ")
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNoFindingIsShownTwice(t *testing.T) {
	lone := plan.Warning("lone", "web", "It has one pod.")
	wantAdvice(t, withoutRepeats([]plan.Advice{
		{Finding: plan.Info("old", "a", "It is old.")}, {Finding: lone}, {Finding: plan.Info("old", "b", "It is old.")},
		{Finding: lone, Request: &plan.Proposal{}}, {Finding: plan.Blocker("old", "b", "It is old.")}, {Finding: lone},
	}), "blocker old b, warning lone web+, info old a")
}

func TestUnusedWaivers(t *testing.T) {
	upgrade := plan.Upgrade{
		Findings: []plan.Advice{{Finding: plan.Warning("insight_error", "found", "It is waived.")}},
		Requests: []plan.StagedRequest{{Proposal: plan.Proposal{Spec: json.RawMessage(`{"waivers": [{"code": "subnet_full", "object": "passed"}]}`)}}},
	}
	waivers := []plan.Waiver{
		{Code: "insight_error", Object: "found"}, {Code: "subnet_full", Object: "passed"}, {Code: "insight_error", Object: "misspelt"}, {Code: "subnet_full", Object: "found"},
	}
	wantAdvice(t, unusedWaivers(waivers, upgrade), "info waiver_unused misspelt, info waiver_unused found")
}

func TestHowACheckShowsWhatAnUpgradeWaitsFor(t *testing.T) {
	adopts, changes := &plan.Proposal{Adopt: true}, &plan.Proposal{}
	const needsAdopt = ", info upgrade_needs_adopt "
	for name, c := range map[string]struct {
		stage   plan.Stage
		request *plan.Proposal
		blocks  bool
		want    string
	}{
		"what adopt would do later":     {stage: plan.StageNodeGroups, request: adopts, want: "info waits web" + needsAdopt},
		"what can be done now":          {stage: plan.StagePrepare, request: adopts, want: "info waits web+" + needsAdopt},
		"what lags":                     {stage: plan.StageCatchUp, request: adopts, want: "warning waits web+" + needsAdopt},
		"a blocker":                     {stage: plan.StagePrepare, request: adopts, blocks: true, want: "blocker waits web+" + needsAdopt},
		"what only its owner can do":    {stage: plan.StageAddons, want: "warning waits web"},
		"a request that adopts nothing": {stage: plan.StageAddons, request: changes, want: "warning waits web"},
	} {
		t.Run(name, func(t *testing.T) {
			finding := lo.Ternary(c.blocks, plan.Blocker("waits", "web", "Move it."), plan.Warning("waits", "web", "Move it."))
			wantAdvice(t, Preflight(plan.Upgrade{
				Hop: plan.Hop{From: "1.33", To: "1.34"}, Findings: []plan.Advice{{Finding: finding, Request: c.request}},
				Waits: []plan.StageWait{{Stage: c.stage, Object: "web", Message: finding.Message}},
			}, "1.33"), c.want)
		})
	}
}

func TestACheckListsTheStagesAfterItsFindings(t *testing.T) {
	request := func(stage plan.Stage, name string) plan.StagedRequest {
		return plan.StagedRequest{Stage: stage, Proposal: plan.Proposal{Kind: "any", Name: name}}
	}
	advice := Preflight(plan.Upgrade{
		Findings: []plan.Advice{{Finding: plan.Warning("unsafe", "web", "It is unsafe."), Request: &plan.Proposal{Adopt: true}}},
		Requests: []plan.StagedRequest{request(plan.StagePrepare, "a"), request(plan.StageNodeGroups, "b"), request(plan.StageNodeGroups, "c")},
	}, "1.33")
	wantAdvice(t, advice, "warning unsafe web+, info upgrade_stage prepare, info upgrade_stage node_groups")
	if !strings.Contains(advice[2].Message, "any/b, any/c") {
		t.Error(advice[2].Message)
	}
}
