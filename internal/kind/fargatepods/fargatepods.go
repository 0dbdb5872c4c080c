// Package fargatepods is the kind by which an upgrade restarts the Fargate pods of another version. Such a pod keeps its kubelet for as
// long as it lives, and a new one gets the control plane's.
package fargatepods

import (
	"encoding/json"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

const specSchema input.Schema = "FargatePodsSpec"

// These are stored.
const (
	purposeRestart = "restart of the pods"
	drainName      = "Fargate"
)

// spec is FargatePodsSpec of api/openapi.yaml.
type spec struct {
	Version string        `json:"version"`
	Alarms  []string      `json:"alarms"`
	Waivers []plan.Waiver `json:"waivers"`
}

// Kind implements kind.Upgrader.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{Name: "fargate-pods", Title: "Fargate pods", Spec: specSchema, UpgradeOnly: true}
}

// Validate implements kind.Kind. The schema says it all.
func (Kind) Validate(json.RawMessage) input.Errors { return nil }

// build has no snapshot in a run, which heeds by itself what has changed since its plan.
func build(in kind.Input, s spec, cluster *workload.Snapshot) (plan.DesiredState, error) {
	b := &kit.Builder{Input: in, Waivers: s.Waivers}
	if s.Version != in.KubernetesVersion() {
		b.Report(plan.Blocker("control_plane_not_there", "version", "A new Fargate pod would get Kubernetes %s, and not %s.", in.KubernetesVersion(), s.Version).
			WithRemedy("Let the control plane's update end first."))
		return b.Incomplete()
	}
	var checked podcheck.Result
	if cluster != nil {
		// Until the control plane moves, any pod may be made anew with its version.
		isEarly := in.Ahead != nil && in.Ahead.LiveVersion != s.Version
		checked = checkRestart(b, cluster, fargateNodes(cluster, s.Version, func(lead int) bool { return isEarly || lead != 0 }))
	}
	b.Report(checked.Findings...)
	b.Want(purposeRestart, plan.OneShot, drain.Restart{Kube: in.Kube, Run: in.Run, Settings: b.UpgradeDrain(drainName, s.Version, s.Alarms, checked.Disrupted)})
	return b.DesiredState()
}

// fargateNodes picks them by how many minors they are ahead of a version.
func fargateNodes(cluster *workload.Snapshot, version string, keep func(lead int) bool) workload.NodeSet {
	return lo.Filter(cluster.Nodes, func(node *corev1.Node, _ int) bool {
		return kube.IsFargate(node) && keep(kube.KubeletLead(node, version))
	})
}

// checkRestart finds what would hold up the restart of the pods on some nodes, and what their workloads would lose by it.
func checkRestart(waivers podcheck.Waivers, cluster *workload.Snapshot, nodes workload.NodeSet) podcheck.Result {
	result := podcheck.Drain{
		Name: drainName, Cluster: cluster, Leaving: drain.RestartableOn(cluster, nodes), NewNodes: &podcheck.NewNodes{Unknown: true}, Method: podcheck.Move,
		Timeout: kit.UpgradeDrainTimeout, Waivers: waivers,
	}.Check()
	// No second pod comes to a Fargate node, and its name says nothing.
	result.Findings = slices.DeleteFunc(result.Findings, func(finding plan.Finding) bool {
		return finding.Code == "ignores_cordon" || finding.Code == "nodes_replaced"
	})
	return result
}
