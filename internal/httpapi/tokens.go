package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/identity"
)

func (s *server) CreateToken(ctx context.Context, call CreateTokenRequestObject) (CreateTokenResponseObject, error) {
	body := call.Body
	token, secret, err := s.services.Identity.CreateToken(ctx, callerOf(ctx), identity.NewToken{
		Name: body.Name, Role: auth.Role(body.Role), Team: body.Team, ExpiresIn: lo.FromPtr(body.ExpiresIn),
	})
	return CreateToken201JSONResponse{Token: apiview.Token(token), Secret: secret}, err
}

func (s *server) ListTokens(ctx context.Context, call ListTokensRequestObject) (ListTokensResponseObject, error) {
	page, err := s.services.Identity.ListTokens(ctx, callerOf(ctx), paging(call.Params.PageSize, call.Params.PageToken))
	return ListTokens200JSONResponse{Items: apiview.Each(page.Items, apiview.Token), NextPageToken: page.NextToken}, err
}

func (s *server) RevokeToken(ctx context.Context, call RevokeTokenRequestObject) (RevokeTokenResponseObject, error) {
	token, others, err := s.services.Identity.RevokeToken(ctx, callerOf(ctx), call.ID)
	answer := apiview.Token(token)
	answer.AlsoRevoked = apiview.Each(others, apiview.Token)
	return RevokeToken200JSONResponse(answer), err
}

func (s *server) Revoke(ctx context.Context, call RevokeRequestObject) (RevokeResponseObject, error) {
	body := call.Body
	ended, err := s.services.Identity.Revoke(ctx, callerOf(ctx), identity.Revocation{
		TokenID: lo.FromPtr(body.Token), Principal: lo.FromPtr(body.Principal), Preview: lo.FromPtr(body.Preview),
	})
	return Revoke200JSONResponse{Tokens: apiview.Each(ended, apiview.Token)}, err
}

func (s *server) RotateToken(ctx context.Context, call RotateTokenRequestObject) (RotateTokenResponseObject, error) {
	token, secret, err := s.services.Identity.RotateToken(ctx, callerOf(ctx), call.ID, lo.FromPtr(lo.FromPtr(call.Body).ExpiresIn))
	return RotateToken200JSONResponse{Token: apiview.Token(token), Secret: secret}, err
}

func (s *server) TakeOverToken(ctx context.Context, call TakeOverTokenRequestObject) (TakeOverTokenResponseObject, error) {
	token, err := s.services.Identity.TakeOverToken(ctx, callerOf(ctx), call.ID)
	return TakeOverToken200JSONResponse(apiview.Token(token)), err
}
