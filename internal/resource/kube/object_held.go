package kube

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// observeUnderHold is for one of Karpenter's objects that an upgrade holds. The hold's values are no drift and stay, and a change
// to one of those fields is stored with the hold.
func (o Object) observeUnderHold(ctx context.Context, pair manifest.Pair) (plan.Observation, error) {
	asked, owner := pair.Wanted, pair.Claim.Owner
	wrote := func(path []string) bool { return pair.Claim.Wrote(strings.Join(path, ".")) }
	held, have, want, edits := karpenter.UnderHold(asked, pair.Live, kube.FieldManager, wrote)
	pair.Wanted = held
	seen, err := o.observePair(ctx, pair)
	if err != nil || !seen.Exists || seen.Want == nil {
		return seen, err
	}
	// Both sides have the hold's values, which give way to the owner's.
	own := manifest.Fields(asked, owner)
	holds := lo.Filter(manifest.Fields(held, owner).Names(), func(name string, _ int) bool { return !lo.HasKey(own, name) })
	holds = append(holds, manifest.Fields(want, owner).Names()...)
	seen.Have = lo.Assign(lo.OmitByKeys(seen.Have, holds), manifest.Fields(have, owner))
	seen.Want = lo.Assign(lo.OmitByKeys(seen.Want, holds), manifest.Fields(want, owner))
	if len(edits) == 0 {
		return seen, nil
	}
	seen.Writes = append([]plan.Write{edits[0].Write(o.Kube)}, seen.Writes...)
	seen.Findings = append(seen.Findings, plan.Info("change_held", string(o.Key()),
		"An upgrade holds %s, so the change of its images or budgets takes effect when that hold ends.", kube.RefOf(pair.Live)))
	if o.Review != nil && len(seen.Writes) == 1 { // Otherwise it has had its say on the other changes.
		findings, err := o.Review(ctx, plan.Diff(seen.Have, seen.Want))
		if err != nil {
			return seen, err
		}
		seen.Findings = append(seen.Findings, findings...)
	}
	if manifest.KindOf(asked) != karpenter.ClassKind.GroupKind() {
		return seen, nil
	}
	state, err := karpenter.StateOf(pair.Live)
	if err != nil {
		return seen, err
	}
	class, err := kube.As[karpenter.NodeClass](asked)
	if err == nil && class.Spec.Family() != state.Classes[0].Spec.Family() {
		seen.Findings = slices.Insert(seen.Findings, 0, plan.Blocker("karpenter_held", string(o.Key()),
			"An upgrade has pinned %s to its present images, which would not suit the settings of another family.", kube.RefOf(pair.Live)).
			WithRemedy("Let the upgrade end, or abort it, first."))
	}
	return seen, err
}
