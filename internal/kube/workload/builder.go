package workload

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
)

// Builder makes a snapshot from a cluster's objects. It copies what it keeps, so that a page of a list can go.
type Builder struct {
	snapshot  Snapshot
	now       time.Time
	deadNodes map[string]bool
	workloads map[string]*Workload
	templates map[*Workload]*corev1.Pod
	budgets   []*Budget
	// claims are those that pods use, by namespace and name. volumes has them by their volume's name.
	claims, volumes map[string]*Claim
}

// NewBuilder has no objects yet.
func NewBuilder(now time.Time) *Builder {
	return &Builder{
		snapshot: Snapshot{Namespaces: map[string]labels.Set{}}, now: now, deadNodes: map[string]bool{},
		workloads: map[string]*Workload{}, templates: map[*Workload]*corev1.Pod{}, claims: map[string]*Claim{}, volumes: map[string]*Claim{},
	}
}

// Add takes objects in this order: nodes and the controllers of apps/v1, pods, claims, and then the rest.
func (b *Builder) Add(object runtime.Object) {
	switch live := object.(type) {
	case *corev1.Node:
		node := *live
		node.ManagedFields, node.Status.Images = nil, nil
		b.snapshot.Nodes, b.deadNodes[node.Name] = append(b.snapshot.Nodes, &node), !kube.IsNodeReady(&node)
	case *appsv1.Deployment:
		b.addDeployment(live)
	case *appsv1.StatefulSet:
		b.addController(StatefulSet, live, live.Spec.Template).Replicas = new(int(*live.Spec.Replicas))
	case *appsv1.DaemonSet:
		b.addController(DaemonSet, live, live.Spec.Template)
	case *corev1.Pod:
		b.addPod(live)
	case *corev1.PersistentVolumeClaim:
		if claim := b.claims[live.Namespace+"/"+live.Name]; claim != nil {
			claim.Shareable = slices.Contains(live.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(live.Spec.AccessModes, corev1.ReadOnlyMany)
			b.volumes[live.Spec.VolumeName] = claim
		}
	case *corev1.PersistentVolume:
		if claim := b.volumes[live.Name]; claim != nil && live.Spec.NodeAffinity != nil {
			claim.Nodes = live.Spec.NodeAffinity.Required
		}
	case *policyv1.PodDisruptionBudget:
		b.budgets = append(b.budgets, budgetOf(live))
	case *corev1.Namespace:
		b.snapshot.Namespaces[live.Name] = live.Labels
	case *batchv1.Job:
		if w := b.find(Job, live.Namespace, live.Name); w != nil {
			w.Retries = survivesEviction(live)
		} else if ptr.Deref(live.Spec.Suspend, false) {
			b.addController(Job, live, live.Spec.Template)
		}
	case *batchv1.CronJob:
		b.addController(CronJob, live, live.Spec.JobTemplate.Spec.Template)
	case *autoscalingv1.HorizontalPodAutoscaler:
		if w := b.find(live.Spec.ScaleTargetRef.Kind, live.Namespace, live.Spec.ScaleTargetRef.Name); w != nil {
			w.Autoscaler = live.Name
		}
	}
}

// Snapshot ends the building.
func (b *Builder) Snapshot() *Snapshot {
	s := &Snapshot{Nodes: b.snapshot.Nodes, Namespaces: b.snapshot.Namespaces, JobsDenied: b.snapshot.JobsDenied}
	slices.SortFunc(s.Nodes, func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	for _, name := range slices.Sorted(maps.Keys(b.workloads)) {
		w := b.workloads[name]
		if template := b.templates[w]; template != nil {
			w.Sample = cmp.Or(w.Sample, template)
			w.Sample.Spec.NodeName = template.Spec.NodeName
			if w.Kind == DaemonSet { // Its controller puts the name of one node there.
				w.Sample.Spec.Affinity = template.Spec.Affinity
			}
		}
		s.Workloads = append(s.Workloads, w)
	}
	for _, budget := range b.budgets {
		if budget.Guard != "" {
			s.guardBudgets = append(s.guardBudgets, budget)
		}
		for _, pod := range s.Select(Selector(budget.Spec.Selector)) {
			if pod.Namespace != budget.Namespace {
				continue
			}
			pod.Budgets = append(pod.Budgets, budget)
			if pod.Ready {
				budget.Ready++
			}
		}
	}
	return s
}

// Selector takes one that does not parse to match nothing, as the API server and the scheduler do.
func Selector(given *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

func (b *Builder) find(kind, namespace, name string) *Workload {
	return b.workloads[(&Workload{Kind: kind, Namespace: namespace, Name: name}).String()]
}

func (b *Builder) ensure(kind, namespace, name string) *Workload {
	w := b.find(kind, namespace, name)
	if w == nil {
		w = &Workload{Kind: kind, Namespace: namespace, Name: name}
		b.workloads[w.String()] = w
	}
	return w
}

func (b *Builder) addController(kind string, controller metav1.Object, template corev1.PodTemplateSpec) *Workload {
	w := b.ensure(kind, controller.GetNamespace(), controller.GetName())
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Spec.ServiceAccountName = w.Namespace, cmp.Or(pod.Spec.ServiceAccountName, "default")
	b.templates[w] = pod
	return w
}

func (b *Builder) addDeployment(live *appsv1.Deployment) {
	w := b.addController(Deployment, live, live.Spec.Template)
	w.Replicas, w.Generation, w.ResourceVersion = new(int(*live.Spec.Replicas)), live.Generation, live.ResourceVersion
	w.Recreates = live.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
	w.RollingOut = !live.Spec.Paused && live.Status.UpdatedReplicas < live.Status.Replicas
	w.GitOps = manifest.GitOpsManager(live)
	w.HeldBySurge = slices.ContainsFunc(live.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == SurgeManager })
	// Whoever applies the same number comes to share the field.
	w.Surged = w.HeldBySurge && *w.Replicas == 2 && !slices.ContainsFunc(live.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != SurgeManager && ownsReplicas(entry)
	})
}

func ownsReplicas(entry metav1.ManagedFieldsEntry) bool {
	var owned struct {
		Spec struct {
			Replicas *struct{} `json:"f:replicas"`
		} `json:"f:spec"`
	}
	return entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned) == nil && owned.Spec.Replicas != nil
}

// survivesEviction tells whether a Job would run its evicted pods again. Each counts as a failure, unless its policy says otherwise.
func survivesEviction(job *batchv1.Job) bool {
	if policy := job.Spec.PodFailurePolicy; policy != nil {
		for _, rule := range policy.Rules {
			if slices.ContainsFunc(rule.OnPodConditions, func(c batchv1.PodFailurePolicyOnPodConditionsPattern) bool { return c.Type == corev1.DisruptionTarget }) {
				if rule.Action != batchv1.PodFailurePolicyActionCount {
					return rule.Action == batchv1.PodFailurePolicyActionIgnore
				}
				break
			}
		}
	}
	status := job.Status
	if perIndex := job.Spec.BackoffLimitPerIndex; perIndex != nil {
		return status.Failed < *perIndex
	}
	return status.Failed+status.Active+ptr.Deref(status.Terminating, 0) <= ptr.Deref(job.Spec.BackoffLimit, 0)
}

func (b *Builder) addPod(live *corev1.Pod) {
	// No kubelet is there to confirm the end of such a pod. It goes with its node.
	if isStranded := live.DeletionTimestamp != nil && live.DeletionTimestamp.Time.Before(b.now) && b.deadNodes[live.Spec.NodeName]; isStranded {
		return
	}
	w, pod := b.workloadOf(live), podOf(live)
	w.Pods = append(w.Pods, pod)
	for _, volume := range live.Spec.Volumes {
		if source := volume.PersistentVolumeClaim; source != nil {
			name := live.Namespace + "/" + source.ClaimName
			b.claims[name] = cmp.Or(b.claims[name], &Claim{Name: source.ClaimName})
			pod.Claims = append(pod.Claims, b.claims[name])
		}
	}
	if w.Sample == nil || w.Sample.CreationTimestamp.Before(&live.CreationTimestamp) {
		w.Sample = &corev1.Pod{ObjectMeta: live.ObjectMeta, Spec: live.Spec}
		w.Sample.ManagedFields, w.Sample.Spec.NodeName = nil, ""
	}
}

func (b *Builder) workloadOf(pod *corev1.Pod) *Workload {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return b.ensure(BarePod, pod.Namespace, pod.Name)
	}
	// A Deployment names its ReplicaSets after itself, which saves listing them.
	if name, hashed := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); hashed && owner.Kind == "ReplicaSet" {
		if deployment := b.find(Deployment, pod.Namespace, name); deployment != nil {
			return deployment
		}
	}
	return b.ensure(owner.Kind, pod.Namespace, owner.Name)
}
