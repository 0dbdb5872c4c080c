// Package workloadtest makes snapshots with no cluster, for tests of what is decided from them.
package workloadtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// Namespace is that of an App which gives none.
const Namespace = "shop"

// Now is when every snapshot is taken.
var Now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// Parse reads the inside of a YAML mapping in flow style, over a value. It panics if the test has a mistake.
func Parse[Value any](over Value, fields string) *Value {
	if err := yaml.UnmarshalStrict([]byte("{"+strings.ReplaceAll(fields, "\t", " ")+"}"), &over); err != nil {
		panic(fmt.Sprintf("%s: %v", fields, err))
	}
	return &over
}

// Node is ready, and has 4 CPUs, 16 GiB and room for 110 pods. A name such as "old-1" gives its group. Fields are laid over it.
func Node(name, zone, fields string) *corev1.Node {
	group, _, _ := strings.Cut(name, "-")
	node := Parse(corev1.Node{}, `status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}, conditions: [{type: Ready, status: "True"}]}`)
	node.Name, node.Labels = name, map[string]string{corev1.LabelHostname: name, corev1.LabelTopologyZone: zone, workload.GroupLabel: group}
	return Parse(*node, fields)
}

// App is a workload, whose pods have the label app=Name.
type App struct {
	// Kind is Deployment if it is empty.
	Kind, Namespace, Name string
	// On has the node of each pod. One that ends in "!" has a pod that is not ready, and "" one that is pending.
	On []string
	// Meta, Pod and Container are fields of its pods' metadata, spec and container, and Spec of the controller's spec.
	Meta, Pod, Container, Spec string
	// Budget has the rule of a PodDisruptionBudget, if it is to have one.
	Budget string
}

// Template is that of its pods.
func (a App) Template() corev1.PodTemplateSpec {
	spec := corev1.PodSpec{Containers: []corev1.Container{*Parse(corev1.Container{Name: "main", Image: "app"}, a.Container)}, ServiceAccountName: "default"}
	if a.Kind == workload.Job || a.Kind == workload.CronJob {
		spec.RestartPolicy = corev1.RestartPolicyNever
	}
	return corev1.PodTemplateSpec{ObjectMeta: *Parse(metav1.ObjectMeta{Labels: map[string]string{"app": a.Name}}, a.Meta), Spec: *Parse(spec, a.Pod)}
}

// Objects are its controller, its pods and its budget.
func (a App) Objects() (objects []runtime.Object) {
	meta := metav1.ObjectMeta{Namespace: cmp.Or(a.Namespace, Namespace), Name: a.Name, Generation: 1}
	replicas := new(int32(len(a.On))) //nolint:gosec // A test has few.
	a.Kind = cmp.Or(a.Kind, workload.Deployment)
	switch a.Kind {
	case workload.Deployment:
		objects = append(objects, &appsv1.Deployment{ObjectMeta: meta, Spec: *Parse(appsv1.DeploymentSpec{Replicas: replicas, Template: a.Template()}, a.Spec)})
	case workload.StatefulSet:
		objects = append(objects, &appsv1.StatefulSet{ObjectMeta: meta, Spec: *Parse(appsv1.StatefulSetSpec{Replicas: replicas, Template: a.Template()}, a.Spec)})
	case workload.DaemonSet:
		objects = append(objects, &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Template: a.Template()}})
	case workload.Job:
		spec := Parse(batchv1.JobSpec{Template: a.Template()}, a.Spec)
		objects = append(objects, &batchv1.Job{ObjectMeta: meta, Spec: *spec, Status: batchv1.JobStatus{Active: *replicas}})
	case workload.CronJob:
		job := batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{Template: a.Template()}}
		objects = append(objects, &batchv1.CronJob{ObjectMeta: meta, Spec: batchv1.CronJobSpec{JobTemplate: job}})
	}
	var pods []*corev1.Pod
	for i, on := range a.On {
		node, isBroken := strings.CutSuffix(on, "!")
		pod := NewPod(a.Kind, meta, a.Template(), fmt.Sprint(a.Name, "-", i))
		pod.Spec.NodeName = node
		SetReady(pod, node != "" && !isBroken)
		objects, pods = append(objects, pod), append(pods, pod)
	}
	if a.Budget != "" {
		spec := policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": a.Name}}}
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: meta, Spec: *Parse(spec, a.Budget)}
		Count(budget, pods, len(pods))
		objects = append(objects, budget)
	}
	return objects
}

// NewPod is pending, and belongs to a controller. A Deployment's has the hash of its template, or else "1".
func NewPod(kind string, controller metav1.ObjectMeta, template corev1.PodTemplateSpec, name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: *template.Spec.DeepCopy()}
	pod.Namespace, pod.Name, pod.UID, pod.CreationTimestamp = controller.Namespace, name, types.UID(name), metav1.NewTime(Now.Add(-time.Hour))
	owner := metav1.OwnerReference{Kind: kind, Name: controller.Name, Controller: new(true)}
	switch kind {
	case workload.BarePod:
		pod.Name = controller.Name
		return pod
	case workload.Deployment:
		const hash = appsv1.DefaultDeploymentUniqueLabelKey
		pod.Labels = labels.Merge(labels.Set{hash: "1"}, pod.Labels)
		owner.Kind, owner.Name = "ReplicaSet", owner.Name+"-"+pod.Labels[hash]
	}
	pod.OwnerReferences = []metav1.OwnerReference{owner}
	return pod
}

// SetReady also has a pod with a node run.
func SetReady(pod *corev1.Pod, isReady bool) {
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending}
	if pod.Spec.NodeName != "" {
		pod.Status.Phase = corev1.PodRunning
	}
	if isReady {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
}

// Count gives a budget the status that its controller would, for the pods that it covers and the number that are expected.
func Count(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod, expected int) {
	healthy := len(slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !workload.IsServing(pod) }))
	desired := (&workload.Budget{Spec: budget.Spec, Expected: expected}).DesiredWith(0)
	budget.Status = policyv1.PodDisruptionBudgetStatus{ //nolint:gosec // A test has few pods.
		ObservedGeneration: budget.Generation, ExpectedPods: int32(expected), CurrentHealthy: int32(healthy), DesiredHealthy: int32(desired),
		DisruptionsAllowed: int32(max(healthy-desired, 0)),
	}
}

// Snapshot takes Apps and objects in any order.
func Snapshot(items ...any) *workload.Snapshot {
	var objects []runtime.Object
	for _, item := range items {
		if app, isApp := item.(App); isApp {
			objects = append(objects, app.Objects()...)
		} else {
			objects = append(objects, item.(runtime.Object).DeepCopyObject()) //nolint:forcetypeassert // Anything else is a mistake in the test.
		}
	}
	slices.SortStableFunc(objects, func(a, b runtime.Object) int { return addOrder(a) - addOrder(b) })
	builder := workload.NewBuilder(Now)
	for _, object := range objects {
		builder.Add(object)
	}
	return builder.Snapshot()
}

func addOrder(object runtime.Object) int {
	switch object.(type) {
	case *corev1.Node, *appsv1.Deployment, *appsv1.StatefulSet, *appsv1.DaemonSet:
		return 0
	case *corev1.Pod:
		return 1
	case *corev1.PersistentVolumeClaim:
		return 2
	}
	return 3
}

// Find is the workload of that name, whatever its kind.
func Find(s *workload.Snapshot, name string) *workload.Workload {
	return s.Workloads[slices.IndexFunc(s.Workloads, func(w *workload.Workload) bool { return w.Name == name })]
}
