package karpenter

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

//go:embed versions.yaml
var versionsYAML []byte

//go:embed controller_policy.yaml
var controllerPolicyYAML []byte

var table = sync.OnceValue(func() (t versionTable) {
	if err := yaml.UnmarshalStrict(slices.Concat(versionsYAML, controllerPolicyYAML), &t); err != nil {
		panic(fmt.Sprintf("reading the embedded table of Karpenter versions: %v", err))
	}
	return t
})

// versionTable is versions.yaml and controller_policy.yaml.
type versionTable struct {
	Versions     []minorVersion `json:"versions"`
	NodePolicies []struct {
		versionRange
		Name string `json:"name"`
	} `json:"node_policies"`
	Events []struct {
		versionRange
		Key        string `json:"key"`
		Name       string `json:"name"`
		Source     string `json:"source"`
		DetailType string `json:"detail_type"`
	} `json:"events"`
	Permissions []struct {
		versionRange
		kit.Statement
	} `json:"permissions"`
}

// minorVersion is a minor version of Karpenter, and the Kubernetes versions that it runs on.
type minorVersion struct {
	Version          version `json:"version"`
	OldestKubernetes version `json:"oldest_kubernetes"`
	NewestKubernetes version `json:"newest_kubernetes"`
	// NewestNeeds is the first patch that runs on NewestKubernetes.
	NewestNeeds version `json:"newest_needs"`
	// Avoid is a patch that its maintainers advise against.
	Avoid version `json:"avoid"`
}

// versionRange is the versions that a row applies to.
type versionRange struct {
	Since  version `json:"since"`
	Before version `json:"before"`
}

func (r versionRange) includes(v version) bool {
	return (r.Since == "" || !v.Before(r.Since)) && (r.Before == "" || v.Before(r.Before))
}

type version = kit.Version

const (
	firstV1 version = "1.0"
	lastV0  version = "0.37"
	// Earlier versions say nothing of whether a node class works, so an install could not be verified.
	oldestInstall version = "0.37"
	// An upgrade to this version or past it drifts the nodes that an earlier one has launched.
	driftsNodes version = "1.12"
)

func (t versionTable) oldest() minorVersion { return t.Versions[0] }

func (t versionTable) newest() minorVersion { return t.Versions[len(t.Versions)-1] }

func (t versionTable) find(v version) (minorVersion, bool) {
	i := slices.IndexFunc(t.Versions, func(r minorVersion) bool { return r.Version == v.Minor() })
	if i < 0 {
		return minorVersion{}, false
	}
	return t.Versions[i], true
}

// runningOn lists the versions that support a Kubernetes version, oldest first.
func (t versionTable) runningOn(kubernetes version) []version {
	var versions []version
	for _, r := range t.Versions {
		if !kubernetes.Before(r.OldestKubernetes) && !r.NewestKubernetes.Before(kubernetes) {
			versions = append(versions, r.Version)
		}
	}
	return versions
}

// chooseVersion decides which version the permissions are for. A newer one reaches a cluster only when someone asks for it,
// or when the last one does not run there any more.
func chooseVersion(s spec, kubernetes, last version) version {
	supported, wantsV1 := table().runningOn(kubernetes), s.EnableV1Permissions
	_, lastIsUnsupported := plan.FirstBlocker(checkVersion(cmp.Or(last, table().newest().Version), kubernetes))
	switch {
	case s.version() != "":
		return s.version()
	case last != "" && !lastIsUnsupported && (wantsV1 == nil || *wantsV1 != last.Before(firstV1)):
		return last
	case wantsV1 != nil && !*wantsV1:
		return lastV0
	case wantsV1 != nil && len(supported) > 0 && supported[len(supported)-1].Before(firstV1):
		return firstV1
	case len(supported) > 0:
		return supported[len(supported)-1]
	}
	return table().newest().Version
}

func checkVersion(chosen, kubernetes version) []plan.Finding {
	const object = "karpenter_version"
	newest, supported := table().newest(), table().runningOn(kubernetes)
	known, isKnown := table().find(chosen)
	tooEarlyPatch := kubernetes == known.NewestKubernetes && chosen != chosen.Minor() && known.NewestNeeds != "" && chosen.Before(known.NewestNeeds)
	var finding plan.Finding
	switch {
	case !isKnown:
		finding = plan.Warning("karpenter_version_unknown", object,
			"Fitout knows Karpenter up to %s, so %s gets that version's permissions.", newest.Version, chosen).
			WithRemedy("Read Karpenter's upgrade guide, and put any new permissions in iam_policy_statements.")
	case newest.NewestKubernetes.Before(kubernetes) && known.NewestKubernetes == newest.NewestKubernetes:
		finding = plan.Warning("kubernetes_version_unknown", object, "Fitout does not know whether Karpenter %s runs on Kubernetes %s.", chosen, kubernetes).
			WithRemedy("Check Karpenter's compatibility matrix, and set karpenter_version to the version that you run.")
	case !slices.Contains(supported, known.Version) || tooEarlyPatch:
		finding = plan.Blocker("karpenter_version_unsupported", object, "Karpenter %s does not run on Kubernetes %s.", chosen, kubernetes).
			WithRemedy("Leave karpenter_version and enable_v1_permissions out, to get the newest version that does.")
		if len(supported) > 0 {
			finding = finding.WithRemedy("Set karpenter_version to the latest patch of a version from %s to %s, and leave enable_v1_permissions out.",
				supported[0], supported[len(supported)-1])
		}
	case chosen == known.Avoid:
		finding = plan.Warning("karpenter_version_faulty", object, "Karpenter's maintainers advise against %s.", chosen).WithRemedy("Run another patch.")
	default:
		return nil
	}
	return []plan.Finding{finding}
}

// checkUpgrade checks the move from the running version. The permissions of 0.x and of v1 do not work for each other.
func checkUpgrade(p params, running version) []plan.Finding {
	const field = "karpenter_version"
	chosen := p.version
	var finding plan.Finding
	switch crossing := running.Before(firstV1) != chosen.Before(firstV1); {
	case running == "":
		return nil
	case crossing && running.Before(firstV1) && chosen.Minor() != firstV1:
		finding = plan.Blocker("karpenter_upgrade_path", field,
			"Karpenter %s cannot go straight to %s: only 1.0 converts its resources to the v1 API.", running, chosen).
			WithRemedy(`Request karpenter_version "1.0", finish Karpenter's v1 migration, then request %s.`, chosen)
	case crossing && p.installs() && chosen.Before(firstV1):
		finding = plan.Blocker("karpenter_upgrade_path", field, "Karpenter %s cannot go back to %s, which cannot read its resources.", running, chosen).
			WithRemedy("Stay on 1.0 or later, or remove the enablement once its nodes are gone.")
	case crossing && !p.installs():
		finding = plan.Warning("controller_must_follow", field, "A Karpenter %s controller may not launch nodes with the permissions of %s.", running, chosen).
			WithRemedy("Move the controller to %s as soon as this request has succeeded.", chosen)
	case p.installs() && chosen.Minor().Before(running.Minor()):
		finding = plan.Warning("karpenter_downgrade", field,
			"Karpenter goes back from %s to %s. Until its pods are replaced, the controller may lack a permission.", running, chosen).
			WithRemedy("Check Karpenter's upgrade guide for fields that %s does not know.", chosen)
	default:
		return nil
	}
	return []plan.Finding{finding}
}

// checkDrift warns of a move of the controller that replaces every node.
func checkDrift(running, chosen version) []plan.Finding {
	if running.Minor() == "" || !running.Before(driftsNodes) || chosen.Before(driftsNodes) {
		return nil
	}
	return []plan.Finding{
		plan.Warning("nodes_replaced", "karpenter_version",
			"Karpenter goes from %s to %s, and from %s on takes the nodes that it has as drifted, so it replaces them.", running, chosen, driftsNodes).
			WithEffects(plan.RestartsNodes).
			WithRemedy("It drains them within their pools' and their pods' disruption budgets. Approve this when that suits."),
	}
}
