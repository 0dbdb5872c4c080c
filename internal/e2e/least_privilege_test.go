package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/permission"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

// confined is a world whose account is set up as deploy/terraform does it, with roles that the sandbox holds to their policies.
type confined struct {
	*world
	adoptable string
}

const externalID = "orders-account"

const asTheModuleSays = `iam: {path: /fitout/, permissions_boundary: "arn:{partition}:iam::{account}:policy/fitout-boundary"}`

func newConfined(t *testing.T, s setting) confined {
	s.server = startServer(t, asTheModuleSays)
	return confine(newWorldWith(t, s), "legacy-*")
}

// confine opts in to passing the role of the sandbox's node groups, and to adopting what matches a pattern.
func confine(w *world, adoptable string) confined {
	t, c := w.t, confined{w, adoptable}
	for _, name := range []string{"boundary", "read", "write-iam", "write-clusters", "pass", "adopt"} {
		must(c.aws.IAM.CreatePolicy(t.Context(), &iam.CreatePolicyInput{PolicyName: new("fitout-" + name), PolicyDocument: new(c.shipped(name))}))(t)
	}
	for role, policies := range map[string][]string{"read": {"read"}, "write": {"read", "write-iam", "write-clusters", "pass", "adopt"}} {
		made := c.enforcedRole(role, policies...)
		must(c.aws.EKS.CreateAccessEntry(t.Context(), &eks.CreateAccessEntryInput{ClusterName: c.eks.Name, PrincipalArn: made.Arn, KubernetesGroups: []string{"fitout:" + role}}))(t)
	}
	decode[api.Cluster](c.admin.send("PATCH", "/v1/clusters/"+c.cluster.ID, api.ClusterUpdate{
		RoleARN: c.arn("role/fitout-write"), ReadRoleARN: c.arn("role/fitout-read"), ExternalID: new(externalID),
	}))
	return c
}

// enforcedRole makes a role that the sandbox holds to the shipped policies of those names.
func (c confined) enforcedRole(name string, policies ...string) *iamtypes.Role {
	made := must(c.aws.IAM.CreateRole(c.t.Context(), &iam.CreateRoleInput{
		RoleName: new("fitout-" + name), AssumeRolePolicyDocument: new(c.shipped("trust")), Tags: []iamtypes.Tag{{Key: new(permission.EnforceTag), Value: new("yes")}},
	}))(c.t).Role
	for _, policy := range policies {
		must(c.aws.IAM.AttachRolePolicy(c.t.Context(), &iam.AttachRolePolicyInput{RoleName: made.RoleName, PolicyArn: c.arn("policy/fitout-" + policy)}))(c.t)
	}
	return made
}

// doctor runs with the config that the module puts out.
func (c confined) doctor(code int) string {
	c.t.Helper()
	file := filepath.Join(c.t.TempDir(), "config.yaml")
	check(c.t, os.WriteFile(file, []byte(`iam: {path: /fitout/, permissions_boundary: "arn:{partition}:iam::{account}:policy/fitout-boundary"}`), 0o600))
	return runProgram(c.t, c.server.databaseURL, nil, "doctor", "--config", file, "--skip-kubernetes").exited(c.t, code).out
}

func (c confined) arn(resource string) *string {
	return new(fmt.Sprintf("arn:%s:iam::%s:%s", c.aws.Partition, c.aws.ID, resource))
}

// shipped fills in a policy of deploy/iam.
func (c confined) shipped(name string) string {
	values := map[string]string{
		"partition": c.aws.Partition, "account": c.aws.ID, "name": "fitout", "clusters": "orders*", "external_id": externalID,
		"server_role_arn": "arn:" + c.aws.Partition + ":iam::" + sandbox.DefaultAccount + ":root",
		"existing":        cmp.Or(map[string]string{"pass": "managed-node-role"}[name], c.adoptable),
	}
	if name != "trust" {
		// The tests call as no role, and the server's is put where the write role could otherwise pass it.
		values["server_role_arn"] = *c.arn("role/fitout/control-plane")
	}
	return os.Expand(string(must(os.ReadFile("../../deploy/iam/"+name+".json"))(c.t)), func(key string) string { return values[key] })
}

// as is whoever holds an enforced role.
func (c confined) as(role string) cloud.Target {
	clients := cloud.NewConnector(scene.Config(c.aws.Sandbox.URL(), c.aws.Region, "sandbox")).
		Connect(cloud.Route{Region: c.aws.Region, RoleARN: *c.arn("role/fitout-" + role), ExternalID: externalID}, "holder")
	return cloud.Target{Clients: clients, Place: must(cloud.PlaceOf(*c.eks.Arn))(c.t), Cluster: *c.eks.Name}
}

func (c confined) ofKind(kind, name string) confined {
	w := *c.world
	w.kind, w.name = kind, name
	return confined{&w, c.adoptable}
}

// withinBoundary wants the boundary to leave a plan's roles every action that it gives them.
func (c confined) withinBoundary(request api.Request) {
	c.t.Helper()
	lacks(c.t, asJSON(request.Plan.Findings), "beyond_boundary")
	boundary := policydoc.NewIndex(must(policydoc.Parse(c.shipped("boundary")))(c.t))
	for _, role := range request.Plan.Access {
		for _, grant := range role.Gained {
			for _, action := range grant.Actions {
				if strings.Contains(action, ":") && !boundary.MayAllow(action, *c.arn("role/fitout/any")) {
					c.t.Errorf("the boundary takes %s from %s", action, role.Role)
				}
			}
		}
	}
}

// nothingWasDenied also catches a denial that a check has turned into a warning.
func (c confined) nothingWasDenied() {
	c.t.Helper()
	for _, call := range c.aws.Calls() {
		if call.Status == 403 && strings.HasPrefix(call.Session, "fitout-") {
			c.t.Errorf("%s was denied %s %s %s", call.Session, call.Service, call.Operation, call.Object)
		}
	}
}

func TestEveryKindRunsUnderTheShippedPolicies(t *testing.T) {
	t.Parallel()
	c := newConfined(t, setting{kubernetes: true})
	before := c.inventory()

	// The read role sees no Secret and tries no write until it is given plan.yaml.
	c.kubectl("apply --validate=false -f ../../deploy/rbac/read.yaml")
	const karpenter = `{"create_instance_profile": true, "enable_irsa": true, `
	c.blocked("access_denied", karpenter+`"install": {}}`)
	c.kubectl("apply --validate=false -f ../../deploy/rbac")
	c.awaitOnlyDryRuns()
	c.aws.ForgetCalls()

	c.withinBoundary(c.run(c.plan(karpenter + `"tags": {"Old": "yes"}}`)))
	changed := c.run(c.plan(karpenter + `"tags": {"New": "yes"}, "install": {}}`))
	contains(t, asJSON(changed.StateDetail), "The probe passed")
	equal(t, "the drift", decode[api.Enablement](c.requester.post("/v1/enablements/"+changed.EnablementID+"/check", nil)).Drift.State, "in_sync")
	c.run(c.plan(removal))

	adot := c.ofKind("adot", "default")
	adot.withinBoundary(adot.run(adot.plan(`{"collectors": {`+allCollectors+`}}`, c.workspace())))
	c.nothingWasDenied()
	c.assess() // It forgets the calls so far.
	adot.run(adot.plan(removal))

	shop := c.tenant(t, "shop")
	shop.settle("", 1, appWorkload("Deployment", "app", "", ""))
	shop.run(shop.plan(shop.spec(`"mode": "irsa"`, `"restart_workloads": true`)))
	shop.run(shop.plan(removal))
	equal(t, "what stays", c.leftBehind(before), slices.Insert(slices.Clone(permanent), 1, "oidc provider"))

	legacy := c.pool("legacy", func(in *eks.CreateNodegroupInput) { in.ScalingConfig.DesiredSize = aws.Int32(1) })
	legacy.deploy(app{name: "single", replicas: 1})
	contains(t, asJSON(legacy.run(legacy.plan(legacy.spec())).StateDetail), "The probe passed")
	legacy.run(legacy.plan(legacy.spec(`"disk": {"size_gib": 80}, "max_size": 4, "tags": {"New": "yes"}`)))
	c.nothingWasDenied()

	t.Run("the chart", func(t *testing.T) {
		w := *c.world
		w.t = t
		w.installOwnChart()
	})
}

func TestTerraformsKarpenterIsAdoptedUnderTheShippedPolicies(t *testing.T) {
	t.Parallel()
	w, state := worldOfState(t, setting{server: startServer(t, asTheModuleSays), noNodes: true}, stateFiles+"v20-pod-identity.tfstate")
	w.buildKarpenter(state)
	c := confine(w, "Karpenter*")
	spec := string(c.importState(state)["orders-karpenter"].Spec)

	contains(t, c.adoptionBlocked("adoption_would_lose", spec), "put it on the role first")
	must(c.aws.IAM.PutRolePermissionsBoundary(t.Context(), &iam.PutRolePermissionsBoundaryInput{
		RoleName: new("KarpenterController-01"), PermissionsBoundary: c.arn("policy/fitout-boundary"),
	}))(t)
	c.adopt(spec)
	c.run(c.planRelease())
	c.adopt(spec)
	c.run(c.plan(removal))
	lacks(t, strings.Join(slices.Concat(c.iamInventory(), c.messagingInventory()), "\n"), "KarpenterController", "Karpenter-orders", "KarpenterSpotInterrupt")
	c.nothingWasDenied()
}

// awaitOnlyDryRuns waits until the read role can try a write, and cannot make it.
func (c confined) awaitOnlyDryRuns() {
	objects := must(kube.Connect(c.as("read"), "").Clientset(c.t.Context()))(c.t).CoreV1()
	accounts, account := objects.ServiceAccounts("default"), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"}}
	eventually(c.t, "the read role makes only dry runs", func() bool {
		_, tried := accounts.Create(c.t.Context(), account, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		_, made := accounts.Create(c.t.Context(), account, metav1.CreateOptions{})
		return tried == nil && strings.Contains(fmt.Sprint(made), "makes only dry runs")
	})
	_, err := objects.Secrets("default").List(c.t.Context(), metav1.ListOptions{})
	contains(c.t, fmt.Sprint(err), "forbidden")
}

func errorOf[T any](_ T, err error) error { return err }

func TestTheShippedPoliciesRefuseEachEscape(t *testing.T) {
	t.Parallel()
	c := newConfined(t, setting{})

	// The boundary leaves each preset its rights, and is itself no administrator's by the default guardrail.
	shop := c.tenant(t, "shop")
	for _, permissions := range []string{
		`"preset": "cluster-autoscaler"`, `"preset": "ebs-csi"`, `"preset": "load-balancer-controller"`,
		`"preset": "s3", "s3": {"buckets": ["uploads"], "access": "write"}`, `"policies": [` + asJSON(c.arn("policy/fitout-boundary")) + `]`,
	} {
		c.withinBoundary(shop.plan(shop.spec(`"mode": "pod_identity", "manage_kubernetes": false`, permissions)))
	}

	ctx, read, write := t.Context(), c.as("read"), c.as("write")
	boundary, administrator := c.arn("policy/fitout-boundary"), new(write.ManagedPolicyARN("AdministratorAccess"))
	anything := new(policydoc.New(policydoc.Statement{Effect: policydoc.Allow, Action: []string{"*"}, Resource: []string{"*"}}).JSON())
	trust, other := new(c.shipped("trust")), new(c.aws.Policy(t, "other", "*"))
	createRole := func(client *iam.Client, path, name string, boundary *string) error {
		return errorOf(client.CreateRole(ctx, &iam.CreateRoleInput{Path: &path, RoleName: &name, PermissionsBoundary: boundary, AssumeRolePolicyDocument: trust}))
	}
	attach := func(role string) error {
		return errorOf(write.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: &role, PolicyArn: administrator}))
	}
	bound := func(role string, policy *string) error {
		return errorOf(write.IAM.PutRolePermissionsBoundary(ctx, &iam.PutRolePermissionsBoundaryInput{RoleName: &role, PermissionsBoundary: policy}))
	}
	retrust := func(role string) error {
		return errorOf(write.IAM.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &role, PolicyDocument: trust}))
	}
	rewrite := func(policy *string) error {
		return errorOf(write.IAM.CreatePolicyVersion(ctx, &iam.CreatePolicyVersionInput{PolicyArn: policy, PolicyDocument: anything, SetAsDefault: true}))
	}
	giveToPods := func(cluster string, role *string) error {
		return errorOf(write.EKS.CreatePodIdentityAssociation(ctx, &eks.CreatePodIdentityAssociationInput{
			ClusterName: &cluster, Namespace: new("shop"), ServiceAccount: new("app"), RoleArn: role,
		}))
	}
	giveToInstances := func(role string) error {
		return errorOf(write.IAM.AddRoleToInstanceProfile(ctx, &iam.AddRoleToInstanceProfileInput{InstanceProfileName: new("own"), RoleName: &role}))
	}
	target := func(arn string, role *string) error {
		return errorOf(write.Events.PutTargets(ctx, &eventbridge.PutTargetsInput{Rule: new("KarpenterAny"), Targets: []eventtypes.Target{{Id: new("1"), Arn: &arn, RoleArn: role}}}))
	}

	check(t, createRole(c.aws.IAM, "/", "legacy-nodes", nil))
	check(t, createRole(write.IAM, "/fitout/", "bounded", boundary))
	check(t, attach("bounded"))

	// IAM cannot refuse what reaches past the boundary through the path, so the doctor looks for it.
	shared := must(write.IAM.CreatePolicy(ctx, &iam.CreatePolicyInput{Path: new("/fitout/"), PolicyName: new("shared"), PolicyDocument: anything}))(t).Policy.Arn
	must(write.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new("bounded"), PolicyArn: shared}))(t)
	contains(t, c.doctor(0), "Every role under /fitout/")
	check(t, createRole(c.aws.IAM, "/fitout/", "unbounded", nil))
	check(t, createRole(c.aws.IAM, "/fitout/", "control-plane", other))
	must(c.aws.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new("legacy-nodes"), PolicyArn: shared}))(t)
	contains(t, c.doctor(2), "role/fitout/unbounded lacks the boundary", "role/fitout/control-plane lacks the boundary",
		"policy/fitout/shared is held, outside the boundary, by the role legacy-nodes.")

	// The sandbox evaluates no boundary, so this role has it as its policy.
	c.enforcedRole("workload", "boundary")
	workload, mark := c.as("workload"), []ec2types.Tag{{Key: new("fitout:installation"), Value: new("x")}}
	must(write.IAM.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{Path: new("/fitout/"), InstanceProfileName: new("own")}))(t)
	must(c.aws.IAM.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: new("theirs")}))(t)
	template := must(c.aws.EC2.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new("theirs"), LaunchTemplateData: &ec2types.RequestLaunchTemplateData{InstanceType: ec2types.InstanceTypeT3Medium},
	}))(t).LaunchTemplate.LaunchTemplateId
	queue := must(c.aws.SQS.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new("payments")}))(t).QueueUrl
	subnets, own := c.eks.ResourcesVpcConfig.SubnetIds, c.arn("role/fitout/bounded")

	for _, escape := range []struct {
		what, action string
		err          error
	}{
		{"a write by the read role", "iam:CreateRole", createRole(read.IAM, "/fitout/", "a", boundary)},
		{"a parameter of the account's", "ssm:GetParameter", errorOf(read.SSM.GetParameter(ctx, &ssm.GetParameterInput{Name: new("/orders/password")}))},

		{"a role with no boundary", "iam:CreateRole", createRole(write.IAM, "/fitout/", "b", nil)},
		{"a role with another boundary", "iam:CreateRole", createRole(write.IAM, "/fitout/", "c", other)},
		{"a role outside the path", "iam:CreateRole", createRole(write.IAM, "/", "d", boundary)},
		{"a policy outside the path", "iam:CreatePolicy", errorOf(write.IAM.CreatePolicy(ctx, &iam.CreatePolicyInput{PolicyName: new("e"), PolicyDocument: anything}))},
		{"swapping a boundary", "iam:PutRolePermissionsBoundary", bound("bounded", other)},
		{"lifting a boundary", "iam:DeleteRolePermissionsBoundary", errorOf(write.IAM.DeleteRolePermissionsBoundary(ctx, &iam.DeleteRolePermissionsBoundaryInput{RoleName: new("bounded")}))},
		{"widening an unbounded role in the path", "iam:AttachRolePolicy", attach("unbounded")},
		{"opening an unbounded role in the path", "iam:UpdateAssumeRolePolicy", retrust("unbounded")},
		{"widening an adoptable role before it has the boundary", "iam:AttachRolePolicy", attach("legacy-nodes")},
		{"opening an adoptable role before it has the boundary", "iam:UpdateAssumeRolePolicy", retrust("legacy-nodes")},
		{"widening a role that is only passable", "iam:AttachRolePolicy", attach("managed-node-role")},
		{"bounding someone else's role", "iam:PutRolePermissionsBoundary", bound("platform-access", boundary)},
		{"editing someone else's policy", "iam:CreatePolicyVersion", rewrite(other)},

		{"widening itself", "explicit deny", attach("fitout-write")},
		{"opening itself", "explicit deny", retrust("fitout-write")},
		{"widening the read role", "explicit deny", attach("fitout-read")},
		{"editing its own policy", "explicit deny", rewrite(c.arn("policy/fitout-write-iam"))},
		{"editing the boundary", "explicit deny", rewrite(boundary)},
		{"passing itself", "explicit deny", giveToPods("orders", c.arn("role/fitout-write"))},
		{"passing the server's role, whatever its name", "explicit deny", giveToPods("orders", c.arn("role/fitout/control-plane"))},

		{"someone else's role for pods", "iam:PassRole", giveToPods("orders", &c.aws.RoleARN)},
		{"someone else's role for instances", "iam:PassRole", giveToInstances("platform-access")},
		{"someone else's role for nodes", "iam:PassRole", errorOf(write.EKS.CreateNodegroup(ctx, &eks.CreateNodegroupInput{
			ClusterName: c.eks.Name, NodegroupName: new("f"), NodeRole: &c.aws.RoleARN, Subnets: subnets,
		}))},
		{"a role for another service", "iam:PassRole", target(write.ARN("sqs", "Karpenter"), own)},
		{"a rule that runs a function", "events:PutTargets", target(write.ARN("lambda", "function:any"), nil)},
		{"someone else's instance profile", "iam:DeleteInstanceProfile", errorOf(write.IAM.DeleteInstanceProfile(ctx, &iam.DeleteInstanceProfileInput{InstanceProfileName: new("theirs")}))},
		{"a provider that is no cluster's", "iam:CreateOpenIDConnectProvider", errorOf(write.IAM.CreateOpenIDConnectProvider(ctx, &iam.CreateOpenIDConnectProviderInput{Url: new("https://login.example.com")}))},

		{"a cluster that is not writable", "eks:CreatePodIdentityAssociation", giveToPods("billing", own)},
		{"an access entry with groups", "eks:CreateAccessEntry", errorOf(write.EKS.CreateAccessEntry(ctx, &eks.CreateAccessEntryInput{ClusterName: c.eks.Name, PrincipalArn: own, KubernetesGroups: []string{"admins"}}))},
		{"locking an administrator out", "eks:DeleteAccessEntry", errorOf(write.EKS.DeleteAccessEntry(ctx, &eks.DeleteAccessEntryInput{ClusterName: c.eks.Name, PrincipalArn: &c.aws.RoleARN}))},
		{"opening the endpoint", "eks:UpdateClusterConfig", errorOf(write.EKS.UpdateClusterConfig(ctx, &eks.UpdateClusterConfigInput{
			Name: c.eks.Name, ResourcesVpcConfig: &ekstypes.VpcConfigRequest{EndpointPublicAccess: new(true)},
		}))},
		{"deleting the network's add-on", "eks:DeleteAddon", errorOf(write.EKS.DeleteAddon(ctx, &eks.DeleteAddonInput{ClusterName: c.eks.Name, AddonName: new("vpc-cni")}))},
		{"someone else's launch template", "ec2:CreateLaunchTemplateVersion", errorOf(write.EC2.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
			LaunchTemplateId: template, LaunchTemplateData: &ec2types.RequestLaunchTemplateData{},
		}))},
		{"marking it as its own", "ec2:CreateTags", errorOf(write.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{*template}, Tags: mark}))},
		{"having a bounded role mark it", "explicit deny", errorOf(workload.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{*template}, Tags: mark}))},
		{"having a bounded role wipe its tags", "explicit deny", errorOf(workload.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{*template}}))},
		{"an instance of its own", "ec2:RunInstances", errorOf(write.EC2.RunInstances(ctx, &ec2.RunInstancesInput{MinCount: aws.Int32(1), MaxCount: aws.Int32(1)}))},
		{"wiping a subnet's tags", "ec2:DeleteTags", errorOf(write.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: subnets}))},
		{"opening someone else's queue", "sqs:SetQueueAttributes", errorOf(write.SQS.SetQueueAttributes(ctx, &sqs.SetQueueAttributesInput{QueueUrl: queue, Attributes: map[string]string{"Policy": *anything}}))},
	} {
		if !cloud.IsDenied(escape.err) || !strings.Contains(escape.err.Error(), escape.action) {
			t.Errorf("%s gave %v, want a denial with %s", escape.what, escape.err, escape.action)
		}
	}

	// What was opted in to works.
	check(t, bound("legacy-nodes", boundary))
	check(t, attach("legacy-nodes"))
	check(t, giveToInstances("managed-node-role"))

	// Karpenter tags the templates that it makes.
	data := ec2types.RequestLaunchTemplateData{EbsOptimized: new(true)}
	must(workload.EC2.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new("karpenter"), LaunchTemplateData: &data,
		TagSpecifications: []ec2types.TagSpecification{{ResourceType: ec2types.ResourceTypeLaunchTemplate, Tags: mark}},
	}))(t)

	// A group that keeps someone else's template can be rolled.
	kept := c.pool("kept", c.withTemplate(data)).group("kept")
	must(write.EKS.UpdateNodegroupVersion(ctx, &eks.UpdateNodegroupVersionInput{
		ClusterName: c.eks.Name, NodegroupName: kept.NodegroupName,
		LaunchTemplate: &ekstypes.LaunchTemplateSpecification{Id: kept.LaunchTemplate.Id, Version: kept.LaunchTemplate.Version},
	}))(t)
}
