package pipeline

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
)

func TestVerify(t *testing.T) {
	key := lo.Must(rsa.GenerateKey(rand.Reader, 1024)) // A short key is quick to make.
	provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	issuer, stopped := httptest.NewServer(provider), httptest.NewServer(provider)
	defer issuer.Close()
	provider.SetIssuer(issuer.URL)
	stopped.Close()
	token := func(differing claims) string {
		usual := claims{"iss": issuer.URL, "aud": "fitout", "exp": time.Now().Add(time.Hour).Unix(), "repository": "shop/platform", "ref": "refs/heads/main"}
		return oidctest.SignIDToken(key, "key", oidc.RS256, string(lo.Must(json.Marshal(lo.Assign(usual, differing)))))
	}
	verifier := &Verifier{Trusts: []Trust{
		{Name: "main", Issuer: issuer.URL, Audience: "fitout", Claims: map[string]string{"repository": "shop/*", "ref": "refs/heads/main"}},
		{Name: "branches", Issuer: issuer.URL, Audience: "fitout", Claims: map[string]string{"repository": "shop/*"}},
		{Name: "stopped", Issuer: stopped.URL},
	}}
	for name, c := range map[string]struct{ token, wantTrust, wantError string }{
		"the first trust that matches": {token: token(nil), wantTrust: "main"},
		"a later trust":                {token: token(claims{"ref": "refs/heads/fix"}), wantTrust: "branches"},
		"another owner":                {token: token(claims{"repository": "other/platform"}), wantError: "no pipeline in the server's config matches"},
		"another audience":             {token: token(claims{"aud": "other"}), wantError: `with the audience "other"`},
		"another issuer":               {token: token(claims{"iss": issuer.URL + "/other"}), wantError: "has its issuer"},
		"an expired token":             {token: token(claims{"exp": 1}), wantError: "it has expired"},
		"a damaged signature":          {token: token(nil) + "AAAA", wantError: "its signature"},
		"no token":                     {token: "a.b.c", wantError: "not an OIDC token"},
	} {
		t.Run(name, func(t *testing.T) {
			run, err := verifier.Verify(t.Context(), c.token)
			if run.Trust.Name != c.wantTrust || !strings.Contains(fmt.Sprint(err), c.wantError) {
				t.Errorf("got %q, %v", run.Trust.Name, err)
			}
		})
	}
	t.Run("an issuer that is down", func(t *testing.T) {
		if _, err := verifier.Verify(t.Context(), token(claims{"iss": stopped.URL})); !errors.Is(err, ErrIssuerDown) {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheSourceOfARun(t *testing.T) {
	for name, c := range map[string]struct {
		trust              Trust
		token              claims
		repository, runURL string
	}{
		"GitHub": {
			Trust{Provider: GitHub, Issuer: GitHubIssuer}, claims{"repository": "shop/platform", "run_id": "7", "actor": "dev", "actor_id": "4711"},
			"https://github.com/shop/platform", "/actions/runs/7",
		},
		"GitLab": {
			Trust{Provider: GitLab, Issuer: "https://code.example.com/"},
			claims{"project_path": "shop/platform", "pipeline_id": 7.0, "user_login": "dev", "user_id": 4711.0},
			"https://code.example.com/shop/platform", "/-/pipelines/7",
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := auth.Source{
				Type: auth.FromPipeline, Issuer: c.trust.Issuer, Repository: c.repository, RunURL: c.repository + c.runURL, TriggeredBy: "dev", Subject: "4711",
			}
			if got := c.trust.sourceOf(c.token); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
