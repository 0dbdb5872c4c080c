package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
)

// WhyNotReady says what a Deployment, DaemonSet, StatefulSet or CustomResourceDefinition waits for, with a pod's
// own reason where there is one. It is empty for one that is ready, and for any other kind.
// A DaemonSet does not wait for nodes that cannot run its pod: see unavailableNodes.
func (c *Cluster) WhyNotReady(ctx context.Context, live *unstructured.Unstructured) (string, error) {
	var read func(*unstructured.Unstructured) (rollout, error)
	switch live.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps":
		read = deploymentRollout
	case "DaemonSet.apps":
		read = daemonSetRollout
	case "StatefulSet.apps":
		read = statefulSetRollout
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return WhyConditionNotTrue("Established", live)
	default:
		return "", nil
	}
	state, err := read(live)
	if err != nil || state.done(live.GetGeneration()) {
		return "", err
	}
	pods, err := c.podsOf(ctx, live.GetNamespace(), state.selector)
	if err != nil {
		return "", err
	}
	var unavailable unavailableNodes
	if state.daemonSet != nil && state.observedGeneration >= live.GetGeneration() {
		if unavailable, err = c.unavailableNodesOf(ctx, state.daemonSet, pods); err != nil || runsWhereItCan(state.daemonSet, pods, unavailable) {
			return "", err
		}
	}
	waiting := fmt.Sprintf("%s has %d of %d pods up to date and ready", RefOf(live), min(state.updated, state.available), state.wanted)
	if old := state.running - state.updated; old > 0 {
		waiting = fmt.Sprintf("%s has yet to replace %d of its pods", RefOf(live), old)
	} else if min(state.updated, state.available) >= state.wanted {
		waiting = fmt.Sprintf("%s has yet to start on its latest change", RefOf(live))
	}
	cause, err := c.whyDelayed(ctx, live, state, pods, unavailable)
	if cause != "" {
		waiting += ": " + cause
	}
	return waiting, err
}

// ConditionsOf reads those of an object's status.
func ConditionsOf(live *unstructured.Unstructured) ([]metav1.Condition, error) {
	object, err := As[struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}](live)
	if err != nil {
		return nil, err
	}
	return object.Status.Conditions, nil
}

// WhyConditionNotTrue is empty once a condition of the object's status is true, and otherwise gives the object's own reason.
func WhyConditionNotTrue(conditionType string, live *unstructured.Unstructured) (string, error) {
	conditions, err := ConditionsOf(live)
	if err != nil {
		return "", err
	}
	waiting := fmt.Sprintf("%s is not %s", RefOf(live), conditionType)
	for _, condition := range conditions {
		outdated := condition.ObservedGeneration != 0 && condition.ObservedGeneration < live.GetGeneration()
		if condition.Type != conditionType || outdated {
			continue
		}
		if condition.Status == metav1.ConditionTrue {
			return "", nil
		}
		return waiting + ": " + cmp.Or(condition.Message, condition.Reason), nil
	}
	return waiting + " yet", nil
}

// rollout is a workload's progress, in pods.
type rollout struct {
	observedGeneration                  int64
	wanted, running, updated, available int32
	selector                            *metav1.LabelSelector
	// failure is why pods cannot be made, where the workload's status tells.
	failure string
	// daemonSet is nil for any other kind.
	daemonSet *appsv1.DaemonSet
}

func (r rollout) done(generation int64) bool {
	return r.observedGeneration >= generation && r.updated >= r.wanted && r.running <= r.updated && r.available >= r.wanted
}

func deploymentRollout(live *unstructured.Unstructured) (rollout, error) {
	deployment, err := As[appsv1.Deployment](live)
	if err != nil {
		return rollout{}, err
	}
	status := deployment.Status
	state := rollout{
		observedGeneration: status.ObservedGeneration, selector: deployment.Spec.Selector,
		wanted: *cmp.Or(deployment.Spec.Replicas, new(int32(1))), running: status.Replicas, updated: status.UpdatedReplicas,
		available: status.AvailableReplicas,
	}
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			state.failure = condition.Reason + ": " + condition.Message
		}
	}
	return state, nil
}

func daemonSetRollout(live *unstructured.Unstructured) (rollout, error) {
	set, err := As[appsv1.DaemonSet](live)
	if err != nil {
		return rollout{}, err
	}
	state := rollout{
		observedGeneration: set.Status.ObservedGeneration, selector: set.Spec.Selector, wanted: set.Status.DesiredNumberScheduled,
		running: set.Status.CurrentNumberScheduled, updated: set.Status.UpdatedNumberScheduled, available: set.Status.NumberAvailable,
		daemonSet: set,
	}
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		state.updated = state.running // Nothing replaces its pods, so there is no rollout to wait for.
	}
	return state, nil
}

func statefulSetRollout(live *unstructured.Unstructured) (rollout, error) {
	set, err := As[appsv1.StatefulSet](live)
	if err != nil {
		return rollout{}, err
	}
	state := rollout{
		observedGeneration: set.Status.ObservedGeneration, selector: set.Spec.Selector, wanted: *cmp.Or(set.Spec.Replicas, new(int32(1))),
		running: set.Status.Replicas, updated: set.Status.UpdatedReplicas, available: set.Status.AvailableReplicas,
	}
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		state.updated = state.running
	}
	return state, nil
}

// podsOf lists the newest first, which are of the version that is being rolled out.
func (c *Cluster) podsOf(ctx context.Context, namespace string, selector *metav1.LabelSelector) ([]*corev1.Pod, error) {
	pods, err := List[corev1.Pod](ctx, c, Kind("v1", "Pod"), Query{Namespace: namespace, Labels: metav1.FormatLabelSelector(selector)})
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	return pods, err
}

func (c *Cluster) whyDelayed(
	ctx context.Context, live *unstructured.Unstructured, state rollout, pods []*corev1.Pod, unavailable unavailableNodes,
) (string, error) {
	if state.failure != "" {
		return state.failure, nil
	}
	for _, pod := range pods {
		if problem := WhyPodNotReady(pod); problem != "" && pod.DeletionTimestamp == nil && unavailable[daemonNode(pod)] == "" {
			return fmt.Sprintf("the pod %s %s", pod.Name, problem), nil
		}
	}
	if len(unavailable) > 0 {
		return "it cannot run on " + unavailable.String() + ", and each such node counts against its maxUnavailable", nil
	}
	// A DaemonSet or StatefulSet reports pods that it could not make only in events.
	selector := fields.Set{"involvedObject.uid": string(live.GetUID()), "reason": "FailedCreate"}
	events, err := List[corev1.Event](ctx, c, Kind("v1", "Event"), Query{Namespace: live.GetNamespace(), Fields: selector.String()})
	if len(events) == 0 {
		return "", err
	}
	latest := slices.MaxFunc(events, func(a, b *corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return latest.Reason + ": " + latest.Message, nil
}

// WhyPodNotReady completes "the pod X" with why it is not ready. It is empty where the pod's status gives no reason.
func WhyPodNotReady(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "cannot be scheduled: " + condition.Message
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "PodInitializing" {
			problem := fmt.Sprintf("has its container %s in %s", container.Name, waiting.Reason)
			if last := container.LastTerminationState.Terminated; last != nil {
				problem += fmt.Sprintf(" after exit code %d (%s)", last.ExitCode, last.Reason)
			}
			if waiting.Message != "" {
				problem += ": " + waiting.Message
			}
			return problem
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionFalse && condition.Message != "" {
			return "is not ready: " + condition.Message
		}
	}
	return ""
}
