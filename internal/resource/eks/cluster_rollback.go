package eks

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

// RollbackWindow is for how long EKS takes a control plane back. It counts from the upgrade's end, which it does not tell,
// so Fitout counts from the start.
const RollbackWindow = 7 * 24 * time.Hour

// NoRollback is the code of the finding that EKS will not take a hop back, even by force.
const NoRollback = "no_rollback"

// WayBack is whether EKS would undo a hop, and until when.
type WayBack struct {
	// UpgradedAt is when the hop's update was created. It is zero until then.
	UpgradedAt time.Time
	// Until is zero until the update is created, and where there is a refusal.
	Until time.Time
	// Refusals are the reasons against it that force does not lift, in a sentence each.
	Refusals []string
}

// ClusterHistory is what decides whether a cluster can move.
type ClusterHistory struct {
	Cluster  *types.Cluster
	Updates  ClusterUpdates
	Versions KubernetesVersions
}

// ReadClusterHistory reads the cluster after its updates, and past any cache, so that an update which ends meanwhile is not missed.
func ReadClusterHistory(ctx context.Context, target cloud.Target) (history ClusterHistory, err error) {
	if history.Updates, history.Cluster, err = readUpdatesThenCluster(ctx, target); err == nil {
		history.Versions, err = ReadKubernetesVersions(ctx, target)
	}
	return history, err
}

func readUpdatesThenCluster(ctx context.Context, target cloud.Target, ended ...string) (ClusterUpdates, *types.Cluster, error) {
	updates, err := ReadClusterUpdates(ctx, target, ended...)
	if err != nil {
		return nil, nil, err
	}
	answer, err := target.EKS.DescribeCluster(cloud.WithReadCache(ctx), &sdk.DescribeClusterInput{Name: &target.Cluster})
	if err != nil {
		return nil, nil, fmt.Errorf("describing the cluster: %w", err)
	}
	return updates, answer.Cluster, nil
}

// ReadWayBack is WayBack as of now.
func ReadWayBack(ctx context.Context, target cloud.Target, upgrade plan.Hop) (WayBack, error) {
	history, err := ReadClusterHistory(ctx, target)
	if err != nil {
		return WayBack{}, err
	}
	return history.WayBack(upgrade, time.Now()), nil
}

// Heading is the version that the cluster has once what is under way has succeeded.
func (h ClusterHistory) Heading() string { return h.Updates.Heading(h.Cluster) }

// WayBack judges the rollback of a hop upwards, which has been made or is yet to be.
// Whether the cluster uses a feature of EKS that the older version lacks, only EKS can tell.
func (h ClusterHistory) WayBack(upgrade plan.Hop, now time.Time) (way WayBack) {
	refuse := func(format string, args ...any) { way.Refusals = append(way.Refusals, fmt.Sprintf(format, args...)) }
	if upgrade.From == upgrade.To {
		upgrade.From = MinorAfter(upgrade.To, -1)
	}
	switch move, moved := h.Updates.LastMove(); {
	case h.Heading() == upgrade.From:
	case h.Heading() != upgrade.To:
		refuse("The cluster has moved on to %s, and EKS goes back one minor only.", h.Heading())
	case !moved || move.Version() != upgrade.To:
		refuse("The cluster was created at %s, and EKS undoes only an upgrade.", upgrade.To)
	case move.Type == types.UpdateTypeVersionRollback:
		refuse("The cluster came to %s by a rollback, and EKS undoes only an upgrade.", upgrade.To)
	default:
		way.UpgradedAt = aws.ToTime(move.CreatedAt)
		if way.Until = way.UpgradedAt.Add(RollbackWindow); now.After(way.Until) {
			refuse("The 7 days in which EKS undoes the upgrade to %s ended on %s.", upgrade.To, FormatTime(way.Until))
		}
	}

	older, listed := h.Versions.Find(upgrade.From)
	staysInStandard := lo.FromPtr(h.Cluster.UpgradePolicy).SupportType == types.SupportTypeStandard
	switch {
	case !listed || !older.IsOffered():
		refuse("EKS no longer supports Kubernetes %s.", upgrade.From)
	case older.IsExtended() && staysInStandard:
		refuse("Kubernetes %s is in extended support, and the cluster's upgrade policy is STANDARD, not EXTENDED.", upgrade.From)
	}
	if ends := lo.Ternary(staysInStandard, older.StandardEndsAt, older.ExtendedEndsAt); !ends.IsZero() && ends.Before(way.Until) {
		way.Until = ends
	}
	if len(way.Refusals) > 0 {
		way.Until = time.Time{}
	}
	return way
}

// FormatTime is for a time within a sentence.
func FormatTime(at time.Time) string { return at.UTC().Format("2006-01-02 at 15:04 UTC") }
