package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func onKubernetes(version string) func(*eks.CreateClusterInput) {
	return func(cluster *eks.CreateClusterInput) { cluster.Version = &version }
}

func countSteps(request api.Request, purpose string) int {
	return len(lo.Filter(request.Plan.Steps, func(step api.Step, _ int) bool { return step.Purpose == purpose }))
}

func TestTheLongestClusterNameFitsWithTheSameGrants(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("n", 100)
	w := newWorldWith(t, setting{region: "us-gov-west-1", name: long})
	own := map[string]string{}
	for i := range 9 {
		own[fmt.Sprint(i)] = w.aws.Policy(t, fmt.Sprint("own-", i), "logs:PutLogEvents")
	}
	contains(t, w.blocked("too_many_policies", `{"iam_role_policies": $1}`, own), "11 managed policies")
	delete(own, "0")

	const names = `"iam_role_name": "c", "iam_role_use_name_prefix": false, "node_iam_role_name": "n", "node_iam_role_use_name_prefix": false, "queue_name": "q"`
	split, whole := w.plan(`{`+names+`}`), w.withCluster(setting{name: "short"}).plan(`{`+names+`}`)
	equal(t, "the policies", []int{countSteps(split, "controller policy"), countSteps(whole, "controller policy")}, []int{2, 1})
	equal(t, "the grants", strings.ReplaceAll(asJSON(split.Plan.Access), long, "short"), asJSON(whole.Plan.Access))
	w.apply(`{"iam_role_policies": $1, "create_instance_profile": true}`, own)
}

func TestAPolicyThatOutgrowsOneLosesNoGrantOnTheWay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(`{}`)
	var buckets []string
	for i := range 40 {
		buckets = append(buckets, fmt.Sprintf("arn:aws:s3:::a-bucket-with-a-long-name-%d/*", i))
	}
	grown := w.apply(`{"iam_policy_statements": [{"actions": ["s3:GetObject"], "resources": $1}]}`, buckets)
	equal(t, "the writes that split it", w.writesOf(grown), []string{"iam:CreatePolicy", "iam:AttachRolePolicy", "iam:CreatePolicyVersion"})
	equal(t, "the access", []int{len(grown.Plan.Access[0].Gained), len(grown.Plan.Access[0].Lost)}, []int{1, 0})
	equal(t, "the writes that join it", w.writesOf(w.apply(`{}`)), []string{"iam:CreatePolicyVersion", "iam:DetachRolePolicy", "iam:DeletePolicy"})
}

func TestASixthPolicyVersionPrunesTheOldest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var last api.Request
	for i := range 6 {
		last = w.run(w.plan(`{"enable_spot_termination": false, "iam_policy_statements": [{"actions": [$1], "resources": ["*"]}]}`, fmt.Sprint("s3:Get", i)))
	}
	equal(t, "the last writes", w.writesOf(last), []string{"iam:DeletePolicyVersion", "iam:CreatePolicyVersion"})
	contains(t, asJSON(w.requester.audit("type=resource.write&request=" + last.ID)[0].Details), `"target":"v1"`)
}

func TestEveryARNAndPrincipalFollowsThePartition(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{region: "cn-north-1"})
	w.apply(`{"enable_irsa": true, "create_instance_profile": true}`)

	lacks(t, w.inventoryOf("policy")+w.inventoryOf("role Karpenter")+w.inventoryOf("queue")+w.inventoryOf("rule"), "arn:aws:")
	contains(t, w.inventoryOf("policy"), `"iam:PassedToService":["ec2.amazonaws.com","ec2.amazonaws.com.cn"]`)
	contains(t, w.inventoryOf("role Karpenter-"), `"ec2.amazonaws.com.cn"`)
}

func TestPermissionsFollowTheKarpenterVersion(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{edit: onKubernetes("1.30")})
	w.apply(`{"karpenter_version": "1.0"}`)
	w.settled(`{}`)
	newest := w.apply(`{"karpenter_version": "1.16"}`)
	equal(t, "the upgrade", changes(newest), []string{"create interruption rule", "update controller policy", "update node role"})
	contains(t, asJSON(newest.Plan.Access), "iam:ListInstanceProfiles", "ec2:DescribeInstanceStatus")
}

func TestWhatCanBeCompletedElsewhereIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	const spec = `{"create_node_iam_role": false, "node_iam_role_arn": $1, "create_access_entry": false, "create_pod_identity_association": false}`
	w.blocked("role_not_found", spec, "arn:aws:iam::"+w.aws.ID+":role/bare")

	bare := w.aws.Role(t, "bare", "ec2.amazonaws.com")
	before := w.inventoryOf("role bare")
	request := w.apply(spec, bare)
	for _, code := range []string{"no_nodes", "no_access_entry", "no_association", "node_role_incomplete"} {
		w.finding(request, "warning", code)
	}
	w.apply(removal)
	equal(t, "the user's role", w.inventoryOf("role bare"), before)
}

func TestPrerequisitesThatAreThereAreReferencedAndStay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ctx := t.Context()
	must(w.aws.EKS.CreateAddon(ctx, &eks.CreateAddonInput{ClusterName: w.eks.Name, AddonName: new("eks-pod-identity-agent")}))(t)
	must(w.aws.IAM.CreateOpenIDConnectProvider(ctx, &iam.CreateOpenIDConnectProviderInput{
		Url: w.eks.Identity.Oidc.Issuer, ClientIDList: []string{"sts.amazonaws.com"},
	}))(t)
	must(w.aws.IAM.CreateServiceLinkedRole(ctx, &iam.CreateServiceLinkedRoleInput{AWSServiceName: new("spot.amazonaws.com")}))(t)
	before := w.inventory()

	request := w.apply(`{"enable_irsa": true, "create_node_iam_role": false, "node_iam_role_arn": $1}`, "arn:aws:iam::"+w.aws.ID+":role/managed-node-role")
	contains(t, strings.Join(changes(request), "\n"),
		"reference OIDC provider", "reference Pod Identity agent", "reference node access entry", "reference spot service-linked role")
	w.apply(removal)
	equal(t, "what a removal leaves", w.leftBehind(before), nil)
}

func TestAnotherClustersDiscoveryTagIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	neighbour := w.withCluster(setting{name: "payments"}) // It has the same subnets.
	first, second := w.plan(`{}`), neighbour.plan(`{}`)
	w.run(first)

	second = neighbour.await(neighbour.approve(second), "awaiting_approval")
	contains(t, neighbour.finding(second, "warning", "discovery_tag_taken"), "karpenter.sh/discovery=orders")
	contains(t, asJSON(neighbour.karpenter(neighbour.run(second)).SubnetSelectorTerms), w.eks.ResourcesVpcConfig.SubnetIds...)
	lacks(t, w.inventoryOf("tag karpenter.sh/discovery on a subnet"), "payments")
	neighbour.apply(removal)
	w.settled(`{}`)

	off := w.karpenter(w.apply(`{"create_discovery_tags": false}`))
	equal(t, "the selector without tags", asJSON(off.SecurityGroupSelectorTerms), fmt.Sprintf(`[{"id":%q}]`, *w.eks.ResourcesVpcConfig.ClusterSecurityGroupId))
	equal(t, "the tags", w.inventoryOf("tag"), "")
}

func TestTheOperatorsRulesGoIntoEachCreateCall(t *testing.T) {
	t.Parallel()
	const config = `iam: {permissions_boundary: "arn:{partition}:iam::{account}:policy/boundary", path: /teams/, tags: {CostCentre: "4711"}}`
	w := newWorldWith(t, setting{server: startServer(t, config)})
	w.blocked("policy_not_found", `{}`)
	w.aws.Policy(t, "boundary", "*")

	request := w.apply(`{"create_instance_profile": true}`)
	lacks(t, strings.Join(w.writesOf(request), " "), "iam:Tag", "iam:PutRolePermissionsBoundary")
	for _, role := range []string{"role Karpenter-", "role KarpenterController-"} {
		contains(t, w.inventoryOf(role), "path=/teams/", "policy/boundary", "CostCentre:4711")
	}
	contains(t, w.inventoryOf("policy Karpenter"), "path=/teams/", "CostCentre:4711")
	contains(t, w.inventoryOf("profile"), "path=/teams/", "CostCentre:4711")
	equal(t, "whether the removal of roles with a boundary widens access", slices.Contains(w.apply(removal).Plan.Effects, "widens_access"), false)
}

func TestAnIPv6ClusterGetsACNIPolicyOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{edit: func(cluster *eks.CreateClusterInput) {
		cluster.KubernetesNetworkConfig = &ekstypes.KubernetesNetworkConfigRequest{IpFamily: ekstypes.IpFamilyIpv6}
	}})
	w.apply(`{}`)
	contains(t, w.inventoryOf("policy KarpenterNodeIPv6"), "ec2:AssignIpv6Addresses")
	contains(t, w.inventoryOf("role Karpenter-"), "policy/KarpenterNodeIPv6")
	lacks(t, w.inventoryOf("role Karpenter-"), "AmazonEKS_CNI_Policy")
}

// launchNode starts an instance as Karpenter would, and returns a function that terminates it.
func (w *world) launchNode() (terminate func()) {
	t, ctx := w.t, w.t.Context()
	instance := must(w.aws.EC2.RunInstances(ctx, &ec2.RunInstancesInput{
		ImageId: new("ami-12345678"), MinCount: new(int32(1)), MaxCount: new(int32(1)), SubnetId: &w.eks.ResourcesVpcConfig.SubnetIds[0],
		TagSpecifications: []ec2types.TagSpecification{{ResourceType: "instance", Tags: []ec2types.Tag{
			{Key: new("kubernetes.io/cluster/" + *w.eks.Name), Value: new("owned")}, {Key: new("karpenter.sh/nodepool"), Value: new("default")},
		}}},
	}))(t).Instances[0].InstanceId
	return func() {
		must(w.aws.EC2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{*instance}}))(t)
	}
}

func TestKarpentersPermissionsOutlastItsLastNode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	role := w.karpenter(w.apply(`{}`)).NodeIAMRoleName
	must(w.aws.IAM.CreateInstanceProfile(t.Context(), &iam.CreateInstanceProfileInput{InstanceProfileName: new("orders_123"), Tags: []iamtypes.Tag{
		{Key: new("kubernetes.io/cluster/orders"), Value: new("owned")}, {Key: new("topology.kubernetes.io/region"), Value: &w.aws.Region},
	}}))(t)
	must(w.aws.IAM.AddRoleToInstanceProfile(t.Context(), &iam.AddRoleToInstanceProfileInput{InstanceProfileName: new("orders_123"), RoleName: role}))(t)

	// The node comes after the approval, so only the run's own check can see it.
	request := w.plan(removal)
	terminate := w.launchNode()
	request = w.await(w.approve(request), "blocked")
	contains(t, w.finding(request, "blocker", "nodes_running"), "i-")
	equal(t, "the writes", w.writesOf(request), nil)
	w.blocked("nodes_running", `{"node_iam_role_name": "renamed"}`)

	terminate()
	w.apply(removal)
	lacks(t, w.inventoryOf("profile"), "orders_123")
}

func TestOutputsThatNameABrokenSubnetAreDrift(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{like: scene.Terraform})
	id, broken := w.apply(`{}`).EnablementID, w.eks.ResourcesVpcConfig.SubnetIds[0]
	must(w.aws.EC2.CreateTags(t.Context(), &ec2.CreateTagsInput{
		Resources: []string{broken}, Tags: []ec2types.Tag{{Key: new("karpenter.sh/discovery"), Value: new("orders")}},
	}))(t)
	contains(t, w.requester.command("enablement", "check", id).out, "Drift: drifted", "network_changed", broken)

	repair := w.await(w.submit(`{}`), "succeeded")
	equal(t, "the selectors", len(w.karpenter(repair).SubnetSelectorTerms), 2)
	contains(t, w.requester.command("enablement", "check", id).out, "Drift: in sync")
}

func TestAnInlinePolicyIsUnderTheGuardrail(t *testing.T) {
	t.Parallel()
	newWorld(t).blocked("admin_access", `{"enable_inline_policy": true, "iam_policy_statements": [{"actions": ["iam:*"], "resources": ["*"]}]}`)
}
