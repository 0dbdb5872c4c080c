package kindtest

import (
	"encoding/json"
	"testing"

	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// Kind is an enablement of one kind. Its methods take a spec as YAML or JSON, or Removal.
type Kind struct {
	*Enablement
	// Name is the enablement's, from which a kind derives names.
	Name string
	// Edit, if set, changes what the kind is told, as the operator's settings do.
	Edit func(*kind.Input)

	kind   kind.Kind
	charts *helm.Sources
	ahead  *kind.Ahead
}

// Removal stands for a spec, and asks for the enablement's removal.
const Removal = ""

// NewKind is an enablement of a kind that holds nothing yet.
func NewKind(t testing.TB, env *kt.Env, of kind.Kind) *Kind {
	charts := kt.Must(helm.NewSources(helm.Settings{Repository: env.Account.Sandbox.ChartRepository()}))(t)
	return &Kind{Enablement: New(t, env), Name: "default", kind: of, charts: charts}
}

// Plan is what a request with the spec would show.
func (k *Kind) Plan(spec string) plan.Plan {
	k.t.Helper()
	planned, _ := k.plan(k.build(k.parse(spec)), nil)
	return planned
}

// planOf is Plan for a request of an upgrade.
func (k *Kind) planOf(request plan.Proposal) plan.Plan {
	k.t.Helper()
	planned, _ := k.plan(k.build(k.parse(string(request.Spec))), request.Pins, func(live plan.LiveState) {
		planner.AfterAdoption(live, k.ahead, request.Kind, request.Name)
	})
	return planned
}

// Build is the desired state alone, without observing its resources.
func (k *Kind) Build(spec string) (plan.DesiredState, error) {
	return k.build(k.parse(spec))(nil, plan.NoRun{})
}

// Drift is what a drift check would find.
func (k *Kind) Drift() plan.Plan {
	k.t.Helper()
	planned, _ := k.plan(k.build(k.LastSpec), k.LastPins)
	return planned
}

// Execute runs a plan of the spec. After an error, another call goes on as a retry does.
func (k *Kind) Execute(approved plan.Plan, spec string) error {
	k.t.Helper()
	parsed := k.parse(spec)
	if err := k.execute(approved, k.build(parsed)); err != nil {
		return err
	}
	k.LastSpec, k.LastPins = parsed, approved.Pins
	return nil
}

// Apply plans, runs the plan, and requires that the next plan is empty. It returns the plan that ran.
func (k *Kind) Apply(spec string) plan.Plan {
	k.t.Helper()
	approved := k.Plan(spec)
	kt.Check(k.t, k.Execute(approved, spec))
	WantChanges(k.t, k.Plan(spec))
	return approved
}

// Outputs decodes those of the last spec that was applied.
func (k *Kind) Outputs(into any) {
	k.t.Helper()
	_, live := k.plan(k.build(k.LastSpec), k.LastPins)
	kt.Check(k.t, json.Unmarshal(kt.Must(live.Outputs())(k.t), into))
}

// parse fails the test for a spec that the API would refuse.
func (k *Kind) parse(spec string) json.RawMessage {
	k.t.Helper()
	if spec == Removal {
		return nil
	}
	return buildtest.Spec(k.t, k.kind, spec)
}

func (k *Kind) build(spec json.RawMessage) builder {
	return func(pins plan.Pins, run plan.Run) (plan.DesiredState, error) {
		target := k.Kube.Target()
		live, err := target.EKS.DescribeCluster(k.t.Context(), &ekssdk.DescribeClusterInput{Name: &target.Cluster})
		if err != nil {
			return plan.DesiredState{}, err
		}
		k.Kube = k.env.Connect(k.session) // A handle lasts for one pass.
		in := kind.Input{
			AWS: target, Cluster: live.Cluster, Kube: k.Kube, Charts: k.charts, Name: k.Name, Owner: k.Owner, Adopt: k.Adopt,
			Spec: spec, LastSpec: k.LastSpec, Pins: pins, LastPins: k.LastPins, Records: k.Records, UsedByOthers: k.usedByOthers(), Run: run,
		}
		if k.ahead != nil {
			in = in.Previewing(k.kind.Describe().Name, *k.ahead)
		}
		if k.Edit != nil {
			k.Edit(&in)
		}
		return k.kind.Build(k.t.Context(), in)
	}
}
