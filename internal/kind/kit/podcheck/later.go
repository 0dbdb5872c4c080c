package podcheck

import (
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/plan"
)

// addLater adds the warnings that the drain would have if every service that may run on its nodes had all its pods there.
// Earlier stages and rollouts move pods about, and an approval of the preview has to cover where they land.
// Blockers are left to the drain of the nodes that the pods are on now, and to the real plan.
func (d Drain) addLater(result *Result, simulated *placement.Cluster) {
	worst := d
	worst.Leaving = lo.Reject(d.Cluster.Nodes, func(node *corev1.Node, _ int) bool { return kube.IsFargate(node) })
	var possible []plan.Finding
	for _, w := range worst.moving() {
		if !w.Serves() || !slices.ContainsFunc(d.oldNodes(), w.MayRunOn) {
			continue
		}
		if found := worst.disruptionOf(w, simulated); found != nil {
			possible = append(possible, found.Finding)
			result.Disrupted = append(result.Disrupted, w.String())
		}
		possible = append(append(possible, worst.checkSurge(w)...), worst.checkEviction(w)...)
	}
	result.Disrupted = lo.Uniq(result.Disrupted)

	known := lo.SliceToMap(result.Findings, func(found plan.Finding) ([2]string, bool) { return [2]string{found.Code, found.Object}, true })
	for _, finding := range append(possible, worst.checkBudgets()...) {
		if finding.Severity == plan.SeverityWarning && !finding.Transient && !known[[2]string{finding.Code, finding.Object}] {
			finding.Message += " That holds if its pods have come to these nodes by then."
			result.Findings = append(result.Findings, finding)
		}
	}
}
