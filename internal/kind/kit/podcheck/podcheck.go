// Package podcheck finds, at plan time, what would keep pods from being drained off some nodes, placed on others, or working there.
//
// Drain covers disruption budgets, gaps in service, unfinished work, local data and placement. Credentials covers what pods get
// from their node's instance metadata and role. The package does no I/O, and knows no kind's spec.
package podcheck

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Drain describes nodes that are to be emptied, and the nodes that take their place.
type Drain struct {
	// Name is the object of the findings that are about the drain as a whole.
	Name string
	// Cluster comes from workload.ReadForPlan.
	Cluster *workload.Snapshot
	Leaving workload.NodeSet
	// StandIns are nodes like the leaving ones, for a group that has none right now. They show which idle workloads rely on it.
	StandIns []*corev1.Node
	// NewNodes is nil where the pods have to fit on the rest of the cluster.
	NewNodes *NewNodes
	// Pools are Karpenter's, from drain.ReadPools. In a Move with no NewNodes, the pods also have what these can launch.
	Pools  []*placement.Pool
	Method Method
	// Timeout is how long the run waits for a job to finish, as the requester wrote it, such as "15m".
	Timeout string
	// ForcedBy names the setting by which pods are deleted in spite of their budget. It is empty where they are not.
	ForcedBy string
	// InRun says that the plan is approved, and is being checked again as its run starts.
	InRun bool
	// Later says that this is the preview of a later stage, by when pods will have changed nodes.
	Later   bool
	Waivers Waivers
	Hints   Hints
}

// Method is how the pods leave their nodes.
type Method int

const (
	// NoEviction leaves the pods running on nodes whose labels or taints change. Only the placement of their successors is checked.
	NoEviction Method = iota
	// Move is drain.Move: Fitout evicts each pod itself.
	Move
	// GuardedRoll is a rolling update by EKS, under a drain.Guard.
	GuardedRoll
	// UnguardedRoll is a rolling update by EKS, which respects nothing but disruption budgets.
	UnguardedRoll
	// GuardedDrift is drain.Drift: Karpenter's own replacement of its nodes, under the same guard.
	GuardedDrift
)

func (m Method) isRoll() bool { return m == GuardedRoll || m == UnguardedRoll || m == GuardedDrift }

// protects tells whether Fitout has a say in when each pod goes.
func (m Method) protects() bool { return m != UnguardedRoll }

// NewNodes are the simulated nodes that replace the leaving ones.
type NewNodes struct {
	// Unknown says that they could not be simulated, so placement is not checked.
	Unknown bool
	// All are those that could still be added. The first Initial of them are there when the drain starts.
	All     []*corev1.Node
	Initial int
	// Size is how many nodes their group has once it has started, with those that have joined already.
	Size int
	// Surge is how many extra nodes EKS runs during a rolling update.
	Surge int
	// TerminatesFirst is the update strategy MINIMAL, with which EKS ends each node before it launches the next.
	TerminatesFirst bool
}

// Waivers are the blockers that a requester has accepted. A *kit.Builder is one.
type Waivers interface {
	Waives(code, object string) bool
	Waivable(plan.Finding) plan.Finding
}

// Hints are the parts of remedies that name the settings of a kind. Each may be empty.
type Hints struct {
	// These are clauses, such as "raise drain_timeout". Each says how the requester gets what the field is named after.
	GuardedRoll, Move, LongerTimeout, MoreInitialNodes, MoreNodesDuringRoll, OpenMetadata string
	// NoRoom is the remedy where the pods do not fit the new nodes, and TightFit where they only just do.
	NoRoom, TightFit string
	// Unschedulable gives the remedy for a workload that none of the new nodes suits.
	Unschedulable func(*workload.Workload) string
}

// Result is what Drain.Check finds.
type Result struct {
	Findings []plan.Finding
	// Disrupted names the workloads whose gap or lost work an approval accepts. It is for drain.Settings.Disrupts.
	Disrupted []string
	// Pods counts those that are evicted.
	Pods         int
	Destinations []Destination
}

// Check finds what would hold the drain up, and what the workloads would lose by it.
func (d Drain) Check() Result {
	simulated := simulate(d)
	placementFindings := simulated.check()
	if d.Method == NoEviction {
		return Result{Findings: placementFindings}
	}
	result := d.describe()
	result.Destinations = simulated.destinations()
	result.Findings = append(result.Findings, placementFindings...)
	for _, w := range d.moving() {
		if found := d.disruptionOf(w, simulated.cluster); found != nil {
			result.Findings = append(result.Findings, found.TransientIf(!w.Serves()))
			if found.acceptedByApproval {
				result.Disrupted = append(result.Disrupted, w.String())
			}
		}
		result.Findings = slices.Concat(result.Findings, d.checkSurge(w), d.checkEviction(w))
	}
	result.Findings = append(result.Findings, d.checkBudgets()...)
	if d.Later {
		d.addLater(&result, simulated.cluster)
	}
	return result
}

// describe lists the nodes that go and the pods that move.
func (d Drain) describe() (result Result) {
	var names []string
	for _, w := range d.moving() {
		count := len(w.ActiveOn(d.Leaving))
		result.Pods += count
		names = append(names, fmt.Sprintf("%s (%d)", w, count))
	}
	if len(d.Leaving) > 0 {
		result.Findings = append(result.Findings, plan.Info("nodes_replaced", d.Name, "The nodes that go: %s.", listSome(d.Leaving.Names())))
	}
	if result.Pods > 0 {
		result.Findings = append(result.Findings, plan.Info("pods_moved", d.Name, "The pods that move: %s.", listSome(names)))
	}
	return result
}

// running are the workloads with a pod on a leaving node, DaemonSets included.
func (d Drain) running() []*workload.Workload {
	return lo.Filter(d.Cluster.Workloads, func(w *workload.Workload, _ int) bool { return len(w.ActiveOn(d.Leaving)) > 0 })
}

// moving are the running workloads whose pods are evicted.
func (d Drain) moving() []*workload.Workload { return thoseThatMove(d.running()) }

// idle are the workloads with no pod on any node, whose next pod could be put on a leaving one.
func (d Drain) idle() []*workload.Workload {
	return lo.Filter(d.Cluster.Workloads, func(w *workload.Workload, _ int) bool {
		isScheduled := slices.ContainsFunc(w.Active(), func(p *workload.Pod) bool { return p.Node != "" })
		return w.Kind != workload.BarePod && !isScheduled && slices.ContainsFunc(d.oldNodes(), w.MayRunOn)
	})
}

func (d Drain) runningOrIdle() []*workload.Workload { return append(d.running(), d.idle()...) }

func (d Drain) oldNodes() []*corev1.Node {
	if len(d.Leaving) == 0 {
		return d.StandIns
	}
	return d.Leaving
}

func thoseThatMove(workloads []*workload.Workload) []*workload.Workload {
	return lo.Filter(workloads, func(w *workload.Workload, _ int) bool { return w.Moves() })
}
