package sandboxtest

import (
	"context"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// OnVersion is an edit for Cluster and ClusterLike that sets the Kubernetes version.
func OnVersion(version string) func(*eks.CreateClusterInput) {
	return func(in *eks.CreateClusterInput) { in.Version = &version }
}

// UpgradeCluster moves the control plane to the next Kubernetes version, or back to the previous one, and waits for that.
// It leaves the nodes and add-ons behind.
func (a *Account) UpgradeCluster(t testing.TB, cluster *ekstypes.Cluster, version string) {
	t.Helper()
	a.moveCluster(t, cluster, version, false)
}

// ForceRollback is UpgradeCluster back to the previous version, whatever the insights say.
func (a *Account) ForceRollback(t testing.TB, cluster *ekstypes.Cluster, version string) {
	t.Helper()
	a.moveCluster(t, cluster, version, true)
}

func (a *Account) moveCluster(t testing.TB, cluster *ekstypes.Cluster, version string, force bool) {
	t.Helper()
	update := a.AwaitClusterUpdate(t, cluster, a.startClusterUpdate(t, cluster, version, force))
	if len(update.Errors) > 0 {
		t.Fatalf("move cluster %s to %s: %s: %s", *cluster.Name, version, update.Errors[0].ErrorCode, *update.Errors[0].ErrorMessage)
	}
	cluster.Version = &version
}

// StartClusterUpdate is UpgradeCluster without the wait. It returns the update's id.
func (a *Account) StartClusterUpdate(t testing.TB, cluster *ekstypes.Cluster, version string) string {
	t.Helper()
	return a.startClusterUpdate(t, cluster, version, false)
}

func (a *Account) startClusterUpdate(t testing.TB, cluster *ekstypes.Cluster, version string, force bool) string {
	t.Helper()
	out, err := a.EKS.UpdateClusterVersion(t.Context(), &eks.UpdateClusterVersionInput{Name: cluster.Name, Version: &version, Force: force})
	if err != nil {
		t.Fatalf("move cluster %s to %s: %v", *cluster.Name, version, err)
	}
	return *out.Update.Id
}

// AwaitClusterUpdate returns an update once it has ended. It may have failed.
func (a *Account) AwaitClusterUpdate(t testing.TB, cluster *ekstypes.Cluster, id string) (update *ekstypes.Update) {
	t.Helper()
	await(t, "update "+id, func(ctx context.Context) (bool, error) {
		out, err := a.EKS.DescribeUpdate(ctx, &eks.DescribeUpdateInput{Name: cluster.Name, UpdateId: &id})
		if err != nil {
			return false, err
		}
		update = out.Update
		return update.Status != ekstypes.UpdateStatusInProgress, nil
	})
	return update
}

// RefreshInsights starts a refresh, and waits for it to end.
func (a *Account) RefreshInsights(t testing.TB, cluster *ekstypes.Cluster) {
	t.Helper()
	if _, err := a.EKS.StartInsightsRefresh(t.Context(), &eks.StartInsightsRefreshInput{ClusterName: cluster.Name}); err != nil {
		t.Fatalf("refresh the insights of %s: %v", *cluster.Name, err)
	}
	await(t, "the refresh of insights", func(ctx context.Context) (bool, error) {
		out, err := a.EKS.DescribeInsightsRefresh(ctx, &eks.DescribeInsightsRefreshInput{ClusterName: cluster.Name})
		return err == nil && out.Status != ekstypes.InsightsRefreshStatusInProgress, err
	})
}

// Age moves the cluster's updates, rollback window, insights and recorded API calls into the past.
func (a *Account) Age(t testing.TB, cluster *ekstypes.Cluster, by time.Duration) {
	t.Helper()
	if err := a.Sandbox.Age(*cluster.Arn, by); err != nil {
		t.Fatal(err)
	}
}

// LeaveAddresses uses a subnet up but for so many addresses. Deleting the network interface that it returns frees them.
func (a *Account) LeaveAddresses(t testing.TB, subnet string, free int32) (interfaceID string) {
	t.Helper()
	described, err := a.EC2.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{SubnetIds: []string{subnet}})
	if err != nil {
		t.Fatalf("describe subnet %s: %v", subnet, err)
	}
	made, err := a.EC2.CreateNetworkInterface(t.Context(), &ec2.CreateNetworkInterfaceInput{
		SubnetId: &subnet, SecondaryPrivateIpAddressCount: new(*described.Subnets[0].AvailableIpAddressCount - free - 1),
	})
	if err != nil {
		t.Fatalf("use subnet %s up: %v", subnet, err)
	}
	return *made.NetworkInterface.NetworkInterfaceId
}

func await(t testing.TB, what string, done wait.ConditionWithContextFunc) {
	t.Helper()
	if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, startTimeout, true, done); err != nil {
		t.Fatalf("wait for %s: %v", what, err)
	}
}
