package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/fleet"
)

func (s *server) CheckUpgrade(ctx context.Context, call CheckUpgradeRequestObject) (CheckUpgradeResponseObject, error) {
	body := lo.FromPtr(call.Body)
	view, err := s.services.Fleet.CheckUpgrade(ctx, callerOf(ctx), call.ID, fleet.UpgradeQuestion{
		To: lo.FromPtr(body.To), Rollback: lo.FromPtr(body.Rollback), Images: body.Images,
	})
	return CheckUpgrade200JSONResponse(apiview.UpgradeCheck(view)), err
}
