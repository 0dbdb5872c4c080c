package plan

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

// Uncovered says what a plan has that its preview, p, had not: a write, access, an effect or a warning. With none, the preview's approval
// carries over. Earlier are the plans of the stages that have run since the preview was made. Doing less is covered.
func (p Plan) Uncovered(fresh Plan, earlier ...Plan) (differences []string) {
	for _, step := range fresh.Steps {
		if step.Writes() {
			before := lo.Map(earlier, func(other Plan, _ int) Step { return other.Step(step.ID) })
			differences = append(differences, p.Step(step.ID).uncovered(step, before)...)
		}
	}
	for _, access := range fresh.Access {
		if !slices.ContainsFunc(p.Access, access.isWithin) {
			differences = append(differences, fmt.Sprintf("It changes the access of %s in another way.", access.Name()))
		}
	}
	for _, effect := range fresh.Effects() {
		if !p.Effects().Has(effect) {
			differences = append(differences, fmt.Sprintf("It %s.", effect.Description()))
		}
	}
	for _, finding := range fresh.Findings {
		if p.CoversWarnings([]Finding{finding}) != nil {
			differences = append(differences, "It has a new warning: "+finding.Message)
		}
	}
	return differences
}

// WiderAccess says where a plan that has no preview widens access, other than as some approved plan does.
func (p Plan) WiderAccess(approved ...Plan) (differences []string) {
	for _, access := range p.Access {
		if access.widens() && !slices.ContainsFunc(approved, func(other Plan) bool { return slices.ContainsFunc(other.Access, access.isWithin) }) {
			differences = append(differences, fmt.Sprintf("It widens the access of %s.", access.Name()))
		}
	}
	return differences
}

// uncovered holds a fresh step against the previewed one, s. An earlier stage may have made or adopted the resource, or set a field.
func (s Step) uncovered(fresh Step, earlier []Step) (differences []string) {
	isHeldByNow := fresh.Action == ActionUpdate && (s.Action == ActionAdopt || s.Action == ActionCreate) &&
		slices.ContainsFunc(earlier, func(other Step) bool { return other.Action == s.Action })
	if fresh.Action != s.Action && !isHeldByNow {
		return []string{fmt.Sprintf("It has a new step: %s %s (%s).", fresh.Action, fresh.Purpose, fresh.ID)}
	}
	for _, change := range fresh.Changes {
		wasSetSo := func(other Step) bool {
			set := other.change(change.Field)
			return set != nil && sameValue(set.After, change.Before)
		}
		previewed := s.change(change.Field)
		if previewed == nil || !sameValue(previewed.After, change.After) || !sameValue(previewed.Before, change.Before) && !slices.ContainsFunc(earlier, wasSetSo) {
			differences = append(differences, fmt.Sprintf("It changes %s of %s in another way.", change.Field, fresh.ID))
		}
	}
	return differences
}

// isWithin tells whether another change of the same role's access has all of this one.
func (a RoleAccess) isWithin(other RoleAccess) bool {
	within := func(some, all []policydoc.Grant) bool {
		return len(policydoc.GrantsOnlyIn([]policydoc.Document{policydoc.DocumentOf(some)}, []policydoc.Document{policydoc.DocumentOf(all)})) == 0
	}
	return a.Role == other.Role && within(a.Gained, other.Gained) && within(a.Lost, other.Lost) && within(a.Held, slices.Concat(other.Held, other.Gained, other.Kept)) &&
		lo.Every(other.TrustGained, a.TrustGained) && lo.Every(other.TrustLost, a.TrustLost) && lo.Every(other.Detached, a.Detached) &&
		lo.Every(other.ClusterAdminPaths, a.ClusterAdminPaths) && (other.PassedOrAdopted || !a.PassedOrAdopted) &&
		(a.BoundaryBefore == a.BoundaryAfter || a.BoundaryAfter == other.BoundaryAfter)
}
