package karpenternodes

import (
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// The purposes are stored.
const (
	purposeHold    = "hold on Karpenter"
	purposeUnpin   = "end of the pins on Karpenter's images"
	purposeReplace = "replacement of Karpenter's nodes"
	purposeLift    = "end of the hold on Karpenter"
)

// build turns a request and its facts into one-shot steps.
func build(b *kit.Builder, s spec, f facts) (plan.DesiredState, error) {
	cluster := b.KubernetesVersion()
	goesFirst := kit.Version(s.Version).Before(kit.Version(cluster))
	if s.Version != cluster && (!goesFirst || s.Step == stepLift) {
		b.Report(plan.Blocker("control_plane_not_there", "version", "This step is for a control plane on Kubernetes %s, and the cluster runs %s.", s.Version, cluster).
			WithRemedy("Let the control plane's update end first."))
		return b.Incomplete()
	}
	hold := func(purpose string, step kuberesource.HoldStep, needs ...plan.Key) plan.Key {
		return b.Want(purpose, plan.OneShot, kuberesource.UpgradeHold{Kube: b.Kube, Run: b.Run, Step: step, Version: s.Version}, needs...)
	}
	switch s.Step {
	case stepHold:
		hold(purposeHold, kuberesource.Hold)
		b.Report(describeHold(f, s.Version)...)
	case stepLift:
		hold(purposeLift, kuberesource.Lift)
	case stepReplace:
		checked := checkReplacement(b, f, s.Version, goesFirst, b.Ahead != nil)
		b.Report(checked.Findings...)
		drift := drain.Drift{Kube: b.Kube, Run: b.Run, Settings: b.UpgradeDrain(drain.DriftName, s.Version, s.Alarms, checked.Disrupted), GoesFirst: goesFirst}
		if goesFirst {
			b.Want(purposeReplace, plan.OneShot, drift, hold(purposeHold, kuberesource.Hold))
		} else {
			hold(purposeLift, kuberesource.Lift, b.Want(purposeReplace, plan.OneShot, drift, hold(purposeUnpin, kuberesource.Unpin)))
		}
	}
	return b.DesiredState()
}
