package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const maxPersonalLifetime = input.Day

// SignInWithToken starts a session with a token's rights, which ends no later than the token does.
// Where there is an identity provider, people sign in through that.
func (s *Service) SignInWithToken(ctx context.Context, tokenSecret string) (session store.Token, secret string, err error) {
	if s.config.SignIn.OIDC != nil {
		return session, "", Refuse(Forbidden, "Sign in through the identity provider.")
	}
	caller, token, err := s.authenticate(ctx, tokenSecret, "the sign-in page")
	if err != nil {
		return session, "", err
	}
	if token.Kind != store.APIToken { // Or a session and its tokens could renew each other for ever.
		return session, "", Refuse(Forbidden, "A token for the command line cannot start a session.")
	}
	err = s.inTxn(ctx, caller, func(t *txn) error {
		session, secret, err = t.issue(ctx, "session.started", derived(token, store.Session, min(s.config.SignIn.SessionLifetime, time.Until(token.ExpiresAt))))
		return err
	})
	return session, secret, err
}

// SignInAs starts a session for someone whom the identity provider has vouched for. Their groups are stored even if they
// give no role any more, so that their other sessions and their approvals lose their rights too.
func (s *Service) SignInAs(ctx context.Context, person auth.Identity) (session store.Token, secret string, err error) {
	if person.Subject == "" || !input.IsText(person.Subject) || len(input.Schema("PrincipalName").Validate(person.Name)) > 0 {
		return session, "", Refuse(Forbidden, "The identity provider gave no usable name. Ask the operator to check sign_in.oidc.name_claim.")
	}
	if _, isPortal := s.config.Portal(person.Name); isPortal {
		return session, "", Refuse(Forbidden, "The name %s is a portal's, and nobody can sign in with it.", person.Name)
	}
	caller := auth.Caller{Memberships: s.config.SignIn.MembershipsOf(person.Issuer, person.Groups)}
	err = s.inTxn(ctx, auth.Stranger, func(t *txn) error {
		if err := t.lockTokens(ctx); err != nil { // Before the identity's row, as in a revocation.
			return err
		}
		identity, err := t.link(ctx, person)
		if err != nil {
			return err
		}
		caller.ID, caller.Name = identity.PrincipalID, identity.PrincipalName
		if t.actor = caller; len(caller.Memberships) == 0 {
			return nil
		}
		session, secret, err = t.issue(ctx, "session.started", store.CreateTokenParams{
			Kind: store.Session, PrincipalID: caller.ID, PrincipalName: caller.Name, IdentityID: identity.ID,
			Role: caller.Highest().Role, Team: caller.Highest().Team, Lifetime: s.config.SignIn.SessionLifetime,
		})
		return err
	})
	if err == nil && secret == "" {
		err = s.deny(ctx, caller, "sign in", guarded{name: "to the UI"}, "none of their groups has a role", Refuse(Forbidden, "None of your groups has a role in Fitout. Ask the platform team."))
	}
	return session, secret, err
}

// link finds an identity by its subject. A new one joins the principal of its name, so that nobody is two people,
// unless that is already another subject's.
func (t *txn) link(ctx context.Context, person auth.Identity) (store.Identity, error) {
	if err := t.LockName(ctx, "identities of "+person.Issuer); err != nil {
		return store.Identity{}, fmt.Errorf("locking the identities: %w", err)
	}
	groups := slices.DeleteFunc(append([]string{}, person.Groups...), func(group string) bool { return !input.IsText(group) })
	identity, err := t.UpdateIdentity(ctx, person.Issuer, person.Subject, groups)
	if errors.Is(err, pgx.ErrNoRows) {
		var principal store.Principal
		if principal, err = t.EnsurePrincipal(ctx, newID("prn"), person.Name); err != nil {
			return identity, fmt.Errorf("storing the principal: %w", err)
		}
		identity, err = t.CreateIdentity(ctx, store.CreateIdentityParams{
			ID: newID("idn"), Issuer: person.Issuer, Subject: person.Subject, PrincipalID: principal.ID, PrincipalName: principal.Name, Groups: groups,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return identity, Refuse(Forbidden, "Another account of the identity provider has signed in as %s before.", person.Name)
		}
	}
	if err != nil {
		return identity, fmt.Errorf("storing the identity: %w", err)
	}
	return identity, nil
}

// AuthenticateSession finds who holds a session's secret. One that has ended is ordinary, and is not audited.
func (s *Service) AuthenticateSession(ctx context.Context, secret string) (auth.Caller, error) {
	found, err := s.queries.FindToken(ctx, auth.HashSecret(secret), "")
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return auth.Caller{}, fmt.Errorf("looking up the session: %w", err)
	}
	if found.Token.Kind != store.Session || found.Revoked || found.Expired || found.Lapsed {
		return auth.Caller{}, Refuse(Unauthenticated, "Sign in to go on.")
	}
	caller, err := s.callerOf(ctx, s.queries, found.Token)
	if err == nil {
		err = s.limit(caller)
	}
	return caller, err
}

// SignOut ends the caller's session. Unlike a revocation, that leaves its approvals and its tokens standing.
func (s *Service) SignOut(ctx context.Context, caller auth.Caller) error {
	return s.inTxn(ctx, caller, func(t *txn) error {
		if err := t.EndSession(ctx, caller.TokenID); err != nil {
			return fmt.Errorf("ending the session: %w", err)
		}
		return t.audit(ctx, "session.ended", audit.Subject{}, audit.Details{"token": caller.TokenID})
	})
}

// CreatePersonalToken gives someone who is signed in a token for the command line, which acts as they do.
func (s *Service) CreatePersonalToken(ctx context.Context, caller auth.Caller, expiresIn string) (token store.Token, secret string, err error) {
	lifetime, err := input.ParseDuration(expiresIn)
	if err != nil || lifetime > maxPersonalLifetime {
		return token, "", input.Errors{{Pointer: "/expires_in", Detail: "must be a duration such as 30m or 8h, up to 24h"}}
	}
	err = s.inTxn(ctx, caller, func(t *txn) error {
		session, err := t.GetToken(ctx, caller.TokenID)
		if err != nil {
			return fmt.Errorf("reading the session: %w", err)
		} else if session.Kind != store.Session {
			return Refuse(Forbidden, "Sign in to make a token for the command line.")
		}
		token, secret, err = t.issue(ctx, "token.created", derived(session, store.PersonalToken, lifetime))
		return err
	})
	return token, secret, err
}

// derived acts as its parent does, and is revoked with it.
func derived(parent store.Token, kind store.TokenKind, lifetime time.Duration) store.CreateTokenParams {
	return store.CreateTokenParams{
		Kind: kind, PrincipalID: parent.PrincipalID, PrincipalName: parent.PrincipalName, IdentityID: parent.IdentityID, Role: parent.Role, Team: parent.Team,
		Makers: parent.Makers, Parents: append(slices.Clone(parent.Parents), parent.ID), Lifetime: lifetime,
	}
}
