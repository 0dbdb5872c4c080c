package plan

import (
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Risk is how much damage a plan could do.
type Risk string

// The levels of risk.
const (
	RiskLow    Risk = "low"
	RiskMedium Risk = "medium"
	RiskHigh   Risk = "high"
)

// Risk is low only for what is declared harmless.
func (e Effects) Risk() Risk {
	switch {
	case e.Has(Irreversible, RestartsNodes, Deletes):
		return RiskHigh
	case e.areOnly(Adds, Tests, Metadata):
		return RiskLow
	}
	return RiskMedium
}

// StepsWith lists the steps that have any of some effects.
func (p Plan) StepsWith(effects ...Effect) []Step {
	return lo.Filter(p.Steps, func(step Step, _ int) bool { return step.AllEffects().Has(effects...) })
}

// FindingsWith lists the findings that report an effect.
func (p Plan) FindingsWith(effect Effect) []Finding {
	return lo.Filter(p.Findings, func(finding Finding, _ int) bool { return finding.Effects.Has(effect) })
}

// Deletions include replacements, and the objects that leave a Helm release.
func (p Plan) Deletions() (deletions []Step) {
	for _, step := range p.Steps {
		if step.Action == ActionDelete || step.Action == ActionReplace {
			deletions = append(deletions, step)
			continue
		}
		for _, object := range step.DroppedObjects() {
			deletions = append(deletions, Step{ID: NewKey(step.ID.Type(), object), Action: ActionDelete, Purpose: "part of the " + step.Purpose})
		}
	}
	return deletions
}

// DroppedObjects names the objects that leave a Helm release.
func (s Step) DroppedObjects() (objects []string) {
	for _, change := range s.Changes {
		if object, isName := strings.CutSuffix(change.Field, ": metadata.name"); isName && change.After == nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// Widened are the roles that gain permissions, or whose permissions someone new can use.
func (p Plan) Widened() []RoleAccess {
	return lo.Filter(p.Access, func(role RoleAccess, _ int) bool { return role.widens() })
}

// Narrowed are the roles that lose permissions or users.
func (p Plan) Narrowed() []RoleAccess {
	return lo.Filter(p.Access, func(role RoleAccess, _ int) bool { return role.narrows() })
}

func effectsOn(access []RoleAccess) (effects Effects) {
	if slices.ContainsFunc(access, RoleAccess.widens) {
		effects = append(effects, WidensAccess)
	}
	if slices.ContainsFunc(access, RoleAccess.narrows) {
		effects = append(effects, NarrowsAccess)
	}
	return effects
}
