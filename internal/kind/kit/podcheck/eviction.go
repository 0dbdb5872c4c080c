package podcheck

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkSurge warns of what could undo the second replica that a single Deployment gets while it moves.
func (d Drain) checkSurge(w *workload.Workload) []plan.Finding {
	outcome := "the run pauses"
	if d.Method == GuardedRoll {
		outcome = "the update is held up, and EKS may give it up"
	}
	undoneBy := func(controller, remedy string) []plan.Finding {
		return []plan.Finding{
			plan.Warning("surge_may_be_undone", w.String(), "%s gets a second replica while it moves. If %s undoes that, %s.", w, controller, outcome).
				WithRemedy("%s", remedy),
		}
	}
	switch {
	case !d.surges(w):
	case w.Autoscaler != "":
		return undoneBy("the HorizontalPodAutoscaler "+w.Autoscaler, "Set its minReplicas to 2.")
	case w.GitOps != "":
		return undoneBy(w.GitOps, "Give it two replicas in Git, or suspend its sync during the run.")
	}
	return nil
}

// surges tells whether a workload gets a second replica while it moves.
func (d Drain) surges(w *workload.Workload) bool { return d.Method.protects() && w.CanSurge() }

// checkEviction finds the problems with evicting a workload's pods, other than a gap and a budget.
func (d Drain) checkEviction(w *workload.Workload) (findings []plan.Finding) {
	pods := w.ActiveOn(d.Leaving)
	if pod, found := lo.Find(pods, func(p *workload.Pod) bool { return p.Protection != "" }); found && !isLostIfEvicted(w) {
		when := "Its pods are evicted all the same, after all others."
		switch {
		case d.Method == GuardedDrift && strings.HasPrefix(pod.Protection, karpenter.DoNotDisrupt):
			when = "Karpenter keeps its nodes while that holds, and the upgrade then pauses."
		case d.Method == GuardedDrift:
			when = "Karpenter evicts its pods all the same."
		case d.Method.isRoll():
			when = "EKS evicts its pods all the same, in no particular order."
		}
		findings = append(findings, plan.Warning("do_not_evict", w.String(), "%s asks not to be evicted, with %s. %s", w, pod.Protection, when).
			WithRemedy(chooseATime).TransientIf(!w.Serves()))
	}
	losesLastReadyPod := w.Ready() == 1 && slices.ContainsFunc(pods, func(p *workload.Pod) bool { return p.Ready })
	if d.Method.protects() && w.Serves() && w.Size() > 1 && losesLastReadyPod {
		findings = append(findings, plan.Warning("short_of_pods", w.String(),
			"%s has one of its %d pods ready. The run never takes the last, and stops unless another becomes ready.", w, w.Size()).
			WithRemedy("Fix the others, or scale it to one.").TransientIf(true))
	}
	if local := localVolumesOf(w.Sample); len(local) > 0 && !isLostIfEvicted(w) {
		findings = append(findings, plan.Warning("local_data_lost", w.String(), "%s loses what it keeps on the node, in %s.", w, english.Some(local)).
			WithRemedy("Make sure that this is only a cache.").TransientIf(!w.Serves()))
	}
	if w.Serves() && w.IgnoresCordon() {
		findings = append(findings, d.Waivers.Waivable(plan.Blocker("ignores_cordon", w.String(),
			"%s tolerates the taint %s, so its pods could be put back on the old nodes.", w, corev1.TaintNodeUnschedulable).
			WithRemedy("Give it tolerations only for the taints that it needs.")))
	}
	return findings
}

// localVolumesOf names the volumes that a pod has on its node's disk.
func localVolumesOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.HostPath != nil || volume.EmptyDir != nil && volume.EmptyDir.Medium != corev1.StorageMediumMemory {
			names = append(names, volume.Name)
		}
	}
	return names
}
