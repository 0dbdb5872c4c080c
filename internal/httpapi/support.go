package httpapi

import (
	"context"

	"github.com/fitout-eks/fitout/internal/service/apiview"
)

func (s *server) GetFleetSupport(ctx context.Context, _ GetFleetSupportRequestObject) (GetFleetSupportResponseObject, error) {
	view, err := s.services.Fleet.GetSupport(ctx, callerOf(ctx))
	return GetFleetSupport200JSONResponse(apiview.FleetSupport(view)), err
}
