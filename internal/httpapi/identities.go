package httpapi

import (
	"context"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/identity"
)

func (s *server) LinkIdentity(ctx context.Context, call LinkIdentityRequestObject) (LinkIdentityResponseObject, error) {
	link, err := s.services.Identity.Link(ctx, callerOf(ctx), identity.NewLink{Principal: call.Body.Principal, Issuer: call.Body.Issuer, Subject: call.Body.Subject})
	return LinkIdentity201JSONResponse{IdentityAnswerJSONResponse(apiview.Identity(link))}, err
}

func (s *server) UnlinkIdentity(ctx context.Context, call UnlinkIdentityRequestObject) (UnlinkIdentityResponseObject, error) {
	link, err := s.services.Identity.Unlink(ctx, callerOf(ctx), call.ID)
	return UnlinkIdentity200JSONResponse{IdentityAnswerJSONResponse(apiview.Identity(link))}, err
}

func (s *server) ListIdentities(ctx context.Context, call ListIdentitiesRequestObject) (ListIdentitiesResponseObject, error) {
	page, err := s.services.Identity.ListLinks(ctx, callerOf(ctx), paging(call.Params.PageSize, call.Params.PageToken))
	return ListIdentities200JSONResponse{Items: apiview.Each(page.Items, apiview.Identity), NextPageToken: page.NextToken}, err
}
