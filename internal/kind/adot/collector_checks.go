package adot

import (
	"context"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkPodSecurity finds a namespace that would take the logs collector, and then refuse its pods.
func (d *design) checkPodSecurity(ctx context.Context) error {
	const label = "pod-security.kubernetes.io/enforce"
	if d.spec.Collectors.Logs == nil || !d.InCluster.Manage {
		return nil
	}
	namespace, err := d.Kube.Get(ctx, kube.Ref{Kind: kube.Kind("v1", "Namespace"), Name: d.spec.namespace()})
	if namespace == nil {
		return err
	}
	if level := namespace.GetLabels()[label]; level != "" && level != "privileged" {
		d.Report(plan.Blocker("pod_security", namespace.GetName(), "The namespace %s enforces the %s standard, which keeps the logs collector from the nodes' files.", namespace.GetName(), level).
			WithRemedy("Label it %s=privileged, or leave collectors.logs out.", label))
	}
	return nil
}

func (d *design) checkFargate(c *collector) {
	profile := d.compute.FargateProfileOf(c.Namespace, map[string]string{
		"app.kubernetes.io/name": c.Name + "-collector", "app.kubernetes.io/component": "opentelemetry-collector", "app.kubernetes.io/managed-by": operatorName,
	})
	switch {
	case c.signal == logs && len(d.compute.FargateProfiles) > 0:
		d.Report(plan.Warning("fargate_logs_missed", "collectors.logs", "The logs collector cannot run on Fargate, so it gets nothing from the pods there.").
			WithRemedy("Set up Fargate's own log router for those."))
	case profile != "" && !c.byIRSA():
		d.Report(plan.Blocker("pod_identity_on_fargate", profile, "The Fargate profile %s runs the collectors in %s, and Pod Identity does not work on Fargate.", profile, c.Namespace).
			WithRemedy("Set collectors.identity to irsa."))
	}
}

func (d *design) checkWorkspace(arn string, place cloud.Place) {
	const field = "amp_workspace_arn"
	switch {
	case place.Partition != d.AWS.Partition:
		d.Report(plan.Blocker("arn_elsewhere", field, "%s is in the partition %s, and the cluster is in %s.", arn, place.Partition, d.AWS.Partition).
			WithRemedy("Give a workspace of the cluster's own partition."))
	case place.Account != d.AWS.Account:
		d.Report(plan.Warning("workspace_policy_needed", field, "The workspace is in another account, so the collector's own permissions are not enough.").
			WithRemedy("Ask its owner to allow aps:RemoteWrite to the collector's role in the workspace's resource policy."))
	default:
		d.Report(plan.Info("workspace_unchecked", field, "Fitout does not check that the workspace exists. If it does not, only the collector's log will say so."))
	}
}
