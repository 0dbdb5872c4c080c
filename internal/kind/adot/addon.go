package adot

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/plan"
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

var addonKey = eks.Addon{Name: addonName}.Key()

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
	key := b.Want(purposeOperator, plan.Exclusive, eks.Addon{
		AWS: b.AWS, Name: addonName, AddonSettings: eks.AddonSettings{Version: version, Values: values, RoleARN: config.RoleARN},
		ResolveConflicts: config.ResolveConflicts, Preserve: config.Preserve, Tags: tagset.Merge(r.spec.Tags, config.Tags), Grace: r.spec.Timeout(),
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
	}
	return b.Pin(addonPin, compat.Resolve(config.asked(), offered, ""))
}

// asked is the version as the addon kind would have it: an exact one, an alias, or none.
func (c addonConfig) asked() string {
	if c.Version != "" || c.MostRecent == nil {
		return c.Version
	}
	return lo.Ternary(*c.MostRecent, compat.Latest, compat.Default)
}

// askFor is the reverse of asked.
func askFor(offer kind.Offer, version string) {
	config := offer.Section("addon_config")
	delete(config, "addon_version")
	delete(config, "most_recent")
	if compat.IsAlias(version) {
		config["most_recent"] = version == compat.Latest
	} else {
		config["addon_version"] = version
	}
}

func checkAddon(r request) []plan.Finding {
	if blockers := slices.Concat(checkAddonVersion(r), checkAddonRole(r)); len(blockers) > 0 {
		return blockers
	}
	return checkAddonValues(r.spec.Addon.Values)
}

func checkAddonVersion(r request) []plan.Finding {
	offer := r.facts.addonVersions
	// The control plane may have moved ahead of the add-on, which is no drift.
	if pinned := r.in.Pins[addonPin]; pinned != "" && pinned == r.in.LastPins[addonPin] && !r.in.Run.InProgress() && !slices.Contains(offer.Versions, pinned) {
		return nil
	}
	if len(offer.Versions) == 0 {
		return []plan.Finding{
			eks.NotOffered(addonName, r.in.AWS, addonName, r.in.KubernetesVersion()).
				WithRemedy("Set enable_opentelemetry_operator to true, to install the operator from its chart."),
		}
	}
	return kit.CheckAddonVersion(r.in, "addon_version", addonName, r.spec.Addon.Version, offer)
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

func checkAddonValues(values helm.Values) []plan.Finding {
	findings := kit.CheckAddonValues(values)
	if values["collector"] != nil {
		findings = append(findings,
			plan.Warning("values_add_objects", eks.ValuesField, "The add-on's values configure collectors of its own, for which Fitout makes no role.").
				WithEffects(plan.RunsOwnCode).
				WithRemedy("Use collectors in the spec instead, or request a workload-identity for each of their service accounts."))
	}
	return findings
}
