package httpapi

import (
	"context"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) DiscoverClusters(ctx context.Context, call DiscoverClustersRequestObject) (DiscoverClustersResponseObject, error) {
	body := call.Body
	found, err := s.service.Discover(ctx, callerOf(ctx), workflow.NewDiscovery{
		Accounts: each(body.Accounts, func(access api.AccountAccess) workflow.Access {
			return workflow.Access{RoleARN: lo.FromPtr(access.RoleARN), ReadRoleARN: lo.FromPtr(access.ReadRoleARN), ExternalID: lo.FromPtr(access.ExternalID)}
		}),
		Regions: body.Regions, Team: body.Team, Environment: body.Environment,
		TeamTag: lo.FromPtr(body.TeamTag), EnvironmentTag: lo.FromPtr(body.EnvironmentTag), LabelTags: body.LabelTags, DryRun: lo.FromPtr(body.DryRun),
	})
	return DiscoverClusters200JSONResponse{
		Clusters: each(found.Clusters, func(cluster workflow.Discovered) api.DiscoveredCluster {
			return api.DiscoveredCluster{
				ID: lo.EmptyableToPtr(cluster.ID), Name: cluster.Name, AccountID: cluster.AccountID, Region: cluster.Region,
				Team: lo.EmptyableToPtr(cluster.Team), Environment: lo.EmptyableToPtr(cluster.Environment), Outcome: cluster.Outcome, Detail: lo.EmptyableToPtr(cluster.Detail),
			}
		}),
		Failures: each(found.Failures, func(failure workflow.DiscoveryFailure) api.DiscoveryFailure {
			return api.DiscoveryFailure{RoleARN: lo.EmptyableToPtr(failure.RoleARN), Region: failure.Region, Message: failure.Message}
		}),
	}, err
}

func (s *server) GetAssessment(ctx context.Context, call GetAssessmentRequestObject) (GetAssessmentResponseObject, error) {
	view, err := s.service.GetAssessment(ctx, callerOf(ctx), call.ID)
	return GetAssessment200JSONResponse{AssessmentAnswerJSONResponse(assessmentView(view))}, err
}

func (s *server) AssessCluster(ctx context.Context, call AssessClusterRequestObject) (AssessClusterResponseObject, error) {
	view, err := s.service.Assess(ctx, callerOf(ctx), call.ID)
	return AssessCluster200JSONResponse{AssessmentAnswerJSONResponse(assessmentView(view))}, err
}

func (s *server) ListAssessments(ctx context.Context, call ListAssessmentsRequestObject) (ListAssessmentsResponseObject, error) {
	query := call.Params
	page, err := s.service.ListAssessments(ctx, callerOf(ctx), workflow.AssessmentFilter{
		State: string(lo.FromPtr(query.State)), Code: lo.FromPtr(query.Code), Environment: lo.FromPtr(query.Environment), Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListAssessments200JSONResponse{Items: each(page.Items, assessmentView), NextPageToken: page.NextToken}, err
}

func (s *server) StartSweep(ctx context.Context, call StartSweepRequestObject) (StartSweepResponseObject, error) {
	startedAt := time.Now()
	subjects, err := s.service.StartSweep(ctx, callerOf(ctx), workflow.Check(call.Body.Check), selectorOf(call.Body.Selector))
	return StartSweep202JSONResponse{StartedAt: startedAt, Subjects: subjects}, err
}

func assessmentView(view workflow.AssessmentView) api.Assessment {
	cluster, assessment := view.Cluster, view.Assessment
	return api.Assessment{
		ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cluster.Team, Environment: cluster.Environment,
		State: api.AssessmentState(assessment.State), CheckedAt: assessment.CheckedAt,
		Findings: each(assessment.Advice, func(advice plan.Advice) api.Advice {
			shown := api.Advice{
				Code: advice.Code, Severity: api.Severity(advice.Severity), Object: lo.EmptyableToPtr(advice.Object), Message: advice.Message, Remedy: lo.EmptyableToPtr(advice.Remedy),
				Request: proposalView(cluster.ID, advice.Request, "Fix what the assessment found"),
			}
			if advice.RequestWithheld {
				shown.Withheld = []string{"/request"}
			}
			return shown
		}),
	}
}

func proposalView(clusterID string, proposal *plan.Proposal, reason string) *api.NewRequest {
	if proposal == nil {
		return nil
	}
	request := &api.NewRequest{Cluster: clusterID, Kind: api.Kind(proposal.Kind), Name: lo.EmptyableToPtr(proposal.Name), Spec: union[api.Spec](proposal.Spec), Reason: &reason}
	if proposal.Action != "" {
		request.Action = new(api.RequestAction(proposal.Action))
	}
	if proposal.Adopt {
		request.Adopt = &proposal.Adopt
	}
	return request
}
