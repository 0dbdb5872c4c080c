package adot

import (
	"context"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

const (
	// The name of the release and of its namespace.
	certManagerName = "cert-manager"
	// On Fargate a pod shares its address with the kubelet, which has the webhook's usual port.
	kubeletPort, fargateWebhookPort = "10250", 10260
)

var webhookLabels = map[string]string{"app.kubernetes.io/name": "webhook", "app.kubernetes.io/component": "webhook", "app.kubernetes.io/instance": certManagerName}

// addCertManager relies on a cert-manager that is there, in whichever namespace, and else installs one.
func (d *design) addCertManager(ctx context.Context) error {
	switch {
	case !d.spec.installsOperator():
		return nil
	case !d.InCluster.Manage:
		d.handOverCertManager()
		return nil
	}
	found, err := d.findCertManager(ctx)
	if err != nil {
		return err
	}
	switch keepsItsOwn := found.isFitouts && d.spec.EnableCertManager; {
	case found.controller != nil && !keepsItsOwn:
		d.hasCertManager = true
		d.certManager = d.Want(purposeCertManager, plan.Permanent, kuberesource.Prerequisite{Name: certManagerName, Ready: d.certManagerAnswers, Timeout: d.InCluster.Timeout()})
		d.checkFoundCertManager(found)
	case !d.spec.EnableCertManager && d.spec.EnableChart:
		d.Report(plan.Warning("certificate_not_renewed", "enable_cert_manager", "Without cert-manager, the operator's certificate lasts a year, and is renewed only when its release changes.").
			WithRemedy("Set enable_cert_manager to true, or upgrade the operator within the year."))
	case !d.spec.EnableCertManager:
		d.Report(plan.Blocker("cert_manager_missing", "enable_cert_manager", "The add-on needs cert-manager, and the cluster has none.").
			WithRemedy("Set enable_cert_manager to true, or install it first."))
	case found.hasCRDs && !found.isFitouts:
		d.Report(plan.Blocker("cert_manager_missing", "certificates.cert-manager.io", "The cluster has cert-manager's CRDs, but no controller that would issue a certificate.").
			WithRemedy("Have their owner install cert-manager again, or delete the CRDs, which deletes every Certificate. Then replan."))
	default:
		return d.installCertManager(ctx)
	}
	return nil
}

func (d *design) installCertManager(ctx context.Context) error {
	kubernetes := kit.Version(d.KubernetesVersion())
	chosen, err := d.chooseChart(ctx, helm.CertManager, d.spec.CertManager.Version, func(version kit.Version) bool { return certManagerRunsOn(version, kubernetes) })
	if err != nil || d.Blocked() {
		return err
	}
	release := d.certManagerRelease(chosen.Version)
	release.Ready = d.certManagerAnswers
	d.hasCertManager, d.outputs.CertManagerVersion = true, &chosen.Version
	d.certManager = d.WantHelmRelease(purposeCertManager, plan.Shared, release, d.WantNamespace(purposeCertManagerNamespace, certManagerName, nil))
	return nil
}

func (d *design) handOverCertManager() {
	if d.hasCertManager = d.spec.EnableCertManager; d.hasCertManager {
		d.WantNamespace(purposeCertManagerNamespace, certManagerName, nil)
		newest := "v" + string(newestCertManagerFor(kit.Version(d.KubernetesVersion()))) + ".x"
		d.HandOverHelmRelease(d.certManagerRelease(d.VersionToHandOver(helm.CertManager, d.spec.CertManager.Version, newest)))
	}
	if d.spec.usesAddon() {
		d.Report(plan.Skipped("manage_kubernetes", "for cert-manager, nor for another operator", kit.NotLookingInside).
			WithRemedy("Have cert-manager running, and no other operator, before this is approved. Otherwise the add-on fails, and a retry goes on from there."))
	}
}

func (d *design) certManagerRelease(version string) helm.Release {
	defaults, webhook := d.spec.Scheduling.Values(), d.spec.Scheduling.Values()
	if d.compute.FargateProfileOf(certManagerName, webhookLabels) != "" {
		webhook["securePort"] = fargateWebhookPort
	}
	maps.Copy(defaults, helm.Values{
		"webhook": webhook, "cainjector": d.spec.Scheduling.Values(),
		// The chart's own check is a hook. certManagerAnswers does the same.
		"startupapicheck": helm.Values{"enabled": false},
	})
	wiring := helm.Values{"crds": helm.Values{"enabled": true}}
	if kit.Version(strings.TrimSuffix(version, ".x")).Before("1.15") {
		wiring = helm.Values{"installCRDs": true}
	}
	return helm.Release{
		Namespace: certManagerName, Name: certManagerName, Chart: helm.CertManager, Version: version, Defaults: defaults, Values: d.spec.CertManager.Values, Wiring: wiring,
	}
}

// certManagerAnswers tries the webhook, which is not yet of use when its pod is ready.
func (d *design) certManagerAnswers(ctx context.Context) (waiting string, err error) {
	_, err = d.Kube.DryRunCreate(ctx, d.Render(templates, "probe of cert-manager", nil))
	if kube.IsPremature(err) {
		return "cert-manager's webhook does not answer yet: " + err.Error(), nil
	}
	if kube.IsInvalid(err) {
		return "", nil // It got past the webhook, or the webhook itself has answered.
	}
	return "", err
}

type foundCertManager struct {
	controller, webhook *appsv1.Deployment
	hasCRDs, isFitouts  bool
}

// findCertManager goes by images as well as labels, since a release can have any name.
func (d *design) findCertManager(ctx context.Context) (found foundCertManager, err error) {
	definition, err := d.Kube.Get(ctx, kube.Ref{Kind: manifest.CRD.WithVersion("v1"), Name: "certificates.cert-manager.io"})
	if err != nil {
		return found, err
	}
	found.hasCRDs = definition != nil
	found.isFitouts = found.hasCRDs && manifest.OwnerOf(definition) == d.Owner.Shared()
	deployments, err := kube.List[appsv1.Deployment](ctx, d.Kube, deploymentKind, kube.Query{Labels: "app.kubernetes.io/component in (controller, webhook)"})
	for _, deployment := range deployments {
		switch {
		case runs(deployment, "cert-manager-webhook"):
			found.webhook = deployment
		case runs(deployment, "cert-manager-controller"), deployment.Labels["app.kubernetes.io/name"] == certManagerName:
			// Someone may have installed their own over the CRDs that Fitout's left.
			found.controller, found.isFitouts = deployment, manifest.OwnerOf(deployment) == d.Owner.Shared()
		}
	}
	return found, err
}

func runs(deployment *appsv1.Deployment, image string) bool {
	return slices.ContainsFunc(deployment.Spec.Template.Spec.Containers, func(c corev1.Container) bool { return strings.Contains(c.Image, image) })
}

func (d *design) checkFoundCertManager(found foundCertManager) {
	if d.spec.CertManager.Version != "" || len(d.spec.CertManager.Values) > 0 {
		d.Report(plan.Warning("field_ignored", "cert_manager", "cert_manager is not used, since the one in the namespace %s is.", found.controller.Namespace).
			WithRemedy("Leave it out of the spec."))
	}
	if found.webhook == nil {
		return
	}
	pod := found.webhook.Spec.Template
	if profile := d.compute.FargateProfileOf(found.webhook.Namespace, pod.Labels); profile != "" && slices.Contains(pod.Spec.Containers[0].Args, "--secure-port="+kubeletPort) {
		d.Report(plan.Blocker("cert_manager_port_clash", found.webhook.Name, "cert-manager's webhook runs on Fargate with port %s, where the kubelet answers in its place.", kubeletPort).
			WithRemedy("Have its owner set the chart's webhook.securePort to %d, then replan.", fargateWebhookPort))
	}
}
