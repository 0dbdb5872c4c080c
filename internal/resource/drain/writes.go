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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// clients are what a write needs.
type clients struct {
	*kubernetes.Clientset
	cluster *kube.Cluster
	aws     cloud.Target
}

// addTo adds an action to an observation, with a write for each of its ops.
func (a action) addTo(ctx context.Context, cluster *kube.Cluster, seen *plan.Observation) error {
	client, err := cluster.Clientset(ctx)
	for _, op := range a.ops {
		seen.Writes = append(seen.Writes, op.write(clients{client, cluster, cluster.Target()}))
	}
	seen.Wait.Reason, seen.Wait.Halt = a.waiting, a.halt
	if a.stale != nil {
		seen.Findings = append(seen.Findings, *a.stale)
	}
	return err
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// podTarget tells a StatefulSet's pod from the next of its name.
func podTarget(pod *workload.Pod) string { return fmt.Sprintf("Pod %s on %s", pod, pod.Node) }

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
		if e.survivor != nil {
			if live, err := pods.Get(ctx, e.survivor.Name, metav1.GetOptions{}); ignoreNotFound(err) != nil {
				return err
			} else if err != nil || !workload.IsServing(live) {
				return apierrors.NewTooManyRequests(fmt.Sprintf("the pod %s, which was to go on serving, is no longer ready", e.survivor), 0)
			}
		}
		if e.deletes {
			return ignoreNotFound(pods.Delete(ctx, e.pod.Name, options))
		}
		err := pods.EvictV1(ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: e.pod.Namespace, Name: e.pod.Name}, DeleteOptions: &options})
		if kube.IsInvalid(err) {
			// Operators such as Strimzi deny an eviction, with any code, and then move the pod themselves. That is waited for like a budget.
			return apierrors.NewTooManyRequests(err.Error(), 0)
		}
		return ignoreNotFound(err)
	})
	write.Independent = true // One pod that is denied must not hold up the others.
	return write
}

func (s scale) write(on clients) plan.Write {
	w := s.w
	patch := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q}, "spec": {"replicas": %d}}`, w.ResourceVersion, s.replicas)
	return kube.Write("kubernetes:Scale", fmt.Sprintf("%s to %d, from generation %d", w, s.replicas, w.Generation), func(ctx context.Context) error {
		_, err := on.AppsV1().Deployments(w.Namespace).Patch(ctx, w.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: workload.SurgeManager})
		return ignoreNotFound(err)
	})
}

func (d dropFieldManager) write(on clients) plan.Write {
	w, deployments := d.w, on.AppsV1().Deployments(d.w.Namespace)
	return kube.Write("kubernetes:Patch", fmt.Sprintf("field managers of %s, at generation %d", w, w.Generation), func(ctx context.Context) error {
		live, err := deployments.Get(ctx, w.Name, metav1.GetOptions{})
		if err != nil {
			return ignoreNotFound(err)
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

func (l lowerDeletionCost) write(on clients) plan.Write {
	pod := l.pod
	patch := fmt.Appendf(nil, `{"metadata": {"uid": %q, "annotations": {%q: %q}}}`, pod.UID, corev1.PodDeletionCost, workload.LowestCost)
	return kube.Write("kubernetes:Patch", "deletion cost of "+podTarget(pod), func(ctx context.Context) error {
		_, err := on.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
		return ignoreNotFound(err)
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
		return ignoreNotFound(err)
	})
}

func (r resize) write(on clients) plan.Write {
	scaling := &ekstypes.NodegroupScalingConfig{DesiredSize: new(int32(r.size))}
	input := &ekssdk.UpdateNodegroupConfigInput{ClusterName: &on.aws.Cluster, NodegroupName: &r.group, ScalingConfig: scaling}
	return cloud.Write("eks:UpdateNodegroupConfig", fmt.Sprintf("%s to %d nodes", r.group, r.size), on.aws.EKS.UpdateNodegroupConfig, input)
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

func (d dropBudget) write(on clients) plan.Write {
	budget := d.budget
	return kube.Write("kubernetes:Delete", fmt.Sprintf("PodDisruptionBudget %s/%s %s", budget.Namespace, budget.Name, budget.UID),
		func(ctx context.Context) error {
			return ignoreNotFound(on.PolicyV1().PodDisruptionBudgets(budget.Namespace).Delete(ctx, budget.Name, metav1.DeleteOptions{}))
		})
}

func (c createClaim) write(on clients) plan.Write {
	target := fmt.Sprintf("NodeClaim %s in %s", c.name, c.Node.Labels[corev1.LabelTopologyZone])
	return kube.Write("kubernetes:Apply", target, func(ctx context.Context) error {
		pool, err := on.cluster.Get(ctx, kube.Ref{Kind: c.Pool.GroupVersionKind(), Name: c.Pool.Name})
		if err != nil {
			return err
		} else if pool == nil || pool.GetGeneration() != c.Pool.Generation {
			return apierrors.NewTooManyRequests("the NodePool "+c.Pool.Name+" has just changed", 0)
		}
		template, _, _ := unstructured.NestedMap(pool.Object, "spec", "template", "spec") // It has been decoded as a pool.
		claim, err := c.manifest(template)
		if err == nil {
			_, err = on.cluster.Apply(ctx, claim, kube.ApplyOptions{})
		}
		return err
	})
}

// writeToClaim does nothing once the claim has gone.
func writeToClaim(on clients, operation string, claim *karpenter.NodeClaim, call func(context.Context, *unstructured.Unstructured) error) plan.Write {
	return kube.Write(operation, fmt.Sprintf("NodeClaim %s %s", claim.Name, claim.UID), func(ctx context.Context) error {
		live, err := on.cluster.Get(ctx, kube.Ref{Kind: karpenter.ClaimKind, Name: claim.Name})
		if live == nil || live.GetUID() != claim.UID {
			return err
		}
		return ignoreNotFound(call(ctx, live))
	})
}

func (e holdEdit) write(on clients) plan.Write { return e.Write(on.cluster) }

func (r releaseClaim) write(on clients) plan.Write {
	return writeToClaim(on, "kubernetes:Patch", r.claim, func(ctx context.Context, live *unstructured.Unstructured) error {
		_, err := on.cluster.RemoveFields(ctx, live, r.marks(), false)
		return err
	})
}

func (d deleteClaim) write(on clients) plan.Write {
	return writeToClaim(on, "kubernetes:Delete", d.claim, on.cluster.Delete)
}
