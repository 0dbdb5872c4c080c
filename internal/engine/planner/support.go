package planner

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const supportSubject = "the support of its Kubernetes version"

// SupportTerms takes from EKS's versions what bears on a cluster. It is nil where there are none, as after a read that failed.
func SupportTerms(live *ekstypes.Cluster, versions eks.KubernetesVersions, now time.Time) *support.Terms {
	if len(versions) == 0 {
		return nil
	}
	place, _ := cloud.PlaceOf(aws.ToString(live.Arn)) // With no partition there is no price.
	terms := &support.Terms{
		ReadAt: now, Version: aws.ToString(live.Version), Partition: place.Partition, Dates: map[string]support.Dates{},
		AutoUpgrades: live.UpgradePolicy != nil && live.UpgradePolicy.SupportType == ekstypes.SupportTypeStandard,
	}
	for _, name := range []string{eks.MinorAfter(terms.Version, -1), terms.Version, eks.MinorAfter(terms.Version, 1)} {
		if version, listed := versions.Find(name); listed {
			terms.Dates[name] = support.Dates{StandardEndsAt: version.StandardEndsAt, ExtendedEndsAt: version.ExtendedEndsAt, Ended: !version.IsOffered()}
		} else if name != "" && kit.Version(name).Before(kit.Version(versions[0].Name)) {
			terms.Dates[name] = support.Dates{Ended: true}
		}
	}
	return terms
}

// assessSupport also gives what it has read. A role that may not read the dates leaves the assessment complete, but not clean.
func (a Assessment) assessSupport(ctx context.Context) (advice []plan.Advice, terms *support.Terms) {
	advice = collect(ctx, &kind.Assessment{Input: a.Input}, supportSubject, func(ctx context.Context, found *kind.Assessment) {
		version := found.KubernetesVersion()
		versions, err := eks.ReadKubernetesVersions(ctx, found.AWS)
		if cloud.IsDenied(err) {
			found.Advise(kind.Offer{}, plan.Warning("support_unknown", version, "Fitout may not read when the support of Kubernetes %s ends, or what it costs.", version).
				WithRemedy("Allow eks:DescribeClusterVersions on * for the role that reads the cluster."))
		} else if found.CheckRan("", supportSubject, err) {
			now := time.Now()
			terms = SupportTerms(found.Cluster, versions, now)
			found.Advise(kind.Offer{}, checkSupport(a.Cluster.Name, version, terms.Standing(version, now))...)
		}
	})
	return advice, terms
}

// checkSupport has at most one finding, the most pressing.
func checkSupport(cluster, version string, standing *support.Standing) []plan.Finding {
	if standing == nil {
		return []plan.Finding{plan.Warning("support_unknown", version, "EKS lists no support dates for Kubernetes %s.", version).
			WithRemedy("Look them up in EKS's release calendar.")}
	}
	const leftBehind = "AWS upgrades the control plane unannounced, and leaves the node groups and add-ons behind"
	price := "several times the standard price"
	if standing.Priced {
		price = fmt.Sprintf("$%d a month more", support.ExtraMonthlyUSD)
	}
	var finding plan.Finding
	standardEnd, extendedEnd := support.Day(standing.StandardEndsAt), support.Day(standing.ExtendedEndsAt)
	switch {
	case standing.Status == support.Unsupported:
		finding = plan.Warning("forced_upgrade", version, "EKS no longer supports Kubernetes %s. At any time now, %s.", version, leftBehind)
	case standing.AutoUpgrades && standing.IsNear(standing.StandardEndsAt):
		finding = plan.Warning("forced_upgrade", version,
			"The cluster's upgrade policy is STANDARD. From %s, the end of standard support for Kubernetes %s, %s.", standardEnd, version, leftBehind)
	case standing.IsNear(standing.ExtendedEndsAt):
		finding = plan.Warning("forced_upgrade", version,
			"Extended support for Kubernetes %s costs %s, and ends on %s. Then %s. That has no rollback.", version, price, extendedEnd, leftBehind)
	case standing.Status == support.Extended:
		finding = plan.Warning("extended_support", version, "Kubernetes %s has been in extended support since %s, which costs %s.", version, standardEnd, price)
	case standing.IsNear(standing.StandardEndsAt):
		finding = plan.Warning("support_ending", version, "Standard support for Kubernetes %s ends on %s. From then on the cluster costs %s.", version, standardEnd, price)
	default:
		return nil
	}
	return []plan.Finding{finding.WithRemedy("Upgrade it. `fitout upgrade check %[1]s` says what stands in the way, and `fitout upgrade create %[1]s --to %s` asks for it.",
		cluster, eks.MinorAfter(version, 1))}
}
