package karpenter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func (p *pass) tendPool(ctx context.Context, pool *nodePool) error {
	read := pool.Status
	pool.Status = poolStatus{Resources: p.usedBy(pool)}
	if p.since("1.0") {
		pool.Status.Conditions = slices.Clone(read.Conditions)
		pool.Status.Conditions.set(pool.Generation, met(validated))
		pool.Status.Conditions.set(pool.Generation, readinessOf(p.classes[pool.Spec.Template.Spec.NodeClassRef.Name]))
		pool.Status.Conditions.setReady(pool.Generation, validated, classReady)
	}
	return p.writeStatus(ctx, &pool.object, read, pool.Status)
}

// readinessOf takes nil for a class that does not exist.
func readinessOf(class *nodeClass) metav1.Condition {
	if class == nil {
		return failed(classReady, "NodeClassNotFound", "NodeClass not found on cluster")
	}
	switch summary := class.Status.Conditions.get(ready); {
	case class.isDeleted():
		return failed(classReady, "NodeClassTerminating", "NodeClass is Terminating")
	case summary.Status == metav1.ConditionUnknown:
		return failed(classReady, "NodeClassReadinessUnknown", "Node Class Readiness Unknown")
	case summary.Status == metav1.ConditionFalse:
		return failed(classReady, summary.Reason, summary.Message)
	}
	return met(classReady)
}

// usedBy adds up the capacity of a pool's nodes, with those on their way and without those being deleted.
func (p *pass) usedBy(pool *nodePool) corev1.ResourceList {
	used := corev1.ResourceList{"nodes": {}}
	for name := range resources(0, 0, 0) {
		used[name] = resource.Quantity{}
	}
	for _, claim := range p.claims {
		if claim.Labels[poolLabel] == pool.Name && !claim.isDeleted() {
			capacity, _ := p.sizeOf(claim)
			used = sum(used, capacity, corev1.ResourceList{"nodes": resource.MustParse("1")})
		}
	}
	return used
}

// sizeOf goes by a NodeClaim's instance type until it has been launched.
func (p *pass) sizeOf(claim *nodeClaim) (capacity, allocatable corev1.ResourceList) {
	i := slices.IndexFunc(p.process.instanceTypes, func(t instanceType) bool { return t.name == claim.Labels[corev1.LabelInstanceTypeStable] })
	if claim.Status.Capacity != nil || i < 0 {
		return claim.Status.Capacity, claim.Status.Allocatable
	}
	return p.process.instanceTypes[i].capacity(), p.process.instanceTypes[i].allocatable()
}

// offeringsFor returns what a NodeClaim or a pool's template allows, less what has just run out.
func (p *pass) offeringsFor(spec claimSpec, given map[string]string) []offering {
	all := p.classes[spec.NodeClassRef.Name].offerings(p.process.instanceTypes, p.aws().region)
	return slices.DeleteFunc(spec.Requirements.narrow(all, given), func(o offering) bool {
		return !p.reached(p.process.unavailable[o.capacityType]) || !p.reached(p.process.unavailable[o.subnet.ID])
	})
}

// provision makes a NodeClaim for each node that the pending pods call for.
func (p *pass) provision(ctx context.Context) {
	if len(p.waiting) == 0 {
		return
	}
	s, ofClaim := p.newScheduler()
	if len(s.pools) == 0 {
		return
	}
	s.schedule(p.waiting)

	for name, h := range ofClaim {
		p.nominated[name] = h.nominated
	}
	for _, n := range s.newNodes {
		_, err := p.createClaim(ctx, n)
		p.report(err)
	}
	for pod, why := range s.refused {
		about := corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
		p.report(p.warn(ctx, about, "FailedScheduling", "Failed to schedule pod, "+why))
	}
}

// newScheduler also returns the host of each NodeClaim, by its name.
func (p *pass) newScheduler() (*scheduler, map[string]*host) {
	s, ofClaim := &scheduler{}, map[string]*host{}
	for _, set := range p.DaemonSets {
		s.daemons = append(s.daemons, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: set.UID}, Spec: set.Spec.Template.Spec})
	}
	for _, pool := range p.pools {
		template := pool.Spec.Template
		if !pool.isDeleted() && readinessOf(p.classes[template.Spec.NodeClassRef.Name]).Status == metav1.ConditionTrue {
			offerings := p.offeringsFor(template.Spec, labels.Merge(template.Metadata.Labels, labels.Set{poolLabel: pool.Name}))
			s.pools = append(s.pools, &candidate{pool, offerings, pool.Status.Resources})
		}
	}
	claimed := map[*corev1.Node]bool{}
	for _, claim := range p.claims {
		node := p.nodeOf(claim)
		claimed[node], ofClaim[claim.Name] = true, p.hostOf(claim, node)
		ofClaim[claim.Name].reserveFor(s.daemons)
		s.hosts = append(s.hosts, ofClaim[claim.Name])
	}
	for _, node := range p.Nodes {
		if !claimed[node] {
			s.hosts = append(s.hosts, p.hostOfNode(node))
		}
	}
	return s, ofClaim
}

func (p *pass) hostOfNode(node *corev1.Node) *host {
	return &host{
		labels: node.Labels, taints: node.Spec.Taints, allocatable: node.Status.Allocatable, pods: slices.Clone(p.podsOn[node.Name]),
		closed: node.Spec.Unschedulable || node.DeletionTimestamp != nil,
	}
}

// hostOf takes a node that is still starting for what it will be. The node is nil if there is none yet.
func (p *pass) hostOf(claim *nodeClaim, node *corev1.Node) *host {
	_, allocatable := p.sizeOf(claim)
	h := &host{
		labels: labels.Merge(claim.Labels, labels.Set{corev1.LabelHostname: claim.Name}), taints: claim.Spec.Taints, allocatable: allocatable,
	}
	if claim.Status.NodeName != "" {
		h.pods = slices.Clone(p.podsOn[claim.Status.NodeName])
	}
	if node != nil {
		h = p.hostOfNode(node)
	}
	// The Node's own label says that it has started, since the cache of Nodes can be behind the NodeClaim.
	if node != nil && node.Labels[initializedLabel] == "" {
		h.taints = slices.DeleteFunc(slices.Clone(h.taints), func(t corev1.Taint) bool { return isEphemeral(t) || hasTaint(claim.Spec.StartupTaints, t) })
	}
	h.closed = h.closed || claim.isDeleted() || p.stateOf(claim.UID).replacing
	return h
}

// createClaim settles on one offering, where upstream leaves EC2 a choice.
func (p *pass) createClaim(ctx context.Context, n *newNode) (name string, _ error) {
	template := n.pool.Spec.Template
	claim := nodeClaim{Spec: template.Spec}
	claim.TypeMeta = metav1.TypeMeta{APIVersion: p.ClaimResource.GroupVersion().String(), Kind: "NodeClaim"}
	claim.ObjectMeta = metav1.ObjectMeta{
		GenerateName: n.pool.Name + "-", Labels: n.offering.labels, Annotations: template.Metadata.Annotations,
		OwnerReferences: n.pool.asOwner(), Finalizers: []string{nodeFinalizer},
	}
	claim.Spec.Resources.Requests = n.requested()
	claim.Spec.Requirements = slices.Clone(claim.Spec.Requirements)
	for _, key := range []string{corev1.LabelInstanceTypeStable, corev1.LabelTopologyZone, capacityTypeLabel} {
		claim.Spec.Requirements = slices.DeleteFunc(claim.Spec.Requirements, func(r corev1.NodeSelectorRequirement) bool { return r.Key == key })
		claim.Spec.Requirements = append(claim.Spec.Requirements, oneOf(key, n.offering.labels[key]))
	}
	raw, err := toUnstructured(claim)
	if err == nil {
		raw, err = p.clientFor(&claim.object).Create(ctx, raw, metav1.CreateOptions{FieldManager: fieldManager})
	}
	if err != nil {
		return "", fmt.Errorf("create a NodeClaim of %s: %w", n.pool.Name, err)
	}
	p.launched = true
	return raw.GetName(), nil
}

func hasTaint(taints []corev1.Taint, taint corev1.Taint) bool {
	return slices.ContainsFunc(taints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) })
}

// isEphemeral reports whether a taint is one that a node has only while it starts.
func isEphemeral(taint corev1.Taint) bool {
	return taint.Key == corev1.TaintNodeNotReady || taint.Key == corev1.TaintNodeUnreachable || strings.HasSuffix(taint.Key, "/uninitialized")
}
