package web

import (
	"maps"
	"reflect"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// planDifference is how a plan differs from an earlier one of its request.
type planDifference struct {
	// added are new steps, and dropped are those that are done or no longer wanted.
	added, dropped  []plan.Step
	revised         []stepRevision
	access          []plan.RoleAccess
	findings        []plan.Finding
	rollbackDiffers bool
}

// stepRevision is a step that both plans have, and that differs.
type stepRevision struct {
	plan.Step
	was plan.Action
	// fresh are the changes that are new, or start from another value. retargeted go from the value that was approved to the present one.
	fresh, retargeted []plan.Change
	droppedFields     []string
}

func (d planDifference) isEmpty() bool {
	return len(d.added)+len(d.dropped)+len(d.revised)+len(d.access)+len(d.findings) == 0 && !d.rollbackDiffers
}

func comparePlans(earlier, now plan.Plan) planDifference {
	d := planDifference{rollbackDiffers: !reflect.DeepEqual(earlier.Rollback, now.Rollback)}
	approved := map[plan.Key]plan.Step{}
	for _, step := range earlier.Changes() {
		approved[step.ID] = step
	}
	for _, step := range now.Changes() {
		if before, known := approved[step.ID]; !known {
			d.added = append(d.added, step)
		} else if r := compareSteps(before, step); r.was != step.Action || len(r.fresh)+len(r.retargeted)+len(r.droppedFields) > 0 {
			d.revised = append(d.revised, r)
		}
		delete(approved, step.ID)
	}
	for _, step := range earlier.Changes() {
		if _, left := approved[step.ID]; left {
			step.Changes = nil
			d.dropped = append(d.dropped, step)
		}
	}
	for _, role := range now.Access {
		var before plan.RoleAccess
		if i := slices.IndexFunc(earlier.Access, func(other plan.RoleAccess) bool { return other.Role == role.Role }); i >= 0 {
			before = earlier.Access[i]
		}
		if beyond := accessBeyond(before, role); !beyond.ChangesNothing() || len(beyond.Held) > 0 {
			d.access = append(d.access, beyond)
		}
	}
	d.findings = lo.Filter(findingsOf(now.Findings, plan.SeverityBlocker, plan.SeverityWarning), func(finding plan.Finding, _ int) bool {
		return !slices.ContainsFunc(earlier.Findings, func(told plan.Finding) bool { return told.Code == finding.Code && told.Message == finding.Message })
	})
	return d
}

func compareSteps(earlier, now plan.Step) stepRevision {
	revision, approved := stepRevision{Step: now, was: earlier.Action}, map[string]plan.Change{}
	for _, change := range earlier.Changes {
		approved[change.Field] = change
	}
	for _, change := range now.Changes {
		before, known := approved[change.Field]
		if known && !reflect.DeepEqual(before.After, change.After) {
			revision.retargeted = append(revision.retargeted, plan.Change{Field: change.Field, Before: before.After, After: change.After})
		}
		if !known || !reflect.DeepEqual(before.Before, change.Before) {
			revision.fresh = append(revision.fresh, change)
		}
		delete(approved, change.Field)
	}
	revision.droppedFields = slices.Sorted(maps.Keys(approved))
	return revision
}

// accessBeyond is the part of a change to a role's access that an earlier one lacked.
func accessBeyond(earlier, now plan.RoleAccess) plan.RoleAccess {
	beyond := plan.RoleAccess{
		Role: now.Role, PassedOrAdopted: now.PassedOrAdopted && !earlier.PassedOrAdopted,
		TrustGained: lo.Without(now.TrustGained, earlier.TrustGained...), TrustLost: lo.Without(now.TrustLost, earlier.TrustLost...),
		Gained: grantsOnlyIn(now.Gained, earlier.Gained), Lost: grantsOnlyIn(now.Lost, earlier.Lost),
		Held: grantsOnlyIn(now.Held, slices.Concat(earlier.Held, earlier.Gained)),
	}
	if now.BoundaryBefore != earlier.BoundaryBefore || now.BoundaryAfter != earlier.BoundaryAfter {
		beyond.BoundaryBefore, beyond.BoundaryAfter = now.BoundaryBefore, now.BoundaryAfter
	}
	return beyond
}

func grantsOnlyIn(these, others []policydoc.Grant) []policydoc.Grant {
	return policydoc.GrantsOnlyIn([]policydoc.Document{policydoc.DocumentOf(these)}, []policydoc.Document{policydoc.DocumentOf(others)})
}
