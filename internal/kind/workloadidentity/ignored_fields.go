package workloadidentity

import (
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// ignoredFields says which fields of the spec have no effect. It needs a builder that has all its resources.
func ignoredFields(b *kit.Builder, id identity) []kit.Ignored {
	return []kit.Ignored{
		{
			Fields: []string{"trust_any_association"}, When: id.mode == irsa && !isLeaving(id, podIdentity),
			Why: "the pods get the role by IRSA, which has no associations", Remedy: "Leave it out of the spec, or set mode to pod_identity.",
		},
		{
			Fields: []string{"force_conflicts"}, When: !b.Wants(id.bindingKey(irsa)),
			Why: "Fitout keeps no annotation on the service account", Harmless: true,
		},
		{
			Fields: []string{"ready_timeout"}, When: id.facts.kube == nil,
			Why: "Fitout waits for nothing inside the cluster", Harmless: true,
		},
	}
}
