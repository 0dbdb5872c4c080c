// Package kindtest plans and runs a kind, or bare resources, against a sandbox account as the engine does, with no database
// and no server.
package kindtest

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// Enablement keeps in memory what the database would: its records, and its last spec and pins.
// Its methods take bare resources, each of which needs those before it. See Kind for specs.
type Enablement struct {
	// Kube is the client for the resources. Its calls, and only its, are in the enablement's session.
	Kube  *kube.Cluster
	Owner plan.Owner
	// Sharing is that of bare resources.
	Sharing plan.Sharing
	// Adopt is as in a request.
	Adopt   bool
	Records []plan.Record
	// Others are the cluster's other enablements.
	Others []*Enablement
	// Run is the state of the present run, for resources that need it.
	Run *Run
	// Result is what the last step with a result has found.
	Result string
	// LastSpec and LastPins are those of the last spec that was applied.
	LastSpec json.RawMessage
	LastPins plan.Pins

	t       testing.TB
	env     *kt.Env
	session string
}

// New is an enablement that holds nothing yet. Its bare resources are exclusive.
func New(t testing.TB, env *kt.Env) *Enablement {
	session := kt.Name()
	return &Enablement{
		Kube: env.Connect(session), Owner: plan.Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: "test/" + session},
		Sharing: plan.Exclusive, Run: &Run{}, t: t, env: env, session: session,
	}
}

// Fault injects a fault into the enablement's calls: those to Kubernetes, unless it names another service.
func (e *Enablement) Fault(fault sandbox.Fault) *sandbox.ActiveFault {
	fault.Session = e.session
	if fault.Service == "" {
		fault.Service = sandbox.Kubernetes
	}
	return e.env.Account.Fault(e.t, fault)
}

// Calls are the enablement's calls so far.
func (e *Enablement) Calls() []sandbox.Call {
	return slices.DeleteFunc(e.env.Account.Calls(), func(c sandbox.Call) bool { return c.Session != e.session })
}

// Writes are those of Calls that can change something.
func (e *Enablement) Writes() []sandbox.Call {
	return slices.DeleteFunc(e.Calls(), func(c sandbox.Call) bool { return !c.Write })
}

// builder gives the desired state. The pins and the run are those of an approved plan, or nil and plan.NoRun.
type builder func(pins plan.Pins, run plan.Run) (plan.DesiredState, error)

func (e *Enablement) chain(resources []plan.Resource) builder {
	return func(plan.Pins, plan.Run) (desired plan.DesiredState, _ error) {
		var needs []plan.Key
		for _, wanted := range resources {
			desired.Resources = append(desired.Resources,
				plan.DesiredResource{Resource: wanted, Purpose: "thing", Sharing: e.Sharing, Needs: slices.Clone(needs)})
			needs = append(needs, wanted.Key())
		}
		return desired, nil
	}
}

// Plan is what it would take to have just these resources.
func (e *Enablement) Plan(resources ...plan.Resource) plan.Plan {
	e.t.Helper()
	planned, _ := e.plan(e.chain(resources), nil)
	return planned
}

// Execute runs a plan for these resources.
func (e *Enablement) Execute(approved plan.Plan, resources ...plan.Resource) error {
	e.t.Helper()
	return e.execute(approved, e.chain(resources))
}

// Apply plans, runs the plan, and requires that the next plan is empty. It returns the plan that ran.
func (e *Enablement) Apply(resources ...plan.Resource) plan.Plan {
	e.t.Helper()
	approved := e.Plan(resources...)
	kt.Check(e.t, e.Execute(approved, resources...))
	WantChanges(e.t, e.Plan(resources...))
	return approved
}

// Decide observes one resource or, with none, the removal of the one on record.
func (e *Enablement) Decide(wanted ...plan.Resource) plan.Decision {
	e.t.Helper()
	graph := kt.Must(e.graph(e.chain(wanted), nil, plan.NoRun{}))(e.t)
	defer e.forbidWrites()()
	return kt.Must(graph.Tasks[0].Decide(e.t.Context()))(e.t)
}

// Remember records a decision, as the engine does before a write and after a step.
func (e *Enablement) Remember(decision plan.Decision) {
	e.Records = slices.DeleteFunc(slices.Clone(e.Records), func(record plan.Record) bool { return record.Key == decision.Step.ID })
	released := decision.Step.Action == plan.ActionRelease && decision.Converged()
	if !released && decision.Record.Sharing != plan.OneShot {
		e.Records = append(e.Records, decision.Record)
	}
}

func (e *Enablement) usedByOthers() (keys []plan.Key) {
	for _, other := range e.Others {
		for _, record := range other.Records {
			keys = append(keys, record.Key)
		}
	}
	return keys
}

func (e *Enablement) graph(build builder, pins plan.Pins, run plan.Run) (plan.Graph, error) {
	desired, err := build(pins, run)
	if err != nil {
		return plan.Graph{}, err
	}
	return plan.NewGraph(desired, plan.Inventory{
		Owner: e.Owner, Records: e.Records, Adopt: e.Adopt, UsedByOthers: e.usedByOthers(),
		Locate: func(key plan.Key) (plan.Removable, error) { return resource.Locate(e.Kube.Target(), e.Kube, key) },
	})
}

func (e *Enablement) plan(build builder, pins plan.Pins, edits ...func(plan.LiveState)) (plan.Plan, plan.LiveState) {
	e.t.Helper()
	defer e.forbidWrites()()
	defer e.forbidKubernetesStart()()
	ctx := e.t.Context()
	graph := kt.Must(e.graph(build, pins, plan.NoRun{}))(e.t)
	live := kt.Must(graph.Observe(ctx))(e.t)
	for _, edit := range edits {
		edit(live)
	}
	planned := kt.Must(live.Plan(ctx))(e.t)
	if graph.PlanChecks != nil {
		planned = planned.With(kt.Must(graph.PlanChecks(ctx))(e.t)...)
	}
	return planned, live
}

// forbidWrites returns a function that fails the test if the enablement has written since.
func (e *Enablement) forbidWrites() func() {
	before := len(e.Writes())
	return func() {
		if writes := e.Writes(); len(writes) > before {
			e.t.Errorf("a read made writes: %v", writes[before:])
		}
	}
}

// forbidKubernetesStart returns a function that fails the test if a call has started the cluster's Kubernetes since. That takes longer
// on a busy machine than Fitout waits for an answer. So a test that never starts it shows that nothing dials the cluster.
func (e *Enablement) forbidKubernetesStart() func() {
	cluster := e.env.Account.Sandbox.Cluster(*e.env.Cluster.Arn)
	wasStopped := cluster != nil && !cluster.Running()
	return func() {
		if wasStopped && cluster.Running() {
			e.t.Error("the cluster was dialled, and the test has not called StartKubernetes")
		}
	}
}
