package plan

import (
	"cmp"
	"slices"
	"strings"
)

// Effect is a category of what a step does. Risk, rules, windows and pages read these. They are stored.
type Effect string

// The effects. See docs/reference/rules.md.
const (
	Irreversible           Effect = "irreversible"
	RestartsNodes          Effect = "restarts_nodes"
	Deletes                Effect = "deletes"
	RunsOwnCode            Effect = "runs_own_code"
	WidensAccess           Effect = "widens_access"
	NarrowsAccess          Effect = "narrows_access"
	ReconfiguresController Effect = "reconfigures_controller"
	MovesPods              Effect = "moves_pods"
	// Undeclared stands in for the effects of a step that writes and declares none.
	Undeclared Effect = "undeclared"
	// Adds makes something that nothing has relied on so far.
	Adds Effect = "adds"
	// Tests tries something out, and leaves nothing.
	Tests    Effect = "tests"
	Metadata Effect = "metadata"
)

var bySeverity = Effects{
	Irreversible, RestartsNodes, Deletes, RunsOwnCode, WidensAccess, NarrowsAccess, ReconfiguresController, MovesPods, Undeclared, Adds, Tests, Metadata,
}

var effectDescriptions = map[Effect]string{
	Irreversible: "cannot be undone", RestartsNodes: "restarts nodes", Deletes: "deletes", RunsOwnCode: "runs the requester's code",
	WidensAccess: "widens access", NarrowsAccess: "takes access away", ReconfiguresController: "changes what a controller runs",
	MovesPods: "restarts pods or changes where they run", Undeclared: "makes changes not known to be harmless",
	Adds: "adds something new", Tests: "runs a test", Metadata: "changes tags or descriptions",
}

// Description completes "It".
func (e Effect) Description() string { return cmp.Or(effectDescriptions[e], string(e)) }

// Effects have the most severe first, with no repeats.
type Effects []Effect

// With returns the effects with some more, in order.
func (e Effects) With(more ...Effect) (all Effects) {
	for _, effect := range bySeverity {
		if e.Has(effect) || slices.Contains(more, effect) {
			all = append(all, effect)
		}
	}
	return all
}

// Has tells whether any of the wanted is among them.
func (e Effects) Has(wanted ...Effect) bool {
	return slices.ContainsFunc(e, func(effect Effect) bool { return slices.Contains(wanted, effect) })
}

func (e Effects) areOnly(allowed ...Effect) bool {
	return !slices.ContainsFunc(e, func(effect Effect) bool { return !slices.Contains(allowed, effect) })
}

// Disruptive tells whether something that runs could notice.
func (e Effects) Disruptive() bool { return !e.areOnly(WidensAccess, Adds, Tests, Metadata) }

// EffectDeclarer is a resource that says what its writes do. Deletions, changes of access and of metadata alone need not be declared.
type EffectDeclarer interface {
	Effects(step Step) Effects
}

// AddsIfNew declares the making of a resource harmless, and says nothing of a later change.
func (s Step) AddsIfNew() Effects {
	if s.Action != ActionCreate {
		return nil
	}
	return Effects{Adds}
}

// Touches tells whether it changes a field whose name starts with any of some prefixes.
func (s Step) Touches(prefixes ...string) bool {
	return slices.ContainsFunc(s.Changes, func(change Change) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(change.Field, prefix) })
	})
}

// TagField starts the name of the field that shows one of a resource's tags.
const TagField = "tags."

func (s Step) changesOnlyMetadata() bool {
	isOther := func(change Change) bool {
		return change.Field != OwnerField && change.Field != "description" && !strings.HasPrefix(change.Field, TagField)
	}
	return s.Action != ActionCreate && s.Action != ActionReplace && s.Action != ActionDelete && !slices.ContainsFunc(s.Changes, isOther)
}

// effectsOf lists a step's effects, but for those on access, which take more reads.
func (t Task) effectsOf(decision Decision) (effects Effects) {
	step := decision.Step
	switch declarer, declares := t.Resource.(EffectDeclarer); {
	case !step.Writes():
		return nil
	case step.changesOnlyMetadata():
		return Effects{Metadata}
	case declares:
		effects = declarer.Effects(step)
	}
	if step.Action == ActionDelete || step.Action == ActionReplace {
		effects = effects.With(Deletes)
	}
	for _, finding := range decision.Findings {
		effects = effects.With(finding.Effects...)
	}
	return effects.With()
}

// AllEffects has Undeclared for a step that writes and declares none.
func (s Step) AllEffects() Effects {
	if len(s.Effects) == 0 && s.Writes() {
		return Effects{Undeclared}
	}
	return s.Effects
}

// Effects are those of its steps, of its findings and of its changes of access.
func (p Plan) Effects() (effects Effects) {
	for _, step := range p.Steps {
		effects = effects.With(step.AllEffects()...)
	}
	for _, finding := range p.Findings {
		effects = effects.With(finding.Effects...)
	}
	if len(p.Deletions()) > 0 {
		effects = effects.With(Deletes)
	}
	return effects.With(effectsOn(p.Access)...)
}

// IsDisruptive tells whether a step has to keep to the change windows. An effect that no step declares may be any step's.
func (p Plan) IsDisruptive(key Key) bool {
	isUnclaimed := func(effect Effect) bool {
		return Effects{effect}.Disruptive() && !slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Effects.Has(effect) })
	}
	return p.Step(key).AllEffects().Disruptive() ||
		slices.ContainsFunc(p.Findings, func(finding Finding) bool { return slices.ContainsFunc(finding.Effects, isUnclaimed) })
}
