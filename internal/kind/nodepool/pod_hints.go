package nodepool

import (
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// hintsFor says which fields of the spec fix what the package podcheck finds.
func hintsFor(c *change, f *facts, d podcheck.Drain) podcheck.Hints {
	hints := podcheck.Hints{
		GuardedRoll:         "leave strategy out",
		Move:                "set strategy to replace",
		LongerTimeout:       "raise drain_timeout",
		MoreInitialNodes:    "raise desired_size",
		MoreNodesDuringRoll: "raise min_size for the time of the update",
		OpenMetadata:        "set imds_hop_limit to 2",
		NoRoom:              "Raise desired_size and max_size, or choose larger instance_types.",
		TightFit:            "The run then pauses. To be sure, raise desired_size and max_size.",
	}
	if mayAddNodes(c) {
		hints.TightFit = "The run then adds nodes, up to max_size. To have them from the start, raise desired_size."
	}
	if c.pool.base != nil {
		hints.Unschedulable = func(w *workload.Workload) string { return schedulingRemedy(c, f, d, w) }
	}
	return hints
}

// schedulingRemedy guesses why none of the new nodes suits a workload.
func schedulingRemedy(c *change, f *facts, d podcheck.Drain, w *workload.Workload) string {
	if w.SelectsBy(workload.GroupLabel) && c.class == replacement {
		return "A replacement has another name. Add a label of your own to the pool, and have the workload select that."
	}
	for _, node := range d.Leaving {
		for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
			if w.SelectsBy(key) && !lo.HasKey(d.NewNodes.All[0].Labels, key) && !lo.HasKey(c.pool.base.Labels, key) {
				return "Someone put the label " + key + " on the old nodes, and new ones will not have it. Have the workload select one of the pool's labels."
			}
		}
	}
	if zones := len(f.network.Zones(c.want.Subnets)); d.NewNodes.Size < zones && slices.ContainsFunc(w.Pods, (*workload.Pod).HoldsVolume) {
		return fmt.Sprintf("With fewer nodes than zones, its volume's zone may get none. Set min_size to %d, or keep subnet_ids to fewer zones.", zones)
	}
	return "Change its scheduling rules, or the pool's instance types, labels, taints or subnets."
}
