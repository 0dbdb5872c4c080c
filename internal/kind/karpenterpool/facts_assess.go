package karpenterpool

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// assessmentFacts are all that assess knows. An assessment goes on after a failed read, so each error is a fact too.
type assessmentFacts struct {
	installation
	err error

	nodes    []*corev1.Node
	nodesErr error
	// releases has the newest release of each family that a class has pinned.
	releases map[string]release

	groups    []nodeGroup
	defaults  poolDefaults
	groupsErr error
}

type release struct {
	newest karpenter.Alias
	err    error
}

// nodeGroup is a managed group, with what it takes to match it.
type nodeGroup struct {
	*ekstypes.Nodegroup
	// template is empty where it has none.
	template ec2.Content
	types    []*karpenter.InstanceType
	// mayPassRole says that Karpenter's controller may launch nodes with the group's role.
	mayPassRole bool
}

// poolDefaults are what a pool gets whose spec names no role and no network.
type poolDefaults struct {
	role            nodeRole
	subnets, groups launch.Choice
	network         *launch.Facts
}

func gatherAssessmentFacts(ctx context.Context, in kind.Input) (f assessmentFacts) {
	if f.installation, f.err = readInstallation(ctx, in); f.err != nil || f.apiVersion == "" {
		return f
	}
	f.nodes, f.nodesErr = karpenter.ReadNodes(ctx, in.Kube)
	f.releases = map[string]release{}
	for _, class := range f.state.Classes {
		if alias := class.Spec.Alias(); isPinned(alias) && !lo.HasKey(f.releases, alias.Family()) {
			newest, err := karpenter.ReadNewestRelease(ctx, in.AWS, alias, aws.ToString(in.Cluster.Version))
			f.releases[alias.Family()] = release{newest, err}
		}
	}
	if f.runs() && f.apiVersion == "v1" {
		f.groups, f.defaults, f.groupsErr = readGroups(ctx, in, f.installation)
	}
	return f
}

func readGroups(ctx context.Context, in kind.Input, found installation) (_ []nodeGroup, defaults poolDefaults, _ error) {
	names, err := eks.NodeGroupNames(ctx, in.AWS)
	if err != nil || len(names) == 0 {
		return nil, defaults, err
	}
	in.Spec, in.Run = []byte("{}"), plan.NoRun{}
	r := &factReader{params: newParams(in), facts: facts{installation: found}}
	if err := r.readNetworkAndRole(ctx); err != nil {
		return nil, defaults, err
	}
	defaults = poolDefaults{role: r.role, network: r.network}
	defaults.subnets, defaults.groups = chooseNetwork(r.newBuilder(), r.params, r.facts)

	groups := make([]nodeGroup, len(names))
	err = cloud.Each(slices.Sorted(slices.Values(names)), func(i int, name string) (err error) {
		groups[i], err = readGroup(ctx, in.AWS, name, r.controller)
		return err
	})
	return slices.DeleteFunc(groups, func(group nodeGroup) bool { return group.Nodegroup == nil }), defaults, err
}

// readGroup is zero for a group that is going or gone.
func readGroup(ctx context.Context, target cloud.Target, name string, controller controllerRole) (nodeGroup, error) {
	live, err := eks.ReadNodeGroup(ctx, target, name)
	if live == nil || eks.IsDeleting(live) {
		return nodeGroup{}, err
	}
	group := nodeGroup{Nodegroup: live}
	if used := live.LaunchTemplate; used != nil {
		version, err := ec2.ReadTemplateVersion(ctx, target, aws.ToString(used.Id), aws.ToString(used.Version))
		if err != nil {
			return nodeGroup{}, err
		}
		group.template = lo.FromPtr(version).Content
	}
	names := lo.Compact(append(slices.Clone(live.InstanceTypes), string(group.template.InstanceType)))
	if group.types, err = karpenter.ReadInstanceTypes(ctx, target, lo.Uniq(names)); err != nil {
		return nodeGroup{}, err
	}
	group.mayPassRole, err = controller.mayPass(ctx, target, aws.ToString(live.NodeRole))
	return group, err
}
