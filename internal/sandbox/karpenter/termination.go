package karpenter

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// terminate finalizes a deleted NodeClaim: it drains the Node, if there is one, terminates the instance, and lets both go.
func (p *pass) terminate(ctx context.Context, claim *nodeClaim, node *corev1.Node) error {
	if !slices.Contains(claim.Finalizers, nodeFinalizer) {
		return nil
	}
	if node != nil {
		if drained, err := p.drain(ctx, node); !drained {
			return err
		}
	}
	return p.withBackoff(claim.UID, func() (err error) {
		if claim.Status.ProviderID != "" {
			err = p.terminateInstance(ctx, instanceIDOf(claim))
		} else if made := p.stateOf(claim.UID).instance; made != nil {
			err = p.terminateInstance(ctx, made.id)
		}
		if err == nil && node != nil {
			err = p.setFinalizer(ctx, nodeObject(node), nodeFinalizer, false)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		return p.setFinalizer(ctx, &claim.object, nodeFinalizer, false)
	})
}

// drain takes one step towards a Node that is deleted, tainted and rid of its pods, and reports whether it is there.
// A disruption budget or do-not-disrupt holds it up for as long as it lasts.
func (p *pass) drain(ctx context.Context, node *corev1.Node) (drained bool, _ error) {
	taint := p.disruptedTaint()
	if !hasTaint(node.Spec.Taints, taint) {
		return false, p.setTaints(ctx, node, append(slices.Clone(node.Spec.Taints), taint))
	}
	if node.DeletionTimestamp == nil {
		return false, p.delete(ctx, nodeObject(node))
	}
	drained = true
	for _, pod := range p.podsOn[node.Name] {
		if comesWithNode(pod) || untolerated(pod, []corev1.Taint{taint}) == nil {
			continue
		}
		drained = false
		if pod.DeletionTimestamp == nil && pod.Annotations[doNotDisrupt] != "true" {
			p.report(p.evict(ctx, pod))
		}
	}
	return drained, nil
}

func (p *pass) disruptedTaint() corev1.Taint {
	if !p.since("1.0") {
		return corev1.Taint{Key: "karpenter.sh/disruption", Value: "disrupting", Effect: corev1.TaintEffectNoSchedule}
	}
	return corev1.Taint{Key: "karpenter.sh/disrupted", Effect: corev1.TaintEffectNoSchedule}
}

func (p *pass) evict(ctx context.Context, pod *corev1.Pod) error {
	// The typed client would sit out the Retry-After of a budget's refusal.
	err := p.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		Body(&policyv1.Eviction{
			ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
			DeleteOptions: metav1.NewPreconditionDeleteOptions(string(pod.UID)),
		}).MaxRetries(0).Do(ctx).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("evict %s/%s: %w", pod.Namespace, pod.Name, err)
	}
	return nil
}
