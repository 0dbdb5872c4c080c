package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// advice is an assessment's findings.
type advice []api.Advice

// assess holds every assessment to making no write.
func (w *world) assess() advice {
	w.t.Helper()
	w.aws.ForgetCalls()
	found := decode[api.Assessment](w.requester.post("/v1/clusters/"+w.cluster.ID+"/assess", nil)).Findings
	equal(w.t, "an assessment's writes", w.aws.Writes(), nil)
	return found
}

// on has the findings whose object ends in a name.
func (a advice) on(name string) advice {
	return lo.Filter(a, func(found api.Advice, _ int) bool { return strings.HasSuffix(text(found.Object), name) })
}

func (a advice) codes() (codes []string) {
	for _, found := range a {
		codes = append(codes, found.Code)
	}
	return slices.Sorted(slices.Values(codes))
}

// offered wants findings of some codes, which all offer one request.
func (w *world) offered(a advice, codes ...string) *api.NewRequest {
	w.t.Helper()
	if !slices.Equal(a.codes(), codes) {
		w.t.Fatalf("want the findings %v, and got %s", codes, asJSON(a))
	}
	for _, found := range a {
		equal(w.t, "the request for "+found.Code, asJSON(found.Request), asJSON(a[0].Request))
	}
	return a[0].Request
}

// planOffer sends an offered request as it is.
func (w *world) planOffer(offer *api.NewRequest) api.Request {
	w.t.Helper()
	if offer == nil {
		w.t.Fatal("no request is offered")
	}
	return w.await(decode[api.Request](w.requester.post("/v1/requests", offer)), "awaiting_approval")
}

func noNodes(in *eks.CreateNodegroupInput) {
	in.ScalingConfig = &ekstypes.NodegroupScalingConfig{MinSize: aws.Int32(0), DesiredSize: aws.Int32(0), MaxSize: aws.Int32(3)}
}

// The cases share a control plane. They run in turn, since an assessment is held to making no write in the account.
func TestAssessmentsAndDriftChecksOfferRequestsThatWork(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{kubernetes: true, edit: onKubernetes("1.31")})
	w.aws.NodeGroup(t, w.eks, "legacy", func(in *eks.CreateNodegroupInput) { in.AmiType = ekstypes.AMITypesAl2X8664 })
	w.aws.UpgradeCluster(t, w.eks, "1.32")

	w.subtest("node groups", assessesNodeGroups) // It comes first, since it counts all of the cluster's findings.
	w.subtest("a pool that has drifted", repairsAPool)
	w.subtest("Karpenter", assessesKarpenter)
	w.subtest("ADOT", assessesADOT)
	w.subtest("an identity that has drifted", repairsAnIdentity)
	w.subtest("a cluster that is out of reach", assessesWhatItCanReach)
	w.subtest("Fargate pods after an upgrade", assessesFargatePods)
}

func assessesNodeGroups(t *testing.T, w *world) {
	metadata := func(tokens ec2types.LaunchTemplateHttpTokensState, hops int32) func(*eks.CreateNodegroupInput) {
		return w.withTemplate(ec2types.RequestLaunchTemplateData{
			MetadataOptions: &ec2types.LaunchTemplateInstanceMetadataOptionsRequest{HttpTokens: tokens, HttpPutResponseHopLimit: &hops},
		})
	}
	w.aws.NodeGroup(t, w.eks, "sound", noNodes, metadata("required", 1))
	w.aws.NodeGroup(t, w.eks, "stale", noNodes, metadata("required", 2), func(in *eks.CreateNodegroupInput) { in.ReleaseVersion = new("1.32.0-20250915") })
	w.aws.NodeGroup(t, w.eks, "theirs", noNodes, metadata("optional", 1), func(in *eks.CreateNodegroupInput) {
		in.Tags = map[string]string{"fitout:installation": "ins_other", "fitout:cluster": "clu_other", "fitout:enablement": "node-pool/theirs"}
	})
	own := *w
	own.kind, own.name = "node-pool", "batch"
	own.run(own.plan(`{"node_group": "own", "min_size": 0, "desired_size": 0, "imds_hop_limit": 2, "labels": {"a": "1"}}`))

	found := w.assess()
	// Two calls for each of the six groups and of the three access entries at most, and a few for each subject.
	if calls := w.aws.Calls(); len(calls) > 40 {
		t.Errorf("it made %d calls: %s", len(calls), asJSON(calls))
	}
	equal(t, "the findings on a sound group", found.on("sound").codes(), nil)
	equal(t, "the offer for another installation's", w.offered(found.on("theirs"), "imds_open"), nil)
	contains(t, asJSON(found.on("theirs")), "IMDSv1 is allowed", "another Fitout installation")
	contains(t, asJSON(found.on("stale")), "the hop limit is 2", "1.32.0-20251120", `"node_group":"stale"`)
	ownOffer := w.offered(found.on("own"), "imds_open")
	contains(t, asJSON(ownOffer), `"name":"batch"`, `"labels":{"a":"1"}`)

	w.run(w.planOffer(ownOffer))
	w.run(w.planOffer(w.offered(found.on("stale"), "imds_open", "release_outdated")))
	w.run(w.planOffer(w.offered(found.on("legacy"), "amazon_linux_2", "imds_open", "no_launch_template", "nodes_behind_cluster")))
	found = w.assess()
	equal(t, "what is left", found.codes(), slices.Sorted(slices.Values(append(found.on("system").codes(), "imds_open", "forced_upgrade"))))
}

func assessesKarpenter(t *testing.T, w *world) {
	controller := func(namespace, version, annotations string) {
		w.create(fmt.Sprintf(`---
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: karpenter, namespace: %[1]s, annotations: {%[3]s}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: scaler, namespace: %[1]s, labels: {app.kubernetes.io/name: karpenter}}, spec: {replicas: 0,
 selector: {matchLabels: {app: scaler}}, template: {metadata: {labels: {app: scaler}}, spec: {serviceAccountName: karpenter, containers: [
 {name: controller, image: "mirror.example:5000/karpenter/controller:%[2]s@sha256:%064[4]d", env: [{name: INTERRUPTION_QUEUE, value: notices}]}]}}}}`, namespace, version, annotations, 0))
	}
	own := w.named("main")
	ownRole := *own.karpenter(own.run(own.plan(`{"karpenter_version": "1.6", "namespace": "main", "enable_spot_termination": false, "tags": {"Team": "orders"}}`))).IAMRoleARN
	controller("main", "1.12.1", "")

	provider := w.aws.ID + ":oidc-provider/" + strings.TrimPrefix(*w.eks.Identity.Oidc.Issuer, "https://")
	_, issuer, _ := strings.Cut(provider, "/")
	theirRole := *must(w.aws.IAM.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: new("by-terraform"), Path: new("/eks/"), AssumeRolePolicyDocument: new(fmt.Sprintf(
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"Federated": "arn:aws:iam::%s"}, "Action": "sts:AssumeRoleWithWebIdentity",
		"Condition": {"StringEquals": {"%s:sub": "system:serviceaccount:older:karpenter"}}}]}`, provider, issuer))}))(t).Role.Arn
	must(w.aws.IAM.AttachRolePolicy(t.Context(), &iam.AttachRolePolicyInput{RoleName: new("by-terraform"), PolicyArn: new(w.aws.Policy(t, "reads", "ec2:Describe*"))}))(t)
	must(w.aws.IAM.PutRolePolicy(t.Context(), &iam.PutRolePolicyInput{RoleName: new("by-terraform"), PolicyName: new("extra"), PolicyDocument: new(fmt.Sprintf(
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "iam:PassRole", "Resource": %q}]}`, w.aws.Role(t, "their-nodes", "ec2.amazonaws.com")))}))(t)
	controller("older", "1.6.3", "eks.amazonaws.com/role-arn: '"+theirRole+"'")
	controller("roleless", "1.0.10", "")

	found := w.assess()
	contains(t, asJSON(found.on("roleless/scaler")), "check_skipped", "has no role")
	contains(t, found.on(ownRole)[0].Message, "Karpenter 1.12.1", "iam:ListInstanceProfiles", "ec2:DescribeInstanceStatus", "sqs:ReceiveMessage")
	offer := w.offered(found.on(ownRole), "karpenter_permissions_behind")
	contains(t, asJSON(offer), `"name":"main"`, `"karpenter_version":"1.12"`, `"Team":"orders"`)
	w.run(w.planOffer(offer))

	lacks(t, found.on(theirRole)[0].Message, "ec2:Describe", "iam:PassRole")
	offer = w.offered(found.on(theirRole), "karpenter_permissions_behind")
	contains(t, asJSON(offer), `"adopt":true`, `"iam_role_name":"by-terraform"`, `"iam_role_path":"/eks/"`, "role/their-nodes")
	equal(t, "what is left on its own role", w.assess().on(ownRole).codes(), nil)
	adoptsKarpenterAsOffered(t, w)
}

func assessesADOT(t *testing.T, w *world) {
	w.installChart("certs cert-manager -n security --version v1.19.6 --set crds.enabled=true --wait")
	own := *w
	own.kind = "adot"
	own.run(own.plan(`{"addon_config": {"addon_version": "v0.117.0-eksbuild.1", "configuration_values": {"replicaCount": 2}}}`))

	degraded := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.AddonDegraded})
	found := w.assess().on("adot")
	degraded.Remove()
	contains(t, asJSON(found), "InsufficientNumberOfReplicas", `"addon_version":"v0.151.0-eksbuild.2"`, `"replicaCount":2`)
	done := w.run(w.planOffer(w.offered(found, "adot_outdated", "adot_unhealthy")))
	equal(t, "what is left", w.assess().on("adot").codes(), nil)
	repairsADeletedAddon(t, w, done)
	adoptsADOTAsOffered(t, w)
}

func assessesWhatItCanReach(t *testing.T, w *world) {
	w = w.withCluster(setting{name: "private", edit: func(in *eks.CreateClusterInput) {
		in.ResourcesVpcConfig.EndpointPublicAccess, in.ResourcesVpcConfig.EndpointPrivateAccess = new(false), new(true)
	}})
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetParameter"})
	found := w.assess()
	equal(t, "the findings", found.codes(), []string{"check_skipped", "check_skipped", "extended_support", "no_launch_template"})
	contains(t, asJSON(found), "self-managed copies", "whether Karpenter runs", "OpenTelemetry operator", "Fargate pods", "Karpenter's pools", "may be private", "ssm:GetParameter")
}

func assessesFargatePods(t *testing.T, w *world) {
	w.aws.FargateProfile(t, w.eks, "jobs", "serverless")
	w.create(`{apiVersion: v1, kind: Namespace, metadata: {name: serverless}}`)
	w.kubectl("create deployment web -n serverless --image web")
	w.kubectl("rollout status -n serverless deployment/web")
	equal(t, "the findings on a current pod", w.assess().on("serverless/web").codes(), nil)

	w.aws.UpgradeCluster(t, w.eks, "1.33")
	found := w.assess().on("serverless/web")
	equal(t, "the findings", found.codes(), []string{"fargate_behind_cluster"})
	equal(t, "the cluster's version", text(decode[api.Cluster](w.admin.get("/v1/clusters/"+w.cluster.ID)).KubernetesVersion), "1.33")
	equal(t, "what the history says", asJSON(lo.LastOrEmpty(w.admin.audit("type=cluster.version_changed")).Details), `{"from":"1.32","to":"1.33"}`)

	_, command, _ := strings.Cut(text(found[0].Remedy), "`kubectl ")
	command, _, _ = strings.Cut(command, "`")
	w.kubectl(command)
	w.kubectl("rollout status -n serverless deployment/web")
	equal(t, "the findings after the remedy", w.assess().on("serverless/web").codes(), nil)
}
