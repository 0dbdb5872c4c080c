package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) RegisterCluster(ctx context.Context, call RegisterClusterRequestObject) (RegisterClusterResponseObject, error) {
	body := call.Body
	cluster, err := s.service.RegisterCluster(ctx, callerOf(ctx), workflow.NewCluster{
		Name: body.Name, Region: body.Region, Environment: body.Environment, Team: body.Team,
		Access:   workflow.Access{RoleARN: lo.FromPtr(body.RoleARN), ReadRoleARN: lo.FromPtr(body.ReadRoleARN), ExternalID: lo.FromPtr(body.ExternalID)},
		ProxyURL: lo.FromPtr(body.ProxyURL), Labels: lo.FromPtr(body.Labels), Grants: grantsOf(body.Grants),
	})
	if err != nil {
		return nil, err
	}
	answer := clusterAnswer(cluster)
	answer.Body.Warnings, err = s.service.ClusterWarnings(ctx, cluster)
	return RegisterCluster201JSONResponse{answer}, err
}

func (s *server) UpdateCluster(ctx context.Context, call UpdateClusterRequestObject) (UpdateClusterResponseObject, error) {
	body := call.Body
	version, err := versionRead(ctx)
	if err != nil {
		return nil, err
	}
	cluster, err := s.service.UpdateCluster(ctx, callerOf(ctx), call.ID, workflow.ClusterUpdate{
		Version: version, Team: body.Team, Environment: body.Environment, RoleARN: body.RoleARN, ReadRoleARN: body.ReadRoleARN, ExternalID: body.ExternalID,
		ProxyURL: body.ProxyURL, Labels: lo.FromPtr(body.Labels), Grants: grantsOf(body.Grants),
	})
	answer := clusterAnswer(cluster)
	if err == nil && body.Environment != nil {
		answer.Body.Warnings, err = s.service.ClusterWarnings(ctx, cluster)
	}
	return UpdateCluster200JSONResponse{answer}, err
}

func (s *server) UnregisterCluster(ctx context.Context, call UnregisterClusterRequestObject) (UnregisterClusterResponseObject, error) {
	cluster, err := s.service.UnregisterCluster(ctx, callerOf(ctx), call.ID)
	return UnregisterCluster200JSONResponse{clusterAnswer(cluster)}, err
}

func (s *server) GetCluster(ctx context.Context, call GetClusterRequestObject) (GetClusterResponseObject, error) {
	cluster, err := s.service.GetCluster(ctx, callerOf(ctx), call.ID)
	return GetCluster200JSONResponse{clusterAnswer(cluster)}, err
}

func (s *server) ListClusters(ctx context.Context, call ListClustersRequestObject) (ListClustersResponseObject, error) {
	query := call.Params
	page, err := s.service.ListClusters(ctx, callerOf(ctx), workflow.ClusterFilter{
		Name: lo.FromPtr(query.Name), Region: lo.FromPtr(query.Region), Environment: lo.FromPtr(query.Environment), Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListClusters200JSONResponse{Items: each(page.Items, clusterView), NextPageToken: page.NextToken}, err
}

func clusterAnswer(cluster store.Cluster) ClusterAnswerJSONResponse {
	return ClusterAnswerJSONResponse{Body: clusterView(cluster), Headers: ClusterAnswerResponseHeaders{ETag: etag(cluster.Changes.Version())}}
}

func clusterView(cluster store.Cluster) api.Cluster {
	return api.Cluster{
		ID: cluster.ID, Name: cluster.Name, ARN: cluster.ARN, AccountID: cluster.AccountID, Region: cluster.Region,
		Environment: cluster.Environment, Team: cluster.Team, RoleARN: lo.EmptyableToPtr(cluster.RoleARN), HasExternalID: cluster.ExternalID != "",
		ProxyURL: lo.EmptyableToPtr(cluster.ProxyURL), Labels: cluster.Labels, CreatedAt: cluster.CreatedAt,
		ReadRoleARN: lo.EmptyableToPtr(cluster.ReadRoleARN), GoneAt: cluster.GoneAt, Version: new(cluster.Changes.Version()),
		Grants: new(each(cluster.Grants, func(grant store.Grant) api.ClusterGrant {
			return api.ClusterGrant{Team: grant.Team, Kinds: each(grant.Kinds, func(name string) api.Kind { return api.Kind(name) }), Namespaces: grant.Namespaces}
		})),
	}
}

// grantsOf is nil where a call leaves them out, and empty where it gives none.
func grantsOf(given *api.ClusterGrants) []store.Grant {
	if given == nil {
		return nil
	}
	return each(*given, func(grant api.ClusterGrant) store.Grant {
		return store.Grant{Team: grant.Team, Kinds: texts(grant.Kinds), Namespaces: grant.Namespaces}
	})
}
