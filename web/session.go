package web

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
)

const (
	sessionCookie = "fitout_session"
	// signInCookie stands in for the session in the CSRF token of the sign-in form.
	signInCookie = "fitout_sign_in"
	// attemptCookie keeps a sign-in's secrets while the browser is at the identity provider.
	attemptCookie = "fitout_attempt"

	// These are the hidden fields of every form that posts.
	csrfName    = "csrf"
	pageIDName  = "page_id"
	addressName = "page_address"
)

// visit is what every page knows of the call that it answers.
type visit struct {
	path string
	// address opens the page again. For the answer to a form, it is that of the page which had the form.
	address string
	// posted is set for the answer to a form.
	posted bool
	// pageID tells this showing of the page from any other.
	pageID string
	// caller has no ID until a session is authenticated.
	caller auth.Caller
	csrf   string
}

func newVisit(r *http.Request) *visit {
	v := &visit{path: r.URL.Path, address: r.URL.RequestURI(), posted: r.Method == http.MethodPost, pageID: rand.Text()}
	if page, isStream := strings.CutSuffix(r.URL.Path, "/events"); isStream {
		v.address = page
	} else if v.posted {
		v.address = r.PostForm.Get(addressName)
	}
	v.address = localPath(v.address)
	return v
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit { return ctx.Value(visitKey{}).(*visit) }

// callerOf is who is signed in. In a template, the context is ctx.
func callerOf(ctx context.Context) auth.Caller { return visitOf(ctx).caller }

// authenticate finds the caller by the session's cookie.
func (s *server) authenticate(r *http.Request) error {
	secret := s.cookie(r, sessionCookie)
	caller, err := s.services.Identity.AuthenticateSession(r.Context(), secret)
	if err != nil {
		return err
	}
	visit := visitOf(r.Context())
	visit.caller, visit.csrf = caller, csrfToken(secret)
	return nil
}

// csrfToken is derived from a cookie's secret, so every replica can check it, and a page does not give the secret away.
func csrfToken(secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("csrf"))
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *server) isSecure() bool {
	return strings.HasPrefix(s.signIn.PublicURL, "https://") || s.signIn.PublicURL == "" && s.signIn.ServesTLS
}

// cookieName adds the prefix that keeps a neighbouring subdomain from planting a cookie, which needs HTTPS.
func (s *server) cookieName(name string) string {
	if s.isSecure() {
		return "__Host-" + name
	}
	return name
}

func (s *server) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie with no lifetime lasts until the browser closes.
func (s *server) setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: s.isSecure(), SameSite: http.SameSiteLaxMode,
	})
}

func (s *server) clearCookie(w http.ResponseWriter, name string) {
	s.setCookie(w, name, "", -time.Second)
}
