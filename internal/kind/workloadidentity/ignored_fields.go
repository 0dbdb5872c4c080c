package workloadidentity

import "github.com/fitout-eks/fitout/internal/kind/kit"

// ignoredFields says which fields of the spec have no effect, once the design is complete.
func (d *design) ignoredFields() []kit.Ignored {
	return []kit.Ignored{
		{
			Fields: []string{"trust_any_association"}, When: d.mode == irsa && !d.isLeaving(podIdentity),
			Why: "the pods get the role by IRSA, which has no associations", Remedy: "Leave it out of the spec, or set mode to pod_identity.",
		},
		{
			Fields: []string{"force_conflicts"}, When: !d.Wants(d.bindingKey(irsa)),
			Why: "Fitout keeps no annotation on the service account", Harmless: true,
		},
		{
			Fields: []string{"ready_timeout"}, When: d.inside == nil,
			Why: "Fitout waits for nothing inside the cluster", Harmless: true,
		},
	}
}
