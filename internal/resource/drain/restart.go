package drain

import (
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Restart is a Move for the Fargate pods whose kubelets lack the Version. Each new pod gets a node of its own, so nothing is cordoned.
// It leaves the pods that no controller keeps running.
type Restart Move

// Key implements plan.Resource.
func (r Restart) Key() plan.Key { return Move(r).Key() }

// Effects implements plan.EffectDeclarer.
func (Restart) Effects(plan.Step) plan.Effects { return plan.Effects{plan.RestartsNodes} }

// RestartableOn picks, of some of Fargate's nodes, those whose pod a Restart may end.
func RestartableOn(s *workload.Snapshot, nodes workload.NodeSet) workload.NodeSet {
	serving := map[string]bool{}
	for _, w := range s.Workloads {
		for _, pod := range w.Pods {
			serving[pod.Node] = w.Serves()
		}
	}
	return lo.Filter(nodes, func(node *corev1.Node, _ int) bool { return serving[node.Name] })
}

// nextRestart is to a Restart what nextMove is to a Move.
func nextRestart(s Settings, found facts, before plan.Progress) (action, *plan.Progress) {
	d := newDecider(s, found, before)
	d.from = RestartableOn(d.Snapshot, lo.Filter(d.Nodes, func(node *corev1.Node, _ int) bool {
		return kube.IsFargate(node) && kube.KubeletLead(node, s.Version) != 0
	}))
	d.memo.Pods = max(d.memo.Pods, len(d.podsOn(d.from)))
	next := firstOf(d.finishPausing, func() action { return d.refuseNewGap(d.whyGap) }, d.pauseOnAlarm, d.drainBatch, d.awaitPods, d.startBatch)
	d.memo.Done = !next.isPending()
	return next, d.progress(next, ReportIn(before))
}
