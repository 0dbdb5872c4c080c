package identity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Revocation has passed the schema NewRevocation.
type Revocation struct {
	TokenID, Principal string
	Preview            bool
}

// Revoke ends a token, or all that a principal holds and has made, with every token and session that stems from those.
// It gives the ones that still worked, the oldest first.
func (s *Service) Revoke(ctx context.Context, caller auth.Caller, params Revocation) ([]Token, error) {
	principalID, err := s.authorizeRevocation(ctx, caller, params)
	if err != nil {
		return nil, err
	}
	var ended []store.Token
	if err := s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if err := lockTokens(ctx, tx); err != nil {
			return err
		}
		lineage, err := tx.ListLineage(ctx, params.TokenID, principalID)
		if err != nil {
			return fmt.Errorf("listing what stems from it: %w", err)
		}
		ended = slices.DeleteFunc(lineage, func(token store.Token) bool { return token.RevokedAt != nil })
		isAnothers := func(token store.Token) bool { return token.PrincipalID != caller.ID && !hasExpired(token) }
		if !caller.IsAdmin() && slices.ContainsFunc(ended, isAnothers) {
			return problem.New(problem.Forbidden, "That would also end tokens that were made for others, which needs the role admin.")
		} else if params.Preview {
			return nil
		}
		return revoke(ctx, tx, params, principalID, ended)
	}); err != nil {
		return nil, err
	}
	return s.viewTokens(ctx, slices.DeleteFunc(ended, hasExpired))
}

func (s *Service) authorizeRevocation(ctx context.Context, caller auth.Caller, params Revocation) (principalID string, err error) {
	if (params.TokenID == "") == (params.Principal == "") {
		return "", input.Errors{{Detail: "must have either token or principal"}}
	}
	if params.TokenID != "" {
		_, err := s.GetToken(ctx, caller, params.TokenID)
		return "", err
	}
	object := "principal " + params.Principal
	principal, err := s.db.Queries.FindPrincipal(ctx, params.Principal)
	if err != nil {
		return "", state.LookupError(object, err)
	} else if principal.ID == caller.ID {
		return principal.ID, nil
	}
	return principal.ID, s.db.Authorize(ctx, caller, "revoke", state.Object{Name: object}, auth.Admin)
}

// revoke takes in those that have expired, since an approval may rest on one.
func revoke(ctx context.Context, tx *state.Tx, params Revocation, principalID string, tokens []store.Token) error {
	now, ids := time.Now(), make([]string, len(tokens))
	for i, token := range tokens {
		ids[i], tokens[i].RevokedAt = token.ID, &now
		if hasExpired(token) && token.ID != params.TokenID {
			continue
		}
		details := tokenDetails(token)
		details["with_principal"] = params.Principal
		if token.ID != params.TokenID {
			details["with_token"] = params.TokenID
		}
		if err := tx.Audit(ctx, "token.revoked", audit.Subject{}, details); err != nil {
			return err
		}
	}
	if err := tx.RevokeTokens(ctx, now, ids); err != nil {
		return fmt.Errorf("revoking the tokens: %w", err)
	} else if principalID == "" {
		return nil
	}
	// They have no rights until the identity provider vouches for them again.
	if err := tx.ForgetGroups(ctx, principalID); err != nil {
		return fmt.Errorf("forgetting the person's groups: %w", err)
	}
	return tx.Audit(ctx, "principal.revoked", audit.Subject{}, audit.Details{"principal": params.Principal})
}

// RevokeToken gives the token, and the others that have ended with it.
func (s *Service) RevokeToken(ctx context.Context, caller auth.Caller, id string) (Token, []Token, error) {
	ended, err := s.Revoke(ctx, caller, Revocation{TokenID: id})
	if err != nil {
		return Token{}, nil, err
	}
	token, err := s.GetToken(ctx, caller, id)
	return token, slices.DeleteFunc(ended, func(other Token) bool { return other.ID == id }), err
}

// lockTokens orders a revocation and the making of a token, so that none is made by a token that has just been revoked.
func lockTokens(ctx context.Context, tx *state.Tx) error {
	if err := tx.LockName(ctx, "tokens"); err != nil {
		return fmt.Errorf("locking the tokens: %w", err)
	} else if tx.Actor.TokenID == "" {
		return nil
	}
	found, err := tx.FindToken(ctx, nil, tx.Actor.TokenID)
	if err != nil {
		return fmt.Errorf("reading the caller's token: %w", err)
	} else if found.Revoked {
		return problem.New(problem.Unauthenticated, "The token has been revoked.")
	}
	return nil
}
