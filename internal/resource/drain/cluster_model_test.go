package drain

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

// cluster is a model of Kubernetes' controllers, scheduler and kubelets, in which time passes a tick at a time.
type cluster struct {
	random  *rand.Rand
	now     time.Time
	nodes   []*corev1.Node
	apps    []*app
	pods    []*pod
	budgets map[string]*policyv1.PodDisruptionBudget
	// startsAt is when each node's agent lifts its taint.
	startsAt map[string]time.Time
	serial   int
}

const (
	tick = 5 * time.Second
	// podsPerNode is the one resource that the model has.
	podsPerNode = 8
)

type app struct {
	wt.App
	// wanted is its owner's number of replicas, which differs from replicas while Fitout has changed that.
	wanted, replicas, revision, generation int
	heldBySurge                            bool
}

type pod struct {
	*corev1.Pod
	app *app
	// changesAt is when it becomes ready, ends or, for a job, finishes.
	changesAt time.Time
}

func (p *pod) isReady() bool  { return workload.IsServing(p.Pod) }
func (p *pod) isActive() bool { return p.DeletionTimestamp == nil }
func (p *pod) isCurrent() bool {
	return p.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == strconv.Itoa(p.app.revision)
}

func (a *app) serves() bool { return a.Kind == workload.Deployment || a.Kind == workload.StatefulSet }

func (c *cluster) next() string {
	c.serial++
	return strconv.Itoa(c.serial)
}

func (c *cluster) within(ticks int) time.Time {
	return c.now.Add(tick * time.Duration(c.random.IntN(ticks+1)))
}

func (c *cluster) addNode(group string) {
	node := wt.Node(group+"-"+c.next(), "a",
		fmt.Sprintf("status: {allocatable: {pods: %d}}, spec: {taints: [{key: agent-not-ready, effect: NoSchedule}]}", podsPerNode))
	c.nodes, c.startsAt[node.Name] = append(c.nodes, node), c.within(6)
}

func (c *cluster) nodesOf(group string) []*corev1.Node {
	return lo.Filter(c.nodes, func(node *corev1.Node, _ int) bool { return node.Labels[workload.GroupLabel] == group })
}

func (c *cluster) where(keep func(*pod) bool) []*pod {
	return lo.Filter(c.pods, func(item *pod, _ int) bool { return keep(item) })
}

func (c *cluster) ready(a *app) int {
	return len(c.where(func(p *pod) bool { return p.app == a && p.isReady() }))
}

func (c *cluster) find(name string) *pod {
	if found := c.where(func(p *pod) bool { return p.Name == name }); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (c *cluster) makePod(a *app) {
	template := a.Template()
	template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = strconv.Itoa(a.revision)
	made := wt.NewPod(a.Kind, metav1.ObjectMeta{Namespace: wt.Namespace, Name: a.Name}, template, a.Name+"-"+c.next())
	made.CreationTimestamp = metav1.NewTime(c.now)
	wt.SetReady(made, false)
	c.pods = append(c.pods, &pod{Pod: made, app: a})
}

func (c *cluster) setReady(p *pod, isReady bool) {
	wt.SetReady(p.Pod, isReady)
	p.ResourceVersion = c.next()
}

func (c *cluster) terminate(p *pod) {
	p.DeletionTimestamp, p.changesAt = new(metav1.NewTime(c.now.Add(time.Hour))), c.within(3)
}

// reconcile scales and rolls as a Deployment does with a maxSurge of 1 and a maxUnavailable of 0.
func (c *cluster) reconcile(a *app) {
	if !a.serves() {
		return
	}
	active := func() []*pod { return c.where(func(p *pod) bool { return p.app == a && p.isActive() }) }
	size := a.replicas
	if slices.ContainsFunc(active(), func(p *pod) bool { return !p.isCurrent() }) {
		size++
	}
	// A StatefulSet makes a pod again only once the last of that name has gone.
	for len(c.where(func(p *pod) bool { return p.app == a && (p.isActive() || a.Kind == workload.StatefulSet) })) < size {
		c.makePod(a)
	}
	rank := func(p *pod) int {
		return slices.Index([]bool{p.Spec.NodeName == "", !p.isReady(), !p.isCurrent(), p.Annotations[corev1.PodDeletionCost] != "", true}, true)
	}
	pods := active()
	c.random.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	slices.SortStableFunc(pods, func(a, b *pod) int { return cmp.Compare(rank(a), rank(b)) })
	for _, p := range pods {
		isSpare := !p.isReady() || c.ready(a) > a.replicas
		if len(active()) > size || !p.isCurrent() && isSpare {
			c.terminate(p)
		}
	}
}

// hasRoom is true for a node that would take a pod.
func (c *cluster) hasRoom(node *corev1.Node) bool {
	return !node.Spec.Unschedulable && len(node.Spec.Taints) == 0 && len(c.where(func(p *pod) bool { return p.Spec.NodeName == node.Name })) < podsPerNode
}

// advance lets a tick pass. One pod in five is slow to start.
func (c *cluster) advance() {
	c.now = c.now.Add(tick)
	for _, node := range c.nodes {
		if !c.now.Before(c.startsAt[node.Name]) {
			node.Spec.Taints = nil
		}
	}
	c.pods = c.where(func(p *pod) bool {
		isOver := !p.isActive() || p.app.Kind == workload.Job && p.isReady()
		return !isOver || c.now.Before(p.changesAt)
	})
	for _, a := range c.apps {
		c.reconcile(a)
	}
	for _, p := range c.where((*pod).isActive) {
		if p.Spec.NodeName == "" {
			if open := lo.Filter(c.nodes, func(node *corev1.Node, _ int) bool { return c.hasRoom(node) }); len(open) > 0 {
				p.Spec.NodeName, p.changesAt = open[c.random.IntN(len(open))].Name, c.within([]int{2, 2, 2, 2, 20}[c.random.IntN(5)])
				c.setReady(p, false)
			}
		} else if !p.isReady() && !c.now.Before(p.changesAt) {
			p.changesAt = c.within(60)
			c.setReady(p, true)
		}
	}
}

// budgetsOf counts those that cover a pod afresh.
func (c *cluster) budgetsOf(p *pod) (budgets []*policyv1.PodDisruptionBudget) {
	for _, name := range slices.Sorted(maps.Keys(c.budgets)) {
		if budget := c.budgets[name]; workload.Selector(budget.Spec.Selector).Matches(labels.Set(p.Labels)) {
			c.count(budget)
			budgets = append(budgets, budget)
		}
	}
	return budgets
}

func (c *cluster) count(budget *policyv1.PodDisruptionBudget) {
	var covered []*corev1.Pod
	var expected int
	selector := workload.Selector(budget.Spec.Selector)
	for _, p := range c.where(func(p *pod) bool { return selector.Matches(labels.Set(p.Labels)) }) {
		covered, expected = append(covered, p.Pod), p.app.replicas
	}
	wt.Count(budget, covered, expected)
}

// admitsEviction is the API server's answer.
func (c *cluster) admitsEviction(p *pod) bool {
	budgets := c.budgetsOf(p)
	if len(budgets) != 1 || p.Spec.NodeName == "" {
		return len(budgets) == 0 || p.Spec.NodeName == ""
	}
	status := budgets[0].Status
	isHealthy := status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0
	return status.DisruptionsAllowed > 0 || !p.isReady() && (isHealthy || budgets[0].Spec.UnhealthyPodEvictionPolicy != nil)
}

func (c *cluster) snapshot() *workload.Snapshot {
	var items []any
	for _, node := range c.nodes {
		items = append(items, node)
	}
	for _, a := range c.apps {
		meta := metav1.ObjectMeta{Namespace: wt.Namespace, Name: a.Name, Generation: int64(a.generation), ResourceVersion: strconv.Itoa(a.generation)}
		if a.heldBySurge {
			meta.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: workload.SurgeManager}}
		}
		switch replicas := new(int32(a.replicas)); a.Kind {
		case workload.Deployment:
			outdated := len(c.where(func(p *pod) bool { return p.app == a && p.isActive() && !p.isCurrent() }))
			items = append(items, &appsv1.Deployment{
				ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: replicas, Template: a.Template()},
				Status: appsv1.DeploymentStatus{Replicas: int32(outdated)},
			})
		case workload.StatefulSet:
			items = append(items, &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Replicas: replicas, Template: a.Template()}})
		}
	}
	for _, p := range c.pods {
		items = append(items, p.Pod)
	}
	for _, name := range slices.Sorted(maps.Keys(c.budgets)) {
		c.count(c.budgets[name])
		items = append(items, c.budgets[name])
	}
	return wt.Snapshot(items...)
}
