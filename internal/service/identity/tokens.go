package identity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	defaultTokenLifetime = "90d"
	maxTokenLifetime     = 366 * input.Day
)

// NewToken has passed the schema of that name.
type NewToken struct {
	Name      string
	Role      auth.Role
	Team      string
	ExpiresIn string
}

// CreateToken returns the token, and the only copy of its secret.
func (s *Service) CreateToken(ctx context.Context, caller auth.Caller, params NewToken) (_ Token, secret string, err error) {
	if err := s.db.RequireRole(ctx, caller, "make", state.Object{Name: "a token"}, auth.Admin); err != nil {
		return Token{}, "", err
	}
	made := store.CreateTokenParams{Kind: store.APIToken, Role: params.Role, Team: params.Team, Makers: makersFor(caller)}
	made.MakerID, made.MakerName, made.MadeWith = makerOf(caller)
	if made.Lifetime, err = tokenLifetime(params.ExpiresIn); err != nil {
		return Token{}, "", err
	}
	var token store.Token
	if err := s.db.Update(ctx, caller, func(tx *state.Tx) error {
		names, err := tx.LockNames(ctx)
		if err != nil {
			return err
		}
		names.Team("/team", params.Team)
		if err := names.Err(); err != nil {
			return err
		}
		principal, err := tx.EnsurePrincipal(ctx, state.NewID("prn"), params.Name)
		if err != nil {
			return fmt.Errorf("storing the principal: %w", err)
		} else if err := refuseAnotherPerson(ctx, tx, principal.ID, principal.Name); err != nil {
			return err
		}
		made.PrincipalID, made.PrincipalName = principal.ID, principal.Name
		token, secret, err = issue(ctx, tx, "token.created", made)
		return err
	}); err != nil {
		return Token{}, "", err
	}
	view, err := s.viewToken(ctx, token)
	return view, secret, err
}

func tokenLifetime(expiresIn string) (time.Duration, error) {
	lifetime, err := input.ParseDuration(cmp.Or(expiresIn, defaultTokenLifetime))
	if err != nil || lifetime > maxTokenLifetime {
		return 0, input.Errors{{Pointer: "/expires_in", Detail: "must be a duration such as 12h or 30d, up to 366d"}}
	}
	return lifetime, nil
}

// makersFor are those who may know the secret of a token that the caller makes. The operator, who has the database, counts as nobody.
func makersFor(caller auth.Caller) []string {
	if caller.TokenID == "" {
		return nil
	}
	return append(slices.Clone(caller.Makers), caller.ID)
}

func makerOf(caller auth.Caller) (id, name, tokenID string) {
	if caller.TokenID == "" {
		return "", "", ""
	}
	return caller.ID, caller.Name, caller.TokenID
}

// refuseAnotherPerson keeps an admin from a secret that acts as someone who has signed in or is linked, or who could sign in by that name.
func refuseAnotherPerson(ctx context.Context, tx *state.Tx, principalID, name string) error {
	provider := tx.Config.SignIn.OIDC
	if provider == nil || tx.Actor.TokenID == "" || principalID == tx.Actor.ID {
		return nil
	}
	isPerson, err := tx.IsPerson(ctx, principalID)
	if err != nil {
		return fmt.Errorf("looking for the person of that name: %w", err)
	} else if isPerson || provider.NameClaim == "email" && strings.Contains(name, "@") {
		return problem.New(problem.Forbidden, "%s is a person's name. They can sign in, and make a token for themselves. Give a machine a name of its own.", name)
	}
	return nil
}

func issue(ctx context.Context, tx *state.Tx, event string, params store.CreateTokenParams) (store.Token, string, error) {
	if err := lockTokens(ctx, tx); err != nil {
		return store.Token{}, "", err
	}
	secret := auth.NewSecret()
	params.ID, params.SecretHash = state.NewID("tok"), auth.HashSecret(secret)
	token, err := tx.CreateToken(ctx, params)
	if err != nil {
		return token, "", fmt.Errorf("storing the token: %w", err)
	}
	return token, secret, tx.Audit(ctx, event, audit.Subject{}, tokenDetails(token))
}

// ListTokens gives an admin or an auditor every token and session, and anyone else their own.
func (s *Service) ListTokens(ctx context.Context, caller auth.Caller, paging state.Paging) (state.Page[Token], error) {
	var holder string
	if !caller.SeesAll() {
		holder = caller.ID
	}
	return state.ListPage(paging, holder, func(token Token) int64 { return token.seq }, func(after int64, limit int32) ([]Token, error) {
		tokens, err := s.db.Queries.ListTokens(ctx, after, holder, limit)
		if err != nil {
			return nil, err
		}
		return s.viewTokens(ctx, tokens)
	})
}

func tokenDetails(token store.Token) audit.Details {
	return audit.Details{
		"token": token.ID, "kind": string(token.Kind), "principal": token.PrincipalName, "role": string(token.Role), "team": token.Team,
		"expires_at": token.ExpiresAt.UTC().Format(time.RFC3339),
	}
}

// TokenFilter narrows ListLiveTokens. An empty field passes everything.
type TokenFilter struct {
	// Holder is part of a principal's name.
	Holder, Kind string
	// Own leaves out the tokens of others, which only admins and auditors see at all.
	Own bool
}

// ListLiveTokens gives the tokens and sessions that still work, the newest first.
func (s *Service) ListLiveTokens(ctx context.Context, caller auth.Caller, filter TokenFilter, paging state.Paging) (state.Page[Token], error) {
	var principalID string
	if filter.Own || !caller.SeesAll() {
		principalID = caller.ID
	}
	return state.ListPage(paging, filter, func(token Token) int64 { return token.seq }, func(after int64, limit int32) ([]Token, error) {
		tokens, err := s.db.Queries.ListLiveTokens(ctx, store.ListLiveTokensParams{After: after, RowLimit: limit, PrincipalID: principalID, Holder: filter.Holder, Kind: filter.Kind})
		if err != nil {
			return nil, err
		}
		return s.viewTokens(ctx, tokens)
	})
}
