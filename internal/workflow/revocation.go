package workflow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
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
func (s *Service) Revoke(ctx context.Context, caller auth.Caller, wish Revocation) ([]TokenView, error) {
	principalID, err := s.admitRevocation(ctx, caller, wish)
	if err != nil {
		return nil, err
	}
	var ended []store.Token
	if err := s.inTxn(ctx, caller, func(t *txn) error {
		if err := t.lockTokens(ctx); err != nil {
			return err
		}
		lineage, err := t.ListLineage(ctx, wish.TokenID, principalID)
		if err != nil {
			return fmt.Errorf("listing what stems from it: %w", err)
		}
		ended = slices.DeleteFunc(lineage, func(token store.Token) bool { return token.RevokedAt != nil })
		isAnothers := func(token store.Token) bool { return token.PrincipalID != caller.ID && !hasExpired(token) }
		if !caller.IsAdmin() && slices.ContainsFunc(ended, isAnothers) {
			return Refuse(Forbidden, "That would also end tokens that were made for others, which needs the role admin.")
		} else if wish.Preview {
			return nil
		}
		return t.revoke(ctx, wish, principalID, ended)
	}); err != nil {
		return nil, err
	}
	return s.viewTokens(ctx, slices.DeleteFunc(ended, hasExpired))
}

func (s *Service) admitRevocation(ctx context.Context, caller auth.Caller, wish Revocation) (principalID string, err error) {
	if (wish.TokenID == "") == (wish.Principal == "") {
		return "", input.Errors{{Detail: "must have either token or principal"}}
	}
	if wish.TokenID != "" {
		_, err := s.GetToken(ctx, caller, wish.TokenID)
		return "", err
	}
	object := "principal " + wish.Principal
	principal, err := s.queries.FindPrincipal(ctx, wish.Principal)
	if err != nil {
		return "", lookupError(object, err)
	} else if principal.ID == caller.ID {
		return principal.ID, nil
	}
	return principal.ID, s.authorize(ctx, caller, "revoke", guarded{name: object}, auth.Admin)
}

// revoke takes in those that have expired, since an approval may rest on one.
func (t *txn) revoke(ctx context.Context, wish Revocation, principalID string, tokens []store.Token) error {
	now, ids := time.Now(), make([]string, len(tokens))
	for i, token := range tokens {
		ids[i], tokens[i].RevokedAt = token.ID, &now
		if hasExpired(token) && token.ID != wish.TokenID {
			continue
		}
		details := tokenDetails(token)
		if details["with_principal"] = wish.Principal; token.ID != wish.TokenID {
			details["with_token"] = wish.TokenID
		}
		if err := t.audit(ctx, "token.revoked", audit.Subject{}, details); err != nil {
			return err
		}
	}
	if err := t.RevokeTokens(ctx, now, ids); err != nil {
		return fmt.Errorf("revoking the tokens: %w", err)
	} else if principalID == "" {
		return nil
	}
	// They have no rights until the identity provider vouches for them again.
	if err := t.ForgetGroups(ctx, principalID); err != nil {
		return fmt.Errorf("forgetting the person's groups: %w", err)
	}
	return t.audit(ctx, "principal.revoked", audit.Subject{}, audit.Details{"principal": wish.Principal})
}

// GetToken is for those who could revoke it.
func (s *Service) GetToken(ctx context.Context, caller auth.Caller, id string) (TokenView, error) {
	token, err := s.openToken(ctx, caller, id, "revoke", func(token store.Token) bool { return token.PrincipalID == caller.ID })
	if err != nil {
		return TokenView{}, err
	}
	return s.viewToken(ctx, token)
}

// RevokeToken gives the token, and the others that have ended with it.
func (s *Service) RevokeToken(ctx context.Context, caller auth.Caller, id string) (TokenView, []TokenView, error) {
	ended, err := s.Revoke(ctx, caller, Revocation{TokenID: id})
	if err != nil {
		return TokenView{}, nil, err
	}
	token, err := s.GetToken(ctx, caller, id)
	return token, slices.DeleteFunc(ended, func(other TokenView) bool { return other.ID == id }), err
}

// TakeOverToken has an API token stem from the caller, so that it outlives its maker's revocation.
func (s *Service) TakeOverToken(ctx context.Context, caller auth.Caller, id string) (TokenView, error) {
	if _, err := s.openToken(ctx, caller, id, "take over", func(store.Token) bool { return false }); err != nil {
		return TokenView{}, err
	}
	return s.editToken(ctx, caller, id, "token.taken_over", func(t *txn, token *store.Token) error { return t.takeOver(ctx, token) })
}

// takeOver refuses a caller who stems from the token. The two would stem from each other, and from nothing that could be revoked.
func (t *txn) takeOver(ctx context.Context, token *store.Token) error {
	lineage, err := t.ListLineage(ctx, token.ID, "")
	if err != nil {
		return fmt.Errorf("listing what stems from the token: %w", err)
	}
	if slices.ContainsFunc(lineage, func(other store.Token) bool { return other.ID == t.actor.TokenID }) {
		return Refuse(Conflict, "You are using that token, or one that stems from it. Ask another admin, or take it over on the database.")
	}
	token.MakerID, token.MakerName, token.MadeWith = makerOf(t.actor)
	return nil
}

// RotateToken returns an API token with the only copy of its new secret. An empty expiresIn keeps its end.
func (s *Service) RotateToken(ctx context.Context, caller auth.Caller, id, expiresIn string) (_ TokenView, secret string, err error) {
	// A token that could put off its own end would have none.
	isSelf := func(token store.Token) bool { return token.ID == caller.TokenID && expiresIn == "" }
	if _, err := s.openToken(ctx, caller, id, "rotate", isSelf); err != nil {
		return TokenView{}, "", err
	}
	lifetime, err := tokenLifetime(expiresIn)
	if err != nil {
		return TokenView{}, "", err
	}
	secret = auth.NewSecret()
	view, err := s.editToken(ctx, caller, id, "token.rotated", func(t *txn, token *store.Token) error {
		if token.SecretHash = auth.HashSecret(secret); expiresIn != "" {
			token.ExpiresAt = time.Now().Add(lifetime)
		}
		if token.ID == caller.TokenID || caller.TokenID == "" {
			return nil
		}
		// Whoever is given the secret could act as the token, just as if they had made it.
		if err := t.refuseAnotherPerson(ctx, token.PrincipalID, token.PrincipalName); err != nil {
			return err
		}
		if caller.HasProvider && len(token.Makers) == 0 && token.Role.Includes(auth.Approver) {
			return Refuse(Conflict, "That token was made on the database, and would no longer approve. Rotate it there, or with itself.")
		}
		token.Makers = append(token.Makers, makersFor(caller)...)
		return t.takeOver(ctx, token)
	})
	return view, secret, err
}

func (s *Service) editToken(ctx context.Context, caller auth.Caller, id, event string, edit func(*txn, *store.Token) error) (TokenView, error) {
	var token store.Token
	if err := s.inTxn(ctx, caller, func(t *txn) (err error) {
		if err := t.lockTokens(ctx); err != nil {
			return err
		}
		if token, err = t.GetToken(ctx, id); err != nil {
			return lookupError("token "+id, err)
		} else if token.Kind != store.APIToken || token.RevokedAt != nil || hasExpired(token) {
			return Refuse(Conflict, "That is for API tokens that still work. Make a new one.")
		}
		if err := edit(t, &token); err != nil {
			return err
		}
		if err := t.SaveToken(ctx, store.SaveTokenParams{
			ID: id, SecretHash: token.SecretHash, Makers: token.Makers, MakerID: token.MakerID, MakerName: token.MakerName, MadeWith: token.MadeWith, ExpiresAt: token.ExpiresAt,
		}); err != nil {
			return fmt.Errorf("saving the token: %w", err)
		}
		return t.audit(ctx, event, audit.Subject{}, tokenDetails(token))
	}); err != nil {
		return TokenView{}, err
	}
	return s.viewToken(ctx, token)
}

// openToken is for admins, and for a caller whose own the token is.
func (s *Service) openToken(ctx context.Context, caller auth.Caller, id, verb string, isOwn func(store.Token) bool) (store.Token, error) {
	object := guarded{name: "token " + id}
	token, err := s.queries.GetToken(ctx, id)
	switch {
	case err != nil:
		return token, lookupError(object.name, err)
	case isOwn(token):
		return token, nil
	case token.PrincipalID == caller.ID:
		return token, s.requireRole(ctx, caller, verb, object, auth.Admin)
	}
	return token, s.authorize(ctx, caller, verb, object, auth.Admin)
}

// lockTokens orders a revocation and the making of a token, so that none is made by a token that has just been revoked.
func (t *txn) lockTokens(ctx context.Context) error {
	if err := t.LockName(ctx, "tokens"); err != nil {
		return fmt.Errorf("locking the tokens: %w", err)
	} else if t.actor.TokenID == "" {
		return nil
	}
	found, err := t.FindToken(ctx, nil, t.actor.TokenID)
	if err != nil {
		return fmt.Errorf("reading the caller's token: %w", err)
	} else if found.Revoked {
		return Refuse(Unauthenticated, "The token has been revoked.")
	}
	return nil
}

func hasExpired(token store.Token) bool { return !token.ExpiresAt.After(time.Now()) }
