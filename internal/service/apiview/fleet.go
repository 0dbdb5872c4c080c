package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// Cluster has no warnings.
func Cluster(cluster targets.Cluster) api.Cluster {
	return api.Cluster{
		ID: cluster.ID, Name: cluster.Name, ARN: cluster.ARN, AccountID: cluster.AccountID, Region: cluster.Region,
		Environment: cluster.Environment, Team: cluster.Team, Labels: cluster.Labels, KubernetesVersion: lo.EmptyableToPtr(cluster.KubernetesVersion),
		RoleARN: lo.EmptyableToPtr(cluster.RoleARN), ReadRoleARN: lo.EmptyableToPtr(cluster.ReadRoleARN), HasExternalID: cluster.HasExternalID,
		ProxyURL: lo.EmptyableToPtr(cluster.ProxyURL), CreatedAt: cluster.CreatedAt, GoneAt: cluster.GoneAt, Version: &cluster.Version,
		Support: supportView(cluster.Support),
		Grants: new(Each(cluster.Grants, func(grant store.Grant) api.ClusterGrant {
			return api.ClusterGrant{Team: grant.Team, Kinds: Each(grant.Kinds, func(name string) api.Kind { return api.Kind(name) }), Namespaces: grant.Namespaces}
		})),
	}
}

// Discovery is what was found, and where the search failed.
func Discovery(found fleet.Discovery) api.Discovery {
	return api.Discovery{
		Clusters: Each(found.Clusters, func(cluster fleet.Discovered) api.DiscoveredCluster {
			return api.DiscoveredCluster{
				ID: lo.EmptyableToPtr(cluster.ID), Name: cluster.Name, AccountID: cluster.AccountID, Region: cluster.Region, Outcome: cluster.Outcome,
				Team: lo.EmptyableToPtr(cluster.Team), Environment: lo.EmptyableToPtr(cluster.Environment), Detail: lo.EmptyableToPtr(cluster.Detail),
			}
		}),
		Failures: Each(found.Failures, func(failure fleet.DiscoveryFailure) api.DiscoveryFailure {
			return api.DiscoveryFailure{RoleARN: lo.EmptyableToPtr(failure.RoleARN), Region: failure.Region, Message: failure.Message}
		}),
	}
}

// Enablement has its resources unless it is from a list.
func Enablement(view fleet.Enablement) api.Enablement {
	shown := api.Enablement{
		ID: view.ID, ClusterID: view.ClusterID, ClusterName: view.ClusterName, Team: view.Team, Kind: api.Kind(view.Kind), Name: view.Name,
		State: api.EnablementState(view.State), Spec: union[api.Spec](view.Spec), Outputs: union[api.Outputs](view.Outputs), Withheld: view.Withheld,
		CreatedAt: view.CreatedAt, UpdatedAt: view.UpdatedAt, Version: &view.Version, Unfinished: unfinishedView(view.Unfinished),
	}
	if view.Resources != nil {
		shown.Resources = Each(view.Resources, func(r plan.Record) api.Resource {
			return api.Resource{ID: string(r.Key), Type: r.Key.Type(), Name: r.Key.Name(), Purpose: r.Purpose, Ownership: api.Ownership(r.Ownership)}
		})
	}
	if view.ManagedFrom != nil {
		shown.ManagedFrom = new(source(*view.ManagedFrom))
	}
	if drift := view.Drift; drift != nil {
		shown.Drift = &api.Drift{
			State: api.DriftState(drift.State), CheckedAt: drift.CheckedAt, Steps: Each(drift.Steps, stepView), Findings: Each(drift.Findings, findingView),
			Since: drift.Since, Repair: proposalView(view.ClusterID, view.Repair(), "Repair drift"),
		}
		if shown.Drift.Repair != nil && view.Withheld != nil { // With a part of its spec, it would take the rest away.
			shown.Drift.Repair, shown.Withheld = nil, append(shown.Withheld, "/drift/repair")
		}
	}
	return shown
}

func unfinishedView(unfinished *store.Unfinished) *api.Unfinished {
	if unfinished == nil {
		return nil
	}
	return &api.Unfinished{RequestID: unfinished.RequestID, Left: unfinished.Describe(), Remedy: fleet.RemedyFor(*unfinished)}
}

// Assessment gives each finding its request, ready to be sent.
func Assessment(view fleet.Assessment) api.Assessment {
	cluster := view.Cluster
	return api.Assessment{
		ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cluster.Team, Environment: cluster.Environment,
		State: api.AssessmentState(view.State), CheckedAt: view.CheckedAt,
		Findings: Each(view.Advice, func(advice plan.Advice) api.Advice {
			reason := lo.Ternary(advice.Optional, "Take up what the assessment offered", "Fix what the assessment found")
			shown := api.Advice{
				Code: advice.Code, Severity: api.Severity(advice.Severity), Object: lo.EmptyableToPtr(advice.Object), Message: advice.Message,
				Remedy: lo.EmptyableToPtr(advice.Remedy), Request: proposalView(cluster.ID, advice.Request, reason), Optional: advice.Optional,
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

// Kind has the schemas of its spec and its outputs.
func Kind(of kind.Kind) api.KindDescription {
	descriptor := of.Describe()
	return api.KindDescription{Name: api.Kind(descriptor.Name), SpecSchema: descriptor.Spec.Standalone(), OutputsSchema: descriptor.Outputs.Standalone()}
}

// NodeGroup is as much of one as it takes to choose it.
func NodeGroup(group fleet.NodeGroup) api.NodeGroup {
	return api.NodeGroup{
		Name: lo.FromPtr(group.NodegroupName), Pool: lo.EmptyableToPtr(group.Pool), Status: string(group.Status), InstanceTypes: Strings(group.InstanceTypes),
		AMIType: string(group.AmiType), ReleaseVersion: group.ReleaseVersion, DesiredSize: int(lo.FromPtr(lo.FromPtr(group.ScalingConfig).DesiredSize)),
		HasLaunchTemplate: group.LaunchTemplate != nil,
	}
}

// AddonVersions marks the one that EKS installs by default.
func AddonVersions(offer eks.Offer) []api.AddonVersion {
	return Each(offer.Versions, func(version string) api.AddonVersion {
		return api.AddonVersion{Version: version, Default: version == offer.Default}
	})
}
