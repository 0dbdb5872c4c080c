package e2e

import (
	"net/http"
	"testing"

	"github.com/fitout-eks/fitout/api"
)

func TestPagesSayWhereARequestCameFrom(t *testing.T) {
	t.Parallel()
	w, ci := machinesWorld(t, "")
	visitor := newFormVisitor(w.admin)
	visitor.signIn()
	page := func(path, query string) string { return string(visitor.send("GET", path, query).body) }
	decode[api.Identity](w.admin.post("/v1/identities", api.NewIdentity{Principal: "orders-developer", Issuer: ci.URL, Subject: "4711"}))
	repository := ci.URL + "/shop/platform"

	claimed := `"preview": true, "source": {"repository": "https://git.example.com/shop", "commit": "<b>"},`
	preview := page("/requests/"+w.await(w.submitAs(w.requester, claimed, identityIn("shop")), "previewed").ID, "")
	contains(t, preview, "This is a preview", "What it would need", "1 approval from orders", `says it is <a href="https://git.example.com/shop">`, "&lt;b&gt;")
	lacks(t, preview, "decision-form", "Can still approve")

	request := w.await(w.submitAs(ci.run(w, nil), "", identityIn("shop")), "awaiting_approval")
	contains(t, page("/requests/"+request.ID, ""),
		"on behalf of <strong>orders-developer", `href="`+repository+`/commit/abc123"`, `href="`+repository+`/actions/runs/7"`)
	w.run(request)
	contains(t, page("/enablements/"+request.EnablementID, ""), "Managed from", `href="`+repository+`"`)
	contains(t, page("/requests/new", "enablement="+request.EnablementID), "This is managed from", `href="`+repository+`"`)
	contains(t, page("/audit", ""), `value="request.joined"`, `value="request.previewed"`, `value="identity.unlinked"`)
}

func TestAPageOverTheRateLimitSaysWhenToRetry(t *testing.T) {
	t.Parallel()
	server := startServer(t, "calls_per_minute: 5")
	visitor := newFormVisitor(server.newUser(t, "eager", "viewer", "orders"))
	visitor.signIn()
	var over answer
	eventually(t, "the limit", func() bool {
		over = visitor.send("GET", "/fleet", "")
		return over.status == http.StatusTooManyRequests
	})
	if over.header.Get("Retry-After") == "" {
		t.Error("the page has no Retry-After")
	}
}
