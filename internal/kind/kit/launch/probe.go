package launch

import (
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/probe"
)

const (
	// PurposeProbe is the purpose of the probe's step.
	PurposeProbe = "probe of a new node"
	// probePin tells a run that its plan has a probe, which the world no longer shows once the nodes are there.
	probePin = "probe"
	// A Job's name is also the value of a label.
	maxJobName = 63
)

// NewProbe returns the enablement's probe. The caller sets which nodes it runs on.
func NewProbe(b *kit.Builder) probe.Probe {
	return probe.Probe{
		Kube: b.Kube, Run: b.Run, Name: b.DerivedName("fitout-probe", maxJobName, b.Owner.Enablement), Image: b.Charts.Mirrors().Rewrite(probe.Image),
	}
}

// HasProbe tells whether the approved plan of a run has a probe.
func HasProbe(b *kit.Builder) bool { return b.Run.InProgress() && b.Pins[probePin] != "" }

// WantProbe adds the probe to a plan in which it is due, and to that plan's run. Otherwise it returns no key.
func WantProbe(b *kit.Builder, due bool, step plan.DesiredResource) plan.Key {
	if !HasProbe(b) && (b.Run.InProgress() || !due) {
		return ""
	}
	b.SetPin(probePin, "due")
	step.Purpose, step.Sharing = PurposeProbe, plan.OneShot
	return b.WantResource(step)
}

// NoProbeOnWindows says that a plan lacks a probe which it would otherwise have.
func NoProbeOnWindows() plan.Finding {
	return plan.Info("probe_not_run", "probe", "The probe does not run on Windows, so no node will be proven to work.")
}
