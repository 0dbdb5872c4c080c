package karpenter

import (
	"cmp"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

const versionPin = "karpenter"

// params is all that is known of a request before anything is read.
type params struct {
	in kind.Input
	// last is the spec of the last request that succeeded.
	spec, last spec
	// version is the Karpenter version that the permissions are for. It is empty unless the enablement is enabled.
	version version
}

func newParams(in kind.Input) params {
	p := params{in: in, spec: readSpec(in.Spec), last: readSpec(in.LastSpec)}
	if p.enabled() {
		p.version = cmp.Or(version(in.Pins[versionPin]), chooseVersion(p.spec, p.kubernetesVersion(), p.lastVersion()))
	}
	return p
}

// enabled is false for a removal, and for a spec with `create: false`. Both want no resources.
func (p params) enabled() bool { return p.in.Spec != nil && p.spec.Create }

// installs tells whether Fitout itself installs the controller.
func (p params) installs() bool { return p.spec.Install != nil && p.spec.Manage }

func (p params) kubernetesVersion() version { return version(p.in.KubernetesVersion()) }

// lastVersion is the Karpenter version of the last request that succeeded.
func (p params) lastVersion() version { return version(p.in.LastPins[versionPin]) }

// kitBuilder returns an empty builder with the spec's settings.
func (p params) kitBuilder() kit.Builder {
	return kit.Builder{Input: p.in, InCluster: p.spec.InCluster, Waivers: p.spec.Waivers}
}
