package kit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// agentAction is how the Pod Identity agent gets a pod's credentials, with the role of its node.
const agentAction = "eks-auth:AssumeRoleForPodIdentity"

// AgentPermissionRemedy is the remedy for a node role that denies Pod Identity.
const AgentPermissionRemedy = "Have its owner allow " + agentAction + ", which " + kind.WorkerPolicy + " has, in the role and in its boundary."

// CheckAgentPermission has planning warn of managed node groups whose role denies Pod Identity. Pods there look as they should, and
// only their own calls fail. It takes calls for each group, so it is made only for an enablement's first association.
func (b *Builder) CheckAgentPermission(associates bool) {
	if associates && !hasAssociation(b.Input) {
		b.CheckWhenPlanning(nodeGroupRolesCheck(b.Input))
	}
}

func hasAssociation(in kind.Input) bool {
	return slices.ContainsFunc(in.Records, func(r plan.Record) bool { return r.Key.Type() == eks.PodIdentityType })
}

// nodeRoles maps a role's ARN to the names of the node groups, or the nodes, that have it.
type nodeRoles map[string][]string

// rolesOfGroups leaves out Windows, which has no Pod Identity whatever its role.
func rolesOfGroups(groups []*ekstypes.Nodegroup) nodeRoles {
	roles := nodeRoles{}
	for _, group := range groups {
		if !strings.HasPrefix(string(group.AmiType), "WINDOWS") {
			role := aws.ToString(group.NodeRole)
			roles[role] = append(roles[role], aws.ToString(group.NodegroupName))
		}
	}
	return roles
}

// unmanagedInstances maps the instance id of each self-managed or Karpenter node that needs the agent to the node's name.
func unmanagedInstances(nodes map[string]*corev1.Node) map[string]string {
	names := map[string]string{}
	for name, node := range nodes {
		id := path.Base(node.Spec.ProviderID)
		if strings.HasPrefix(id, "i-") && node.Labels[workload.GroupLabel] == "" && credcheck.NeedsAgentPod(node) {
			names[id] = name
		}
	}
	return names
}

// checkGroupRoles warns of the node groups' roles that deny Pod Identity. A guest is not told their names, which are another team's.
func checkGroupRoles(denying nodeRoles, guest bool) []plan.Finding {
	if guest && len(denying) > 0 {
		return []plan.Finding{
			plan.Warning("pod_identity_denied", "", "A node role keeps Pod Identity from working on some nodes.").WithRemedy("Tell the cluster's team."),
		}
	}
	return checkNodeRoles(denying, "the nodes of ")
}

// checkNodeRoles warns of each role that denies Pod Identity. The prefix goes before the names of what has it.
func checkNodeRoles(denying nodeRoles, prefix string) (findings []plan.Finding) {
	for _, role := range slices.Sorted(maps.Keys(denying)) {
		where := prefix + english.Some(denying[role])
		findings = append(findings,
			plan.Warning("pod_identity_denied", role, "The node role %s keeps Pod Identity from working on %s.", iam.NameInARN(role), where).
				WithRemedy(AgentPermissionRemedy))
	}
	return findings
}
