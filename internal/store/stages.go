package store

import (
	"encoding/json"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
)

// The types of this file are stored as JSON.

// Requester is who has asked for a parent, as they were then.
type Requester struct {
	Rights     auth.Memberships `json:"rights"`
	Makers     []string         `json:"makers,omitempty"`
	PersonID   string           `json:"person_id,omitempty"`
	PersonName string           `json:"person_name,omitempty"`
	Source     auth.Source      `json:"source"`
}

// Staging is what the request of a stage has beside its spec.
type Staging struct {
	// Base is its enablement's spec from which its own was made, if there was one.
	Base json.RawMessage `json:"base,omitempty"`
	// Pins bind its plans, and do not stay in its spec.
	Pins plan.Pins `json:"pins,omitempty"`
	// Ahead is set for a preview.
	Ahead *kind.Ahead `json:"ahead,omitempty"`
	// Listed says that it has no preview, and was approved with its parent by its spec alone.
	Listed bool `json:"listed,omitempty"`
	// Aborts says that it is part of its parent's abort.
	Aborts bool `json:"aborts,omitempty"`
	// Warnings and Waivers are its parent's own. The rules see them as if they were its plan's and its spec's.
	Warnings []plan.Finding `json:"warnings,omitempty"`
	Waivers  []plan.Waiver  `json:"waivers,omitempty"`
}

// Progress is how far a cluster has come through its stages.
type Progress struct {
	// Stages are in the order in which they run.
	Stages []Stage `json:"stages,omitempty"`
	// Outlined says that its stages are known, Started that its wave has let it begin, and Done that nothing is left.
	Outlined bool `json:"outlined,omitempty"`
	Started  bool `json:"started,omitempty"`
	Done     bool `json:"done,omitempty"`
	Gate     Gate `json:"gate,omitzero"`
	// SkipsGate says that a person has let the present stage past its gate.
	SkipsGate bool `json:"skips_gate,omitempty"`
	// Added is a fingerprint of the last work that turned up on the way, so that it is not asked for again and again.
	Added string `json:"added,omitempty"`
}

// Stage is one of a cluster's.
type Stage struct {
	// Number is what its requests refer to it by. It is from 1, and says nothing of the order.
	Number int32      `json:"number"`
	Name   plan.Stage `json:"name"`
	Aborts bool       `json:"aborts,omitempty"`
	Done   bool       `json:"done,omitempty"`
	// Skipped says that an abort came before its end.
	Skipped bool `json:"skipped,omitempty"`
	// Unmade are its requests that have no preview, until their turns come.
	Unmade []Unmade `json:"unmade,omitempty"`
	// Waits say what others have to change before it ends.
	Waits      []string   `json:"waits,omitempty"`
	SoakEndsAt *time.Time `json:"soak_ends_at,omitempty"`
}

// Unmade is a request that a stage is yet to make.
type Unmade struct {
	Request plan.Proposal `json:"request"`
	Staging Staging       `json:"staging"`
}

// Gate is what the last look at a cluster has found in its way.
type Gate struct {
	// Why is empty where it was open.
	Why string `json:"why,omitempty"`
	// ClosedSince is when it was first found closed, and TroubledSince when for a cause that may not last long.
	ClosedSince   *time.Time `json:"closed_since,omitempty"`
	TroubledSince *time.Time `json:"troubled_since,omitempty"`
	LookedAt      *time.Time `json:"looked_at,omitempty"`
	// Halts says that it needs a person, and MaySkip that one could let it past.
	Halts   bool `json:"halts,omitempty"`
	MaySkip bool `json:"may_skip,omitempty"`
}

// Upgrade is what an upgrade was asked to do.
type Upgrade struct {
	To       string              `json:"to"`
	Rollback bool                `json:"rollback,omitempty"`
	Preview  bool                `json:"preview,omitempty"`
	Selector *waves.Selector     `json:"selector,omitempty"`
	Soak     string              `json:"soak"`
	Reason   string              `json:"reason,omitempty"`
	Options  kind.UpgradeOptions `json:"options"`
}

// Standing is what an upgrade has last learnt of a cluster.
type Standing struct {
	Hop plan.Hop `json:"hop"`
	// Digest covers the outline but for its requests. Blocker is the message of its first.
	Digest  string `json:"digest,omitempty"`
	Blocker string `json:"blocker,omitempty"`
	// Moved says that the control plane has the new version, or has been asked to.
	Moved         bool       `json:"moved,omitempty"`
	RollbackUntil *time.Time `json:"rollback_until,omitempty"`
	// NoRollback says why EKS will have none. Holds and RollbackNeeds are as in plan.Upgrade.
	NoRollback    string   `json:"no_rollback,omitempty"`
	RollbackNeeds []string `json:"rollback_needs,omitempty"`
	Holds         []string `json:"holds,omitempty"`
}

// Outline is all that an upgrade was to do on a cluster when it was approved.
type Outline struct {
	plan.Upgrade
	// Specs are those that the enablements of its requests had, by "kind/name".
	Specs map[string]json.RawMessage `json:"specs,omitempty"`
}
