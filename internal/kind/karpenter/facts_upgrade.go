package karpenter

import (
	"context"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// upgradeFacts is what an upgrade knows. It keeps the error of each read.
type upgradeFacts struct {
	installations []installation
	err           error
}

func gatherUpgradeFacts(ctx context.Context, u *kind.Upgrade) upgradeFacts {
	controllers, err := pools.ReadControllers(ctx, u.Kube)
	f := upgradeFacts{installations: pairUp(u, controllers), err: err}
	for i := range f.installations {
		k := &f.installations[i]
		if k.spec.launches() && !u.Underway {
			// The kind karpenter-pool judges every pool's alias, and says so if it cannot. This is only for the request that mends it.
			k.alias, _ = pools.ReadAliasAtTarget(ctx, u, karpenter.Alias(k.spec.Install.AMIAlias))
		}
		switch {
		case u.Rollback || k.suits(u.To):
		case k.isInstalledByFitout():
			k.charts, k.chartsErr = u.Charts.VersionNames(ctx, helm.Karpenter)
		case k.name == "" && !u.Underway && k.target(u.Hop) != "":
			next := k.controller
			next.Version = k.target(u.Hop)
			k.next = new(readController(ctx, u.Assessment, next))
		}
	}
	return f
}
