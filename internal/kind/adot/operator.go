package adot

import (
	"context"
	_ "embed"
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

var (
	//go:embed operator.yaml
	operatorYAML string
	//go:embed collectors.yaml
	collectorsYAML string

	templates = kit.Templates(operatorYAML + collectorsYAML)
)

const operatorName = "opentelemetry-operator"

var (
	operatorLabels = map[string]string{"app.kubernetes.io/name": operatorName, "app.kubernetes.io/component": "controller-manager"}
	deploymentKind = kube.Kind("apps/v1", "Deployment")
	collectorKind  = kube.Kind("opentelemetry.io/", "OpenTelemetryCollector")
)

func (d *design) addOperator(ctx context.Context) error {
	if d.InCluster.Manage {
		if err := d.checkOtherOperator(ctx); err != nil || d.Blocked() {
			return err
		}
	}
	d.namespace = d.WantNamespace(purposeNamespace, d.spec.namespace(), map[string]string{"control-plane": "controller-manager"})
	switch {
	case d.spec.usesAddon():
		return d.addAddon(ctx)
	case d.spec.EnableChart:
		return d.addChart(ctx)
	}
	return nil
}

func (d *design) operatorRelease() helm.Release {
	return helm.Release{Namespace: d.spec.namespace(), Name: operatorName, Chart: helm.OpenTelemetryOperator, Values: d.spec.Chart.Values}
}

func (d *design) addChart(ctx context.Context) (err error) {
	const operatorPin = "operator"
	var chosen helm.Version
	if d.InCluster.Manage {
		if chosen, err = d.chooseChart(ctx, helm.OpenTelemetryOperator, d.spec.Chart.Version, func(kit.Version) bool { return true }); err != nil {
			return err
		}
		d.Pin(operatorPin, chosen.AppVersion)
	} else if chosen.Version = d.VersionToHandOver(helm.OpenTelemetryOperator, d.spec.Chart.Version, knownOperatorChart); chosen.Version == d.LastPins[kit.ChartPin(helm.OpenTelemetryOperator)] {
		chosen.AppVersion = d.KeepPin(operatorPin)
	}
	d.operatorVersion, d.outputs.ChartVersion = kit.Version(chosen.AppVersion), &chosen.Version
	release := d.operatorRelease()
	release.Version, release.Defaults = chosen.Version, d.spec.Scheduling.Values()
	maps.Copy(release.Defaults, helm.Values{
		// The chart's own collector lacks the exporters for AWS.
		"manager":           helm.Values{"collectorImage": helm.Values{"repository": d.Charts.Mirrors().Rewrite(collectorImage), "tag": d.collectorVersion()}},
		"admissionWebhooks": helm.Values{"certManager": helm.Values{"enabled": d.hasCertManager}, "autoGenerateCert": helm.Values{"enabled": !d.hasCertManager}},
	})
	if d.hasCertManager {
		release.APIs = []string{"cert-manager.io/v1"}
	}
	d.operator = d.WantHelmRelease(purposeOperator, plan.Exclusive, release, d.certManager, d.namespace)
	return nil
}

// chooseChart settles on a version that the cluster can run, by the chart's own word and by a further test.
func (d *design) chooseChart(ctx context.Context, chart, given string, supported func(kit.Version) bool) (helm.Version, error) {
	versions, err := d.Charts.Versions(ctx, chart)
	if err != nil {
		return helm.Version{}, err
	}
	var fitting []string
	for _, version := range versions {
		if version.Fits(d.KubernetesVersion()) && supported(kit.Version(version.Version)) {
			fitting = append(fitting, version.Version)
		}
	}
	// The release itself reports a version that is missing, or that its chart says will not run.
	switch {
	case given != "" && !supported(kit.Version(given)):
		d.Report(plan.Blocker("chart_version_unfit", chart, "%s %s does not support Kubernetes %s.", chart, given, d.KubernetesVersion()).
			WithRemedy("Choose a version that runs on this cluster: %s.", english.Some(fitting)))
	case given == "" && len(fitting) == 0:
		d.Report(plan.Blocker("chart_version_unfit", chart, "%s has no version of %s that runs on Kubernetes %s.", d.Charts.Repository(chart), chart, d.KubernetesVersion()).
			WithRemedy("Upgrade the cluster, or have the operator add one."))
	case given == "":
		given = d.PinVersion(kit.ChartPin(chart), fitting)
	default:
		d.Pin(kit.ChartPin(chart), given)
	}
	if i := slices.IndexFunc(versions, func(v helm.Version) bool { return helm.SameVersion(v.Version, given) }); i >= 0 {
		return versions[i], nil
	}
	return helm.Version{Version: given}, nil
}
