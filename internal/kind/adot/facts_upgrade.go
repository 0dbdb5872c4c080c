package adot

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// upgradeFacts is what an upgrade knows. It keeps the error of each read.
type upgradeFacts struct {
	// live is nil where there is no add-on, or the addon kind answers for it.
	live                *ekstypes.Addon
	addon               compat.Addon
	values              compat.Values
	addonErr, valuesErr error

	// controllers are cert-manager and the operators, where they are no add-on.
	controllers    []controller
	controllersErr error
}

func gatherUpgradeFacts(ctx context.Context, u *kind.Upgrade) (f upgradeFacts) {
	names, err := eks.AddonNames(ctx, u.AWS)
	if f.addonErr = err; slices.Contains(names, addonName) {
		f.addonErr = f.readAddon(ctx, u)
	}
	if f.addonErr == nil {
		f.controllers, f.controllersErr = readControllers(ctx, u, names)
	}
	for i, c := range f.controllers {
		if c.offer.Spec != nil && c.mustMove(u.Hop) {
			f.controllers[i].charts, f.controllers[i].chartsErr = u.Charts.Versions(ctx, c.chart)
		}
	}
	return f
}

func (f *upgradeFacts) readAddon(ctx context.Context, u *kind.Upgrade) error {
	live, err := eks.ReadAddon(ctx, u.AWS, addonName)
	if live == nil || live.Status == ekstypes.AddonStatusDeleting || kit.IsAssessedAsAddon(addonName, plan.OwnerOf(live.Tags)) {
		return err
	}
	if f.addon, err = compat.ReadAddon(ctx, u, addonName, aws.ToString(live.AddonVersion)); err != nil {
		return err
	}
	f.live = live
	f.values, f.valuesErr = compat.ReadValues(ctx, u, live, withSpec(u, f.addon, addonOffer(u.Assessment, live)).Route(u.Hop, u.Underway))
	return nil
}

// readControllers leaves out what EKS has made for one of the cluster's add-ons.
func readControllers(ctx context.Context, u *kind.Upgrade, addons []string) (controllers []controller, _ error) {
	found, err := readExistingCertManager(ctx, u.Input)
	if err != nil {
		return nil, err
	}
	if found.controller != nil && !slices.Contains(addons, certManagerName) {
		controllers = append(controllers, certManagerController(u, found))
	}
	if slices.Contains(addons, addonName) {
		return controllers, nil
	}
	operators, err := readOperatorDeployments(ctx, u.Kube)
	for _, operator := range operators {
		controllers = append(controllers, operatorController(u, &operator))
	}
	return controllers, err
}
