package karpenter

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// checkInstall finds what would keep the controller that Fitout installs from running.
func checkInstall(p params, f facts) []plan.Finding {
	s := p.spec
	findings := slices.Concat(checkUpgrade(p, f.install.running), checkDrift(f.install.running, p.version), checkControllerFits(p, f))
	if movesNamespace(p) {
		findings = append(findings, plan.Blocker("immutable_field", "namespace",
			"An installed Karpenter cannot move to another namespace, since its CRDs would be deleted with the old Helm release.").
			WithRemedy("Keep the namespace, or remove the enablement once its nodes are gone and ask again."))
	}
	if s.providesCredentials() && !s.hasAssociation() && !s.irsaTrustsController() {
		findings = append(findings, plan.Blocker("controller_not_trusted", "irsa_namespace_service_accounts",
			"The controller runs as %s:%s, which its role would not trust.", s.Namespace, s.ServiceAccount).
			WithRemedy("Add that to irsa_namespace_service_accounts, or leave the field out."))
	}
	if s.Install.replicas() == 0 {
		findings = append(findings, plan.Warning("controller_stopped", "install", "With no replicas, nothing launches, replaces or drains Karpenter's nodes.").
			WithRemedy("Raise install.values.replicas again soon."))
	}
	return findings
}

// movesNamespace tells whether the Helm release of the CRDs is on record in another namespace than the spec's.
func movesNamespace(p params) bool {
	wanted := p.crdHelmRelease("", *p.spec.Install).Key()
	return slices.ContainsFunc(p.in.Records, func(record plan.Record) bool {
		return record.Key.Type() == helm.ReleaseType && path.Base(record.Key.Name()) == helm.KarpenterCRD && record.Key != wanted
	})
}

func (s spec) irsaTrustsController() bool {
	controller := s.Namespace + ":" + s.ServiceAccount
	return slices.ContainsFunc(s.irsaServiceAccounts(), func(trusted string) bool {
		matches, _ := path.Match(trusted, controller) // The schema allows no pattern that is bad.
		return trusted == controller || matches && strings.HasSuffix(s.IRSAConditionTest, "Like")
	})
}

// checkControllerFits counts nodes, since the chart puts each replica on one of its own, and none on Karpenter's.
func checkControllerFits(p params, f facts) []plan.Finding {
	install := p.spec.Install
	if !needsOwnNodes(p, f.compute) {
		return nil
	}
	if install.valuesSetPlacement() {
		return []plan.Finding{
			plan.Skipped("install", "that there are nodes for the controller", "install.values say where it runs").
				WithRemedy("Use install.scheduling instead."),
		}
	}
	scheduling := install.scheduling()
	eligible := lo.CountBy(f.install.nodes, func(node *corev1.Node) bool { return node.Labels[nodePoolLabel] == "" && scheduling.Admits(node) })
	if eligible >= install.replicas() {
		return nil
	}
	return []plan.Finding{
		plan.Blocker("cannot_schedule", "install",
			"The controller's %d replicas each need a Linux node that is not Karpenter's own, and %d would take them.", install.replicas(), eligible).
			WithRemedy("Add nodes, give install.scheduling the tolerations for their taints, or lower install.values.replicas."),
	}
}
