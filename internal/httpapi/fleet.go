package httpapi

import (
	"context"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/targets"
)

func (s *server) DiscoverClusters(ctx context.Context, call DiscoverClustersRequestObject) (DiscoverClustersResponseObject, error) {
	body := call.Body
	found, err := s.services.Fleet.Discover(ctx, callerOf(ctx), fleet.NewDiscovery{
		Accounts: apiview.Each(body.Accounts, func(access api.AccountAccess) fleet.Access {
			return fleet.Access{RoleARN: lo.FromPtr(access.RoleARN), ReadRoleARN: lo.FromPtr(access.ReadRoleARN), ExternalID: lo.FromPtr(access.ExternalID)}
		}),
		Regions: body.Regions, Team: body.Team, Environment: body.Environment,
		TeamTag: lo.FromPtr(body.TeamTag), EnvironmentTag: lo.FromPtr(body.EnvironmentTag), LabelTags: body.LabelTags, DryRun: lo.FromPtr(body.DryRun),
	})
	return DiscoverClusters200JSONResponse(apiview.Discovery(found)), err
}

func (s *server) GetAssessment(ctx context.Context, call GetAssessmentRequestObject) (GetAssessmentResponseObject, error) {
	view, err := s.services.Fleet.GetAssessment(ctx, callerOf(ctx), call.ID)
	return GetAssessment200JSONResponse{AssessmentAnswerJSONResponse(apiview.Assessment(view))}, err
}

func (s *server) AssessCluster(ctx context.Context, call AssessClusterRequestObject) (AssessClusterResponseObject, error) {
	view, err := s.services.Fleet.Assess(ctx, callerOf(ctx), call.ID)
	return AssessCluster200JSONResponse{AssessmentAnswerJSONResponse(apiview.Assessment(view))}, err
}

func (s *server) ListAssessments(ctx context.Context, call ListAssessmentsRequestObject) (ListAssessmentsResponseObject, error) {
	query := call.Params
	page, err := s.services.Fleet.ListAssessments(ctx, callerOf(ctx), fleet.AssessmentFilter{
		State: string(lo.FromPtr(query.State)), Code: lo.FromPtr(query.Code), Environment: lo.FromPtr(query.Environment), Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListAssessments200JSONResponse{Items: apiview.Each(page.Items, apiview.Assessment), NextPageToken: page.NextToken}, err
}

func (s *server) StartSweep(ctx context.Context, call StartSweepRequestObject) (StartSweepResponseObject, error) {
	startedAt := time.Now()
	subjects, err := s.services.Fleet.StartSweep(ctx, callerOf(ctx), targets.Scan(call.Body.Check), apiview.SelectorOf(call.Body.Selector))
	return StartSweep202JSONResponse{StartedAt: startedAt, Subjects: subjects}, err
}
