package karpenter

import (
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkCompute checks that the controller has somewhere to run, and gets its credentials there.
func checkCompute(p params, f facts) []plan.Finding {
	s, profile := p.spec, controllerFargateProfile(p, f.compute)
	usesPodIdentity := s.CreateRole && s.EnablePodIdentity && (s.CreateAssociation || !s.EnableIRSA)
	switch {
	case !f.computeKnown:
	case profile != "" && usesPodIdentity:
		return []plan.Finding{
			plan.Blocker("pod_identity_on_fargate", profile,
				"The Fargate profile %s runs the controller in %s, and Pod Identity does not work on Fargate.", profile, s.Namespace).
				WithRemedy("Use IRSA: set enable_irsa to true and enable_pod_identity to false."),
		}
	case needsOwnNodes(p, f.compute) && len(f.compute.NodeGroups) == 0 && !p.installs(): // An install checks the nodes themselves.
		return []plan.Finding{
			plan.Warning("no_nodes", p.in.AWS.Cluster,
				"The cluster has no managed node group or Fargate profile for the controller, which cannot run on nodes that it launches itself.").
				WithRemedy("Unless the cluster has self-managed nodes, add a small node group before you install Karpenter."),
		}
	}
	return nil
}

// controllerFargateProfile names the profile that sends the controller to Fargate, if there is one.
func controllerFargateProfile(p params, compute kit.Compute) string {
	return compute.FargateProfileOf(p.spec.Namespace, map[string]string{"app.kubernetes.io/name": "karpenter", "app.kubernetes.io/instance": helmReleaseName})
}

// needsOwnNodes tells whether the controller needs nodes that are already there, since neither Auto Mode nor Fargate runs it.
func needsOwnNodes(p params, compute kit.Compute) bool {
	return !compute.AutoMode && controllerFargateProfile(p, compute) == ""
}

// mustAvoidCoreDNS tells whether the controller runs on Fargate and CoreDNS does not, so that CoreDNS may be waiting for Karpenter's nodes.
func mustAvoidCoreDNS(p params, compute kit.Compute) bool {
	coreDNS := map[string]string{"k8s-app": "kube-dns", "eks.amazonaws.com/component": "coredns"}
	return controllerFargateProfile(p, compute) != "" && compute.FargateProfileOf("kube-system", coreDNS) == ""
}
