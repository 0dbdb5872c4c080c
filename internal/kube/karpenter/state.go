package karpenter

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
)

// State is a cluster's pools, classes and claims. Pools are in the order in which Karpenter tries them.
// Specs are their owners', without what a hold has put in their place.
type State struct {
	Pools   []*NodePool
	Classes []*NodeClass
	Claims  []*NodeClaim
	// NoDevicePlugin says that no pod could get an accelerator. It is read only where a class leaves those open.
	NoDevicePlugin bool
	// live has the pools and classes as they are.
	live map[types.UID]*unstructured.Unstructured
}

// Read finds nothing in a cluster that lacks Karpenter's definitions.
func Read(ctx context.Context, cluster *kube.Cluster) (State, error) {
	kinds := []schema.GroupVersionKind{PoolKind, ClassKind, ClaimKind}
	lists := make([][]unstructured.Unstructured, len(kinds))
	err := cloud.Each(kinds, func(i int, kind schema.GroupVersionKind) (err error) {
		lists[i], err = cluster.List(ctx, kind, kube.Query{})
		return err
	})
	if err != nil {
		return State{}, err
	}
	state, err := StateOf(lo.ToSlicePtr(slices.Concat(lists...))...)
	if err == nil && slices.ContainsFunc(state.Classes, state.isMixed) {
		state.NoDevicePlugin, err = readNoDevicePlugin(ctx, cluster)
	}
	return state, err
}

// StateOf decodes pools, classes and claims.
func StateOf(objects ...*unstructured.Unstructured) (state State, err error) {
	state.live = map[types.UID]*unstructured.Unstructured{}
	for _, object := range objects {
		switch object.GetKind() {
		case PoolKind.Kind:
			state.Pools, err = appendAs(state.Pools, object)
			state.live[object.GetUID()] = object
		case ClassKind.Kind:
			state.Classes, err = appendAs(state.Classes, object)
			state.live[object.GetUID()] = object
		default:
			state.Claims, err = appendAs(state.Claims, object)
		}
		if err != nil {
			return State{}, err
		}
	}
	slices.SortFunc(state.Pools, func(a, b *NodePool) int {
		return cmp.Or(cmp.Compare(b.Spec.Weight, a.Spec.Weight), cmp.Compare(a.Name, b.Name))
	})
	return state, nil
}

func appendAs[Object any](list []*Object, live *unstructured.Unstructured) ([]*Object, error) {
	typed, err := kube.As[Object](Unheld(live))
	return append(list, typed), err
}

// Pool is nil where there is none of the name.
func (s State) Pool(name string) *NodePool {
	return lo.FindOrElse(s.Pools, nil, func(pool *NodePool) bool { return pool.Name == name })
}

// Class is nil where there is none of the name.
func (s State) Class(name string) *NodeClass {
	return lo.FindOrElse(s.Classes, nil, func(class *NodeClass) bool { return class.Name == name })
}

// ClassOf is nil for a pool of Auto Mode, and for one whose class is missing.
func (s State) ClassOf(pool *NodePool) *NodeClass {
	if pool.IsAutoMode() {
		return nil
	}
	return s.Class(pool.ClassName())
}

// PoolsOf lists the pools that use a class.
func (s State) PoolsOf(class string) []*NodePool {
	return lo.Filter(s.Pools, func(pool *NodePool, _ int) bool { return !pool.IsAutoMode() && pool.ClassName() == class })
}

// ClaimsOf lists a pool's claims, without those that are being deleted.
func (s State) ClaimsOf(pool string) []*NodeClaim {
	return lo.Filter(s.Claims, func(claim *NodeClaim, _ int) bool { return claim.Pool() == pool && claim.DeletionTimestamp == nil })
}

// Zones are those of every class's subnets.
func (s State) Zones() []string {
	zones := sets.New[string]()
	for _, class := range s.Classes {
		for _, subnet := range class.Status.Subnets {
			zones.Insert(subnet.Zone)
		}
	}
	return sets.List(zones)
}

// WhyNoLaunch completes "The pool is not counted on, since". It is empty for one that launches nodes for pods, within its limits.
func (s State) WhyNoLaunch(pool *NodePool) string {
	switch {
	case pool.IsAutoMode():
		return "EKS Auto Mode runs it"
	case pool.DeletionTimestamp != nil:
		return "it is being deleted"
	case pool.Spec.Replicas != nil:
		return "it keeps a fixed number of nodes"
	}
	return s.WhyNotReady(pool)
}

// WhyNotReady is a clause about a pool that is not ready, or whose class is not. It is empty for one that is.
func (s State) WhyNotReady(pool *NodePool) string {
	class := s.ClassOf(pool)
	switch {
	case class == nil || class.DeletionTimestamp != nil:
		return "its EC2NodeClass " + pool.ClassName() + " is missing or being deleted"
	case whyNotReady(class.TypeMeta, class.Status.Conditions) != "":
		return "its EC2NodeClass " + class.Name + " is not ready: " + whyNotReady(class.TypeMeta, class.Status.Conditions)
	case whyNotReady(pool.TypeMeta, pool.Status.Conditions) != "":
		return "it is not ready: " + whyNotReady(pool.TypeMeta, pool.Status.Conditions)
	}
	return ""
}

// whyNotReady gives the reason of a failing part, since the condition Ready only names those. Before v1 there may be no conditions.
func whyNotReady(object metav1.TypeMeta, conditions []metav1.Condition) string {
	if meta.IsStatusConditionTrue(conditions, "Ready") || len(conditions) == 0 && object.GroupVersionKind().Version == "v1beta1" {
		return ""
	}
	why := "Karpenter has not looked at it"
	for _, condition := range conditions {
		if condition.Status == metav1.ConditionFalse {
			why = cmp.Or(condition.Message, condition.Reason)
			if condition.Type != "Ready" {
				break
			}
		}
	}
	return why
}

// nodesResource is the name under which a pool limits the number of its nodes.
const nodesResource corev1.ResourceName = "nodes"

// Usage is what counts against a pool's limits.
func (s State) Usage(pool *NodePool) corev1.ResourceList {
	usage := corev1.ResourceList{}
	for _, claim := range s.ClaimsOf(pool.Name) {
		usage = Add(usage, claim.Status.Capacity)
	}
	return usage
}

// Add is a usage with one more node, of some capacity.
func Add(usage, capacity corev1.ResourceList) corev1.ResourceList {
	total := corev1.ResourceList{}
	for _, list := range []corev1.ResourceList{usage, capacity, {nodesResource: *resource.NewQuantity(1, resource.DecimalSI)}} {
		for name, quantity := range list {
			sum := total[name]
			sum.Add(quantity)
			total[name] = sum
		}
	}
	return total
}

// Allows tells whether the pool's limits leave room for one more node, of some capacity.
func (p *NodePool) Allows(usage, capacity corev1.ResourceList) bool {
	total := Add(usage, capacity)
	for name, limit := range p.Spec.Limits {
		if limit.Cmp(total[name]) < 0 {
			return false
		}
	}
	return true
}
