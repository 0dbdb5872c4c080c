package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/fitout-eks/fitout/internal/kube"
)

func podOf(live *corev1.Pod) *Pod {
	pod := &Pod{
		Namespace: live.Namespace, Name: live.Name, Node: live.Spec.NodeName, UID: live.UID, ResourceVersion: live.ResourceVersion, Labels: live.Labels,
		Created: live.CreationTimestamp.Time, Running: live.Status.Phase == corev1.PodRunning, Terminating: live.DeletionTimestamp != nil,
		Ready: IsServing(live), Trouble: kube.WhyPodNotReady(live), Requests: RequestsOf(live),
		Marked: live.Annotations[corev1.PodDeletionCost] == LowestCost, Protection: protectionOf(live),
	}
	for _, container := range slices.Concat(live.Status.ContainerStatuses, sidecarsOf(live)) {
		if exit := container.LastTerminationState.Terminated; exit != nil && (pod.LastExit == nil || pod.LastExit.FinishedAt.Before(&exit.FinishedAt)) {
			pod.LastExit = exit
		}
	}
	return pod
}

// IsServing tells whether a pod is ready, and is not being deleted.
func IsServing(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

// RequestsOf is what the scheduler reserves for a pod. A template's limits stand for the requests that the API server would copy from them.
func RequestsOf(pod *corev1.Pod) corev1.ResourceList {
	if pod.UID == "" {
		pod = pod.DeepCopy()
		for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
			for i := range containers {
				resources := &containers[i].Resources
				resources.Requests = overlay(resources.Limits, resources.Requests)
			}
		}
	}
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
}

func overlay(under, over corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}

func protectionOf(pod *corev1.Pod) string {
	const safeToEvict, doNotDisrupt = "cluster-autoscaler.kubernetes.io/safe-to-evict", "karpenter.sh/do-not-disrupt"
	if pod.Annotations[safeToEvict] == "false" {
		return safeToEvict + "=false"
	}
	if value := pod.Annotations[doNotDisrupt]; value != "" && value != "false" { // It may be a duration.
		return doNotDisrupt + "=" + value
	}
	return ""
}

// sidecarsOf gives the status of the init containers that go on running beside the others.
func sidecarsOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.DeleteFunc(slices.Clone(pod.Status.InitContainerStatuses), func(status corev1.ContainerStatus) bool {
		return !slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == status.Name && IsSidecar(c) })
	})
}

// IsSidecar tells an init container that goes on running.
func IsSidecar(init corev1.Container) bool {
	return init.RestartPolicy != nil && *init.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// RequiredTerms are the rules about other pods that the scheduler has to keep for a pod.
func RequiredTerms(pod *corev1.Pod) (affinity, antiAffinity []corev1.PodAffinityTerm) {
	if given := pod.Spec.Affinity; given != nil {
		if given.PodAffinity != nil {
			affinity = given.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
		if given.PodAntiAffinity != nil {
			antiAffinity = given.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
	}
	return affinity, antiAffinity
}
