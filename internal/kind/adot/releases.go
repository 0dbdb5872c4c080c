package adot

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// certManagerReleases has the Kubernetes versions that each release supports, oldest first. Its chart accepts far more.
var certManagerReleases = []struct{ version, oldestKubernetes, newestKubernetes kit.Version }{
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
	oldest, newest := certManagerReleases[0], certManagerReleases[len(certManagerReleases)-1]
	if version.Minor().Before(oldest.version) {
		return !oldest.newestKubernetes.Before(kubernetes)
	}
	for _, release := range certManagerReleases {
		if version.Minor() == release.version && release != newest {
			return !kubernetes.Before(release.oldestKubernetes) && !release.newestKubernetes.Before(kubernetes)
		}
	}
	return !kubernetes.Before(newest.oldestKubernetes)
}

// newestCertManagerFor is a release such as 1.21.
func newestCertManagerFor(kubernetes kit.Version) kit.Version {
	for _, release := range slices.Backward(certManagerReleases) {
		if certManagerRunsOn(release.version, kubernetes) {
			return release.version
		}
	}
	return certManagerReleases[0].version
}

const (
	// The last add-on that EKS installs with rights that the cluster has to give it.
	lastAddonNeedingRBAC kit.Version = "0.62.1"
	// The first add-on, and about the first operator, to serve collectors as v1beta1.
	firstV1beta1 kit.Version = "0.102.0"
	// For the outputs, where no repository is asked.
	knownOperatorChart = "0.122.x"
	collectorImage     = "public.ecr.aws/aws-observability/aws-otel-collector"
)

// collectorReleases has the OpenTelemetry release that each of ADOT's collectors is built from, oldest first.
// An operator writes settings into a collector's configuration, so the two should be of about the same time.
var collectorReleases = []struct {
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

// collectorFor takes an unknown operator to be new.
func collectorFor(operator kit.Version) string {
	for _, release := range slices.Backward(collectorReleases) {
		if operator == "" || !operator.Before(release.openTelemetry) {
			return release.version
		}
	}
	return collectorReleases[0].version
}
