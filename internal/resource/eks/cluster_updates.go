package eks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// ClusterUpdate is an update of the cluster itself. EKS does not say who has asked for it, or when it ended.
type ClusterUpdate struct{ types.Update }

// ID is EKS's.
func (u ClusterUpdate) ID() string { return aws.ToString(u.Id) }

// Version is the one that it moves the cluster to. It is empty for an update of anything else.
func (u ClusterUpdate) Version() string {
	param, _ := lo.Find(u.Params, func(param types.UpdateParam) bool { return param.Type == types.UpdateParamTypeVersion })
	return aws.ToString(param.Value)
}

// IsRunning tells that it has not ended.
func (u ClusterUpdate) IsRunning() bool { return u.Status == types.UpdateStatusInProgress }

// HasFailed tells that it has ended, and changed nothing.
func (u ClusterUpdate) HasFailed() bool {
	return u.Status == types.UpdateStatusFailed || u.Status == types.UpdateStatusCancelled
}

// String names it within a sentence.
func (u ClusterUpdate) String() string {
	if version := u.Version(); version != "" {
		return fmt.Sprintf("the update %s to Kubernetes %s", u.ID(), version)
	}
	return fmt.Sprintf("the update %s (%s)", u.ID(), u.Type)
}

// describeFailure has EKS's errors, with what they are about.
func (u ClusterUpdate) describeFailure() string {
	text := fmt.Sprintf("EKS has ended %s as %s", u, u.Status)
	for _, cause := range u.Errors {
		text += fmt.Sprintf(", with %s: %s", cause.ErrorCode, strings.TrimSuffix(aws.ToString(cause.ErrorMessage), "."))
		if len(cause.ResourceIds) > 0 {
			text += " (" + strings.Join(cause.ResourceIds, ", ") + ")"
		}
	}
	return text + "."
}

// ClusterUpdates have the newest first.
type ClusterUpdates []ClusterUpdate

// ReadClusterUpdates has to describe each, since their ids come in no order. It leaves out those that the caller knows to have ended.
func ReadClusterUpdates(ctx context.Context, target cloud.Target, ended ...string) (ClusterUpdates, error) {
	ids, err := cloud.All(ctx, sdk.NewListUpdatesPaginator(target.EKS, &sdk.ListUpdatesInput{Name: &target.Cluster}),
		func(page *sdk.ListUpdatesOutput) []string { return page.UpdateIds })
	if err != nil {
		return nil, fmt.Errorf("listing the cluster's updates: %w", err)
	}
	ids = lo.Without(ids, ended...)
	updates := make(ClusterUpdates, len(ids))
	err = cloud.Each(ids, func(i int, id string) error {
		answer, err := target.EKS.DescribeUpdate(ctx, &sdk.DescribeUpdateInput{Name: &target.Cluster, UpdateId: &id})
		if err == nil {
			updates[i].Update = *answer.Update
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("describing the cluster's updates: %w", err)
	}
	slices.SortStableFunc(updates, func(a, b ClusterUpdate) int { return aws.ToTime(b.CreatedAt).Compare(aws.ToTime(a.CreatedAt)) })
	return updates, nil
}

// Running finds one that is under way. The cluster's status does not tell: it lags, and stays ACTIVE through part of a rollback.
func (all ClusterUpdates) Running() (ClusterUpdate, bool) {
	return lo.Find(all, ClusterUpdate.IsRunning)
}

// LastMove finds the newest update of the version that has succeeded, or still may.
func (all ClusterUpdates) LastMove() (ClusterUpdate, bool) {
	return lo.Find(all, func(update ClusterUpdate) bool { return update.Version() != "" && !update.HasFailed() })
}

// Heading is the version that the cluster has once what is under way has succeeded.
func (all ClusterUpdates) Heading(live *types.Cluster) string {
	if move, found := all.LastMove(); found && move.IsRunning() {
		return move.Version()
	}
	return aws.ToString(live.Version)
}

// EndedIDs are those of the updates that will not change any more.
func (all ClusterUpdates) EndedIDs() []string {
	return lo.FilterMap(all, func(update ClusterUpdate, _ int) (string, bool) { return update.ID(), !update.IsRunning() })
}

// ClusterIssues are the faults that EKS sees in the cluster's role, key and network.
func ClusterIssues(live *types.Cluster) []types.ClusterIssue { return lo.FromPtr(live.Health).Issues }

// DescribeClusterIssue is in whole sentences.
func DescribeClusterIssue(issue types.ClusterIssue) string {
	text := fmt.Sprintf("EKS reports the health issue %s", issue.Code)
	if len(issue.ResourceIds) > 0 {
		text += " for " + strings.Join(issue.ResourceIds, ", ")
	}
	if message := aws.ToString(issue.Message); message != "" {
		text += ": " + strings.TrimSuffix(message, ".")
	}
	return text + "."
}

// HasAutoMode tells whether EKS runs nodes of its own for the cluster.
func HasAutoMode(live *types.Cluster) bool { return aws.ToBool(lo.FromPtr(live.ComputeConfig).Enabled) }

// ReadClusterAddons describes every add-on.
func ReadClusterAddons(ctx context.Context, target cloud.Target) ([]*types.Addon, error) {
	names, err := AddonNames(ctx, target)
	if err != nil {
		return nil, err
	}
	addons := make([]*types.Addon, len(names))
	err = cloud.Each(names, func(i int, name string) (err error) {
		addons[i], err = ReadAddon(ctx, target, name)
		return err
	})
	return lo.Compact(addons), err
}
