package kube

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// daemonScene has a node for each state, and on it a pod in that state. The status is as the controller would count them.
func daemonScene(states ...string) (set *appsv1.DaemonSet, pods []*corev1.Pod, nodes []*corev1.Node) {
	set = &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{UID: "set", Annotations: map[string]string{appsv1.DeprecatedTemplateGeneration: "2"}}}
	for i, state := range states {
		is := func(word string) bool { return strings.Contains(state, word) }
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i)}}
		if !is("down") {
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		}
		nodes = append(nodes, node)
		set.Status.DesiredNumberScheduled++
		if is("podless") {
			continue
		}
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{UID: "set", Controller: new(true)}}}}
		pod.Labels = map[string]string{"pod-template-generation": "1", appsv1.DefaultDaemonSetUniqueLabelKey: "old"}
		set.Status.CurrentNumberScheduled++
		if !is("old") {
			pod.Labels = map[string]string{"pod-template-generation": "2", appsv1.DefaultDaemonSetUniqueLabelKey: "new"}
			set.Status.UpdatedNumberScheduled++
		}
		pod.Spec.NodeName = node.Name
		if is("full") {
			pod.Spec.NodeName, pod.Spec.Affinity = "", &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{
					{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Values: []string{node.Name}}}},
				}},
			}}
			pod.Status.Conditions = []corev1.PodCondition{
				{Type: corev1.PodScheduled, Reason: "Unschedulable", Message: "1 Too many pods. preemption: no victims."},
			}
		}
		if is("preempting") {
			pod.Status.NominatedNodeName = node.Name
		}
		if is("ready") {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
			set.Status.NumberAvailable++
		}
		pods = append(pods, pod)
	}
	return set, pods, nodes
}

func TestRunsWhereItCan(t *testing.T) {
	for _, c := range []struct {
		states      []string
		done        bool
		unavailable string
	}{
		{[]string{"ready", "full"}, true, "n1 (1 Too many pods)"},
		{[]string{"ready", "down"}, true, "n1 (not ready)"},
		{[]string{"ready", "ready", "old, down", "full"}, true, "n2 (not ready), n3 (1 Too many pods)"},
		{[]string{"ready", "crashing"}, false, ""},
		{[]string{"ready", "ready", "crashing", "down"}, false, "n3 (not ready)"},
		{[]string{"ready", "old, ready", "down"}, false, "n2 (not ready)"},
		{[]string{"old, ready", "old, down"}, false, "n1 (not ready)"},
		{[]string{"ready", "full, preempting"}, false, ""},
		{[]string{"ready", "podless", "down"}, false, "n2 (not ready)"},
		{[]string{"ready", "full", "full"}, false, "n1 (1 Too many pods), n2 (1 Too many pods)"},
		{[]string{"down"}, false, "n0 (not ready)"},
	} {
		set, pods, nodes := daemonScene(c.states...)
		unavailable := findUnavailableNodes(set, pods, nodes)
		if done := runsWhereItCan(set, pods, unavailable); done != c.done || unavailable.String() != c.unavailable {
			t.Errorf("%q: done is %t with the gaps %q, want %t and %q", c.states, done, unavailable, c.done, c.unavailable)
		}
	}
}
