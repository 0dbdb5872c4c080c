package drain

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// memo holds only what the cluster cannot tell. It is stored, so its field names are a format.
type memo struct {
	Joined bool `json:"joined,omitempty"`
	// Batch names the nodes that are being drained, and Batches counts those that are done.
	Batch   []string `json:"batch,omitempty"`
	Batches int      `json:"batches,omitempty"`
	Watched bool     `json:"watched,omitempty"`
	Done    bool     `json:"done,omitempty"`
	// Since is when it came to its present stage.
	Since time.Time `json:"since,omitzero"`
	// WatchedSince is when the present watch or soak first began, and Setbacks is how often it has had to begin again.
	WatchedSince time.Time `json:"watched_since,omitzero"`
	Setbacks     int       `json:"setbacks,omitempty"`
	// Rest is set by a look in a watch or soak, and by no other.
	Rest *rest `json:"rest,omitempty"`
	// Halting is why it is about to stop, while it puts Deployments back as they were.
	Halting string `json:"halting,omitempty"`

	Pods    int                `json:"pods,omitempty"`
	Touched map[string]touched `json:"touched,omitempty"`
	// Surged has the generation that a Deployment had just before it was given a second replica.
	Surged map[string]int64 `json:"surged,omitempty"`
	// Warned has the workloads for which an abort has paused, and Abandoned those that have then stopped it again.
	Warned    []string `json:"warned,omitempty"`
	Abandoned []string `json:"abandoned,omitempty"`
	// Old names the nodes that a guarded group had when its update began.
	Old []string `json:"old,omitempty"`
	// Raised is when a guard last gave a Deployment a second replica.
	Raised time.Time `json:"raised,omitzero"`
}

// touched is a workload as it was before any of its pods was moved.
type touched struct {
	Ready int `json:"ready"`
	Size  int `json:"size"`
	// Newest is when its newest pod was made, by the cluster's clock.
	Newest time.Time `json:"newest"`
	// Foreign says that Fitout does not know its controller, and so sees it only while it has pods.
	Foreign bool `json:"foreign,omitempty"`
}

// look is one decision in the making. It changes its memo, which is stored before the writes that it leads to.
// It also changes its snapshot, in which a pod that it has decided to end counts as ending.
type look struct {
	Settings
	facts
	memo     memo
	stage    string
	from, to workload.NodeSet
	// guardBudgets are those that a Guard of the pool has made.
	guardBudgets []*workload.Budget
	// guards is set in a Guard's look.
	guards bool
	// cordoning is set where the look leads to cordons.
	cordoning bool
	// placed is made on first use.
	placed *placement.Cluster
}

func newLook(s Settings, found facts, before plan.Progress) *look {
	l := &look{Settings: s, facts: found, stage: before.Stage, memo: memo{Touched: map[string]touched{}, Surged: map[string]int64{}}}
	_ = json.Unmarshal(before.Memo, &l.memo) // There is none before the first look.
	l.memo.Rest = nil
	if l.stage == "" { // The run has been stopped, and a person has had it go on.
		l.endWatch()
	}
	l.from, l.to, l.guardBudgets = l.NodesOf(s.From...), l.NodesOf(s.To...), l.TakeGuardBudgets(GuardName(s.Pool))
	return l
}

// placement has the old nodes closed, and the room of pending pods taken.
func (l *look) placement() *placement.Cluster {
	if l.placed == nil {
		l.placed = placement.New(l.Snapshot, l.from, nil)
		l.placed.PlacePending()
	}
	return l.placed
}

// movingOn lists the workloads that have yet to leave some nodes.
func (l *look) movingOn(nodes workload.NodeSet) []*workload.Workload {
	return lo.Filter(l.Workloads, func(w *workload.Workload, _ int) bool {
		return w.Moves() && slices.ContainsFunc(w.Pods, nodes.Runs) && !slices.Contains(l.memo.Abandoned, w.String())
	})
}

// podsOn lists their pods there.
func (l *look) podsOn(nodes workload.NodeSet) (pods []*workload.Pod) {
	for _, w := range l.movingOn(nodes) {
		pods = append(pods, w.Where(nodes.Runs)...)
	}
	return pods
}

// enter returns how long the move has been at a stage.
func (l *look) enter(stage string) time.Duration {
	if l.stage != stage {
		l.stage, l.memo.Since = stage, l.now
	}
	return l.now.Sub(l.memo.Since)
}

// action is what a look leads to. The zero action says that nothing is left to do.
type action struct {
	ops     []op
	waiting string
	halt    plan.Halt
	// stale is a blocker, for which the request is planned and approved again.
	stale  *plan.Finding
	midWay bool
}

func (a action) isAny() bool { return len(a.ops) > 0 || a.waiting != "" }

// firstOf takes the first phase that has something to do.
func firstOf(phases ...func() action) action {
	for _, phase := range phases {
		if next := phase(); next.isAny() {
			return next
		}
	}
	return action{}
}
