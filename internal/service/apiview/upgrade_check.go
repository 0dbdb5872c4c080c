package apiview

import (
	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/fleet"
)

// UpgradeCheck has its findings as an assessment does.
func UpgradeCheck(view fleet.UpgradeCheck) api.UpgradeCheck {
	findings := Assessment(fleet.Assessment{Cluster: view.Cluster, Advice: view.Advice}).Findings
	for _, finding := range findings {
		if finding.Request != nil {
			finding.Request.Reason = new("Get ready for Kubernetes " + view.To)
		}
	}
	return api.UpgradeCheck{
		ClusterID: view.Cluster.ID, ClusterName: view.Cluster.Name, Environment: view.Cluster.Environment,
		From: view.From, To: view.To, State: api.UpgradeCheckState(view.State()), CheckedAt: view.CheckedAt, Findings: findings,
	}
}
