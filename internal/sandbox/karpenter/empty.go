package karpenter

import (
	"context"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type disruption struct {
	ConsolidateAfter string   `json:"consolidateAfter"`
	Budgets          []budget `json:"budgets"`
}

type budget struct {
	Nodes    string   `json:"nodes"`
	Schedule string   `json:"schedule"`
	Duration string   `json:"duration"`
	Reasons  []string `json:"reasons"`
}

// isActive reports whether a budget holds now, in real time. One whose schedule does not parse always does.
func (p *pass) isActive(b budget) bool {
	schedule, err := cron.ParseStandard("TZ=UTC " + b.Schedule)
	if err != nil {
		return true
	}
	p.wakeAt(p.now.Add(time.Minute))
	duration, _ := time.ParseDuration(b.Duration) // Without one it never holds.
	return !schedule.Next(p.now.Add(-duration)).After(p.now)
}

// emptyLifetime returns how long a node may stay empty in the sandbox's time, or false if for ever.
// It is at least a minute, which stands for the time that upstream takes to check its decision.
func (d disruption) emptyLifetime() (time.Duration, bool) {
	after, err := time.ParseDuration(d.ConsolidateAfter)
	if err != nil && d.ConsolidateAfter != "" { // "Never" does not parse.
		return 0, false
	}
	return max(after/speedUp, minute), true
}

// mayDisrupt reports whether a pool's budgets allow one more of its nodes to go, beside those that are going or not ready.
func (p *pass) mayDisrupt(pool *nodePool, reason string) bool {
	var nodes, disrupted int
	for _, claim := range p.claims {
		if claim.Labels[poolLabel] != pool.Name || !claim.Status.Conditions.isTrue(initialized) {
			continue
		}
		nodes++
		if node := p.nodeOf(claim); claim.isDeleted() || p.stateOf(claim.UID).replacing || node == nil || !isReady(node) {
			disrupted++
		}
	}
	budgets := pool.Spec.Disruption.Budgets
	if len(budgets) == 0 {
		budgets = []budget{{Nodes: "10%"}}
	}
	return !slices.ContainsFunc(budgets, func(b budget) bool {
		allowed, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(b.Nodes)), nodes, true) // One that does not parse allows none.
		return p.isActive(b) && (len(b.Reasons) == 0 || slices.Contains(b.Reasons, reason)) && disrupted >= allowed
	})
}

// isRemovable reports whether a node has only DaemonSets' pods and finished ones, and nothing asks to keep it.
func isRemovable(node *corev1.Node, pods []*corev1.Pod) bool {
	return node.Annotations[doNotDisrupt] != "true" && !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		return !hasEnded(pod) && (!comesWithNode(pod) || pod.Annotations[doNotDisrupt] == "true")
	})
}

// removeIfEmpty deletes an initialized NodeClaim whose node has been empty for long enough.
func (p *pass) removeIfEmpty(ctx context.Context, claim *nodeClaim) error {
	node, pool, state := p.nodeOf(claim), p.pools[claim.Labels[poolLabel]], p.stateOf(claim.UID)
	if node == nil || pool == nil || !claim.Status.Conditions.isTrue(initialized) {
		return nil
	}
	lifetime, limited := pool.Spec.Disruption.emptyLifetime()
	if !limited || p.nominated[claim.Name] || !isRemovable(node, p.podsOn[node.Name]) {
		state.emptySince = time.Time{}
		return nil
	}
	if state.emptySince.IsZero() {
		state.emptySince = p.now
	}
	if !p.reached(state.emptySince.Add(lifetime)) || !p.mayDisrupt(pool, "Empty") {
		return nil
	}
	return p.delete(ctx, &claim.object)
}
