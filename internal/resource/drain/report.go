package drain

import (
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Report is how far pods have come in leaving some nodes. It is stored as JSON, in a step's progress.
type Report struct {
	Nodes     []NodeReport `json:"nodes"`
	PodsMoved int          `json:"pods_moved"`
	PodsLeft  int          `json:"pods_left"`
	// ReturnedTo has the old nodes in a rollback, with the pods that are on them now.
	ReturnedTo []NodeReport `json:"returned_to,omitempty"`
}

// NodeReport is one of those nodes.
type NodeReport struct {
	Name     string    `json:"name"`
	State    NodeState `json:"state"`
	PodsLeft int       `json:"pods_left"`
}

// NodeState is where a node is in a drain.
type NodeState string

// The states, in order.
const (
	NodeServing  NodeState = "serving"
	NodeCordoned NodeState = "cordoned"
	NodeDraining NodeState = "draining"
	NodeDrained  NodeState = "drained"
)

// ReportIn is nil for the progress of a step that drains nothing.
func ReportIn(progress plan.Progress) *Report {
	var report *Report
	_ = json.Unmarshal(progress.Report, &report) // Only encode writes it.
	return report
}

func (r *Report) encode() json.RawMessage {
	text, _ := json.Marshal(r) // Plain data always encodes.
	return text
}
