package karpenter

import (
	"context"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

func (d *design) checkInstall(ctx context.Context) error {
	s := d.spec
	if slices.ContainsFunc(d.Records, func(r plan.Record) bool {
		return r.Purpose == purposeDefinitions && r.Key != d.definitionsRelease("", *s.Install).Key()
	}) {
		d.Report(plan.Blocker("immutable_field", "namespace", "An installed Karpenter cannot move to another namespace, since its CRDs would go with the old release.").
			WithRemedy("Keep the namespace, or remove the enablement once its nodes are gone and ask again."))
	}
	if credentials, hasRole := d.controllerCredentials(); hasRole && credentials.ByIRSA && !s.irsaTrustsController() {
		d.Report(plan.Blocker("controller_not_trusted", "irsa_namespace_service_accounts", "The controller runs as %s:%s, which its role would not trust.", s.Namespace, s.ServiceAccount).
			WithRemedy("Add that to irsa_namespace_service_accounts, or leave the field out."))
	}
	if s.Install.replicas() == 0 {
		d.Report(plan.Warning("controller_stopped", "install", "With no replicas, nothing launches, replaces or drains Karpenter's nodes.").WithRemedy("Raise install.values.replicas again soon."))
	}
	// The cluster knows what runs, also after a request that stopped half way.
	controller, err := d.Kube.Get(ctx, kube.Ref{Kind: kube.Kind("apps/v1", "Deployment"), Namespace: s.Namespace, Name: releaseName})
	if err != nil {
		return err
	} else if controller != nil {
		d.Report(d.checkUpgrade(version(controller.GetLabels()["app.kubernetes.io/version"]))...)
	}
	return d.checkRoomForController(ctx, *s.Install)
}

func (s spec) irsaTrustsController() bool {
	controller := s.Namespace + ":" + s.ServiceAccount
	return len(s.IRSAServiceAccounts) == 0 || slices.ContainsFunc(s.IRSAServiceAccounts, func(trusted string) bool {
		matches, _ := path.Match(trusted, controller) // The schema allows no pattern that is bad.
		return trusted == controller || matches && strings.HasSuffix(s.IRSAConditionTest, "Like")
	})
}

// checkRoomForController counts nodes, since the chart puts each replica on one of its own, and none on Karpenter's.
func (d *design) checkRoomForController(ctx context.Context, install install) error {
	if d.facts.compute.AutoMode || d.controllersFargateProfile() != "" {
		return nil
	}
	if install.Values["affinity"] != nil || install.Values["nodeSelector"] != nil || install.Values["tolerations"] != nil {
		d.Report(plan.Skipped("install", "that there are nodes for the controller", "install.values say where it runs").
			WithRemedy("Use install.scheduling instead."))
		return nil
	}
	nodes, err := kit.ReadNodes(ctx, d.Input)
	nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool {
		return node.Labels[nodePoolLabel] != "" || !install.scheduling().Admits(node)
	})
	if err == nil && len(nodes) < install.replicas() {
		d.Report(plan.Blocker("cannot_schedule", "install",
			"The controller's %d replicas each need a Linux node that is not Karpenter's own, and %d would take them.", install.replicas(), len(nodes)).
			WithRemedy("Add nodes, give install.scheduling the tolerations for their taints, or lower install.values.replicas."))
	}
	return err
}
