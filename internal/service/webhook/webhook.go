// Package webhook manages the destinations of events, and delivers what the other services have published.
package webhook

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Service is for admins, and for the workers.
type Service struct{ db *state.DB }

// New takes the hosts that may be sent to from the config.
func New(db *state.DB) *Service { return &Service{db: db} }

// DisableForLostSecret is for a webhook whose URL or secret no key of the server opens. It audits the event secret.forgotten.
func DisableForLostSecret(ctx context.Context, tx *state.Tx, id string, details audit.Details) error {
	webhook, err := tx.LockWebhook(ctx, id)
	if err != nil {
		return fmt.Errorf("locking the webhook: %w", err)
	}
	webhook.DisabledReason = "Its URL and its secret were lost with the server's key."
	return saveWebhook(ctx, tx, webhook, "secret.forgotten", details)
}
