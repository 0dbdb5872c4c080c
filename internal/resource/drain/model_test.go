package drain

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// trial is a drain of a generated cluster, whose workloads scale, redeploy and crash between any two of its steps.
type trial struct {
	*testing.T
	*cluster
	Settings
	progress plan.Progress
	// quietAt is when the workloads stop doing that, after which the drain has to end.
	quietAt time.Time
	// budgetRules are those that a workload may have.
	budgetRules []string
	ended       int
}

const (
	maxNodes = 12
	maxTicks = 3000
)

func inTrials(t *testing.T, seeds uint64, budgetRules []string, run func(*trial)) {
	t.Parallel()
	if testing.Short() {
		seeds /= 50
	}
	var ended int
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := &cluster{
				random: rand.New(rand.NewPCG(seed, 7)), now: wt.Now, budgets: map[string]*policyv1.PodDisruptionBudget{}, startsAt: map[string]time.Time{},
			}
			r := &trial{T: t, cluster: c, budgetRules: budgetRules, Settings: Settings{
				Pool: "pool", From: []string{"old"}, BatchSize: 1 + c.random.IntN(2), Soak: 2 * tick, ReadyTimeout: 40 * tick, DrainTimeout: 40 * tick,
			}}
			for range 3 {
				c.addNode("old")
			}
			for range 2 + c.random.IntN(4) {
				r.addApp([]string{workload.Deployment, workload.Deployment, workload.Deployment, workload.StatefulSet}[c.random.IntN(4)])
			}
			for range 30 {
				c.advance()
			}
			r.quietAt = c.within(80)
			run(r)
			r.wantNothingLeft()
			ended += r.ended
		})
	}
	if ended < int(seeds) {
		t.Errorf("only %d pods were ended", ended)
	}
}

func (r *trial) addApp(kind string) {
	a := &app{App: wt.App{Kind: kind, Name: "app" + r.next()}, wanted: []int{1, 1, 2, 3, 5}[r.random.IntN(5)]}
	a.replicas, r.apps = a.wanted, append(r.apps, a)
	if !a.serves() {
		r.makePod(a)
		return
	}
	if r.random.IntN(5) == 0 {
		a.Meta = stayPut
	}
	if rule := r.budgetRules[r.random.IntN(len(r.budgetRules))]; rule != "" && (kind == workload.Deployment || rule != "minAvailable: 1") {
		r.budgets[a.Name] = wt.Parse(policyv1.PodDisruptionBudget{},
			fmt.Sprintf("metadata: {namespace: shop, name: %s}, spec: {%s, selector: {matchLabels: {app: %[1]s}}}", a.Name, rule))
	}
	if kind == workload.StatefulSet && a.wanted == 1 {
		r.Disrupts = append(r.Disrupts, "StatefulSet/shop/"+a.Name)
	}
}

func (r *trial) disturb() {
	if !r.now.Before(r.quietAt) {
		return
	}
	a, ready := r.apps[r.random.IntN(len(r.apps))], r.where((*pod).isReady)
	switch event := r.random.IntN(16); {
	case event == 0 && a.serves():
		if wanted := r.random.IntN(5); wanted != a.replicas { // The same number would not take the field from Fitout.
			a.wanted, a.replicas, a.heldBySurge, a.generation = wanted, wanted, false, a.generation+1
			r.reconcile(a)
		}
	case event == 1 && a.Kind == workload.Deployment:
		a.revision, a.generation = a.revision+1, a.generation+1
		r.reconcile(a)
	case event <= 3 && len(ready) > 0:
		crashed := ready[r.random.IntN(len(ready))]
		crashed.changesAt = r.within(10)
		r.setReady(crashed, false)
	case event == 4 && len(r.apps) < 8:
		r.addApp(workload.Job)
	}
}

func (r *trial) facts() facts {
	found := facts{Snapshot: r.snapshot(), now: r.now}
	for _, name := range r.To {
		found.groups = append(found.groups, group{name, true, true, len(r.nodesOf(name)), maxNodes, 1})
	}
	return found
}

// execute does what the executor and a person would: writes until one is refused, a resume after a pause, a new approval for a stale plan.
func (r *trial) execute(next action, progress *plan.Progress) {
	r.progress = *progress
	for _, op := range next.ops {
		if r.disturb(); !r.apply(op) {
			break
		}
	}
	if next.stale != nil {
		r.Disrupts = append(r.Disrupts, next.stale.Object)
	}
	if next.halt != "" {
		r.progress.Stage = ""
		r.wantNothingLeft()
	}
	if len(next.ops) == 0 || r.random.IntN(2) == 0 {
		r.disturb()
		r.advance()
	}
	if r.now.Sub(wt.Now) > maxTicks*tick {
		r.Fatalf("it does not end: %s", describe(next))
	}
}

// apply follows what each op's write does, and tells whether the cluster took it.
func (r *trial) apply(op op) bool {
	switch op := op.(type) {
	case endPod:
		p := r.find(op.pod.Name)
		if p == nil || !p.isActive() {
			return true
		}
		survives := op.survivor == nil || r.find(op.survivor.Name) != nil && r.find(op.survivor.Name).isReady()
		if !survives || !op.pod.Ready && p.ResourceVersion != op.pod.ResourceVersion || !op.deletes && !r.admitsEviction(p) {
			return false
		}
		r.end(p)
	case scale:
		a := r.appOf(op.w)
		if strconv.Itoa(a.generation) != op.w.ResourceVersion {
			return false
		}
		before := r.ready(a)
		a.replicas, a.heldBySurge, a.generation = op.replicas, true, a.generation+1
		if r.reconcile(a); before > 0 && r.ready(a) == 0 {
			r.Fatalf("scaling %s to %d took its last ready pod", a.Name, op.replicas)
		}
	case dropFieldManager:
		r.appOf(op.w).heldBySurge = false
	case lowerDeletionCost:
		if p := r.find(op.pod.Name); p != nil {
			p.Annotations = map[string]string{corev1.PodDeletionCost: workload.LowestCost}
		}
	case *nodeEdit:
		r.edit(op)
	case resize:
		for len(r.nodesOf(op.group)) < op.size {
			r.addNode(op.group)
		}
	case putBudget:
		r.budgets[op.budget.Name] = op.budget
	case dropBudget:
		delete(r.budgets, op.budget.Name)
	}
	return true
}

func (r *trial) appOf(w *workload.Workload) *app {
	return r.apps[slices.IndexFunc(r.apps, func(a *app) bool { return a.Name == w.Name })]
}

func (r *trial) edit(e *nodeEdit) {
	node := r.nodes[slices.IndexFunc(r.nodes, func(node *corev1.Node) bool { return node.Name == e.node.Name })]
	if e.Spec.Unschedulable != nil {
		node.Spec.Unschedulable = *e.Spec.Unschedulable
	}
	if node.Annotations == nil {
		node.Annotations = map[string]string{}
	}
	for key, value := range e.Metadata.Annotations {
		delete(node.Annotations, key)
		if value != nil {
			node.Annotations[key] = *value
		}
	}
}

// end holds the end of a pod to the rule, by the model's own state.
func (r *trial) end(p *pod) {
	a := p.app
	mayHaveGap := a.Kind == workload.StatefulSet && (r.Back || slices.Contains(r.Disrupts, "StatefulSet/shop/"+a.Name))
	switch {
	case !a.serves():
		r.Fatalf("the work of %s was lost", p.Name)
	case p.isReady() && r.ready(a) == 1 && !mayHaveGap:
		r.Fatalf("%s was the last ready pod of its %d", p.Name, a.replicas)
	case p.isReady() && !r.admitsEviction(p):
		r.Fatalf("%s was ended past its budget", p.Name)
	case len(r.To) > 0 && !slices.ContainsFunc(r.nodesOf(r.To[0]),
		func(node *corev1.Node) bool { return len(node.Spec.Taints) == 0 && !node.Spec.Unschedulable }):
		r.Fatalf("%s was ended before any new node had started", p.Name)
	}
	r.ended++
	r.terminate(p)
	r.reconcile(a)
}

func (r *trial) wantNothingLeft() {
	for _, a := range r.apps {
		if a.heldBySurge || a.replicas != a.wanted {
			r.Fatalf("%s is left with %d replicas, and its owner wants %d", a.Name, a.replicas, a.wanted)
		}
	}
	for name, budget := range r.budgets {
		if budget.Labels[workload.GuardLabel] != "" {
			r.Fatalf("the budget %s is left", name)
		}
	}
}

// move goes on until it is done, or some time has come.
func (r *trial) move(until time.Time) {
	for until.IsZero() || r.now.Before(until) {
		next, progress := nextMove(r.Settings, r.facts(), r.progress)
		if !next.isPending() {
			if left := r.where(func(p *pod) bool {
				return len(workload.NodeSet(r.nodesOf(r.From[0])).Named([]string{p.Spec.NodeName})) > 0
			}); len(left) > 0 {
				r.Fatalf("it is done, and %s is still on %s", left[0].Name, left[0].Spec.NodeName)
			}
			return
		}
		r.execute(next, progress)
	}
}

func (r *trial) launch() {
	r.To, r.Grows = []string{"new"}, true
	for range 2 {
		r.addNode("new")
	}
}

var anyBudget = []string{"", "", "maxUnavailable: 1", "maxUnavailable: 50%", "maxUnavailable: 100%", "minAvailable: 1"}

func TestAMoveKeepsTheRuleWhateverTheWorkloadsDo(t *testing.T) {
	inTrials(t, 300, anyBudget, func(r *trial) {
		r.launch()
		r.move(time.Time{})
	})
}

func TestAnAbortKeepsTheRuleAndEnds(t *testing.T) {
	inTrials(t, 150, anyBudget, func(r *trial) {
		r.launch()
		r.move(r.within(40))
		r.From, r.To, r.Back, r.progress, r.quietAt = r.To, r.From, true, plan.Progress{}, r.within(40)
		r.move(time.Time{})
	})
}

// A workload's own budget is all that holds EKS, so here it is one that keeps a pod at any size.
func TestAGuardHoldsEKSToTheRule(t *testing.T) {
	inTrials(t, 150, []string{"", "", "minAvailable: 1"}, func(r *trial) {
		decider := func(roll eks.RollStage) action {
			next, progress := nextGuard(r.Settings, r.facts(), roll, r.progress)
			r.execute(next, progress)
			return next
		}
		settle := func(roll eks.RollStage) {
			for next := decider(roll); next.isPending(); {
				next = decider(roll)
			}
		}
		r.quietAt = r.now // A pod that starts between the guard's last look and EKS's cordons has minutes in which to be found.
		settle(eks.RollDue)
		old := slices.Clone(r.nodes)
		for _, node := range old {
			node.Spec.Unschedulable = true
			r.addNode("old")
			r.addNode("old")
		}
		r.quietAt = r.within(80)
		r.random.Shuffle(len(old), func(i, j int) { old[i], old[j] = old[j], old[i] })
		for _, node := range old {
			r.drainAsEKS(node, func() { decider(eks.RollUnderway) })
		}
		settle(eks.RollDone)
	})
}

// drainAsEKS evicts whatever the budgets allow. A workload that has been scaled to one with no way to surge stops it, as it should.
func (r *trial) drainAsEKS(node *corev1.Node, decider func()) {
	for {
		pods := r.where(func(p *pod) bool { return p.Spec.NodeName == node.Name })
		if len(pods) == 0 {
			r.nodes = slices.DeleteFunc(r.nodes, func(other *corev1.Node) bool { return other == node })
			return
		}
		for _, p := range pods {
			if len(r.budgetsOf(p)) > 1 {
				r.Fatalf("%s has two budgets", p.Name)
			}
			if p.isActive() && r.admitsEviction(p) {
				r.end(p)
			}
			if a := p.app; a.Kind == workload.StatefulSet && a.replicas == 1 && r.now.After(r.quietAt.Add(time.Minute)) {
				r.Disrupts = append(r.Disrupts, "StatefulSet/shop/"+a.Name) // The request has been planned and approved again.
			}
		}
		decider()
	}
}
