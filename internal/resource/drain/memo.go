package drain

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/plan"
)

// memo holds only what the cluster cannot tell. It is stored, so its JSON names cannot change.
type memo struct {
	// Joined is set once the new nodes can take pods.
	Joined bool `json:"joined,omitempty"`
	// Batch names the nodes that are being drained, and Batches counts those that are done.
	Batch   []string `json:"batch,omitempty"`
	Batches int      `json:"batches,omitempty"`
	// Watched is set once the pods of the first node have been watched.
	Watched bool `json:"watched,omitempty"`
	Done    bool `json:"done,omitempty"`
	// Since is when it came to its present stage.
	Since time.Time `json:"since,omitzero"`
	// WatchedSince is when the present watch or soak first began, and WatchRestarts is how often it has had to begin again.
	WatchedSince  time.Time `json:"watched_since,omitzero"`
	WatchRestarts int       `json:"setbacks,omitempty"`
	// NextPoll is set only by a decision in a watch or soak.
	NextPoll *nextPoll `json:"rest,omitempty"`
	// Pausing is why it is about to stop, while it puts Deployments back as they were.
	Pausing string `json:"halting,omitempty"`

	// Pods is the most that have been seen on the old nodes.
	Pods int `json:"pods,omitempty"`
	// Baselines has each workload of which a pod has been moved, or is about to be.
	Baselines map[string]baseline `json:"touched,omitempty"`
	// Surged has the generation that a Deployment had just before it was given a second replica.
	Surged map[string]int64 `json:"surged,omitempty"`
	// Warned has the workloads for which an abort has paused, and Abandoned those that have then stopped it again.
	Warned    []string `json:"warned,omitempty"`
	Abandoned []string `json:"abandoned,omitempty"`
	// Old names the nodes that a guarded group had when its update began.
	Old []string `json:"old,omitempty"`
	// LastSurge is when a guard last gave a Deployment a second replica.
	LastSurge time.Time `json:"raised,omitzero"`

	// Opened says that a Drift has let Karpenter replace nodes, and has yet to see the last of those go.
	Opened bool `json:"opened,omitempty"`

	// Launches starts afresh with a resumed run.
	Launches launches `json:"launches,omitzero"`
	// Releasing is set once the nodes are being given back to Karpenter.
	Releasing bool `json:"releasing,omitempty"`
}

// launches are what Karpenter has been asked for. It deletes the claim of one that fails.
type launches struct {
	// Asked has those that have yet to start, by their claim's name.
	Asked  map[string]askedLaunch `json:"asked,omitempty"`
	Failed []askedLaunch          `json:"failed,omitempty"`
	// Most is how many nodes may be launched until fewer pods than PodsLeft have to move. It ends launches that do not help.
	Most     int `json:"most,omitempty"`
	PodsLeft int `json:"pods_left,omitempty"`
}

type askedLaunch struct {
	Pool string `json:"pool"`
	Zone string `json:"zone"`
	// IsRetry says that it was asked for after a launch of the pool had failed in the zone.
	IsRetry bool `json:"retry,omitempty"`
	// Seen says that its claim has existed.
	Seen bool `json:"seen,omitempty"`
	// Name and Why are set for one that has failed.
	Name string `json:"name,omitempty"`
	Why  string `json:"why,omitempty"`
}

// baseline is a workload as it was before any of its pods was moved.
type baseline struct {
	Ready int `json:"ready"`
	Size  int `json:"size"`
	// Newest is when its newest pod was made, by the cluster's clock.
	Newest time.Time `json:"newest"`
	// UnknownController says that Fitout does not know its controller, and so sees it only while it has pods.
	UnknownController bool `json:"foreign,omitempty"`
}

// memoIn is empty before the first decision.
func memoIn(progress plan.Progress) memo {
	stored := memo{Baselines: map[string]baseline{}, Surged: map[string]int64{}}
	_ = json.Unmarshal(progress.Memo, &stored) // Only WithMemo writes it.
	return stored
}

// stage names what a move or a guard is waiting for. Its timeout starts again with each. It is stored.
type stage string

const (
	// stageNone is that of a new run, and of one that has stopped and been resumed.
	stageNone stage = ""

	stageReady stage = "ready"
	stageWatch stage = "watch"
	stageSoak  stage = "soak"

	// A guard goes through these, in order.
	stageWork  stage = "work"
	stageGuard stage = "guard"
	stageRoll  stage = "roll"

	// stageSettle is that of a Drift which has stopped Karpenter again.
	stageSettle stage = "settle"
)

// joinStage starts again when the new groups are given more nodes.
func joinStage(nodes int) stage { return stage(fmt.Sprint("join ", nodes)) }

// launchStage starts again whenever one of Karpenter's nodes starts, or fails to.
func launchStage(started, failed int) stage {
	return stage(fmt.Sprintf("launch, %d started, %d failed", started, failed))
}

// driftStage starts again whenever one of Karpenter's old nodes has gone.
func driftStage(left int) stage { return stage(fmt.Sprintf("drift, %d nodes left", left)) }

// batchStage starts again whenever a pod leaves or a node is added.
func batchStage(batch, pods, nodes int) stage {
	return stage(fmt.Sprintf("batch %d, %d pods, %d new nodes", batch, pods, nodes))
}
