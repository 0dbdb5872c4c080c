package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestARoleThatOthersUseIsNotDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ctx, outputs := t.Context(), w.karpenter(w.apply(`{}`))

	neighbour := w.withCluster(setting{name: "payments"})
	borrowed := neighbour.apply(`{"create_node_iam_role": false, "node_iam_role_arn": $1, "create_discovery_tags": false}`, outputs.NodeIAMRoleARN)
	contains(t, asJSON(borrowed.Plan.Access[0]), "instances that Karpenter launches for payments", "join as a node", `"held"`, "ecr:BatchGetImage")
	contains(t, w.blocked("in_use", removal), "Another enablement")
	neighbour.apply(removal)

	w.aws.NodeGroup(t, w.eks, "borrower", func(group *eks.CreateNodegroupInput) { group.NodeRole = outputs.NodeIAMRoleARN })
	must(w.aws.EKS.CreatePodIdentityAssociation(ctx, &eks.CreatePodIdentityAssociationInput{
		ClusterName: w.eks.Name, Namespace: new("tools"), ServiceAccount: new("debug"), RoleArn: outputs.IAMRoleARN,
	}))(t)
	contains(t, w.blocked("in_use", removal), "the node group borrower", "the service account tools/debug")
	contains(t, w.blocked("in_use", `{"access_entry_type": "EC2_WINDOWS"}`), "borrower joins through it")
}

func TestAReplacementThatWouldCutOffNodesIsBlocked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(`{}`)
	w.launchNode()
	w.blocked("nodes_running", `{"access_entry_type": "EC2_WINDOWS"}`)
	w.finding(w.plan(`{"create_discovery_tags": false}`), "warning", "controller_must_follow")
}

func TestADroppedBoundaryShowsWhatItHeldBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const spec = `{"iam_role_policies": {"all": $1}, "iam_role_permissions_boundary_arn": $2}`
	all, boundary := w.aws.Policy(t, "all", "s3:*"), w.aws.Policy(t, "boundary", "ec2:Describe*")
	contains(t, w.finding(w.apply(spec, all, boundary), "warning", "beyond_boundary"), boundary, "ec2:CreateFleet", "more")
	request := w.plan(spec, all, nil)
	w.finding(request, "warning", "boundary_changed")
	contains(t, w.approver.command("request", "show", request.ID).out, "- limited by the boundary "+boundary, "and it already has:", "s3:*")
}

func TestAStatementThatMovesBetweenPoliciesNeverLapses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	statement := func(sid string) map[string]any {
		var buckets []string
		for i := range 60 {
			buckets = append(buckets, fmt.Sprintf("arn:aws:s3:::%s-bucket-with-a-long-name-%d/*", sid, i))
		}
		return map[string]any{"sid": sid, "actions": []string{"s3:GetObject"}, "resources": buckets}
	}
	w.apply(`{"iam_policy_statements": [$1]}`, statement("kept"))
	grown := w.apply(`{"iam_policy_statements": [$1, $2]}`, statement("added"), statement("kept"))
	equal(t, "the writes", slices.Compact(w.writesOf(grown)), []string{"iam:CreatePolicy", "iam:AttachRolePolicy", "iam:DetachRolePolicy", "iam:DeletePolicy"})
}

func TestARemovalRightAfterACancelLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	lag := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Lag, Operation: "CreatePolicy", Delay: time.Hour})
	w.await(w.act(w.awaitWaiting(w.approve(w.plan(`{}`)), "does not show yet"), "cancel"), "cancelled")

	// The write stays recent, and hidden, until a worker has had a look at the removal.
	w.server.sql(t, "UPDATE writes SET finished_at = now() + interval '1 hour'")
	request := w.submit(removal)
	eventually(t, "a worker has let go of the removal", func() bool {
		return w.server.trySQL(t, "DO $$ BEGIN ASSERT EXISTS (SELECT FROM requests WHERE id = '"+request.ID+"' AND fence >= 2); END $$") == nil
	})
	equal(t, "the removal", w.reread(request).State, "planning")
	lag.Remove()
	w.server.sql(t, "UPDATE writes SET finished_at = now() - interval '1 minute'")

	w.run(w.await(request, "awaiting_approval"))
	w.settled(removal)
	equal(t, "the policies", w.inventoryOf("policy"), "")
}

func TestNothingToChangeIsNoSuccessWhileSomethingIsNotReady(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(`{}`)
	must(w.aws.EKS.DeleteAddon(t.Context(), &eks.DeleteAddonInput{ClusterName: w.eks.Name, AddonName: new("eks-pod-identity-agent")}))(t)
	pending := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.AddonPending})
	request := w.await(w.act(w.awaitWaiting(w.approve(w.plan(`{}`)), "CREATING"), "pause"), "paused")
	w.server.sql(t, "UPDATE writes SET finished_at = now() - interval '1 minute'")

	request = w.act(request, "replan")
	w.until(&request, "gives up", func() bool {
		w.server.sql(t, "UPDATE requests SET failing_since = now() - interval '1 hour' WHERE failing_since IS NOT NULL")
		return request.State != "planning"
	})
	contains(t, w.finding(request, "blocker", "not_ready"), "CREATING")
	pending.Remove()
	w.await(w.act(request, "replan"), "succeeded")
}

func TestAReplanSupersedesAnEarlierRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var expired []string
	for range 2 {
		request := w.plan(`{}`)
		w.server.sql(t, "UPDATE requests SET expires_at = now() WHERE expires_at IS NOT NULL")
		w.until(&request, "expires", func() bool { return request.State == "expired" })
		expired = append(expired, request.ID)
	}
	earlier := w.await(w.act(api.Request{ID: expired[0]}, "replan"), "awaiting_approval")
	w.await(w.act(api.Request{ID: expired[1]}, "replan"), "awaiting_approval")
	w.await(earlier, "superseded")
}

func TestARespeltTagIsStillRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, spec := range []string{`{"tags": {"env": "a"}}`, `{"tags": {"ENV": "a"}}`, `{}`} {
		w.apply(spec)
	}
	role := w.karpenter(w.await(w.submit(`{}`), "succeeded")).IAMRoleName
	equal(t, "the role's tags, which are Fitout's own", len(must(w.aws.IAM.ListRoleTags(t.Context(), &iam.ListRoleTagsInput{RoleName: role}))(t).Tags), 3)
}

func TestWhatIAMWouldRefuseIsRefusedFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	problem := w.requester.post("/v1/requests", w.body(`{"iam_role_path": "/aws-service-role/", "tags": {"a": "b\u00a0c"}, "iam_policy_statements": [{
		"actions": ["*"], "resources": ["arn:aws:iam:us-east-1:123456789012:role/x", "arn:aws:s3:us-east-1:123456789012:b", "arn:aws:iam::123456789012:foo",
		"arn:aws:s3:us-east-1:123456789012:accesspoint/fine"], "conditions": [{"test": "DateLessThan", "variable": "aws:CurrentTime", "values": ["soon"]}]}]}`)).refused(422, "invalid")
	var pointers []string
	for _, field := range problem.Errors {
		pointers = append(pointers, field.Pointer)
	}
	const statement = "/spec/iam_policy_statements/0/"
	equal(t, "the bad fields", pointers, []string{
		statement + "conditions/0/values", statement + "resources/0", statement + "resources/1", statement + "resources/2", "/spec/iam_role_path", "/spec/tags/a",
	})
}
