package launch

import (
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/probe"
)

const (
	// PurposeProbe is that of the probe's step.
	PurposeProbe = "probe of a new node"
	// probePin tells a run that its plan has a probe, which the world no longer shows once the nodes are there.
	probePin = "probe"
	// A Job's name is also the value of a label.
	maxJobName = 63
)

// NewProbe is the enablement's probe, which has yet to be told of its nodes.
func NewProbe(d *kit.Builder) probe.Probe {
	return probe.Probe{
		Kube: d.Kube, Run: d.Run, Name: d.DerivedName("fitout-probe", maxJobName, d.Owner.Enablement), Image: d.Charts.Mirrors().Rewrite(probe.Image),
	}
}

// HasProbe tells whether the approved plan of a run has a probe.
func HasProbe(d *kit.Builder) bool { return d.Run.InProgress() && d.Pins[probePin] != "" }

// WantProbe adds the probe to a plan in which it is due, and to that plan's run. Otherwise it returns no key.
func WantProbe(d *kit.Builder, due bool, node plan.DesiredResource) plan.Key {
	if !HasProbe(d) && (d.Run.InProgress() || !due) {
		return ""
	}
	d.SetPin(probePin, "due")
	node.Purpose, node.Sharing = PurposeProbe, plan.OneShot
	return d.WantResource(node)
}

// NoProbeOnWindows says that a plan lacks a probe which it would otherwise have.
func NoProbeOnWindows() plan.Finding {
	return plan.Info("probe_not_run", "probe", "The probe does not run on Windows, so no node will be proven to work.")
}
