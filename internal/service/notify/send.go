package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/fitout-eks/fitout/api"
)

// Timeout bounds one attempt.
const Timeout = 15 * time.Second

const (
	longestPause = time.Hour
	// An answer that is read to its end leaves the connection fit for the next event.
	longestAnswer = 64 << 10
)

// Destination is where an event goes.
type Destination struct {
	Format api.WebhookFormat
	URL    string
	// Secrets each add a signature.
	Secrets []string
}

// Result is an attempt, which holds neither the URL nor a secret.
type Result struct {
	api.DeliveryAttempt
	// Pause is how long the receiver has asked to be left alone.
	Pause time.Duration
}

// IsGone tells whether the receiver wants no more events.
func (r Result) IsGone() bool { return r.Status != nil && *r.Status == http.StatusGone }

// Send makes one attempt.
func Send(ctx context.Context, allowed AllowedHosts, to Destination, event api.Event) Result {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	var result Result
	began := time.Now()
	if err := allowed.Validate(to.URL); err != nil {
		result.Error = new("The URL " + err.Error() + ".")
	} else if request, err := to.request(ctx, event); err != nil {
		result.Error = new("The message could not be made: " + err.Error() + ".")
	} else {
		result = post(request, to.Format)
	}
	result.StartedAt, result.DurationMs = began.UTC(), int(time.Since(began).Milliseconds())
	return result
}

func (d Destination) request(ctx context.Context, event api.Event) (*http.Request, error) {
	var payload any = event
	if d.Format == api.WebhookFormatSlack {
		payload = slackMessageOf(event)
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, fmt.Errorf("encoding it: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its URL is not valid") // The cause quotes the URL.
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Fitout")
	if d.Format == api.WebhookFormatSlack {
		return request, nil
	}
	now, signatures := time.Now(), make([]string, len(d.Secrets))
	for i, secret := range d.Secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(event.ID, now, body)
		}
		if err != nil {
			return nil, fmt.Errorf("signing it: %w", err)
		}
	}
	request.Header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

// Such as channel_not_found. No other answer is kept, since it may repeat the URL.
var slackErrorCode = regexp.MustCompile(`^[a-z]+(_[a-z]+){1,6}$`)

func post(request *http.Request, format api.WebhookFormat) (result Result) {
	// Unlike a client, a transport follows no redirect.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		result.Error = new(whyUnanswered(err))
		return result
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, longestAnswer)) // The status has settled the outcome.
	result.Status = new(response.StatusCode)
	said := strings.TrimSpace(fmt.Sprintf("The receiver answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	switch class := response.StatusCode / 100; {
	case class == 2:
		return result
	case class == 3:
		said += ", and redirects are not followed"
	case format == api.WebhookFormatSlack && slackErrorCode.Match(answer):
		said += fmt.Sprintf(": %.60s", answer)
	}
	result.Error, result.Pause = new(said+"."), pauseAsked(response.Header.Get("Retry-After"))
	return result
}

// whyUnanswered repeats only errors that cannot quote what the receiver sent.
func whyUnanswered(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("The receiver did not answer within %s.", Timeout)
	}
	if cause, found := errors.AsType[*tls.CertificateVerificationError](err); found {
		return fmt.Sprintf("The receiver's certificate is not trusted: %.300q.", cause.Err.Error())
	}
	if cause, found := errors.AsType[*net.OpError](err); found {
		return fmt.Sprintf("The receiver could not be reached: %v.", cause)
	}
	return "The connection gave no HTTP answer."
}

func pauseAsked(retryAfter string) time.Duration {
	var pause time.Duration
	if seconds, err := strconv.ParseUint(retryAfter, 10, 32); err == nil {
		pause = time.Duration(seconds) * time.Second
	} else if until, err := http.ParseTime(retryAfter); err == nil {
		pause = time.Until(until)
	}
	return min(max(pause, 0), longestPause)
}
