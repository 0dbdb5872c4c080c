package plan

import "slices"

// Stage is a part of an upgrade. Its requests start once the stage before it has ended. They are stored.
type Stage string

// The stages. See docs/reference/upgrades.md.
const (
	StageAdopt          Stage = "adopt"
	StageCatchUp        Stage = "catch_up"
	StagePrepare        Stage = "prepare"
	StageHold           Stage = "hold"
	StageControlPlane   Stage = "control_plane"
	StageSoak           Stage = "soak"
	StageAddons         Stage = "addons"
	StageNodeGroups     Stage = "node_groups"
	StageKarpenterNodes Stage = "karpenter_nodes"
	StageFargate        Stage = "fargate"
	StageLiftHold       Stage = "lift_hold"
)

var stageTitles = map[Stage]string{
	StageAdopt: "Adopt", StageCatchUp: "Catch up", StagePrepare: "Prepare add-ons and controllers", StageHold: "Hold Karpenter", StageControlPlane: "Control plane",
	StageSoak: "Soak", StageAddons: "Add-ons", StageNodeGroups: "Node groups", StageKarpenterNodes: "Karpenter's nodes", StageFargate: "Fargate pods",
	StageLiftHold: "Lift the hold",
}

// Title names a stage in a list.
func (s Stage) Title() string { return stageTitles[s] }

// Hop is a cluster's move from one minor version of Kubernetes to the next, or back. It stays the same while the cluster moves.
// From is To where the control plane was there already, and the rest has to follow.
type Hop struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Rollback bool   `json:"rollback,omitempty"`
}

// Back is the hop that undoes it.
func (h Hop) Back() Hop { return Hop{From: h.To, To: h.From, Rollback: true} }

// Stages are in the order in which they run. Nothing may be newer than the control plane, so that goes first on the way up, and late on the way back.
func (h Hop) Stages() []Stage {
	if h.Rollback {
		return []Stage{StageAdopt, StageHold, StageKarpenterNodes, StageNodeGroups, StageAddons, StageControlPlane, StageFargate, StageLiftHold}
	}
	return []Stage{
		StageAdopt, StageCatchUp, StagePrepare, StageHold, StageControlPlane, StageSoak, StageAddons, StageNodeGroups, StageKarpenterNodes, StageFargate,
	}
}

// Compare orders two stages.
func (h Hop) Compare(a, b Stage) int {
	return slices.Index(h.Stages(), a) - slices.Index(h.Stages(), b)
}

// VersionAt is the control plane's as a stage starts.
func (h Hop) VersionAt(stage Stage) string {
	if h.Compare(stage, StageControlPlane) > 0 {
		return h.To
	}
	return h.From
}

// Upgrade is what is left to do for a hop, and what stands in its way. It is stored as JSON.
type Upgrade struct {
	Hop
	Findings []Advice `json:"findings,omitempty"`
	// Requests are in the order in which they run.
	Requests []StagedRequest `json:"requests,omitempty"`
	Waits    []StageWait     `json:"waits,omitempty"`
	// Abort has the requests that may be needed to go back. They are approved with the rest.
	Abort []Proposal `json:"abort,omitempty"`
	// Holds say, in a sentence each, what an upgrade holds back on the cluster now.
	Holds []string `json:"holds,omitempty"`
	// RollbackNeeds say, in a sentence each, why a rollback would take `force` now, or why there is none.
	RollbackNeeds []string `json:"rollback_needs,omitempty"`
}

// StagedRequest is a request that an upgrade makes in a stage.
type StagedRequest struct {
	Stage Stage `json:"stage"`
	Proposal
}

// StageWait is a change that is not Fitout's to make, and without which a stage does not end.
type StageWait struct {
	Stage  Stage  `json:"stage"`
	Object string `json:"object"`
	// Message says in a sentence what its owner has to do.
	Message string `json:"message"`
}
