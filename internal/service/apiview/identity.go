package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/identity"
	"github.com/fitout-eks/fitout/internal/store"
)

// Token is a token or a session.
func Token(token identity.Token) api.Token {
	return api.Token{
		ID: token.ID, Kind: api.TokenKind(token.Kind), Principal: api.Principal{ID: token.PrincipalID, Name: token.PrincipalName},
		Role: api.Role(token.Role), Team: token.Team, Rights: Each(token.Rights, membershipView), Approves: &token.Approves,
		MadeBy: principalIfAny(token.MakerID, token.MakerName), MadeWith: lo.EmptyableToPtr(token.MadeWith),
		CreatedAt: token.CreatedAt, ExpiresAt: token.ExpiresAt, RevokedAt: token.RevokedAt,
	}
}

func membershipView(right auth.Membership) api.Membership {
	return api.Membership{Team: right.Team, Role: api.Role(right.Role)}
}

// Identity is an account in CI or in a portal that is linked to a person.
func Identity(link store.Link) api.Identity {
	return api.Identity{
		ID: link.ID, Principal: api.Principal{ID: link.PrincipalID, Name: link.PrincipalName}, Issuer: link.Issuer, Subject: link.Subject, CreatedAt: link.CreatedAt,
	}
}
