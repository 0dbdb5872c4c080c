package plan

import (
	"cmp"
	"context"
)

// Tagged is a resource that carries ownership tags.
type Tagged interface {
	// ObserveOwnerTags relies on nothing but the key. A resource that is gone has none.
	ObserveOwnerTags(ctx context.Context, claim Claim) (OwnerTags, error)
}

// OwnerTags are what makes a resource Fitout's.
type OwnerTags struct {
	Owner Owner
	// Removal takes them off, and changes nothing else. Owner shows until the last of these writes.
	Removal []Write
	// ImportHint tells another tool's user how to take the resource over, if that can be done.
	ImportHint string
}

// decideRelease stops managing a resource, and leaves it as if Fitout had never owned it.
func (t Task) decideRelease(ctx context.Context, claim Claim) (Decision, error) {
	record, _ := t.inventory.record(t.Key)
	decision := Decision{Step: Step{Action: ActionRelease, Ownership: cmp.Or(record.Ownership, Referenced)}}
	resource := t.inventory.LocateTagged(t.Key)
	if t.wentWithCluster() {
		decision.Step.Note = "it went with the cluster"
		return decision, nil
	} else if resource == nil {
		return decision, nil
	}
	tags, err := resource.ObserveOwnerTags(ctx, claim)
	if err != nil {
		return Decision{}, err
	}
	switch isOurs := tags.Owner == claim.Owner || tags.Owner != (Owner{}) && tags.Owner.IsAdoptableBy(claim.Owner); {
	case isOurs && t.Sharing != Exclusive && t.usedByOthers():
		decision.Step.Note = "it stays Fitout's, for another enablement"
		if t.Sharing == Shared {
			decision.Findings = append(decision.Findings,
				Warning("still_shared", string(t.Key),
					"Another enablement also uses the %s %s, which stays Fitout's, and goes if that one is removed.", t.Purpose, t.Key.Name()).
					WithRemedy("If what you release needs it, release that enablement too, and do not remove it."))
		}
		return decision, nil
	case isOurs:
		decision.Have, decision.Writes = Fields{OwnerField: claim.Owner.Enablement}, tags.Removal
		decision.Step.Changes = Diff(decision.Have, nil)
	case tags.Owner != (Owner{}):
		decision.Step.Note = "it " + tags.Owner.Describe(t.inventory.Owner, t.inventory.Guest)
		return decision, nil
	}
	if tags.ImportHint != "" && (len(decision.Writes) > 0 || record.Ownership != Referenced) {
		decision.Step.Note = tags.ImportHint
	}
	return decision, nil
}
