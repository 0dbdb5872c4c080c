package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
)

func TestSigningInWithAToken(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	viewer, b := server.newUser(t, "orders-viewer", "viewer", "orders"), newBrowser(t, server)

	b.open("/requests?state=failed")
	b.fill("[name=token]", "fitout_wrong")
	equal(t, "the status for a wrong token", b.tryPress("Sign in"), http.StatusUnauthorized)
	b.inspect("sign-in-token")
	b.fill("[name=token]", viewer.token)
	b.press("Sign in")
	equal(t, "the page after signing in", b.path(), "/requests?state=failed")
	equal(t, "the cookies that a script sees", evaluate[string](b, `document.cookie`), "")

	b.press("Inbox")
	contains(t, b.text("body"), "orders-viewer", "Nothing waits for you")
	b.inspect("inbox-empty")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	equal(t, "where the first link takes the keyboard", evaluate[string](b, `document.activeElement.id`), "main")
	// That changes the history, which chromedp would take for the end of the next navigation.
	eventually(t, "the page has marked its new entry", func() bool { return evaluate[bool](b, `location.hash === "#main" && !!history.state`) })
	equal(t, "the status of a page that does not exist", b.tryOpen("/nowhere"), http.StatusNotFound)
	b.inspect("not-found")
	b.press("API")
	b.inspect("docs")
	b.press("POST /v1/requests")
	contains(t, b.text("main"), "Idempotency-Key", `curl "$FITOUT_URL/v1/requests" -X POST`, "application/problem+json")
	b.inspect("docs-route")
	b.press("NewRequest")
	contains(t, b.text("main"), "Up to 2000 characters", "spring sale")
	b.inspect("docs-schema")

	b.fill("[name=csrf]", "another")
	equal(t, "the status of a form with a wrong CSRF token", b.tryPress("Sign out"), http.StatusForbidden)
	b.press("Sign out")
	b.open("/")
	equal(t, "the page after signing out", b.path(), "/sign-in")

	b.open("/sign-in?next=//127.0.0.1/elsewhere")
	equal(t, "where it would lead", evaluate[string](b, `document.querySelector("[name=next]").value`), "/")
	policy := viewer.get("/sign-in").header.Get("Content-Security-Policy")
	contains(t, policy, "default-src 'none'", "frame-ancestors 'none'")
	lacks(t, policy, "unsafe-")
}

func TestSigningInThroughAProvider(t *testing.T) {
	t.Parallel()
	var verifiers atomic.Int32
	provider := startIdentityProvider(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/token") && r.FormValue("code_verifier") != "" {
				verifiers.Add(1)
			}
			next.ServeHTTP(w, r)
		})
	})
	server := startServer(t, provider.settings(t))
	b := newBrowser(t, server)
	b.open("/requests")
	equal(t, "the fields for a token", b.count("[name=token]"), 0)
	b.inspect("sign-in-provider")

	refusal := func(status int) string {
		t.Helper()
		equal(t, "the status", b.tryPress(singleSignOn), status)
		return b.text("[role=alert]")
	}
	provider.expect("outsider@example.com", "marketing")
	contains(t, refusal(http.StatusForbidden), "None of your groups")
	provider.QueueUser(unverifiedUser{&mockoidc.MockUser{Subject: "unverified", Email: "unverified@example.com", Groups: []string{"orders-approver"}}})
	contains(t, refusal(http.StatusForbidden), "not verified")

	provider.expect("approver@example.com", "orders-approver", "marketing")
	b.press(singleSignOn)
	equal(t, "the page after signing in", b.path(), "/requests")
	contains(t, b.text(".account"), "approver@example.com")
	if verifiers.Load() == 0 {
		t.Error("no code was exchanged with a PKCE verifier")
	}
	equal(t, "the status of an answer that nobody asked for", b.tryOpen("/auth/callback?code=a&state=b"), http.StatusBadRequest)

	server.sql(t, "UPDATE tokens SET expires_at = now() WHERE kind = 'session'")
	b.open("/")
	equal(t, "the page once the session has expired", b.path(), "/sign-in")
}

// unverifiedUser says email_verified: false, which a MockUser leaves out.
type unverifiedUser struct{ *mockoidc.MockUser }

func (u unverifiedUser) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	return struct {
		*mockoidc.IDTokenClaims
		Email    string   `json:"email"`
		Verified bool     `json:"email_verified"`
		Groups   []string `json:"groups"`
	}{base, u.Email, false, u.Groups}, nil
}
