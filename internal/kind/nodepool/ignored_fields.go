package nodepool

import "github.com/fitout-eks/fitout/internal/kind/kit"

// ignoredFields says which fields of the spec have no effect, once the design is complete.
// Those that only say how a change is made are not among them, since a spec stays for the next change too.
func (d *design) ignoredFields() []kit.Ignored {
	return []kit.Ignored{
		{
			Fields: []string{"desired_size"}, When: d.base != nil && d.spec.DesiredSize != nil && *d.spec.DesiredSize != d.sizeAfterwards(),
			Why: "a group that exists keeps its size, which is its autoscaler's to change", Remedy: "To have more nodes, raise min_size.", Harmless: true,
		},
		{
			Fields: []string{"batch_size", "soak"}, When: d.change == rolling,
			Why: "EKS does a rolling update at its own pace", Remedy: "To have it heeded, set strategy to replace.",
		},
		{
			Fields: []string{"drain_timeout"}, When: d.change == rolling && !d.guarded,
			Why: "EKS gives each node 15 minutes", Remedy: "To have it heeded, set strategy to replace.",
		},
		{
			Fields: []string{"force_evictions"}, When: d.change == rolling && d.guarded,
			Why: "EKS would force its way past the guard too", Remedy: "To have it heeded, set strategy to replace or rolling.",
		},
		{
			Fields: []string{"strategy"}, When: d.change == replacement && d.spec.Strategy != byReplacement,
			Why: "this change takes a new group", Harmless: true,
		},
	}
}
