package store

import (
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/plan"
)

// StringMap is a JSON object of strings.
type StringMap = map[string]string

// State is where a request is in its life cycle.
type State string

// The states of a request. docs/contribute/architecture.md draws the moves between them.
const (
	Planning         State = "planning"
	Blocked          State = "blocked"
	AwaitingApproval State = "awaiting_approval"
	Queued           State = "queued"
	Applying         State = "applying"
	Paused           State = "paused"
	Failed           State = "failed"
	Aborting         State = "aborting"
	Aborted          State = "aborted"
	Succeeded        State = "succeeded"
	Rejected         State = "rejected"
	Superseded       State = "superseded"
	Cancelled        State = "cancelled"
	Expired          State = "expired"
	Previewed        State = "previewed"
)

// States lists them all.
var States = []State{
	Planning, Blocked, AwaitingApproval, Queued, Applying, Paused, Failed, Aborting, Aborted, Succeeded, Rejected, Superseded, Cancelled, Expired, Previewed,
}

// Words is the state within a sentence.
func (s State) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

// IsApproved tells whether an unfinished request has been approved, and so may have written.
func (s State) IsApproved() bool { return s == Queued || s.IsRunning() || s.IsHalted() }

// IsRunning tells whether a request holds its cluster.
func (s State) IsRunning() bool { return s == Applying || s == Aborting }

// IsHalted tells whether a run has stopped, and can go on.
func (s State) IsHalted() bool { return s == Failed || s == Paused }

// EnablementState says how far an enablement matches its spec.
type EnablementState string

// The states. An enablement is partial from a run's first write until a request succeeds.
const (
	EnablementPending  EnablementState = "pending"
	EnablementPartial  EnablementState = "partial"
	EnablementActive   EnablementState = "active"
	EnablementRemoved  EnablementState = "removed"
	EnablementReleased EnablementState = "released"
)

// HoldsResources is false before an enablement's first write, and after its removal or release.
func (s EnablementState) HoldsResources() bool {
	return s == EnablementPartial || s == EnablementActive
}

// Drift is the result of an enablement's last check. It is stored as JSON.
type Drift struct {
	State     DriftState `json:"state"`
	CheckedAt time.Time  `json:"checked_at"`
	// Since is when a check first found the drift. It outlasts checks that could not run, and ends with one that is in sync.
	Since    *time.Time     `json:"since,omitempty"`
	Steps    []plan.Step    `json:"steps,omitempty"`
	Findings []plan.Finding `json:"findings,omitempty"`
}

// DriftState says whether the account matches an enablement's spec.
type DriftState string

// The results of a check.
const (
	InSync       DriftState = "in_sync"
	Drifted      DriftState = "drifted"
	DriftUnknown DriftState = "unknown"
)

// AssessmentState sums up an assessment.
type AssessmentState string

// The results of an assessment. It is incomplete if any check could not run, whatever the others found.
const (
	AssessedClean      AssessmentState = "clean"
	AssessedFindings   AssessmentState = "findings"
	AssessedIncomplete AssessmentState = "incomplete"
)

// RolloutState is where a parent, a rollout or an upgrade, is in its life cycle.
type RolloutState string

// The states of a rollout. A person pauses one, and a failure halts one.
const (
	RolloutPlanning         RolloutState = "planning"
	RolloutAwaitingApproval RolloutState = "awaiting_approval"
	RolloutRunning          RolloutState = "running"
	RolloutPaused           RolloutState = "paused"
	RolloutHalted           RolloutState = "halted"
	RolloutSucceeded        RolloutState = "succeeded"
	RolloutCancelled        RolloutState = "cancelled"
	// Only a parent with stages has these.
	RolloutBlocked   RolloutState = "blocked"
	RolloutPreviewed RolloutState = "previewed"
	RolloutAborting  RolloutState = "aborting"
	RolloutAborted   RolloutState = "aborted"
)

// IsFinished tells whether nothing more can happen to the parent.
func (s RolloutState) IsFinished() bool {
	return s == RolloutSucceeded || s == RolloutCancelled || s == RolloutPreviewed || s == RolloutAborted
}

// IsMoving tells whether the parent's requests may start.
func (s RolloutState) IsMoving() bool { return s == RolloutRunning || s == RolloutAborting }

// Words is the state within a sentence.
func (s RolloutState) Words() string { return State(s).Words() }

// UpgradePrefix begins the id of a parent that is an upgrade.
const UpgradePrefix = "upg"

// ParentNoun says what the parent with an id is.
func ParentNoun(id string) string {
	if strings.HasPrefix(id, UpgradePrefix+"_") {
		return "upgrade"
	}
	return "rollout"
}

// Turn is how far a parent, such as a rollout, has let one of its requests go. It is empty for a request without one.
type Turn string

// The turns, in order. One is taken once the run has started, and excused once a person has let the parent go on past its bad end.
// A preview that no longer counts is excused too.
const (
	TurnAwaited Turn = "awaited"
	TurnGiven   Turn = "given"
	TurnTaken   Turn = "taken"
	TurnExcused Turn = "excused"
)

// IsTaken tells whether the request's run has started.
func (t Turn) IsTaken() bool { return t == TurnTaken || t == TurnExcused }

// Skipped is a cluster that a rollout's selector matched, and that got no request. It is stored as JSON.
type Skipped struct {
	ClusterID   string `json:"cluster_id"`
	ClusterName string `json:"cluster_name"`
	Team        string `json:"team"`
	Why         string `json:"why"`
}

// Grant lets another team than a cluster's own ask for some kinds on it. It is stored as JSON.
type Grant struct {
	Team  string   `json:"team"`
	Kinds []string `json:"kinds"`
	// Namespaces limit the kinds that act in one. "*" is all.
	Namespaces []string `json:"namespaces,omitempty"`
}

// TokenKind says where a secret is used.
type TokenKind string

// The kinds of token.
const (
	APIToken      TokenKind = "api"
	Session       TokenKind = "session"
	PersonalToken TokenKind = "personal"
)

// DeliveryState says whether an event has reached a webhook.
type DeliveryState string

// The states of a delivery. One that has failed is not tried again unless an admin asks.
const (
	DeliveryPending   DeliveryState = "pending"
	DeliverySucceeded DeliveryState = "succeeded"
	DeliveryFailed    DeliveryState = "failed"
)
