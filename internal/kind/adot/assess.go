package adot

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const lookAtPods = "Fix what keeps its pods from running, which is in the cluster and not in its settings."

// Assess implements kind.Assessor. A cluster with no operator has no finding.
func (Kind) Assess(ctx context.Context, a *kind.Assessment) {
	addon, err := eks.ReadAddon(ctx, a.AWS, addonName)
	if a.Ran(addonName, "the ADOT add-on", err) && addon != nil {
		assessAddon(ctx, a, addon)
		return
	}
	operators, err := a.Kube.List(ctx, deploymentKind, kube.Query{Labels: "app.kubernetes.io/name=" + operatorName})
	a.Ran(operatorName, "for an OpenTelemetry operator that is no add-on", err)
	for _, operator := range operators {
		assessOperator(ctx, a, &operator)
	}
}

func assessAddon(ctx context.Context, a *kind.Assessment, addon *ekstypes.Addon) {
	offer, version := addonOffer(a, addon), aws.ToString(addon.AddonVersion)
	var findings []plan.Finding
	if available, known := readOffer(ctx, a); known && semver.Compare(version, available.Versions[0]) < 0 {
		finding := plan.Info("adot_outdated", addonName, "The ADOT add-on is at %s, and the newest for this cluster is %s.", version, available.Versions[0])
		if !slices.Contains(available.Versions, version) || semver.Compare(version, available.Default) < 0 {
			finding.Severity = plan.SeverityWarning
		}
		findings, version = append(findings, finding.WithRemedy("Update it.")), available.Versions[0]
	}
	if trouble, failed := eks.AddonTrouble(addon); trouble != "" {
		finding := plan.Warning("adot_unhealthy", addonName, "The add-on %s.", trouble).WithRemedy(lookAtPods)
		if failed {
			finding = finding.WithRemedy("Fix the cause that EKS gives, and install it again.")
		} else if len(findings) == 0 {
			offer = kind.Offer{} // It would have nothing to write.
		}
		findings = append(findings, finding)
	}
	config := offer.Section("addon_config")
	config["addon_version"] = version
	delete(config, "most_recent")
	a.Advise(offer, findings...)
}

// addonOffer keeps the settings of an add-on that it adopts.
func addonOffer(a *kind.Assessment, addon *ekstypes.Addon) kind.Offer {
	offer := a.OfferFor(plan.OwnerOf(addon.Tags), "default", "operator")
	if !offer.Adopt {
		return offer
	}
	var values map[string]any
	if err := yaml.Unmarshal([]byte(aws.ToString(addon.ConfigurationValues)), &values); err != nil {
		return kind.NoOffer("No request is offered, since its configuration values cannot be read.")
	}
	config := offer.Section("addon_config")
	config["service_account_role_arn"] = addon.ServiceAccountRoleArn
	if len(values) > 0 {
		config["configuration_values"] = values
	}
	return offer
}

func readOffer(ctx context.Context, a *kind.Assessment) (_ eks.Offer, known bool) {
	const about = "whether there is a newer ADOT"
	available, err := eks.OfferOf(ctx, a.AWS, addonName, a.KubernetesVersion())
	if a.Ran(addonName, about, err) && len(available.Versions) == 0 {
		a.Skip(addonName, about, "EKS offers no add-on for Kubernetes "+a.KubernetesVersion()+" here", "Compare its version with the operator's releases.")
	}
	return available, len(available.Versions) > 0
}

// assessOperator holds one from a chart to the version that EKS would install.
func assessOperator(ctx context.Context, a *kind.Assessment, operator *unstructured.Unstructured) {
	name := kube.RefOf(operator).String()
	why, err := a.Kube.WhyNotReady(ctx, operator)
	if replicas, _, _ := unstructured.NestedInt64(operator.Object, "spec", "replicas"); replicas == 0 {
		why = name + " is scaled to zero"
	}
	if a.Ran(name, "the operator's pods", err) && why != "" {
		a.Advise(kind.Offer{}, plan.Warning("adot_unhealthy", name, "The operator does not run: %s.", strings.TrimSuffix(why, ".")).WithRemedy(lookAtPods))
	}

	version := kit.Version(operator.GetLabels()["app.kubernetes.io/version"])
	if version.Minor() == "" {
		a.Skip(name, "the operator's version", "it has no label app.kubernetes.io/version", "Compare its image with the operator's releases.")
		return
	}
	if available, known := readOffer(ctx, a); known && version.Before(kit.Version(available.Default)) {
		a.Advise(chartOffer(a, operator),
			plan.Warning("adot_outdated", name, "The operator is at %s, behind the %s that EKS would install.", version, available.Default).WithRemedy("Upgrade its chart."))
	}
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
