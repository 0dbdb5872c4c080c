package karpenter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A NodeClaim that gets no further in this much real time is deleted.
const (
	launchTimeout       = 5 * time.Minute
	registrationTimeout = 15 * time.Minute
)

// nodeOf returns the cached Node of a NodeClaim, or nil.
func (p *pass) nodeOf(claim *nodeClaim) *corev1.Node {
	for _, node := range p.Nodes {
		if claim.Status.ProviderID != "" && node.Spec.ProviderID == claim.Status.ProviderID {
			return node
		}
	}
	return nil
}

// liveNodeOf is nodeOf for when nil must mean that the Node has gone.
func (p *pass) liveNodeOf(ctx context.Context, claim *nodeClaim) (*corev1.Node, error) {
	if node := p.nodeOf(claim); node != nil || claim.Status.NodeName == "" {
		return node, nil
	}
	node, err := p.Client.CoreV1().Nodes().Get(ctx, claim.Status.NodeName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("get the Node of %s: %w", claim.Name, err)
	}
	return node, nil
}

func (p *pass) tendClaim(ctx context.Context, claim *nodeClaim) error {
	node, err := p.liveNodeOf(ctx, claim)
	switch {
	case err != nil:
		return err
	case claim.isDeleted():
		return p.terminate(ctx, claim, node)
	case p.isAbandoned(claim, node):
		return p.delete(ctx, &claim.object)
	}
	if err := p.setFinalizer(ctx, &claim.object, nodeFinalizer, true); err != nil {
		return err
	}
	read, status := claim.Status, &claim.Status
	status.Conditions = slices.Clone(status.Conditions)
	switch state := p.stateOf(claim.UID); {
	case status.ProviderID == "":
		err = p.withBackoff(claim.UID, func() error { return p.launch(ctx, claim) })
	case node == nil:
		err = p.withBackoff(claim.UID, func() error { return p.register(ctx, claim) })
	case !state.tagged:
		status.NodeName = node.Name
		p.report(p.withBackoff(claim.UID, func() error {
			err := p.tagInstance(ctx, claim)
			state.tagged = err == nil
			return err
		}))
	}
	if node != nil {
		p.report(p.liftStartupTaints(ctx, claim, node))
	}
	for _, condition := range progressOf(claim, node) {
		status.Conditions.set(claim.Generation, condition)
	}
	p.markDrift(claim)
	status.Conditions.setReady(claim.Generation, launched, registered, initialized)
	if status.Conditions.isTrue(initialized) && node != nil && node.Labels[initializedLabel] == "" {
		p.report(p.patch(ctx, nodeObject(node), map[string]any{"metadata": map[string]any{"labels": labels.Set{initializedLabel: "true"}}}))
	}
	if written := p.writeStatus(ctx, &claim.object, read, *status); !apierrors.IsNotFound(written) {
		p.report(written)
	}
	return errors.Join(err, p.removeIfEmpty(ctx, claim))
}

// isAbandoned reports whether a NodeClaim has lost its Node or its pool, or has waited too long for a Node.
func (p *pass) isAbandoned(claim *nodeClaim, node *corev1.Node) bool {
	// The garbage collector would see to a deleted pool's, but learns of a new kind only every 30 s.
	for _, owner := range claim.OwnerReferences {
		pool := p.pools[owner.Name]
		if owner.Kind == "NodePool" && (pool == nil || pool.UID != owner.UID || slices.Contains(pool.Finalizers, metav1.FinalizerDeleteDependents)) {
			return true
		}
	}
	switch {
	case node != nil:
		return node.DeletionTimestamp != nil
	case claim.Status.ProviderID == "":
		return p.reached(claim.CreationTimestamp.Add(launchTimeout))
	}
	return claim.Status.NodeName != "" || p.reached(claim.CreationTimestamp.Add(registrationTimeout))
}

// progressOf returns the conditions that follow from a NodeClaim's instance and Node. Initialized, once true, stays so.
func progressOf(claim *nodeClaim, node *corev1.Node) []metav1.Condition {
	const noNode = "Node not registered with cluster"
	switch {
	case claim.Status.ProviderID == "":
		return []metav1.Condition{unknown(registered, "NodeNotFound", noNode)}
	case node == nil:
		return []metav1.Condition{met(launched), unknown(registered, "NodeNotFound", noNode)}
	}
	last := met(initialized)
	if !claim.Status.Conditions.isTrue(initialized) {
		last = initializationOf(claim, node)
	}
	return []metav1.Condition{met(launched), met(registered), last}
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// liftStartupTaints stands in for the agents that do so: a ready pod of a DaemonSet lifts those that it tolerates by their key.
func (p *pass) liftStartupTaints(ctx context.Context, claim *nodeClaim, node *corev1.Node) error {
	left := slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
		return hasTaint(claim.Spec.StartupTaints, taint) && slices.ContainsFunc(p.podsOn[node.Name], func(pod *corev1.Pod) bool {
			return isPodReady(pod) && comesWithNode(pod) && slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key })
		})
	})
	if len(left) == len(node.Spec.Taints) {
		return nil
	}
	return p.setTaints(ctx, node, left)
}

func (p *pass) setTaints(ctx context.Context, node *corev1.Node, taints []corev1.Taint) error {
	return p.patch(ctx, nodeObject(node), map[string]any{
		"metadata": map[string]any{"resourceVersion": node.ResourceVersion}, "spec": map[string]any{"taints": taints},
	})
}

func initializationOf(claim *nodeClaim, node *corev1.Node) metav1.Condition {
	if !isReady(node) {
		return unknown(initialized, "NodeNotReady", "Node status is NotReady")
	}
	for _, taint := range node.Spec.Taints {
		if hasTaint(claim.Spec.StartupTaints, taint) {
			return unknown(initialized, "StartupTaintsExist", fmt.Sprintf("StartupTaint %q still exists", taint.ToString()))
		}
		if isEphemeral(taint) {
			return unknown(initialized, "KnownEphemeralTaintsExist", fmt.Sprintf("KnownEphemeralTaint %q still exists", taint.ToString()))
		}
	}
	return met(initialized)
}

// launch gives a NodeClaim its instance, and only one even if the NodeClaim cannot be written at first.
func (p *pass) launch(ctx context.Context, claim *nodeClaim) error {
	state := p.stateOf(claim.UID)
	if state.instance == nil {
		var err error
		if state.instance, err = p.launchInstance(ctx, claim); state.instance == nil {
			return err
		}
	}
	made := state.instance
	if err := p.patch(ctx, &claim.object, map[string]any{"metadata": map[string]any{"labels": made.labels}}); err != nil {
		return err
	}
	status := &claim.Status
	status.ProviderID, status.ImageID = fmt.Sprintf("aws:///%s/%s", made.subnet.Zone, made.id), made.image
	status.Capacity, status.Allocatable = made.capacity(), made.allocatable()
	return nil
}

// launchInstance records a failure in the Launched condition. Where there is no capacity it deletes the NodeClaim
// instead, so that its pods are scheduled again, and returns neither an instance nor an error.
func (p *pass) launchInstance(ctx context.Context, claim *nodeClaim) (*instance, error) {
	fail := func(reason, message string, err error) error {
		claim.Status.Conditions.set(claim.Generation, unknown(launched, reason, message))
		return fmt.Errorf("launch %s: %w", claim.Name, err)
	}
	giveUp := func(why string) error {
		about := corev1.ObjectReference{APIVersion: claim.APIVersion, Kind: claim.Kind, Name: claim.Name, UID: claim.UID}
		message := fmt.Sprintf("NodeClaim %s event: creating instance, insufficient capacity, %s", claim.Name, why)
		return errors.Join(p.warn(ctx, about, "InsufficientCapacityError", message), p.delete(ctx, &claim.object))
	}
	class := p.classes[claim.Spec.NodeClassRef.Name]
	if readiness := readinessOf(class); readiness.Status != metav1.ConditionTrue {
		return nil, fail(readiness.Reason, readiness.Message, errors.New(readiness.Message))
	}
	offerings := p.offeringsFor(claim.Spec, claim.Labels)
	i := slices.IndexFunc(offerings, func(o offering) bool { return fits(claim.Spec.Resources.Requests, o.allocatable()) })
	if i < 0 {
		return nil, giveUp("all requested instance types were unavailable during launch")
	}
	chosen, tags := offerings[i], p.tags(class, poolLabel, claim.Labels[poolLabel])
	template, err := p.createTemplate(ctx, class, chosen, tags)
	if err != nil {
		reason, message := explain(err)
		return nil, fail(reason, "Error getting launch template configs: "+message, err)
	}
	defer p.deleteTemplate(ctx, template)

	id, err := p.createFleet(ctx, fleetInput(template, chosen, tags))
	lacking := map[string]string{"InsufficientFreeAddressesInSubnet": chosen.subnet.ID, "AuthFailure.ServiceLinkedRoleCreationNotPermitted": spot}[codeOf(err)]
	switch {
	case lacking != "":
		p.process.unavailable[lacking] = time.Now().Add(3 * minute)
		return nil, giveUp("with fleet error(s), " + err.Error())
	case err != nil:
		reason, message := explain(err)
		return nil, fail(reason, "Error creating fleet request: "+message, err)
	}
	return &instance{id, chosen}, nil
}

// register boots the instance, with the Node as it is once upstream has copied the NodeClaim's settings to it.
func (p *pass) register(ctx context.Context, claim *nodeClaim) error {
	described, err := p.describeInstance(ctx, instanceIDOf(claim))
	if errors.Is(err, errInstanceGone) {
		return p.delete(ctx, &claim.object)
	} else if err != nil {
		return err
	}
	name := aws.ToString(described.PrivateDnsName)
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: labels.Merge(claim.Labels, labels.Set{corev1.LabelHostname: name, registeredLabel: "true"}),
			Annotations: claim.Annotations, Finalizers: []string{nodeFinalizer}, OwnerReferences: claim.asOwner(),
		},
		Spec: corev1.NodeSpec{ProviderID: claim.Status.ProviderID, Taints: slices.Concat(claim.Spec.Taints, claim.Spec.StartupTaints)},
		Status: corev1.NodeStatus{
			Capacity: claim.Status.Capacity, Allocatable: claim.Status.Allocatable,
			NodeInfo: corev1.NodeSystemInfo{OperatingSystem: claim.Labels[corev1.LabelOSStable], Architecture: claim.Labels[corev1.LabelArchStable]},
		},
	}
	if err := p.Boot(ctx, instanceIDOf(claim), p.process.imageNames[claim.Status.ImageID], node); err != nil {
		return fmt.Errorf("register the Node of %s: %w", claim.Name, err)
	}
	claim.Status.NodeName = name
	return nil
}
