package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// operations lists every method and path of the OpenAPI document, so that a new one is tested too.
func operations(u user) (all [][2]string) {
	paths := decode[struct{ Paths map[string]map[string]any }](u.get("/openapi.json")).Paths
	for path, methods := range paths {
		for method := range methods {
			if method != "parameters" {
				all = append(all, [2]string{strings.ToUpper(method), path})
			}
		}
	}
	if len(all) < 20 {
		u.t.Fatalf("found only %d routes", len(all))
	}
	return all
}

// routes are those under /v1.
func routes(u user) [][2]string {
	return slices.DeleteFunc(operations(u), func(route [2]string) bool { return !strings.HasPrefix(route[1], "/v1/") })
}

func TestEveryRouteNeedsAToken(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	for _, route := range routes(user{t: t, server: server}) {
		for _, token := range []string{"", "fitout_unknown"} {
			got := user{t, server, token}.send(route[0], strings.ReplaceAll(route[1], "{id}", "any"), nil)
			got.refused(401, "unauthenticated")
			equal(t, "the challenge", got.header.Get("WWW-Authenticate"), "Bearer")
		}
	}
}

func TestAnotherTeamsObjectsAreInvisibleOnEveryRoute(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply(`{}`)
	rollout := w.requester.awaitRollout(decode[api.Rollout](w.requester.post("/v1/rollouts", `{"kind": "karpenter", "selector": {"names": ["*"]}, "patch": {}}`)), "succeeded")
	request := w.plan(`{"enable_irsa": true}`)
	upgrade := decode[api.Upgrade](w.requester.post("/v1/upgrades", api.NewUpgrade{Cluster: &w.cluster.ID, To: *w.eks.Version, Preview: new(true)}))
	outsider := w.server.newUser(t, "billing-lead", "approver", "billing")
	ids := map[string]string{
		"clusters": w.cluster.ID, "requests": request.ID, "enablements": request.EnablementID, "rollouts": rollout.ID, "upgrades": upgrade.ID,
		"tokens": decode[api.TokenPage](w.requester.get("/v1/tokens")).Items[0].ID,
	}

	var attempts int
	for _, route := range routes(outsider) {
		method, path, id := route[0], route[1], ids[strings.Split(route[1], "/")[2]]
		row := accessTable[method+" "+path]
		body := cmp.Or(row.body, "{}")
		switch {
		case row.who == admins, row.who == auditors, path == "/v1/kinds": // These have no team's objects.
		case path == "/v1/audit/chains/{id}":
			equal(t, "the events of its chain", decode[api.AuditPage](outsider.get("/v1/audit/chains/"+w.cluster.ID)).Items, nil)
			attempts++
		case strings.Contains(path, "{id}"):
			theirs := outsider.send(method, strings.ReplaceAll(path, "{id}", id), body).refused(404, "not-found")
			missing := outsider.send(method, strings.ReplaceAll(path, "{id}", "none"), body).refused(404, "not-found")
			equal(t, "the answer to "+path, strings.ReplaceAll(theirs.Detail, id, "none"), missing.Detail)
			attempts++
		case method == "GET":
			lacks(t, string(outsider.get(path).body), "orders", w.cluster.ID)
		}
	}
	equal(t, "refusals on record", len(w.admin.audit("type=access.denied&actor=billing-lead")), attempts)

	for _, path := range []string{"/v1/requests?team=orders", "/v1/requests?cluster=orders", "/v1/enablements?cluster=" + w.cluster.ID, "/v1/audit?request=" + request.ID} {
		contains(t, string(outsider.get(path).body), `"items":[]`)
	}
	for _, reference := range []string{w.cluster.ID, w.cluster.ARN, w.cluster.Name} {
		outsider.post("/v1/requests", api.NewRequest{Cluster: reference, Kind: "karpenter"}).refused(404, "not-found")
	}
	equal(t, "the request", w.reread(request).State, "awaiting_approval")
}

func TestNobodyApprovesTheirOwnRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	request := w.await(decode[api.Request](w.admin.post("/v1/requests", w.body(`{}`))), "awaiting_approval")
	issue := func(maker user, name string) user {
		return user{t, w.server, decode[api.IssuedToken](maker.post("/v1/tokens", api.NewToken{Name: name, Role: "admin", Team: "orders"})).Secret}
	}
	puppet := issue(w.admin, "helper-bot")

	for _, self := range []user{w.admin, w.server.newUser(t, "Platform-Admin", "approver", "orders"), puppet, issue(puppet, "other-bot")} {
		self.post("/v1/requests/"+request.ID+"/approve", api.NewApproval{PlanDigest: request.Plan.Digest}).refused(403, "self-approval")
	}
	equal(t, "refusals on record", len(w.requester.audit("type=access.denied&request="+request.ID)), 4)
	equal(t, "someone else's approval", w.approve(request).State, "queued")
}

func TestTokensExpireAndAreRevoked(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	admin, leaver, contractor := server.newUser(t, "admin", "admin", "platform"), server.newUser(t, "leaver", "viewer", "orders"), server.newUser(t, "contractor", "viewer", "orders")
	equal(t, "an admin's list", len(decode[api.TokenPage](admin.get("/v1/tokens")).Items), 3)
	own := decode[api.TokenPage](leaver.get("/v1/tokens")).Items
	equal(t, "anyone else's list", len(own), 1)

	decode[api.Token](admin.post("/v1/tokens/"+own[0].ID+"/revoke", nil))
	contains(t, leaver.get("/v1/clusters").refused(401, "unauthenticated").Detail, "revoked")
	server.sql(t, "UPDATE tokens SET expires_at = now() WHERE principal_name = 'contractor'")
	contains(t, contractor.get("/v1/clusters").refused(401, "unauthenticated").Detail, "expired")

	server.sql(t, `DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM tokens t WHERE t::text LIKE '%fitout\_%' OR encode(secret_hash, 'escape') LIKE 'fitout%'); END $$`)
}

func TestRegisteringProvesTheWayInAndKeepsSecrets(t *testing.T) {
	t.Parallel()
	const externalID = "a-shared-secret-4711"
	w := newWorld(t)
	w.aws.Cluster(t, "payments")
	trust := fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":%q},"Action":"sts:AssumeRole",
		"Condition":{"StringEquals":{"sts:ExternalId":%q}}}]}`, sandbox.DefaultAccount, externalID)
	role := must(w.aws.IAM.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: new("guarded"), AssumeRolePolicyDocument: &trust}))(t).Role.Arn
	register := func(name string, id *string) answer {
		return w.admin.post("/v1/clusters", api.NewCluster{Name: name, Region: w.aws.Region, Environment: "prod", Team: "orders", RoleARN: role, ExternalID: id})
	}

	contains(t, register("payments", nil).refused(422, "cluster-unreachable").Detail, "sts:AssumeRole", "external id")
	contains(t, register("paymnets", new(externalID)).refused(422, "cluster-unreachable").Detail, "no cluster paymnets")
	registered := register("payments", new(externalID))
	w.cluster = decode[api.Cluster](registered)
	equal(t, "the answer", []any{registered.status, w.cluster.HasExternalID, w.cluster.AccountID}, []any{http.StatusCreated, true, w.aws.ID})
	register("payments", new(externalID)).refused(409, "conflict")
	w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, `{"external_id": "a-wrong-secret"}`).refused(422, "cluster-unreachable")
	w.apply(`{}`)
	user{t, w.server, "fitout_mistyped"}.get("/v1/clusters")

	everything := string(registered.body) + string(w.admin.get("/v1/clusters").body) + asJSON(w.admin.audit("")) + w.server.log.String()
	lacks(t, everything, externalID, "a-wrong-secret", w.admin.token, w.requester.token, "fitout_mistyped")
}

func TestTheHistoryCannotBeChangedUnnoticed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.run(w.await(decode[api.Request](w.requester.post("/v1/requests", api.NewRequest{
		Cluster: "orders", Kind: "karpenter", Reason: new("Frühling 🌱,\n\"3:a,\""),
	})), "awaiting_approval"))
	var chains []string
	for _, event := range w.admin.audit("") {
		chains = append(chains, event.Chain)
	}
	equal(t, "the chains", sets.List(sets.New(chains...)), []string{w.cluster.ID, "global"})
	equal(t, "an untouched history", []int{w.admin.command("audit", "verify").code, w.requester.command("audit", "verify").code}, []int{0, 0})

	for _, statement := range []string{
		"UPDATE audit_events SET actor_name = 'other'", "DELETE FROM audit_events", "TRUNCATE audit_events",
		"SET session_replication_role = replica; DELETE FROM audit_events",
	} {
		contains(t, fmt.Sprint(w.server.trySQL(t, statement)), "append-only")
	}

	// The database's owner can take the trigger off, and the chain then shows what they did.
	w.server.sql(t, "ALTER TABLE audit_events DISABLE TRIGGER USER; UPDATE audit_events SET actor_name = 'other' WHERE type = 'request.approved'")
	contains(t, w.admin.command("audit", "verify").err, "has been changed")
	w.server.sql(t, "DELETE FROM audit_events WHERE type = 'request.approved'")
	contains(t, w.admin.command("audit", "verify").err, "was removed")
}
