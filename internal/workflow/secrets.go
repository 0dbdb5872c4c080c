package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

func (s *Service) seal(value string) (secret.Sealed, error) {
	sealed, err := s.config.Keys.Seal(value)
	if errors.Is(err, secret.ErrNoKey) {
		return "", Refuse(Conflict, "That is a secret, and the server has no key to encrypt it with. Have the operator start it with --key-file.")
	}
	return sealed, err
}

// ForgetLostSecrets clears the values that none of the server's keys opens, and disables the webhooks that had them. It is the operator's.
func (s *Service) ForgetLostSecrets(ctx context.Context, preview bool) ([]store.Secret, error) {
	lost, err := s.queries.LostSecrets(ctx, s.config.Keys)
	if err != nil || preview {
		return lost, err
	}
	for _, value := range lost {
		if err := s.inTxn(ctx, auth.Operator, func(t *txn) error { return t.forget(ctx, value) }); err != nil {
			return nil, fmt.Errorf("forgetting %s: %w", value, err)
		}
	}
	return lost, nil
}

func (t *txn) forget(ctx context.Context, value store.Secret) error {
	if err := t.ReplaceSecret(ctx, value.Value, "", value.ID); err != nil {
		return err
	}
	details := audit.Details{value.Owner: value.ID, "name": value.Name, "field": value.Field}
	if value.Owner != "webhook" {
		return t.audit(ctx, "secret.forgotten", audit.Subject{}, details)
	}
	webhook, err := t.LockWebhook(ctx, value.ID)
	if err != nil {
		return err
	}
	webhook.DisabledReason = "Its URL and its secret were lost with the server's key."
	return t.saveWebhook(ctx, webhook, "secret.forgotten", details)
}
