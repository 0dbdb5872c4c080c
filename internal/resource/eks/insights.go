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

// InsightsRefresh is EKS's latest. It has no Status where there has been none.
type InsightsRefresh = sdk.DescribeInsightsRefreshOutput

// ReadInsightsRefresh goes past any cache, since it is polled.
func ReadInsightsRefresh(ctx context.Context, target cloud.Target) (InsightsRefresh, error) {
	answer, err := target.EKS.DescribeInsightsRefresh(cloud.WithReadCache(ctx), &sdk.DescribeInsightsRefreshInput{ClusterName: &target.Cluster})
	return lo.FromPtr(answer), cloud.UnlessAbsent(err)
}

// StartInsightsRefresh is no plan's write: it changes only what EKS knows of the cluster, as EKS does by itself each day.
func StartInsightsRefresh(ctx context.Context, target cloud.Target) error {
	_, err := target.EKS.StartInsightsRefresh(ctx, &sdk.StartInsightsRefreshInput{ClusterName: &target.Cluster})
	return err
}

// ReadInsights gives those of a category, by name. Only those that are not PASSING have their details.
func ReadInsights(ctx context.Context, target cloud.Target, category types.Category) ([]types.Insight, error) {
	ctx = cloud.WithReadCache(ctx) // A refresh may have ended since an earlier read.
	input := &sdk.ListInsightsInput{ClusterName: &target.Cluster, Filter: &types.InsightsFilter{Categories: []types.Category{category}}}
	summaries, err := cloud.All(ctx, sdk.NewListInsightsPaginator(target.EKS, input),
		func(page *sdk.ListInsightsOutput) []types.InsightSummary { return page.Insights })
	if err != nil {
		return nil, fmt.Errorf("listing the insights: %w", err)
	}
	insights := make([]types.Insight, len(summaries))
	err = cloud.Each(summaries, func(i int, summary types.InsightSummary) error {
		insights[i] = types.Insight{
			Name: summary.Name, InsightStatus: summary.InsightStatus, KubernetesVersion: summary.KubernetesVersion, LastRefreshTime: summary.LastRefreshTime,
		}
		if lo.FromPtr(summary.InsightStatus).Status == types.InsightStatusValuePassing {
			return nil
		}
		answer, err := target.EKS.DescribeInsight(ctx, &sdk.DescribeInsightInput{ClusterName: &target.Cluster, Id: summary.Id})
		if err == nil {
			insights[i] = *answer.Insight
		}
		return cloud.UnlessAbsent(err) // A refresh has replaced it, and the summary stands.
	})
	if err != nil {
		return nil, fmt.Errorf("describing the insights: %w", err)
	}
	slices.SortStableFunc(insights, func(a, b types.Insight) int { return strings.Compare(aws.ToString(a.Name), aws.ToString(b.Name)) })
	return insights, nil
}
