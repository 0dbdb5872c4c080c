package karpenter

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// installation is a controller with its enablement. Either may be missing.
type installation struct {
	controller pools.Controller
	// name is the enablement's, and permitted the version that its permissions are for.
	name      string
	spec      spec
	permitted version

	// charts are read where Fitout has to raise a controller that it installs.
	charts    []string
	chartsErr error
	// next is a controller with no enablement, in the version that it has to get, with its role.
	next *controller
	// alias is that of the pool which comes with an install.
	alias pools.AliasAtTarget
}

// pairUp gives each enablement the controller that runs as its service account.
func pairUp(u *kind.Upgrade, controllers []pools.Controller) (all []installation) {
	for _, name := range slices.Sorted(maps.Keys(u.Specs)) {
		s := readSpec(u.Specs[name])
		if u.Specs[name] == nil || !s.Create {
			continue
		}
		k := installation{name: name, spec: s, permitted: cmp.Or(s.version(), version(u.LastPinsOf[name][versionPin]))}
		if i := slices.IndexFunc(controllers, s.serves); i >= 0 {
			k.controller, controllers = controllers[i], slices.Delete(slices.Clone(controllers), i, i+1)
		}
		all = append(all, k)
	}
	for _, c := range controllers {
		all = append(all, installation{controller: c})
	}
	return all
}

func (s spec) serves(c pools.Controller) bool {
	return s.Namespace == c.Namespace && s.ServiceAccount == c.ServiceAccount ||
		s.EnableIRSA && slices.Contains(s.IRSAServiceAccounts, c.Namespace+":"+c.ServiceAccount)
}

func (k installation) isInstalledByFitout() bool { return k.spec.Install != nil && k.spec.Manage }

// running is empty where there is no controller to judge.
func (k installation) running() version {
	if k.controller.Version.Minor() == "" || k.controller.Stopped && !k.isInstalledByFitout() {
		return ""
	}
	return version(strings.TrimPrefix(string(k.controller.Version), "v"))
}

// runsOn is false only where the table shows that a version does not.
func runsOn(v version, kubernetes string) bool {
	return v == "" || !v.Before(table().oldest().Version) && !kit.HasBlocker(checkVersion(v, version(kubernetes)))
}

func (k installation) suits(kubernetes string) bool {
	return runsOn(k.running(), kubernetes) && runsOn(k.permitted, kubernetes)
}

// newest is the later of the controller's version and the enablement's.
func (k installation) newest() version {
	return lo.Ternary(k.running().Before(k.permitted), k.permitted, k.running())
}

// target is the oldest version that suits both minors and takes nothing back, which keeps clear of driftsNodes where it can.
func (k installation) target(hop plan.Hop) version {
	choices := k.charts
	if !k.isInstalledByFitout() {
		choices = lo.Map(table().Versions, func(row minorVersion, _ int) string { return string(row.Version) })
		choices = lo.Uniq(append(choices, string(k.newest().Minor()))) // It may be newer than the table.
		slices.SortFunc(choices, func(a, b string) int { return lo.Ternary(version(a).Before(version(b)), 1, -1) })
	}
	return version(compat.Nearest(choices, k.newest(), func(v version) bool {
		return !v.Minor().Before(k.newest().Minor()) && isUsablePatch(v, v.Minor()) && runsOn(v, hop.From) && runsOn(v, hop.To)
	}))
}

// planUpgrade gives each installation a version that suits both minors, so that a rollback has none to take back.
func planUpgrade(u *kind.Upgrade, f upgradeFacts) {
	u.CheckRan(helmReleaseName, "whether Karpenter runs, and in which version", f.err)
	for _, k := range f.installations {
		k.offerAlias(u)
		switch known, _ := table().find(k.running()); {
		case u.Rollback && version(u.To).Before(known.OldestKubernetes):
			compat.Await(u, plan.StageAddons, kind.Offer{}, plan.Warning(compat.Unsupported, k.object(),
				"Karpenter %s does not support Kubernetes %s, so it has to go back before the control plane does.", k.running(), u.To).
				WithRemedy("Give it the version that it had before."))
		case u.Rollback:
		case k.suits(u.To):
			k.reportUnknown(u, k.running())
		case compat.WasRead(u, k.object(), "the versions of the chart "+helm.Karpenter, k.chartsErr):
			k.raise(u)
		}
	}
}

func (k installation) object() string { return cmp.Or(k.controller.Name, "karpenter/"+k.name) }

func (k installation) offer(u *kind.Upgrade) kind.Offer {
	owner := u.Owner
	owner.Enablement = u.KindName + "/" + k.name
	return u.OfferFor(owner)
}

// offerAlias adds a request to the blocker that the kind karpenter-pool has for the install's pool. The planner shows the two as one.
func (k installation) offerAlias(u *kind.Upgrade) {
	if len(k.alias.Images) > 0 || k.alias.Instead == "" {
		return
	}
	offer, install := k.offer(u), k.spec.Install
	offer.Section("install")["ami_alias"] = k.alias.Instead
	u.Advise(offer, pools.NoImage(install.NodePoolName, u.To, "install.ami_alias of "+u.KindName+"/"+k.name, karpenter.Alias(install.AMIAlias), k.alias.Instead))
}

func (k installation) reportUnknown(u *kind.Upgrade, v version) {
	switch {
	case k.controller.Name != "" && k.controller.Version.Minor() == "":
		compat.Unknown(u, k.object(), "Karpenter", "neither its image nor its labels give its version")
	case v != "" && table().newest().NewestKubernetes.Before(version(u.To)):
		compat.Unknown(u, k.object(), "Karpenter "+string(v), "no release that Fitout knows of lists it")
	}
}

// raise has the permissions go first, and then the controller.
func (k installation) raise(u *kind.Upgrade) {
	target := k.target(u.Hop)
	oldest := lo.Ternary(runsOn(k.running(), u.To), k.permitted, k.running())
	switch {
	case target == "":
		compat.Block(u, plan.Blocker(compat.Unsupported, k.object(),
			"Karpenter %s does not support Kubernetes %s, and Fitout finds no version that supports both that and %s.", oldest, u.To, u.From).
			WithRemedy("Have the operator add one to the repository of the chart %s.", helm.Karpenter))
		return
	case oldest.Before(firstV1) && !target.Before(firstV1):
		compat.Block(u, plan.Blocker(compat.Unsupported, k.object(),
			"Karpenter %s does not support Kubernetes %s. That takes %s, and its resources have to be converted to the v1 API first.", oldest, u.To, target).
			WithRemedy("Bring Karpenter to 1.0, and finish its v1 migration."))
		return
	}
	k.reportUnknown(u, target)
	// Before the hold, Karpenter would replace the nodes that this drifts at once, with no guard for their pods.
	stage, drift := plan.StagePrepare, checkDrift(k.running(), target)
	if len(drift) > 0 && u.From != u.To {
		stage = plan.StageHold
		drift[0].Remedy = "It moves once the hold is on, which keeps the nodes until their own stage. After an abort, only disruption budgets protect their pods."
	}
	if k.next != nil {
		permitNext(u, *k.next)
	} else if k.name != "" && (k.isInstalledByFitout() || k.permitted.Minor() != target || !runsOn(k.permitted, u.To)) {
		offer := k.offer(u)
		offer.Set("karpenter_version", target)
		offer.Set("enable_v1_permissions", nil)
		requestRaise(u, lo.Ternary(k.isInstalledByFitout(), stage, plan.StagePrepare), offer)
	}
	if runsOn(k.running(), u.To) {
		return
	}
	u.Advise(kind.Offer{}, drift...)
	if !k.isInstalledByFitout() {
		when := lo.Ternary(stage == plan.StageHold, "once the hold is on, and ", "") + compat.When(u, stage)
		compat.Await(u, stage, kind.Offer{}, plan.Warning(compat.Unsupported, k.object(),
			"%s runs Karpenter %s, which does not support Kubernetes %s, so its owner has to bring it to %s %s.", k.object(), k.running(), u.To, target, when).
			WithRemedy("Follow Karpenter's upgrade guide to the latest patch of %s: its permissions first, then its CRDs, then the controller.", target))
	}
}

// waivable are the codes of this kind's blockers that a spec can waive.
var waivable = []string{
	"no_route_out", "subnet_full", "security_group_blocks", "security_groups_ambiguous", "node_role_incomplete", "node_role_unmapped", "image_not_found",
	"pod_identity_denied",
}

func requestRaise(u *kind.Upgrade, stage plan.Stage, offer kind.Offer) {
	compat.PassWaivers(u, offer, func(waiver plan.Waiver) bool { return slices.Contains(waivable, waiver.Code) })
	u.Request(stage, offer)
}

// permitNext is for a role that is not Fitout's. Adopting it only adds a policy, so that takes no stage of its own.
func permitNext(u *kind.Upgrade, next controller) {
	if !assessRole(u.Assessment, next) {
		return
	}
	missing := missingPermissions(next.permissions, next.needs(u.Input))
	if len(missing) == 0 {
		return
	}
	offer := offerPermissions(u.Assessment, next)
	if compat.MayRequest(u, offer) {
		requestRaise(u, plan.StagePrepare, offer)
		return
	}
	u.Advise(offer, plan.Warning("karpenter_permissions_behind", aws.ToString(next.role.Arn),
		"Karpenter %s will need what its role %s does not allow: %s.", next.Version, aws.ToString(next.role.RoleName), strings.Join(missing, ", ")).
		WithRemedy("Give the role the permissions of %s before the controller moves.", next.Version))
}
