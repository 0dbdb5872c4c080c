package credcheck

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

const computeTypeLabel = "eks.amazonaws.com/compute-type"

// NeedsAgentPod tells whether the agent has to run on a node as a pod. Auto Mode has it built in, and Fargate and Windows never have it.
func NeedsAgentPod(node *corev1.Node) bool {
	computeType := node.Labels[computeTypeLabel]
	return computeType != "auto" && computeType != "fargate" && node.Labels[corev1.LabelOSStable] != "windows"
}

// checkAgent finds pods on nodes without the Pod Identity agent.
func (f Facts) checkAgent(w Workload) []plan.Finding {
	var lacking []string
	for _, name := range sets.List(sets.New(w.Nodes...)) {
		if node := f.Nodes[name]; node != nil && NeedsAgentPod(node) && !f.getsAgent(node) {
			lacking = append(lacking, name)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	return []plan.Finding{
		plan.Warning("agent_not_on_node", w.Name,
			"%s gets no credentials on these nodes, where the Pod Identity agent does not run: %s.", w.Name, english.Some(lacking)).
			WithRemedy("Have the add-on eks-pod-identity-agent run there, by its affinity and tolerations " +
				"or, for hybrid nodes, its daemonsets.hybrid.create. Or use IRSA."),
	}
}

func (f Facts) getsAgent(node *corev1.Node) bool {
	if len(f.Agents) == 0 { // The add-on that the request installs goes to every node but the hybrid ones.
		return !f.NoAgentPlanned && node.Labels[computeTypeLabel] != "hybrid"
	}
	return slices.ContainsFunc(f.Agents, func(agent *appsv1.DaemonSet) bool { return kube.MayRunOn(agent.Spec.Template.Spec, node) })
}
