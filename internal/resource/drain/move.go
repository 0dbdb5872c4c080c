// Package drain takes pods off the nodes of managed groups, without a gap in what they serve. A Move evicts them itself, and
// a Guard holds EKS's rolling update to the same rule, which is in rule.go.
// Where the pods go to Karpenter's pools, a Launch comes first. In an upgrade, a Drift guards Karpenter's own replacement of its nodes,
// and a Restart moves Fargate's pods.
//
// What each does next is a function of the facts, which include the time, and of its stored memo: see nextMove, nextGuard and nextLaunch.
// The result is a list of ops. All I/O is in facts*.go, which read, and in writes.go, which turns ops into the executor's writes.
package drain

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// MoveType is the type in a Move's key.
const MoveType = "kube.drain"

// Settings say what is to move, and what the approved plan allows.
type Settings struct {
	// Pool names the move.
	Pool string
	// From and To are node groups. With no To, pods go wherever there is room.
	From, To []string
	// FromPool and ToPool are the same for the nodes of one of Karpenter's pools.
	FromPool, ToPool string
	// Version is the one to which a Drift or a Restart brings the kubelets. New nodes then come as pods need them.
	Version string
	// NodePools are those of Karpenter's that launch nodes for the pods. A rollback moves the pods off those nodes again.
	NodePools []string
	// IsRollback is set for an abort, which deletes pods that are not ready, and gives up on a workload that has stopped it twice.
	IsRollback bool

	// BatchSize is 0 for a tenth of the nodes.
	BatchSize                        int
	Soak, ReadyTimeout, DrainTimeout time.Duration
	Alarms                           []string
	// Force deletes the pods that a budget has kept for DrainTimeout.
	Force bool
	// Grows adds nodes to a group of To, up to its maximum, when a pod finds no room.
	Grows bool
	// Disrupts has the workloads whose gap or loss the plan names.
	Disrupts []string
	// Itemised gives each of those a field of its own, so that a preview covers a plan with fewer.
	Itemised bool
	// Unplaced has those that need not wait for a node, since the requester has waived that.
	Unplaced []string
}

// Move drains the nodes of some groups. It is plan.OneShot. Each observation works out from the cluster what is next, so it can be stopped anywhere.
type Move struct {
	Kube *kube.Cluster
	Run  plan.Run
	Settings
}

// Key implements plan.Resource.
func (m Move) Key() plan.Key { return plan.NewKey(MoveType, m.Pool) }

// timeout is for the executor, which ends a write that keeps failing. The move keeps its own, shorter deadlines.
func (s Settings) timeout() time.Duration {
	return max(s.Soak, s.ReadyTimeout, s.DrainTimeout) + 2*time.Minute
}

func (s Settings) fields() (have, want plan.Fields) {
	have = plan.Fields{"pods_on": cmp.Or(s.FromPool, strings.Join(s.From, ", "))}
	want = plan.Fields{"pods_on": "the cluster's other nodes", "batch_size": "a tenth of the nodes", "soak": s.Soak.String()}
	if s.BatchSize > 0 {
		want["batch_size"] = strconv.Itoa(s.BatchSize)
	}
	want.SetIfAny("pods_on", cmp.Or(s.ToPool, strings.Join(s.To, ", ")))
	want.SetIfAny("alarms", strings.Join(s.Alarms, ", "))
	s.showDisrupts(want)
	if s.Force {
		want["overrides_budgets_after"] = s.DrainTimeout.String()
	}
	if s.Grows {
		want["adds_nodes"] = "if a pod finds no room, up to max_size"
	}
	if len(s.NodePools) > 0 && !s.IsRollback {
		want["adds_nodes"] = "if a pod finds no room, within the limits of " + strings.Join(s.NodePools, ", ")
		want["karpenter"] = karpenterIsHeld
	}
	return have, want
}

func (s Settings) showDisrupts(fields plan.Fields) {
	if !s.Itemised {
		fields.SetIfAny("disrupts", strings.Join(s.Disrupts, ", "))
		return
	}
	for _, name := range s.Disrupts {
		fields["disrupts."+name] = "true"
	}
}

// Effects implements plan.EffectDeclarer.
func (Move) Effects(plan.Step) plan.Effects { return plan.Effects{plan.RestartsNodes} }

// whyNotDeletable says why the emptied groups may not be deleted just now, if there is a reason.
func (d *decider) whyNotDeletable() string {
	if why := d.whyOccupied(); why != "" {
		return why
	}
	if why, _ := d.firstUnhealthy(); why != "" && !d.IsRollback { // In a rollback, nothing that is left on the new nodes could help.
		return why + "."
	}
	return d.alarm
}

func (d *decider) whyOccupied() string {
	if pods := d.podsOn(d.from); len(pods) > 0 {
		return "the pod " + pods[0].String() + " runs on it."
	}
	return ""
}
