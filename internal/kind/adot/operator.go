package adot

import (
	_ "embed"
	"maps"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

var (
	//go:embed operator.yaml
	operatorYAML string
	//go:embed collectors.yaml
	collectorsYAML string

	templates = kit.Templates(operatorYAML + collectorsYAML)
)

const (
	operatorName = "opentelemetry-operator"
	// operatorPin has the version of the operator that a chart installs.
	operatorPin = "operator"
)

var (
	operatorLabels = map[string]string{"app.kubernetes.io/name": operatorName, "app.kubernetes.io/component": "controller-manager"}
	deploymentKind = kube.Kind("apps/v1", "Deployment")
)

// operator is the one that the collectors get.
type operator struct {
	// key and namespace are empty where they have no step.
	key, namespace plan.Key
	// version is empty where it is not known.
	version kit.Version
	// One of these is set where the spec installs it.
	addonVersion, chartVersion *string
}

// wantOperator installs the add-on or the chart, or else relies on an operator that is there.
func wantOperator(b *kit.Builder, r request, certManager certManager) (operator, error) {
	var existing plan.Key
	if !r.spec.installsOperator() && r.spec.Manage {
		existing = b.Want(purposeExistingOperator, plan.Permanent,
			kuberesource.Prerequisite{Name: operatorName, Ready: operatorReady(b.Kube), Timeout: r.spec.Timeout()})
	}
	namespace := b.WantNamespace(purposeNamespace, r.spec.namespace(), map[string]string{"control-plane": "controller-manager"})
	switch {
	case r.spec.usesAddon():
		return wantAddon(b, r, certManager.key, namespace)
	case r.spec.EnableChart:
		return wantOperatorChart(b, r, certManager, namespace), nil
	}
	return operator{key: existing, namespace: namespace}, nil
}

// checkOperatorSettings checks the version and the settings of the operator that the spec installs.
func checkOperatorSettings(r request) []plan.Finding {
	switch {
	case r.spec.usesAddon():
		return checkAddon(r)
	case r.spec.EnableChart && r.spec.Manage:
		return operatorChart(r).check(r.in)
	}
	return nil
}

// operatorKey is the key of the operator that the spec installs, if it installs one.
func operatorKey(spec spec) plan.Key {
	if spec.usesAddon() {
		return addonKey
	}
	return operatorHelmRelease(spec).Key()
}

func operatorHelmRelease(spec spec) helm.Release {
	return helm.Release{Namespace: spec.namespace(), Name: operatorName, Chart: helm.OpenTelemetryOperator, Values: spec.Chart.Values}
}

func operatorChart(r request) chartChoice {
	return chartChoice{chart: helm.OpenTelemetryOperator, given: r.spec.Chart.Version, available: r.facts.operatorCharts}
}

func wantOperatorChart(b *kit.Builder, r request, certManager certManager, namespace plan.Key) operator {
	chosen := pinOperatorChart(b, r)
	version := kit.Version(chosen.AppVersion)
	helmRelease := operatorHelmRelease(r.spec)
	helmRelease.Version, helmRelease.Defaults = chosen.Version, r.spec.Scheduling.Values()
	maps.Copy(helmRelease.Defaults, helm.Values{
		// The chart's own collector lacks the exporters for AWS.
		"manager": helm.Values{
			"collectorImage": helm.Values{"repository": b.Charts.Mirrors().Rewrite(collectorImage), "tag": pinCollectorVersion(b, r.spec, version)},
		},
		"admissionWebhooks": helm.Values{
			"certManager": helm.Values{"enabled": certManager.present}, "autoGenerateCert": helm.Values{"enabled": !certManager.present},
		},
	})
	if certManager.present {
		helmRelease.APIs = []string{"cert-manager.io/v1"}
	}
	key := b.WantHelmRelease(purposeOperator, plan.Exclusive, helmRelease, certManager.key, namespace)
	return operator{key: key, namespace: namespace, version: version, chartVersion: &chosen.Version}
}

// pinOperatorChart knows the operator's version in a handover only if Fitout had installed that chart.
func pinOperatorChart(b *kit.Builder, r request) helm.Version {
	if r.spec.Manage {
		chosen := operatorChart(r).pin(b)
		b.Pin(operatorPin, chosen.AppVersion)
		return chosen
	}
	chosen := helm.Version{Version: b.VersionToHandOver(helm.OpenTelemetryOperator, r.spec.Chart.Version, knownOperatorChart)}
	if chosen.Version == b.LastPins[kit.ChartPin(helm.OpenTelemetryOperator)] {
		chosen.AppVersion = b.KeepPin(operatorPin)
	}
	return chosen
}
