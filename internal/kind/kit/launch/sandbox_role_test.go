package launch_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestARoleIsCheckedByWhatItAllows(t *testing.T) {
	s := newShaped(t, scene.Console)
	ctx := t.Context()
	role := func(name, actions string) string {
		arn := s.Account.Role(t, name, "ec2.amazonaws.com")
		document := `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Resource": "*", "Action": [` + actions + `]}]}`
		kt.Must(s.Account.IAM.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: &name, PolicyName: &name, PolicyDocument: &document}))(t)
		return arn
	}
	want := func(arn, more string, blockers []string, warnings ...string) plan.Plan {
		t.Helper()
		planned := s.pool("batch").Plan(fmt.Sprintf("{node_group: batch, node_role_arn: %q, %s}", arn, more))
		kindtest.WantCodes(t, planned, plan.SeverityBlocker, blockers...)
		kindtest.WantCodes(t, planned, plan.SeverityWarning, warnings...)
		return planned
	}
	own := role("own-policy", `"ec2:*", "ecr:*"`)
	want(own, "", nil)
	blocked := want(role("no-registry", `"ec2:*"`), "", []string{"node_role_incomplete"})
	kindtest.WantFinding(t, blocked, "node_role_incomplete", kind.RegistryPolicy, "The working nodes use", "orders-eks-node-group")

	bounded := s.Account.NodeRole(t, "bounded")
	kt.Must(s.Account.IAM.PutRolePermissionsBoundary(ctx, &iam.PutRolePermissionsBoundaryInput{
		RoleName: new("bounded"), PermissionsBoundary: new(s.Account.Policy(t, "ecr-only", "ecr:*")),
	}))(t)
	want(bounded, "", []string{"node_role_incomplete"})

	noCNI := role("no-cni", `"ec2:Describe*", "ecr:*"`)
	want(noCNI, "", nil, "node_role_incomplete")
	kt.Must(s.Account.EKS.CreatePodIdentityAssociation(ctx, &eks.CreatePodIdentityAssociationInput{
		ClusterName: s.Cluster.Name, Namespace: new("kube-system"), ServiceAccount: new("aws-node"),
		RoleArn: new(s.Account.Role(t, "cni", "pods.eks.amazonaws.com")),
	}))(t)
	want(noCNI, "", nil)

	kt.Must(s.Account.EKS.CreateAccessEntry(ctx, &eks.CreateAccessEntryInput{ClusterName: s.Cluster.Name, PrincipalArn: &own, Type: new("EC2_LINUX")}))(t)
	want(own, "", nil)
	kindtest.WantFinding(t, want(own, "ami_type: WINDOWS_CORE_2022_x86_64", []string{"node_role_unmapped"}), "probe_not_run", "Windows")
	kt.Must(s.Account.EKS.CreateAccessEntry(ctx, &eks.CreateAccessEntryInput{ClusterName: s.Cluster.Name, PrincipalArn: &noCNI}))(t)
	kindtest.WantFinding(t, want(noCNI, "", []string{"node_role_unmapped"}), "node_role_unmapped", "as STANDARD")
}

func TestAPoolLeavesARoleInTheClusterForKarpenter(t *testing.T) {
	t.Parallel()
	s := shaped{kt.NewEnvLike(t, scene.Eksctl, func(in *eks.CreateClusterInput) {
		in.AccessConfig.AuthenticationMode = ekstypes.AuthenticationModeConfigMap
	}), t}
	s.Account.StartKubernetes(t, s.Cluster)
	karpenter, system := s.karpenter(), s.pool(scene.SystemGroup)
	const newRole = `{node_group: system, create_node_role: true}`
	kindtest.WantCodes(t, system.Plan(newRole), plan.SeverityBlocker)
	karpenter.Apply(fmt.Sprintf(`{create_node_iam_role: false, node_iam_role_arn: "arn:aws:iam::%s:role/orders-eks-node-group"}`, s.Account.ID))
	system.Others = append(system.Others, karpenter.Enablement)
	kindtest.WantFinding(t, system.Plan(newRole), "node_role_shared", "those that Karpenter launches", "To accept it")

	t.Log("A role under a path gets a line of its own, without the path.")
	pool := s.pool("batch")
	pool.Edit = func(in *kind.Input) { in.IAM.Path = "/fitout/" }
	pool.Apply(`{node_group: batch}`)
	kt.WantText(t, pool.Result, "The probe passed")
	var outputs api.NodePoolOutputs
	pool.Outputs(&outputs)
	kt.WantText(t, *outputs.NodeRoleARN, "role/fitout/")
	name := (*outputs.NodeRoleARN)[len("arn:aws:iam::"+s.Account.ID+":role/fitout/"):]
	kt.WantText(t, s.Kubectl(t, "", "get configmap aws-auth --namespace kube-system --output yaml"), ":role/"+name)

	t.Log("Nor is the pool's own role deleted from under a node class.")
	tags := []iamtypes.Tag{{Key: new("kubernetes.io/cluster/orders"), Value: new("owned")}, {Key: new("karpenter.k8s.aws/ec2nodeclass"), Value: new("theirs")}}
	kt.Must(s.Account.IAM.CreateInstanceProfile(t.Context(), &iam.CreateInstanceProfileInput{InstanceProfileName: new("orders_1"), Tags: tags}))(t)
	kt.Must(s.Account.IAM.AddRoleToInstanceProfile(t.Context(), &iam.AddRoleToInstanceProfileInput{InstanceProfileName: new("orders_1"), RoleName: &name}))(t)
	kindtest.WantFinding(t, pool.Plan(kindtest.Removal), "in_use", "the EC2NodeClass theirs")
}
