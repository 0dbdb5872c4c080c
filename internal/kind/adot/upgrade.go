package adot

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// planUpgrade says what a hop needs of the add-on, of cert-manager, and of an operator from a chart.
func planUpgrade(u *kind.Upgrade, f upgradeFacts) {
	var changes []compat.Change
	if compat.WasRead(u, addonName, "the ADOT add-on", f.addonErr) && f.live != nil {
		changes = addonChanges(u, f)
	}
	u.CheckRan(certManagerName, "the versions of cert-manager and the OpenTelemetry operator", f.controllersErr)
	for _, c := range f.controllers {
		changes = append(changes, c.changes(u)...)
	}
	compat.Plan(u, changes...)
}

// withSpec adds what the enablement's spec, and those of its abort, say of the add-on's version.
func withSpec(u *kind.Upgrade, a compat.Addon, offer kind.Offer) compat.Addon {
	if offer.Spec != nil {
		a.Asked = parseSpec(u.Specs[offer.Name]).Addon.asked()
	}
	a.Approved = lo.Map(compat.Approved(u, offer.Name), func(spec json.RawMessage, _ int) string { return parseSpec(spec).Addon.asked() })
	return a
}

func addonChanges(u *kind.Upgrade, f upgradeFacts) []compat.Change {
	offer := addonOffer(u.Assessment, f.live)
	// A spec cannot name a version that EKS no longer lists. An adoption that names none keeps it too.
	if offer.Adopt && slices.Contains(f.addon.From.Versions, f.addon.Version) {
		askFor(offer, f.addon.Version)
	}
	if problem, _ := eks.AddonProblem(f.live); problem != "" {
		u.Advise(kind.Offer{}, plan.Warning("adot_unhealthy", addonName, "The add-on %s.", problem).WithRemedy("Fix that before the control plane moves."))
	}
	if u.CheckRan(addonName, "the ADOT add-on's values against its next version", f.valuesErr) {
		u.Advise(kind.Offer{}, f.values.Findings...)
	}
	addon := withSpec(u, f.addon, offer)
	route := addon.Route(u.Hop, u.Underway)
	for i, move := range route.Moves {
		route.Moves[i].Pins = plan.Pins{addonPin: move.Version}
	}
	return addon.Changes(u, route, offer, askFor)
}

// controller is cert-manager or an operator that is no add-on, whoever installed it.
type controller struct {
	// title names the project, and object its Deployment.
	title, object string
	version       kit.Version
	table         []support
	runsOn        func(version, kubernetes kit.Version) bool

	// offer is that of the enablement which installs its chart, whose version is in a section of the spec.
	offer          kind.Offer
	chart, section string
	// charts are read where Fitout has to move it.
	charts    []helm.Version
	chartsErr error
}

func certManagerController(u *kind.Upgrade, found existingCertManager) controller {
	deployment := found.controller
	c := controller{
		title: certManagerName, object: "Deployment " + deployment.Namespace + "/" + deployment.Name, table: certManagerVersions, runsOn: certManagerRunsOn,
		chart: helm.CertManager, section: "cert_manager", version: kit.Version(deployment.Labels["app.kubernetes.io/version"]),
	}
	// The chart's label stays as it is when only the image is changed.
	image, _, _ := strings.Cut(deployment.Spec.Template.Spec.Containers[0].Image, "@")
	if _, tag, _ := strings.Cut(path.Base(image), ":"); strings.Contains(tag, ".") && kit.Version(tag).Minor() != "" {
		c.version = kit.Version(tag)
	}
	for _, name := range slices.Sorted(maps.Keys(u.Specs)) {
		if s := parseSpec(u.Specs[name]); found.isFitouts && u.Specs[name] != nil && s.installsOperator() && s.Manage && s.EnableCertManager {
			owner := u.Owner
			owner.Enablement = u.KindName + "/" + name
			c.offer = u.OfferFor(owner)
		}
	}
	return c
}

func operatorController(u *kind.Upgrade, deployment *unstructured.Unstructured) controller {
	c := controller{
		title: "the OpenTelemetry operator", object: kube.RefOf(deployment).String(), version: versionOf(deployment), table: operatorVersions, runsOn: operatorRunsOn,
		chart: helm.OpenTelemetryOperator, section: "helm_config",
	}
	if owner := manifest.OwnerOf(deployment); owner != (plan.Owner{}) && manifest.GitOpsManager(deployment) == "" {
		if offer := u.OfferFor(owner); parseSpec(u.Specs[offer.Name]).Manage {
			c.offer = offer
		}
	}
	return c
}

// mustMove leaves alone, on the way back, what the newer minor does not support either.
func (c controller) mustMove(hop plan.Hop) bool {
	return c.version.Minor() != "" && !c.runsOn(c.version, kit.Version(hop.To)) && (!hop.Rollback || c.runsOn(c.version, kit.Version(hop.From)))
}

func (c controller) changes(u *kind.Upgrade) []compat.Change {
	switch newest := c.table[len(c.table)-1]; {
	case c.version.Minor() == "":
		compat.Unknown(u, c.object, c.title, "neither its image nor its labels give its version")
	case !u.Rollback && newest.newestKubernetes.Before(kit.Version(u.To)):
		compat.Unknown(u, c.object, c.title, "no release that Fitout knows of lists it")
	}
	if !c.mustMove(u.Hop) || !compat.WasRead(u, c.object, "the versions of the chart "+c.chart, c.chartsErr) {
		return nil
	}

	// Its owner can have any release, and Fitout those of the repository.
	releases := lo.Map(c.table, func(_ support, i int) helm.Version {
		return helm.Version{AppVersion: string(c.table[len(c.table)-1-i].version)}
	})
	if c.offer.Spec != nil {
		releases = lo.Filter(c.charts, func(chart helm.Version, _ int) bool { return chart.Fits(u.From) && chart.Fits(u.To) })
	}
	target := compat.Nearest(lo.Map(releases, func(release helm.Version, _ int) string { return release.AppVersion }), c.version, func(version kit.Version) bool {
		return c.runsOn(version, kit.Version(u.From)) && c.runsOn(version, kit.Version(u.To))
	})
	problem := fmt.Sprintf("%s runs %s %s, which does not support Kubernetes %s", c.object, c.title, c.version, u.To)
	if target == "" {
		compat.Block(u, plan.Blocker(compat.Unsupported, c.object, "%s, and Fitout finds no version that supports both that and %s.", problem, u.From).
			WithRemedy("Have the operator add a version of the chart %s that does to its repository.", c.chart))
		return nil
	}
	c.checkSteps(u, kit.Version(target))
	chosen, _ := lo.Find(releases, func(release helm.Version) bool { return release.AppVersion == target })
	stage := compat.Before(u.Hop)
	return []compat.Change{{
		Stage: stage, Offer: c.offer, Edit: func(offer kind.Offer) { offer.Section(c.section)["version"] = chosen.Version },
		Wait: plan.Warning(compat.Unsupported, c.object, "%s, so its owner has to bring it to %s %s.", problem, target, compat.When(u, stage)).
			WithRemedy("Change the version of its chart. Any that supports both %s and %s will do.", u.From, u.To),
	}}
}

// checkSteps warns where cert-manager leaves out a minor version, which its project advises against.
func (c controller) checkSteps(u *kind.Upgrade, target kit.Version) {
	skips := slices.ContainsFunc(c.table, func(row support) bool {
		return c.version.Minor().Before(row.version) && row.version.Before(target.Minor())
	})
	if skips && c.chart == helm.CertManager {
		u.Advise(kind.Offer{}, plan.Warning("cert_manager_skips_minor", c.object, "cert-manager has to go from %s to %s, and is best upgraded one minor at a time.", c.version, target).
			WithRemedy("Read the upgrade notes of the versions between, or go through them first."))
	}
}
