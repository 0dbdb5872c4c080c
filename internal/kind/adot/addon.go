package adot

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const (
	addonName = "adot"
	// preservePin outlasts a removal. It tells a later request that the operator which EKS left running is the enablement's own.
	preservePin = "preserve"
)

func (d *design) addAddon(ctx context.Context) error {
	config := d.spec.Addon
	version, err := d.chooseAddon(ctx)
	if err == nil {
		err = d.checkAddonRole(ctx)
	}
	if err != nil || d.Blocked() {
		return err
	}
	values, err := helm.Merge(d.spec.Scheduling.Values(), config.Values)
	if err != nil {
		return err
	}
	d.warnOfAddonValues()
	if config.Preserve {
		d.Pin(preservePin, "true")
	}
	d.operatorVersion, d.outputs.AddonVersion = kit.Version(version), &version

	needs := []plan.Key{d.certManager, d.namespace}
	if orDefault(config.CreateRBAC, !lastAddonNeedingRBAC.Before(d.operatorVersion)) {
		data := struct {
			Namespace string
			Ingresses bool
		}{addonNamespace, !d.operatorVersion.Before(lastAddonNeedingRBAC)}
		for _, name := range []string{"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"} {
			rights := kube.Object{Manifest: d.Render(templates, "add-on manager's "+name, data)}
			needs = append(needs, d.WantObject(purposeAddonRights, plan.Shared, rights, needs[len(needs)-1]))
		}
	}
	d.operator = d.Want(purposeOperator, plan.Exclusive, eks.OwnAddon{
		AWS: d.AWS, Name: addonName, Version: version, Values: values, RoleARN: config.RoleARN, ResolveConflicts: config.ResolveConflicts,
		Preserve: config.Preserve, Tags: tagset.Merge(d.spec.Tags, config.Tags), Grace: d.InCluster.Timeout(),
	}, needs...)
	return nil
}

func (d *design) chooseAddon(ctx context.Context) (string, error) {
	const pin = addonName + " add-on"
	config := d.spec.Addon
	offer, err := eks.OfferOf(ctx, d.AWS, addonName, d.KubernetesVersion())
	switch {
	case err != nil:
		return "", err
	case len(offer.Versions) == 0:
		d.Report(plan.Blocker("addon_unavailable", addonName, "EKS offers no %s add-on for Kubernetes %s in %s.", addonName, d.KubernetesVersion(), d.AWS.Region).
			WithRemedy("Set enable_opentelemetry_operator to true, to install the operator from its chart."))
		return "", nil
	case config.Version != "" && !slices.Contains(offer.Versions, config.Version):
		d.Report(plan.Blocker("addon_unavailable", "addon_version", "EKS does not offer %s %s for Kubernetes %s.", addonName, config.Version, d.KubernetesVersion()).
			WithRemedy("Choose a version that runs on this cluster: %s.", english.Some(offer.Versions)))
		return "", nil
	case config.Version != "":
		return d.Pin(pin, config.Version), nil
	case config.MostRecent == nil && d.Adopt:
		// An adoption is no upgrade.
		live, err := eks.ReadAddon(ctx, d.AWS, addonName)
		if live != nil {
			return d.Pin(pin, aws.ToString(live.AddonVersion)), nil
		}
		return d.PinVersion(pin, offer.Versions), err
	case config.MostRecent == nil:
		return d.PinVersion(pin, offer.Versions), nil
	case *config.MostRecent || offer.Default == "":
		return d.Pin(pin, offer.Versions[0]), nil
	}
	return d.Pin(pin, offer.Default), nil
}

func (d *design) checkAddonRole(ctx context.Context) error {
	arn := d.spec.Addon.RoleARN
	if arn == "" {
		return nil
	}
	role, err := iam.ReadRole(ctx, d.AWS, iam.NameInARN(arn))
	if err == nil && aws.ToString(role.Arn) != arn {
		d.Report(plan.Blocker("role_not_found", arn, "The cluster's account has no role %s.", arn).
			WithRemedy("Correct service_account_role_arn, path included, or leave it out: the operator needs no role."))
	}
	return err
}

var imageKey = regexp.MustCompile(`(?i)"[^"]*image[^"]*":`)

// warnOfAddonValues goes by the values' names, since EKS does not say what it would make of them.
func (d *design) warnOfAddonValues() {
	const field = "configuration_values"
	values := d.spec.Addon.Values
	d.Report(chartvalues.CheckRoles(field, values)...)
	if text, _ := json.Marshal(values); imageKey.Match(text) { // They were decoded from JSON.
		d.Report(plan.Warning("values_change_image", field, "The add-on's values name an image.").WithEffects(plan.RunsOwnCode).
			WithRemedy("Approve only if you trust it with the operator's rights."))
	}
	if values["collector"] != nil {
		d.Report(plan.Warning("values_add_objects", field, "The add-on's values configure collectors of its own, for which Fitout makes no role.").WithEffects(plan.RunsOwnCode).
			WithRemedy("Use collectors in the spec instead, or request a workload-identity for each of their service accounts."))
	}
}
