package planner

import (
	"context"
	"maps"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// otherNodes are the nodes that no kind looks after: Fargate's, and those that are self-managed or hybrid.
type otherNodes struct {
	fargate, selfManaged []*corev1.Node
	// workloads are read only if a Fargate pod is behind the cluster.
	workloads []*workload.Workload
}

const otherNodesSubject = "Fargate pods"

func assessOtherNodes(ctx context.Context, a *kind.Assessment) {
	found, err := readOtherNodes(ctx, a.Input)
	if a.CheckRan("", "Fargate pods and self-managed nodes", err) {
		version := a.KubernetesVersion()
		a.Advise(kind.Offer{}, slices.Concat(found.checkFargate(version), found.checkSelfManaged(version))...)
	}
}

func readOtherNodes(ctx context.Context, in kind.Input) (found otherNodes, _ error) {
	outsideGroupsAndPools := kube.Query{Labels: "!" + workload.GroupLabel + ",!" + karpenter.PoolLabel}
	nodes, err := kube.List[corev1.Node](ctx, in.Kube, kube.Kind("v1", "Node"), outsideGroupsAndPools)
	if err != nil {
		return found, err
	}
	found.fargate, found.selfManaged = lo.FilterReject(nodes, func(node *corev1.Node, _ int) bool { return kube.IsFargate(node) })
	if len(kubeletsBehind(found.fargate, in.KubernetesVersion())) == 0 {
		return found, nil
	}
	snapshot, err := workload.Read(ctx, in.Kube)
	if err != nil {
		return found, err
	}
	found.workloads = snapshot.Workloads
	return found, nil
}

// kubeletsBehind gives the minor version of each node, by its name, that runs an older one than the cluster.
func kubeletsBehind(nodes []*corev1.Node, clusterVersion string) map[string]kit.Version {
	behind := map[string]kit.Version{}
	for _, node := range nodes {
		if kube.KubeletLead(node, clusterVersion) < 0 {
			behind[node.Name] = kit.Version(kube.KubeletMinor(node))
		}
	}
	return behind
}

func oldest(versions []kit.Version) kit.Version { return lo.MinBy(versions, kit.Version.Before) }

// checkFargate reports each workload with pods from before an upgrade. A Fargate pod keeps its kubelet for as long as it lives.
func (n otherNodes) checkFargate(clusterVersion string) (findings []plan.Finding) {
	behind := kubeletsBehind(n.fargate, clusterVersion)
	for _, owner := range n.workloads {
		versions := lo.FilterMap(owner.Active(), func(pod *workload.Pod, _ int) (kit.Version, bool) { return behind[pod.Node], behind[pod.Node] != "" })
		if len(versions) > 0 {
			findings = append(findings, plan.Warning("fargate_behind_cluster", owner.String(),
				"%s has %s on Fargate with Kubernetes %s, and the cluster runs %s.", owner, english.Count(len(versions), "pod"), oldest(versions), clusterVersion).
				WithRemedy("%s", howToRenew(owner)))
		}
	}
	return findings
}

func howToRenew(owner *workload.Workload) string {
	switch {
	case owner.Kind == workload.Deployment || owner.Kind == workload.StatefulSet:
		return "Run `kubectl rollout restart -n " + owner.Namespace + " " + owner.Kind + "/" + owner.Name + "`. A new pod gets the cluster's version."
	case owner.Finishes():
		return "Let it finish. A new pod gets the cluster's version."
	case owner.Kind == workload.BarePod:
		return "Delete the pod and make it again, since nothing else would. A new pod gets the cluster's version."
	}
	return "Restart its pods. A new pod gets the cluster's version."
}

// checkSelfManaged judges only the kubelets and says so, so that the cluster is not called clean.
func (n otherNodes) checkSelfManaged(clusterVersion string) []plan.Finding {
	if len(n.selfManaged) == 0 {
		return nil
	}
	names := lo.Map(n.selfManaged, func(node *corev1.Node, _ int) string { return node.Name })
	findings := []plan.Finding{
		plan.Info("nodes_unchecked", "", "Fitout checks only the Kubernetes version of %s outside the managed node groups and Karpenter's pools: %s.",
			english.Count(len(names), "node"), english.AtMost(names, 3)).WithRemedy("Check the image and the metadata options where the nodes are defined."),
	}
	if behind := kubeletsBehind(n.selfManaged, clusterVersion); len(behind) > 0 {
		findings = append(findings, plan.Warning("nodes_behind_cluster", "self-managed", "The cluster runs Kubernetes %s, and has %s as old as %s: %s.",
			clusterVersion, english.Count(len(behind), "self-managed node"), oldest(slices.Collect(maps.Values(behind))), english.AtMost(slices.Sorted(maps.Keys(behind)), 3)).
			WithRemedy("Replace them with nodes of the cluster's version."))
	}
	return findings
}
