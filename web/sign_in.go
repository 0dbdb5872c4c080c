package web

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/fitout-eks/fitout/internal/service/identity"
)

// A longer address would not fit the cookie that keeps it during a sign-in.
const maxReturnPath = 2000

// localPath is the address if it stays on this site, and else the inbox's.
// Browsers read a backslash as a slash, and skip tabs and line breaks.
func localPath(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || len(address) > maxReturnPath ||
		strings.ContainsFunc(address, func(c rune) bool { return c == '\\' || unicode.IsControl(c) }) {
		return "/"
	}
	return address
}

// sendToSignIn remembers the page that was opened, or the one whose form was sent.
func sendToSignIn(w http.ResponseWriter, r *http.Request) {
	visit := visitOf(r.Context())
	to := withNext("/sign-in", visit.address)
	switch {
	case visit.path == "/sign-out":
		to = "/sign-in"
	case visit.posted:
		to = "/sign-in?" + url.Values{"next": {visit.address}, unsentParameter: {"on"}}.Encode()
	}
	http.Redirect(w, r, to, http.StatusSeeOther)
}

// unsentParameter has the sign-in page say that a form was not taken.
const unsentParameter = "unsent"

func withNext(path, next string) string {
	if next = localPath(next); next == "/" {
		return path
	}
	return path + "?" + url.Values{"next": {next}}.Encode()
}

func (s *server) showSignIn(w http.ResponseWriter, r *http.Request) error {
	shown := errorView{status: http.StatusOK}
	if r.Form.Has(unsentParameter) {
		shown.message = "Your session had ended, so nothing was saved or sent. Sign in to go back to the form."
	}
	return s.renderSignIn(w, r, r.Form.Get("next"), shown)
}

func (s *server) renderSignIn(w http.ResponseWriter, r *http.Request, next string, refused errorView) error {
	secret := s.cookie(r, signInCookie)
	if secret == "" {
		secret = rand.Text()
		s.setCookie(w, signInCookie, secret, 0)
	}
	visitOf(r.Context()).csrf = csrfToken(secret)
	return s.render(w, r, refused.status, "Sign in", signInPage(s.signIn.OIDC != nil, localPath(next), refused.message))
}

func (s *server) signInWithToken(w http.ResponseWriter, r *http.Request) error {
	next := r.PostForm.Get("next")
	token := strings.TrimSpace(r.PostForm.Get("token"))
	if token == "" {
		return s.renderSignIn(w, r, next, errorView{status: http.StatusUnauthorized, message: "Paste a token."})
	}
	session, err := s.services.Identity.SignInWithToken(r.Context(), token)
	if err != nil {
		return s.renderSignIn(w, r, next, s.problemOf(r, err))
	}
	return s.enter(w, r, session, next)
}

func (s *server) enter(w http.ResponseWriter, r *http.Request, session identity.Issued, next string) error {
	s.setCookie(w, sessionCookie, session.Secret, time.Until(session.ExpiresAt))
	return redirect(w, r, localPath(next))
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := s.services.Identity.SignOut(r.Context(), callerOf(r.Context())); err != nil {
		return err
	}
	s.clearCookie(w, sessionCookie)
	return redirect(w, r, "/sign-in")
}
