package adot

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

const (
	// certManagerName is the name of the Helm release and of its namespace.
	certManagerName = "cert-manager"
	certificateCRD  = "certificates.cert-manager.io"
	// On Fargate a pod shares its address with the kubelet, which has the webhook's usual port.
	kubeletPort, fargateWebhookPort = "10250", 10260
)

var webhookLabels = map[string]string{
	"app.kubernetes.io/name": "webhook", "app.kubernetes.io/component": "webhook", "app.kubernetes.io/instance": certManagerName,
}

// existingCertManager is what the cluster has of a cert-manager, whoever installed it.
type existingCertManager struct {
	controller, webhook *appsv1.Deployment
	hasCRDs, isFitouts  bool
}

// identifyCertManager goes by images as well as labels, since a Helm release can have any name.
func identifyCertManager(owner plan.Owner, crd *unstructured.Unstructured, deployments []*appsv1.Deployment) existingCertManager {
	found := existingCertManager{hasCRDs: crd != nil, isFitouts: crd != nil && manifest.OwnerOf(crd) == owner.Shared()}
	for _, deployment := range deployments {
		switch {
		case runsImage(deployment, "cert-manager-webhook"):
			found.webhook = deployment
		case runsImage(deployment, "cert-manager-controller"), deployment.Labels["app.kubernetes.io/name"] == certManagerName:
			// Someone may have installed their own over the CRDs that Fitout's left.
			found.controller, found.isFitouts = deployment, manifest.OwnerOf(deployment) == owner.Shared()
		}
	}
	return found
}

func runsImage(deployment *appsv1.Deployment, image string) bool {
	return slices.ContainsFunc(deployment.Spec.Template.Spec.Containers, func(c corev1.Container) bool { return strings.Contains(c.Image, image) })
}

// certManagerChoice is what a request does about cert-manager.
type certManagerChoice int

const (
	noCertManager certManagerChoice = iota
	useExistingCertManager
	installCertManager
	handOverCertManager
)

// chooseCertManager relies on a cert-manager that is there, in whichever namespace, and else installs one.
func chooseCertManager(r request) certManagerChoice {
	found, enabled := r.facts.certManager, r.spec.EnableCertManager
	keepsItsOwn := found.isFitouts && enabled
	switch {
	case !r.spec.installsOperator():
		return noCertManager
	case !r.spec.Manage && enabled:
		return handOverCertManager
	case found.controller != nil && !keepsItsOwn:
		return useExistingCertManager
	case !enabled, found.hasCRDs && !found.isFitouts:
		return noCertManager
	}
	return installCertManager
}

func certManagerChart(r request) chartChoice {
	return chartChoice{chart: helm.CertManager, given: r.spec.CertManager.Version, available: r.facts.certManagerCharts, supports: certManagerRunsOn}
}

func checkCertManager(r request) []plan.Finding {
	switch choice := chooseCertManager(r); {
	case !r.spec.Manage && r.spec.usesAddon():
		return []plan.Finding{
			plan.Skipped("manage_kubernetes", "for cert-manager, nor for another operator", kit.KubernetesNotManaged).
				WithRemedy("Have cert-manager running, and no other operator, before this is approved. " +
					"Otherwise the add-on fails, and a retry goes on from there."),
		}
	case !r.spec.Manage || !r.spec.installsOperator():
		return nil
	case choice == useExistingCertManager:
		return checkExistingCertManager(r)
	case choice == installCertManager:
		return certManagerChart(r).check(r.in)
	}
	return []plan.Finding{certManagerMissing(r.spec)}
}

// certManagerMissing is for an operator that would have no cert-manager.
func certManagerMissing(spec spec) plan.Finding {
	switch {
	case spec.EnableCertManager:
		return plan.Blocker("cert_manager_missing", certificateCRD, "The cluster has cert-manager's CRDs, but no controller that would issue a certificate.").
			WithRemedy("Have their owner install cert-manager again, or delete the CRDs, which deletes every Certificate. Then replan.")
	case spec.EnableChart:
		return plan.Warning("certificate_not_renewed", "enable_cert_manager",
			"Without cert-manager, the operator's certificate lasts a year, and is renewed only when its Helm release changes.").
			WithRemedy("Set enable_cert_manager to true, or upgrade the operator within the year.")
	}
	return plan.Blocker("cert_manager_missing", "enable_cert_manager", "The add-on needs cert-manager, and the cluster has none.").
		WithRemedy("Set enable_cert_manager to true, or install it first.")
}

func checkExistingCertManager(r request) (findings []plan.Finding) {
	found := r.facts.certManager
	if r.spec.CertManager.Version != "" || len(r.spec.CertManager.Values) > 0 {
		findings = append(findings,
			plan.Warning("field_ignored", "cert_manager", "cert_manager is not used, since the one in the namespace %s is.", found.controller.Namespace).
				WithRemedy("Leave it out of the spec."))
	}
	if found.webhook == nil {
		return findings
	}
	pod := found.webhook.Spec.Template
	onFargate := r.facts.compute.FargateProfileOf(found.webhook.Namespace, pod.Labels) != ""
	if onFargate && slices.Contains(pod.Spec.Containers[0].Args, "--secure-port="+kubeletPort) {
		findings = append(findings,
			plan.Blocker("cert_manager_port_clash", found.webhook.Name,
				"cert-manager's webhook runs on Fargate with port %s, where the kubelet answers in its place.", kubeletPort).
				WithRemedy("Have its owner set the chart's webhook.securePort to %d, then replan.", fargateWebhookPort))
	}
	return findings
}

// certManager is the one that the operator gets.
type certManager struct {
	// present is also true of one that is yet to be installed.
	present bool
	// key is empty where it has no step.
	key plan.Key
	// version is set where Fitout installs it.
	version *string
}

func wantCertManager(b *kit.Builder, r request) certManager {
	ready := certManagerReady(b.Kube, b.Render(templates, "probe of cert-manager", nil))
	switch chooseCertManager(r) {
	case useExistingCertManager:
		existing := kuberesource.Prerequisite{Name: certManagerName, Ready: ready, Timeout: r.spec.Timeout()}
		return certManager{present: true, key: b.Want(purposeCertManager, plan.Permanent, existing)}
	case installCertManager:
		helmRelease := certManagerHelmRelease(r, certManagerChart(r).pin(b).Version)
		helmRelease.Ready = ready
		namespace := b.WantNamespace(purposeCertManagerNamespace, certManagerName, nil)
		return certManager{present: true, key: b.WantHelmRelease(purposeCertManager, plan.Shared, helmRelease, namespace), version: &helmRelease.Version}
	case handOverCertManager:
		b.WantNamespace(purposeCertManagerNamespace, certManagerName, nil)
		newest := "v" + string(newestCertManagerFor(kit.Version(b.KubernetesVersion()))) + ".x"
		b.HandOverHelmRelease(certManagerHelmRelease(r, b.VersionToHandOver(helm.CertManager, r.spec.CertManager.Version, newest)))
		return certManager{present: true}
	default:
		return certManager{}
	}
}

func certManagerHelmRelease(r request, version string) helm.Release {
	scheduling := r.spec.Scheduling
	defaults, webhook := scheduling.Values(), scheduling.Values()
	if r.facts.compute.FargateProfileOf(certManagerName, webhookLabels) != "" {
		webhook["securePort"] = fargateWebhookPort
	}
	maps.Copy(defaults, helm.Values{
		"webhook": webhook, "cainjector": scheduling.Values(),
		// The chart's own check is a hook. certManagerReady does the same.
		"startupapicheck": helm.Values{"enabled": false},
	})
	fixed := helm.Values{"crds": helm.Values{"enabled": true}}
	if kit.Version(strings.TrimSuffix(version, ".x")).Before("1.15") {
		fixed = helm.Values{"installCRDs": true}
	}
	return helm.Release{
		Namespace: certManagerName, Name: certManagerName, Chart: helm.CertManager, Version: version,
		Defaults: defaults, Values: r.spec.CertManager.Values, FixedValues: fixed,
	}
}

// whyWebhookNotReady judges the answer to a dry run of a Certificate.
func whyWebhookNotReady(answer error) (string, error) {
	switch {
	case kube.IsPremature(answer):
		return "cert-manager's webhook does not answer yet: " + answer.Error(), nil
	case kube.IsInvalid(answer):
		return "", nil // It got past the webhook, or the webhook itself has answered.
	}
	return "", answer
}
