package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) GetEnablement(ctx context.Context, call GetEnablementRequestObject) (GetEnablementResponseObject, error) {
	view, err := s.service.GetEnablement(ctx, callerOf(ctx), call.ID)
	return GetEnablement200JSONResponse{enablementView(view)}, err
}

func (s *server) CheckEnablement(ctx context.Context, call CheckEnablementRequestObject) (CheckEnablementResponseObject, error) {
	view, err := s.service.CheckDrift(ctx, callerOf(ctx), call.ID)
	return CheckEnablement200JSONResponse{enablementView(view)}, err
}

func (s *server) ListEnablements(ctx context.Context, call ListEnablementsRequestObject) (ListEnablementsResponseObject, error) {
	query := call.Params
	page, err := s.service.ListEnablements(ctx, callerOf(ctx), workflow.EnablementFilter{
		Cluster: lo.FromPtr(query.Cluster), Kind: string(lo.FromPtr(query.Kind)), State: string(lo.FromPtr(query.State)), Drift: string(lo.FromPtr(query.Drift)),
		Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListEnablements200JSONResponse{Items: each(page.Items, enablementSummary), NextPageToken: page.NextToken}, err
}

func enablementSummary(view workflow.EnablementView) api.Enablement {
	stored := view.Enablement
	enablement := api.Enablement{
		ID: stored.ID, ClusterID: stored.ClusterID, ClusterName: stored.ClusterName, Team: stored.Team, Kind: api.Kind(stored.Kind), Name: stored.Name,
		State: api.EnablementState(stored.State), Spec: union[api.Spec](stored.Spec), Outputs: union[api.Outputs](stored.Outputs),
		CreatedAt: stored.CreatedAt, UpdatedAt: stored.UpdatedAt, Version: new(stored.Changes.Version()), Withheld: view.Withheld,
	}
	if stored.ManagedFrom != nil {
		enablement.ManagedFrom = new(workflow.SourceView(*stored.ManagedFrom))
	}
	if unfinished := stored.Unfinished; unfinished != nil {
		enablement.Unfinished = &api.Unfinished{RequestID: unfinished.RequestID, Left: unfinished.Left, Remedy: workflow.RemedyFor(*unfinished)}
	}
	if drift := stored.Drift; drift != nil {
		enablement.Drift = &api.Drift{
			State: api.DriftState(drift.State), CheckedAt: drift.CheckedAt, Steps: each(drift.Steps, stepView), Findings: each(drift.Findings, findingView),
			Since: drift.Since, Repair: proposalView(stored.ClusterID, workflow.RepairOf(stored), "Repair drift"),
		}
		if enablement.Drift.Repair != nil && view.Withheld != nil { // With a part of its spec, it would take the rest away.
			enablement.Drift.Repair, enablement.Withheld = nil, append(enablement.Withheld, "/drift/repair")
		}
	}
	return enablement
}

func enablementView(view workflow.EnablementView) EnablementAnswerJSONResponse {
	enablement := enablementSummary(view)
	enablement.Resources = each(view.Resources, func(resource store.Resource) api.Resource {
		return api.Resource{
			ID: string(resource.Key), Type: resource.Key.Type(), Name: resource.Key.Name(), Purpose: resource.Purpose, Ownership: api.Ownership(resource.Ownership),
		}
	})
	return EnablementAnswerJSONResponse{Body: enablement, Headers: EnablementAnswerResponseHeaders{ETag: etag(*enablement.Version)}}
}
