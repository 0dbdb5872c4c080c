package adot

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkNodes finds a cluster where the pods would have nowhere to run.
func checkNodes(r request) []plan.Finding {
	compute, nodes := r.facts.compute, r.facts.nodes
	switch {
	case !r.spec.Manage || compute.AutoMode || compute.FargateProfileOf(r.spec.namespace(), operatorLabels) != "":
	case len(nodes) == 0 && len(compute.FargateProfiles) == 0:
		return []plan.Finding{
			plan.Blocker("cannot_schedule", r.in.AWS.Cluster, "The cluster has no Linux node and no Fargate profile, so no pod could run.").
				WithRemedy("Add a node group, then replan."),
		}
	case !slices.ContainsFunc(nodes, r.spec.Scheduling.Admits):
		return []plan.Finding{
			plan.Warning("no_fitting_node", "scheduling",
				"None of the cluster's %d nodes would take the pods. Unless an autoscaler adds one, the run fails after %s.", len(nodes), r.spec.ReadyTimeout).
				WithRemedy("Give scheduling the tolerations for the nodes' taints, and a node_selector that they match."),
		}
	}
	return nil
}

// checkPodSecurity finds a namespace that would take the logs collector, and then refuse its pods.
func checkPodSecurity(r request) []plan.Finding {
	const label = "pod-security.kubernetes.io/enforce"
	namespace, level := r.spec.namespace(), r.facts.namespaceLabels[label]
	if r.spec.Collectors.Logs == nil || level == "" || level == "privileged" {
		return nil
	}
	return []plan.Finding{
		plan.Blocker("pod_security", namespace,
			"The namespace %s enforces the %s standard, which keeps the logs collector from the nodes' files.", namespace, level).
			WithRemedy("Label it %s=privileged, or leave collectors.logs out.", label),
	}
}

// checkFargate finds a collector that would not work on Fargate.
func checkFargate(compute kit.Compute, c *collector) []plan.Finding {
	profile := compute.FargateProfileOf(c.Namespace, map[string]string{
		"app.kubernetes.io/name": c.workload().Name, "app.kubernetes.io/component": "opentelemetry-collector", "app.kubernetes.io/managed-by": operatorName,
	})
	switch {
	case c.signal == logs && len(compute.FargateProfiles) > 0:
		return []plan.Finding{
			plan.Warning("fargate_logs_missed", "collectors.logs", "The logs collector cannot run on Fargate, so it gets nothing from the pods there.").
				WithRemedy("Set up Fargate's own log router for those."),
		}
	case profile != "" && !c.byIRSA():
		return []plan.Finding{
			plan.Blocker("pod_identity_on_fargate", profile,
				"The Fargate profile %s runs the collectors in %s, and Pod Identity does not work on Fargate.", profile, c.Namespace).
				WithRemedy("Set collectors.identity to irsa."),
		}
	}
	return nil
}
