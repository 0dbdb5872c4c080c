package nodepool

import "github.com/fitout-eks/fitout/internal/kind/kit"

// ignoredFields says which fields of the spec have no effect on a change.
// Those that only say how a change is made are not among them, since a spec stays for the next change too.
func ignoredFields(c *change) []kit.Ignored {
	return []kit.Ignored{
		{
			Fields: []string{"desired_size"}, When: c.pool.base != nil && c.spec.DesiredSize != nil && *c.spec.DesiredSize != c.sizeAfterwards(),
			Why: "a group that exists keeps its size, which is its autoscaler's to change", Remedy: "To have more nodes, raise min_size.", Harmless: true,
		},
		{
			Fields: []string{"batch_size", "soak"}, When: c.class == rolling,
			Why: "EKS does a rolling update at its own pace", Remedy: "For it to take effect, set strategy to replace.", Harmless: c.upgrade != nil,
		},
		{
			Fields: []string{"drain_timeout"}, When: c.class == rolling && !c.guarded,
			Why: "EKS gives each node 15 minutes", Remedy: "For it to take effect, set strategy to replace.",
		},
		{
			Fields: []string{"force_evictions"}, When: c.class == rolling && c.guarded,
			Why: "EKS would force its way past the guard too", Remedy: "For it to take effect, set strategy to replace or rolling.",
		},
		{
			Fields: []string{"strategy"}, When: c.class == replacement && c.spec.Strategy != strategyReplace,
			Why: "this change takes a new group", Harmless: true,
		},
		{
			Fields: []string{"strategy"}, When: c.guarded && c.upgrade != nil && parseSpec(c.Spec).Strategy != strategyGuarded,
			Why: "an upgrade does this by a guarded update", Remedy: "It still holds for other requests.", Harmless: true,
		},
	}
}
