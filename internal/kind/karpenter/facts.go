package karpenter

import (
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
)

// facts are what the design depends on, beyond the cluster's own description.
type facts struct {
	compute     kit.Compute
	queueKeyARN string
	network     *launch.Facts
	// tagged is all that has the cluster's discovery tag. Karpenter looks for it in the whole region.
	tagged []string
	// profileFault says why the existing instance profile that the spec names is not used.
	profileFault string
}

// gatherFacts makes the design's reads. Each reader sets facts of its own.
func (d *design) gatherFacts(ctx context.Context) error {
	d.CheckAgentPermission(d.spec.CreateRole && d.spec.EnablePodIdentity && d.spec.CreateAssociation)
	var general, ofRole []plan.Finding
	err := cloud.Together(
		func() (err error) {
			if err := d.readNetwork(ctx); err != nil {
				return err
			}
			ofRole, err = kit.RunChecks(ctx,
				kit.Check{About: "the existing node role", Run: d.checkExistingNodeRole},
				kit.Check{About: "the node role's access entry", Run: d.checkWayToJoin},
				kit.Check{About: "the VPC CNI's own role", Run: d.checkCNIRole})
			return err
		},
		func() (err error) {
			general, err = kit.RunChecks(ctx,
				kit.Check{About: "where the controller can run", Run: d.checkCompute},
				kit.Check{About: "the existing instance profile", Run: d.checkExistingProfile},
				kit.Check{About: "the image of ami_alias", Run: d.checkImage},
				kit.Check{About: "the queue's key", Run: d.checkQueueKey},
				kit.Check{About: "the account's default EBS encryption", Run: d.checkDefaultVolumeKey},
				kit.Check{About: "the keys of kms_key_arns", Run: d.checkVolumeKeys})
			return err
		})
	d.Report(slices.Concat(general, ofRole)...)
	return err
}

func (d *design) checkCompute(ctx context.Context) (_ []plan.Finding, err error) {
	if d.facts.compute, err = kit.ReadCompute(ctx, d.Input); err != nil {
		return nil, err
	}
	switch compute, profile := d.facts.compute, d.controllersFargateProfile(); {
	case profile != "" && d.spec.CreateRole && d.spec.EnablePodIdentity && (d.spec.CreateAssociation || !d.spec.EnableIRSA):
		return []plan.Finding{
			plan.Blocker("pod_identity_on_fargate", profile, "The Fargate profile %s runs the controller in %s, and Pod Identity does not work on Fargate.", profile, d.spec.Namespace).
				WithRemedy("Use IRSA: set enable_irsa to true and enable_pod_identity to false."),
		}, nil
	case profile == "" && len(compute.NodeGroups) == 0 && !compute.AutoMode && !d.installs(): // An install looks at the nodes themselves.
		return []plan.Finding{
			plan.Warning("no_nodes", d.AWS.Cluster, "The cluster has no managed node group or Fargate profile for the controller, which cannot run on nodes of its own making.").
				WithRemedy("Unless the cluster has self-managed nodes, add a small node group before you install Karpenter."),
		}, nil
	}
	return nil, nil
}

func (d *design) controllersFargateProfile() string {
	return d.facts.compute.FargateProfileOf(d.spec.Namespace, map[string]string{"app.kubernetes.io/name": "karpenter", "app.kubernetes.io/instance": releaseName})
}

// needsOwnDNS tells that the controller runs on Fargate and CoreDNS does not, so that CoreDNS may be waiting for Karpenter's nodes.
func (d *design) needsOwnDNS() bool {
	coreDNS := map[string]string{"k8s-app": "kube-dns", "eks.amazonaws.com/component": "coredns"}
	return d.controllersFargateProfile() != "" && d.facts.compute.FargateProfileOf("kube-system", coreDNS) == ""
}
