package workflow

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// presence is what a look has found under a registered cluster's name. It is empty before one.
type presence string

const (
	present   presence = "present"
	deleted   presence = "deleted"
	recreated presence = "recreated"
)

// findCluster gives the live cluster only if it is the one that was registered.
func findCluster(ctx context.Context, clients cloud.Clients, registered store.Cluster) (*ekstypes.Cluster, presence, error) {
	answer, err := clients.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &registered.Name})
	switch {
	case cloud.IsAbsent(err):
		return nil, deleted, nil
	case err != nil:
		return nil, "", fmt.Errorf("describing the cluster: %w", err)
	case !isSameCluster(registered, answer.Cluster):
		return nil, recreated, nil
	}
	return answer.Cluster, present, nil
}

func isSameCluster(registered store.Cluster, live *ekstypes.Cluster) bool {
	return registered.ARN == aws.ToString(live.Arn) && registered.EKSCreatedAt.Equal(createdAt(live))
}

// createdAt is no finer than PostgreSQL keeps it.
func createdAt(live *ekstypes.Cluster) time.Time {
	return aws.ToTime(live.CreatedAt).Truncate(time.Microsecond)
}

// whyUnusable is the blocker for a cluster on which nothing can be made just now.
func whyUnusable(name string, live *ekstypes.Cluster, found presence) (blocker plan.Finding, unusable bool) {
	const removeIt = "A request to remove an enablement deletes what it has left in the account."
	switch {
	case found == deleted:
		return plan.Blocker("cluster_gone", name, "The cluster no longer exists.").WithRemedy(removeIt), true
	case found == recreated:
		return plan.Blocker("cluster_gone", name, "The cluster of this name is not the one that was registered.").
			WithRemedy("Have an admin register the new cluster. %s", removeIt), true
	case live.Status != ekstypes.ClusterStatusActive && live.Status != ekstypes.ClusterStatusUpdating:
		return plan.Blocker("cluster_not_active", name, "The cluster is %s.", live.Status).WithRemedy("Try again once it is ACTIVE, or gone."), true
	}
	return plan.Finding{}, false
}

// notePresence records that a cluster has gone, or that it is there after all, as when its credentials led to another account for a while.
func (s *Service) notePresence(ctx context.Context, cluster store.Cluster, found presence) error {
	if found == "" || (found == present) == (cluster.GoneAt == nil) {
		return nil
	}
	return s.inTxn(ctx, auth.System, func(t *txn) error {
		switch changed, err := t.SetClusterGone(ctx, found != present, cluster.ID); {
		case err != nil:
			return fmt.Errorf("recording whether the cluster is there: %w", err)
		case changed == 0:
			return nil
		case found == present:
			return t.audit(ctx, "cluster.found", clusterSubject(cluster), nil)
		}
		if err := t.audit(ctx, "cluster.gone", clusterSubject(cluster), audit.Details{"how": string(found)}); err != nil {
			return err
		}
		return t.publish(ctx, api.EventTypeClusterGone, audience{teams: []string{cluster.Team}, clusterIDs: []string{cluster.ID}}, func(data *api.EventData) error {
			data.Cluster = EventCluster(cluster)
			return nil
		})
	})
}
