package kit

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// agentAction is how the Pod Identity agent gets a pod's credentials, with the role of its node.
const agentAction = "eks-auth:AssumeRoleForPodIdentity"

// AgentPermissionRemedy is for a node role that does not serve Pod Identity.
const AgentPermissionRemedy = "Have its owner allow " + agentAction + ", which " + kind.WorkerPolicy + " has, in the role and in its boundary."

// ServesPodIdentity tells whether pods get their credentials on nodes with a role. One that is missing is for another check.
func ServesPodIdentity(ctx context.Context, in kind.Input, nodeRoleARN string) (bool, error) {
	role, err := iam.ReadRole(ctx, in.AWS, iam.NameInARN(nodeRoleARN))
	if err != nil || !role.Exists() {
		return true, err
	}
	// The usual role is told without reading its policies.
	if role.PermissionsBoundary == nil && slices.Contains(role.Attached, in.AWS.ManagedPolicyARN(kind.WorkerPolicy)) {
		return true, nil
	}
	return iam.MayAllow(ctx, in.AWS, role, agentAction, aws.ToString(in.Cluster.Arn))
}

// CheckAgentPermission warns of managed groups on whose nodes Pod Identity would not work. Pods there look as they should, and
// only their own calls fail. It takes calls for each group, so it is made only in planning an enablement's first association.
func (d *Builder) CheckAgentPermission(associates bool) {
	if !associates || hasAssociation(d.Input) {
		return
	}
	d.CheckWhenPlanning(Check{About: "that the nodes' roles serve Pod Identity", Run: func(ctx context.Context) ([]plan.Finding, error) {
		groups, err := readNodeGroups(ctx, d.Input)
		if err != nil {
			return nil, err
		}
		byRole := map[string][]string{}
		for _, group := range groups {
			if role := aws.ToString(group.NodeRole); !isWindows(group) { // Windows has no Pod Identity, whatever its role.
				byRole[role] = append(byRole[role], aws.ToString(group.NodegroupName))
			}
		}
		findings, err := checkRolesServe(ctx, d.Input, byRole, "the nodes of ")
		if d.Guest && len(findings) > 0 { // The groups and their roles are another team's.
			findings = []plan.Finding{plan.Warning("pod_identity_denied", "", "A node role keeps Pod Identity from working on some nodes.").WithRemedy("Tell the cluster's team.")}
		}
		return findings, err
	}})
}

func hasAssociation(in kind.Input) bool {
	return slices.ContainsFunc(in.Records, func(r plan.Record) bool { return r.Key.Type() == eks.PodIdentityType })
}

// checkRolesServe takes the names of what has each role, which follow the prefix in a finding.
func checkRolesServe(ctx context.Context, in kind.Input, byRole map[string][]string, prefix string) ([]plan.Finding, error) {
	roles := slices.Sorted(maps.Keys(byRole))
	findings := make([][]plan.Finding, len(roles))
	err := cloud.Each(roles, func(i int, role string) error {
		serves, err := ServesPodIdentity(ctx, in, role)
		if err == nil && !serves {
			findings[i] = []plan.Finding{
				plan.Warning("pod_identity_denied", role, "The node role %s keeps Pod Identity from working on %s%s.", iam.NameInARN(role), prefix, english.Some(byRole[role])).
					WithRemedy(AgentPermissionRemedy),
			}
		}
		return err
	})
	return slices.Concat(findings...), err
}

func isWindows(group *ekstypes.Nodegroup) bool {
	return strings.HasPrefix(string(group.AmiType), "WINDOWS")
}

// readNodeGroups lists the managed groups by name.
func readNodeGroups(ctx context.Context, in kind.Input) ([]*ekstypes.Nodegroup, error) {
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

// EC2 takes so many values in a call's filters.
const maxFilterValues = 200

// unmanagedNodesCheck is CheckAgentRight for those of some nodes that are Karpenter's or self-managed, which EKS does not list.
func unmanagedNodesCheck(in kind.Input, nodes map[string]*corev1.Node) Check {
	return Check{About: "that the roles of the pods' nodes serve Pod Identity", Run: func(ctx context.Context) ([]plan.Finding, error) {
		names := map[string]string{}
		for name, node := range nodes {
			if id := path.Base(node.Spec.ProviderID); strings.HasPrefix(id, "i-") && node.Labels[workload.GroupLabel] == "" && credcheck.NeedsAgentPod(node) {
				names[id] = name
			}
		}
		byProfile := map[string][]string{}
		for ids := range slices.Chunk(slices.Sorted(maps.Keys(names)), maxFilterValues) {
			instances, err := ec2.ReadInstances(ctx, in.AWS, ec2.Filter("instance-id", ids...))
			if err != nil {
				return nil, err
			}
			for _, instance := range instances {
				if profile := instance.IamInstanceProfile; profile != nil {
					name := iam.NameInARN(aws.ToString(profile.Arn))
					byProfile[name] = append(byProfile[name], names[aws.ToString(instance.InstanceId)])
				}
			}
		}
		byRole := map[string][]string{}
		for name, users := range byProfile {
			answer, err := in.AWS.IAM.GetInstanceProfile(ctx, &iamsdk.GetInstanceProfileInput{InstanceProfileName: &name})
			if cloud.IsAbsent(err) {
				continue
			} else if err != nil {
				return nil, err
			}
			for _, role := range answer.InstanceProfile.Roles {
				byRole[*role.Arn] = sets.List(sets.New(append(byRole[*role.Arn], users...)...))
			}
		}
		return checkRolesServe(ctx, in, byRole, "")
	}}
}
