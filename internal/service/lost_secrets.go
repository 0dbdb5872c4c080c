package service

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/webhook"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// ForgetLostSecrets clears the values that none of the server's keys opens, and disables the webhooks that had them. It is the operator's.
func (s *Services) ForgetLostSecrets(ctx context.Context, preview bool) ([]store.Secret, error) {
	lost, err := s.db.Queries.LostSecrets(ctx, s.db.Config.Keys)
	if err != nil || preview {
		return lost, err
	}
	for _, value := range lost {
		if err := s.db.Update(ctx, auth.Operator, func(tx *state.Tx) error { return forgetSecret(ctx, tx, value) }); err != nil {
			return nil, fmt.Errorf("forgetting %s: %w", value, err)
		}
	}
	return lost, nil
}

func forgetSecret(ctx context.Context, tx *state.Tx, value store.Secret) error {
	if err := tx.ReplaceSecret(ctx, value.Value, "", value.ID); err != nil {
		return err
	}
	details := audit.Details{value.Owner: value.ID, "name": value.Name, "field": value.Field}
	if value.Owner == "webhook" {
		return webhook.DisableForLostSecret(ctx, tx, value.ID, details)
	}
	return tx.Audit(ctx, "secret.forgotten", audit.Subject{}, details)
}
