package pools

import (
	"context"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
)

// AliasAtTarget is an alias as it resolves for the minor that a hop leads to.
type AliasAtTarget struct {
	Images []karpenter.Image
	// Instead is the newest release that exists both for the target and for the cluster as it is, if any.
	Instead karpenter.Alias
}

// ReadAliasAtTarget looks for another release only where this one lacks an image.
func ReadAliasAtTarget(ctx context.Context, u *kind.Upgrade, alias karpenter.Alias) (found AliasAtTarget, err error) {
	if found.Images, err = karpenter.ReadImages(ctx, u.AWS, alias, u.To, karpenter.Variants); err != nil || len(found.Images) == len(karpenter.Variants) {
		return found, err
	}
	if alias.Family() == "al2" {
		alias = "al2023"
	}
	newest, err := karpenter.ReadNewestRelease(ctx, u.AWS, alias, u.To)
	if newest == "" {
		return found, err
	}
	today, err := karpenter.ReadImages(ctx, u.AWS, newest, u.KubernetesVersion(), karpenter.Variants[:1])
	if len(today) > 0 {
		found.Instead = newest
	}
	return found, err
}

// NoImage is the blocker for a pool whose alias has no image for a minor. The setting names where the alias is given.
func NoImage(pool, kubernetes, setting string, alias, instead karpenter.Alias) plan.Finding {
	finding := plan.Blocker("image_not_found", pool,
		"The NodePool %s has the alias %s, of which AWS has published no image for its nodes on Kubernetes %s.", pool, alias, kubernetes).
		WithRemedy("Set %s to %s first.", setting, instead)
	if alias.Family() == "al2" {
		finding.Message += " Amazon Linux 2 ends with 1.32."
		finding.Remedy += " Any user data has to suit the new image."
	}
	return finding
}
