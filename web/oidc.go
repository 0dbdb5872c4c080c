package web

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
)

const attemptLifetime = 10 * time.Minute

var providerClient = &http.Client{Timeout: 10 * time.Second}

// provider is discovered at the first sign-in, so that the server starts while it is down.
type provider struct {
	signIn     auth.SignIn
	discovered atomic.Pointer[oidc.Provider]
}

func (p *provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	settings, found := p.signIn.OIDC, p.discovered.Load()
	if found == nil {
		var err error
		if found, err = oidc.NewProvider(oidc.ClientContext(ctx, providerClient), settings.Issuer); err != nil {
			return nil, nil, fmt.Errorf("discovering the identity provider: %w", err)
		}
		p.discovered.Store(found)
	}
	scopes := slices.DeleteFunc(slices.Clone(settings.Scopes), func(scope string) bool { return scope == oidc.ScopeOpenID })
	return found, &oauth2.Config{
		ClientID: settings.ClientID, ClientSecret: settings.ClientSecret, Endpoint: found.Endpoint(),
		RedirectURL: p.signIn.PublicURL + "/auth/callback", Scopes: append([]string{oidc.ScopeOpenID}, scopes...),
	}, nil
}

// attempt ties the provider's answer to the browser that asked for it.
type attempt struct{ state, nonce, verifier, next string }

func (a attempt) encode() string {
	return url.Values{
		"state": {a.state}, "nonce": {a.nonce}, "verifier": {a.verifier}, "next": {base64.RawURLEncoding.EncodeToString([]byte(a.next))},
	}.Encode()
}

// decodeAttempt leaves empty what it cannot read.
func decodeAttempt(cookie string) attempt {
	values, _ := url.ParseQuery(cookie)
	next, _ := base64.RawURLEncoding.DecodeString(values.Get("next"))
	return attempt{state: values.Get("state"), nonce: values.Get("nonce"), verifier: values.Get("verifier"), next: string(next)}
}

var errNoProvider = problem.New(problem.NotFound, "This server has no identity provider.")

func (s *server) goToProvider(w http.ResponseWriter, r *http.Request) error {
	if s.signIn.OIDC == nil {
		return errNoProvider
	}
	begun := attempt{state: rand.Text(), nonce: rand.Text(), verifier: oauth2.GenerateVerifier(), next: localPath(r.Form.Get("next"))}
	_, client, err := s.provider.discover(r.Context())
	if err != nil {
		s.log.WarnContext(r.Context(), "a sign-in could not start", "error", err)
		return s.renderSignIn(w, r, begun.next, errorView{status: http.StatusServiceUnavailable, message: "The identity provider cannot be reached. Try again shortly."})
	}
	s.setCookie(w, attemptCookie, begun.encode(), attemptLifetime)
	return redirect(w, r, client.AuthCodeURL(begun.state, oidc.Nonce(begun.nonce), oauth2.S256ChallengeOption(begun.verifier)))
}

func (s *server) returnFromProvider(w http.ResponseWriter, r *http.Request) error {
	if s.signIn.OIDC == nil {
		return errNoProvider
	}
	begun := decodeAttempt(s.cookie(r, attemptCookie))
	if begun.state == "" || begun.nonce == "" || !hmac.Equal([]byte(begun.state), []byte(r.Form.Get("state"))) {
		return s.renderSignIn(w, r, begun.next, errorView{status: http.StatusBadRequest, message: "The sign-in took too long, or began in another browser or tab. Try again."})
	}
	s.clearCookie(w, attemptCookie)
	person, err := s.provider.identify(r.Context(), r.Form, begun)
	if err != nil && !problem.Is(err) {
		s.log.WarnContext(r.Context(), "a sign-in failed", "error", err)
		err = problem.New(problem.Forbidden, "The identity provider did not vouch for you. Try again; the server's log has the cause.")
	}
	if err != nil {
		return s.renderSignIn(w, r, begun.next, s.problemOf(r, err))
	}
	session, err := s.services.Identity.SignInAs(r.Context(), person)
	if err != nil {
		return s.renderSignIn(w, r, begun.next, s.problemOf(r, err))
	}
	return s.enter(w, r, session, begun.next)
}

// identify trades the code in the provider's answer for an ID token, and verifies that.
func (p *provider) identify(ctx context.Context, answer url.Values, begun attempt) (auth.Identity, error) {
	if answer.Has("error") {
		return auth.Identity{}, fmt.Errorf("the provider answered %.100q: %.300q", answer.Get("error"), answer.Get("error_description"))
	}
	found, client, err := p.discover(ctx)
	if err != nil {
		return auth.Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, providerClient)
	tokens, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(begun.verifier))
	if err != nil {
		return auth.Identity{}, fmt.Errorf("exchanging the code: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, signed)
	if err != nil {
		return auth.Identity{}, fmt.Errorf("verifying the ID token: %w", err)
	} else if token.Nonce != begun.nonce {
		return auth.Identity{}, errors.New("the ID token has another sign-in's nonce")
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return auth.Identity{}, fmt.Errorf("reading the ID token's claims: %w", err)
	}
	return identityFrom(*p.signIn.OIDC, token.Subject, claims)
}

func identityFrom(settings auth.OIDC, subject string, claims map[string]any) (auth.Identity, error) {
	// Some providers send the flag as a string.
	if verified := claims["email_verified"]; settings.NameClaim == "email" && (verified == false || verified == "false") {
		return auth.Identity{}, problem.New(problem.Forbidden, "The identity provider has not verified your email address.")
	}
	person := auth.Identity{Issuer: settings.Issuer, Subject: subject}
	person.Name, _ = claims[settings.NameClaim].(string)
	switch groups := claims[settings.GroupsClaim].(type) {
	case string:
		person.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			if name, isText := group.(string); isText {
				person.Groups = append(person.Groups, name)
			}
		}
	}
	return person, nil
}
