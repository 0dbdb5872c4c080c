package adot

import (
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// support is the Kubernetes versions that a minor version of a controller supports.
type support struct{ version, oldestKubernetes, newestKubernetes kit.Version }

// certManagerVersions has the Kubernetes versions that each version of cert-manager supports, oldest first. Its chart accepts far more.
var certManagerVersions = []support{
	{"1.15", "1.25", "1.32"},
	{"1.16", "1.25", "1.32"},
	{"1.17", "1.29", "1.33"},
	{"1.18", "1.29", "1.33"},
	{"1.19", "1.31", "1.35"},
	{"1.20", "1.32", "1.35"},
	{"1.21", "1.33", "1.36"},
}

// certManagerRunsOn is false only where the table shows that it does not.
func certManagerRunsOn(version, kubernetes kit.Version) bool {
	oldest, newest := certManagerVersions[0], certManagerVersions[len(certManagerVersions)-1]
	if version.Minor().Before(oldest.version) {
		return !oldest.newestKubernetes.Before(kubernetes)
	}
	for _, row := range certManagerVersions {
		if version.Minor() == row.version && row != newest {
			return !kubernetes.Before(row.oldestKubernetes) && !row.newestKubernetes.Before(kubernetes)
		}
	}
	return !kubernetes.Before(newest.oldestKubernetes)
}

// newestCertManagerFor is a minor version, such as 1.21.
func newestCertManagerFor(kubernetes kit.Version) kit.Version {
	for _, row := range slices.Backward(certManagerVersions) {
		if certManagerRunsOn(row.version, kubernetes) {
			return row.version
		}
	}
	return certManagerVersions[0].version
}

// operatorVersions is the OpenTelemetry operator's compatibility matrix, oldest first. A row holds until the next.
var operatorVersions = []support{
	{"0.84", "1.19", "1.28"},
	{"0.91", "1.23", "1.29"},
	{"0.101", "1.23", "1.30"},
	{"0.108", "1.23", "1.31"},
	{"0.117", "1.23", "1.32"},
	{"0.129", "1.23", "1.33"},
	{"0.131", "1.25", "1.33"},
	{"0.141", "1.25", "1.34"},
	{"0.142", "1.25", "1.35"},
	{"0.157", "1.25", "1.36"},
}

// operatorRunsOn is false only where the table shows that it does not.
func operatorRunsOn(version, kubernetes kit.Version) bool {
	row, i, found := lo.FindLastIndexOf(operatorVersions, func(row support) bool { return !version.Before(row.version) })
	if !found {
		return !operatorVersions[0].newestKubernetes.Before(kubernetes)
	}
	return !kubernetes.Before(row.oldestKubernetes) && (i == len(operatorVersions)-1 || !row.newestKubernetes.Before(kubernetes))
}

const (
	// lastAddonNeedingRBAC is the last that EKS installs with permissions that the cluster has to give it.
	lastAddonNeedingRBAC kit.Version = "0.62.1"
	// firstV1beta1 is the first add-on, and about the first operator, to serve collectors as v1beta1.
	firstV1beta1 kit.Version = "0.102.0"
	// knownOperatorChart is for the outputs, where no repository is asked.
	knownOperatorChart = "0.122.x"
	collectorImage     = "public.ecr.aws/aws-observability/aws-otel-collector"
)

// collectorVersions has the version of OpenTelemetry that each of ADOT's collectors is built from, oldest first.
// An operator writes settings into a collector's configuration, so the two should be of about the same time.
var collectorVersions = []struct {
	version       string
	openTelemetry kit.Version
}{
	{"v0.40.2", "0.102.0"},
	{"v0.41.2", "0.109.0"},
	{"v0.42.0", "0.115.0"},
	{"v0.43.3", "0.117.0"},
	{"v0.45.1", "0.131.0"},
	{"v0.46.0", "0.141.0"},
	{"v0.47.0", "0.143.0"},
	{"v0.48.0", "0.151.0"},
}

// collectorFor is the collector's version that suits an operator's. It takes an unknown operator to be new.
func collectorFor(operator kit.Version) string {
	for _, row := range slices.Backward(collectorVersions) {
		if operator == "" || !operator.Before(row.openTelemetry) {
			return row.version
		}
	}
	return collectorVersions[0].version
}
