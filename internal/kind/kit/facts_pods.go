package kit

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

// PodReader reads the workloads that are to get a role. It sets the facts' Credentials and Workloads, and may set Account.
type PodReader func(context.Context) (credcheck.Facts, error)

func podsOf(credentials kube.PodCredentials) PodReader {
	return func(ctx context.Context) (credcheck.Facts, error) {
		pods, err := credentials.ReadPods(ctx)
		return credentialFacts(credentials, pods), err
	}
}

func podsCheck(in kind.Input, read PodReader, wantsAgent bool) Check {
	return Check{About: "that the pods can get their credentials", Run: func(ctx context.Context) ([]plan.Finding, error) {
		facts, err := read(ctx)
		if err != nil {
			return nil, err
		}
		facts.IPv6, facts.NoAgentPlanned = in.IPFamily() == ekstypes.IpFamilyIpv6, !wantsAgent
		skipped, err := facts.Read(ctx)
		if err != nil {
			return nil, err
		}
		findings := slices.Concat(skipped, facts.Check())
		if hasAssociation(in) {
			return findings, nil
		}
		denied, err := RunChecks(ctx, unmanagedNodeRolesCheck(in, facts.Nodes))
		return append(findings, denied...), err
	}}
}

func nodeGroupRolesCheck(in kind.Input) Check {
	return Check{About: "that the nodes' roles serve Pod Identity", Run: func(ctx context.Context) ([]plan.Finding, error) {
		groups, err := ReadNodeGroups(ctx, in)
		if err != nil {
			return nil, err
		}
		denying, err := readDenyingRoles(ctx, in, rolesOfGroups(groups))
		return checkGroupRoles(denying, in.Guest), err
	}}
}

// unmanagedNodeRolesCheck is nodeGroupRolesCheck for the self-managed and Karpenter nodes among some, which EKS does not list.
func unmanagedNodeRolesCheck(in kind.Input, nodes map[string]*corev1.Node) Check {
	return Check{About: "that the roles of the pods' nodes serve Pod Identity", Run: func(ctx context.Context) ([]plan.Finding, error) {
		roles, err := readInstanceRoles(ctx, in, unmanagedInstances(nodes))
		if err != nil {
			return nil, err
		}
		denying, err := readDenyingRoles(ctx, in, roles)
		return checkNodeRoles(denying, ""), err
	}}
}

// ServesPodIdentity tells whether a node role lets the agent get pods' credentials. A missing role is left to another check.
func ServesPodIdentity(ctx context.Context, in kind.Input, nodeRoleARN string) (bool, error) {
	role, err := iam.ReadRole(ctx, in.AWS, iam.NameInARN(nodeRoleARN))
	if err != nil || !role.Exists() {
		return true, err
	}
	// The usual role needs no read of its policies. Any other policy may have a Deny.
	usual := lo.Map(kind.StandardNodePolicies, func(name string, _ int) string { return in.AWS.ManagedPolicyARN(name) })
	if role.HasOnly(usual...) && slices.Contains(role.Attached, in.AWS.ManagedPolicyARN(kind.WorkerPolicy)) {
		return true, nil
	}
	return iam.MayAllow(ctx, in.AWS, role, agentAction, aws.ToString(in.Cluster.Arn))
}

// readDenyingRoles picks the roles that deny Pod Identity. With an error, it still gives those that it has found.
func readDenyingRoles(ctx context.Context, in kind.Input, roles nodeRoles) (nodeRoles, error) {
	arns := slices.Sorted(maps.Keys(roles))
	denying := make([]string, len(arns))
	err := cloud.Each(arns, func(i int, arn string) error {
		serves, err := ServesPodIdentity(ctx, in, arn)
		if err == nil && !serves {
			denying[i] = arn
		}
		return err
	})
	return lo.PickByKeys(roles, lo.Compact(denying)), err
}

// ReadNodeGroups lists the managed groups by name.
func ReadNodeGroups(ctx context.Context, in kind.Input) ([]*ekstypes.Nodegroup, error) {
	names, err := eks.NodeGroupNames(ctx, in.AWS)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	groups := make([]*ekstypes.Nodegroup, len(names))
	err = cloud.Each(names, func(i int, name string) (err error) {
		groups[i], err = eks.ReadNodeGroup(ctx, in.AWS, name)
		return err
	})
	return slices.DeleteFunc(groups, func(group *ekstypes.Nodegroup) bool { return group == nil }), err
}

// maxFilterValues is how many values EC2 takes in a call's filters.
const maxFilterValues = 200

// readInstanceRoles finds the roles of some instances, given each one's node by its id.
func readInstanceRoles(ctx context.Context, in kind.Input, nodeNames map[string]string) (nodeRoles, error) {
	byProfile := map[string][]string{}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(nodeNames)), maxFilterValues) {
		instances, err := ec2.ReadInstances(ctx, in.AWS, ec2.Filter("instance-id", ids...))
		if err != nil {
			return nil, err
		}
		for _, instance := range instances {
			if profile := instance.IamInstanceProfile; profile != nil {
				name := iam.NameInARN(aws.ToString(profile.Arn))
				byProfile[name] = append(byProfile[name], nodeNames[aws.ToString(instance.InstanceId)])
			}
		}
	}
	roles := nodeRoles{}
	for name, nodes := range byProfile {
		answer, err := in.AWS.IAM.GetInstanceProfile(ctx, &iamsdk.GetInstanceProfileInput{InstanceProfileName: &name})
		if cloud.IsAbsent(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, role := range answer.InstanceProfile.Roles {
			roles[*role.Arn] = sets.List(sets.New(append(roles[*role.Arn], nodes...)...))
		}
	}
	return roles, nil
}
