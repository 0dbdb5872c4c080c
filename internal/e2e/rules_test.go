package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// identityWorld asks for workload identities, which need no Kubernetes and few calls.
func identityWorld(t *testing.T, server *fitout) *world {
	w := newWorldWith(t, setting{server: server})
	w.kind, w.name = "workload-identity", "app"
	return w
}

func identityIn(namespace string, fields ...string) string {
	return `{` + strings.Join(append(fields, `"namespace": "`+namespace+`", "service_account": "app", "mode": "pod_identity"`), ", ") + `}`
}

func (u user) approve(request api.Request) answer {
	return u.post("/v1/requests/"+request.ID+"/approve", api.NewApproval{PlanDigest: request.Plan.Digest})
}

func (w *world) setEnvironment(environment string) {
	decode[api.Cluster](w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, api.ClusterUpdate{Environment: &environment}))
}

const someRules = `
	approvals:
	  - {name: identities, when: 'request.kind == "workload-identity"', automatic: true}
	  - {name: prod-owner, when: 'cluster.environment == "prod"', approvals: 1}
	  - {name: prod-security, when: 'cluster.environment == "prod"', approvals: 2, teams: [security]}
	guardrails:
	  - {name: no-tags, when: 'cluster.environment == "strict" && request.spec.tags.Owner == ""', message: Name an owner.}`

func TestRulesSayWhoApproves(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, someRules))
	first, second := w.server.newUser(t, "security-one", "approver", "security"), w.server.newUser(t, "security-two", "approver", "security")

	automatic := w.await(w.submit(identityIn("shop")), "succeeded")
	equal(t, "the rules that approved", automatic.ApprovedByRules, []string{"identities"})
	contains(t, asJSON(w.requester.audit("type=request.approved")), `"rules":"identities"`)
	first.get("/v1/requests/"+automatic.ID).refused(404, "not-found")

	w.setEnvironment("prod")
	request := w.plan(identityIn("shop", `"tags": {"A": "b"}`))
	equal(t, "who could approve", []any{request.Requirements[0].Candidates, request.Requirements[1].Candidates}, []any{[]string{"orders-lead"}, []string{"security-one", "security-two"}})
	contains(t, string(first.get("/v1/requests").body)+string(first.get("/v1/audit?request="+request.ID).body), request.ID, "request.created")
	first.get("/v1/clusters/"+w.cluster.ID).refused(404, "not-found")
	first.post("/v1/requests/"+request.ID+"/cancel", nil).refused(403, "forbidden")
	contains(t, w.admin.approve(request).refused(403, "forbidden").Detail, "from orders, and from security")

	equal(t, "the state after one", decode[api.Request](first.approve(request)).State, "awaiting_approval")
	w.server.newUser(t, "Security-One", "approver", "security").approve(request).refused(409, "conflict")
	equal(t, "the state after two", decode[api.Request](second.approve(request)).State, "awaiting_approval")
	contains(t, w.requester.command("request", "show", request.ID).out, "2 approvals from security, by the rule prod-security; given by security-one, security-two", "ask orders-lead")

	// A new plan voids them.
	request = w.await(w.act(request, "replan"), "awaiting_approval")
	equal(t, "the approvals", len(request.Approvals), 0)
	decode[api.Request](first.approve(request))
	decode[api.Request](second.approve(request))
	w.run(request)

	w.setEnvironment("strict")
	contains(t, w.blocked("denied_by_rule", identityIn("shop", `"tags": {"Owner": ""}`)), "Name an owner.")
	contains(t, w.blocked("rule_failed", identityIn("shop")), "no-tags")
}

func TestRulesAndRolesAreCheckedAgainAsARunStarts(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, someRules))
	w.kind, w.name = "karpenter", "default"
	switchRuns := func(args ...string) {
		equal(t, "the error", w.admin.command(append([]string{"runs"}, args...)...).err, "")
	}

	switchRuns("pause", "--reason", "Incident 4711")
	request := w.approve(w.plan(`{}`))
	w.awaitHeld(request, "platform-admin has paused every run: Incident 4711")
	own := decode[api.TokenPage](w.approver.get("/v1/tokens")).Items[0]
	decode[api.Token](w.admin.post("/v1/tokens/"+own.ID+"/revoke", nil))
	switchRuns("resume")
	request = w.await(request, "awaiting_approval")
	contains(t, text(request.StateDetail), "orders-lead no longer counts")

	switchRuns("pause", "--reason", "Again")
	w.awaitHeld(decode[api.Request](w.admin.approve(request)), "Again")
	w.setEnvironment("prod")
	switchRuns("resume")
	request = w.await(request, "awaiting_approval")
	equal(t, "the rules now", len(request.Requirements), 2)
	equal(t, "the writes", w.writesOf(request), nil)
}

func TestAWaitingRequestFollowsANewConfigAndItsCluster(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.setEnvironment("prod")
	request, security := w.plan(identityIn("shop")), w.server.newUser(t, "security-one", "approver", "security")
	security.get("/v1/requests/"+request.ID).refused(404, "not-found")

	w.admin.server = startServerOn(t, w.server.databaseURL, someRules)
	equal(t, "the requirements by the new config", len(decode[api.Request](security.get("/v1/requests/"+request.ID)).Requirements), 2)

	w.setEnvironment("dev")
	request = w.reread(request)
	equal(t, "what it needs where a new one would need nobody", []any{request.State, request.Requirements[0].Teams}, []any{api.RequestState("awaiting_approval"), []string{"orders"}})
}

func TestTheOperatorsSettingsBindAWorkloadsRole(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, `
	iam:
	  permissions_boundary: arn:{partition}:iam::{account}:policy/boundary
	  path: /teams/
	  tags: {CostCentre: "4711"}
	  allowed_policies: ["arn:{partition}:iam::{account}:policy/orders-*"]`))
	w.aws.Policy(t, "boundary", "*")
	contains(t, w.blocked("operator_rule", identityIn("shop", `"policies": [$1]`), w.aws.Policy(t, "billing-files", "s3:GetObject")), "policy/orders-*")
	w.run(w.plan(identityIn("shop", `"policies": [$1]`), w.aws.Policy(t, "orders-files", "s3:GetObject")))
	contains(t, w.inventoryOf("role app-shop"), "path=/teams/", "policy/boundary", "CostCentre:4711", "orders-files")
}

// awaitHeld waits until a request is queued for a reason.
func (w *world) awaitHeld(request api.Request, reason string) api.Request {
	w.t.Helper()
	w.until(&request, "is held for "+reason, func() bool { return request.State == "queued" && strings.Contains(text(request.StateDetail), reason) })
	return request
}

func TestTheSwitchStopsARunBetweenSteps(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	held := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "CreateRole", Times: 1})
	request := w.approve(w.plan(identityIn("shop")))
	w.awaitHit(held)
	decode[api.Runs](w.admin.post("/v1/runs/pause", api.Reason{Reason: "Incident 4711"}))
	held.Remove()
	lacks(t, strings.Join(w.writesOf(w.awaitHeld(request, "Incident 4711")), " "), "CreatePodIdentityAssociation")
	contains(t, w.requester.command("runs", "show").out, "platform-admin: Incident 4711")

	decode[api.Runs](w.admin.post("/v1/runs/resume", nil))
	w.await(request, "succeeded")
}

const aFreeze = `
	environments:
	  prod:
	    time_zone: Europe/Berlin
	    freezes: [{from: "2020-01-01 00:00", until: "2999-01-01 00:00", reason: The long sale}]`

func TestAFreezeStopsADrainBetweenBatchesAndAllowsItsRollback(t *testing.T) {
	t.Parallel()
	p := newWorldWith(t, setting{server: startServer(t, aFreeze), noNodes: true}).pool("legacy")
	p.deploy(app{name: "web", replicas: 3, pod: onePerNode("web")})
	held := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "create pods/eviction", Times: 1})
	request := p.approve(p.plan(p.spec()))
	p.awaitHit(held)
	p.setEnvironment("prod")
	held.Remove()

	request = p.awaitHeld(request, "The long sale")
	contains(t, text(request.StateDetail), "Left cordoned, with 2 pods yet to move")
	equal(t, "the error of an abort", p.requester.command("request", "abort", request.ID).err, "")
	p.await(request, "aborted")
}

func TestAnApprovedRequestWaitsForItsWindowOrAnOverride(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, aFreeze))
	w.setEnvironment("prod")
	request := w.awaitHeld(w.approve(w.plan(identityIn("shop"))), "The long sale")
	later := w.awaitHeld(w.approve(w.named("reports").plan(identityIn("reports"))), "The long sale")
	equal(t, "the writes", w.writesOf(request), nil)
	w.admin.post("/v1/requests/"+request.ID+"/override", `{"reason": " "}`).refused(422, "invalid")
	equal(t, "the error of an override", w.admin.command("request", "override", request.ID, "--reason", "A security fix").err, "")
	w.await(request, "succeeded")
	contains(t, asJSON(w.requester.audit("type=request.window_overridden")), "A security fix", "platform-admin")

	equal(t, "the writes of the other request", w.writesOf(later), nil)
	w.setEnvironment("dev")
	w.await(later, "succeeded")
}

func TestNoPlanGivesAnAdministratorsAccess(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	contains(t, w.blocked("admin_access", identityIn("shop", `"policies": [$1]`), w.aws.Policy(t, "harmless-sounding", "IAM:Put*")), "app-shop")

	// Nor may it pass on a role that has it, or Fitout's own.
	w.kind = "karpenter"
	nodes := w.aws.Role(t, "nodes", "ec2.amazonaws.com")
	request := w.plan(`{"create_node_iam_role": false, "node_iam_role_arn": $1}`, nodes)
	must(w.aws.IAM.AttachRolePolicy(t.Context(), &iam.AttachRolePolicyInput{RoleName: new("nodes"), PolicyArn: new(w.aws.Policy(t, "all", "*"))}))(t)
	contains(t, w.finding(w.await(w.approve(request), "blocked"), "blocker", "admin_access"), nodes)
	equal(t, "the writes of a run whose role has become an administrator", w.writesOf(request), nil)
	w.blocked("own_role", `{"create_node_iam_role": false, "node_iam_role_arn": $1}`, w.aws.RoleARN)
}

func TestASharedCluster(t *testing.T) {
	t.Parallel()
	owner := identityWorld(t, nil)
	theirs := owner.run(owner.plan(identityIn("shop")))
	guest := *owner
	guest.requester, guest.name = owner.server.newUser(t, "billing-developer", "requester", "billing"), "invoices"
	share := func(grant string) result { return owner.admin.command("cluster", "update", "orders", "--grant", grant) }
	guest.requester.post("/v1/requests", guest.body(identityIn("billing"))).refused(404, "not-found")
	contains(t, share("billing:workload-identity").err, "must name the namespaces")
	contains(t, share("billing:workload-identity:billing").out, "billing:workload-identity:billing")

	guest.requester.post("/v1/requests", guest.body(identityIn("shop"))).refused(403, "forbidden")
	guest.requester.post("/v1/requests", api.NewRequest{Cluster: "orders", Kind: "karpenter"}).refused(403, "forbidden")
	guest.requester.post("/v1/requests", owner.body(removal)).refused(409, "conflict")
	adoption := guest.requester.post("/v1/requests", `{"adopt": true, `+guest.body(identityIn("billing"))[1:])
	adoption.refused(403, "forbidden")
	contains(t, string(adoption.body), "Only the team orders")
	request := guest.plan(identityIn("billing"))
	owner.server.newUser(t, "billing-lead", "approver", "billing").approve(request).refused(403, "forbidden")
	guest.run(request)
	for _, list := range []string{"/v1/requests", "/v1/enablements", "/v1/audit", "/v1/audit?request=" + theirs.ID} {
		lacks(t, string(guest.requester.get(list).body), theirs.ID, theirs.EnablementID)
	}
	contains(t, string(guest.requester.get("/v1/enablements").body), request.EnablementID)

	// Asking first for a name gives no hold on what another team then puts under it.
	guestsReports, ownersReports := guest.named("reports"), owner.named("reports")
	guestsReports.act(guestsReports.submit(identityIn("billing")), "cancel")
	taken := ownersReports.plan(identityIn("reports"))
	guest.requester.post("/v1/requests", guestsReports.body(identityIn("billing"))).refused(409, "conflict")
	ownersReports.run(taken)
	guest.requester.get("/v1/enablements/"+taken.EnablementID).refused(404, "not-found")
	guest.requester.post("/v1/requests", guestsReports.body(removal)).refused(409, "conflict")

	request = guest.plan(removal)
	share("")
	guest.finding(guest.await(request, "blocked"), "blocker", "grant_withdrawn")
}

func TestAConfigIsTriedOnAStoredRequest(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.setEnvironment("prod")
	request := w.plan(identityIn("shop"))
	try := func(text string) result {
		path := filepath.Join(t.TempDir(), "next.yaml")
		check(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "\t", "")), 0o600))
		return w.admin.command("rules", "test", "--config", path, request.ID)
	}
	contains(t, try(someRules+aFreeze).out, "2 approvals from security, by the rule prod-security", "The long sale")
	denied := try(`guardrails: [{name: never, when: 'plan.widens_access', message: Not now.}]`)
	contains(t, denied.out, "Not now.")
	equal(t, "the exit code", denied.code, 3)
	equal(t, "the request's own requirements", len(w.reread(request).Requirements), 1)
}
