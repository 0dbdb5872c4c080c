package workloadidentity_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/workloadidentity"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestAProxyBetweenPodsAndTheAgentIsFound(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console)
	env.Account.StartKubernetes(t, env.Cluster)
	env.Kubectl(t, "", "create serviceaccount courier")
	env.Kubectl(t, "", "create configmap proxy --from-literal HTTP_PROXY=http://gate.example:3128 --from-literal NO_PROXY=localhost,169.254.169.254")
	env.Kubectl(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: courier}, spec: {selector: {matchLabels: {app: courier}}, template: {
		metadata: {labels: {app: courier}}, spec: {serviceAccountName: courier,
		containers: [{name: app, image: courier, envFrom: [{configMapRef: {name: proxy}}]}]}}}}`,
		"apply --filename -")
	planned := kindtest.NewKind(t, env, workloadidentity.Kind{}).
		Plan(`{namespace: default, service_account: courier, preset: s3, s3: {buckets: [parcels]}, restart_workloads: true}`)
	kindtest.WantFinding(t, planned, "agent_behind_proxy", "Deployment default/courier", "NO_PROXY lacks 169.254.170.23")
}

func TestPodsOnWindowsGetIRSA(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console)
	env.Kubectl(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ledger}, spec: {selector: {matchLabels: {app: ledger}}, template: {
		metadata: {labels: {app: ledger}}, spec: {serviceAccountName: ledger, nodeSelector: {kubernetes.io/os: windows},
		containers: [{name: app, image: ledger}]}}}}`,
		"apply --filename -")
	e := kindtest.NewKind(t, env, workloadidentity.Kind{})
	const spec = `{namespace: default, service_account: ledger, preset: s3, s3: {buckets: [books]}, restart_workloads: true, %s}`
	kt.WantText(t, e.Plan(fmt.Sprintf(spec, "")).Pins["mode"], "irsa")
	kindtest.WantCodes(t, e.Plan(fmt.Sprintf(spec, "mode: pod_identity")), plan.SeverityBlocker, "pod_identity_on_windows")
}

func TestTheRoleOfKarpentersNodeMustServePodIdentity(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console)
	env.Account.StartKubernetes(t, env.Cluster)
	role := env.Account.Role(t, "narrow", "ec2.amazonaws.com")
	enoughToJoin := `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["ec2:*", "ecr:*"], "Resource": "*"}]}`
	kt.Must(env.Account.IAM.PutRolePolicy(t.Context(),
		&iam.PutRolePolicyInput{RoleName: new("narrow"), PolicyName: new("node"), PolicyDocument: &enoughToJoin}))(t)
	kindtest.NewKind(t, env, karpenter.Kind{}).Apply(`{install: {}, probe: false, create_node_iam_role: false, node_iam_role_arn: "` + role + `"}`)
	env.Kubectl(t, "", "create serviceaccount courier")
	env.Kubectl(t, `{apiVersion: v1, kind: Pod, metadata: {name: courier}, spec: {
		serviceAccountName: courier, nodeSelector: {karpenter.sh/nodepool: default}, containers: [{name: app, image: courier}]}}`, "apply --filename -")
	env.Kubectl(t, "", "wait --for condition=Ready pod/courier --timeout 2m")

	planned := kindtest.NewKind(t, env, workloadidentity.Kind{}).Plan(`{namespace: default, service_account: courier, preset: s3, s3: {buckets: [parcels]}}`)
	kindtest.WantFinding(t, planned, "pod_identity_denied", "narrow", "on ip-")
}
