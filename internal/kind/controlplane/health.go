package controlplane

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const (
	clusterUnhealthy = "cluster_unhealthy"
	subnetFull       = "subnet_full"

	// EKS takes up to so many for the new control plane, in whichever of the cluster's subnets it likes.
	addressesNeeded = 5
)

// checkHealth finds what would have EKS refuse the update, or give it up. EKS can take hours to notice a fault itself.
func (f *facts) checkHealth(hop plan.Hop, waivers []plan.Waiver) (findings []plan.Finding) {
	var reported []string
	for _, issue := range eks.ClusterIssues(f.Cluster) {
		isCured := issue.Code == ekstypes.ClusterIssueCodeUnsupportedVersion && !hop.Rollback
		isCounted := issue.Code == ekstypes.ClusterIssueCodeInsufficientFreeAddresses && len(f.freeAddresses) > 0 // The counts are newer.
		if !isCured && !isCounted {
			reported = append(reported, issue.ResourceIds...)
			findings = append(findings, plan.Blocker(clusterUnhealthy, string(issue.Code), "%s", eks.DescribeClusterIssue(issue)).
				WithRemedy("Fix what it names. EKS can take a few hours to clear an issue."))
		}
	}
	for _, broken := range f.broken {
		if !slices.Contains(reported, broken.id) {
			findings = append(findings, plan.Blocker(clusterUnhealthy, broken.id, "The cluster's %s %s %s, so EKS would give the update up.", broken.what, broken.id, broken.problem).
				WithRemedy("%s", broken.remedy))
		}
	}
	subnets := slices.Sorted(maps.Keys(f.freeAddresses))
	counts := strings.Join(lo.Map(subnets, func(id string, _ int) string { return fmt.Sprintf("%d in %s", f.freeAddresses[id], id) }), ", ")
	for _, id := range subnets {
		if f.freeAddresses[id] < addressesNeeded {
			findings = append(findings, plan.Blocker(subnetFull, id,
				"The subnet %s has too few free addresses for the new control plane. EKS needs %d in each of the cluster's subnets, and there are %s.", id, addressesNeeded, counts).
				WithRemedy("Free some, or give the cluster other subnets in the same zones with `aws eks update-cluster-config`."))
		}
	}
	return lo.Map(findings, func(finding plan.Finding, _ int) plan.Finding { return finding.Waivable(waivers) })
}

// checkAlarms does not block a rollback, which an alarm must not hold up.
func (f *facts) checkAlarms(hop plan.Hop, region string) (findings []plan.Finding) {
	for _, alarm := range f.alarms {
		switch alarm.State {
		case "":
			report := lo.Ternary(hop.Rollback, plan.Warning, plan.Blocker)
			findings = append(findings, report("alarm_not_found", alarm.Name, "There is no alarm %s in %s.", alarm.Name, region).
				WithRemedy("Correct its name in `alarms`, or take it out."))
		case watchtypes.StateValueAlarm:
			findings = append(findings, plan.Warning("alarm_not_ok", alarm.Name, "The alarm %s is in the state ALARM, which halts an upgrade at a gate.", alarm.Name).
				WithRemedy("Approve this once it is OK."))
		case watchtypes.StateValueInsufficientData:
			findings = append(findings, plan.Warning("alarm_not_ok", alarm.Name, "The alarm %s has too little data, which a gate takes for OK.", alarm.Name).
				WithRemedy("Check that it would fire."))
		}
	}
	return findings
}

// checkWayBack says whether an upgrade can be undone, or whether a rollback can be made.
func (f *facts) checkWayBack(hop plan.Hop) []plan.Finding {
	if hop.Rollback {
		return f.checkRollback(hop)
	}
	name, way := aws.ToString(f.Cluster.Name), f.WayBack(hop, f.now)
	var findings []plan.Finding
	if len(way.Refusals) > 0 {
		findings = append(findings, plan.Warning(eks.NoRollback, name, "There is no rollback from %s. %s", hop.To, strings.Join(way.Refusals, " ")).
			WithEffects(plan.Irreversible).WithRemedy("Try %s on another cluster first.%s", hop.To, f.howToExtend(hop.From)))
	} else if f.Heading() != hop.To {
		findings = append(findings, plan.Info("rollback_open", name, "EKS can take the control plane back to %s for up to 7 days.%s", hop.From, f.priceOfRollback(hop.Back())).
			WithRemedy("To go back, abort the upgrade, or after its end ask for one with `rollback`."))
	}
	if last := (plan.Hop{From: eks.MinorAfter(hop.From, -1), To: hop.From}); f.Heading() != hop.To {
		if until := f.WayBack(last, f.now).Until; !until.IsZero() {
			findings = append(findings, plan.Warning("gives_up_rollback", name,
				"The cluster can go back to %s until %s. This upgrade gives that up, since EKS goes back one minor only.", last.From, eks.FormatTime(until)).
				WithRemedy("Wait until you are sure of %s.", hop.From))
		}
	}
	return findings
}

func (f *facts) checkRollback(hop plan.Hop) []plan.Finding {
	name, way := aws.ToString(f.Cluster.Name), f.WayBack(plan.Hop{From: hop.To, To: hop.From}, f.now)
	if len(way.Refusals) > 0 {
		return []plan.Finding{plan.Blocker(eks.NoRollback, name, "EKS will not take the cluster back to %s, even by force. %s", hop.To, strings.Join(way.Refusals, " ")).
			WithRemedy("Fix the fault on %s.%s", hop.From, f.howToExtend(hop.To))}
	}
	findings := []plan.Finding{plan.Info("rollback_open", name,
		"The control plane's rollback has to start by %s. It undoes nothing in etcd, in workloads or on volumes.", eks.FormatTime(way.Until)).
		WithRemedy("Leave time for the nodes and add-ons, which go back first.")}
	if price := f.priceOfRollback(hop); price != "" {
		findings = append(findings, plan.Warning("rollback_costs", name, "%s", strings.TrimSpace(price)).WithRemedy("Upgrade again once the fault is fixed."))
	}
	return findings
}

// priceOfRollback is a sentence after a space, or nothing where the price stays.
func (f *facts) priceOfRollback(back plan.Hop) string {
	newer, _ := f.Versions.Find(back.From)
	if older, _ := f.Versions.Find(back.To); !older.IsExtended() || newer.IsExtended() {
		return ""
	}
	return fmt.Sprintf(" Kubernetes %s is in extended support, so going back costs $365 more a month at AWS's list price.", back.To)
}

// howToExtend is a sentence after a space, or nothing where the upgrade policy is not in the way.
func (f *facts) howToExtend(older string) string {
	if version, _ := f.Versions.Find(older); !version.IsExtended() || lo.FromPtr(f.Cluster.UpgradePolicy).SupportType != ekstypes.SupportTypeStandard {
		return ""
	}
	return " While the cluster's version is in standard support, `aws eks update-cluster-config --upgrade-policy supportType=EXTENDED` changes the policy."
}
