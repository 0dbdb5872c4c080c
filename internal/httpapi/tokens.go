package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) CreateToken(ctx context.Context, call CreateTokenRequestObject) (CreateTokenResponseObject, error) {
	body := call.Body
	token, secret, err := s.service.CreateToken(ctx, callerOf(ctx), workflow.NewToken{
		Name: body.Name, Role: auth.Role(body.Role), Team: body.Team, ExpiresIn: lo.FromPtr(body.ExpiresIn),
	})
	return CreateToken201JSONResponse{Token: tokenView(token), Secret: secret}, err
}

func (s *server) ListTokens(ctx context.Context, call ListTokensRequestObject) (ListTokensResponseObject, error) {
	page, err := s.service.ListTokens(ctx, callerOf(ctx), paging(call.Params.PageSize, call.Params.PageToken))
	return ListTokens200JSONResponse{Items: each(page.Items, tokenView), NextPageToken: page.NextToken}, err
}

func (s *server) RevokeToken(ctx context.Context, call RevokeTokenRequestObject) (RevokeTokenResponseObject, error) {
	token, others, err := s.service.RevokeToken(ctx, callerOf(ctx), call.ID)
	answer := tokenView(token)
	answer.AlsoRevoked = each(others, tokenView)
	return RevokeToken200JSONResponse(answer), err
}

func (s *server) Revoke(ctx context.Context, call RevokeRequestObject) (RevokeResponseObject, error) {
	body := call.Body
	ended, err := s.service.Revoke(ctx, callerOf(ctx), workflow.Revocation{
		TokenID: lo.FromPtr(body.Token), Principal: lo.FromPtr(body.Principal), Preview: lo.FromPtr(body.Preview),
	})
	return Revoke200JSONResponse{Tokens: each(ended, tokenView)}, err
}

func (s *server) RotateToken(ctx context.Context, call RotateTokenRequestObject) (RotateTokenResponseObject, error) {
	token, secret, err := s.service.RotateToken(ctx, callerOf(ctx), call.ID, lo.FromPtr(lo.FromPtr(call.Body).ExpiresIn))
	return RotateToken200JSONResponse{Token: tokenView(token), Secret: secret}, err
}

func (s *server) TakeOverToken(ctx context.Context, call TakeOverTokenRequestObject) (TakeOverTokenResponseObject, error) {
	token, err := s.service.TakeOverToken(ctx, callerOf(ctx), call.ID)
	return TakeOverToken200JSONResponse(tokenView(token)), err
}

func tokenView(token workflow.TokenView) api.Token {
	shown := api.Token{
		ID: token.ID, Kind: api.TokenKind(token.Kind), Principal: api.Principal{ID: token.PrincipalID, Name: token.PrincipalName}, Role: api.Role(token.Role), Team: token.Team,
		Rights: each(token.Rights, membershipView), Approves: &token.Approves, MadeWith: lo.EmptyableToPtr(token.StemsFrom()),
		CreatedAt: token.CreatedAt, ExpiresAt: token.ExpiresAt, RevokedAt: token.RevokedAt,
	}
	if id, name := token.Maker(); id != "" {
		shown.MadeBy = &api.Principal{ID: id, Name: name}
	}
	return shown
}

func membershipView(right auth.Membership) api.Membership {
	return api.Membership{Team: right.Team, Role: api.Role(right.Role)}
}
