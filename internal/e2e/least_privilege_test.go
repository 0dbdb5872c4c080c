package e2e

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	"github.com/samber/lo"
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
	for _, name := range []string{"boundary", "read", "write-iam", "write-clusters", "pass", "adopt", "cluster-access", "upgrade"} {
		must(c.aws.IAM.CreatePolicy(t.Context(), &iam.CreatePolicyInput{PolicyName: new("fitout-" + name), PolicyDocument: new(c.shipped(name))}))(t)
	}
	for role, policies := range map[string][]string{"read": {"read"}, "write": {"read", "write-iam", "write-clusters", "pass", "adopt", "cluster-access", "upgrade"}} {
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
	maps.Copy(values, c.accessOptIn())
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

func (c confined) subtest(name string, run func(*testing.T, confined)) {
	c.world.subtest(name, func(t *testing.T, w *world) { run(t, confined{w, c.adoptable}) })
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

// The cases share a control plane, and run in turn.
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
	stays := slices.Insert(slices.Clone(permanent), 1, "oidc provider")

	c.subtest("Karpenter", func(t *testing.T, c confined) {
		c.withinBoundary(c.run(c.plan(karpenter + `"tags": {"Old": "yes"}}`)))
		changed := c.run(c.plan(karpenter + `"tags": {"New": "yes"}, "install": {}}`))
		contains(t, asJSON(changed.StateDetail), "The probe passed")
		equal(t, "the drift", decode[api.Enablement](c.requester.post("/v1/enablements/"+changed.EnablementID+"/check", nil)).Drift.State, "in_sync")
		pool := c.ofKind("karpenter-pool", "batch")
		contains(t, asJSON(pool.run(pool.plan(karpenterPoolSpec("batch", 1))).StateDetail), "The probe passed")
		contains(t, pool.finding(pool.plan(karpenterPoolSpec("batch", 2)), "info", "image_chosen"), "al2023@v")
		c.blocked("in_use", removal)
		pool.run(pool.plan(removal))
		c.run(c.plan(removal))
		equal(t, "what stays", c.leftBehind(before), stays)
		c.nothingWasDenied()
	})
	c.subtest("ADOT", func(t *testing.T, c confined) {
		adot := c.ofKind("adot", "default")
		adot.withinBoundary(adot.run(adot.plan(`{"collectors": {`+allCollectors+`}}`, c.workspace())))
		c.nothingWasDenied()
		c.assess() // It forgets the calls so far.
		adot.run(adot.plan(removal))
		equal(t, "what else stays", lo.Without(c.leftBehind(before), stays...), nil)
		c.nothingWasDenied()
	})
	c.subtest("add-ons", func(t *testing.T, c confined) {
		driver, dns := c.ofKind("addon", "aws-ebs-csi-driver"), c.ofKind("addon", "coredns")
		installed := driver.run(driver.plan(`{"addon": "aws-ebs-csi-driver"}`))
		lacks(t, asJSON(installed.Plan.Findings), "check_skipped")
		driver.withinBoundary(installed)
		driver.withinBoundary(driver.run(driver.plan(`{"addon": "aws-ebs-csi-driver", "version": "latest", "identity": "irsa"}`)))
		contains(t, asJSON(dns.run(dns.plan(`{"addon": "coredns"}`)).StateDetail), "The probe passed")
		c.nothingWasDenied()
		c.assess() // It forgets the calls so far.
		driver.run(driver.plan(removal))
		dns.run(dns.plan(removal))
		equal(t, "what else stays", lo.Without(c.leftBehind(before), stays...), nil)
		c.nothingWasDenied()
	})
	c.subtest("a workload identity", func(t *testing.T, c confined) {
		shop := c.tenant(t, "shop")
		shop.settle("", 1, appWorkload("Deployment", "app", "", ""))
		shop.run(shop.plan(shop.spec(`"mode": "irsa"`, `"restart_workloads": true`)))
		shop.run(shop.plan(removal))
		equal(t, "what else stays", lo.Without(c.leftBehind(before), stays...), nil)
		c.nothingWasDenied()
	})
	c.subtest("a team's access", func(_ *testing.T, c confined) { c.giveTeamAccess() })
	c.subtest("a node pool", func(_ *testing.T, c confined) {
		legacy := c.pool("legacy", func(in *eks.CreateNodegroupInput) { in.ScalingConfig.DesiredSize = aws.Int32(1) })
		legacy.deploy(app{name: "single", replicas: 1})
		contains(t, asJSON(legacy.run(legacy.plan(legacy.spec())).StateDetail), "The probe passed")
		legacy.run(legacy.plan(legacy.spec(`"disk": {"size_gib": 80}, "max_size": 4, "tags": {"New": "yes"}`)))
		c.nothingWasDenied()
	})
	c.subtest("the chart", func(_ *testing.T, c confined) { c.installOwnChart() })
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

// awsCall is a call that is yet to be made.
type awsCall func(context.Context) error

func callTo[In, Out, Option any](operation func(context.Context, In, ...Option) (Out, error), in In) awsCall {
	return func(ctx context.Context) error {
		_, err := operation(ctx, in)
		return err
	}
}

func TestTheShippedPoliciesRefuseEachEscape(t *testing.T) {
	t.Parallel()
	c := newConfined(t, setting{})

	// The boundary leaves each preset its permissions, and is itself no administrator's by the default guardrail.
	for name, permissions := range map[string]string{
		"cluster-autoscaler": `"preset": "cluster-autoscaler"`, "ebs-csi": `"preset": "ebs-csi"`, "load-balancer-controller": `"preset": "load-balancer-controller"`,
		"s3": `"preset": "s3", "s3": {"buckets": ["uploads"], "access": "write"}`, "the boundary": `"policies": [` + asJSON(c.arn("policy/fitout-boundary")) + `]`,
	} {
		c.subtest("a workload with "+name, func(t *testing.T, c confined) {
			shop := c.tenant(t, "shop")
			c.withinBoundary(shop.plan(shop.spec(`"mode": "pod_identity", "manage_kubernetes": false`, permissions)))
		})
	}

	ctx, read, write := t.Context(), c.as("read"), c.as("write")
	boundary, administrator := c.arn("policy/fitout-boundary"), new(write.ManagedPolicyARN("AdministratorAccess"))
	anything := new(policydoc.New(policydoc.Statement{Effect: policydoc.Allow, Action: []string{"*"}, Resource: []string{"*"}}).JSON())
	trust, other := new(c.shipped("trust")), new(c.aws.Policy(t, "other", "*"))
	createRole := func(client *iam.Client, path, name string, boundary *string) awsCall {
		return callTo(client.CreateRole, &iam.CreateRoleInput{Path: &path, RoleName: &name, PermissionsBoundary: boundary, AssumeRolePolicyDocument: trust})
	}
	attach := func(role string) awsCall {
		return callTo(write.IAM.AttachRolePolicy, &iam.AttachRolePolicyInput{RoleName: &role, PolicyArn: administrator})
	}
	bound := func(role string, policy *string) awsCall {
		return callTo(write.IAM.PutRolePermissionsBoundary, &iam.PutRolePermissionsBoundaryInput{RoleName: &role, PermissionsBoundary: policy})
	}
	retrust := func(role string) awsCall {
		return callTo(write.IAM.UpdateAssumeRolePolicy, &iam.UpdateAssumeRolePolicyInput{RoleName: &role, PolicyDocument: trust})
	}
	rewrite := func(policy *string) awsCall {
		return callTo(write.IAM.CreatePolicyVersion, &iam.CreatePolicyVersionInput{PolicyArn: policy, PolicyDocument: anything, SetAsDefault: true})
	}
	giveToPods := func(cluster string, role *string) awsCall {
		return callTo(write.EKS.CreatePodIdentityAssociation, &eks.CreatePodIdentityAssociationInput{
			ClusterName: &cluster, Namespace: new("shop"), ServiceAccount: new("app"), RoleArn: role,
		})
	}
	giveToInstances := func(role string) awsCall {
		return callTo(write.IAM.AddRoleToInstanceProfile, &iam.AddRoleToInstanceProfileInput{InstanceProfileName: new("own"), RoleName: &role})
	}
	target := func(arn string, role *string) awsCall {
		return callTo(write.Events.PutTargets, &eventbridge.PutTargetsInput{Rule: new("KarpenterAny"), Targets: []eventtypes.Target{{Id: new("1"), Arn: &arn, RoleArn: role}}})
	}

	check(t, createRole(c.aws.IAM, "/", "legacy-nodes", nil)(ctx))
	check(t, createRole(write.IAM, "/fitout/", "bounded", boundary)(ctx))
	check(t, attach("bounded")(ctx))

	// IAM cannot refuse what reaches past the boundary through the path, so the doctor looks for it.
	c.subtest("the doctor", func(t *testing.T, c confined) {
		shared := must(write.IAM.CreatePolicy(ctx, &iam.CreatePolicyInput{Path: new("/fitout/"), PolicyName: new("shared"), PolicyDocument: anything}))(t).Policy.Arn
		must(write.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new("bounded"), PolicyArn: shared}))(t)
		contains(t, c.doctor(0), "Every role under /fitout/")
		check(t, createRole(c.aws.IAM, "/fitout/", "no-boundary", nil)(ctx))
		check(t, createRole(c.aws.IAM, "/fitout/", "other-boundary", other)(ctx))
		must(c.aws.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new("legacy-nodes"), PolicyArn: shared}))(t)
		contains(t, c.doctor(2), "role/fitout/no-boundary lacks the boundary", "role/fitout/other-boundary lacks the boundary",
			"policy/fitout/shared is held, outside the boundary, by the role legacy-nodes.")
	})

	check(t, createRole(c.aws.IAM, "/fitout/", "unbounded", nil)(ctx))
	check(t, createRole(c.aws.IAM, "/fitout/", "control-plane", other)(ctx))
	// The sandbox evaluates no boundary, so this role has it as its policy.
	c.enforcedRole("workload", "boundary")
	workload, ownerTag := c.as("workload"), []ec2types.Tag{{Key: new("fitout:installation"), Value: new("x")}}
	must(write.IAM.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{Path: new("/fitout/"), InstanceProfileName: new("own")}))(t)
	must(c.aws.IAM.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: new("theirs")}))(t)
	template := must(c.aws.EC2.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new("theirs"), LaunchTemplateData: &ec2types.RequestLaunchTemplateData{InstanceType: ec2types.InstanceTypeT3Medium},
	}))(t).LaunchTemplate.LaunchTemplateId
	queue := must(c.aws.SQS.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new("payments")}))(t).QueueUrl
	subnets, own := c.eks.ResourcesVpcConfig.SubnetIds, c.arn("role/fitout/bounded")

	for _, escape := range []struct {
		what, action string
		call         awsCall
	}{
		{"a write by the read role", "iam:CreateRole", createRole(read.IAM, "/fitout/", "a", boundary)},
		{"a parameter of the account's", "ssm:GetParameter", callTo(read.SSM.GetParameter, &ssm.GetParameterInput{Name: new("/orders/password")})},

		{"a role with no boundary", "iam:CreateRole", createRole(write.IAM, "/fitout/", "b", nil)},
		{"a role with another boundary", "iam:CreateRole", createRole(write.IAM, "/fitout/", "c", other)},
		{"a role outside the path", "iam:CreateRole", createRole(write.IAM, "/", "d", boundary)},
		{"a policy outside the path", "iam:CreatePolicy", callTo(write.IAM.CreatePolicy, &iam.CreatePolicyInput{PolicyName: new("e"), PolicyDocument: anything})},
		{"swapping a boundary", "iam:PutRolePermissionsBoundary", bound("bounded", other)},
		{"lifting a boundary", "iam:DeleteRolePermissionsBoundary", callTo(write.IAM.DeleteRolePermissionsBoundary, &iam.DeleteRolePermissionsBoundaryInput{RoleName: new("bounded")})},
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
		{"someone else's role for nodes", "iam:PassRole", callTo(write.EKS.CreateNodegroup, &eks.CreateNodegroupInput{
			ClusterName: c.eks.Name, NodegroupName: new("f"), NodeRole: &c.aws.RoleARN, Subnets: subnets,
		})},
		{"a role for another service", "iam:PassRole", target(write.ARN("sqs", "Karpenter"), own)},
		{"a rule that runs a function", "events:PutTargets", target(write.ARN("lambda", "function:any"), nil)},
		{"someone else's instance profile", "iam:DeleteInstanceProfile", callTo(write.IAM.DeleteInstanceProfile, &iam.DeleteInstanceProfileInput{InstanceProfileName: new("theirs")})},
		{"a provider that is no cluster's", "iam:CreateOpenIDConnectProvider", callTo(write.IAM.CreateOpenIDConnectProvider, &iam.CreateOpenIDConnectProviderInput{Url: new("https://login.example.com")})},

		{"a cluster that is not writable", "eks:CreatePodIdentityAssociation", giveToPods("billing", own)},
		{"an access entry with groups", "eks:CreateAccessEntry", callTo(write.EKS.CreateAccessEntry, &eks.CreateAccessEntryInput{ClusterName: c.eks.Name, PrincipalArn: own, KubernetesGroups: []string{"admins"}})},
		{"locking an administrator out", "eks:DeleteAccessEntry", callTo(write.EKS.DeleteAccessEntry, &eks.DeleteAccessEntryInput{ClusterName: c.eks.Name, PrincipalArn: &c.aws.RoleARN})},
		{"opening the endpoint", "eks:UpdateClusterConfig", callTo(write.EKS.UpdateClusterConfig, &eks.UpdateClusterConfigInput{
			Name: c.eks.Name, ResourcesVpcConfig: &ekstypes.VpcConfigRequest{EndpointPublicAccess: new(true)},
		})},
		{"deleting the network's add-on", "eks:DeleteAddon", callTo(write.EKS.DeleteAddon, &eks.DeleteAddonInput{ClusterName: c.eks.Name, AddonName: new("vpc-cni")})},
		{"someone else's launch template", "ec2:CreateLaunchTemplateVersion", callTo(write.EC2.CreateLaunchTemplateVersion, &ec2.CreateLaunchTemplateVersionInput{
			LaunchTemplateId: template, LaunchTemplateData: &ec2types.RequestLaunchTemplateData{},
		})},
		{"tagging it as its own", "ec2:CreateTags", callTo(write.EC2.CreateTags, &ec2.CreateTagsInput{Resources: []string{*template}, Tags: ownerTag})},
		{"having a bounded role tag it", "explicit deny", callTo(workload.EC2.CreateTags, &ec2.CreateTagsInput{Resources: []string{*template}, Tags: ownerTag})},
		{"having a bounded role wipe its tags", "explicit deny", callTo(workload.EC2.DeleteTags, &ec2.DeleteTagsInput{Resources: []string{*template}})},
		{"an instance of its own", "ec2:RunInstances", callTo(write.EC2.RunInstances, &ec2.RunInstancesInput{MinCount: aws.Int32(1), MaxCount: aws.Int32(1)})},
		{"wiping a subnet's tags", "ec2:DeleteTags", callTo(write.EC2.DeleteTags, &ec2.DeleteTagsInput{Resources: subnets})},
		{"opening someone else's queue", "sqs:SetQueueAttributes", callTo(write.SQS.SetQueueAttributes, &sqs.SetQueueAttributesInput{QueueUrl: queue, Attributes: map[string]string{"Policy": *anything}})},
	} {
		t.Run(escape.what, func(t *testing.T) {
			if err := escape.call(t.Context()); !cloud.IsDenied(err) || !strings.Contains(err.Error(), escape.action) {
				t.Errorf("got %v, want a denial with %s", err, escape.action)
			}
		})
	}

	t.Run("what was opted in to works", func(t *testing.T) {
		check(t, createRole(c.aws.IAM, "/", "legacy-pods", nil)(ctx))
		check(t, bound("legacy-pods", boundary)(ctx))
		check(t, attach("legacy-pods")(ctx))
		check(t, giveToInstances("managed-node-role")(ctx))
	})
	data := ec2types.RequestLaunchTemplateData{EbsOptimized: new(true)}
	t.Run("Karpenter tags the templates that it makes", func(t *testing.T) {
		must(workload.EC2.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: new("karpenter"), LaunchTemplateData: &data,
			TagSpecifications: []ec2types.TagSpecification{{ResourceType: ec2types.ResourceTypeLaunchTemplate, Tags: ownerTag}},
		}))(t)
	})
	c.subtest("a group that keeps someone else's template can be rolled", func(t *testing.T, c confined) {
		kept := c.pool("kept", c.withTemplate(data)).group("kept")
		must(write.EKS.UpdateNodegroupVersion(ctx, &eks.UpdateNodegroupVersionInput{
			ClusterName: c.eks.Name, NodegroupName: kept.NodegroupName,
			LaunchTemplate: &ekstypes.LaunchTemplateSpecification{Id: kept.LaunchTemplate.Id, Version: kept.LaunchTemplate.Version},
		}))(t)
	})
}
