package e2e

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// What stays after a removal, since other things may have come to rely on it.
var permanent = []string{"addon eks-pod-identity-agent", "role AWSServiceRoleForEC2Spot"}

func TestTheMainJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.inventory()

	request := w.plan(`{}`)
	equal(t, "writes before approval", w.aws.Writes(), nil)
	equal(t, "the plan", changes(request), []string{
		"create Pod Identity agent", "create Pod Identity association", "create controller policy", "create controller role", "create discovery tag",
		"create interruption queue", "create interruption rule", "create node access entry", "create node role", "create spot service-linked role",
	})
	contains(t, asJSON(request.Plan.Access), "pods of the service account kube-system/karpenter", "ec2:TerminateInstances", "ecr:BatchGetImage")

	request = w.run(request)
	w.settled(`{}`)
	equal(t, "the states", w.states(request), []string{"planning", "awaiting_approval", "queued", "applying", "succeeded"})
	equal(t, "the approver", request.Approvals[0].Approver.Name, "orders-lead")
	outputs := w.karpenter(request)
	equal(t, "the version and the rules", []any{*outputs.KarpenterVersion, len(outputs.EventRules)}, []any{"1.16", 5})
	contains(t, w.inventoryOf("association"), "kube-system/karpenter role=arn:aws:iam::_:role/KarpenterController-orders_")

	// The history has every write that AWS saw, under the id that AWS gave it, and CloudTrail would name the request.
	var sent, audited []string
	for _, call := range w.aws.Writes() {
		sent = append(sent, call.RequestID)
		equal(t, "a write's role session", call.Session, "fitout-"+request.ID)
	}
	for _, event := range w.requester.audit("type=resource.write&request=" + request.ID) {
		audited = append(audited, event.Details["aws_request_id"])
	}
	equal(t, "the audited writes", slices.Sorted(slices.Values(audited)), slices.Sorted(slices.Values(sent)))

	enablement := decode[api.Enablement](w.requester.get("/v1/enablements/" + request.EnablementID))
	equal(t, "the enablement", []any{enablement.State, len(enablement.Resources)}, []any{api.EnablementStateActive, len(request.Plan.Steps)})

	w.apply(removal)
	equal(t, "what a removal leaves", w.leftBehind(before), permanent)
	equal(t, "the enablements left", decode[api.EnablementPage](w.requester.get("/v1/enablements")).Items, nil)
}

func TestAChangedSpecUpdatesAndRemoves(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(`{"tags": {"Team": "orders", "Old": "yes"}}`)

	request := w.apply(`{"tags": {"Team": "checkout"}, "enable_spot_termination": false, "create_instance_profile": true}`)
	equal(t, "the plan", changes(request), []string{
		"create instance profile", "delete interruption queue", "delete interruption rule", "update Pod Identity association",
		"update controller policy", "update controller role", "update node access entry", "update node role",
	})
	equal(t, "whether the node role is passed, to its new profile", request.Plan.Access[0].PassedOrAdopted, new(true))
	equal(t, "the access lost", request.Plan.Access[1].Lost[0].Actions, []string{"sqs:DeleteMessage", "sqs:GetQueueUrl", "sqs:ReceiveMessage"})
	equal(t, "the queue and rules", w.inventoryOf("queue")+w.inventoryOf("rule"), "")
	contains(t, w.inventoryOf("role Karpenter"), "Team:checkout")
	lacks(t, w.inventoryOf("role Karpenter"), "Old:yes")

	writes := w.writesOf(request)
	if slices.Index(writes, "sqs:DeleteQueue") != len(writes)-1 {
		t.Errorf("the queue should go last, after the rules that send to it: %v", writes)
	}
}

func TestTheSameSpecGivesTheSameDigest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.plan(`{"enable_irsa": true, "tags": {"a": "1", "b": "2"}}`)
	second := w.plan(`{"tags": {"b": "2", "a": "1"}, "queue_name": null, "enable_irsa": true}`)
	equal(t, "the digest", second.Plan.Digest, first.Plan.Digest)
	if w.plan(`{"enable_irsa": true}`).Plan.Digest == first.Plan.Digest {
		t.Error("another spec has the same digest")
	}

	contains(t, text(w.await(first, "superseded").StateDetail), second.ID)
	w.approver.post("/v1/requests/"+first.ID+"/approve", api.NewApproval{PlanDigest: first.Plan.Digest}).refused(409, "conflict")
}

func TestFiftySimultaneousApprovalsGiveOneRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	request := w.plan(`{}`)
	approvers := []user{w.approver, w.admin, w.server.newUser(t, "orders-deputy", "approver", "orders")}

	statuses := make([]int, 50)
	var all sync.WaitGroup
	for i := range statuses {
		all.Go(func() {
			statuses[i] = approvers[i%len(approvers)].post("/v1/requests/"+request.ID+"/approve", api.NewApproval{PlanDigest: request.Plan.Digest}).status
		})
	}
	all.Wait()

	equal(t, "the answers", slices.Sorted(slices.Values(statuses)), append([]int{http.StatusOK}, slices.Repeat([]int{http.StatusConflict}, 49)...))
	equal(t, "approvals", len(w.await(request, "succeeded").Approvals), 1)
	equal(t, "the states", w.states(request), []string{"planning", "awaiting_approval", "queued", "applying", "succeeded"})
	for _, call := range w.aws.Writes() {
		equal(t, "the answer to "+call.Operation, call.Status, http.StatusOK)
	}
}

func TestRejectAndCancelWriteNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	request := w.plan(`{}`)
	w.approver.post("/v1/requests/"+request.ID+"/approve", api.NewApproval{PlanDigest: "sha256:another"}).refused(409, "plan-changed")
	w.requester.post("/v1/requests/"+request.ID+"/retry", nil).refused(409, "conflict")
	rejected := decode[api.Request](w.approver.post("/v1/requests/"+request.ID+"/reject", `{"comment": "After the freeze"}`))
	equal(t, "the rejection", []any{rejected.State, text(rejected.StateDetail)}, []any{api.RequestStateRejected, "It was rejected by orders-lead: After the freeze"})
	w.requester.post("/v1/requests/"+request.ID+"/cancel", nil).refused(409, "conflict")

	equal(t, "a cancelled plan", w.act(w.plan(`{}`), "cancel").State, "cancelled")
	equal(t, "writes", w.aws.Writes(), nil)
}

func TestAnUnapprovedPlanExpires(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startServer(t, "plan_expires_after: 1h")})
	request := w.plan(`{}`)
	equal(t, "the plan's lifetime", request.ExpiresAt.Sub(request.UpdatedAt), time.Hour)

	w.server.sql(t, "UPDATE requests SET expires_at = now()")
	w.approver.post("/v1/requests/"+request.ID+"/approve", api.NewApproval{PlanDigest: request.Plan.Digest}).refused(409, "conflict")
	w.until(&request, "expires", func() bool { return request.State == "expired" })
	w.run(w.await(w.act(request, "replan"), "awaiting_approval"))
}

func TestAFailedRunIsRetriedUnderItsApproval(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	denial := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreateQueue"})
	request := w.await(w.approve(w.plan(`{}`)), "failed")
	contains(t, text(request.StateDetail), "interruption queue", "sqs:CreateQueue", "explicitly denies")
	equal(t, "attempts at a denied call", denial.Hits(), 1)
	equal(t, "the step", *w.step(request, "interruption queue").Status, "failed")

	newer := w.await(w.submit(`{"tags": {"Team": "orders"}}`), "blocked")
	contains(t, w.finding(newer, "blocker", "earlier_request_unfinished"), request.ID)

	denial.Remove()
	w.await(w.act(request, "retry"), "succeeded")
	equal(t, "the states", w.states(request), []string{"planning", "awaiting_approval", "queued", "applying", "failed", "queued", "applying", "succeeded"})
	w.run(w.await(newer, "awaiting_approval"))
}

func TestWhatACancelledRunMadeCanBeRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.inventory()
	hold := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "CreateQueue"})
	request := w.approve(w.plan(`{}`))
	w.awaitHit(hold)

	equal(t, "a run that is asked to stop", w.act(request, "cancel").State, "applying")
	hold.Remove()
	w.await(request, "cancelled")
	equal(t, "the rules, which come after the queue", w.inventoryOf("rule"), "")
	equal(t, "the enablement", decode[api.Enablement](w.requester.get("/v1/enablements/"+request.EnablementID)).State, "partial")

	w.apply(removal)
	equal(t, "what is left", slices.DeleteFunc(w.leftBehind(before), func(name string) bool { return slices.Contains(permanent, name) }), nil)
}

func TestOneRunAtATimeOnACluster(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other := w.named("batch")
	const otherSpec = `{"service_account": "karpenter-batch", "create_discovery_tags": false, "create_spot_service_linked_role": false, "create_pod_identity_agent": false}`
	pending := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.AddonPending})
	first, second := w.plan(`{}`), other.plan(otherSpec)
	first = w.awaitWaiting(w.approve(first), "CREATING")

	second = other.approve(second)
	w.until(&second, "says what it waits for", func() bool { return second.StateDetail != nil })
	equal(t, "the second run", []any{second.State, w.writesOf(second)}, []any{api.RequestStateQueued, []string(nil)})
	newer := w.submit(`{"tags": {"Team": "orders"}}`)
	w.until(&newer, "says what it waits for", func() bool { return newer.StateDetail != nil })
	contains(t, text(newer.StateDetail)+text(second.StateDetail), first.ID)
	equal(t, "a newer request for the running enablement", newer.State, "planning")

	// A paused run frees the cluster.
	w.await(w.act(first, "pause"), "paused")
	w.await(second, "succeeded")
	w.await(newer, "blocked")
	pending.Remove()
	w.await(w.act(first, "resume"), "succeeded")
	w.run(w.await(newer, "awaiting_approval"))
}

func TestSharedResourcesOutliveOneUser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.inventory()
	other := w.named("batch")
	w.apply(`{}`)
	contains(t, other.blocked("name_taken", `{}`), "kube-system/karpenter", "enablement karpenter/default")
	equal(t, "the second's tags", other.step(other.apply(`{"service_account": "karpenter-batch"}`), "discovery tag").Action, "reference")

	w.apply(removal)
	contains(t, w.inventoryOf("tag karpenter.sh/discovery"), "subnet = orders", "security-group = orders")
	other.apply(removal)
	equal(t, "what the last removal leaves", w.leftBehind(before), permanent)
}

func TestDriftIsFoundAndRepaired(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	request := w.apply(`{}`)
	drift := func() api.Drift {
		return *decode[api.Enablement](w.requester.post("/v1/enablements/"+request.EnablementID+"/check", nil)).Drift
	}
	equal(t, "a fresh enablement", drift().State, "in_sync")

	rule := w.karpenter(request).EventRules["spot_interrupt"].Name
	must(w.aws.Events.DisableRule(t.Context(), &eventbridge.DisableRuleInput{Name: &rule}))(t)
	w.aws.ForgetCalls()
	found := drift()
	equal(t, "the drift", []any{found.State, asJSON(found.Steps[0].Changes)}, []any{api.DriftStateDrifted, `[{"after":"ENABLED","before":"DISABLED","field":"state"}]`})
	equal(t, "a check's writes", w.aws.Writes(), nil)
	equal(t, "the repair", w.writesOf(w.apply(`{}`)), []string{"events:PutRule"})

	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetRole"})
	equal(t, "a check that cannot look", drift().State, "unknown")
}

func TestALaterClusterOfTheSameNameIsAnother(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	w.apply(`{"create_discovery_tags": false}`)
	must(w.aws.EKS.DeleteCluster(t.Context(), &eks.DeleteClusterInput{Name: w.eks.Name}))(t)
	contains(t, w.blocked("cluster_gone", `{}`), "no longer exists")

	later := w.withCluster(setting{noNodes: true})
	contains(t, w.blocked("cluster_gone", `{}`), "not the one that was registered")
	contains(t, later.blocked("name_taken", `{}`), "an earlier one of this name", w.cluster.ID)

	equal(t, "what went with the cluster", w.step(w.apply(removal), "node access entry").Action, "release")
	later.apply(`{"queue_name": "another"}`) // SQS holds a deleted queue's name for a minute.
}
