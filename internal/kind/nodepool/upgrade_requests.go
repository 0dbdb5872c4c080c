package nodepool

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// request makes a request of each step, or a wait where the pool is not Fitout's to change.
func (o *upgradeOutline) request() {
	for _, p := range o.pools {
		if len(p.steps) == 0 {
			continue
		}
		if !o.mayChange(p) {
			o.awaitOwner(p)
			continue
		}
		if p.offer.Adopt {
			o.Request(plan.StageAdopt, p.offer)
		}
		var last kind.Offer
		for _, step := range p.steps {
			last = o.offerOf(p, p.specFields(), step, o.Rollback)
			o.Request(step.stage, last)
			if step.stage == plan.StageCatchUp {
				o.Advise(last, behindCluster(p.base, o.From).WithRemedy("The upgrade brings it to %s before the control plane moves.", o.From))
			}
		}
		for _, step := range p.back {
			o.OnAbort(o.offerOf(p, last.Spec, step, true))
		}
	}
}

func (o *upgradeOutline) awaitOwner(p *poolUpgrade) {
	for _, step := range p.steps {
		offer, name := p.offer, p.base.name
		// A custom image takes a copy of the template, and so a request of its own after the adoption.
		if offer.Adopt && step.image == "" {
			offer.Spec = o.offerOf(p, offer.Spec, step, o.Rollback).Spec
		}
		wanted := "Kubernetes " + cmp.Or(step.version, o.To)
		if step.image != "" {
			wanted += ", with the image " + step.image
		}
		code, when := "node_group_not_owned", lo.Ternary(o.Rollback, "before the control plane goes back", "after the control plane has moved")
		if step.stage == plan.StageCatchUp {
			code, when = "nodes_behind_cluster", "before the control plane moves"
		}
		warning := plan.Warning(code, name, "The node group %s is not Fitout's, so its owner has to bring its nodes to %s, %s.", name, wanted, when).
			WithRemedy("The upgrade waits for that.%s", lo.Ternary(offer.Adopt, " With `adopt`, it takes the group over and does it.", ""))
		o.Await(step.stage, offer, warning)
	}
}

func behindCluster(group *nodeGroup, clusterVersion string) plan.Finding {
	return plan.Warning("nodes_behind_cluster", group.name,
		"The node group %s runs Kubernetes %s, and the cluster %s.", group.name, aws.ToString(group.Version), clusterVersion)
}

// offerOf is the request for a step: the fields of a spec, with the step's change.
func (o *upgradeOutline) offerOf(p *poolUpgrade, fields map[string]any, step imageStep, goesBack bool) kind.Offer {
	// A group that is updated in place can go back. Of one that was created at the newer version, AWS does not say so.
	isMain := step.stage == plan.StageNodeGroups && !goesBack
	choices := upgradeChoices{
		Guarded:  p.spec.Manage && (step.again || !isMain || p.spec.Strategy != strategyReplace),
		GoesBack: goesBack, Reversible: step.stage == plan.StageNodeGroups && o.From != o.To,
	}
	if !goesBack {
		choices.Alarms = o.Options.Alarms
	}
	if step.again {
		choices.Kubelets = o.To
	}
	offer := kind.Offer{Name: p.offer.Name, Spec: maps.Clone(fields), Pins: choices.pins()}
	switch {
	case step.image == "":
		offer.Set("kubernetes_version", step.version)
		if offer.Pins[amiReleasePin] = step.release; p.spec.AMIRelease != latest {
			offer.Set("release_version", step.release)
		}
	case fields["keep_launch_template"] != true:
		offer.Set("image_id", step.image)
	case step.image != p.base.image():
		offer.Set("image_id", step.image)
		offer.Set("keep_launch_template", nil)
		offer.Set("imds_hop_limit", o.hopLimitToKeep(p.base))
	}
	if waivers := withWaivers(p.spec.Waivers, lo.FromPtr(p.approved).Waivers, o.waivers); len(waivers) > 0 {
		offer.Set("waivers", waivers)
	}
	return offer
}

// withWaivers keeps the first waiver of each finding.
func withWaivers(lists ...[]plan.Waiver) []plan.Waiver {
	return lo.UniqBy(slices.Concat(lists...), func(waiver plan.Waiver) [2]string { return [2]string{waiver.Code, waiver.Object} })
}

// specFields are those of the pool's last spec, or else of one that changes nothing.
func (p *poolUpgrade) specFields() map[string]any {
	if p.offer.Spec == nil {
		return unchangedSpec(p.base)
	}
	return p.offer.Spec
}

func unchangedSpec(group *nodeGroup) map[string]any {
	return map[string]any{"node_group": group.name, "keep_launch_template": true}
}

func encode(fields map[string]any) json.RawMessage {
	text, _ := json.Marshal(fields) // Plain data always encodes.
	return text
}
