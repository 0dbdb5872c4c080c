package nodepool

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// A plan simulates no more nodes than this, however large the group may grow.
const maxSimulatedNodes = 1000

// podChecks are what the package podcheck finds of a change.
type podChecks struct {
	podcheck.Result
	// nodes counts those that go.
	nodes int
}

// checksPods tells whether the cluster's pods are read and checked.
func checksPods(c *change) bool { return c.isCheckable() && c.spec.Manage && affectsPods(c) }

// checksCredentials tells whether the pods go to nodes that may differ in their metadata options or their role.
func checksCredentials(c *change) bool {
	return checksPods(c) && c.restartsNodes() && c.class >= rolling && c.pool.base != nil
}

func affectsPods(c *change) bool { return c.restartsNodes() || narrowsScheduling(c) }

// narrowsScheduling tells whether a pod that runs on the group now might not be put there again.
func narrowsScheduling(c *change) bool {
	old, want := c.pool.old, c.want
	losesLabel := slices.ContainsFunc(plan.Diff(old.Labels.Set, want.Labels.Set), func(label plan.Change) bool { return label.Before != nil })
	gainsTaint := slices.ContainsFunc(plan.Diff(old.Taints.Set, want.Taints.Set), func(taint plan.Change) bool { return taint.After != nil })
	return c.class == inPlace && (losesLabel || gainsTaint)
}

func checkPods(c *change, f *facts) podChecks {
	if !c.spec.Manage {
		return podChecks{Result: podcheck.Result{Findings: checkUnseenPods(c)}}
	}
	if !checksPods(c) {
		return podChecks{}
	}
	pods := drainOf(c, f)
	result := pods.Check()
	if checksCredentials(c) {
		if f.podIdentityDenied {
			result.Findings = append(result.Findings, pods.PodIdentityDenied(c.want.RoleARN))
		}
		result.Findings = append(result.Findings, credentialsOf(c, f, pods).Check()...)
	}
	result.Findings = append(result.Findings, checkDestinations(c, f, pods, result.Destinations)...)
	return podChecks{Result: result, nodes: len(pods.Leaving)}
}

// checkUnseenPods stands in for the checks, where the spec keeps Fitout out of the cluster.
func checkUnseenPods(c *change) (findings []plan.Finding) {
	if c.class == rolling && c.spec.Strategy != strategyRolling && c.pool.base.size() > 0 {
		findings = append(findings, plan.Blocker("needs_kubernetes", "manage_kubernetes",
			"This restarts the group's nodes, and keeping their pods serving takes the cluster's Kubernetes API.").
			WithRemedy("Set manage_kubernetes to true. Or set strategy to rolling, which leaves the pods to EKS and their disruption budgets."))
	}
	if affectsPods(c) {
		findings = append(findings, plan.Skipped("manage_kubernetes", "the pods' credentials, budgets and placement", kit.KubernetesNotManaged).
			WithRemedy("Check them yourself, or set manage_kubernetes to true."))
	}
	return findings
}

// drainOf describes a change in the terms of the package podcheck.
func drainOf(c *change, f *facts) podcheck.Drain {
	d := podcheck.Drain{
		Name: c.Name, Cluster: f.cluster, Leaving: f.cluster.NodesOf(c.target), Pools: f.nodePools,
		Timeout: string(c.spec.DrainTimeout), InRun: c.Run.InProgress(), Later: c.Ahead != nil, Waivers: &c.Builder,
	}
	switch {
	case c.move != nil:
		d.Method, d.Cluster, d.Leaving = podcheck.Move, withTargetReopened(c, f.cluster), f.cluster.NodesOf(c.move.from...)
	case c.class == rolling && c.guarded:
		d.Method = podcheck.GuardedRoll
	case c.class == rolling:
		d.Method = podcheck.UnguardedRoll
	}
	if c.spec.Force {
		d.ForcedBy = "force_evictions"
	}
	if !c.isRemoval() {
		d.NewNodes, d.StandIns = simulateNodes(c, f, d.Cluster, d.Leaving)
	}
	d.Hints = hintsFor(c, f, d)
	return d
}

// withTargetReopened is the cluster with the nodes that the pods go to as they will be by then. A new node that is still empty
// may yet be waiting for its agents, so it is left out, and a simulated one stands for it.
func withTargetReopened(c *change, cluster *workload.Snapshot) *workload.Snapshot {
	occupied := sets.New[string]()
	for _, w := range cluster.Workloads {
		for _, pod := range w.Pods {
			if w.Moves() {
				occupied.Insert(pod.Node)
			}
		}
	}
	reopened := workload.Snapshot{Workloads: cluster.Workloads, Namespaces: cluster.Namespaces, JobsDenied: cluster.JobsDenied}
	for _, node := range cluster.Nodes {
		switch {
		case c.target == "" || node.Labels[workload.GroupLabel] != c.target:
			reopened.Nodes = append(reopened.Nodes, node)
		case occupied.Has(node.Name) || !c.makesGroup():
			reopened.Nodes = append(reopened.Nodes, drain.Uncordoned(node))
		}
	}
	return &reopened
}

// simulateNodes gives the nodes that the target could still gain and, where no node is leaving, some that the base would launch.
func simulateNodes(c *change, f *facts, cluster *workload.Snapshot, leaving workload.NodeSet) (_ *podcheck.NewNodes, standIns []*corev1.Node) {
	// Other checks report instance types and subnets that the region does not know.
	if len(f.instanceTypes) == 0 || f.network == nil || len(f.network.Zones(c.want.Subnets)) == 0 {
		return &podcheck.NewNodes{Unknown: true}, nil
	}
	model := nodeModel{
		shape: c.want.shape, group: c.target, region: c.AWS.Region, zones: f.network.Zones(c.want.Subnets), size: int(c.startSize()),
		old: leaving, oldShape: c.pool.old, cluster: cluster,
	}
	for _, name := range c.want.InstanceTypes {
		if info, known := f.instanceTypes[name]; known {
			model.types = append(model.types, info)
		}
	}
	if len(leaving) == 0 && c.pool.base != nil {
		before := model
		before.shape, before.group = c.pool.old, c.pool.base.name
		standIns = before.nodes(len(model.zones))
	}

	size, joined := model.size, 0
	if c.move != nil {
		joined = lo.CountBy(cluster.NodesOf(c.target), placement.TakesPods)
		if target := c.pool.group(c.target); target != nil {
			size = int(target.size()) // The autoscaler may have changed it since it was made.
		}
	}
	all := model.nodes(max(min(int(c.want.Max), maxSimulatedNodes)-joined, 0))
	return &podcheck.NewNodes{
		All: all, Initial: min(len(all), max(size-joined, 0)), Size: int(c.sizeAfterwards()),
		Surge: int(c.extraNodes(f.network)), TerminatesFirst: c.terminatesFirst(),
	}, standIns
}

func credentialsOf(c *change, f *facts, pods podcheck.Drain) podcheck.Credentials {
	base, oldRole := c.pool.base, f.oldRole
	oldRole.ARN = base.roleARN()
	return podcheck.Credentials{
		Drain: pods, AWS: c.AWS.Place, ClusterName: c.AWS.Cluster, VPC: aws.ToString(c.Cluster.ResourcesVpcConfig.VpcId),
		MetadataWasOpen: slices.ContainsFunc(f.oldInstances, isMetadataOpen) || isMetadataOpen(nextInstance(base, f.oldInstances)),
		BlocksMetadata:  c.spec.HopLimit == 1 && !c.spec.KeepTemplate,
		OldRole:         oldRole, NewRoleARN: c.want.RoleARN,
		AccountsWithRole: f.accountsWithRole, ConfigMaps: f.configMaps, AccountPermissions: f.accountPermissions,
	}
}
