package plan

import (
	"strings"

	"github.com/fitout-eks/fitout/internal/english"
)

// OwnerField shows in a plan that a resource gains or loses its ownership tags.
const OwnerField = "owner"

// Adopts tells whether the claim adopts a resource whose tags name the found owner. Such a resource has to write
// the claim's ownership tags, and to report whatever its writes would take from those who use it.
func (c Claim) Adopts(found Owner) bool { return c.MayAdopt && found.IsAdoptableBy(c.Owner) }

// IsAdoptableBy tells whether a resource has no ownership tags, or only some of the other owner's.
func (o Owner) IsAdoptableBy(other Owner) bool {
	fits := func(found, wanted string) bool { return found == "" || found == wanted }
	return o != other && fits(o.Installation, other.Installation) && fits(o.Cluster, other.Cluster) && fits(o.Enablement, other.Enablement)
}

// WouldLose refuses an adoption that would take something from a resource that is in use. The remedy says how to keep it.
func WouldLose(key Key, lost []string, remedy string) []Finding {
	if len(lost) == 0 {
		return nil
	}
	return []Finding{
		Blocker("adoption_would_lose", string(key), "Adopting %s as the spec has it would take away %s.", key.Name(), strings.Join(lost, "; ")).
			WithRemedy("%s An adoption takes nothing away. A later request can.", remedy),
	}
}

// WouldReplace refuses an adoption that would make something anew. The reason completes "since".
func WouldReplace(key Key, why, remedy string) Finding {
	return Blocker("adoption_would_replace", string(key), "Adopting %s as the spec has it would replace it, since %s.", key.Name(), why).
		WithRemedy("%s", remedy)
}

// mayAdopt is true where the kind has set Adopt, and for every exclusive resource of a request with `adopt`,
// unless another enablement has it on record. A guest adopts only what it has on record itself.
func (t Task) mayAdopt() bool {
	asked := t.Adopt || t.inventory.Adopt && t.Sharing == Exclusive && !t.Remove
	return asked && t.inventory.HeldByOthers[t.Key] == "" && (!t.inventory.Guest || t.recorded())
}

// nameTaken blocks an exclusive resource that exists, and is someone else's.
func (t Task) nameTaken(seen Observation) Decision {
	claim, holder := t.inventory.Owner, t.inventory.HeldByOthers[t.Key]
	whose := seen.Owner.Describe(claim, t.inventory.Guest)
	remedy := "Give another name in the spec, or have its owner release or delete it. Fitout never takes what another enablement owns."
	switch isUnowned := seen.Owner.IsAdoptableBy(claim); {
	case isUnowned && holder != "":
		whose, seen.Foreign.Blocker = "is on record as belonging to "+holder, nil
	case isUnowned && t.recorded():
		whose = "has lost the tags that say it is this enablement's"
		remedy = "If it is still the same one, set `adopt: true` on the request, which puts them back."
	case isUnowned:
		remedy = "Set `adopt: true` on the request to take it over, or give another name in the spec."
	case seen.Owner.Installation == claim.Installation && seen.Owner.Cluster != claim.Cluster:
		remedy = "Give another name in the spec. If that cluster is gone, request the removal or the release of its enablement, with its id as the cluster."
	}
	finding := Blocker("name_taken", string(t.Key), "The %s %s already exists, and %s.", t.Purpose, t.Key.Name(), whose).WithRemedy("%s", remedy)
	if seen.Foreign.Blocker != nil {
		finding = *seen.Foreign.Blocker
	}
	return Decision{
		Step:        Step{Action: ActionCreate, Ownership: Created, Note: "its name is taken"},
		Observation: Observation{Exists: true, Findings: []Finding{finding}},
	}
}

// adoptedDeletionWarnings warns of the deletion of what was there before Fitout, unless the plan puts something in its place.
func (s LiveState) adoptedDeletionWarnings() []Finding {
	var names []string
	for i, decision := range s.Decisions {
		step, deletion := decision.Step, s.graph.Tasks[i].deletion
		isReplaced := deletion != nil && deletion.Replaced
		if step.Action == ActionDelete && step.Ownership == Adopted && !isReplaced {
			names = append(names, "the "+step.Purpose+" "+step.ID.Name())
		}
	}
	if names == nil {
		return nil
	}
	return []Finding{
		Warning("deletes_adopted", "", "This deletes what Fitout adopted, and did not make: %s.", english.Some(names)).
			WithRemedy("To keep what is there and stop managing it, make a request with `action: release` instead."),
	}
}
