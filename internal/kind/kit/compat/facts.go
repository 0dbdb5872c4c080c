package compat

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// ReadAddon asks EKS what it offers of an add-on for the hop's two minors.
func ReadAddon(ctx context.Context, u *kind.Upgrade, name, version string) (Addon, error) {
	a := Addon{Name: name, Version: version}
	err := cloud.Together(
		func() (err error) {
			a.From, err = eks.OfferOf(ctx, u.AWS, name, u.From)
			return err
		},
		func() (err error) {
			a.To, err = eks.OfferOf(ctx, u.AWS, name, u.To)
			return err
		})
	return a, err
}

// Values are an add-on's, held against the schemas of the versions on its route.
type Values struct {
	Live map[string]any
	// Refused are the pointers of those that a version does not take.
	Refused  []string
	Findings []plan.Finding
}

// ReadValues reads nothing once the upgrade is underway.
func ReadValues(ctx context.Context, u *kind.Upgrade, live *ekstypes.Addon, route Route) (values Values, err error) {
	if u.Underway || len(route.Moves) == 0 {
		return values, nil
	}
	if values.Live, err = eks.ParseAddonValues(aws.ToString(live.ConfigurationValues)); err != nil || len(values.Live) == 0 {
		return values, err
	}
	addon := eks.Addon{Name: aws.ToString(live.AddonName)}
	for _, move := range route.Moves {
		config, err := eks.ReadAddonConfig(ctx, u.AWS, addon.Name, move.Version)
		if err != nil {
			return values, err
		}
		values.Findings = config.Check(addon.Key(), addon.Name+" "+move.Version, values.Live)
		if _, isRefused := plan.FirstBlocker(values.Findings); isRefused {
			values.Refused, _ = lo.Difference(chartvalues.Pointers(values.Live), chartvalues.Pointers(config.Accepted(values.Live)))
			break
		}
	}
	return values, nil
}
