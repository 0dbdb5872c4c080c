// Package kit has the parts that kinds share: the builder of a desired state, and what several kinds read, check and want alike.
package kit

import (
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Builder is a blueprint in the making. A kind embeds one.
type Builder struct {
	kind.Input
	// InCluster must be set before a Kubernetes object or a release is wanted.
	InCluster InCluster
	Handover  Handover
	// Waivers are the spec's.
	Waivers []Waiver

	resources  []plan.DesiredResource
	findings   []plan.Finding
	pins       plan.Pins
	planChecks []Check
	// exempt are the adopted IAM entities that lie outside the operator's path.
	exempt []plan.Key
	// err is the first failure to build a manifest, which is a fault in a kind and never in a spec.
	err error
}

// Want adds a resource, and returns its key. Needs may hold the empty key of something that is not wanted.
func (d *Builder) Want(purpose string, sharing plan.Sharing, resource plan.Resource, needs ...plan.Key) plan.Key {
	return d.WantResource(plan.DesiredResource{Resource: resource, Purpose: purpose, Sharing: sharing, Needs: needs})
}

// WantResource is Want with all the settings of a node.
func (d *Builder) WantResource(node plan.DesiredResource) plan.Key {
	node.Needs = slices.DeleteFunc(slices.Clone(node.Needs), func(key plan.Key) bool { return key == "" })
	d.resources = append(d.resources, node)
	return node.Resource.Key()
}

// Wanted lists all that is wanted so far.
func (d *Builder) Wanted() []plan.Key {
	keys := make([]plan.Key, len(d.resources))
	for i, node := range d.resources {
		keys[i] = node.Resource.Key()
	}
	return keys
}

// Wants tells whether a resource is among those.
func (d *Builder) Wants(key plan.Key) bool { return slices.Contains(d.Wanted(), key) }

// DeleteBefore has a resource that is no longer wanted deleted before the given ones are written.
func (d *Builder) DeleteBefore(unwanted plan.Key, later ...plan.Key) {
	for i, node := range d.resources {
		if slices.Contains(later, node.Resource.Key()) && d.Recorded(unwanted) && !d.Wants(unwanted) {
			d.resources[i].After = append(d.resources[i].After, unwanted)
		}
	}
}

// Report adds findings.
func (d *Builder) Report(findings ...plan.Finding) { d.findings = append(d.findings, findings...) }

// Blocked tells whether a blocker is among them.
func (d *Builder) Blocked() bool {
	_, blocked := plan.FirstBlocker(d.findings)
	return blocked
}

// RunInOrder runs the parts of a design in order. Each builds on those before it, so none runs once there is a blocker.
func (d *Builder) RunInOrder(ctx context.Context, parts ...func(context.Context) error) error {
	for _, part := range parts {
		if d.Blocked() {
			break
		}
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Pin settles a choice that the spec leaves open: as the approved plan has it, or else as proposed.
func (d *Builder) Pin(name, proposed string) string {
	if pinned, binds := d.Pins[name]; binds {
		proposed = pinned
	}
	d.SetPin(name, proposed)
	return proposed
}

// SetPin puts a choice into the plan.
func (d *Builder) SetPin(name, value string) {
	if d.pins == nil {
		d.pins = plan.Pins{}
	}
	d.pins[name] = value
}

// PinVersion is Pin for the version that the enablement has, while that is among the choices, and else for the first choice.
// A new release so reaches a cluster only when someone asks for it.
func (d *Builder) PinVersion(name string, choices []string) string {
	if last := d.LastPins[name]; slices.Contains(choices, last) {
		return d.Pin(name, last)
	}
	return d.Pin(name, choices[0])
}

// KeepPin carries a choice of the last request over, and is empty where there was none.
func (d *Builder) KeepPin(name string) string {
	if last := d.LastPins[name]; last != "" {
		return d.Pin(name, last)
	}
	return ""
}

// DesiredState lacks only the kind's guard and outputs.
func (d *Builder) DesiredState() (plan.DesiredState, error) {
	return plan.DesiredState{Resources: d.resources, Findings: d.findings, Pins: d.pins, PlanChecks: d.runPlanChecks}, d.err
}

// Incomplete ends a design that a blocker keeps from going on.
func (d *Builder) Incomplete() (plan.DesiredState, error) {
	return plan.DesiredState{Findings: d.findings, Incomplete: true}, nil
}
