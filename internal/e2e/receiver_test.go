package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
)

// What a receiver can do in place of answering with a status.
const (
	hangs = -1
	drops = -2
)

// privatePath is the part of every receiver's URL that must never be shown.
const privatePath = "/services/T0/B0/private-path"

// receiver is the far end of one webhook.
type receiver struct {
	api.IssuedWebhook
	t     testing.TB
	admin user
	url   string
	// answer is a status, hangs or drops. calls counts them all, and taken has those that got 200.
	answer, calls atomic.Int32
	mutex         sync.Mutex
	taken         []received
}

type received struct {
	header http.Header
	body   []byte
}

func (r received) verify(secret string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return verifier.Verify(r.body, r.header)
}

func newReceiver(admin user, name string, answer int32, flags ...string) *receiver {
	t := admin.t
	t.Helper()
	r := listenAsReceiver(t, answer)
	r.admin = admin
	r.IssuedWebhook = parse[api.IssuedWebhook](t, admin.server.command(t, admin.token, r.url+"\n", append([]string{"webhook", "create", name, "--url", "-", "-o", "json"}, flags...)...))
	return r
}

func listenAsReceiver(t testing.TB, answer int32) *receiver {
	r := &receiver{t: t}
	r.answer.Store(answer)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL + privatePath
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, call *http.Request) {
	body, err := io.ReadAll(call.Body)
	answer := r.answer.Load()
	r.calls.Add(1)
	switch {
	case answer == hangs:
		select {
		case <-call.Context().Done():
		case <-r.t.Context().Done():
		}
		fallthrough
	case answer == drops, err != nil:
		panic(http.ErrAbortHandler)
	case answer == http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "3600")
	case answer == http.StatusOK:
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.taken = append(r.taken, received{call.Header, body})
	}
	w.WriteHeader(int(answer))
}

func (r *receiver) deliveries(query string) []api.Delivery {
	r.t.Helper()
	return decode[api.DeliveryPage](r.admin.get("/v1/deliveries?webhook=" + r.Webhook.ID + "&" + query)).Items
}

// messages are all that it has taken, once nothing is pending.
func (r *receiver) messages() []received {
	r.t.Helper()
	eventually(r.t, "nothing is pending for "+r.Webhook.Name, func() bool { return len(r.deliveries("state=pending")) == 0 })
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.taken)
}

// events are the messages, each of which must verify and fit the OpenAPI document.
func (r *receiver) events() (events []api.Event) {
	r.t.Helper()
	for _, message := range r.messages() {
		check(r.t, message.verify(*r.Secret))
		check(r.t, input.Schema("Event").Validate(must(input.Parse(message.body))(r.t)).OrNil())
		var event api.Event
		check(r.t, json.Unmarshal(message.body, &event))
		equal(r.t, "the header webhook-id", message.header.Get("webhook-id"), event.ID)
		events = append(events, event)
	}
	return events
}
