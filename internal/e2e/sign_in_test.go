package e2e

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/fitout-eks/fitout/api"
)

// signIn goes to the provider and back without a browser. Whether it let the person in shows on the next page.
func (p identityProvider) signIn(t *testing.T, server *fitout, email string, groups ...string) *formVisitor {
	t.Helper()
	visitor := newFormVisitor(user{t: t, server: server})
	p.expect(email, groups...)
	response, err := (&http.Client{Jar: visitor.client.Jar}).Do(must(http.NewRequestWithContext(t.Context(), "GET", server.url+"/auth/start", nil))(t))
	check(t, err)
	check(t, response.Body.Close())
	return visitor
}

var secretOnPage = regexp.MustCompile(`FITOUT_TOKEN=(fitout_\w+)`)

// commandLine makes a personal token.
func (v *formVisitor) commandLine() user {
	v.t.Helper()
	v.sessionCSRF = v.csrfOn("/me")
	found := secretOnPage.FindSubmatch(v.send("POST", "/me/tokens", "expires_in=1h").body)
	if found == nil {
		v.t.Fatal("the page shows no token")
	}
	return user{v.t, v.server, string(found[1])}
}

func TestAPersonsRightsFollowTheirGroups(t *testing.T) {
	t.Parallel()
	provider := startIdentityProvider(t)
	w := identityWorld(t, startServer(t, provider.settings(t)))
	session := provider.signIn(t, w.server, "developer@example.com", "orders-approver", "security-auditor")
	w.requester = session.commandLine()
	contains(t, string(session.send("POST", "/me/tokens", "expires_in=1h").body), "It acts as developer@example.com")
	equal(t, "the answer to too long a life", session.send("POST", "/me/tokens", "expires_in=2d").status, http.StatusUnprocessableEntity)

	request := w.plan(identityIn("shop"))
	equal(t, "the requester", request.Requester.Name, "developer@example.com")
	decode[map[string]any](w.requester.get("/v1/requests/" + request.ID + "/facts"))
	equal(t, "an approval from their session", session.send("POST", "/requests/"+request.ID+"/approve", "plan_digest="+request.Plan.Digest).status, http.StatusForbidden)
	w.server.newUser(t, "Developer@example.com", "approver", "orders").approve(request).refused(403, "self-approval")

	lead := provider.signIn(t, w.server, "lead@example.com", "orders-approver").commandLine()
	decode[api.Runs](w.admin.post("/v1/runs/pause", api.Reason{Reason: "An incident"}))
	w.awaitHeld(decode[api.Request](lead.approve(request)), "An incident")
	equal(t, "a page once they have left the group", provider.signIn(t, w.server, "lead@example.com", "marketing").send("GET", "/", "").status, http.StatusUnauthorized)
	lead.get("/v1/requests/"+request.ID).refused(404, "not-found")
	decode[api.Runs](w.admin.post("/v1/runs/resume", nil))
	contains(t, text(w.await(request, "awaiting_approval").StateDetail), "lead@example.com no longer counts")

	for _, token := range decode[api.TokenPage](w.requester.get("/v1/tokens")).Items {
		if token.Kind == "session" && token.Principal.ID == request.Requester.ID {
			decode[api.Token](w.admin.post("/v1/tokens/"+token.ID+"/revoke", nil))
		}
	}
	contains(t, w.requester.get("/v1/requests").refused(401, "unauthenticated").Detail, "revoked")
}
