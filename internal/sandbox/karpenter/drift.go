package karpenter

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// versionInterval is how long upstream may go on believing the cluster's last version. The stand-in always takes that long.
const versionInterval = 5 * minute

// noticeVersion brings the version that aliases resolve against up to date, once it is time.
func (p *pass) noticeVersion() {
	switch known := p.process; {
	case known.kubernetes == "" || known.kubernetes == p.KubernetesVersion:
		known.kubernetes, known.noticeAt = p.KubernetesVersion, time.Time{}
	case known.noticeAt.IsZero():
		known.noticeAt = p.now.Add(versionInterval)
		p.wakeAt(known.noticeAt)
	case p.reached(known.noticeAt):
		known.kubernetes, known.noticeAt = p.KubernetesVersion, time.Time{}
	}
}

// markDrift judges a launched NodeClaim by its image alone. As upstream, a class with no images leaves it as it was.
func (p *pass) markDrift(claim *nodeClaim) {
	class := p.classes[claim.Spec.NodeClassRef.Name]
	if class == nil || len(class.Status.AMIs) == 0 || claim.Status.ImageID == "" {
		return
	}
	i := slices.IndexFunc(class.Status.AMIs, func(image ami) bool { return image.Requirements.matcher()(claim.Labels) })
	if i >= 0 && class.Status.AMIs[i].ID == claim.Status.ImageID {
		meta.RemoveStatusCondition((*[]metav1.Condition)(&claim.Status.Conditions), drifted)
	} else {
		claim.Status.Conditions.set(claim.Generation, metav1.Condition{Type: drifted, Status: metav1.ConditionTrue, Reason: "AMIDrift", Message: "AMIDrift"})
	}
}

// nominateSuccessors keeps the new nodes, which are empty until the old ones drain.
func (p *pass) nominateSuccessors() {
	for _, claim := range p.claims {
		for _, name := range p.stateOf(claim.UID).successors {
			p.nominated[name] = true
		}
	}
}

// replaceDrifted goes on with the replacements that have begun, and begins one more if it may. As upstream, it does that only while
// every NodeClaim has its instance, and a replacement that has begun heeds no budget of the pool.
func (p *pass) replaceDrifted(ctx context.Context) error {
	var candidates []*nodeClaim
	for _, claim := range p.claims {
		switch node := p.nodeOf(claim); {
		case node == nil || claim.isDeleted():
		case p.stateOf(claim.UID).replacing:
			p.report(p.finishReplacement(ctx, claim))
		case hasTaint(node.Spec.Taints, p.disruptedTaint()): // Its replacement has failed, or was that of an earlier process.
			p.report(p.setTaints(ctx, node, slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(t corev1.Taint) bool { return t.Key == p.disruptedTaint().Key })))
		case claim.Status.Conditions.isTrue(drifted) && claim.Status.Conditions.isTrue(initialized) && node.Annotations[doNotDisrupt] != "true":
			if pool := p.pools[claim.Labels[poolLabel]]; pool != nil && p.mayDisrupt(pool, drifted) {
				candidates = append(candidates, claim)
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	p.wakeAt(p.now.Add(minute / 2)) // No cache has the pods' budgets.
	if p.launched || slices.ContainsFunc(p.claims, func(claim *nodeClaim) bool { return claim.Status.ProviderID == "" }) {
		return nil
	}
	budgets, err := p.Client.PolicyV1().PodDisruptionBudgets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list the disruption budgets: %w", err)
	}
	for _, claim := range candidates {
		if slices.ContainsFunc(p.podsOn[claim.Status.NodeName], func(pod *corev1.Pod) bool { return blocksDisruption(pod, budgets.Items) }) {
			continue
		}
		if begun, err := p.beginReplacement(ctx, claim); begun || err != nil {
			return err
		}
	}
	return nil
}

func blocksDisruption(pod *corev1.Pod, budgets []policyv1.PodDisruptionBudget) bool {
	if pod.Annotations[doNotDisrupt] == "true" {
		return true
	}
	return !comesWithNode(pod) && pod.DeletionTimestamp == nil && slices.ContainsFunc(budgets, func(budget policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		policy := budget.Spec.UnhealthyPodEvictionPolicy
		isExempt := policy != nil && *policy == policyv1.AlwaysAllow && !isPodReady(pod)
		return err == nil && budget.Namespace == pod.Namespace && selector.Matches(labels.Set(pod.Labels)) && budget.Status.DisruptionsAllowed == 0 && !isExempt
	})
}

func isPodReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue })
}

// beginReplacement taints a node and launches what its pods need, beside those of the other nodes that are going. It does nothing if one would have no node.
func (p *pass) beginReplacement(ctx context.Context, claim *nodeClaim) (begun bool, _ error) {
	s, hosts := p.newScheduler()
	var pods []*corev1.Pod
	for _, other := range p.claims {
		if h := hosts[other.Name]; other == claim || h.closed && (other.isDeleted() || p.stateOf(other.UID).replacing) {
			pods = append(pods, slices.DeleteFunc(h.pods, func(pod *corev1.Pod) bool { return comesWithNode(pod) || pod.DeletionTimestamp != nil })...)
			h.pods, h.closed = nil, true
		}
	}
	if s.schedule(pods); len(s.refused) > 0 {
		return false, nil
	}
	node, state := p.nodeOf(claim), p.stateOf(claim.UID)
	if err := p.setTaints(ctx, node, append(slices.Clone(node.Spec.Taints), p.disruptedTaint())); err != nil {
		return false, err
	}
	state.successors = nil
	for name, h := range hosts {
		if h.nominated {
			state.successors = append(state.successors, name)
		}
	}
	for _, n := range s.newNodes {
		name, err := p.createClaim(ctx, n)
		if err != nil {
			return false, err
		}
		state.successors = append(state.successors, name)
	}
	state.replacing = true
	return true, nil
}

// finishReplacement deletes a NodeClaim once its successors have started, and gives up if one of them has gone.
func (p *pass) finishReplacement(ctx context.Context, claim *nodeClaim) error {
	state := p.stateOf(claim.UID)
	for _, name := range state.successors {
		switch i := slices.IndexFunc(p.claims, func(other *nodeClaim) bool { return other.Name == name }); {
		case i < 0:
			state.replacing, state.successors = false, nil
			p.wakeAt(p.now.Add(minute))
			return nil
		case !p.claims[i].Status.Conditions.isTrue(initialized):
			return nil
		}
	}
	return p.delete(ctx, &claim.object)
}
