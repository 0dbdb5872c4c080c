package webhook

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
	"github.com/fitout-eks/fitout/internal/service/notify"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	defaultSecretOverlap = "24h"
	maxSecretOverlap     = 30 * input.Day
)

var allWebhooks = state.Object{Name: "webhooks"}

// Filters say which events a webhook gets. A nil one stays as it is, and an empty one passes everything.
type Filters struct{ Events, Teams, Environments []string }

func (f Filters) applyTo(webhook *store.Webhook) {
	set := func(filter *[]string, given []string) {
		if given != nil || *filter == nil {
			*filter = append([]string{}, sets.List(sets.New(given...))...)
		}
	}
	set(&webhook.Events, f.Events)
	set(&webhook.Teams, f.Teams)
	set(&webhook.Environments, f.Environments)
	if webhook.Format == api.WebhookFormatSlack && len(webhook.Events) == 0 {
		webhook.Events = []string{
			string(api.EventTypeEnablementDrifted), string(api.EventTypeRequestAwaitingApproval), string(api.EventTypeRolloutAwaitingApproval), string(api.EventTypeRolloutHalted),
			string(api.EventTypeUpgradeAwaitingApproval), string(api.EventTypeUpgradeHalted),
		}
	}
}

// NewWebhook has passed the schema of that name.
type NewWebhook struct {
	Name, URL string
	Format    api.WebhookFormat
	Filters
}

// Create returns the webhook, and its secret, which the caller may be shown this once.
func (s *Service) Create(ctx context.Context, caller auth.Caller, params NewWebhook) (webhook store.Webhook, secret string, err error) {
	if err := s.db.RequireRole(ctx, caller, "add to", allWebhooks, auth.Admin); err != nil {
		return webhook, "", err
	}
	webhook.Format = cmp.Or(params.Format, api.WebhookFormatStandard)
	if err := s.setURL(&webhook, params.URL); err != nil {
		return webhook, "", err
	}
	secret = notify.NewSecret(webhook.Format)
	if webhook.Secret, err = s.db.Seal(secret); err != nil {
		return webhook, "", err
	}
	params.applyTo(&webhook)
	err = s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if err := validateFilters(ctx, tx, params.Filters); err != nil {
			return err
		}
		webhook, err = tx.CreateWebhook(ctx, store.CreateWebhookParams{
			ID: state.NewID("whk"), Name: params.Name, Format: webhook.Format, URL: webhook.URL, Host: webhook.Host, Secret: webhook.Secret,
			Events: webhook.Events, Teams: webhook.Teams, Environments: webhook.Environments,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return problem.New(problem.Conflict, "There is a webhook named %s already.", params.Name)
		} else if err != nil {
			return fmt.Errorf("storing the webhook: %w", err)
		}
		return tx.Audit(ctx, "webhook.created", audit.Subject{}, webhookDetails(webhook))
	})
	return webhook, secret, err
}

func (s *Service) setURL(webhook *store.Webhook, address string) error {
	address = strings.TrimSpace(address)
	if err := notify.AllowedHosts(s.db.Config.Notifications.AllowedHosts).Validate(address); err != nil {
		return input.Errors{{Pointer: "/url", Detail: err.Error()}}
	}
	// The same address would be sealed differently each time, and look like a change.
	before, err := s.db.Config.Keys.Open(webhook.URL)
	if err == nil && before == address {
		return nil
	}
	webhook.Host = notify.Host(address)
	webhook.URL, err = s.db.Seal(address)
	return err
}

// Changes has passed the schema WebhookUpdate. What is nil stays as it is.
type Changes struct {
	URL     *string
	Enabled *bool
	Filters
	// Version is the one that the caller read, or 0.
	Version int64
}

// Update takes a new URL, or being enabled, as word that the receiver is fixed.
func (s *Service) Update(ctx context.Context, caller auth.Caller, id string, update Changes) (store.Webhook, error) {
	return s.editWebhook(ctx, caller, "change", id, func(tx *state.Tx, webhook *store.Webhook) error {
		before := *webhook
		if err := state.RequireVersion("webhook", update.Version, webhook.Changes); err != nil {
			return err
		} else if err := validateFilters(ctx, tx, update.Filters); err != nil {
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
		if webhook.DisabledReason == "" && (webhook.URL == "" || webhook.Secret == "" && webhook.Format != api.WebhookFormatSlack) {
			return problem.New(problem.Conflict, "Its URL and its secret were lost with the server's key. Give it its URL, and rotate its secret, before it is enabled.")
		}
		webhook.Changes = webhook.Changes.With(state.ChangedFields(map[string][2]any{
			"url": {before.URL, webhook.URL}, "enabled": {before.DisabledReason == "", webhook.DisabledReason == ""},
			"events": {before.Events, webhook.Events}, "teams": {before.Teams, webhook.Teams}, "environments": {before.Environments, webhook.Environments},
		})...)
		if webhook.DisabledReason == "" && (update.URL != nil || update.Enabled != nil) {
			if err := tx.MakeDeliveriesDue(ctx, id); err != nil {
				return fmt.Errorf("making the deliveries due: %w", err)
			}
			if err := tx.WakeWebhook(ctx, id); err != nil {
				return err
			}
		}
		details := webhookDetails(*webhook)
		details["url_changed"] = strconv.FormatBool(webhook.URL != before.URL)
		return saveWebhook(ctx, tx, *webhook, "webhook.updated", details)
	})
}

// RotateSecret returns the webhook, and its new secret. The old one signs too until the overlap ends.
func (s *Service) RotateSecret(ctx context.Context, caller auth.Caller, id, overlap string) (rotated store.Webhook, secret string, err error) {
	rotated, err = s.editWebhook(ctx, caller, "rotate a secret of", id, func(tx *state.Tx, webhook *store.Webhook) error {
		lasts, err := input.ParseDuration(cmp.Or(overlap, defaultSecretOverlap))
		if err != nil || lasts > maxSecretOverlap {
			return input.Errors{{Pointer: "/overlap", Detail: "must be a duration such as 1s or 24h, up to 30d"}}
		} else if webhook.Format == api.WebhookFormatSlack {
			return problem.New(problem.Conflict, "Slack's messages are not signed. Make a new URL in Slack, and update the webhook with it.")
		}
		if webhook.Secret != "" {
			webhook.OldSecret, webhook.OldSecretExpiresAt = webhook.Secret, new(time.Now().Add(lasts))
		}
		secret = notify.NewSecret(webhook.Format)
		if webhook.Secret, err = s.db.Seal(secret); err != nil {
			return err
		}
		details := webhookDetails(*webhook)
		details["overlap"] = lasts.String()
		return saveWebhook(ctx, tx, *webhook, "webhook.rotated", details)
	})
	return rotated, secret, err
}

// Remove takes its deliveries with it.
func (s *Service) Remove(ctx context.Context, caller auth.Caller, id string) (store.Webhook, error) {
	return s.editWebhook(ctx, caller, "remove from", id, func(tx *state.Tx, webhook *store.Webhook) error {
		if err := tx.DeleteWebhook(ctx, id); err != nil {
			return fmt.Errorf("removing the webhook: %w", err)
		}
		return tx.Audit(ctx, "webhook.removed", audit.Subject{}, webhookDetails(*webhook))
	})
}

// editWebhook gives an admin's work the webhook once it is locked. That lock comes before any on its deliveries.
func (s *Service) editWebhook(ctx context.Context, caller auth.Caller, verb, id string, work func(*state.Tx, *store.Webhook) error) (webhook store.Webhook, err error) {
	if err := s.db.RequireRole(ctx, caller, verb, allWebhooks, auth.Admin); err != nil {
		return webhook, err
	}
	err = s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if webhook, err = tx.LockWebhook(ctx, id); err != nil {
			return state.LookupError("webhook "+id, err)
		}
		return work(tx, &webhook)
	})
	return webhook, err
}

func saveWebhook(ctx context.Context, tx *state.Tx, w store.Webhook, event string, details audit.Details) error {
	if err := tx.SaveWebhook(ctx, store.SaveWebhookParams{
		ID: w.ID, URL: w.URL, Events: w.Events, Teams: w.Teams, Environments: w.Environments, DisabledReason: w.DisabledReason,
		Secret: w.Secret, OldSecret: w.OldSecret, OldSecretExpiresAt: w.OldSecretExpiresAt, Host: w.Host, Changes: w.Changes,
	}); err != nil {
		return fmt.Errorf("saving the webhook: %w", err)
	}
	return tx.Audit(ctx, event, audit.Subject{}, details)
}

// Get is for admins and auditors.
func (s *Service) Get(ctx context.Context, caller auth.Caller, id string) (store.Webhook, error) {
	if err := s.db.RequireRole(ctx, caller, "read", allWebhooks, auth.Auditor); err != nil {
		return store.Webhook{}, err
	}
	webhook, err := s.db.Queries.GetWebhook(ctx, id)
	if err != nil {
		return webhook, state.LookupError("webhook "+id, err)
	}
	return webhook, nil
}

// List gives the newest first.
func (s *Service) List(ctx context.Context, caller auth.Caller, paging state.Paging) (state.Page[store.Webhook], error) {
	if err := s.db.RequireRole(ctx, caller, "list", allWebhooks, auth.Auditor); err != nil {
		return state.Page[store.Webhook]{}, err
	}
	return state.ListPage(paging, "webhooks", func(webhook store.Webhook) int64 { return webhook.Seq },
		func(after int64, limit int32) ([]store.Webhook, error) {
			return s.db.Queries.ListWebhooks(ctx, after, limit)
		})
}

func webhookDetails(webhook store.Webhook) audit.Details {
	return audit.Details{
		"webhook": webhook.ID, "name": webhook.Name, "format": string(webhook.Format), "host": webhook.Host, "disabled_reason": webhook.DisabledReason,
		"events": strings.Join(webhook.Events, ", "), "teams": strings.Join(webhook.Teams, ", "), "environments": strings.Join(webhook.Environments, ", "),
	}
}

func validateFilters(ctx context.Context, tx *state.Tx, filters Filters) error {
	names, err := tx.LockNames(ctx)
	if err != nil {
		return err
	}
	for i, team := range filters.Teams {
		names.Team(input.Pointer("teams", strconv.Itoa(i)), team)
	}
	for i, environment := range filters.Environments {
		names.Environment(input.Pointer("environments", strconv.Itoa(i)), environment)
	}
	return names.Err()
}
