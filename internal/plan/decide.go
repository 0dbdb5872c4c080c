package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/panics"
)

// Decision is a task's step, with the observation that it rests on. The observation's writes are
// only those that Fitout may make.
type Decision struct {
	Step Step
	Observation
	// Record is what the enablement should remember of the resource from now on.
	Record Record
}

// Converged tells whether there is nothing left to write or to wait for.
func (d Decision) Converged() bool { return len(d.Writes) == 0 && d.Wait.Reason == "" }

// Decide observes the task's resource, and applies the rules of ownership to what it finds.
func (t Task) Decide(ctx context.Context) (_ Decision, err error) {
	defer panics.Recover(&err)
	record, _ := t.inventory.record(t.Key)
	claim := Claim{Owner: t.inventory.Owner, Written: record.Written, MayAdopt: t.mayAdopt()}
	if t.Sharing == Shared || t.Sharing == Permanent {
		claim.Owner = t.inventory.Owner.Shared()
	}
	decide := t.decideApply
	if t.inventory.Release {
		decide = t.decideRelease
	} else if t.Remove {
		decide = t.decideRemoval
	}
	decision, err := decide(ctx, claim)
	if err != nil {
		return Decision{}, fmt.Errorf("reading %s: %w", t.Key, err)
	}
	if decision.Step.Action == ActionNone && decision.Wait.Reason != "" {
		decision.Step.Action, decision.Step.Note = ActionAwait, decision.Wait.Reason
	}
	decision.Step.ID, decision.Step.Purpose, decision.Step.DependsOn = t.Key, t.Purpose, t.DependsOn
	decision.Step.Effects = t.effectsOf(decision)
	decision.Record = Record{
		Key: t.Key, Purpose: t.Purpose, Ownership: decision.Step.Ownership, Sharing: t.Sharing,
		Needs: t.Needs, Lock: t.Lock, Written: decision.Want.Names(),
	}
	if !decision.Converged() {
		// Until the step is done, fields that it is taking away may still be there.
		both := slices.Concat(decision.Record.Written, decision.Have.Names(), claim.Written)
		slices.Sort(both)
		decision.Record.Written = slices.Compact(both)
	}
	return decision, nil
}

func (t Task) recorded() bool {
	_, found := t.inventory.record(t.Key)
	return found
}

func (t Task) wentWithCluster() bool {
	return t.inventory.WentWithCluster != nil && t.inventory.WentWithCluster(t.Key)
}

// ownership tells whether a resource that the enablement may write was created or adopted.
func (t Task) ownership(seen Observation, claim Claim) Ownership {
	if record, _ := t.inventory.record(t.Key); seen.Exists && (claim.Adopts(seen.Owner) || record.Ownership == Adopted) {
		return Adopted
	}
	return Created
}

func (t Task) usedByOthers() bool { return slices.Contains(t.inventory.UsedByOthers, t.Key) }

func (t Task) hasOtherUsers() bool { return t.Sharing == Shared && t.usedByOthers() }

// addDeletionBlockers adds the reasons against deleting the resource to an observation.
func (t Task) addDeletionBlockers(ctx context.Context, seen *Observation) error {
	if t.usedByOthers() {
		seen.Findings = append(seen.Findings, Blocker("in_use", string(t.Key), "Another enablement relies on the %s %s.", t.Purpose, t.Key.Name()).
			WithRemedy("Change or remove that enablement first."))
	}
	if t.guard == nil {
		return nil
	}
	findings, err := t.guard(ctx, Record{Key: t.Key, Purpose: t.Purpose})
	seen.Findings = append(seen.Findings, findings...)
	return err
}

func (t Task) decideApply(ctx context.Context, claim Claim) (Decision, error) {
	seen, err := t.Resource.Observe(ctx, claim)
	if err != nil {
		return Decision{}, err
	}
	adopts := seen.Exists && claim.Adopts(seen.Owner)
	ours := !seen.Exists || seen.Owner == claim.Owner || t.Sharing == OneShot || adopts
	switch {
	case !ours && t.Sharing == Exclusive:
		return t.nameTaken(seen), nil
	case !ours, seen.Exists && t.hasOtherUsers():
		return t.reference(seen), nil
	}

	if adopts && seen.Replace == InPlace && seen.Want != nil {
		seen.Want[OwnerField] = claim.Owner.Enablement
	}
	step := Step{Action: ActionNone, Ownership: t.ownership(seen, claim), Note: seen.Note, Changes: Diff(seen.Have, seen.Want)}
	switch {
	case !seen.Exists:
		step.Action = ActionCreate
	case adopts && seen.Replace != ReplaceBroken:
		step.Action = ActionAdopt
		if seen.Replace == ReplaceWorking {
			seen.Findings = append(seen.Findings, WouldReplace(t.Key, seen.Note, "Give the spec what it has now."))
		}
	case seen.Replace != InPlace:
		step.Action = ActionReplace
		if seen.Replace == ReplaceWorking {
			err = t.addDeletionBlockers(ctx, &seen)
		}
	case len(step.Changes) > 0:
		step.Action = ActionUpdate
	case t.Sharing == OneShot:
	case !t.recorded() && t.Sharing == Exclusive:
		step.Action = ActionAdopt
	case !t.recorded():
		step.Action = ActionReference
	}
	return Decision{Step: step, Observation: seen}, err
}

// reference relies on the resource as it is.
func (t Task) reference(seen Observation) Decision {
	decision := Decision{
		Step:        Step{Action: ActionNone, Ownership: Referenced},
		Observation: Observation{Exists: true, Findings: seen.Findings, Values: seen.Values, Wait: Wait{Reason: seen.Wait.Reason, Timeout: seen.Wait.Timeout}},
	}
	if !t.recorded() {
		decision.Step.Action, decision.Access.Read = ActionReference, seen.Access.Read
	}
	if seen.Foreign.Unfit != "" {
		decision.Findings = append(decision.Findings,
			Blocker("prerequisite_unfit", string(t.Key), "The %s is already there, but %s.", t.Purpose, seen.Foreign.Unfit).
				WithRemedy("Have its owner fix or delete it, then replan. It is not this enablement's to change."))
	}
	return decision
}

func (t Task) decideRemoval(ctx context.Context, claim Claim) (Decision, error) {
	record, _ := t.inventory.record(t.Key)
	release := func(note string) (Decision, error) {
		return Decision{Step: Step{Action: ActionRelease, Ownership: cmp.Or(record.Ownership, Referenced), Note: note}}, nil
	}
	switch {
	case t.wentWithCluster():
		return release("it went with the cluster")
	case t.Sharing == Permanent:
		return release("it stays, since others may rely on it")
	case t.hasOtherUsers():
		return release("it stays for another enablement")
	}
	if t.keepRule != nil {
		if why, err := t.keepRule(ctx, record); err != nil {
			return Decision{}, err
		} else if why != "" {
			return release("it stays, since " + why)
		}
	}
	resource, err := t.removable()
	if err != nil {
		return Decision{}, err
	}
	seen, err := resource.ObserveRemoval(ctx, claim)
	switch {
	case err != nil:
		return Decision{}, err
	case !seen.Exists:
		return release("it is already gone")
	case seen.Owner != claim.Owner && !claim.Adopts(seen.Owner):
		return release("it stays, since it " + seen.Owner.Describe(t.inventory.Owner, t.inventory.Guest))
	case seen.Keep != "":
		return release("it stays, since " + seen.Keep)
	}
	if t.inventory.Adopt && record.Ownership == Adopted && t.deletion == nil {
		seen.Findings = append(seen.Findings,
			Blocker("adoption_would_lose", string(t.Key), "The spec leaves out the %s %s, which was adopted and would be deleted.", t.Purpose, t.Key.Name()).
				WithRemedy("Keep it in the spec. Only a request without `adopt` deletes it."))
	}
	err = t.addDeletionBlockers(ctx, &seen)
	return Decision{Step: Step{Action: ActionDelete, Ownership: t.ownership(seen, claim), Changes: Diff(seen.Have, nil)}, Observation: seen}, err
}

func (t Task) removable() (Removable, error) {
	if t.deletion != nil && t.deletion.Resource != nil {
		return t.deletion.Resource, nil
	}
	return t.inventory.Locate(t.Key)
}
