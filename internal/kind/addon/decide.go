package addon

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// checkRequest finds what makes every other read useless.
func checkRequest(r *request) []plan.Finding {
	if record, found := addonRecord(r.in); found && record.Key != r.key() {
		return []plan.Finding{
			plan.Blocker("immutable_field", "addon", "This enablement is for the add-on %s, and would now be for %s.", record.Key.Name(), r.spec.Addon).
				WithRemedy("Ask for %s under another name.", r.spec.Addon),
		}
	}
	return checkVersion(r)
}

func checkVersion(r *request) []plan.Finding {
	version := chooseVersion(r)
	switch stays := r.isInstalled() && version == r.facts.have.Version; {
	case stays: // It may be one that EKS no longer lists.
		return nil
	case len(r.facts.offer.Versions) == 0:
		return []plan.Finding{
			eks.NotOffered("addon", r.in.AWS, r.spec.Addon, r.in.KubernetesVersion()).
				WithRemedy("Choose one that it offers: %s.", english.AtMost(r.facts.offered, 200)),
		}
	}
	return kit.CheckAddonVersion(r.in, "version", r.spec.Addon, version, r.facts.offer)
}

// decide gives no change where nothing is to be sent or proven.
func decide(b *kit.Builder, r *request) (settings, *change) {
	want := settings{Namespace: r.namespace(), WasSelfManaged: wasSelfManaged(r)}
	want.Version = chooseVersion(r)
	want.Preserve = lo.FromPtrOr(r.spec.Preserve, r.spec.known().Core || r.spec.Addon == kit.AgentAddon || want.WasSelfManaged)
	decideIdentity(b, r, &want)
	want.Kept = keptValues(r)
	want.Values = effectiveValues(want.Kept, r.spec.Values)

	edits := findEdits(r, want.Values)
	sends := !r.isInstalled() || r.facts.hasFailed || !r.facts.have.Equal(want.AddonSettings) || slices.ContainsFunc(edits, edit.isUndone)
	var c *change
	switch {
	case sends:
		c = decideChange(b, r, &want, edits)
	case r.isOurs() && !isProven(r, want):
		// A run that did not succeed has sent it, so it has yet to be seen to work.
		c = &change{From: want.Version, NoNodes: !hasNodes(r), Probe: isProbed(r)}
		if r.last != nil {
			decideRollback(b, r, c, r.last.AddonSettings)
		}
	}
	if !sends {
		b.Report(describeEdits(edits)...)
	} else if r.versionAhead() == want.Version { // By its turn it has nothing to send, and the edits that no value carries may still be there.
		b.Report(describeEdits(lo.Filter(edits, func(e edit, _ int) bool { return !e.fits(r.facts.config) }))...)
	}
	if pointers := keptPointers(want); len(pointers) > 0 && (sends || r.adopts()) {
		b.Report(plan.Info("values_kept", eks.ValuesField, "These values are not in the spec, and stay as they were taken over: %s.", english.AtMost(pointers, 50)).
			WithRemedy("To change one, give it in configuration_values. To drop one, give it as null."))
	}
	if !sends && !slices.Contains(r.facts.offer.Versions, want.Version) {
		b.Report(notListed(r.in, r.spec.Addon, want.Version))
	}
	return want, c
}

// isProven tells whether the last request that succeeded had these settings. Edits that were carried since ran then too.
func isProven(r *request, want settings) bool {
	if r.last == nil {
		return false
	}
	proven := r.last.AddonSettings
	proven.Values = merge(want.Kept, proven.Values)
	return proven.Equal(want.AddonSettings)
}

// wasSelfManaged takes an adoption at its word where Fitout cannot look.
func wasSelfManaged(r *request) bool {
	switch {
	case r.last != nil:
		return r.last.WasSelfManaged
	case r.isOurs(): // A first run did not succeed.
		return r.in.Owns(r.key()) && !r.in.HoldsAs(r.key(), plan.Adopted) && eks.IsPreserved(r.facts.live)
	}
	return r.hasCopy() || r.facts.live == nil && r.in.Adopt && !r.spec.Manage
}

// decideChange is for a request that has EKS apply the add-on's objects. It adds the hand edits to the values.
func decideChange(b *kit.Builder, r *request, want *settings, edits []edit) *change {
	// EKS takes no update to a version that it does not list, even if only the values change.
	b.Report(kit.CheckAddonVersion(r.in, "version", r.spec.Addon, want.Version, r.facts.offer)...)
	b.Report(checkTakeover(b, r)...)
	carried := carryEdits(b, r, edits)
	want.Kept = merge(want.Kept, carried)
	want.Values = effectiveValues(want.Kept, r.spec.Values)
	b.Report(slices.Concat(checkValues(r, *want), checkDroppedValues(r, want.Values), checkOffer(b, r, want.Version), checkNodes(b, r, want.Version), checkNewPods(b, r))...)

	c := &change{
		Edits: undoneEdits(edits), Overwrite: r.spec.Force || hasOtherManagers(r) || r.in.Pins[overwritePin] != "",
		NoNodes: !hasNodes(r), Probe: isProbed(r), Restarts: restartsFor(r, *want),
	}
	before := r.facts.have
	if r.isInstalled() {
		c.From = before.Version
	} else if r.hasCopy() {
		c.Replaces = r.facts.objectNames()
		before = eks.AddonSettings{Values: want.Kept, RoleARN: r.annotatedRole(), Associations: map[string]string{}}
	}
	before.Version = r.runningVersion()
	c.Via = decideSteps(b, r, before.Version, want.Version)
	b.Report(describeVersion(r, want.Version, c.Via)...)
	hasWorked := r.isInstalled() && !r.facts.neverWorked || r.versionAhead() != ""
	if hasWorked || r.hasCopy() && before.Version != want.Version && slices.Contains(r.facts.offer.Versions, before.Version) {
		before.Values = merge(before.Values, r.facts.configBefore.Accepted(carried))
		decideRollback(b, r, c, before)
	}
	return c
}

func decideRollback(b *kit.Builder, r *request, c *change, before eks.AddonSettings) {
	if slices.Contains(r.facts.offer.Versions, before.Version) {
		c.Before = &before
		return
	}
	b.Report(plan.Warning("addon_no_rollback", r.spec.Addon,
		"The change cannot be aborted, since EKS no longer lists %s for Kubernetes %s.", before.Version, r.in.KubernetesVersion()).
		WithEffects(plan.Irreversible).WithRemedy("Try it on a cluster that matters less first."))
}

func isProbed(r *request) bool {
	return r.spec.known().Core && r.spec.Probe && r.spec.Manage && len(r.facts.nodes) > 0
}

// checkOffer goes by what EKS says of the version, and says what Fitout could not look at.
func checkOffer(b *kit.Builder, r *request, version string) (findings []plan.Finding) {
	if sale := r.facts.offer.Marketplace; sale != nil && !r.isInstalled() {
		findings = append(findings,
			plan.Warning("addon_marketplace", r.spec.Addon,
				"%s comes from AWS Marketplace. It may cost money, and Fitout cannot tell whether the account has subscribed.", r.spec.Addon).
				WithRemedy("Subscribe first: %s", cmp.Or(lo.FromPtr(sale.ProductUrl), "see AWS Marketplace")))
	}
	if needs := r.spec.known().NeedsCRD; r.facts.lacksCRD {
		findings = append(findings,
			plan.Blocker("addon_prerequisite_missing", needs.Name, "%s needs the CRD %s, which the cluster lacks.", r.spec.Addon, needs.Name).
				WithRemedy("%s", needs.Remedy))
	}
	if running := r.runningVersion(); kit.Version(version).Before(kit.Version(running)) {
		findings = append(findings,
			plan.Warning("addon_downgrade", r.spec.Addon, "%s goes back from %s to %s.", r.spec.Addon, running, version).
				WithRemedy("If that is not meant, give the version that it should have."))
	}
	if !r.spec.Manage {
		findings = append(findings,
			plan.Skipped(r.spec.Addon, "for a self-managed copy, hand edits and pods that work", kit.KubernetesNotManaged).
				WithRemedy("EKS fails at a field that someone else has set, unless force_conflicts has it overwritten."))
	} else if r.isInstalled() && !r.facts.neverWorked && len(r.spec.known().Objects)+len(r.facts.workloads()) == 0 {
		findings = append(findings,
			plan.Skipped(r.spec.Addon, "for hand edits and pods that work", "it has found no workload of the add-on in "+r.namespace()).
				WithRemedy("The run goes by EKS's word on its health. Look at its pods afterwards."))
	}
	if r.facts.offer.Details[version].RequiresConfiguration && len(r.spec.Values)+len(keptValues(r)) == 0 {
		findings = append(findings, b.Waivable(
			plan.Blocker("addon_needs_values", eks.ValuesField, "EKS says that %s %s has to be configured.", r.spec.Addon, version).
				WithRemedy("Give configuration_values. For their schema: aws eks describe-addon-configuration --addon-name %s --addon-version %s",
					r.spec.Addon, version)))
	}
	return findings
}
