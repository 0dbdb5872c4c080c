package adot

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// chartChoice is the choice of one version of a chart.
type chartChoice struct {
	chart string
	// given is the spec's version, if it has one.
	given     string
	available []helm.Version
	// supports, if set, rules out versions that the chart itself would accept on the cluster's Kubernetes.
	supports func(version, kubernetes kit.Version) bool
}

func (c chartChoice) isSupported(in kind.Input, version string) bool {
	return c.supports == nil || c.supports(kit.Version(version), kit.Version(in.KubernetesVersion()))
}

// fitting lists the versions that the cluster can run, newest first.
func (c chartChoice) fitting(in kind.Input) (versions []string) {
	for _, version := range c.available {
		if version.Fits(in.KubernetesVersion()) && c.isSupported(in, version.Version) {
			versions = append(versions, version.Version)
		}
	}
	return versions
}

// check leaves it to the Helm release to report a given version that is missing, or that its chart says will not run.
func (c chartChoice) check(in kind.Input) []plan.Finding {
	switch fitting := c.fitting(in); {
	case c.given != "" && !c.isSupported(in, c.given):
		return []plan.Finding{
			plan.Blocker("chart_version_unfit", c.chart, "%s %s does not support Kubernetes %s.", c.chart, c.given, in.KubernetesVersion()).
				WithRemedy("Choose a version that runs on this cluster: %s.", english.Some(fitting)),
		}
	case c.given == "" && len(fitting) == 0:
		return []plan.Finding{
			plan.Blocker("chart_version_unfit", c.chart,
				"%s has no version of %s that runs on Kubernetes %s.", in.Charts.Repository(c.chart), c.chart, in.KubernetesVersion()).
				WithRemedy("Upgrade the cluster, or have the operator add one."),
		}
	}
	return nil
}

// pin settles a choice that has passed its check.
func (c chartChoice) pin(b *kit.Builder) helm.Version {
	chosen := c.given
	if chosen == "" {
		chosen = b.PinVersion(kit.ChartPin(c.chart), c.fitting(b.Input))
	} else {
		b.Pin(kit.ChartPin(c.chart), chosen)
	}
	return lo.FindOrElse(c.available, helm.Version{Version: chosen}, func(v helm.Version) bool { return helm.SameVersion(v.Version, chosen) })
}
