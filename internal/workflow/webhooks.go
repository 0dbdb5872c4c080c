package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/webhook/notify"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	defaultSecretOverlap = "24h"
	maxSecretOverlap     = 30 * input.Day
)

var allWebhooks = guarded{name: "webhooks"}

// WebhookFilters say which events a webhook gets. A nil one stays as it is, and an empty one passes everything.
type WebhookFilters struct{ Events, Teams, Environments []string }

func (f WebhookFilters) applyTo(webhook *store.Webhook) {
	set := func(filter *[]string, given []string) {
		if given != nil || *filter == nil {
			*filter = append([]string{}, sets.List(sets.New(given...))...)
		}
	}
	set(&webhook.Events, f.Events)
	set(&webhook.Teams, f.Teams)
	set(&webhook.Environments, f.Environments)
	if webhook.Format == notify.Slack && len(webhook.Events) == 0 {
		webhook.Events = []string{
			string(api.EventTypeEnablementDrifted), string(api.EventTypeRequestAwaitingApproval), string(api.EventTypeRolloutAwaitingApproval), string(api.EventTypeRolloutHalted),
		}
	}
}

// NewWebhook has passed the schema of that name.
type NewWebhook struct {
	Name, URL string
	Format    notify.Format
	WebhookFilters
}

// CreateWebhook returns the webhook, and its secret, which the caller may be shown this once.
func (s *Service) CreateWebhook(ctx context.Context, caller auth.Caller, wish NewWebhook) (webhook store.Webhook, secret string, err error) {
	if err := s.requireRole(ctx, caller, "add to", allWebhooks, auth.Admin); err != nil {
		return webhook, "", err
	}
	webhook.Format = cmp.Or(wish.Format, notify.Standard)
	if err := s.setURL(&webhook, wish.URL); err != nil {
		return webhook, "", err
	}
	secret = webhook.Format.NewSecret()
	if webhook.Secret, err = s.seal(secret); err != nil {
		return webhook, "", err
	}
	wish.applyTo(&webhook)
	err = s.inTxn(ctx, caller, func(t *txn) error {
		if err := t.checkFilters(ctx, wish.WebhookFilters); err != nil {
			return err
		}
		webhook, err = t.CreateWebhook(ctx, store.CreateWebhookParams{
			ID: newID("whk"), Name: wish.Name, Format: webhook.Format, URL: webhook.URL, Host: webhook.Host, Secret: webhook.Secret,
			Events: webhook.Events, Teams: webhook.Teams, Environments: webhook.Environments,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return Refuse(Conflict, "There is a webhook named %s already.", wish.Name)
		} else if err != nil {
			return fmt.Errorf("storing the webhook: %w", err)
		}
		return t.audit(ctx, "webhook.created", audit.Subject{}, webhookDetails(webhook))
	})
	return webhook, secret, err
}

func (s *Service) setURL(webhook *store.Webhook, address string) error {
	address = strings.TrimSpace(address)
	if err := notify.AllowedHosts(s.config.Notifications.AllowedHosts).Check(address); err != nil {
		return input.Errors{{Pointer: "/url", Detail: err.Error()}}
	}
	// The same address would be sealed differently each time, and look like a change.
	before, err := s.config.Keys.Open(webhook.URL)
	if err == nil && before == address {
		return nil
	}
	webhook.Host = notify.Host(address)
	webhook.URL, err = s.seal(address)
	return err
}

// WebhookUpdate has passed the schema of that name. What is nil stays as it is.
type WebhookUpdate struct {
	URL     *string
	Enabled *bool
	WebhookFilters
	// Version is the one that the caller read, or 0.
	Version int64
}

// UpdateWebhook takes a new URL, or being enabled, as word that the receiver is fixed.
func (s *Service) UpdateWebhook(ctx context.Context, caller auth.Caller, id string, update WebhookUpdate) (store.Webhook, error) {
	return s.editWebhook(ctx, caller, "change", id, func(t *txn, webhook *store.Webhook) error {
		before := *webhook
		if err := checkVersion("webhook", update.Version, webhook.Changes); err != nil {
			return err
		} else if err := t.checkFilters(ctx, update.WebhookFilters); err != nil {
			return err
		}
		if update.URL != nil {
			if err := s.setURL(webhook, *update.URL); err != nil {
				return err
			}
		}
		update.applyTo(webhook)
		if update.Enabled != nil && *update.Enabled {
			webhook.DisabledReason = ""
		} else if update.Enabled != nil {
			webhook.DisabledReason = cmp.Or(webhook.DisabledReason, "It was disabled by "+caller.Name+".")
		}
		if webhook.DisabledReason == "" && (webhook.URL == "" || webhook.Secret == "" && webhook.Format != notify.Slack) {
			return Refuse(Conflict, "Its URL and its secret were lost with the server's key. Give it its URL, and rotate its secret, before it is enabled.")
		}
		webhook.Changes = webhook.Changes.With(changedFields(map[string][2]any{
			"url": {before.URL, webhook.URL}, "enabled": {before.DisabledReason == "", webhook.DisabledReason == ""},
			"events": {before.Events, webhook.Events}, "teams": {before.Teams, webhook.Teams}, "environments": {before.Environments, webhook.Environments},
		})...)
		if webhook.DisabledReason == "" && (update.URL != nil || update.Enabled != nil) {
			if err := t.HastenDeliveries(ctx, id); err != nil {
				return fmt.Errorf("making the deliveries due: %w", err)
			}
			if err := t.wakeWebhook(ctx, id); err != nil {
				return err
			}
		}
		details := webhookDetails(*webhook)
		details["url_changed"] = strconv.FormatBool(webhook.URL != before.URL)
		return t.saveWebhook(ctx, *webhook, "webhook.updated", details)
	})
}

// RotateWebhookSecret returns the webhook, and its new secret. The old one signs too until the overlap ends.
func (s *Service) RotateWebhookSecret(ctx context.Context, caller auth.Caller, id, overlap string) (rotated store.Webhook, secret string, err error) {
	rotated, err = s.editWebhook(ctx, caller, "rotate a secret of", id, func(t *txn, webhook *store.Webhook) error {
		lasts, err := input.ParseDuration(cmp.Or(overlap, defaultSecretOverlap))
		if err != nil || lasts > maxSecretOverlap {
			return input.Errors{{Pointer: "/overlap", Detail: "must be a duration such as 1s or 24h, up to 30d"}}
		} else if webhook.Format == notify.Slack {
			return Refuse(Conflict, "Slack's messages are not signed. Make a new URL in Slack, and update the webhook with it.")
		}
		if webhook.Secret != "" {
			webhook.OldSecret, webhook.OldSecretExpiresAt = webhook.Secret, new(time.Now().Add(lasts))
		}
		secret = webhook.Format.NewSecret()
		if webhook.Secret, err = s.seal(secret); err != nil {
			return err
		}
		details := webhookDetails(*webhook)
		details["overlap"] = lasts.String()
		return t.saveWebhook(ctx, *webhook, "webhook.rotated", details)
	})
	return rotated, secret, err
}

// RemoveWebhook takes its deliveries with it.
func (s *Service) RemoveWebhook(ctx context.Context, caller auth.Caller, id string) (store.Webhook, error) {
	return s.editWebhook(ctx, caller, "remove from", id, func(t *txn, webhook *store.Webhook) error {
		if err := t.DeleteWebhook(ctx, id); err != nil {
			return fmt.Errorf("removing the webhook: %w", err)
		}
		return t.audit(ctx, "webhook.removed", audit.Subject{}, webhookDetails(*webhook))
	})
}

// editWebhook gives an admin's work the webhook once it is locked. That lock comes before any on its deliveries.
func (s *Service) editWebhook(ctx context.Context, caller auth.Caller, verb, id string, work func(*txn, *store.Webhook) error) (webhook store.Webhook, err error) {
	if err := s.requireRole(ctx, caller, verb, allWebhooks, auth.Admin); err != nil {
		return webhook, err
	}
	err = s.inTxn(ctx, caller, func(t *txn) error {
		if webhook, err = t.LockWebhook(ctx, id); err != nil {
			return lookupError("webhook "+id, err)
		}
		return work(t, &webhook)
	})
	return webhook, err
}

func (t *txn) saveWebhook(ctx context.Context, w store.Webhook, event string, details audit.Details) error {
	if err := t.SaveWebhook(ctx, store.SaveWebhookParams{
		ID: w.ID, URL: w.URL, Events: w.Events, Teams: w.Teams, Environments: w.Environments, DisabledReason: w.DisabledReason,
		Secret: w.Secret, OldSecret: w.OldSecret, OldSecretExpiresAt: w.OldSecretExpiresAt, Host: w.Host, Changes: w.Changes,
	}); err != nil {
		return fmt.Errorf("saving the webhook: %w", err)
	}
	return t.audit(ctx, event, audit.Subject{}, details)
}

// GetWebhook is for admins and auditors.
func (s *Service) GetWebhook(ctx context.Context, caller auth.Caller, id string) (store.Webhook, error) {
	if err := s.requireRole(ctx, caller, "read", allWebhooks, auth.Auditor); err != nil {
		return store.Webhook{}, err
	}
	webhook, err := s.queries.GetWebhook(ctx, id)
	if err != nil {
		return webhook, lookupError("webhook "+id, err)
	}
	return webhook, nil
}

// ListWebhooks gives the newest first.
func (s *Service) ListWebhooks(ctx context.Context, caller auth.Caller, paging Paging) (Page[store.Webhook], error) {
	if err := s.requireRole(ctx, caller, "list", allWebhooks, auth.Auditor); err != nil {
		return Page[store.Webhook]{}, err
	}
	return listPage(paging, "webhooks", func(webhook store.Webhook) int64 { return webhook.Seq },
		func(after int64, limit int32) ([]store.Webhook, error) {
			return s.queries.ListWebhooks(ctx, after, limit)
		})
}

func webhookDetails(webhook store.Webhook) audit.Details {
	return audit.Details{
		"webhook": webhook.ID, "name": webhook.Name, "format": string(webhook.Format), "host": webhook.Host, "disabled_reason": webhook.DisabledReason,
		"events": strings.Join(webhook.Events, ", "), "teams": strings.Join(webhook.Teams, ", "), "environments": strings.Join(webhook.Environments, ", "),
	}
}
