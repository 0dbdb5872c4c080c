package adot

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const (
	addonName = "adot"
	addonPin  = addonName + " add-on"
	// preservePin outlasts a removal. It tells a later request that the operator which EKS left running is the enablement's own.
	preservePin = "preserve"
)

var addonKey = eks.OwnAddon{Name: addonName}.Key()

func wantAddon(b *kit.Builder, r request, certManager, namespace plan.Key) (operator, error) {
	config := r.spec.Addon
	values, err := helm.Merge(r.spec.Scheduling.Values(), config.Values)
	if err != nil {
		return operator{}, err
	}
	if config.Preserve {
		b.Pin(preservePin, "true")
	}
	version := pinAddonVersion(b, r)

	needs := []plan.Key{certManager, namespace}
	if lo.FromPtrOr(config.CreateRBAC, !lastAddonNeedingRBAC.Before(kit.Version(version))) {
		needs = append(needs, wantAddonRBAC(b, kit.Version(version), namespace)...)
	}
	key := b.Want(purposeOperator, plan.Exclusive, eks.OwnAddon{
		AWS: b.AWS, Name: addonName, Version: version, Values: values, RoleARN: config.RoleARN, ResolveConflicts: config.ResolveConflicts,
		Preserve: config.Preserve, Tags: tagset.Merge(r.spec.Tags, config.Tags), Grace: r.spec.Timeout(),
	}, needs...)
	return operator{key: key, namespace: namespace, version: kit.Version(version), addonVersion: &version}, nil
}

// wantAddonRBAC gives EKS the permissions that it installs an old add-on with. Each object is written after the one before.
func wantAddonRBAC(b *kit.Builder, version kit.Version, after plan.Key) (keys []plan.Key) {
	data := struct {
		Namespace string
		Ingresses bool
	}{addonNamespace, !version.Before(lastAddonNeedingRBAC)}
	for _, name := range []string{"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"} {
		after = b.WantObject(purposeAddonRBAC, plan.Shared, kuberesource.Object{Manifest: b.Render(templates, "add-on manager's "+name, data)}, after)
		keys = append(keys, after)
	}
	return keys
}

// keepsAddonVersion tells whether the request takes the version of an add-on that is there. An adoption is no upgrade.
func keepsAddonVersion(r request) bool {
	return r.in.Adopt && r.spec.Addon.Version == "" && r.spec.Addon.MostRecent == nil
}

func pinAddonVersion(b *kit.Builder, r request) string {
	config, offered := r.spec.Addon, r.facts.addonVersions
	switch {
	case config.Version != "":
		return b.Pin(addonPin, config.Version)
	case keepsAddonVersion(r) && r.facts.addon != nil:
		return b.Pin(addonPin, aws.ToString(r.facts.addon.AddonVersion))
	case config.MostRecent == nil:
		return b.PinVersion(addonPin, offered.Versions)
	case *config.MostRecent || offered.Default == "":
		return b.Pin(addonPin, offered.Versions[0])
	}
	return b.Pin(addonPin, offered.Default)
}

func checkAddon(r request) []plan.Finding {
	if blockers := slices.Concat(checkAddonVersion(r), checkAddonRole(r)); len(blockers) > 0 {
		return blockers
	}
	return checkAddonValues(r.spec.Addon.Values)
}

func checkAddonVersion(r request) []plan.Finding {
	given, offered, kubernetes := r.spec.Addon.Version, r.facts.addonVersions.Versions, r.in.KubernetesVersion()
	switch {
	case len(offered) == 0:
		return []plan.Finding{
			plan.Blocker("addon_unavailable", addonName, "EKS offers no %s add-on for Kubernetes %s in %s.", addonName, kubernetes, r.in.AWS.Region).
				WithRemedy("Set enable_opentelemetry_operator to true, to install the operator from its chart."),
		}
	case given != "" && !slices.Contains(offered, given):
		return []plan.Finding{
			plan.Blocker("addon_unavailable", "addon_version", "EKS does not offer %s %s for Kubernetes %s.", addonName, given, kubernetes).
				WithRemedy("Choose a version that runs on this cluster: %s.", english.Some(offered)),
		}
	}
	return nil
}

func checkAddonRole(r request) []plan.Finding {
	roleARN := r.spec.Addon.RoleARN
	if roleARN == "" || r.facts.addonRoleExists {
		return nil
	}
	return []plan.Finding{
		plan.Blocker("role_not_found", roleARN, "The cluster's account has no role %s.", roleARN).
			WithRemedy("Correct service_account_role_arn, path included, or leave it out: the operator needs no role."),
	}
}

var imageKey = regexp.MustCompile(`(?i)"[^"]*image[^"]*":`)

// checkAddonValues goes by the values' names, since EKS does not say what it would make of them.
func checkAddonValues(values helm.Values) []plan.Finding {
	const field = "configuration_values"
	findings := chartvalues.CheckRoles(field, values)
	if text, _ := json.Marshal(values); imageKey.Match(text) { // They were decoded from JSON.
		findings = append(findings,
			plan.Warning("values_change_image", field, "The add-on's values name an image.").WithEffects(plan.RunsOwnCode).
				WithRemedy("Approve only if you trust it with the operator's permissions."))
	}
	if values["collector"] != nil {
		findings = append(findings,
			plan.Warning("values_add_objects", field, "The add-on's values configure collectors of its own, for which Fitout makes no role.").
				WithEffects(plan.RunsOwnCode).
				WithRemedy("Use collectors in the spec instead, or request a workload-identity for each of their service accounts."))
	}
	return findings
}
