package karpenterpool

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
)

// upgradeFacts are all that planUpgrade knows.
type upgradeFacts struct {
	state karpenter.State
	nodes []*corev1.Node
	// aliases has each alias as it resolves for the target, and given each image of the upgrade's options, by pool. One that could not be read is missing.
	aliases map[karpenter.Alias]pools.AliasAtTarget
	given   map[string]image
}

func gatherUpgradeFacts(ctx context.Context, u *kind.Upgrade) (f upgradeFacts, err error) {
	if f.state, err = karpenter.Read(ctx, u.Kube); err != nil || len(f.state.SelfRun()) == 0 {
		return f, err
	}
	if f.nodes, err = karpenter.ReadNodes(ctx, u.Kube); err != nil {
		return f, err
	}
	f.aliases, f.given = map[karpenter.Alias]pools.AliasAtTarget{}, map[string]image{}
	for _, pool := range f.state.SelfRun() {
		class, about := f.state.ClassOf(pool), "the images of Karpenter's pools"
		switch id := u.Options.Images[pool.Name]; {
		case class == nil:
		case class.FollowsCluster() && !u.Underway:
			if found, err := pools.ReadAliasAtTarget(ctx, u, class.Spec.Alias()); u.CheckRan(pool.Name, about, err) {
				f.aliases[class.Spec.Alias()] = found
			}
		case !class.FollowsCluster() && id != "":
			if found, err := readOwnImage(ctx, u.AWS, id); u.CheckRan(pool.Name, about, err) {
				f.given[pool.Name] = found
			}
		}
	}
	return f, nil
}
