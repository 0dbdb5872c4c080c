package store

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Unfinished is what a run has left half done. It is stored as JSON.
type Unfinished struct {
	// RequestID is that run's request, and State is that request's.
	RequestID string `json:"request_id"`
	State     State  `json:"state"`
	// Changed has what runs have written since a request for the enablement last succeeded.
	Changed []Written `json:"changed,omitempty"`
	Undo    Undo      `json:"undo,omitempty"`
	// Left is what steps of many writes have left, such as cordoned nodes, in whole sentences.
	Left string `json:"left"`
	// RollingBack says that the request has been aborted, and so leaves the rest of its rollback.
	RollingBack bool `json:"goes_back,omitempty"`
	// PlanID is the plan whose rollback is still open, or 0.
	PlanID int64 `json:"plan_id,omitempty"`
	// RollbackSpec is that of a new request which goes back, where there is one.
	RollbackSpec json.RawMessage `json:"spec_back,omitempty"`
}

// Undo is the request that puts back what is Changed. It is empty where none surely would.
type Undo string

// An enablement that has never been applied has no last spec.
const (
	UndoByLastSpec Undo = "last_spec"
	UndoByRemoval  Undo = "removal"
)

// Written is a resource that a run has written.
type Written struct {
	Key     plan.Key `json:"key"`
	Purpose string   `json:"purpose"`
	// Unsure says that no write to it was answered.
	Unsure bool `json:"unsure,omitempty"`
}

// HasEnded tells that its request cannot go on, so that it takes a new one to finish or undo it.
func (u Unfinished) HasEnded() bool {
	return u.State == Cancelled || u.State == Rejected || u.State == Superseded
}

// AddChanged adds resources to Changed, each once.
func (u *Unfinished) AddChanged(more ...Written) {
	for _, written := range more {
		if i := slices.IndexFunc(u.Changed, func(known Written) bool { return known.Key == written.Key }); i < 0 {
			u.Changed = append(u.Changed, written)
		} else if !written.Unsure {
			u.Changed[i].Unsure = false
		}
	}
}

// Describe says all that is left, in whole sentences.
func (u Unfinished) Describe() string {
	unsure, sure := lo.FilterReject(u.Changed, func(written Written, _ int) bool { return written.Unsure })
	sentence := func(start string, resources []Written) string {
		if len(resources) == 0 {
			return ""
		}
		return start + english.Some(lo.Map(resources, func(w Written, _ int) string { return w.Purpose + " " + w.Key.Name() })) + "."
	}
	return strings.Join(lo.Compact([]string{sentence("Already changed: ", sure), sentence("Perhaps changed: ", unsure), u.Left}), " ")
}
