package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

func (s *server) RegisterCluster(ctx context.Context, call RegisterClusterRequestObject) (RegisterClusterResponseObject, error) {
	body := call.Body
	cluster, err := s.services.Fleet.RegisterCluster(ctx, callerOf(ctx), fleet.NewCluster{
		Name: body.Name, Region: body.Region, Environment: body.Environment, Team: body.Team,
		Access:   fleet.Access{RoleARN: lo.FromPtr(body.RoleARN), ReadRoleARN: lo.FromPtr(body.ReadRoleARN), ExternalID: lo.FromPtr(body.ExternalID)},
		ProxyURL: lo.FromPtr(body.ProxyURL), Labels: lo.FromPtr(body.Labels), Grants: grantsOf(body.Grants),
	})
	if err != nil {
		return nil, err
	}
	answer := clusterAnswer(cluster)
	answer.Body.Warnings, err = s.services.Fleet.ClusterWarnings(ctx, cluster)
	return RegisterCluster201JSONResponse{answer}, err
}

func (s *server) UpdateCluster(ctx context.Context, call UpdateClusterRequestObject) (UpdateClusterResponseObject, error) {
	body := call.Body
	version, err := versionRead(ctx)
	if err != nil {
		return nil, err
	}
	cluster, err := s.services.Fleet.UpdateCluster(ctx, callerOf(ctx), call.ID, fleet.ClusterUpdate{
		Version: version, Team: body.Team, Environment: body.Environment, RoleARN: body.RoleARN, ReadRoleARN: body.ReadRoleARN, ExternalID: body.ExternalID,
		ProxyURL: body.ProxyURL, Labels: lo.FromPtr(body.Labels), Grants: grantsOf(body.Grants),
	})
	answer := clusterAnswer(cluster)
	if err == nil && body.Environment != nil {
		answer.Body.Warnings, err = s.services.Fleet.ClusterWarnings(ctx, cluster)
	}
	return UpdateCluster200JSONResponse{answer}, err
}

func (s *server) UnregisterCluster(ctx context.Context, call UnregisterClusterRequestObject) (UnregisterClusterResponseObject, error) {
	cluster, err := s.services.Fleet.UnregisterCluster(ctx, callerOf(ctx), call.ID)
	return UnregisterCluster200JSONResponse{clusterAnswer(cluster)}, err
}

func (s *server) GetCluster(ctx context.Context, call GetClusterRequestObject) (GetClusterResponseObject, error) {
	cluster, err := s.services.Fleet.GetCluster(ctx, callerOf(ctx), call.ID)
	return GetCluster200JSONResponse{clusterAnswer(cluster)}, err
}

func (s *server) ListClusters(ctx context.Context, call ListClustersRequestObject) (ListClustersResponseObject, error) {
	query := call.Params
	page, err := s.services.Fleet.ListClusters(ctx, callerOf(ctx), fleet.ClusterFilter{
		Name: lo.FromPtr(query.Name), Region: lo.FromPtr(query.Region), Environment: lo.FromPtr(query.Environment), Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListClusters200JSONResponse{Items: apiview.Each(page.Items, apiview.Cluster), NextPageToken: page.NextToken}, err
}

func clusterAnswer(cluster targets.Cluster) ClusterAnswerJSONResponse {
	return ClusterAnswerJSONResponse{Body: apiview.Cluster(cluster), Headers: ClusterAnswerResponseHeaders{ETag: etag(cluster.Version)}}
}

// grantsOf is nil where a call leaves them out, and empty where it gives none.
func grantsOf(given *api.ClusterGrants) []store.Grant {
	if given == nil {
		return nil
	}
	return apiview.Each(*given, func(grant api.ClusterGrant) store.Grant {
		return store.Grant{Team: grant.Team, Kinds: apiview.Strings(grant.Kinds), Namespaces: grant.Namespaces}
	})
}
