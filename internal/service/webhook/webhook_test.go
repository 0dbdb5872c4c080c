package webhook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/service/notify"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

func newKeys(t *testing.T) secret.Keys {
	file := filepath.Join(t.TempDir(), "key")
	lo.Must0(secret.Create(file))
	return lo.Must(secret.Load(file))
}

func TestHowFiltersChange(t *testing.T) {
	filtered := store.Webhook{Events: []string{"request.failed"}, Teams: []string{"orders"}, Environments: []string{"prod"}}
	slack := filtered
	slack.Format = api.WebhookFormatSlack
	const forPeople = `["enablement.drifted","request.awaiting_approval","rollout.awaiting_approval","rollout.halted","upgrade.awaiting_approval","upgrade.halted"]`
	for name, c := range map[string]struct {
		before store.Webhook
		given  Filters
		want   string
	}{
		"a new webhook":          {want: `[[],[],[]]`},
		"none given":             {before: filtered, want: `[["request.failed"],["orders"],["prod"]]`},
		"one emptied":            {filtered, Filters{Teams: []string{}}, `[["request.failed"],[],["prod"]]`},
		"one replaced":           {filtered, Filters{Teams: []string{"search", "billing", "search"}}, `[["request.failed"],["billing","search"],["prod"]]`},
		"a new one for Slack":    {before: store.Webhook{Format: api.WebhookFormatSlack}, want: `[` + forPeople + `,[],[]]`},
		"Slack's own events":     {before: slack, want: `[["request.failed"],["orders"],["prod"]]`},
		"Slack's events emptied": {slack, Filters{Events: []string{}}, `[` + forPeople + `,["orders"],["prod"]]`},
	} {
		t.Run(name, func(t *testing.T) {
			webhook := c.before
			c.given.applyTo(&webhook)
			if got := string(lo.Must(json.Marshal([][]string{webhook.Events, webhook.Teams, webhook.Environments}))); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func answered(status int, pause time.Duration) notify.Result {
	result := notify.Result{DeliveryAttempt: api.DeliveryAttempt{Status: &status}, Pause: pause}
	if status != http.StatusOK {
		result.Error = new(http.StatusText(status))
	}
	return result
}

func TestWhatBecomesOfAnAttempt(t *testing.T) {
	type outcome struct {
		state        store.DeliveryState
		failures     int32
		delay, pause time.Duration
		disable      bool
	}
	const pending, failed = store.DeliveryPending, store.DeliveryFailed
	unanswered := notify.Result{DeliveryAttempt: api.DeliveryAttempt{Error: new("It timed out.")}}
	for name, c := range map[string]struct {
		delivery   store.Delivery
		result     notify.Result
		urlChanged bool
		want       outcome
	}{
		"a success": {result: answered(200, 0), want: outcome{state: store.DeliverySucceeded}},
		"no answer": {result: unanswered, want: outcome{state: pending, failures: 1, delay: 5 * time.Second}},
		"the tenth failure": {
			delivery: store.Delivery{Failures: 9}, result: answered(503, 0), want: outcome{state: pending, failures: 10, delay: 24 * time.Hour},
		},
		"the eleventh":            {delivery: store.Delivery{Failures: 10}, result: answered(503, 0), want: outcome{state: failed, failures: 11}},
		"a request for a pause":   {result: answered(429, time.Hour), want: outcome{state: pending, failures: 1, delay: 5 * time.Second, pause: time.Hour}},
		"a receiver that is gone": {result: answered(410, 0), want: outcome{state: failed, failures: 1, disable: true}},
		"a test event that fails": {
			delivery: store.Delivery{Event: api.Event{Type: api.EventTypeWebhookTest}}, result: answered(404, 0), want: outcome{state: failed, failures: 1},
		},
		"a success at the old URL": {result: answered(200, 0), urlChanged: true, want: outcome{state: store.DeliverySucceeded}},
		"a failure at the old URL": {result: answered(410, time.Hour), urlChanged: true, want: outcome{state: pending}},
	} {
		t.Run(name, func(t *testing.T) {
			o := outcomeOf(c.delivery, c.result, c.urlChanged)
			if got := (outcome{o.State, o.Failures, o.Delay, o.pause, o.disable}); got != c.want || len(o.Attempts) != 1 {
				t.Errorf("got %+v with %d attempts, want %+v", got, len(o.Attempts), c.want)
			}
		})
	}
}

func TestOnlyTheLatestAttemptsAreKept(t *testing.T) {
	kept := outcomeOf(store.Delivery{Attempts: make([]api.DeliveryAttempt, attemptsKept)}, answered(200, 0), false).Attempts
	if len(kept) != attemptsKept || kept[attemptsKept-1].Status == nil {
		t.Errorf("it keeps %d, of which the last is %+v", len(kept), kept[len(kept)-1])
	}
}

const storedURL = "https://hooks.example.com/private-path"

func newService(t *testing.T) *Service {
	return New(&state.DB{Config: config.Config{Keys: newKeys(t), Notifications: config.Notifications{AllowedHosts: []string{"*.example.com"}}}})
}

func TestSettingTheURL(t *testing.T) {
	service := newService(t)
	before := store.Webhook{URL: lo.Must(service.db.Seal(storedURL)), Host: "hooks.example.com"}
	for name, c := range map[string]struct {
		url, host, refusal string
		changes            bool
	}{
		"the same, as pasted":       {url: " " + storedURL + "\n", host: "hooks.example.com"},
		"another":                   {url: "https://chat.example.com:8443/private-path", host: "chat.example.com:8443", changes: true},
		"a host that is not listed": {url: "https://hooks.example.org/private-path", host: "hooks.example.com", refusal: "/url: has the host hooks.example.org"},
	} {
		t.Run(name, func(t *testing.T) {
			after := before
			err := service.setURL(&after, c.url)
			if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) || after.Host != c.host || (after.URL != before.URL) != c.changes {
				t.Errorf("got %+v, %v", after, err)
			}
			if shown := fmt.Sprint(after, webhookDetails(after), err); strings.Contains(shown, "private-path") {
				t.Errorf("the path is in the clear: %s", shown)
			}
		})
	}
}

func TestAnOldSecretSignsUntilTheOverlapEnds(t *testing.T) {
	service := newService(t)
	seal := func(value string) secret.Sealed { return lo.Must(service.db.Seal(value)) }
	for name, c := range map[string]struct {
		old   string
		until *time.Time
		want  []string
	}{
		"before any rotation": {want: []string{"new"}},
		"during the overlap":  {"old", new(time.Now().Add(time.Hour)), []string{"new", "old"}},
		"after it":            {"old", new(time.Now()), []string{"new"}},
	} {
		t.Run(name, func(t *testing.T) {
			to, err := service.destinationOf(store.Webhook{URL: seal(storedURL), Secret: seal("new"), OldSecret: seal(c.old), OldSecretExpiresAt: c.until})
			if err != nil || to.URL != storedURL || !slices.Equal(to.Secrets, c.want) {
				t.Errorf("got %+v, %v", to, err)
			}
		})
	}
}
