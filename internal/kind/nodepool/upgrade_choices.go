package nodepool

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

const (
	// upgradePin has the upgradeChoices. The upgrade gives it to the request, and the plan hands it on to the run.
	upgradePin = "upgrade"
	// secondRollPin tells a run that its plan has found nodes of another version than their group.
	secondRollPin = "rolls again"
)

// upgradeChoices say how an upgrade wants one request done. They are stored as JSON in a pin, and so stay out of the spec.
type upgradeChoices struct {
	// Guarded asks for a guarded update, whatever the spec's strategy.
	Guarded bool `json:"guarded,omitempty"`
	// Alarms pause the run, beside the spec's own.
	Alarms []string `json:"alarms,omitempty"`
	// GoesBack is set in a rollback, which heeds no alarm: that is what people go back for.
	GoesBack bool `json:"goes_back,omitempty"`
	// Reversible says that the hop in the other direction would undo it.
	Reversible bool `json:"reversible,omitempty"`
	// Kubelets is the minor that every node should have, where the upgrade has seen one that has not, though its group has.
	Kubelets string `json:"kubelets,omitempty"`
}

func (c upgradeChoices) pins() plan.Pins {
	text, _ := json.Marshal(c) // Plain data always encodes.
	return plan.Pins{upgradePin: string(text)}
}

// takeUpgradeChoices lays them over the spec, if the request has any.
func (r *request) takeUpgradeChoices() {
	text := r.Pins[upgradePin]
	if json.Unmarshal([]byte(text), &r.upgrade) != nil {
		return
	}
	r.SetPin(upgradePin, text)
	r.spec.Alarms = sortedSet(r.spec.Alarms, r.upgrade.Alarms)
	if r.upgrade.GoesBack {
		r.spec.Alarms = nil
	}
	if r.upgrade.Guarded {
		r.spec.Strategy = strategyGuarded
	}
}

func (r *request) isReversible() bool { return r.upgrade != nil && r.upgrade.Reversible }

// followsAdoption tells a preview whose group an earlier stage adopts. By its turn the group is the pool's, and the request has no `adopt`.
func (r *request) followsAdoption() bool {
	return r.Ahead != nil && slices.ContainsFunc(r.Ahead.Earlier, func(earlier plan.Proposal) bool {
		return earlier.Adopt && earlier.Kind == kindName && earlier.Name == r.Name
	})
}

func (r *request) looksAtKubelets() bool {
	return r.upgrade != nil && r.upgrade.Kubelets != "" && r.spec.Manage && !r.Run.InProgress()
}

// needsSecondRoll finds the nodes that a failed update has left in a group, which EKS shows with its old settings.
func needsSecondRoll(r *request, p *pool, f *facts) bool {
	isDue := r.Run.InProgress() && r.Pins[secondRollPin] != ""
	if r.looksAtKubelets() && p.base != nil {
		isDue = slices.ContainsFunc(f.cluster.NodesOf(p.base.name), func(node *corev1.Node) bool { return kubeletOf(node) != r.upgrade.Kubelets })
	}
	if isDue {
		r.SetPin(secondRollPin, "due")
	}
	return isDue
}

func kubeletOf(node *corev1.Node) string {
	return string(kit.Version(node.Status.NodeInfo.KubeletVersion).Minor())
}
