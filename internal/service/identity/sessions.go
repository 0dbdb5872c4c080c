package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const maxPersonalLifetime = input.Day

// SignInWithToken starts a session with a token's rights, which ends no later than the token does.
// Where there is an identity provider, people sign in through that.
func (s *Service) SignInWithToken(ctx context.Context, tokenSecret string) (session Issued, err error) {
	if s.db.Config.SignIn.OIDC != nil {
		return session, problem.New(problem.Forbidden, "Sign in through the identity provider.")
	}
	caller, token, err := s.authenticateToken(ctx, tokenSecret, "the sign-in page")
	if err != nil {
		return session, err
	}
	if token.Kind != store.APIToken { // Or a session and its tokens could renew each other for ever.
		return session, problem.New(problem.Forbidden, "A token for the command line cannot start a session.")
	}
	err = s.db.Update(ctx, caller, func(tx *state.Tx) error {
		session, err = issueShort(ctx, tx, "session.started", childToken(token, store.Session, min(s.db.Config.SignIn.SessionLifetime, time.Until(token.ExpiresAt))))
		return err
	})
	return session, err
}

// SignInAs starts a session for someone whom the identity provider has vouched for. Their groups are stored even if they
// give no role any more, so that their other sessions and their approvals lose their rights too.
func (s *Service) SignInAs(ctx context.Context, person auth.Identity) (session Issued, err error) {
	if person.Subject == "" || !input.IsText(person.Subject) || len(input.Schema("PrincipalName").Validate(person.Name)) > 0 {
		return session, problem.New(problem.Forbidden, "The identity provider gave no usable name. Ask the operator to check sign_in.oidc.name_claim.")
	}
	if _, isPortal := s.db.Config.Portal(person.Name); isPortal {
		return session, problem.New(problem.Forbidden, "The name %s is a portal's, and nobody can sign in with it.", person.Name)
	}
	caller := auth.Caller{Memberships: s.db.Config.SignIn.MembershipsOf(person.Issuer, person.Groups)}
	err = s.db.Update(ctx, auth.Anonymous, func(tx *state.Tx) error {
		if err := lockTokens(ctx, tx); err != nil { // Before the identity's row, as in a revocation.
			return err
		}
		identity, err := linkIdentity(ctx, tx, person)
		if err != nil {
			return err
		}
		caller.ID, caller.Name = identity.PrincipalID, identity.PrincipalName
		tx.Actor = caller
		if len(caller.Memberships) == 0 {
			return nil
		}
		session, err = issueShort(ctx, tx, "session.started", store.CreateTokenParams{
			Kind: store.Session, PrincipalID: caller.ID, PrincipalName: caller.Name, IdentityID: identity.ID,
			Role: caller.Highest().Role, Team: caller.Highest().Team, Lifetime: s.db.Config.SignIn.SessionLifetime,
		})
		return err
	})
	if err == nil && session.Secret == "" {
		err = s.db.Deny(ctx, caller, "sign in", state.Object{Name: "to the UI"}, "none of their groups has a role", problem.New(problem.Forbidden, "None of your groups has a role in Fitout. Ask the platform team."))
	}
	return session, err
}

// linkIdentity finds an identity by its subject. A new one joins the principal of its name, so that nobody is two people,
// unless that is already another subject's.
func linkIdentity(ctx context.Context, tx *state.Tx, person auth.Identity) (store.Identity, error) {
	if err := tx.LockName(ctx, "identities of "+person.Issuer); err != nil {
		return store.Identity{}, fmt.Errorf("locking the identities: %w", err)
	}
	groups := slices.DeleteFunc(append([]string{}, person.Groups...), func(group string) bool { return !input.IsText(group) })
	identity, err := tx.UpdateIdentity(ctx, person.Issuer, person.Subject, groups)
	if errors.Is(err, pgx.ErrNoRows) {
		var principal store.Principal
		if principal, err = tx.EnsurePrincipal(ctx, state.NewID("prn"), person.Name); err != nil {
			return identity, fmt.Errorf("storing the principal: %w", err)
		}
		identity, err = tx.CreateIdentity(ctx, store.CreateIdentityParams{
			ID: state.NewID("idn"), Issuer: person.Issuer, Subject: person.Subject, PrincipalID: principal.ID, PrincipalName: principal.Name, Groups: groups,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return identity, problem.New(problem.Forbidden, "Another account of the identity provider has signed in as %s before.", person.Name)
		}
	}
	if err != nil {
		return identity, fmt.Errorf("storing the identity: %w", err)
	}
	return identity, nil
}

// AuthenticateSession finds who holds a session's secret. One that has ended is ordinary, and is not audited.
func (s *Service) AuthenticateSession(ctx context.Context, secret string) (auth.Caller, error) {
	found, err := s.db.Queries.FindToken(ctx, auth.HashSecret(secret), "")
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return auth.Caller{}, fmt.Errorf("looking up the session: %w", err)
	}
	if found.Token.Kind != store.Session || found.Revoked || found.Expired || found.Lapsed {
		return auth.Caller{}, problem.New(problem.Unauthenticated, "Sign in to go on.")
	}
	caller, err := s.callerOf(ctx, s.db.Queries, found.Token)
	if err == nil {
		err = s.limit(caller)
	}
	return caller, err
}

// SignOut ends the caller's session. Unlike a revocation, that leaves its approvals and its tokens standing.
func (s *Service) SignOut(ctx context.Context, caller auth.Caller) error {
	return s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if err := tx.EndSession(ctx, caller.TokenID); err != nil {
			return fmt.Errorf("ending the session: %w", err)
		}
		return tx.Audit(ctx, "session.ended", audit.Subject{}, audit.Details{"token": caller.TokenID})
	})
}

// CreatePersonalToken gives someone who is signed in a token for the command line, which acts as they do.
func (s *Service) CreatePersonalToken(ctx context.Context, caller auth.Caller, expiresIn string) (token Issued, err error) {
	lifetime, err := input.ParseDuration(expiresIn)
	if err != nil || lifetime > maxPersonalLifetime {
		return token, input.Errors{{Pointer: "/expires_in", Detail: "must be a duration such as 30m or 8h, up to 24h"}}
	}
	err = s.db.Update(ctx, caller, func(tx *state.Tx) error {
		session, err := tx.GetToken(ctx, caller.TokenID)
		if err != nil {
			return fmt.Errorf("reading the session: %w", err)
		} else if session.Kind != store.Session {
			return problem.New(problem.Forbidden, "Sign in to make a token for the command line.")
		}
		token, err = issueShort(ctx, tx, "token.created", childToken(session, store.PersonalToken, lifetime))
		return err
	})
	return token, err
}

// childToken acts as its parent does, and is revoked with it.
func childToken(parent store.Token, kind store.TokenKind, lifetime time.Duration) store.CreateTokenParams {
	return store.CreateTokenParams{
		Kind: kind, PrincipalID: parent.PrincipalID, PrincipalName: parent.PrincipalName, IdentityID: parent.IdentityID, Role: parent.Role, Team: parent.Team,
		Makers: parent.Makers, Parents: append(slices.Clone(parent.Parents), parent.ID), Lifetime: lifetime,
	}
}

// issueShort makes a session or a personal token.
func issueShort(ctx context.Context, tx *state.Tx, event string, params store.CreateTokenParams) (Issued, error) {
	token, secret, err := issue(ctx, tx, event, params)
	return Issued{ID: token.ID, Secret: secret, ExpiresAt: token.ExpiresAt}, err
}
