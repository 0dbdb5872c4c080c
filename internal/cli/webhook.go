package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

const (
	// A receiver has 15 s, and an earlier delivery may be using its own.
	testDeliveryTimeout = time.Minute
	testDeliveryPoll    = 200 * time.Millisecond
	maxWebhookURL       = 4096
)

func (a *app) webhookCommand() *cobra.Command {
	return group("webhook", "Send events to other services and to Slack",
		a.webhookCreateCommand(), a.webhookListCommand(), a.webhookShowCommand(), a.webhookUpdateCommand(), a.webhookRemoveCommand(),
		a.webhookTestCommand(), a.webhookRotateCommand(), a.webhookDeliveriesCommand(), a.webhookRedeliverCommand())
}

// webhookFlags adds the settings that a webhook can change later. The function gives those that were set.
func (a *app) webhookFlags(cmd *cobra.Command) func() (api.WebhookUpdate, error) {
	flags := cmd.Flags()
	address := flags.String("url", "", "where events go; - reads it from standard input, which keeps it out of the shell's history")
	events := flags.StringSlice("event", nil, "only these types of event, such as request.failed")
	teams := flags.StringSlice("team", nil, "only where one of these teams owns the cluster, asks or must approve")
	environments := flags.StringSlice("environment", nil, "only these environments")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("event", valuesOf("EventType")))
	return func() (update api.WebhookUpdate, _ error) {
		if *address == "-" {
			piped, err := io.ReadAll(io.LimitReader(a.In, maxWebhookURL))
			if err != nil {
				return update, fmt.Errorf("reading the URL: %w", err)
			}
			*address = strings.TrimSpace(string(piped))
		}
		update.URL = lo.EmptyableToPtr(*address)
		if update.URL == nil && flags.Changed("url") {
			return update, errors.New("--url is empty")
		}
		if flags.Changed("event") {
			update.Events = &api.EventTypes{}
			for _, event := range *events {
				*update.Events = append(*update.Events, api.EventType(event))
			}
		}
		if flags.Changed("team") {
			update.Teams = teams
		}
		if flags.Changed("environment") {
			update.Environments = environments
		}
		return update, nil
	}
}

func (a *app) webhookCreateCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "create NAME",
		Short:   "Have events sent to a URL, and show the signing secret this once",
		Example: "  fitout webhook create orders-approvals --format slack --team orders --url - < slack-url.txt",
		Args:    oneArgument("a name for the webhook"),
	}
	settings := a.webhookFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "", "standard or slack (default standard)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", valuesOf("WebhookFormat")))
	require(cmd, "url")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		given, err := settings()
		if err != nil {
			return err
		}
		return showAnswer(a, printIssuedWebhook)(read[api.IssuedWebhook](client.CreateWebhook(ctx, api.NewWebhook{
			Name: args[0], URL: *given.URL, Format: lo.EmptyableToPtr(api.WebhookFormat(format)),
			Events: given.Events, Teams: given.Teams, Environments: given.Environments,
		})))
	})
	return cmd
}

func (a *app) webhookListCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List webhooks, newest first",
		Args:  cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, webhookPages(ctx, client), "ID NAME FORMAT HOST ENABLED", func(webhook api.Webhook) []string {
				return []string{webhook.ID, webhook.Name, string(webhook.Format), webhook.Host, strconv.FormatBool(webhook.Enabled)}
			})
		}),
	}
	limitFlag(cmd, &limit, 0)
	return cmd
}

func webhookPages(ctx context.Context, client *api.Client) pageCall {
	return func(size *int, token *string) (*http.Response, error) {
		return client.ListWebhooks(ctx, &api.ListWebhooksParams{PageSize: size, PageToken: token})
	}
}

func findWebhook(ctx context.Context, client *api.Client, idOrName string) (found api.Webhook, err error) {
	_, err = eachItem(0, webhookPages(ctx, client), func(webhook api.Webhook) error {
		if webhook.ID == idOrName || found.ID == "" && strings.EqualFold(webhook.Name, idOrName) {
			found = webhook
		}
		return nil
	})
	if err == nil && found.ID == "" {
		err = fmt.Errorf("there is no webhook %s; see `fitout webhook list`", idOrName)
	}
	return found, err
}

// onWebhook is a command whose one argument is a webhook.
func (a *app) onWebhook(verb, short string, do func(context.Context, *api.Client, api.Webhook) error) *cobra.Command {
	return &cobra.Command{
		Use:   verb + " WEBHOOK",
		Short: short,
		Args:  oneArgument("the webhook's id or name"),
		RunE: a.remote(func(ctx context.Context, client *api.Client, args []string) error {
			webhook, err := findWebhook(ctx, client, args[0])
			if err != nil {
				return err
			}
			return do(ctx, client, webhook)
		}),
	}
}

func (a *app) webhookShowCommand() *cobra.Command {
	return a.onWebhook("show", "Show a webhook", func(_ context.Context, _ *api.Client, webhook api.Webhook) error {
		return show(a, webhook, printWebhook)
	})
}

func (a *app) webhookUpdateCommand() *cobra.Command {
	var settings func() (api.WebhookUpdate, error)
	var enable, disable bool
	cmd := a.onWebhook("update", "Change a webhook; an empty value clears a filter", func(ctx context.Context, client *api.Client, webhook api.Webhook) error {
		update, err := settings()
		if err != nil {
			return err
		}
		if enable || disable {
			update.Enabled = &enable
		}
		return showAnswer(a, printWebhook)(read[api.Webhook](client.UpdateWebhook(ctx, webhook.ID, update)))
	})
	settings = a.webhookFlags(cmd)
	cmd.Flags().BoolVar(&enable, "enable", false, "send it events again, and what is pending at once")
	cmd.Flags().BoolVar(&disable, "disable", false, "send it nothing")
	cmd.MarkFlagsMutuallyExclusive("enable", "disable")
	return cmd
}

func (a *app) webhookRemoveCommand() *cobra.Command {
	return a.onWebhook("remove", "Remove a webhook and its deliveries", func(ctx context.Context, client *api.Client, webhook api.Webhook) error {
		return showAnswer(a, func(p *printer, removed api.Webhook) {
			p.line(0, plain, "The webhook %s is removed.", removed.Name)
		})(read[api.Webhook](client.RemoveWebhook(ctx, webhook.ID)))
	})
}

func (a *app) webhookRotateCommand() *cobra.Command {
	var overlap string
	cmd := a.onWebhook("rotate", "Make a new signing secret, and show it this once", func(ctx context.Context, client *api.Client, webhook api.Webhook) error {
		params := api.SecretRotation{Overlap: lo.EmptyableToPtr(overlap)}
		return showAnswer(a, printIssuedWebhook)(read[api.IssuedWebhook](client.RotateWebhookSecret(ctx, webhook.ID, params)))
	})
	cmd.Flags().StringVar(&overlap, "overlap", "", "how long the old secret signs too (default 24h)")
	return cmd
}

func (a *app) webhookTestCommand() *cobra.Command {
	return a.onWebhook("test", "Send a test event, and wait for the answer", func(ctx context.Context, client *api.Client, webhook api.Webhook) error {
		delivery, err := read[api.Delivery](client.TestWebhook(ctx, webhook.ID))
		for deadline := time.Now().Add(testDeliveryTimeout); err == nil && delivery.State == api.DeliveryStatePending && time.Now().Before(deadline); {
			time.Sleep(testDeliveryPoll)
			delivery, err = read[api.Delivery](client.GetDelivery(ctx, delivery.ID))
		}
		switch err := showAnswer(a, printDelivery)(delivery, err); {
		case err != nil:
			return err
		case delivery.State == api.DeliveryStateFailed:
			return exitStatus{exitFailed, lastResult(delivery)}
		case delivery.State == api.DeliveryStatePending:
			return exitStatus{exitTimedOut, "the test event still waits behind other deliveries"}
		}
		return nil
	})
}

func (a *app) webhookDeliveriesCommand() *cobra.Command {
	var request, state string
	var limit int
	cmd := &cobra.Command{
		Use:   "deliveries [WEBHOOK]",
		Short: "List deliveries, newest first; -o json has each event and attempt",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.remote(func(ctx context.Context, client *api.Client, args []string) (err error) {
			var webhook api.Webhook
			if len(args) > 0 {
				if webhook, err = findWebhook(ctx, client, args[0]); err != nil {
					return err
				}
			}
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListDeliveries(ctx, &api.ListDeliveriesParams{
					Webhook: lo.EmptyableToPtr(webhook.ID), Request: lo.EmptyableToPtr(request),
					State: lo.EmptyableToPtr(api.DeliveryState(state)), PageSize: size, PageToken: token,
				})
			}, "ID WEBHOOK EVENT CREATED STATE ATTEMPTS RESULT", func(delivery api.Delivery) []string {
				return []string{
					delivery.ID, delivery.WebhookID, string(delivery.Event.Type), formatTime(delivery.CreatedAt),
					string(delivery.State), strconv.Itoa(len(delivery.Attempts)), lastResult(delivery),
				}
			})
		}),
	}
	cmd.Flags().StringVar(&request, "request", "", "only those about the request with this id")
	cmd.Flags().StringVar(&state, "state", "", "only pending, succeeded or failed")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("state", valuesOf("DeliveryState")))
	limitFlag(cmd, &limit, 50)
	return cmd
}

func (a *app) webhookRedeliverCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "redeliver DELIVERY",
		Short: "Send a delivery again now",
		Args:  oneArgument("the delivery's id"),
		RunE: a.remote(func(ctx context.Context, client *api.Client, args []string) error {
			return showAnswer(a, func(p *printer, delivery api.Delivery) {
				p.line(0, plain, "The delivery %s is queued again.", delivery.ID)
			})(read[api.Delivery](client.Redeliver(ctx, args[0])))
		}),
	}
}

func printWebhook(p *printer, webhook api.Webhook) { p.fields(webhookFields(webhook)...) }

func printIssuedWebhook(p *printer, issued api.IssuedWebhook) {
	p.fields(append(webhookFields(issued.Webhook), [2]string{"Secret", lo.FromPtr(issued.Secret)})...)
}

func webhookFields(webhook api.Webhook) [][2]string {
	var events []string
	for _, event := range webhook.Events {
		events = append(events, string(event))
	}
	orAll := func(filter []string) string { return cmp.Or(strings.Join(filter, ", "), "all") }
	fields := [][2]string{
		{"Webhook", webhook.ID}, {"Name", webhook.Name}, {"Format", string(webhook.Format)}, {"Host", webhook.Host},
		{"Events", orAll(events)}, {"Teams", orAll(webhook.Teams)}, {"Environments", orAll(webhook.Environments)},
		{"Disabled", lo.FromPtr(webhook.DisabledReason)},
	}
	if until := webhook.OldSecretExpiresAt; until != nil {
		fields = append(fields, [2]string{"Old secret", "signs until " + formatTime(*until)})
	}
	return fields
}

func printDelivery(p *printer, delivery api.Delivery) {
	p.fields([][2]string{{"Delivery", delivery.ID}, {"Event", delivery.Event.ID}, {"State", string(delivery.State)}, {"Result", lastResult(delivery)}}...)
}

func lastResult(delivery api.Delivery) string {
	if len(delivery.Attempts) == 0 {
		return ""
	}
	last := delivery.Attempts[len(delivery.Attempts)-1]
	if last.Error == nil && last.Status != nil {
		return fmt.Sprintf("The receiver answered %d in %d ms.", *last.Status, last.DurationMs)
	}
	return lo.FromPtr(last.Error)
}
