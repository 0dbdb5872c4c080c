package identity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// GetToken is for those who could revoke it.
func (s *Service) GetToken(ctx context.Context, caller auth.Caller, id string) (Token, error) {
	token, err := s.openToken(ctx, caller, id, "revoke", func(token store.Token) bool { return token.PrincipalID == caller.ID })
	if err != nil {
		return Token{}, err
	}
	return s.viewToken(ctx, token)
}

// TakeOverToken has an API token stem from the caller, so that it outlives its maker's revocation.
func (s *Service) TakeOverToken(ctx context.Context, caller auth.Caller, id string) (Token, error) {
	if _, err := s.openToken(ctx, caller, id, "take over", func(store.Token) bool { return false }); err != nil {
		return Token{}, err
	}
	return s.editToken(ctx, caller, id, "token.taken_over", func(tx *state.Tx, token *store.Token) error { return takeOver(ctx, tx, token) })
}

// takeOver refuses a caller who stems from the token. The two would stem from each other, and from nothing that could be revoked.
func takeOver(ctx context.Context, tx *state.Tx, token *store.Token) error {
	lineage, err := tx.ListLineage(ctx, token.ID, "")
	if err != nil {
		return fmt.Errorf("listing what stems from the token: %w", err)
	}
	if slices.ContainsFunc(lineage, func(other store.Token) bool { return other.ID == tx.Actor.TokenID }) {
		return problem.New(problem.Conflict, "You are using that token, or one that stems from it. Ask another admin, or take it over on the database.")
	}
	token.MakerID, token.MakerName, token.MadeWith = makerOf(tx.Actor)
	return nil
}

// RotateToken returns an API token with the only copy of its new secret. An empty expiresIn keeps its end.
func (s *Service) RotateToken(ctx context.Context, caller auth.Caller, id, expiresIn string) (_ Token, secret string, err error) {
	// A token that could put off its own end would have none.
	isSelf := func(token store.Token) bool { return token.ID == caller.TokenID && expiresIn == "" }
	if _, err := s.openToken(ctx, caller, id, "rotate", isSelf); err != nil {
		return Token{}, "", err
	}
	lifetime, err := tokenLifetime(expiresIn)
	if err != nil {
		return Token{}, "", err
	}
	secret = auth.NewSecret()
	view, err := s.editToken(ctx, caller, id, "token.rotated", func(tx *state.Tx, token *store.Token) error {
		token.SecretHash = auth.HashSecret(secret)
		if expiresIn != "" {
			token.ExpiresAt = time.Now().Add(lifetime)
		}
		if token.ID == caller.TokenID || caller.TokenID == "" {
			return nil
		}
		// Whoever is given the secret could act as the token, just as if they had made it.
		if err := refuseAnotherPerson(ctx, tx, token.PrincipalID, token.PrincipalName); err != nil {
			return err
		}
		if caller.HasProvider && len(token.Makers) == 0 && token.Role.Includes(auth.Approver) {
			return problem.New(problem.Conflict, "That token was made on the database, and would no longer approve. Rotate it there, or with itself.")
		}
		token.Makers = append(token.Makers, makersFor(caller)...)
		return takeOver(ctx, tx, token)
	})
	return view, secret, err
}

func (s *Service) editToken(ctx context.Context, caller auth.Caller, id, event string, edit func(*state.Tx, *store.Token) error) (Token, error) {
	var token store.Token
	if err := s.db.Update(ctx, caller, func(tx *state.Tx) (err error) {
		if err := lockTokens(ctx, tx); err != nil {
			return err
		}
		if token, err = tx.GetToken(ctx, id); err != nil {
			return state.LookupError("token "+id, err)
		} else if token.Kind != store.APIToken || token.RevokedAt != nil || hasExpired(token) {
			return problem.New(problem.Conflict, "That is for API tokens that still work. Make a new one.")
		}
		if err := edit(tx, &token); err != nil {
			return err
		}
		if err := tx.SaveToken(ctx, store.SaveTokenParams{
			ID: id, SecretHash: token.SecretHash, Makers: token.Makers, MakerID: token.MakerID, MakerName: token.MakerName, MadeWith: token.MadeWith, ExpiresAt: token.ExpiresAt,
		}); err != nil {
			return fmt.Errorf("saving the token: %w", err)
		}
		return tx.Audit(ctx, event, audit.Subject{}, tokenDetails(token))
	}); err != nil {
		return Token{}, err
	}
	return s.viewToken(ctx, token)
}

// openToken is for admins, and for a caller whose own the token is.
func (s *Service) openToken(ctx context.Context, caller auth.Caller, id, verb string, isOwn func(store.Token) bool) (store.Token, error) {
	object := state.Object{Name: "token " + id}
	token, err := s.db.Queries.GetToken(ctx, id)
	switch {
	case err != nil:
		return token, state.LookupError(object.Name, err)
	case isOwn(token):
		return token, nil
	case token.PrincipalID == caller.ID:
		return token, s.db.RequireRole(ctx, caller, verb, object, auth.Admin)
	}
	return token, s.db.Authorize(ctx, caller, verb, object, auth.Admin)
}

func hasExpired(token store.Token) bool { return !token.ExpiresAt.After(time.Now()) }
