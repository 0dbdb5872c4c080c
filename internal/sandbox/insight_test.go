package sandbox_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

const (
	upgradeReadiness  = types.CategoryUpgradeReadiness
	rollbackReadiness = types.CategoryRollbackReadiness
)

func (c testCluster) insights(t *testing.T, filter types.InsightsFilter) (found []types.InsightSummary) {
	in := &eks.ListInsightsInput{ClusterName: c.cluster.Name, Filter: &filter, MaxResults: new(int32(4))}
	for pages := eks.NewListInsightsPaginator(c.EKS, in); pages.HasMorePages(); {
		page := must(pages.NextPage(t.Context())).Insights
		wantEqual(t, "a page keeps to its size", len(page) <= 4, true)
		found = append(found, page...)
	}
	return found
}

// statuses are by the insights' names.
func (c testCluster) statuses(t *testing.T, category types.Category) values {
	return lo.Associate(c.insights(t, types.InsightsFilter{Categories: []types.Category{category}}), func(i types.InsightSummary) (string, string) {
		return *i.Name, string(i.InsightStatus.Status)
	})
}

func (c testCluster) refreshed(t *testing.T, category types.Category) values {
	c.RefreshInsights(t, c.cluster)
	return c.statuses(t, category)
}

func (c testCluster) failing(t *testing.T, category types.Category) values {
	return lo.OmitByValues(c.refreshed(t, category), []string{"PASSING"})
}

func (c testCluster) insight(t *testing.T, name string) *types.Insight {
	t.Helper()
	summary, ok := lo.Find(c.insights(t, types.InsightsFilter{}), func(i types.InsightSummary) bool { return *i.Name == name })
	if !ok {
		t.Fatalf("there is no insight %q", name)
	}
	return must(c.EKS.DescribeInsight(t.Context(), &eks.DescribeInsightInput{ClusterName: c.cluster.Name, Id: summary.Id})).Insight
}

func TestInsightsFollowTheCluster(t *testing.T) {
	c := newQuietCluster(t, "1.32")
	const addons, skew = "EKS add-on version compatibility", "Kubelet version skew"
	c.NodeGroup(t, c.cluster, "n", func(in *groupInput) { in.AmiType = types.AMITypesAl2X8664 })
	c.Addon(t, c.cluster, "kube-proxy")
	c.Addon(t, c.cluster, "coredns", func(in *eks.CreateAddonInput) { in.AddonVersion = new("v1.11.3-eksbuild.1") })
	wantEqual(t, "before a refresh", c.statuses(t, upgradeReadiness), values{})
	wantEqual(t, "for 1.33", c.failing(t, upgradeReadiness), values{"Amazon Linux 2 compatibility": "ERROR"})
	first := c.insight(t, skew)
	c.RefreshInsights(t, c.cluster)
	second := c.insight(t, skew)
	wantEqual(t, "a refresh that changes nothing", []bool{second.LastRefreshTime.After(*first.LastRefreshTime), second.LastTransitionTime.Equal(*first.LastTransitionTime)}, []bool{true, true})

	c.UpgradeCluster(t, c.cluster, "1.33")
	wantEqual(t, "the version after a hop", *c.insight(t, skew).KubernetesVersion, "1.33")
	wantEqual(t, "for 1.34", c.failing(t, upgradeReadiness), values{
		"Amazon Linux 2 compatibility": "ERROR", addons: "ERROR", skew: "WARNING", "kube-proxy version skew": "WARNING",
	})
	detail := c.insight(t, addons).CategorySpecificSummary.AddonCompatibilityDetails[0]
	wantEqual(t, "the add-on", []string{*detail.Name, detail.CompatibleVersions[0]}, []string{"coredns", "v1.12.4-eksbuild.1"})
	wantEqual(t, "filtered", []int{
		len(c.insights(t, types.InsightsFilter{Statuses: []types.InsightStatusValue{types.InsightStatusValueWarning}})),
		len(c.insights(t, types.InsightsFilter{KubernetesVersions: []string{"1.37"}})),
	}, []int{2, 1})
	wantRefusal(t, errOf(c.EKS.ListInsights(t.Context(), &eks.ListInsightsInput{ClusterName: c.cluster.Name, Filter: &types.InsightsFilter{Categories: []types.Category{"ODD"}}})), badParameter, "category")
	wantEqual(t, "Kubernetes runs", c.Sandbox.Cluster(*c.cluster.Arn).Running(), false)
}

func TestInsightFaults(t *testing.T) {
	c, ctx := newQuietCluster(t, "1.33"), t.Context()
	start, describe := &eks.StartInsightsRefreshInput{ClusterName: c.cluster.Name}, &eks.DescribeInsightsRefreshInput{ClusterName: c.cluster.Name}
	status := func() string { return string(must(c.EKS.DescribeInsightsRefresh(ctx, describe)).Status) }
	wantType[*types.ResourceNotFoundException](t, errOf(c.EKS.DescribeInsightsRefresh(ctx, describe)))

	hold, failure := c.Fault(t, sandbox.Fault{Effect: sandbox.RefreshPending}), c.Fault(t, sandbox.Fault{Effect: sandbox.RefreshFailure})
	must(c.EKS.StartInsightsRefresh(ctx, start))
	waitFor(t, "the hold", func() bool { return hold.Hits() > 0 })
	wantEqual(t, "held", status(), "IN_PROGRESS")
	wantRefusal(t, errOf(c.EKS.StartInsightsRefresh(ctx, start)), badRequest, "already in progress")
	hold.Remove()
	waitFor(t, "the failure", func() bool { return status() == "FAILED" })
	wantEqual(t, "after it", c.statuses(t, upgradeReadiness), values{})
	failure.Remove()

	c.Fault(t, sandbox.Fault{Effect: sandbox.ExtraInsight, Insight: &sandbox.Insight{Name: "Kubelet version skew", Status: "UNKNOWN"}})
	c.Fault(t, sandbox.Fault{Effect: sandbox.ExtraInsight, Insight: &sandbox.Insight{Name: "Old API", Usage: "/apis/a/v1beta1/b", Callers: []string{"helm"}}})
	wantEqual(t, "added", c.failing(t, upgradeReadiness), values{"Kubelet version skew": "UNKNOWN", "Old API": "ERROR"})
	wantEqual(t, "its caller", *c.insight(t, "Old API").CategorySpecificSummary.DeprecationDetails[0].ClientStats[0].UserAgent, "helm")
	for _, insight := range []*sandbox.Insight{nil, {Name: "n", Status: "BAD"}} {
		if _, err := c.Sandbox.AddFault(sandbox.Fault{Effect: sandbox.ExtraInsight, Account: c.ID, Insight: insight}); err == nil {
			t.Errorf("the insight %+v was accepted", insight)
		}
	}
}

// A node or an add-on at any other version than the cluster's would show in the insights.
func TestEachShapeIsReadyForAnUpgrade(t *testing.T) {
	t.Parallel()
	for shape, version := range map[scene.Shape]string{scene.Terraform: "1.33", scene.Eksctl: "1.37", scene.Console: "1.31"} {
		t.Run(string(shape), func(t *testing.T) {
			c := testCluster{Account: newAccount(t)}
			c.cluster = c.ClusterLike(t, "c", shape, sandboxtest.OnVersion(version))
			components := must(c.Sandbox.Cluster(*c.cluster.Arn).Components(t.Context()))
			wantEqual(t, "versions", []string{components.KubeProxy, components.Kubelets[0].Version}, []string{version, version})
			wantEqual(t, "insights", c.failing(t, upgradeReadiness), values{})
		})
	}
}
