package karpenter_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func newKarpenter(t *testing.T) (*kindtest.Kind, *kt.Env) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console)
	return kindtest.NewKind(t, env, karpenter.Kind{}), env
}

func outputsOf(e *kindtest.Kind) (outputs api.KarpenterOutputs) {
	e.Outputs(&outputs)
	return outputs
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestAnAliasNeedsAnImageForTheClustersVersion(t *testing.T) {
	_, env := newKarpenter(t)
	for alias, exists := range map[string]bool{
		"al2023@latest": true, "al2023@v20251120": true, "bottlerocket@latest": true, "bottlerocket@v1.50.0": true,
		"al2@latest": false, "al2023@v20240807": false, "bottlerocket@v1.0.0": false,
	} {
		t.Run(alias, func(t *testing.T) {
			spec := fmt.Sprintf(`{manage_kubernetes: false, install: {ami_alias: %s, architectures: [amd64, arm64]}}`, alias)
			findings := kt.Must(kindtest.NewKind(t, env, karpenter.Kind{}).Build(spec))(t).Findings
			if found := slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Code == "image_not_found" }); found == exists {
				t.Errorf("the findings are %v", findings)
			}
		})
	}
}

func TestACNIWithItsOwnRoleNeedsNoPolicyOnTheNodes(t *testing.T) {
	e, env := newKarpenter(t)
	const spec = `{node_iam_role_attach_cni_policy: false}`
	kindtest.WantCodes(t, e.Plan(spec), plan.SeverityWarning, "no_cni_policy")
	kt.Must(env.Account.EKS.CreatePodIdentityAssociation(t.Context(), &eks.CreatePodIdentityAssociationInput{
		ClusterName: env.Cluster.Name, Namespace: new("kube-system"), ServiceAccount: new("aws-node"),
		RoleArn: new(env.Account.Role(t, "cni", "pods.eks.amazonaws.com")),
	}))(t)
	kindtest.WantCodes(t, e.Plan(spec), plan.SeverityWarning)
}

func TestAnExistingInstanceProfileIsUsedIfItHoldsTheRole(t *testing.T) {
	e, env := newKarpenter(t)
	spec := fmt.Sprintf(`{create_node_iam_role: false, node_iam_role_arn: %q, instance_profile_name: theirs}`, env.Account.NodeRole(t, "nodes"))
	kindtest.WantFinding(t, e.Plan(spec), "field_ignored", "instance_profile_name", "no other profile of that name")
	kt.Must(env.Account.IAM.CreateInstanceProfile(t.Context(), &iam.CreateInstanceProfileInput{InstanceProfileName: new("theirs")}))(t)
	kindtest.WantFinding(t, e.Plan(spec), "field_ignored", "does not hold the node role nodes")
	kt.Must(env.Account.IAM.AddRoleToInstanceProfile(t.Context(), &iam.AddRoleToInstanceProfileInput{
		InstanceProfileName: new("theirs"), RoleName: new("nodes"),
	}))(t)
	kindtest.WantCodes(t, e.Apply(spec), plan.SeverityWarning)
	kt.WantText(t, *outputsOf(e).Manifests, "instanceProfile: theirs")
}

func TestThePolicyMovesInlineAndBackWithoutAGap(t *testing.T) {
	e, _ := newKarpenter(t)
	writesOf := func(spec string) (operations []string) {
		before := len(e.Writes())
		if planned := e.Apply(spec); len(planned.Widened()) > 0 {
			t.Errorf("%s widens access: %v", spec, planned.Access)
		}
		for _, call := range e.Writes()[before:] {
			operations = append(operations, call.Operation)
		}
		return slices.Compact(operations)
	}
	e.Apply(`{}`)
	kt.WantText(t, fmt.Sprint(writesOf(`{enable_inline_policy: true}`)), "[PutRolePolicy DetachRolePolicy DeletePolicy]")
	kt.WantText(t, fmt.Sprint(writesOf(`{}`)), "[CreatePolicy AttachRolePolicy DeleteRolePolicy]")
	admin := e.Plan(`{enable_inline_policy: true, iam_policy_statements: [{actions: ["iam:*"], resources: ["*"]}]}`)
	kt.WantText(t, asJSON(admin.Access), "iam:*")
}

func TestTrustDocumentsAndQueueStatementsShowAsAccess(t *testing.T) {
	e, env := newKarpenter(t)
	trust := func(field, statement string) string {
		return fmt.Sprintf(`{iam_role_%s_assume_policy_documents: ['{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", %s}]}']}`, field, statement)
	}
	const pods = `"Sid": "PodIdentity", "Principal": {"Service": "pods.eks.amazonaws.com"}, "Action": `
	operator := e.Apply(trust("source", `"Principal": {"AWS": "`+env.Account.RoleARN+`"}, "Action": "sts:AssumeRole"`))
	kindtest.WantCodes(t, operator, plan.SeverityWarning)
	kt.WantText(t, asJSON(operator.Access), env.Account.RoleARN+" by sts:AssumeRole", "pods.eks.amazonaws.com")

	e.Apply(`{}`)
	kindtest.WantChanges(t, e.Plan(trust("source", pods+`"sts:AssumeRole"`))) // The role's own statement replaces it.
	narrowed := e.Apply(trust("override", pods+`["sts:AssumeRole", "sts:TagSession"], "Condition": {"StringEquals": {"aws:SourceOrgID": "o-1"}}`))
	kt.WantText(t, asJSON(narrowed.Access), "trust_lost", "aws:SourceOrgID")

	const queue = `{queue_policy_statements: {Drills: {actions: ["sqs:SendMessage"], principals: [{type: %q, identifiers: [%q]}]}}}`
	opened := e.Apply(fmt.Sprintf(queue, "AWS", env.Account.RoleARN))
	kt.WantText(t, asJSON(opened.Widened()), *outputsOf(e).QueueARN, env.Account.RoleARN+" by sqs:SendMessage")
}

func TestOnFargateKarpenterDoesNotWaitForCoreDNS(t *testing.T) {
	t.Parallel()
	account := sandboxtest.NewAccount(t, "us-west-2")
	env := kt.EnvOf(t, account, account.Cluster(t, "orders"))
	account.FargateProfile(t, env.Cluster, "scaler", "scaler")
	kt.Must(account.EKS.CreateAddon(t.Context(), &eks.CreateAddonInput{ClusterName: env.Cluster.Name, AddonName: new("coredns")}))(t)
	account.StartKubernetes(t, env.Cluster)
	e := kindtest.NewKind(t, env, karpenter.Kind{})
	const spec = `{namespace: scaler, enable_irsa: true, enable_pod_identity: false, install: {}}`
	e.Apply(spec)
	kt.WantText(t, e.Result, "The probe passed", "resolved")
	kt.WantText(t, env.Kubectl(t, "", "get deployments --namespace scaler --output yaml"), "dnsPolicy: Default")
}

func TestARetryGetsPastKarpentersCachedValidation(t *testing.T) {
	e, env := newKarpenter(t)
	env.Account.StartKubernetes(t, env.Cluster)
	document := func(unless string) *string {
		return new(`{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": "ec2:CreateFleet", "Resource": "` + unless + `"}]}`)
	}
	limit := kt.Must(env.Account.IAM.CreatePolicy(t.Context(), &iam.CreatePolicyInput{PolicyName: new("limit"), PolicyDocument: document("*")}))(t).Policy.Arn
	e.Apply(`{install: {create_node_pool: false}, iam_role_policies: {limit: "` + *limit + `"}}`)
	spec := `{install: {}, ready_timeout: 3s, iam_role_policies: {limit: "` + *limit + `"}}`
	approved := e.Plan(spec)
	kt.WantText(t, fmt.Sprint(e.Execute(approved, spec)), "isn't authorized to call ec2:CreateFleet")

	kt.Must(env.Account.IAM.CreatePolicyVersion(t.Context(), &iam.CreatePolicyVersionInput{
		PolicyArn: limit, PolicyDocument: document("arn:aws:ec2:*:*:host/*"), SetAsDefault: true,
	}))(t)
	spec = strings.Replace(spec, "ready_timeout: 3s, ", "", 1) // Only the failure has to be quick.
	kt.Check(t, e.Execute(approved, spec))

	t.Log("With a chart on record, no repository is asked for its list.")
	e.Edit = func(in *kind.Input) {
		in.Charts = kt.Must(helm.NewSources(helm.Settings{Repository: "http://127.0.0.1:1"}))(t)
	}
	kt.Must(e.Build(spec))(t)
}

func TestAProxyInTheValuesIsCheckedBeforeThereIsAPod(t *testing.T) {
	e, env := newKarpenter(t)
	env.Account.StartKubernetes(t, env.Cluster)
	const spec = `{install: {values: {controller: {env: [{name: HTTP_PROXY, value: "http://gate.example:3128"}, {name: NO_PROXY, value: %q}]}}}}`
	kindtest.WantFinding(t, e.Plan(fmt.Sprintf(spec, ".svc")), "agent_behind_proxy", "NO_PROXY lacks 169.254.170.23")
	kindtest.WantCodes(t, e.Plan(fmt.Sprintf(spec, ".svc,169.254.170.23")), plan.SeverityWarning)
}

func TestAChangedClassIsValidatedInTheSameRun(t *testing.T) {
	e, env := newKarpenter(t)
	env.Account.StartKubernetes(t, env.Cluster)
	e.Apply(`{install: {}, probe: false}`)
	changed := e.Apply(`{install: {ami_alias: bottlerocket@latest}, probe: false}`)
	kt.WantText(t, kindtest.Describe(changed.Changes()...), "create kube.class-validation/default")
}
