package karpenternodes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// runs tells whether there is a controller: one with its chart's label and a replica, or else one that has looked at a class.
func (f facts) runs() bool {
	if len(f.controllers) > 0 {
		return slices.ContainsFunc(f.controllers, func(c pools.Controller) bool { return !c.Stopped })
	}
	return slices.ContainsFunc(f.Classes, func(class *karpenter.NodeClass) bool { return len(class.Status.Conditions) > 0 })
}

// whyNotHeld is a clause about a pool on which a hold is not whole. It is empty for any other.
func (f facts) whyNotHeld(pool *karpenter.NodePool) string {
	if class := f.ClassOf(pool); class != nil {
		return cmp.Or(f.WhyUnpinnable(class), karpenter.WhyUneditable(pool))
	}
	return ""
}

// describeHold says how each pool is held.
func describeHold(f facts, version string) []plan.Finding {
	return lo.Map(f.SelfRun(), func(pool *karpenter.NodePool, _ int) plan.Finding {
		drift := lo.Ternary(karpenter.WhyUneditable(pool) == "", "gets a budget of 0 for drifted nodes", "is not edited, so its nodes get do-not-disrupt")
		images := "Its class is pinned to images of Kubernetes " + version
		if class := f.ClassOf(pool); class == nil || !class.FollowsCluster() {
			images = "Its images do not follow the control plane"
		} else if why := f.WhyUnpinnable(class); why != "" {
			images = "Its new nodes get the control plane's version, since " + why
		}
		return plan.Info("pool_held", pool.Name, "The NodePool %s %s. %s. It goes on launching nodes for pending pods.", pool.Name, drift, images).
			WithRemedy("Nothing is needed. The upgrade ends the hold, and so does an abort.")
	})
}

// checkReplacement finds what would hold up the replacement of the nodes that lack a version, and what their workloads would lose by it.
// Later is for a preview, after which nodes will come and go.
func checkReplacement(waivers podcheck.Waivers, f facts, version string, goesFirst, later bool) (result podcheck.Result) {
	open, old := drain.Outdated(f.State, f.nodes, version, goesFirst)
	if f.cluster != nil {
		leaving := old
		if later {
			leaving = old.With(lo.Map(open, func(pool *karpenter.NodePool, _ int) *corev1.Node { return standIn(pool) }))
		}
		result = podcheck.Drain{
			Name: drain.DriftName, Cluster: f.cluster, Leaving: leaving, NewNodes: &podcheck.NewNodes{Unknown: true}, Method: podcheck.GuardedDrift,
			Timeout: kit.UpgradeDrainTimeout, Later: later, Waivers: waivers,
		}.Check()
		// The nodes are told of by pool, and the budgets of a guard that was left up are the run's own.
		result.Findings = slices.DeleteFunc(result.Findings, func(finding plan.Finding) bool {
			return finding.Code == "nodes_replaced" || strings.Contains(finding.Object, "/"+drain.GuardPrefix)
		})
		result.Findings = append(result.Findings, checkPinnedPods(waivers, f.cluster, old)...)
	}
	for _, pool := range open {
		if own := karpenter.NodesIn(old, pool); len(own) > 0 {
			result.Findings = append(result.Findings, slices.Concat(checkPool(f, pool, own), checkLaunch(f, pool))...)
		}
	}
	isDown := f.cluster != nil && len(f.controllers) > 0 &&
		!slices.ContainsFunc(f.cluster.Workloads, func(w *workload.Workload) bool { return w.IsKarpenter() && w.Ready() > 0 })
	if len(old) > 0 && (isDown || !f.runs()) {
		result.Findings = append(result.Findings, waivers.Waivable(plan.Blocker("karpenter_not_running", drain.DriftName,
			"Only Karpenter can replace its nodes, and no pod of its controller is ready.").WithRemedy("Get it running first.")))
	}
	return result
}

// standIn is like a node that a pool could launch, as far as its template says.
func standIn(pool *karpenter.NodePool) *corev1.Node {
	template := pool.Spec.Template
	node := &corev1.Node{Spec: corev1.NodeSpec{Taints: template.Spec.Taints}}
	node.Name, node.Labels = "a node of "+pool.Name, map[string]string{karpenter.PoolLabel: pool.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	for _, r := range template.Spec.Requirements {
		if r.Operator == "In" {
			node.Labels[r.Key] = lo.FirstOrEmpty(r.Values)
		}
	}
	node.Labels = lo.Assign(node.Labels, template.Metadata.Labels)
	return node
}

// checkPinnedPods finds the workloads that suit only the very nodes that go.
func checkPinnedPods(waivers podcheck.Waivers, cluster *workload.Snapshot, old workload.NodeSet) (findings []plan.Finding) {
	for _, w := range cluster.Workloads {
		if !w.Moves() || !w.Serves() || !w.SelectsBy(corev1.LabelHostname) && w.Sample.Spec.NodeName == "" || len(w.ActiveOn(old)) == 0 {
			continue
		}
		suitsOne := slices.ContainsFunc(cluster.Nodes, func(node *corev1.Node) bool {
			if old.Has(node.Name) { // Its successor has another name.
				node = node.DeepCopy()
				node.Labels[corev1.LabelHostname] = "a new node"
			}
			return w.MayRunOn(node)
		})
		if !suitsOne || w.Sample.Spec.NodeName != "" {
			findings = append(findings, waivers.Waivable(plan.Blocker("cannot_schedule", w.String(), "No node would take the next pod of %s: it names a node that goes.", w).
				WithRemedy("Have it select a label of the NodePool instead.")))
		}
	}
	return findings
}

// checkPool says how fast a pool's old nodes go, and what would keep them. The run pauses for each of those, so none takes a new approval.
func checkPool(f facts, pool *karpenter.NodePool, old []*corev1.Node) []plan.Finding {
	name := pool.Name
	findings := []plan.Finding{plan.Info("nodes_replaced", name, "Karpenter replaces %s of the NodePool %s, each once its successor is ready. %s",
		english.Count(len(old), "node"), name, pools.Pace(pool.Budgets(), len(karpenter.NodesIn(f.nodes, pool)), f.now)).
		WithRemedy("For another pace, change the pool's disruption budgets.")}
	warn := func(code, why, remedy string) {
		findings = append(findings, plan.Warning(code, name, "The NodePool %s would keep old nodes, and the upgrade pause, since %s.", name, why).
			WithRemedy("%s", remedy).TransientIf(true))
	}
	if why := f.WhyNotReady(pool); why != "" {
		warn("pool_not_ready", why, "Fix that first. `kubectl describe` shows more of the pool and its class.")
	}
	usage := f.Usage(pool)
	if _, opens := pool.Budgets().NextOpening(f.now, karpenter.Drifted); !opens {
		warn("drift_held", "its budgets never let a drifted node go", "Give it disruption budgets that allow a node for the reason Drifted.")
	} else if !slices.ContainsFunc(old, func(node *corev1.Node) bool { return pool.Allows(usage, node.Status.Capacity) }) {
		warn("drift_held", "its limits leave no room for another node like them, unless their pods fit elsewhere", "Raise its limits by a node or more.")
	}
	if protected := workload.NodeSet(lo.Filter(old, func(node *corev1.Node, _ int) bool { return karpenter.IsProtected(node) })); len(protected) > 0 {
		warn("drift_blocked", fmt.Sprintf("%s is on %s", karpenter.DoNotDisrupt, english.Some(protected.Names())), "Take the annotation off when their turn comes.")
	}
	return findings
}

// checkLaunch finds what would keep a pool's new nodes from getting an address, or from joining.
func checkLaunch(f facts, pool *karpenter.NodePool) []plan.Finding {
	class := f.ClassOf(pool)
	if f.network == nil || class == nil || len(class.Status.Subnets) == 0 {
		return nil
	}
	return lo.Map(f.network.Check(pools.LaunchSettings(class.Spec, class.SubnetIDs(), class.SecurityGroupIDs())), func(finding plan.Finding, _ int) plan.Finding {
		if finding.Skipped == "" {
			finding.Remedy = fmt.Sprintf("The EC2NodeClass %s selects it. %s", class.Name, finding.Remedy)
		}
		return finding
	})
}
