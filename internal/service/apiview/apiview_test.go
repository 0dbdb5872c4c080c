package apiview

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

func asJSON(value any) string { return string(lo.Must(json.Marshal(value))) }

func TestARepairIsOfferedOnlyWithItsWholeSpec(t *testing.T) {
	const repair = `{"cluster":"clu_1","kind":"node-pool","name":"web","reason":"Repair drift","spec":{"node_group":"web"}}`
	for name, c := range map[string]struct {
		drift                  store.DriftState
		withheld, wantWithheld []string
		want                   string
	}{
		"drifted":               {drift: store.Drifted, want: repair},
		"in sync":               {drift: store.InSync, want: "null"},
		"drifted, for a viewer": {store.Drifted, []string{"/spec/user_data"}, []string{"/spec/user_data", "/drift/repair"}, "null"},
		"in sync, for a viewer": {store.InSync, []string{"/spec/user_data"}, []string{"/spec/user_data"}, "null"},
	} {
		t.Run(name, func(t *testing.T) {
			shown := Enablement(fleet.Enablement{
				ClusterID: "clu_1", Kind: "node-pool", Name: "web", Spec: json.RawMessage(`{"node_group":"web"}`), Withheld: c.withheld,
				Drift: &store.Drift{State: c.drift},
			})
			if got := asJSON(shown.Drift.Repair); got != c.want || !slices.Equal(shown.Withheld, c.wantWithheld) {
				t.Errorf("got %s, without %v", got, shown.Withheld)
			}
		})
	}
}

func TestNoEventHasASpecOrAValue(t *testing.T) {
	spec := json.RawMessage(`{"user_data":"secret"}`)
	steps := []plan.Step{{ID: "iam.role/app", Purpose: "role", Action: plan.ActionUpdate, Changes: []plan.Change{{Field: "description", After: new("secret")}}}}
	planned := &request.Plan{Body: plan.Plan{Steps: steps}.With(plan.Warning("role_shared", "", "It is shared.").WithDetail("secret"))}
	for name, c := range map[string]struct {
		event api.EventData
		want  string
	}{
		"a request's": {RequestEvent(request.View{Spec: spec, Outputs: spec, Plan: planned}, store.Planning), `"warnings":1`},
		"drift's":     {DriftEvent(targets.Cluster{}, fleet.Enablement{Spec: spec, Drift: &store.Drift{Steps: steps}}), `"changes":["update role"]`},
		"a rollout's": {RolloutEvent(rollout.View{Spec: waves.Rollout{Patch: spec}, Members: []rollout.Member{{ClusterName: "secret"}}}), `"request_count":1`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := asJSON(c.event); !strings.Contains(got, c.want) || strings.Contains(got, "secret") {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestTheStatusOfAStep(t *testing.T) {
	for name, c := range map[string]struct {
		action plan.Action
		stored plan.StepState
		want   api.StepStatus
	}{
		"with nothing to do": {action: plan.ActionNone},
		"before its run":     {action: plan.ActionCreate, want: api.StepStatusPending},
		"once it has failed": {plan.ActionCreate, plan.StepState{Status: plan.StepFailed, Detail: "It was denied."}, api.StepStatusFailed},
	} {
		t.Run(name, func(t *testing.T) {
			step := stepsInProgress([]plan.Step{{ID: "iam.role/app", Action: c.action}}, map[plan.Key]plan.StepState{"iam.role/app": c.stored})[0]
			if lo.FromPtr(step.Status) != c.want || lo.FromPtr(step.StatusDetail) != c.stored.Detail {
				t.Errorf("got %s", asJSON(step))
			}
		})
	}
}

func TestTheWritesInEvidence(t *testing.T) {
	created := audit.Event{Type: "request.created"}
	inAWS := audit.Event{Type: "resource.write", Details: audit.Details{"operation": "iam:CreateRole", "aws_request_id": "1"}}
	inCluster := audit.Event{Type: "resource.write", Details: audit.Details{"operation": "kubernetes:apply", "kubernetes_audit_id": "2"}}
	found := audit.Event{Type: "resource.write_found", Details: audit.Details{"operation": "sqs:CreateQueue"}}
	for name, c := range map[string]struct {
		events []audit.Event
		want   string
		pruned bool
	}{
		"a whole history":     {[]audit.Event{created, inAWS, inCluster, found}, "[iam:CreateRole=1 kubernetes:apply=2 sqs:CreateQueue=]", false},
		"its start is pruned": {[]audit.Event{inAWS}, "[iam:CreateRole=1]", true},
		"all is pruned":       {nil, "[]", true},
	} {
		t.Run(name, func(t *testing.T) {
			shown := Evidence(request.Evidence{Events: c.events})
			got := fmt.Sprint(lo.Map(shown.Writes, func(write api.WriteEvidence, _ int) string { return write.Operation + "=" + lo.FromPtr(write.CallID) }))
			if got != c.want || shown.EventsPruned != c.pruned {
				t.Errorf("got %s, pruned %t", got, shown.EventsPruned)
			}
		})
	}
}
