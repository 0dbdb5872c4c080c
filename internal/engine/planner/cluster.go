package planner

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Registration tells a registered cluster from a later one of the same name.
type Registration struct {
	Name, ARN string
	CreatedAt time.Time
}

// RegistrationOf keeps the time no finer than PostgreSQL does.
func RegistrationOf(live *ekstypes.Cluster) Registration {
	return Registration{Name: aws.ToString(live.Name), ARN: aws.ToString(live.Arn), CreatedAt: aws.ToTime(live.CreatedAt).Truncate(time.Microsecond)}
}

// Matches tells whether a live cluster is the one that was registered.
func (r Registration) Matches(live *ekstypes.Cluster) bool {
	found := RegistrationOf(live)
	return r.ARN == found.ARN && r.CreatedAt.Equal(found.CreatedAt)
}

// Presence is what EKS has under a registered cluster's name. It is empty where that is not known.
type Presence string

// The presences. The history stores them.
const (
	Present   Presence = "present"
	Deleted   Presence = "deleted"
	Recreated Presence = "recreated"
)

// Sighting is what one look under a registered cluster's name has found. The zero Sighting is a look that failed.
type Sighting struct {
	Presence Presence
	// KubernetesVersion is empty unless the cluster is present.
	KubernetesVersion string
	// Support is set by an assessment that could read it.
	Support *support.Terms
}

// SightingOf is that of a cluster that is there.
func SightingOf(live *ekstypes.Cluster) Sighting {
	return Sighting{Presence: Present, KubernetesVersion: aws.ToString(live.Version)}
}

// Find gives the live cluster only if it is the one that was registered.
func (r Registration) Find(ctx context.Context, clients cloud.Clients) (*ekstypes.Cluster, Sighting, error) {
	answer, err := clients.EKS.DescribeCluster(ctx, &ekssdk.DescribeClusterInput{Name: &r.Name})
	switch {
	case cloud.IsAbsent(err):
		return nil, Sighting{Presence: Deleted}, nil
	case err != nil:
		return nil, Sighting{}, fmt.Errorf("describing the cluster: %w", err)
	case !r.Matches(answer.Cluster):
		return nil, Sighting{Presence: Recreated}, nil
	}
	return answer.Cluster, SightingOf(answer.Cluster), nil
}

// ClusterNotActive is the code of the blocker for a cluster that is being made or deleted.
const ClusterNotActive = "cluster_not_active"

// whyUnusable is the blocker for a cluster on which nothing can be made just now.
func whyUnusable(name string, live *ekstypes.Cluster, presence Presence) (blocker plan.Finding, unusable bool) {
	const removeIt = "A request to remove an enablement deletes what it has left in the account."
	switch {
	case presence == Deleted:
		return plan.Blocker("cluster_gone", name, "The cluster no longer exists.").WithRemedy(removeIt), true
	case presence == Recreated:
		return plan.Blocker("cluster_gone", name, "The cluster of this name is not the one that was registered.").
			WithRemedy("Have an admin register the new cluster. %s", removeIt), true
	case live.Status != ekstypes.ClusterStatusActive && live.Status != ekstypes.ClusterStatusUpdating:
		return plan.Blocker(ClusterNotActive, name, "The cluster is %s.", live.Status).WithRemedy("Try again once it is ACTIVE, or gone."), true
	}
	return plan.Finding{}, false
}
