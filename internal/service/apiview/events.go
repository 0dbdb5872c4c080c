package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/history"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// RequestEvent is what a webhook is told of a request. From is empty unless the event tells of a move.
func RequestEvent(view request.View, from store.State) api.EventData {
	shown := &api.EventRequest{
		ID: view.ID, URL: view.URL, EnablementID: view.EnablementID, Kind: api.Kind(view.Kind), Name: view.Name, Action: api.RequestAction(view.Action),
		Reason: lo.EmptyableToPtr(view.Reason), State: api.RequestState(view.State), PreviousState: lo.EmptyableToPtr(api.RequestState(from)),
		StateDetail: lo.EmptyableToPtr(view.StateDetail), ExpiresAt: view.ExpiresAt,
		Requester: api.Principal{ID: view.RequesterID, Name: view.RequesterName}, RequesterTeam: view.RequesterTeam,
		OnBehalfOf: principalIfAny(view.PersonID, view.PersonName), Source: source(view.Source),
	}
	shown.RolloutID, shown.UpgradeID = parentIDs(view.ParentID)
	if view.Plan != nil {
		body := view.Plan.Body
		shown.Plan = &api.EventPlan{
			Digest: view.Plan.Digest, Risk: api.Risk(body.Effects().Risk()), Changes: len(body.Changes()),
			Warnings: lo.CountBy(body.Findings, func(finding plan.Finding) bool { return finding.Severity == plan.SeverityWarning }),
		}
		shown.Plan.Requirements, shown.Plan.ApprovedByRules = requirements(view)
	}
	return api.EventData{Cluster: eventCluster(view.Cluster), Request: shown}
}

// RolloutEvent names no cluster, since every team with a part in the rollout may get it.
func RolloutEvent(view rollout.View) api.EventData {
	return api.EventData{Rollout: &api.EventRollout{
		ID: view.ID, URL: view.URL, Kind: api.Kind(view.Spec.Kind), Reason: lo.EmptyableToPtr(view.Spec.Reason),
		State: api.RolloutState(view.State), StateDetail: lo.EmptyableToPtr(view.StateDetail),
		Wave: view.Wave, WaveCount: view.WaveCount, RequestCount: len(view.Members), Requester: api.Principal{ID: view.RequesterID, Name: view.RequesterName},
	}}
}

// DriftEvent sums up what a repair would do, with no value.
func DriftEvent(cluster targets.Cluster, view fleet.Enablement) api.EventData {
	return api.EventData{Cluster: eventCluster(cluster), Enablement: &api.EventEnablement{
		ID: view.ID, URL: view.URL, Kind: api.Kind(view.Kind), Name: view.Name, Changes: Strings(plan.Summarise(view.Drift.Steps)),
	}}
}

// ClusterEvent is what a webhook is told of a cluster.
func ClusterEvent(cluster targets.Cluster) api.EventData {
	return api.EventData{Cluster: eventCluster(cluster)}
}

// HeadsEvent has the heads of the audit's chains.
func HeadsEvent(heads history.Heads) api.EventData {
	return api.EventData{Audit: new(AuditHeads(heads))}
}

func eventCluster(cluster targets.Cluster) *api.EventCluster {
	return &api.EventCluster{
		ID: cluster.ID, Name: cluster.Name, ARN: cluster.ARN, AccountID: cluster.AccountID, Region: cluster.Region, Environment: cluster.Environment, Team: cluster.Team,
	}
}
