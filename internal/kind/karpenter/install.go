package karpenter

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

const (
	// The controller's release has this name, which its chart and the chart of its CRDs assume.
	releaseName     = "karpenter"
	defaultReplicas = 2
)

// addInstall wants the CRDs after all that is in AWS, then the controller, then what it is to launch.
// A removal goes the other way, so the controller has its rights for as long as it runs.
func (d *design) addInstall(ctx context.Context) error {
	install := *d.spec.Install
	chartVersion, err := d.chooseChart(ctx)
	if err != nil {
		return err
	}
	inAWS := d.Wanted()
	var namespace plan.Key
	if d.spec.Namespace != "kube-system" {
		namespace = d.WantNamespace(purposeNamespace, d.spec.Namespace, nil)
	}
	definitions := d.WantHelmRelease(purposeDefinitions, plan.Exclusive, d.definitionsRelease(chartVersion, install), append(inAWS, namespace)...)

	release := d.controllerRelease(chartVersion, install)
	credentials, hasRole := d.controllerCredentials()
	if hasRole {
		release.Wiring["podAnnotations"] = credentials.PodAnnotations()
	}
	controller := d.WantHelmRelease(purposeController, plan.Exclusive, release, definitions)
	if hasRole && install.replicas() > 0 {
		credentials.Expected = controllerPod(install.Values)
		d.WantCredentials(credentials, controller, definitions)
	}
	if install.CreateNodePool {
		d.addNodePool(install, controller)
	}
	return nil
}

// handOverInstall puts the same into the outputs. It asks no repository, so an open version is given as a range.
func (d *design) handOverInstall() {
	if d.version.Before(oldestInstall) {
		return
	}
	install := *cmp.Or(d.spec.Install, readSpec([]byte(`{"install": {}}`)).Install)
	chartVersion := string(d.version)
	if installed := version(d.LastPins[kit.ChartPin(helm.Karpenter)]); installed.Minor() == d.version {
		chartVersion = d.KeepPin(kit.ChartPin(helm.Karpenter))
	} else if d.version == d.version.Minor() {
		chartVersion += ".x"
	}
	d.HandOverHelmRelease(d.definitionsRelease(chartVersion, install))
	d.HandOverHelmRelease(d.controllerRelease(chartVersion, install))
	if install.CreateNodePool {
		class, pool := d.nodeClassAndPool(install)
		d.HandOverObject(class)
		d.HandOverObject(pool)
	}
}

// chooseChart picks the patch where the spec names only a release.
func (d *design) chooseChart(ctx context.Context) (string, error) {
	if d.version != d.version.Minor() {
		return d.Pin(kit.ChartPin(helm.Karpenter), string(d.version)), nil
	}
	known, _ := table().find(d.version)
	// Public ECR throttles the list of its tags, so that is asked for only when there is a choice to make.
	pin := kit.ChartPin(helm.Karpenter)
	if pinned := version(cmp.Or(d.Pins[pin], d.LastPins[pin])); pinned != "" && pinned.Minor() == d.version && pinned != known.Avoid {
		return d.Pin(pin, string(pinned)), nil
	}
	all, err := d.Charts.VersionNames(ctx, helm.Karpenter)
	if err != nil {
		return "", err
	}
	patches := slices.DeleteFunc(slices.Clone(all), func(patch string) bool { return version(patch).Minor() != d.version || version(patch) == known.Avoid })
	if len(patches) > 0 {
		return d.Pin(pin, patches[0]), nil
	}
	fitting := table().runningOn(version(d.KubernetesVersion()))
	offered := slices.DeleteFunc(all, func(other string) bool { return !slices.Contains(fitting, version(other).Minor()) })
	d.Report(plan.Blocker("chart_version_unknown", "karpenter_version", "%s has no chart of Karpenter %s.", d.Charts.Repository(helm.Karpenter), d.version).
		WithRemedy("Set karpenter_version to one that it has and that runs on this cluster: %s.", english.Some(offered)))
	return string(d.version) + ".0", nil
}

func (d *design) definitionsRelease(chartVersion string, install install) helm.Release {
	release := helm.Release{Namespace: d.spec.Namespace, Name: helm.KarpenterCRD, Chart: helm.KarpenterCRD, Version: chartVersion}
	// Up to 1.0 the CRDs call the controller to convert, so both charts must agree on its webhook.
	if webhook, given := install.Values["webhook"]; given {
		release.Wiring = helm.Values{"webhook": webhook}
	}
	return release
}

func (d *design) controllerRelease(chartVersion string, install install) helm.Release {
	settings := helm.Values{"clusterName": d.AWS.Cluster}
	if queue := d.outputs.QueueName; queue != nil {
		settings["interruptionQueue"] = *queue
	}
	account := helm.Values{"name": d.spec.ServiceAccount}
	if role := d.outputs.IAMRoleARN; role != nil && d.spec.EnableIRSA {
		account["annotations"] = helm.Values{kit.RoleAnnotation: *role}
	}
	// Without its region the controller asks the node's metadata service, which a pod often cannot reach.
	region := corev1.EnvVar{Name: "AWS_REGION", Value: d.AWS.Region}
	defaults := install.scheduling().Values()
	if d.needsOwnDNS() {
		defaults["dnsPolicy"] = corev1.DNSDefault
	}
	defaults["controller"] = helm.Values{
		"env":       []corev1.EnvVar{region},
		"resources": helm.Values{"requests": helm.Values{"cpu": "500m", "memory": "1Gi"}, "limits": helm.Values{"memory": "1Gi"}},
	}
	return helm.Release{
		Namespace: d.spec.Namespace, Name: releaseName, Chart: helm.Karpenter, Version: chartVersion, SkipCRDs: true,
		Defaults: defaults, Values: withRegion(install.Values, region), Wiring: helm.Values{"settings": settings, "serviceAccount": account},
	}
}

// controllerCredentials returns false where the controller's role, or the way to it, comes from elsewhere.
func (d *design) controllerCredentials() (kuberesource.PodCredentials, bool) {
	s := d.spec
	associated := s.EnablePodIdentity && s.CreateAssociation
	credentials := kuberesource.PodCredentials{Namespace: s.Namespace, ServiceAccount: s.ServiceAccount, RoleARN: d.controllerRole().ARN(), ByIRSA: !associated}
	return credentials, s.CreateRole && (associated || s.EnableIRSA)
}

// controllerPod has what the values give the controller that bears on its credentials, such as a proxy.
func controllerPod(values helm.Values) *corev1.PodTemplateSpec {
	controller, _ := values["controller"].(helm.Values)
	text, _ := json.Marshal(helm.Values{"name": "controller", "env": controller["env"], "envFrom": controller["envFrom"]}) // They came from JSON.
	var container corev1.Container
	if json.Unmarshal(text, &container) != nil { // The chart's own step says what is wrong with them.
		return nil
	}
	return &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
}

// withRegion adds the region to a requester's own variables, which would otherwise replace it.
func withRegion(values helm.Values, region corev1.EnvVar) helm.Values {
	controller, _ := values["controller"].(helm.Values)
	variables, given := controller["env"].([]any)
	if !given || slices.ContainsFunc(variables, func(variable any) bool {
		fields, _ := variable.(helm.Values)
		return fields["name"] == region.Name
	}) {
		return values
	}
	values, controller = maps.Clone(values), maps.Clone(controller)
	values["controller"], controller["env"] = controller, append([]any{region}, variables...)
	return values
}
