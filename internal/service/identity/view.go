package identity

import (
	"context"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

// Token is a token or a session as callers see it, without its secret.
type Token struct {
	ID                         string
	Kind                       store.TokenKind
	PrincipalID, PrincipalName string
	Role                       auth.Role
	Team                       string
	// Rights and Approves say what it can do now, which is nothing once it has ended.
	Rights   auth.Memberships
	Approves bool
	// MakerID and MakerName say who answers for it. People make their own sessions, and nobody is named for a token that was made on the database.
	MakerID, MakerName string
	// MadeWith is the id of the token or session with which it was made, if any.
	MadeWith             string
	CreatedAt, ExpiresAt time.Time
	RevokedAt            *time.Time

	seq int64
}

func (s *Service) viewTokens(ctx context.Context, rows []store.Token) ([]Token, error) {
	identities, err := s.identities(ctx)
	if err != nil {
		return nil, err
	}
	return lo.Map(rows, func(row store.Token, _ int) Token {
		token := Token{
			ID: row.ID, Kind: row.Kind, PrincipalID: row.PrincipalID, PrincipalName: row.PrincipalName, Role: row.Role, Team: row.Team,
			MakerID: row.MakerID, MakerName: row.MakerName, MadeWith: lo.LastOr(row.Parents, row.MadeWith),
			CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, RevokedAt: row.RevokedAt, seq: row.Seq,
		}
		if row.Kind != store.APIToken {
			token.MakerID, token.MakerName = row.PrincipalID, row.PrincipalName
		}
		if row.RevokedAt == nil && !hasExpired(row) {
			caller := s.callerFor(row, identityOf(identities, row))
			token.Rights, token.Approves = caller.Memberships, caller.Highest().Role.Includes(auth.Approver) && !caller.NeedsPerson()
		}
		return token
	}), nil
}

func (s *Service) viewToken(ctx context.Context, row store.Token) (Token, error) {
	views, err := s.viewTokens(ctx, []store.Token{row})
	return lo.FirstOrEmpty(views), err
}

// Issued is a new session or personal token, with the only copy of its secret.
type Issued struct {
	ID, Secret string
	ExpiresAt  time.Time
}
