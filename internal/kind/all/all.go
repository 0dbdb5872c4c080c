// Package all is the registry of kinds.
package all

import (
	"encoding/json"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/addon"
	"github.com/fitout-eks/fitout/internal/kind/adot"
	"github.com/fitout-eks/fitout/internal/kind/clusteraccess"
	"github.com/fitout-eks/fitout/internal/kind/controlplane"
	"github.com/fitout-eks/fitout/internal/kind/fargatepods"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/karpenternodes"
	"github.com/fitout-eks/fitout/internal/kind/karpenterpool"
	"github.com/fitout-eks/fitout/internal/kind/nodepool"
	"github.com/fitout-eks/fitout/internal/kind/workloadidentity"
)

// Kinds are those that anyone can ask for, sorted by name.
var Kinds = []kind.Kind{
	addon.Kind{},
	adot.Kind{},
	clusteraccess.Kind{},
	karpenter.Kind{},
	karpenterpool.Kind{},
	nodepool.Kind{},
	workloadidentity.Kind{},
}

// upgradeOnly are those that only an upgrade asks for.
var upgradeOnly = []kind.Kind{
	controlplane.Kind{},
	karpenternodes.Kind{},
	fargatepods.Kind{},
}

// WithUpgradeOnly lists every kind.
func WithUpgradeOnly() []kind.Kind { return slices.Concat(Kinds, upgradeOnly) }

// Named finds a kind by the name in a request. It is nil for an unknown one.
func Named(name string) kind.Kind {
	found, _ := lo.Find(WithUpgradeOnly(), func(k kind.Kind) bool { return k.Describe().Name == name })
	return found
}

// Describe gives only its name for an unknown kind, which a newer Fitout may have stored.
func Describe(name string) kind.Descriptor {
	if found := Named(name); found != nil {
		return found.Describe()
	}
	return kind.Descriptor{Name: name, Title: name}
}

// Names lists the kinds' names.
func Names() []string {
	return lo.Map(Kinds, func(k kind.Kind, _ int) string { return k.Describe().Name })
}

// DefaultName is that of an enablement whose request gives none.
func DefaultName(kindName string, spec json.RawMessage) string {
	if namer, names := Named(kindName).(kind.Namer); names {
		return namer.DefaultName(spec)
	}
	return "default"
}
