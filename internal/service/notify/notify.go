// Package notify sends one event to one destination, as a Standard Webhook or a Slack message. It keeps no state.
package notify

import (
	"crypto/rand"
	"encoding/base64"
	"time"

	"github.com/fitout-eks/fitout/api"
)

// Accepts tells whether an event is for a format. It is false where Slack would call people to a request that needs none, or once for each request of a rollout or an upgrade,
// or be sent what only a program can keep.
func Accepts(format api.WebhookFormat, event api.Event) bool {
	request := event.Data.Request
	switch {
	case format != api.WebhookFormatSlack || request == nil:
		return format != api.WebhookFormatSlack || event.Type != api.EventTypeAuditHeads
	case request.RolloutID != nil || request.UpgradeID != nil:
		return event.Type == api.EventTypeRequestFailed || event.Type == api.EventTypeRequestPaused
	}
	aboutApproval := event.Type == api.EventTypeRequestAwaitingApproval || event.Type == api.EventTypeRequestApproved
	return !aboutApproval || len(request.Plan.Requirements) > 0
}

// NewSecret makes a signing secret. Slack has none.
func NewSecret(format api.WebhookFormat) string {
	if format == api.WebhookFormatSlack {
		return ""
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// retryDelays are the backoff of a webhook delivery. They add up to a little over three days.
var retryDelays = []time.Duration{
	5 * time.Second, 30 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// RetryDelay is how long to wait after one or more failures. It is false once the event is given up.
func RetryDelay(failures int) (time.Duration, bool) {
	if failures > len(retryDelays) {
		return 0, false
	}
	return retryDelays[failures-1], true
}
