// Package kit has the parts that kinds share: the builder of a desired state, and what several kinds read, check and want alike.
package kit

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Builder collects the resources, findings and pins of a desired state. It does no I/O.
type Builder struct {
	kind.Input
	// InCluster must be set before a Kubernetes object or a Helm release is wanted.
	InCluster InCluster
	Handover  Handover
	// Waivers are the spec's.
	Waivers []plan.Waiver

	resources  []plan.DesiredResource
	findings   []plan.Finding
	pins       plan.Pins
	planChecks []Check
	podReaders []PodReader
	// err is the first failure to build a manifest, which is a bug in a kind and never an error in a spec.
	err error
}

// Want adds a resource, and returns its key. Needs may hold the empty key of something that is not wanted.
func (b *Builder) Want(purpose string, sharing plan.Sharing, resource plan.Resource, needs ...plan.Key) plan.Key {
	return b.WantResource(plan.DesiredResource{Resource: resource, Purpose: purpose, Sharing: sharing, Needs: needs})
}

// WantResource is Want with all the settings of a desired resource.
func (b *Builder) WantResource(desired plan.DesiredResource) plan.Key {
	desired.Needs = slices.DeleteFunc(slices.Clone(desired.Needs), func(key plan.Key) bool { return key == "" })
	b.resources = append(b.resources, desired)
	return desired.Resource.Key()
}

// Wanted lists all that is wanted so far.
func (b *Builder) Wanted() []plan.Key {
	keys := make([]plan.Key, len(b.resources))
	for i, desired := range b.resources {
		keys[i] = desired.Resource.Key()
	}
	return keys
}

// Wants tells whether a resource is wanted so far.
func (b *Builder) Wants(key plan.Key) bool { return slices.Contains(b.Wanted(), key) }

// DeleteBefore has a resource that is no longer wanted deleted before the given ones are written.
func (b *Builder) DeleteBefore(unwanted plan.Key, later ...plan.Key) {
	for i, desired := range b.resources {
		if slices.Contains(later, desired.Resource.Key()) && b.Recorded(unwanted) && !b.Wants(unwanted) {
			b.resources[i].After = append(b.resources[i].After, unwanted)
		}
	}
}

// Report adds findings.
func (b *Builder) Report(findings ...plan.Finding) { b.findings = append(b.findings, findings...) }

// Blocked tells whether a blocker has been reported.
func (b *Builder) Blocked() bool { return HasBlocker(b.findings) }

// Pin settles a choice that the spec leaves open: as the approved plan has it, or else as proposed.
func (b *Builder) Pin(name, proposed string) string {
	if pinned, binds := b.Pins[name]; binds {
		proposed = pinned
	}
	b.SetPin(name, proposed)
	return proposed
}

// SetPin puts a choice into the plan.
func (b *Builder) SetPin(name, value string) {
	if b.pins == nil {
		b.pins = plan.Pins{}
	}
	b.pins[name] = value
}

// PinVersion is Pin for the version that the enablement has, while that is among the choices, and else for the first choice.
// So a new version reaches a cluster only when someone asks for it.
func (b *Builder) PinVersion(name string, choices []string) string {
	if last := b.LastPins[name]; slices.Contains(choices, last) {
		return b.Pin(name, last)
	}
	return b.Pin(name, choices[0])
}

// KeepPin carries a choice of the last request over, and is empty where there was none.
func (b *Builder) KeepPin(name string) string {
	if last := b.LastPins[name]; last != "" {
		return b.Pin(name, last)
	}
	return ""
}

// DesiredState is all that was collected. The kind adds its deletion guard, keep rule and outputs.
func (b *Builder) DesiredState() (plan.DesiredState, error) {
	return plan.DesiredState{Resources: b.resources, Findings: b.findings, Pins: b.pins, PlanChecks: runWhenPlanning(b.allPlanChecks())}, b.err
}

// Incomplete is the result of a build that a blocker has stopped. It has only the findings.
func (b *Builder) Incomplete() (plan.DesiredState, error) {
	return plan.DesiredState{Findings: b.findings, Incomplete: true}, nil
}
