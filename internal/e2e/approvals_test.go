package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestAnApprovalCoversTheWarningsThatWereRead(t *testing.T) {
	t.Parallel()
	p := newWorldWith(t, setting{noNodes: true}).pool("legacy")
	p.deploy(app{name: "web", replicas: 2, pod: onePerNode("web")})
	read := p.plan(p.spec())
	equal(t, "the digest of the same plan", p.await(p.act(read, "replan"), "awaiting_approval").Plan.Digest, read.Plan.Digest)

	const scratch = "volumes: [{name: data, emptyDir: {}}]"
	p.deploy(app{name: "cache", replicas: 2, pod: scratch})
	now := p.await(p.act(read, "replan"), "awaiting_approval")
	equal(t, "the writes", asJSON(now.Plan.Steps), asJSON(read.Plan.Steps))
	contains(t, p.finding(now, "warning", "local_data_lost"), "cache")
	p.approver.approve(read).refused(409, "plan-changed")
	page := newFormVisitor(p.approver)
	page.signIn()
	equal(t, "the page's answer", page.send("POST", "/requests/"+read.ID+"/approve", "plan_digest="+read.Plan.Digest).status, http.StatusConflict)

	// One that comes between the reading and the run has it planned again.
	p.deploy(app{name: "queue", replicas: 2, pod: scratch})
	again := p.await(p.approve(now), "awaiting_approval")
	contains(t, text(again.StateDetail), "a warning has appeared", "queue")
	equal(t, "the run's writes", p.writesOf(again), nil)
}

func TestWhoeverJoinsARequestCannotApproveIt(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, `approvals: [{name: two, when: "true", approvals: 2}]`))
	batch := `{"requests": [` + w.body(identityIn("shop")) + `]}`
	request := w.await(decode[api.Batch](w.requester.post("/v1/batches", batch)).Items[0], "awaiting_approval")
	early, third := w.server.newUser(t, "early-lead", "approver", "orders"), w.server.newUser(t, "third-lead", "approver", "orders")
	decode[api.Request](early.approve(request))
	for _, joiner := range []user{w.approver, early} {
		equal(t, "what is joined", decode[api.Batch](joiner.post("/v1/batches", batch)).Joined, []string{request.ID})
		contains(t, joiner.approve(request).refused(403, "self-approval").Detail, "joined")
	}
	standing := w.reread(request).Requirements[0]
	equal(t, "who has approved", standing.ApprovedBy, nil)
	equal(t, "who still could", standing.Candidates, []string{"third-lead"})
	equal(t, "the state after one approval", decode[api.Request](third.approve(request)).State, "awaiting_approval")
}

func TestWithAnIdentityProviderAnAdminIsOnePerson(t *testing.T) {
	t.Parallel()
	provider := startIdentityProvider(t)
	w := identityWorld(t, startServer(t, provider.settings(t)))
	admin := provider.signIn(t, w.server, "admin@example.com", "platform-admin").commandLine()
	provider.signIn(t, w.server, "lead@example.com", "orders-requester")
	for _, name := range []string{"lead@example.com", "newcomer@example.com"} {
		admin.post("/v1/tokens", api.NewToken{Name: name, Role: "approver", Team: "orders"}).refused(403, "forbidden")
	}
	onDatabase := w.approver
	approver, _ := admin.issue("approving-bot", "approver")
	contains(t, approver.approve(w.plan(identityIn("shop"))).refused(403, "forbidden").Detail, "needs a person")

	w.requester, _ = admin.issue("asking-bot", "requester")
	request := w.plan(identityIn("shop"))
	contains(t, admin.approve(request).refused(403, "self-approval").Detail, "a token that you made")
	w.await(decode[api.Request](onDatabase.approve(request)), "succeeded")

	w.requester, _ = w.admin.issue("other-bot", "requester")
	w.admin.approve(w.plan(removal)).refused(403, "self-approval") // Their own token was made on the database.
	fallback := decode[api.TokenPage](onDatabase.get("/v1/tokens")).Items[0]
	contains(t, admin.post("/v1/tokens/"+fallback.ID+"/rotate", nil).refused(409, "conflict").Detail, "would no longer approve")

	// Not even the operator can give a person more than their groups do.
	lead := w.server.newUser(t, "lead@example.com", "admin", "orders")
	lead.get("/v1/webhooks").refused(403, "forbidden")
	listed := decode[api.TokenPage](lead.get("/v1/tokens")).Items[0]
	equal(t, "the rights of the person's token", listed.Rights, []api.Membership{{Team: "orders", Role: "requester"}})
	admin.post("/v1/tokens/"+listed.ID+"/rotate", nil).refused(403, "forbidden")
}

func TestARunStopsIfItsClusterIsMadeAnew(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	w.kind, w.name = "workload-identity", "app"
	w.run(w.named("first").plan(identityIn("first"))) // Now only the association goes to the cluster.
	hold := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "CreateRole"})
	request := w.approve(w.plan(identityIn("shop")))
	w.awaitHit(hold)
	must(w.aws.EKS.DeleteCluster(t.Context(), &eks.DeleteClusterInput{Name: w.eks.Name}))(t)
	w.aws.Cluster(t, *w.eks.Name)
	hold.Remove()

	w.finding(w.await(request, "blocked"), "blocker", "cluster_gone")
	lacks(t, strings.Join(w.writesOf(request), " "), "eks:")
}

const routineInDev = `approvals: [{name: routine-in-dev, when: 'cluster.environment == "dev" && plan.risk == "low"', automatic: true}]`

func TestOnlyWhatIsHarmlessRunsWithNobodyApproving(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startServer(t, routineInDev), kubernetes: true})
	const spec = `{"karpenter_version": $1, "probe": false, "install": {"create_node_pool": false, "values": $2}, "iam_role_tags": $3}`
	none := struct{}{}
	w.run(w.plan(spec, "1.14.1", none, none))
	tagged := w.await(w.submit(spec, "1.14.1", none, map[string]string{"Tier": "gold"}), "succeeded")
	equal(t, "the effects of a tag", tagged.Plan.Effects, []api.Effect{"metadata"})

	for _, request := range []func() api.Request{
		func() api.Request { return w.plan(spec, "1.15.0", none, none) },
		func() api.Request { return w.plan(spec, "1.14.1", map[string]int{"replicas": 0}, none) },
	} {
		waiting := request()
		equal(t, "the risk", waiting.Plan.Risk, "medium")
		contains(t, w.approver.command("request", "show", waiting.ID).out, "Risk: medium (changes what a controller runs")
	}
}

func TestLessAccessNeedsAPersonAndAnOpenWindow(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, routineInDev, aFreeze))
	allowing := func(actions ...string) string {
		return identityIn("shop", fmt.Sprintf(`"statements": [{"actions": %s, "resources": ["*"]}]`, asJSON(actions)))
	}
	w.run(w.plan(allowing("s3:GetObject", "s3:PutObject")))
	narrower := w.plan(allowing("s3:GetObject"))
	equal(t, "the effects", narrower.Plan.Effects, []api.Effect{"narrows_access"})
	page := newFormVisitor(w.approver)
	page.signIn()
	contains(t, string(page.send("GET", "/requests/"+narrower.ID, "").body), "Access taken away", "Loses s3:PutObject.")

	// The window closes on a run, before its first deletion.
	hold := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "DeletePodIdentityAssociation"})
	request := w.approve(w.plan(removal))
	w.awaitHit(hold)
	w.setEnvironment("prod")
	hold.Remove()
	w.awaitHeld(request, "The long sale")
	if slices.Contains(w.writesOf(request), "iam:DeleteRole") {
		t.Error("the role was deleted in the freeze")
	}
	w.setEnvironment("dev")
	w.await(request, "succeeded")
}

func TestRemovingWhatWasAdoptedWarnsOfThat(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.aws.Role(t, "from-terraform", "pods.eks.amazonaws.com")
	spec := identityIn("shop", `"role_name": "from-terraform", "trust_any_association": true`)
	w.run(w.await(decode[api.Request](w.requester.post("/v1/requests", strings.Replace(w.body(spec), "{", `{"adopt": true, `, 1))), "awaiting_approval"))
	contains(t, w.finding(w.plan(removal), "warning", "deletes_adopted"), "did not make", "from-terraform", "release")
}

func TestATagThatAPolicyGoesByIsAccess(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, routineInDev))
	tagged := func(tags string) string {
		return identityIn("shop", `"statements": [{"actions": ["s3:GetObject"], "resources": ["arn:aws:s3:::files/${aws:PrincipalTag/Team}/*"]}], "tags": `+tags)
	}
	w.run(w.plan(tagged(`{"team": "a"}`)))
	w.await(w.submit(tagged(`{"team": "a", "tier": "gold"}`)), "succeeded")
	moved := w.plan(tagged(`{"team": "b", "tier": "gold"}`))
	equal(t, "the risk", moved.Plan.Risk, "medium")
	contains(t, w.finding(moved, "info", "access_follows_tags"), "go by team")
}
