package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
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

// TokenView is a token with what it can do now, which is nothing once it has ended.
type TokenView struct {
	store.Token
	Rights   auth.Memberships
	Approves bool
}

// Maker is who answers for it. People make their own sessions, and nobody is named for a token that was made on the database.
func (v TokenView) Maker() (id, name string) {
	if v.Kind != store.APIToken {
		return v.PrincipalID, v.PrincipalName
	}
	return v.MakerID, v.MakerName
}

// StemsFrom is the id of the token or session with which it was made, if any.
func (v TokenView) StemsFrom() string {
	if len(v.Parents) > 0 {
		return v.Parents[len(v.Parents)-1]
	}
	return v.MadeWith
}

func (s *Service) viewTokens(ctx context.Context, tokens []store.Token) ([]TokenView, error) {
	identities, err := s.identities(ctx)
	if err != nil {
		return nil, err
	}
	views := make([]TokenView, len(tokens))
	for i, token := range tokens {
		if views[i].Token = token; token.RevokedAt == nil && !hasExpired(token) {
			caller := s.callerFor(token, identityOf(identities, token))
			views[i].Rights, views[i].Approves = caller.Memberships, caller.Highest().Role.Includes(auth.Approver) && !caller.NeedsPerson()
		}
	}
	return views, nil
}

func (s *Service) viewToken(ctx context.Context, token store.Token) (TokenView, error) {
	views, err := s.viewTokens(ctx, []store.Token{token})
	if err != nil {
		return TokenView{}, err
	}
	return views[0], nil
}

// CreateToken returns the token, and the only copy of its secret.
func (s *Service) CreateToken(ctx context.Context, caller auth.Caller, wish NewToken) (_ TokenView, secret string, err error) {
	if err := s.requireRole(ctx, caller, "make", guarded{name: "a token"}, auth.Admin); err != nil {
		return TokenView{}, "", err
	}
	made := store.CreateTokenParams{Kind: store.APIToken, Role: wish.Role, Team: wish.Team, Makers: makersFor(caller)}
	made.MakerID, made.MakerName, made.MadeWith = makerOf(caller)
	if made.Lifetime, err = tokenLifetime(wish.ExpiresIn); err != nil {
		return TokenView{}, "", err
	}
	var token store.Token
	if err := s.inTxn(ctx, caller, func(t *txn) error {
		spelling, err := t.spelling(ctx)
		if err != nil {
			return err
		} else if spelling.team("/team", wish.Team); len(spelling.faults) > 0 {
			return spelling.faults
		}
		principal, err := t.EnsurePrincipal(ctx, newID("prn"), wish.Name)
		if err != nil {
			return fmt.Errorf("storing the principal: %w", err)
		} else if err := t.refuseAnotherPerson(ctx, principal.ID, principal.Name); err != nil {
			return err
		}
		made.PrincipalID, made.PrincipalName = principal.ID, principal.Name
		token, secret, err = t.issue(ctx, "token.created", made)
		return err
	}); err != nil {
		return TokenView{}, "", err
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
func (t *txn) refuseAnotherPerson(ctx context.Context, principalID, name string) error {
	provider := t.service.config.SignIn.OIDC
	if provider == nil || t.actor.TokenID == "" || principalID == t.actor.ID {
		return nil
	}
	isPerson, err := t.IsPerson(ctx, principalID)
	if err != nil {
		return fmt.Errorf("looking for the person of that name: %w", err)
	} else if isPerson || provider.NameClaim == "email" && strings.Contains(name, "@") {
		return Refuse(Forbidden, "%s is a person's name. They can sign in, and make a token for themselves. Give a machine a name of its own.", name)
	}
	return nil
}

func (t *txn) issue(ctx context.Context, event string, wish store.CreateTokenParams) (store.Token, string, error) {
	if err := t.lockTokens(ctx); err != nil {
		return store.Token{}, "", err
	}
	secret := auth.NewSecret()
	wish.ID, wish.SecretHash = newID("tok"), auth.HashSecret(secret)
	token, err := t.CreateToken(ctx, wish)
	if err != nil {
		return token, "", fmt.Errorf("storing the token: %w", err)
	}
	return token, secret, t.audit(ctx, event, audit.Subject{}, tokenDetails(token))
}

// ListTokens gives an admin or an auditor every token and session, and anyone else their own.
func (s *Service) ListTokens(ctx context.Context, caller auth.Caller, paging Paging) (Page[TokenView], error) {
	var holder string
	if !caller.SeesAll() {
		holder = caller.ID
	}
	return listPage(paging, holder, func(token TokenView) int64 { return token.Seq }, func(after int64, limit int32) ([]TokenView, error) {
		tokens, err := s.queries.ListTokens(ctx, after, holder, limit)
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
func (s *Service) ListLiveTokens(ctx context.Context, caller auth.Caller, filter TokenFilter, paging Paging) (Page[TokenView], error) {
	var principalID string
	if filter.Own || !caller.SeesAll() {
		principalID = caller.ID
	}
	return listPage(paging, filter, func(token TokenView) int64 { return token.Seq }, func(after int64, limit int32) ([]TokenView, error) {
		tokens, err := s.queries.ListLiveTokens(ctx, store.ListLiveTokensParams{After: after, RowLimit: limit, PrincipalID: principalID, Holder: filter.Holder, Kind: filter.Kind})
		if err != nil {
			return nil, err
		}
		return s.viewTokens(ctx, tokens)
	})
}
