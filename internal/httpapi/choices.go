package httpapi

import (
	"cmp"
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/service/apiview"
)

func (*server) ListKinds(context.Context, ListKindsRequestObject) (ListKindsResponseObject, error) {
	return ListKinds200JSONResponse{Items: apiview.Each(all.Kinds, apiview.Kind)}, nil
}

func (s *server) ListNodeGroups(ctx context.Context, call ListNodeGroupsRequestObject) (ListNodeGroupsResponseObject, error) {
	groups, err := s.services.Fleet.ListNodeGroups(ctx, callerOf(ctx), call.ID)
	return ListNodeGroups200JSONResponse{Items: apiview.Each(groups, apiview.NodeGroup)}, err
}

func (s *server) ListAddonVersions(ctx context.Context, call ListAddonVersionsRequestObject) (ListAddonVersionsResponseObject, error) {
	offer, err := s.services.Fleet.ListAddonVersions(ctx, callerOf(ctx), call.ID, cmp.Or(lo.FromPtr(call.Params.Addon), "adot"))
	return ListAddonVersions200JSONResponse{Items: apiview.AddonVersions(offer)}, err
}
