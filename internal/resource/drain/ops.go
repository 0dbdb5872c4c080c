package drain

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// op is one change that a look has decided on.
type op interface {
	write(on clients) plan.Write
}

type clients struct {
	*kubernetes.Clientset
	aws cloud.Target
}

// show puts an action into an observation.
func (a action) show(ctx context.Context, cluster *kube.Cluster, seen *plan.Observation) error {
	client, err := cluster.Clientset(ctx)
	for _, op := range a.ops {
		seen.Writes = append(seen.Writes, op.write(clients{client, cluster.Target()}))
	}
	if seen.Wait.Reason, seen.Wait.Halt = a.waiting, a.halt; a.stale != nil {
		seen.Findings = append(seen.Findings, *a.stale)
	}
	return err
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// podTarget tells a StatefulSet's pod from the next of its name.
func podTarget(pod *workload.Pod) string { return fmt.Sprintf("Pod %s on %s", pod, pod.Node) }

// endPod evicts or deletes a pod. A look is a moment old by then, so the write holds only while the reason for it does.
type endPod struct {
	// pod is as it was seen.
	pod     workload.Pod
	deletes bool
	// witness, if set, is another pod of the workload that has to be ready still.
	witness *workload.Pod
}

func (e endPod) write(on clients) plan.Write {
	pods, options := on.CoreV1().Pods(e.pod.Namespace), metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &e.pod.UID}}
	if !e.pod.Ready {
		options.Preconditions.ResourceVersion = &e.pod.ResourceVersion
	}
	operation := "kubernetes:Evict"
	if e.deletes {
		operation = "kubernetes:Delete"
	}
	write := kube.Write(operation, podTarget(&e.pod), func(ctx context.Context) error {
		if e.witness != nil {
			if live, err := pods.Get(ctx, e.witness.Name, metav1.GetOptions{}); unlessGone(err) != nil {
				return err
			} else if err != nil || !workload.IsServing(live) {
				return apierrors.NewTooManyRequests(fmt.Sprintf("the pod %s, which was to go on serving, is no longer ready", e.witness), 0)
			}
		}
		if e.deletes {
			return unlessGone(pods.Delete(ctx, e.pod.Name, options))
		}
		err := pods.EvictV1(ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: e.pod.Namespace, Name: e.pod.Name}, DeleteOptions: &options})
		if kube.IsInvalid(err) {
			// Operators such as Strimzi deny an eviction, with any code, and then move the pod themselves. That is waited for like a budget.
			return apierrors.NewTooManyRequests(err.Error(), 0)
		}
		return unlessGone(err)
	})
	write.Independent = true // One pod that is denied must not hold up the others.
	return write
}

// scale holds only for the Deployment as it was seen.
type scale struct {
	w        *workload.Workload
	replicas int
}

func (s scale) write(on clients) plan.Write {
	w := s.w
	patch := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q}, "spec": {"replicas": %d}}`, w.ResourceVersion, s.replicas)
	return kube.Write("kubernetes:Scale", fmt.Sprintf("%s to %d, from generation %d", w, s.replicas, w.Generation), func(ctx context.Context) error {
		_, err := on.AppsV1().Deployments(w.Namespace).Patch(ctx, w.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: workload.SurgeManager})
		return unlessGone(err)
	})
}

// letGo gives up a Deployment's replicas, which would otherwise be a conflict for whoever next applies another number.
type letGo struct{ w *workload.Workload }

func (l letGo) write(on clients) plan.Write {
	w, deployments := l.w, on.AppsV1().Deployments(l.w.Namespace)
	return kube.Write("kubernetes:Patch", fmt.Sprintf("field managers of %s, at generation %d", w, w.Generation), func(ctx context.Context) error {
		live, err := deployments.Get(ctx, w.Name, metav1.GetOptions{})
		if err != nil {
			return unlessGone(err)
		}
		others := slices.DeleteFunc(live.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == workload.SurgeManager })
		patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {ResourceVersion: live.ResourceVersion, ManagedFields: others}})
		if err != nil {
			return err
		}
		_, err = deployments.Patch(ctx, w.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: workload.SurgeManager})
		return err
	})
}

// markToGo makes a pod the first that its ReplicaSet would remove, of those that are ready.
type markToGo struct{ pod *workload.Pod }

func (m markToGo) write(on clients) plan.Write {
	pod := m.pod
	patch := fmt.Appendf(nil, `{"metadata": {"uid": %q, "annotations": {%q: %q}}}`, pod.UID, corev1.PodDeletionCost, workload.LowestCost)
	return kube.Write("kubernetes:Patch", "deletion cost of "+podTarget(pod), func(ctx context.Context) error {
		_, err := on.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
		return unlessGone(err)
	})
}

func (e *nodeEdit) write(on clients) plan.Write {
	operation := "kubernetes:Patch"
	if cordons := e.Spec.Unschedulable; cordons != nil && *cordons {
		operation = "kubernetes:Cordon"
	}
	return kube.Write(operation, fmt.Sprintf("Node %s %s", e.node.Name, strings.Join(e.done, ", ")), func(ctx context.Context) error {
		patch, err := json.Marshal(e)
		if err == nil {
			_, err = on.CoreV1().Nodes().Patch(ctx, e.node.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
		}
		return unlessGone(err)
	})
}

// resize gives a node group more nodes.
type resize struct {
	group string
	size  int
}

func (r resize) write(on clients) plan.Write {
	input := &ekssdk.UpdateNodegroupConfigInput{
		ClusterName: &on.aws.Cluster, NodegroupName: &r.group, ScalingConfig: &ekstypes.NodegroupScalingConfig{DesiredSize: new(int32(r.size))}, //nolint:gosec // It is at most the group's maximum.
	}
	return cloud.Write("eks:UpdateNodegroupConfig", fmt.Sprintf("%s to %d nodes", r.group, r.size), on.aws.EKS.UpdateNodegroupConfig, input)
}

// putBudget makes a guard's budget, or changes the one that is there.
type putBudget struct {
	budget *policyv1.PodDisruptionBudget
	// over is the generation of that one, or 0.
	over int64
}

func (p putBudget) write(on clients) plan.Write {
	budget := p.budget
	target := fmt.Sprintf("PodDisruptionBudget %s/%s with minAvailable %s, from generation %d", budget.Namespace, budget.Name, budget.Spec.MinAvailable, p.over)
	return kube.Write("kubernetes:Apply", target, func(ctx context.Context) error {
		patch, err := json.Marshal(budget)
		if err == nil {
			options := metav1.PatchOptions{FieldManager: kube.FieldManager, Force: new(true)}
			_, err = on.PolicyV1().PodDisruptionBudgets(budget.Namespace).Patch(ctx, budget.Name, types.ApplyPatchType, patch, options)
		}
		return err
	})
}

// dropBudget deletes a guard's budget.
type dropBudget struct{ budget *workload.Budget }

func (d dropBudget) write(on clients) plan.Write {
	budget := d.budget
	return kube.Write("kubernetes:Delete", fmt.Sprintf("PodDisruptionBudget %s/%s %s", budget.Namespace, budget.Name, budget.UID), func(ctx context.Context) error {
		return unlessGone(on.PolicyV1().PodDisruptionBudgets(budget.Namespace).Delete(ctx, budget.Name, metav1.DeleteOptions{}))
	})
}
