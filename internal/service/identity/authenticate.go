package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/auth/pipeline"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// Authenticate finds who holds a token's secret. The route, which must hold no text of the caller's, is for the audit.
// onBehalfOf is the person whom a portal names.
func (s *Service) Authenticate(ctx context.Context, secret, onBehalfOf, route string) (caller auth.Caller, err error) {
	if pipeline.IsToken(secret) {
		caller, err = s.authenticatePipeline(ctx, secret, route)
	} else {
		caller, _, err = s.authenticateToken(ctx, secret, route)
	}
	if err == nil {
		err = s.limit(caller)
	}
	if err != nil || onBehalfOf == "" {
		return caller, err
	}
	return s.actFor(ctx, caller, onBehalfOf, route)
}

func (s *Service) authenticateToken(ctx context.Context, secret, route string) (auth.Caller, store.Token, error) {
	found, err := s.db.Queries.FindToken(ctx, auth.HashSecret(secret), "")
	if errors.Is(err, pgx.ErrNoRows) || err == nil && found.Token.Kind == store.Session {
		return auth.Caller{}, store.Token{}, s.denyUnauthenticated(ctx, secret != "", route)
	} else if err != nil {
		return auth.Caller{}, store.Token{}, fmt.Errorf("looking up the token: %w", err)
	}
	caller, err := s.callerOf(ctx, s.db.Queries, found.Token)
	switch call := (state.Object{Name: route}); {
	case err != nil:
	case found.Revoked:
		err = s.db.Deny(ctx, caller, "call", call, "the token is revoked", problem.New(problem.Unauthenticated, "The token has been revoked."))
	case found.Expired || found.Lapsed:
		err = s.db.Deny(ctx, caller, "call", call, "the token has expired", problem.New(problem.Unauthenticated, "The token has expired."))
	default:
		return caller, found.Token, nil
	}
	return auth.Caller{}, store.Token{}, err
}

func (s *Service) callerOf(ctx context.Context, q *store.Queries, token store.Token) (auth.Caller, error) {
	provider := s.db.Config.SignIn.OIDC
	if provider == nil {
		return s.callerFor(token, nil), nil
	}
	person, err := q.FindIdentity(ctx, provider.Issuer, token.PrincipalID)
	if errors.Is(err, pgx.ErrNoRows) {
		return s.callerFor(token, nil), nil
	} else if err != nil {
		return auth.Caller{}, fmt.Errorf("reading the caller's identity: %w", err)
	}
	return s.callerFor(token, &person), nil
}

// callerFor takes the person who has the token's name at the identity provider, if there is one.
// Their rights are those that the config now maps their latest groups to, and no token of theirs has more.
func (s *Service) callerFor(token store.Token, person *store.Identity) auth.Caller {
	caller := auth.Caller{ID: token.PrincipalID, Name: token.PrincipalName, TokenID: token.ID, Makers: token.Makers, HasProvider: s.db.Config.SignIn.OIDC != nil}
	role := auth.Membership{Team: token.Team, Role: token.Role}
	switch portal, isPortal := s.db.Config.Portal(token.PrincipalName); {
	case token.IdentityID != "":
		if person != nil && person.ID == token.IdentityID {
			caller.Memberships = s.db.Config.SignIn.MembershipsOf(person.Issuer, person.Groups)
		}
	case isPortal: // Whatever role its token has.
		caller.Memberships, caller.Source = portal.Rights(auth.Viewer), &auth.Source{Type: auth.FromPortal, Name: portal.Name, Issuer: portal.Issuer()}
	case person != nil:
		caller.Memberships = role.LimitTo(s.db.Config.SignIn.MembershipsOf(person.Issuer, person.Groups))
	default:
		caller.Memberships = auth.Memberships{role}
	}
	return caller
}

// identities are the people who have signed in with the present identity provider.
func (s *Service) identities(ctx context.Context) ([]store.Identity, error) {
	all, err := s.db.Queries.ListIdentities(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the people who have signed in: %w", err)
	}
	provider := s.db.Config.SignIn.OIDC
	return lo.Filter(all, func(person store.Identity, _ int) bool { return provider != nil && person.Issuer == provider.Issuer }), nil
}

func identityOf(identities []store.Identity, token store.Token) *store.Identity {
	if i := slices.IndexFunc(identities, func(person store.Identity) bool { return person.PrincipalID == token.PrincipalID }); i >= 0 {
		return &identities[i]
	}
	return nil
}
