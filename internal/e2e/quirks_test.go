package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestWhatPodIdentityNeedsOfACluster(t *testing.T) {
	t.Parallel()
	// GovCloud denies every call about Fargate.
	w := newWorldWith(t, setting{region: "us-gov-west-1", noNodes: true, edit: autoMode})
	shop := w.tenant(t, "shop")
	spec := shop.spec(`"mode": "pod_identity"`)
	shop.subtest("Auto Mode has its own agent", func(t *testing.T, w *world) {
		lacks(t, strings.Join(changes(w.plan(spec)), "\n"), "agent")
	})

	// Auto Mode's agent does not serve a managed group, and neither does any other without its permission.
	shop.subtest("a managed group beside it", func(t *testing.T, w *world) {
		role := w.aws.Role(t, "bare", "ec2.amazonaws.com")
		w.aws.NodeGroup(t, w.eks, "beside", func(in *eks.CreateNodegroupInput) { in.NodeRole = &role })
		planned := w.plan(spec)
		contains(t, strings.Join(changes(planned), "\n"), "create Pod Identity agent")
		contains(t, w.finding(planned, "warning", "pod_identity_denied"), "role bare", "nodes of beside", "eks-auth:AssumeRoleForPodIdentity")

		must(w.aws.IAM.AttachRolePolicy(t.Context(), &iam.AttachRolePolicyInput{RoleName: new("bare"), PolicyArn: new(w.aws.Policy(t, "agent", "eks-auth:*"))}))(t)
		lacks(t, asJSON(w.plan(spec).Plan.Findings), "pod_identity_denied")
		must(w.aws.IAM.PutRolePermissionsBoundary(t.Context(), &iam.PutRolePermissionsBoundaryInput{RoleName: new("bare"), PermissionsBoundary: new(w.aws.Policy(t, "boundary", "ec2:*"))}))(t)
		w.finding(w.plan(spec), "warning", "pod_identity_denied")
	})

	// A denial by IAM does not say that there is no Fargate.
	shop.subtest("Fargate cannot be read", func(t *testing.T, w *world) {
		w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "ListFargateProfiles"})
		contains(t, w.blocked("access_denied", spec), "eks:ListFargateProfiles")
	})
}

func TestWhatEKSWouldDoWithAPool(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true, edit: func(in *eks.CreateClusterInput) { in.Version = new("1.32") }})
	w.kind, w.name = "node-pool", "workers"
	spec := func(fields ...string) string { return pool{w}.spec(append(fields, `"manage_kubernetes": false`)...) }
	w.subtest("user data names another group", func(t *testing.T, w *world) {
		custom, image := spec(`"image_id": $1, "user_data": $2`), w.customImage("workers")
		const script = "/etc/eks/bootstrap.sh orders --kubelet-extra-args --node-labels=eks.amazonaws.com/nodegroup-image=ami-1,eks.amazonaws.com/nodegroup="
		contains(t, w.blocked("user_data_names_group", custom, image, script+"old-1"), "nodegroup=old-1,")
		w.plan(custom, image, script+"workers")
	})

	w.run(w.plan(spec()))
	w.aws.UpgradeCluster(t, w.eks, "1.33")
	w.aws.UpgradeCluster(t, w.eks, "1.34")
	w.subtest("a version between the pool's and the cluster's", func(t *testing.T, w *world) {
		contains(t, w.blocked("version_unsupported", spec(`"kubernetes_version": "1.33"`)), "its own Kubernetes 1.32, or to the cluster's 1.34")
		_, err := w.aws.EKS.UpdateNodegroupVersion(t.Context(), &eks.UpdateNodegroupVersionInput{ClusterName: w.eks.Name, NodegroupName: new("workers"), Version: new("1.33")})
		contains(t, fmt.Sprint(err), "should be equal to Cluster kubernetes version")
	})

	w.subtest("a log alarm", func(t *testing.T, w *world) {
		must(cloudwatch.NewFromConfig(w.aws.Config).PutLogAlarm(t.Context(), &cloudwatch.PutLogAlarmInput{
			AlarmName: new("panics"), ComparisonOperator: watchtypes.ComparisonOperatorGreaterThanThreshold, Threshold: aws.Float64(0),
			QueryResultsToAlarm: aws.Int32(1), QueryResultsToEvaluate: aws.Int32(1),
			ScheduledQueryConfiguration: &watchtypes.ScheduledQueryConfiguration{
				QueryString: new("filter @message like /panic/"), AggregationExpression: new("count(*)"), ScheduledQueryRoleARN: &w.aws.RoleARN,
				ScheduleConfiguration: &watchtypes.ScheduleConfiguration{ScheduleExpression: new("rate(1 minute)"), StartTimeOffset: aws.Int64(60)},
			},
		}))(t)
		contains(t, w.finding(w.plan(spec(`"kubernetes_version": "1.34", "strategy": "rolling", "alarms": ["panics"]`)), "warning", "alarm_not_ok"), "panics has too little data")
	})
}

// EKS leaves a deleted group's access entry behind, and it does not serve a later role of the same name.
func TestAPoolJoinsWithARoleThatIsMadeAgain(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	w.kind, w.name = "node-pool", "workers"
	roleName := w.step(w.plan(`{"node_group": "workers"}`), "node role").Name
	roleARN := w.aws.Role(t, roleName, "ec2.amazonaws.com")
	useRole := func(in *eks.CreateNodegroupInput) { in.NodeRole = &roleARN }
	deleteGroupAndRole := func() {
		must(w.aws.EKS.DeleteNodegroup(t.Context(), &eks.DeleteNodegroupInput{ClusterName: w.eks.Name, NodegroupName: new("earlier")}))(t)
		must(w.aws.IAM.DeleteRole(t.Context(), &iam.DeleteRoleInput{RoleName: &roleName}))(t)
	}
	w.aws.NodeGroup(t, w.eks, "earlier", useRole)
	deleteGroupAndRole()

	w.aws.Role(t, roleName, "ec2.amazonaws.com")
	w.aws.NodeGroup(t, w.eks, "earlier", useRole)
	equal(t, "the state of a group with the later role", pool{w}.group("earlier").Status, "CREATE_FAILED")
	contains(t, w.named("other").blocked("prerequisite_unfit", `{"node_group": "other", "node_role_arn": $1}`, roleARN), "delete-access-entry", roleARN)
	deleteGroupAndRole()

	done := w.apply(`{"node_group": "workers"}`)
	contains(t, strings.Join(w.writesOf(done), " "), "eks:DeleteAccessEntry eks:CreateNodegroup")
}

// An operator denies the eviction of its pod, and then moves the pod itself.
func waitsOutADeniedEviction(t *testing.T, w *world, name string) {
	p := w.pool(name, func(in *eks.CreateNodegroupInput) { in.ScalingConfig.DesiredSize = aws.Int32(1) })
	p.deploy(app{kind: "StatefulSet", name: "broker", replicas: 1}, app{kind: "StatefulSet", name: "client", replicas: 1})
	p.create(fmt.Sprintf(`---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}]},
  validations: [{expression: "request.namespace != '%[1]s' || request.name != 'broker-0'", message: the operator rolls it}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}`, name))
	pods := p.client().CoreV1().Pods(name)
	trial := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: "broker-0"}, DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
	eventually(t, "evictions are denied", func() bool {
		return strings.Contains(fmt.Sprint(pods.EvictV1(t.Context(), trial)), "the operator rolls it")
	})

	request := p.awaitWaiting(p.approve(p.plan(p.spec())), "the operator rolls it")
	p.until(&request, "has moved the other pod", func() bool { return p.step(request, "move of the pods").Drain.PodsMoved == 1 })
	check(t, pods.Delete(t.Context(), "broker-0", metav1.DeleteOptions{}))
	p.await(request, "succeeded")
}
