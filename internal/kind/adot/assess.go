package adot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const unhealthyRemedy = "Fix what keeps its pods from running, which is in the cluster and not in its settings."

// assess finds nothing on a cluster with no operator.
func assess(a *kind.Assessment, f assessmentFacts) {
	if a.CheckRan(addonName, "the ADOT add-on", f.addonErr) && f.addon != nil {
		if !kit.IsAssessedAsAddon(addonName, plan.OwnerOf(f.addon.Tags)) {
			assessAddon(a, f)
		}
		return
	}
	a.CheckRan(operatorName, "for an OpenTelemetry operator that is no add-on", f.operatorsErr)
	for _, operator := range f.operators {
		assessOperatorHealth(a, operator)
		assessOperatorVersion(a, f, operator.deployment)
	}
}

func assessAddon(a *kind.Assessment, f assessmentFacts) {
	offer, version := addonOffer(a, f.addon), aws.ToString(f.addon.AddonVersion)
	var findings []plan.Finding
	switch newest := f.versions.Latest(); {
	case !knowsVersions(a, f):
	case semver.Compare(version, newest) > 0: // As after a forced rollback.
		findings = append(findings,
			plan.Warning("addon_unsupported", addonName, "The ADOT add-on is at %s, which EKS does not list for Kubernetes %s.", version, a.KubernetesVersion()).
				WithRemedy("Take it back to %s.", newest))
		version = newest
	case version != newest:
		finding := plan.Info("adot_outdated", addonName, "The ADOT add-on is at %s, and the newest for this cluster is %s.", version, newest)
		if !slices.Contains(f.versions.Versions, version) || semver.Compare(version, f.versions.Default) < 0 {
			finding.Severity = plan.SeverityWarning
		}
		findings = append(findings, finding.WithRemedy("Update it."))
		version = newest
	}
	if problem, failed := eks.AddonProblem(f.addon); problem != "" {
		finding := plan.Warning("adot_unhealthy", addonName, "The add-on %s.", problem).WithRemedy(unhealthyRemedy)
		if failed {
			finding = finding.WithRemedy("Fix the cause that EKS gives, and install it again.")
		} else if len(findings) == 0 {
			offer = kind.Offer{} // It would have nothing to write.
		}
		findings = append(findings, finding)
	}
	askFor(offer, version)
	a.Advise(offer, findings...)
}

// addonOffer keeps the settings of an add-on that it adopts.
func addonOffer(a *kind.Assessment, addon *ekstypes.Addon) kind.Offer {
	offer := a.OfferFor(plan.OwnerOf(addon.Tags), "default", "operator")
	if !offer.Adopt {
		return offer
	}
	values, err := eks.ParseAddonValues(aws.ToString(addon.ConfigurationValues))
	if err != nil {
		return kind.NoOffer("No request is offered, since its configuration values cannot be read.")
	}
	config := offer.Section("addon_config")
	config["service_account_role_arn"] = addon.ServiceAccountRoleArn
	if len(values) > 0 {
		config["configuration_values"] = values
	}
	return offer
}

// knowsVersions tells whether EKS has given versions to compare with, and reports a skipped check if not.
func knowsVersions(a *kind.Assessment, f assessmentFacts) bool {
	const about = "whether there is a newer ADOT"
	known := len(f.versions.Versions) > 0
	if a.CheckRan(addonName, about, f.versionsErr) && !known {
		a.Skip(addonName, about, "EKS offers no add-on for Kubernetes "+a.KubernetesVersion()+" here", "Compare its version with the operator's releases.")
	}
	return known
}

func assessOperatorHealth(a *kind.Assessment, operator operatorFacts) {
	name := kube.RefOf(operator.deployment).String()
	why := cmp.Or(whyScaledToZero(operator.deployment), operator.notReady)
	if a.CheckRan(name, "the operator's pods", operator.notReadyErr) && why != "" {
		a.Advise(kind.Offer{}, plan.Warning("adot_unhealthy", name, "The operator does not run: %s.", strings.TrimSuffix(why, ".")).WithRemedy(unhealthyRemedy))
	}
}

// assessOperatorVersion compares an operator from a chart with the add-on that EKS would install.
func assessOperatorVersion(a *kind.Assessment, f assessmentFacts, operator *unstructured.Unstructured) {
	name, version := kube.RefOf(operator).String(), versionOf(operator)
	if version.Minor() == "" {
		a.Skip(name, "the operator's version", "it has no label app.kubernetes.io/version", "Compare its image with the operator's releases.")
		return
	}
	if knowsVersions(a, f) && version.Before(kit.Version(f.versions.Default)) {
		a.Advise(chartOffer(a, operator),
			plan.Warning("adot_outdated", name, "The operator is at %s, behind the %s that EKS would install.", version, f.versions.Default).
				WithRemedy("Upgrade its chart."))
	}
}

func versionOf(operator *unstructured.Unstructured) kit.Version {
	return kit.Version(operator.GetLabels()["app.kubernetes.io/version"])
}

func chartOffer(a *kind.Assessment, operator *unstructured.Unstructured) kind.Offer {
	owner := manifest.OwnerOf(operator)
	if owner == (plan.Owner{}) {
		return kind.NoOffer("No request is offered, since Fitout does not know the values that it was installed with.")
	}
	known := kit.Version(strings.TrimSuffix(knownOperatorChart, "x") + "0")
	installed := kit.Version(strings.TrimPrefix(operator.GetLabels()["helm.sh/chart"], operatorName+"-"))
	if installed.Minor() == "" || !installed.Before(known) {
		return kind.NoOffer("No request is offered, since Fitout knows of no chart that is newer than the installed one. Give one in helm_config.version.")
	}
	offer := a.OfferFor(owner)
	offer.Section("helm_config")["version"] = string(known)
	return offer
}
