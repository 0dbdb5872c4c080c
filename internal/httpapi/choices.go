package httpapi

import (
	"cmp"
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (*server) ListKinds(context.Context, ListKindsRequestObject) (ListKindsResponseObject, error) {
	return ListKinds200JSONResponse{Items: each(all.Names(), func(name string) api.KindDescription {
		kind := all.Describe(name)
		return api.KindDescription{Name: api.Kind(kind.Name), SpecSchema: kind.Spec.Standalone(), OutputsSchema: kind.Outputs.Standalone()}
	})}, nil
}

func (s *server) ListNodeGroups(ctx context.Context, call ListNodeGroupsRequestObject) (ListNodeGroupsResponseObject, error) {
	groups, err := s.service.ListNodeGroups(ctx, callerOf(ctx), call.ID)
	return ListNodeGroups200JSONResponse{Items: each(groups, func(group workflow.NodeGroup) api.NodeGroup {
		return api.NodeGroup{
			Name: lo.FromPtr(group.NodegroupName), Pool: lo.EmptyableToPtr(group.Pool), Status: string(group.Status), InstanceTypes: texts(group.InstanceTypes),
			AMIType: string(group.AmiType), ReleaseVersion: group.ReleaseVersion, DesiredSize: int(lo.FromPtr(lo.FromPtr(group.ScalingConfig).DesiredSize)),
			HasLaunchTemplate: group.LaunchTemplate != nil,
		}
	})}, err
}

func (s *server) ListAddonVersions(ctx context.Context, call ListAddonVersionsRequestObject) (ListAddonVersionsResponseObject, error) {
	offer, err := s.service.ListAddonVersions(ctx, callerOf(ctx), call.ID, cmp.Or(lo.FromPtr(call.Params.Addon), "adot"))
	return ListAddonVersions200JSONResponse{Items: each(offer.Versions, func(version string) api.AddonVersion {
		return api.AddonVersion{Version: version, Default: version == offer.Default}
	})}, err
}
