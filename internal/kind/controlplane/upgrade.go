package controlplane

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// planUpgrade is what is left of a hop for the control plane, and for the nodes that no other kind answers for.
func planUpgrade(u *kind.Upgrade, f *facts) {
	advise := func(findings ...plan.Finding) { u.Advise(kind.Offer{}, findings...) }
	if blockers := (eks.ClusterVersion{AWS: u.AWS, Version: u.To, Rollback: u.Rollback}).CheckStart(f.Heading()); len(blockers) > 0 {
		advise(blockers...)
		return
	}
	isDue := f.Heading() != u.To
	if isDue || !u.Rollback && u.From != u.To {
		advise(f.checkWayBack(u.Hop)...)
	}
	advise(f.checkAlarms(u.Hop, u.AWS.Region)...)
	if isDue && !u.Underway {
		advise(f.checkHealth(u.Hop, u.Options.Waivers)...)
		advise(f.checkInsights(u.Hop, u.Options.Waivers, func(i insight) bool { return f.isFixedEarlier(u.Hop, i) })...)
		advise(f.checkOptIn(plan.SeverityWarning)...)
		advise(f.describeMeanwhile(u.Hop)...)
	}
	if move, _ := f.Updates.LastMove(); isDue || move.IsRunning() {
		wanted := f.specFor(u.Hop, u.Options.Waivers)
		u.Request(plan.StageControlPlane, offerOf(wanted))
		if wanted.Force {
			advise(f.warnOfForce(u.Hop, wanted.Waivers))
		}
	}
	if !u.Rollback && u.From != u.To {
		noteWayBack(u, f)
	}
	awaitOthers(u, f.nodes, isDue)
}

// specFor has force only where a rollback needs it. Otherwise it is the one that the upgrade has listed for its abort.
func (f *facts) specFor(hop plan.Hop, waivers []plan.Waiver) spec {
	wanted := spec{Version: hop.To, Rollback: hop.Rollback, Force: hop.Rollback && len(f.nodes.needingForce(hop)) > 0}
	for _, waiver := range waivers {
		isUsed := slices.ContainsFunc(f.insights.items, func(i insight) bool { return i.name() == waiver.Object && i.stops(hop) })
		if waiver.Code == insightError && hop.Rollback && isUsed {
			wanted.Force, wanted.Waivers = true, append(wanted.Waivers, waiver)
		} else if waiver.Code == insightError && !hop.Rollback || f.mayConcernCluster(waiver) {
			wanted.Waivers = append(wanted.Waivers, waiver)
		}
	}
	return wanted
}

func (f *facts) mayConcernCluster(waiver plan.Waiver) bool {
	return waiver.Code == clusterUnhealthy || waiver.Code == subnetFull && slices.Contains(lo.FromPtr(f.Cluster.ResourcesVpcConfig).SubnetIds, waiver.Object)
}

func offerOf(wanted spec) kind.Offer {
	offer := kind.Offer{Name: "default", Spec: map[string]any{"version": wanted.Version}}
	if wanted.Rollback {
		offer.Set("rollback", true)
	}
	if wanted.Force {
		offer.Set("force", true)
	}
	if len(wanted.Waivers) > 0 {
		offer.Set("waivers", wanted.Waivers)
	}
	return offer
}

// noteWayBack lists the rollback for an abort, or says why there is none. Of nodes that would take force, their own kinds tell.
func noteWayBack(u *kind.Upgrade, f *facts) {
	if u.RollbackNeeds = f.WayBack(u.Hop, f.now).Refusals; len(u.RollbackNeeds) > 0 {
		return
	}
	waivers := lo.Filter(u.Options.Waivers, func(waiver plan.Waiver, _ int) bool { return f.mayConcernCluster(waiver) })
	u.OnAbort(offerOf(spec{Version: u.From, Rollback: true, Waivers: waivers}))
}

// describeMeanwhile tells of what EKS does by itself.
func (f *facts) describeMeanwhile(hop plan.Hop) (findings []plan.Finding) {
	name := aws.ToString(f.Cluster.Name)
	if running, isBusy := f.Updates.Running(); isBusy {
		findings = append(findings, plan.Info("cluster_updating", name, "EKS is at work on %s, which is waited for.", running).
			WithRemedy("Start no other update of the cluster until the upgrade has ended."))
	}
	if eks.HasAutoMode(f.Cluster) && hop.Rollback {
		findings = append(findings, plan.Warning("auto_mode", name,
			"EKS takes Auto Mode's nodes back before the control plane, within their disruption budgets, and gives up after 12 hours.").
			WithRemedy("See that no budget or do-not-disrupt annotation holds them. Force overrides neither."))
	} else if eks.HasAutoMode(f.Cluster) {
		findings = append(findings, plan.Warning("auto_mode", name, "EKS starts to replace Auto Mode's nodes once the control plane has moved, so the soak does not keep them old.").
			WithRemedy("Give the workloads on them disruption budgets. A rollback has EKS take them back first."))
	}
	return findings
}

// awaitOthers has the upgrade wait for the nodes that no kind moves. Those that the control plane would leave past the skew block it.
func awaitOthers(u *kind.Upgrade, all nodes, isDue bool) {
	for _, each := range []source{selfManaged, hybrid, autoMode} {
		left := all.where(func(from source, kubelet string) bool {
			return from == each && (isNewer(kubelet, u.To) || !u.Rollback && kubelet != u.To)
		})
		if len(left) == 0 {
			continue
		}
		stage, remedy := plan.StageNodeGroups, "Replace or upgrade them when that stage waits, and not before. Delete the Node of a machine that has gone."
		if each == autoMode {
			stage, remedy = lo.Ternary(u.Rollback, plan.StageFargate, plan.StageKarpenterNodes), "EKS replaces them. If it stalls, look for a budget or an annotation that holds them."
		}
		u.Await(stage, kind.Offer{}, plan.Warning("nodes_not_managed", string(each),
			"Fitout does not move, and will wait for, %s. They have to get to %s.", describeNodes(each, left), u.To).WithRemedy("%s", remedy))

		tooOld := lo.Filter(left, func(node *corev1.Node, _ int) bool { return isPastSkew(kube.KubeletMinor(node), u.To) })
		if len(tooOld) > 0 && isDue && !u.Rollback && !u.Underway {
			u.Advise(kind.Offer{}, plan.Blocker(versionSkew, string(each), "A control plane on %s would be too new for %s.", u.To, describeNodes(each, tooOld)).
				WithRemedy("Bring them to %s first.", u.From))
		}
	}
}
