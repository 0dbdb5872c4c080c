package placement_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

func TestAgainstTheScheduler(t *testing.T) { compareWithScheduler(t, 40) }

// compareWithScheduler has the real kube-scheduler fill each scene's nodes and then drain the old ones, a pod at a time.
// The model has to predict whether each pod finds a node, and no pod may be left of a drain that it said would fit.
func compareWithScheduler(t *testing.T, scenes uint64) {
	env := kt.NewEnv(t)
	config := env.Account.Kube(t, env.Cluster)
	config.QPS = -1
	client := kubernetes.NewForConfigOrDie(config)
	for _, name := range namespaces {
		env.Kubectl(t, "", "create namespace "+name)
		kt.Eventually(t, func() string {
			_, err := client.CoreV1().ServiceAccounts(name).Get(t.Context(), "default", metav1.GetOptions{})
			return map[bool]string{false: "no service account yet"}[err == nil]
		})
	}
	var counting sync.Mutex
	outcomes, decisions := map[string]int{}, 0
	t.Run("seed", func(t *testing.T) {
		for seed := range scenes {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				r := &realDrain{T: t, scene: generate(seed), client: client, nodes: map[string]*corev1.Node{}, pods: map[string]*corev1.Pod{}}
				outcome := r.run()
				counting.Lock()
				defer counting.Unlock()
				outcomes[outcome]++
				decisions += r.decisions
			})
		}
	})
	t.Logf("%d decisions of the scheduler, and these drains: %v", decisions, outcomes)
	if outcomes["fits, and moved"] == 0 || outcomes["no room, and stuck"] == 0 {
		t.Error("the scenes are all of one sort")
	}
}

// realDrain keeps what it has put into the cluster, from which it makes its snapshots.
type realDrain struct {
	*testing.T
	scene
	client    *kubernetes.Clientset
	nodes     map[string]*corev1.Node
	pods      map[string]*corev1.Pod
	made      int
	decisions int
}

func (r *realDrain) run() (outcome string) {
	defer r.clear()
	r.addNodes(slices.Concat(r.old, r.staying))
	for _, app := range r.apps {
		for range app.On {
			r.schedule(app, r.predict(app, nil))
		}
	}
	before := r.snapshot()
	leaving := before.NodesOf("old")
	fit := placement.New(before, leaving, r.coming).Fit()

	r.addNodes(r.coming)
	r.cordon(leaving, placement.LabelsToSetAside(r.snapshot(), leaving, nil))
	stuck := r.drain(leaving)
	said, went := "fits", map[bool]string{false: "moved", true: "stuck"}[len(stuck) > 0]
	if len(fit.Misfits) > 0 {
		said = "no room"
	} else if len(fit.Tight) > 0 {
		said = "tight"
	}
	if said == "fits" && len(stuck) > 0 {
		r.Errorf("the pods were said to fit, and no node takes %s of %+v", stuck[0].Name, r.apps)
	}
	return said + ", and " + went
}

// drain goes node by node, and comes back to a pod whose successor found no node.
func (r *realDrain) drain(leaving workload.NodeSet) (left []*corev1.Pod) {
	for _, pod := range r.pods {
		if leaving.Has(pod.Spec.NodeName) && pod.OwnerReferences[0].Kind != workload.DaemonSet {
			left = append(left, pod)
		}
	}
	slices.SortFunc(left, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(a.Spec.NodeName, b.Spec.NodeName), cmp.Compare(a.Name, b.Name))
	})
	for count := 0; count != len(left); {
		count = len(left)
		left = slices.DeleteFunc(left, func(pod *corev1.Pod) bool {
			app := r.apps[slices.IndexFunc(r.apps, func(app wt.App) bool { return app.Name == pod.Labels["app"] })]
			predicted := r.predict(app, pod)
			r.delete(pod)
			moved := r.schedule(app, predicted)
			if !moved {
				r.create(pod)
			}
			return moved
		})
	}
	return left
}

func (r *realDrain) snapshot() *workload.Snapshot {
	var items []any
	for _, name := range namespaces {
		items = append(items, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	for _, node := range r.nodes {
		items = append(items, node)
	}
	for _, name := range slices.Sorted(maps.Keys(r.pods)) {
		items = append(items, r.pods[name])
	}
	for _, app := range r.apps {
		app.On = nil
		items = append(items, app)
	}
	return wt.Snapshot(items...)
}

// predict is for a pod's successor or, with none, for one more pod.
func (r *realDrain) predict(app wt.App, going *corev1.Pod) placement.Obstacle {
	s := r.snapshot()
	w := wt.Find(s, app.Name)
	if going == nil {
		return placement.New(s, nil, nil).CheckAdd(w)
	}
	return placement.New(s, s.NodesOf("old"), nil).CheckMove(w.Where(func(p *workload.Pod) bool { return p.Name == going.Name })[0])
}

// schedule offers the scheduler a pod, and takes it away again if it finds no node. The scheduler's cache may lack the last
// deletion, so only an answer that it repeats counts against the model.
func (r *realDrain) schedule(app wt.App, predicted placement.Obstacle) (placed bool) {
	r.decisions++
	for try := 1; ; try++ {
		pod := r.newPod(app, "")
		refusal := r.offer(pod)
		placed = refusal == ""
		agrees := placed == (predicted.Cause == placement.None)
		if !placed || !agrees && try < 3 {
			r.delete(pod)
		}
		if !agrees && try == 3 {
			r.Errorf("for %+v the model says %q, and the scheduler %q", app, predicted.Why, refusal)
		}
		if agrees || try == 3 {
			return placed
		}
	}
}

func (r *realDrain) newPod(app wt.App, node string) *corev1.Pod {
	r.made++
	pod := wt.NewPod(cmp.Or(app.Kind, workload.Deployment), metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name}, app.Template(),
		fmt.Sprintf("%s-%03d", app.Name, r.made))
	pod.Spec.NodeName = node
	return pod
}

func (r *realDrain) create(pod *corev1.Pod) *corev1.Pod {
	r.pods[pod.Name] = pod
	sent := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Labels: pod.Labels}, Spec: pod.Spec} // Its owner is not in the cluster.
	return kt.Must(r.client.CoreV1().Pods(pod.Namespace).Create(r.Context(), sent, metav1.CreateOptions{}))(r)
}

// offer returns why the scheduler refused the pod, if it did.
func (r *realDrain) offer(pod *corev1.Pod) (refusal string) {
	created := r.create(pod)
	changes := kt.Must(r.client.CoreV1().Pods(pod.Namespace).Watch(r.Context(), metav1.SingleObject(created.ObjectMeta)))(r)
	defer changes.Stop()
	for change := range changes.ResultChan() {
		live, isPod := change.Object.(*corev1.Pod)
		if !isPod {
			break
		}
		pod.Spec.NodeName = live.Spec.NodeName
		if pod.Spec.NodeName != "" {
			return ""
		}
		for _, condition := range live.Status.Conditions {
			if condition.Reason == corev1.PodReasonUnschedulable {
				return condition.Message
			}
		}
	}
	r.Fatalf("the watch of %s ended", pod.Name)
	return ""
}

func (r *realDrain) delete(pod *corev1.Pod) {
	delete(r.pods, pod.Name)
	kt.Check(r, r.client.CoreV1().Pods(pod.Namespace).Delete(context.Background(), pod.Name, *metav1.NewDeleteOptions(0)))
}

func (r *realDrain) addNodes(nodes []*corev1.Node) {
	for _, node := range nodes {
		sent := node.DeepCopy()
		sent.Status.Capacity = sent.Status.Allocatable
		r.nodes[node.Name] = kt.Must(r.client.CoreV1().Nodes().Create(r.Context(), sent, metav1.CreateOptions{}))(r)
		if r.daemon != nil {
			r.create(r.newPod(*r.daemon, node.Name))
		}
	}
	r.awaitNodes()
}

func (r *realDrain) cordon(leaving workload.NodeSet, aside map[string][]string) {
	for _, name := range leaving.Names() {
		node := r.nodes[name]
		for _, key := range aside[name] {
			delete(node.Labels, key)
		}
		node.Spec.Unschedulable, node.Spec.Taints = true, []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
		node.ResourceVersion = ""
		kt.Must(r.client.CoreV1().Nodes().Update(r.Context(), node, metav1.UpdateOptions{}))(r)
	}
	r.awaitNodes()
}

// awaitNodes returns once the scheduler knows of every change of a node so far, which it does once it uses a node made after them.
func (r *realDrain) awaitNodes() {
	name := fmt.Sprint("marker-", r.name, "-", r.made, "-", len(r.nodes))
	marker := wt.Node(name, "", "")
	marker.Labels, marker.Status.Capacity = map[string]string{"marker": name}, marker.Status.Allocatable
	kt.Must(r.client.CoreV1().Nodes().Create(r.Context(), marker, metav1.CreateOptions{}))(r)
	kt.Eventually(r, func() string {
		pod := r.newPod(wt.App{Namespace: namespaces[0], Name: name, Pod: "nodeSelector: {marker: " + name + "}"}, "")
		defer r.delete(pod)
		return r.offer(pod)
	})
	kt.Check(r, r.client.CoreV1().Nodes().Delete(r.Context(), name, metav1.DeleteOptions{}))
}

func (r *realDrain) clear() {
	for _, pod := range r.pods {
		r.delete(pod)
	}
	kt.Check(r, r.client.CoreV1().Nodes().DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "scene=" + r.name}))
}
