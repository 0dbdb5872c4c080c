// Package preflight has the checks of an upgrade that belong to no kind: removed APIs, a version's other breaks, and others' controllers.
package preflight

import (
	"context"
	_ "embed"
	"maps"
	"slices"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

//go:embed known.yaml
var knownYAML []byte

var known = func() (table struct {
	Newest      kit.Version
	APIs        []removedAPI
	Changes     []change
	Controllers []controller
}) {
	lo.Must0(yaml.UnmarshalStrict(knownYAML, &table))
	return table
}()

// Check is one part of a preflight. It only reads.
type Check struct {
	// Subject completes "Fitout could not check".
	Subject string
	Run     func(context.Context, *kind.Upgrade)
}

// Checks can run side by side, each with an Upgrade of its own.
var Checks = []Check{
	{"removed APIs", checkAPIs},
	{"what the new version changes", checkChanges},
	{controllersSubject, checkControllers},
	{"the names in images", checkImageNames},
}

// looksAhead tells whether what the target breaks is still of interest.
func looksAhead(u *kind.Upgrade) bool { return !u.Underway && !u.Rollback }

// checkImageNames finds a misspelt name, of which no one kind can tell that it is nobody's.
func checkImageNames(ctx context.Context, u *kind.Upgrade) {
	if u.Underway || len(u.Options.Images) == 0 {
		return
	}
	groups, err := eks.NodeGroupNames(ctx, u.AWS)
	if !u.CheckRan("", "the names in images", err) {
		return
	}
	pools, err := kube.List[karpenter.NodePool](ctx, u.Kube, karpenter.PoolKind, kube.Query{})
	if !u.CheckRan("", "the names in images", err) {
		return
	}
	names := append(lo.Map(pools, func(pool *karpenter.NodePool, _ int) string { return pool.Name }), groups...)
	for _, name := range lo.Without(slices.Sorted(maps.Keys(u.Options.Images)), names...) {
		u.Advise(kind.Offer{}, plan.Warning("image_unused", "images", "An image is given for %.100q, and no node group or Karpenter pool has that name.", name).
			WithRemedy("Correct the name, unless it is another cluster's."))
	}
}
