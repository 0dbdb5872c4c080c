package e2e

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

var ownershipTags = []string{"fitout:installation", "fitout:cluster", "fitout:enablement"}

// FITOUT_TEST_STATES is a pattern for other states of the Karpenter module, in the account 123456789012.
func TestKarpenterIsImportedWithNothingMissingOnTheWay(t *testing.T) {
	t.Parallel()
	files := must(filepath.Glob(cmp.Or(os.Getenv("FITOUT_TEST_STATES"), stateFiles+"v2*.tfstate")))(t)
	if len(files) == 0 {
		t.Fatal("there is no state file")
	}
	server := startServer(t)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			w, state := worldOfState(t, setting{server: server, noNodes: true}, file)
			w.buildKarpenter(state)
			before := w.inUse()
			spec := string(w.importState(state)[*w.eks.Name+"-karpenter"].Spec)

			planned := w.await(w.adopting(spec), "awaiting_approval")
			for _, step := range planned.Plan.Steps {
				wasThere := strings.Contains(state, `"`+filepath.Base(step.Name)+`"`) && step.Type != "eks.addon"
				if wasThere && (step.Action != api.StepActionAdopt || step.Ownership != "adopted" || len(step.Changes) == 0) {
					t.Errorf("%s is planned as %s, %s", step.ID, step.Action, step.Ownership)
				}
			}
			var observations int
			done := w.runStepwise(planned, func() {
				observations++
				now := w.inUse()
				equal(t, "what is in use and missing", slices.DeleteFunc(slices.Clone(before), func(line string) bool {
					grant, _, _ := strings.Cut(line, ", [")
					return slices.Contains(now, line) || slices.Contains(now, grant+", []") // With no condition it is wider.
				}), nil)
			})
			t.Logf("%d observations between %d writes: %v", observations, len(w.writesOf(done)), changes(done))
			for _, write := range w.writesOf(done) {
				movesInline := write == "iam:DeleteRolePolicy" && strings.Contains(state, `"aws_iam_role_policy"`)
				if !movesInline && (strings.Contains(write, ":De") || strings.Contains(write, ":Remove") || strings.Contains(write, ":Untag")) {
					t.Errorf("the adoption called %s", write)
				}
			}
			w.settled(spec)
		})
	}
}

// edited is a spec with some fields changed, or left out for nil.
func edited(t testing.TB, spec json.RawMessage, fields map[string]any) string {
	var all map[string]any
	check(t, json.Unmarshal(spec, &all))
	maps.Copy(all, fields)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return asJSON(all)
}

const underAPath = "iam: {path: /fitout/}"

// terraformed is a cluster whose Karpenter the Terraform module has made.
type terraformed struct {
	*world
	// raw is the spec as it is imported, and spec also asks for discovery tags.
	raw   json.RawMessage
	spec  string
	queue *string
	// otherServer is another installation of Fitout.
	otherServer *fitout
}

const spotRule = "KarpenterSpotInterrupt-04"

// The cases share two servers, and each has an account of its own.
func TestAdoptionAndRelease(t *testing.T) {
	t.Parallel()
	server, otherServer := startServer(t, underAPath), startServer(t)
	for name, test := range map[string]func(*testing.T, terraformed){
		"a spec that would lose something": blocksALossyAdoption, "an adoption that stops": retriesAnAdoption,
		"another enablement": keepsWhatItHasAdopted, "a release": releasesWhatItHasAdopted,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, state := worldOfState(t, setting{server: server, noNodes: true}, stateFiles+"v20-pod-identity.tfstate")
			w.buildKarpenter(state)
			raw := w.importState(state)["orders-karpenter"].Spec
			queue := must(w.aws.SQS.GetQueueUrl(t.Context(), &sqs.GetQueueUrlInput{QueueName: new("Karpenter-orders")}))(t).QueueUrl
			existing := terraformed{w, raw, edited(t, raw, map[string]any{"create_discovery_tags": true}), queue, otherServer}
			existing.addTarget("older", "Karpenter-orders")
			test(t, existing)
		})
	}
}

func (w terraformed) addTarget(id, queue string) {
	target := eventtypes.Target{Id: &id, Arn: new("arn:aws:sqs:us-west-2:" + w.aws.ID + ":" + queue)}
	must(w.aws.Events.PutTargets(w.t.Context(), &eventbridge.PutTargetsInput{Rule: new(spotRule), Targets: []eventtypes.Target{target}}))(w.t)
}

// An adoption takes nothing away, and replaces nothing.
func blocksALossyAdoption(t *testing.T, w terraformed) {
	ctx, a, raw, queue := t.Context(), w.aws, w.raw, w.queue
	contains(t, w.blocked("name_taken", w.spec), "was not made by Fitout", "adopt: true")

	w.addTarget("audit", "audit")
	asImported := must(a.SQS.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: queue, AttributeNames: []sqstypes.QueueAttributeName{"MessageRetentionPeriod", "Policy"}}))(t)
	must(a.SQS.SetQueueAttributes(ctx, &sqs.SetQueueAttributesInput{QueueUrl: queue, Attributes: map[string]string{
		"MessageRetentionPeriod": "86400",
		"Policy":                 `{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Principal": "*", "Action": "sqs:PurgeQueue", "Resource": "*"}]}`,
	}}))(t)
	controller := new("KarpenterController-01")
	must(a.IAM.PutRolePermissionsBoundary(ctx, &iam.PutRolePermissionsBoundaryInput{RoleName: controller, PermissionsBoundary: new(a.Policy(t, "fence", "*"))}))(t)
	lossy := w.await(w.adopting(edited(t, raw, map[string]any{
		"iam_policy_statements": nil, "node_iam_role_additional_policies": nil, "enable_irsa": true, "enable_pod_identity": false,
		"access_entry_type": "EC2_WINDOWS", "iam_role_path": "/eks/",
	})), "blocked")
	contains(t, w.finding(lossy, "blocker", "adoption_would_lose"), "ec2:DescribeAvailabilityZones", "AmazonEC2ContainerRegistryReadOnly", "trust in pods.eks.amazonaws.com", ":audit")
	contains(t, w.finding(lossy, "blocker", "adoption_would_lose"), "keeps for 86400", "sqs:PurgeQueue", "its permissions boundary")
	must(a.SQS.SetQueueAttributes(ctx, &sqs.SetQueueAttributesInput{QueueUrl: queue, Attributes: asImported.Attributes}))(t)
	must(a.IAM.DeleteRolePermissionsBoundary(ctx, &iam.DeleteRolePermissionsBoundaryInput{RoleName: controller}))(t)
	contains(t, w.finding(lossy, "blocker", "adoption_would_replace"), "EC2_LINUX")
	contains(t, w.finding(lossy, "blocker", "immutable_field"), "/KarpenterController-01")
	contains(t, w.adoptionBlocked("adoption_would_lose", edited(t, raw, map[string]any{"iam_role_name": "new"})),
		"its present document from the role KarpenterController-01", "its role arn:aws:iam::"+a.ID+":role/KarpenterController-01")
	must(a.Events.RemoveTargets(ctx, &eventbridge.RemoveTargetsInput{Rule: new(spotRule), Ids: []string{"audit"}}))(t)
	contains(t, w.adoptionBlocked("adoption_would_lose", edited(t, raw, map[string]any{
		"iam_policy_statements": nil, "iam_role_policies": map[string]string{"zones": a.Policy(t, "zones", "ec2:DescribeAvailabilityZones")},
	})), "for a moment")
}

// An adoption that stops after some of its tags goes on under the same approval.
func retriesAnAdoption(t *testing.T, w terraformed) {
	a, raw, spec := w.aws, w.raw, w.spec
	denial := a.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreatePolicyVersion"})
	stopped := w.await(w.approve(w.await(w.adopting(spec), "awaiting_approval")), "failed")
	denial.Remove()
	w.await(w.act(stopped, "retry"), "succeeded")
	w.settled(spec)

	contains(t, w.adoptionBlocked("adoption_would_lose", edited(t, raw, map[string]any{"enable_spot_termination": false, "rule_names": nil})),
		"Karpenter-orders, which was adopted and would be deleted")
}

// Neither tags nor records let another have it.
func keepsWhatItHasAdopted(t *testing.T, w terraformed) {
	ctx, a, raw, spec, queue := t.Context(), w.aws, w.raw, w.spec, w.queue
	w.adopt(spec)
	elsewhere, sibling := w.withServer(w.otherServer), w.named("second")
	contains(t, elsewhere.adoptionBlocked("name_taken", spec), "another Fitout installation")
	must(a.SQS.UntagQueue(ctx, &sqs.UntagQueueInput{QueueUrl: queue, TagKeys: ownershipTags}))(t)
	must(a.IAM.UntagRole(ctx, &iam.UntagRoleInput{RoleName: new("KarpenterController-01"), TagKeys: ownershipTags[2:]}))(t)
	contains(t, sibling.adoptionBlocked("name_taken", spec),
		"Karpenter-orders-02 already exists, and belongs to this cluster's enablement karpenter/default", "KarpenterController-01 already exists, and is on record")
	contains(t, w.withCluster(setting{name: "neighbour", noNodes: true}).adoptionBlocked("name_taken", edited(t, raw, nil)),
		"Karpenter-orders already exists, and is on record as belonging to karpenter/default on orders")
	contains(t, w.blocked("name_taken", spec), "has lost the tags", "adopt: true")
	equal(t, "the writes that fix the tags", sets.List(sets.New(w.writesOf(w.adopt(spec))...)), []string{"iam:TagRole", "sqs:TagQueue"})
}

// A release only takes ownership tags off, also if it has to be retried, and passes over what is gone.
func releasesWhatItHasAdopted(t *testing.T, w terraformed) {
	ctx, a, spec := t.Context(), w.aws, w.spec
	w.adopt(spec)
	must(a.Events.RemoveTargets(ctx, &eventbridge.RemoveTargetsInput{Rule: new(spotRule), Ids: []string{"KarpenterInterruptionQueueTarget"}}))(t)
	must(a.Events.DeleteRule(ctx, &eventbridge.DeleteRuleInput{Name: new(spotRule)}))(t)
	inUse := w.inUse()
	denial := a.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "UntagPolicy"})
	stopped := w.await(w.approve(w.planRelease()), "failed")
	denial.Remove()
	released := w.await(w.act(stopped, "retry"), "succeeded")
	equal(t, "the writes of a release", sets.List(sets.New(w.writesOf(released)...)),
		[]string{"ec2:DeleteTags", "eks:UntagResource", "events:UntagResource", "iam:UntagPolicy", "iam:UntagRole", "sqs:UntagQueue"})
	contains(t, text(w.step(released, "controller role").Note), "aws_iam_role with the id KarpenterController-01")
	equal(t, "what is in use", sets.List(sets.New(w.inUse()...)), sets.List(sets.New(inUse...)))
	left := strings.Join(w.inventory(), "\n")
	lacks(t, left, "fitout:")
	contains(t, left, "tag karpenter.sh/discovery on a subnet", "Team:orders")
	enablement := decode[api.Enablement](w.requester.get("/v1/enablements/" + released.EnablementID))
	equal(t, "the enablement", string(enablement.State), "released")
	w.blocked("name_taken", spec)

	// Another installation can have it, and let go once the cluster is gone.
	elsewhere := w.withServer(w.otherServer)
	elsewhere.adopt(spec)
	must(a.EKS.DeleteCluster(ctx, &eks.DeleteClusterInput{Name: w.eks.Name}))(t)
	elsewhere.run(elsewhere.planRelease())
	lacks(t, strings.Join(slices.Concat(w.iamInventory(), w.messagingInventory()), "\n"), "fitout:")
}

func TestAWorkloadsRoleIsAdoptedWhereItIs(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startServer(t, underAPath), noNodes: true})
	w.kind, w.name = "workload-identity", "shop"
	ctx, a, policy := t.Context(), w.aws, w.aws.Policy(t, "read-orders", "s3:GetObject")
	role := must(a.IAM.CreateRole(ctx, &iam.CreateRoleInput{RoleName: new("shop"), Path: new("/apps/"), AssumeRolePolicyDocument: new(
		`{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Principal": {"Service": "pods.eks.amazonaws.com"}, "Action": ["sts:AssumeRole", "sts:TagSession"]}}`)}))(t).Role
	must(a.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: role.RoleName, PolicyArn: &policy}))(t)
	must(a.IAM.PutRolePermissionsBoundary(ctx, &iam.PutRolePermissionsBoundaryInput{RoleName: role.RoleName, PermissionsBoundary: &policy}))(t)
	const denial = `{"Version": "2012-10-17", "Statement": {"Effect": "Deny", "Action": "s3:DeleteObject", "Resource": "*"}}`
	must(a.IAM.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: role.RoleName, PolicyName: new("never"), PolicyDocument: new(denial)}))(t)
	associate := func(account string, sessionPolicy *string) *string {
		return must(a.EKS.CreatePodIdentityAssociation(ctx, &eks.CreatePodIdentityAssociationInput{
			ClusterName: w.eks.Name, Namespace: new("shop"), ServiceAccount: &account, RoleArn: role.Arn, Policy: sessionPolicy, DisableSessionTags: new(sessionPolicy != nil),
		}))(t).Association.AssociationId
	}
	limited := associate("shop", new(denial))
	associate("neighbour", nil)

	const subject = `{"namespace": "shop", "service_account": "shop", "manage_kubernetes": false, "role_name": "shop"`
	contains(t, w.blocked("identity_taken", subject+`}`), "adopt: true")
	contains(t, w.adoptionBlocked("adoption_would_lose", subject+`}`), policy, "trust_any_association", "of the inline policy never", "its session policy")
	must(a.EKS.DeletePodIdentityAssociation(ctx, &eks.DeletePodIdentityAssociationInput{ClusterName: w.eks.Name, AssociationId: limited}))(t)
	associate("shop", nil)
	kept := subject + `, "policies": ["` + policy + `"], "statements": [{"effect": "Deny", "actions": ["s3:DeleteObject"], "resources": ["*"]}]`
	adopted := w.adopt(kept + `, "trust_any_association": true}`)
	equal(t, "the plan", changes(adopted), []string{"adopt Pod Identity association", "adopt role of shop/shop", "create Pod Identity agent", "create policy"})
	contains(t, w.finding(adopted, "warning", "role_shared"), "used by the service account shop/neighbour, which")
	contains(t, w.inventoryOf("role shop"), "path=/apps/")
	contains(t, w.inventoryOf("policy shop-statements"), "path=/fitout/")
	lacks(t, strings.Join(w.writesOf(adopted), " "), "PermissionsBoundary")
	equal(t, "the role", w.identity(adopted).RoleARN, *role.Arn)
	equal(t, "a later request's writes", w.writesOf(w.apply(kept+`}`)), []string{"iam:UpdateAssumeRolePolicy"})
}

func TestNodeGroupsAreImportedAsTheyAre(t *testing.T) {
	t.Parallel()
	w, state := worldOfState(t, setting{noNodes: true}, stateFiles+"platform.tfstate")
	w.kind = "node-pool"
	requests := w.importState(state)
	adopt := func(t *testing.T, w *world, name string, edit func(*eks.CreateNodegroupInput)) (_ pool, spec string) {
		w.aws.NodeGroup(t, w.eks, name, edit, func(in *eks.CreateNodegroupInput) {
			in.InstanceTypes, in.ScalingConfig = []string{"m5.large"}, &ekstypes.NodegroupScalingConfig{MinSize: aws.Int32(1), DesiredSize: aws.Int32(1), MaxSize: aws.Int32(3)}
		})
		p, raw := pool{w.named(name)}, requests["orders-node-pool-"+name].Spec
		contains(t, p.adoptionBlocked("adoption_would_replace", `{"node_group": "`+name+`"}`), "keep_launch_template")
		adopted := p.adopt(string(raw))
		equal(t, "the step", p.step(adopted, "node group").Action, api.StepActionAdopt)
		equal(t, "the writes", p.writesOf(adopted), []string{"eks:TagResource", "autoscaling:CreateOrUpdateTags"})
		contains(t, p.blocked("template_kept", edited(t, raw, map[string]any{"capacity_type": "SPOT"})), "capacity_type")
		return p, string(raw)
	}

	w.subtest("a group with a launch template", func(t *testing.T, w *world) {
		adopt(t, w, "web-06", func(in *eks.CreateNodegroupInput) {
			w.withTemplate(ec2types.RequestLaunchTemplateData{MetadataOptions: &ec2types.LaunchTemplateInstanceMetadataOptionsRequest{HttpPutResponseHopLimit: aws.Int32(2)}})(in)
			in.Labels = map[string]string{"tier": "web"}
		})
	})
	w.subtest("a group with taints, until its release", func(t *testing.T, w *world) {
		p, spec := adopt(t, w, "batch", func(in *eks.CreateNodegroupInput) {
			in.Taints = []ekstypes.Taint{{Key: new("batch"), Value: new("true"), Effect: ekstypes.TaintEffectNoSchedule}}
		})
		must(w.aws.EKS.UntagResource(t.Context(), &eks.UntagResourceInput{ResourceArn: p.group("batch").NodegroupArn, TagKeys: ownershipTags}))(t)
		contains(t, w.named("other").blocked("name_taken", spec), "on record as belonging to node-pool/batch")
		p.adopt(spec)
		equal(t, "the writes of a release", p.writesOf(p.run(p.planRelease())), []string{"eks:UntagResource"})
		equal(t, "the group's tags", p.group("batch").Tags, nil)
	})
	equal(t, "whether the cluster was dialled", w.started(), false)
}

// The cases share a control plane, and each has a kind of its own.
func TestWhatRunsInAClusterIsAdoptedAndReleased(t *testing.T) {
	t.Parallel()
	w, state := worldOfState(t, setting{kubernetes: true}, stateFiles+"platform.tfstate")

	t.Run("the ADOT add-on", func(t *testing.T) {
		t.Parallel()
		w := w.forTest(t)
		w.kind, w.name = "adot", "default"
		w.installChart("cert-manager cert-manager -n cert-manager --set crds.enabled=true --wait")
		must(w.aws.EKS.CreateAddon(t.Context(), &eks.CreateAddonInput{
			ClusterName: w.eks.Name, AddonName: new("adot"), AddonVersion: new("v0.141.0-eksbuild.1"), ConfigurationValues: new("replicaCount: 2"),
		}))(t)
		eventually(t, "the add-on is active", func() bool {
			return must(w.aws.EKS.DescribeAddon(t.Context(), &eks.DescribeAddonInput{ClusterName: w.eks.Name, AddonName: new("adot")}))(t).Addon.Status == ekstypes.AddonStatusActive
		})
		contains(t, w.adoptionBlocked("adoption_would_lose", `{}`), "/replicaCount")
		equal(t, "the writes", w.writesOf(w.adopt(string(w.importState(state)["orders-adot"].Spec))), []string{"eks:TagResource"})
		equal(t, "the writes of a release", w.writesOf(w.run(w.planRelease())), []string{"eks:UntagResource"})
	})

	t.Run("Helm releases and objects", func(t *testing.T) {
		t.Parallel()
		w := w.forTest(t)
		w.kind, w.name = "karpenter", "default"
		const inAWS = `{"enable_irsa": true, "enable_pod_identity": false, "karpenter_version": `
		outputs := w.karpenter(w.run(w.plan(inAWS + `"1.13.0"}`)))
		w.installChart("karpenter karpenter -n kube-system --version 1.13.0 --set replicas=1,logLevel=debug,settings.clusterName=orders")
		w.create(*outputs.Manifests)
		const held = "-n kube-system get deployment/karpenter crd/nodepools.karpenter.sh nodepool/default -o "
		identities := w.kubectl(held + "jsonpath={.items[*].metadata.uid}")

		const install = `, "install": {"values": {"replicas": 1, "logLevel": "debug"}}}`
		contains(t, w.adoptionBlocked("adoption_would_replace", inAWS+`"1.14.1"`+install), "karpenter 1.13.0")
		contains(t, w.adoptionBlocked("adoption_would_lose", inAWS+`"1.13.0", "install": {"values": {"replicas": 1}}}`), "/logLevel")
		contains(t, strings.Join(changes(w.adopt(inAWS+`"1.13.0"`+install)), ", "), "adopt controller", "adopt node class", "adopt node pool")
		const upgraded = inAWS + `"1.14.1"` + install
		w.run(w.plan(upgraded)) // Helm's hold on the fields is no conflict.

		const pods = "-n kube-system get deployment/karpenter -o jsonpath={.spec}"
		running := w.kubectl(pods)
		w.run(w.planRelease())
		lacks(t, w.kubectl(held+"jsonpath={.items[*].metadata.annotations}")+w.kubectl("-n kube-system get secrets --show-labels"), "fitout/")
		equal(t, "the controller after a release", w.kubectl(pods), running)
		w.withServerOf(t).adopt(upgraded)
		equal(t, "the objects", w.kubectl(held+"jsonpath={.items[*].metadata.uid}"), identities)
	})

	t.Run("an IRSA annotation", func(t *testing.T) {
		t.Parallel()
		a := w.tenant(t, "shop")
		issuer := strings.TrimPrefix(*a.eks.Identity.Oidc.Issuer, "https://")
		role := must(a.aws.IAM.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: new("shop"), AssumeRolePolicyDocument: new(`{"Version": "2012-10-17", "Statement": {
			"Effect": "Allow", "Principal": {"Federated": "arn:aws:iam::` + a.aws.ID + `:oidc-provider/` + issuer + `"}, "Action": "sts:AssumeRoleWithWebIdentity",
			"Condition": {"StringLike": {"` + issuer + `:sub": "system:serviceaccount:shop:app"}}}}`)}))(t).Role
		a.settle(`annotations: {eks.amazonaws.com/role-arn: "`+*role.Arn+`"}`, 0)
		contains(t, strings.Join(changes(a.adopt(a.spec(`"role_name": "shop"`))), ", "), "adopt IRSA annotation", "adopt role of shop/app")
		a.run(a.planRelease())
		annotations := a.get("serviceaccount app -o jsonpath={.metadata.annotations}")
		contains(t, annotations, *role.Arn)
		lacks(t, annotations, "fitout/")
	})
}

func TestAnImportOverwritesNothingUnasked(t *testing.T) {
	t.Parallel()
	offline, folder := &fitout{}, t.TempDir()
	run := func(stdin string, args ...string) result {
		return offline.command(t, "", stdin, append([]string{"import", "terraform", "--dir", folder}, args...)...)
	}
	said := run("", stateFiles+"platform.tfstate").exited(t, 0).out
	contains(t, said, "Found 3 requests", "orders-adot.yaml", "aws_iam_role.nodes: the node group")
	lacks(t, said, "hunter2")

	kept := filepath.Join(folder, "orders-adot.yaml")
	check(t, os.WriteFile(kept, []byte("edited"), 0o600))
	contains(t, run("", stateFiles+"platform.tfstate").exited(t, 1).err, "nothing was written", "--force")
	equal(t, "the edited file", string(must(os.ReadFile(kept))(t)), "edited")
	contains(t, run("", stateFiles+"platform.tfstate", "--force", "-o", "json").exited(t, 0).out, `"removed_blocks"`)
	contains(t, string(must(os.ReadFile(kept))(t)), "adopt: true")
	contains(t, run(`{"version": 4, "resources": []}`, "-").exited(t, 1).err, "standard input: there is nothing to import")
}
