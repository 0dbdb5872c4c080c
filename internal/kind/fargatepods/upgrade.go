package fargatepods

import (
	"fmt"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// The names of the requests.
const (
	restartName = "default"
	catchUpName = "catch-up"
)

// planUpgrade says what is left to do for a hop, on a cluster with a Fargate profile.
func planUpgrade(u *kind.Upgrade, cluster *workload.Snapshot) {
	isNewer := func(lead int) bool { return lead > 0 }
	isWrong := lo.Ternary(u.Rollback, isNewer, func(lead int) bool { return lead != 0 })
	hasMoved, wrong := u.KubernetesVersion() == u.To, fargateNodes(cluster, u.To, isWrong)
	if lagging := fargateNodes(cluster, u.From, isWrong); !u.Rollback && !hasMoved && len(drain.RestartableOn(cluster, lagging)) > 0 {
		u.Request(plan.StageCatchUp, kit.UpgradeDrainOffer(catchUpName, u.From, u.Options, false))
	}
	// Until the control plane has moved, pods may come that will need it.
	if !hasMoved || len(drain.RestartableOn(cluster, wrong)) > 0 {
		u.Request(plan.StageFargate, kit.UpgradeDrainOffer(restartName, u.To, u.Options, u.Rollback))
	}
	awaitOthers(u, cluster, wrong, hasMoved)
	if !u.Underway {
		u.Advise(kind.Offer{}, checkRestart(&kit.Builder{Waivers: u.Options.Waivers}, cluster, wrong).Findings...)
	}
	if u.From == u.To {
		return
	}
	older := lo.Ternary(u.Rollback, u.To, u.From)
	if newer := fargateNodes(cluster, older, isNewer); len(newer) > 0 && u.KubernetesVersion() != older {
		u.RollbackNeeds = append(u.RollbackNeeds, fmt.Sprintf("Fargate runs %s on Kubernetes %s, which can go back only after the control plane.",
			english.Count(len(newer), "pod"), kube.KubeletMinor(newer[0])))
	}
	if !u.Rollback {
		u.OnAbort(kit.UpgradeDrainOffer(restartName, u.From, u.Options, true))
		u.Advise(kind.Offer{}, plan.Warning("rollback_may_need_force", drainName,
			"Once the control plane has moved, each new Fargate pod gets Kubernetes %s, and a rollback then needs force.", u.To).
			WithRemedy("Keep deployments and Jobs on Fargate back until the soak is over. After a forced rollback, such pods are restarted."))
	}
}

// awaitOthers waits for the pods that nothing would make again. Before the control plane has moved, a Job that does not lag will likely have ended in time.
func awaitOthers(u *kind.Upgrade, cluster *workload.Snapshot, wrong workload.NodeSet, hasMoved bool) {
	tooOld := fargateNodes(cluster, u.To, func(lead int) bool { return !hasMoved && -lead > kit.MaxSkew(u.To) })
	for _, w := range cluster.Workloads {
		isTooOld := len(w.ActiveOn(tooOld)) > 0
		if w.Serves() || len(w.ActiveOn(wrong)) == 0 || w.Finishes() && !hasMoved && !isTooOld {
			continue
		}
		stage, when := plan.StageFargate, "after the control plane has Kubernetes "+u.To
		if isTooOld {
			stage, when = plan.StageCatchUp, "before the control plane moves, since it would be too far behind"
		}
		finding := plan.Warning("fargate_pod_awaited", w.String(), "%s on Fargate has to be made again %s. No controller would do that, so Fitout leaves it running.", w, when).
			WithRemedy("Delete the pod and make it again then, or put it into a Deployment.")
		if w.Finishes() {
			finding = plan.Warning(finding.Code, finding.Object, "%s on Fargate has another version than %s, and has to finish.", w, u.To).
				WithRemedy("Let it finish, or end it.")
		}
		u.Await(stage, kind.Offer{}, finding)
	}
}

// awaitFinished waits for the pods that have ended, since each keeps its node until it is deleted. Their logs go with them, so that is left to their owners.
func awaitFinished(u *kind.Upgrade, cluster *workload.Snapshot, finished []*corev1.Pod) {
	byStage := map[plan.Stage][]string{}
	for _, pod := range finished {
		for _, node := range cluster.Nodes.Named([]string{pod.Spec.NodeName}) {
			if lead := kube.KubeletLead(node, u.To); lead > 0 || lead < 0 && !u.Rollback {
				stage := lo.Ternary(u.KubernetesVersion() != u.To && -lead > kit.MaxSkew(u.To), plan.StageCatchUp, plan.StageFargate)
				byStage[stage] = append(byStage[stage], pod.Namespace+"/"+pod.Name)
			}
		}
	}
	for _, stage := range u.Stages() {
		if pods := byStage[stage]; len(pods) > 0 {
			u.Await(stage, kind.Offer{}, plan.Warning("fargate_pod_awaited", drainName,
				"A finished pod keeps its Fargate node until it is deleted, and these have another version than %s: %s.", u.To, english.Some(pods)).
				WithRemedy("Delete them, or their Jobs, once their logs are not needed. `ttlSecondsAfterFinished` does that for later ones."))
		}
	}
}
