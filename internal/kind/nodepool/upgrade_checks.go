package nodepool

import (
	"cmp"
	"slices"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// trial is a pool's last request of the hop, built only for its findings. So a preflight has the very checks of a refresh,
// whoever owns the group.
type trial struct {
	pool  *poolUpgrade
	input kind.Input
	spec  spec
	facts attempt[*facts]
}

func (o *upgradeOutline) trials() (trials []*trial) {
	for _, p := range o.pools {
		if len(p.steps) == 0 {
			continue
		}
		offer := o.offerOf(p, p.specFields(), p.steps[len(p.steps)-1], o.Rollback)
		in := o.Input
		in.Name, in.Run, in.Charts = cmp.Or(offer.Name, p.base.name), plan.NoRun{}, cmp.Or(in.Charts, &helm.Sources{})
		in.Spec, in.LastSpec, in.Pins = encode(offer.Spec), encode(p.specFields()), offer.Pins
		in.Owner.Enablement = kindName + "/" + in.Name
		for _, group := range p.groups {
			in.Records = append(in.Records, plan.Record{Key: groupKey(group.name), Ownership: plan.Adopted})
			in.Owner = cmp.Or(plan.OwnerOf(group.Tags), in.Owner)
		}
		if !o.Rollback {
			cluster := *in.Cluster
			cluster.Version, in.Cluster = &o.To, &cluster
		}
		each := &trial{pool: p, input: in, spec: parseSpec(in.Spec)}
		each.spec.Waivers = withWaivers(each.spec.Waivers, o.Options.Waivers)
		if o.facts.cluster.value == nil && each.spec.Manage { // The outline has said that the pods go unchecked.
			each.spec.Manage, each.spec.Strategy, each.input.Pins = false, strategyRolling, lo.OmitByKeys(in.Pins, []string{upgradePin})
		}
		trials = append(trials, each)
	}
	return trials
}

// planOnly are the codes that describe a request, and are no news of the cluster.
var planOnly = []string{"change_rolling", "field_ignored", "version_lowered"}

func (o *upgradeOutline) check(trials []*trial) {
	for _, each := range trials {
		p, name := each.pool, each.pool.base.name
		o.Advise(kind.Offer{}, o.checkStatus(p)...)
		desired, err := plan.DesiredState{}, each.facts.err
		if err == nil {
			desired, err = build(each.input, each.spec, each.facts.value)
		}
		each.facts.value = nil
		if !o.CheckRan(name, "that the node group "+name+" can be drained and launched", err) {
			continue
		}
		for _, finding := range desired.Findings {
			isSaid := o.facts.cluster.value == nil && finding.Skipped != "" && finding.Object == "manage_kubernetes"
			if finding.Severity == plan.SeverityInfo || slices.Contains(planOnly, finding.Code) || isSaid {
				continue
			}
			o.waivers = append(o.waivers, lo.Filter(o.Options.Waivers, func(waiver plan.Waiver, _ int) bool { return waiver.Matches(finding) })...)
			if namesField(finding) {
				finding.Message = "For the node group " + name + ": " + finding.Message
			}
			o.Advise(kind.Offer{}, finding)
		}
	}
}

// namesField tells a finding that is about a field of the spec, and so does not say whose. One about a workload is the same for every group.
func namesField(finding plan.Finding) bool {
	return slices.Contains([]string{
		"ami_family", "ami_type", "disk", "image_id", "kubernetes_version", "manage_kubernetes", "release_version", "security_group_ids", "subnet_ids", "user_data",
	}, finding.Object)
}

// checkStatus finds what EKS's own state of a group, and the way in which it is changed, mean for the hop.
func (o *upgradeOutline) checkStatus(p *poolUpgrade) (findings []plan.Finding) {
	group, last := p.base, p.steps[len(p.steps)-1]
	copiesTemplate := p.spec.KeepTemplate && last.image != "" && last.image != group.image()
	isReplaced := copiesTemplate || p.spec.Strategy == strategyReplace && !o.Rollback && len(p.steps) == 1
	degraded := plan.Warning("node_group_degraded", group.name, "The node group %s is %s: %s.", group.name, group.Status, eks.DescribeHealth(group.Nodegroup))
	switch {
	case group.Status == ekstypes.NodegroupStatusUpdating:
		findings = one(plan.Info("node_group_updating", group.name, "EKS is updating the node group %s. The upgrade waits for that.", group.name).
			WithRemedy("If that update changes its image, the group's plan needs an approval of its own."))
	case group.Status == ekstypes.NodegroupStatusCreateFailed:
		degraded.Severity = plan.SeverityBlocker
		findings = one(degraded.WithRemedy("EKS cannot update it. Delete it, or make it again first."))
	case eks.RefusesUpdates(group.Nodegroup) && !isReplaced:
		degraded.Severity = plan.SeverityBlocker
		findings = one(degraded.WithRemedy("EKS updates no group with that issue. Fix it, or replace the group first.").Waivable(o.Options.Waivers))
	case group.Status == ekstypes.NodegroupStatusDegraded:
		findings = one(degraded.WithRemedy("Fix that first, or its new nodes may not start."))
	}
	switch {
	case !o.mayChange(p):
	case copiesTemplate:
		findings = append(findings, plan.Warning("template_copied", group.name,
			"The new image takes a new launch template, and that of %s is not Fitout's. So a group with a copy replaces it, with IMDSv2 and encrypted disks.",
			group.name).WithRemedy("Make sure that no pod needs IMDSv1. The hop limit stays."))
	case p.spec.Strategy == strategyReplace && o.From != o.To && len(p.back) > 0 && last.image == "":
		findings = append(findings, plan.Warning("rollback_unproven", group.name,
			"With strategy replace, %s gives way to a group that is created at %s. AWS does not say that such a group can go back.", group.name, o.To).
			WithRemedy("To be sure of a rollback, take strategy out of the pool's spec first."))
	}
	return findings
}

func isGuarded(w *workload.Workload, guard string) bool {
	return slices.ContainsFunc(w.Pods, func(pod *workload.Pod) bool {
		return slices.ContainsFunc(pod.Budgets, func(budget *workload.Budget) bool { return budget.Guard == guard })
	})
}

// hasGuard tells whether a cluster, which may be nil, has budgets of a guard.
func hasGuard(cluster *workload.Snapshot, guard string) bool {
	return cluster != nil && slices.ContainsFunc(cluster.Workloads, func(w *workload.Workload) bool { return isGuarded(w, guard) })
}

// withoutGuard is the cluster without the budgets that an earlier guard of a pool has left. It changes nothing of the given one.
func withoutGuard(cluster *workload.Snapshot, guard string) *workload.Snapshot {
	if !hasGuard(cluster, guard) {
		return cluster
	}
	bare := &workload.Snapshot{Nodes: cluster.Nodes, Namespaces: cluster.Namespaces, JobsDenied: cluster.JobsDenied}
	for _, w := range cluster.Workloads {
		if isGuarded(w, guard) {
			w = new(*w)
			w.Pods = lo.Map(w.Pods, func(pod *workload.Pod, _ int) *workload.Pod {
				pod = new(*pod)
				pod.Budgets = lo.Reject(pod.Budgets, func(budget *workload.Budget, _ int) bool { return budget.Guard == guard })
				return pod
			})
		}
		bare.Workloads = append(bare.Workloads, w)
	}
	return bare
}
