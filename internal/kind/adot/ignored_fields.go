package adot

import "github.com/fitout-eks/fitout/internal/kind/kit"

// ignoredFields says which fields of the spec have no effect.
func ignoredFields(s spec, hasCertManager bool) []kit.Ignored {
	return []kit.Ignored{
		{
			Fields: []string{"enable_cert_manager"}, When: !s.installsOperator(), Why: "Fitout installs no operator, which is what needs cert-manager",
			Harmless: true,
		},
		{Fields: []string{"cert_manager"}, When: !s.installsOperator(), Why: "Fitout installs no operator, which is what needs cert-manager"},
		{Fields: []string{"cert_manager"}, When: !hasCertManager, Why: "enable_cert_manager is false"},
		{Fields: []string{"collectors.identity", "collectors.version"}, When: !s.Collectors.any(), Why: "the spec has no collector"},
		{
			Fields: []string{"scheduling"}, When: !s.installsOperator() && s.Collectors.Metrics == nil && s.Collectors.Traces == nil,
			Why: "the logs collector runs on every node, and the spec has no other pod",
		},
		{Fields: []string{"force_conflicts"}, When: !s.Manage, Why: "manage_kubernetes is false", Harmless: true},
		{Fields: []string{"ready_timeout"}, When: !s.Manage && !s.usesAddon(), Why: "Fitout waits for nothing inside the cluster", Harmless: true},
	}
}
