package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

const allowLoopback = "notifications: {allowed_hosts: [127.0.0.1]}"

func typesOf(events []api.Event) (types []string) {
	for _, event := range events {
		types = append(types, strings.TrimPrefix(string(event.Type), "request."))
	}
	return types
}

var wholeLife = []string{"created", "awaiting_approval", "approved", "queued", "applying", "succeeded"}

func TestWebhooksAndSlackTellOfRequests(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, someRules, allowLoopback))
	all := newReceiver(w.admin, "all", http.StatusOK)
	slack := newReceiver(w.admin, "slack", http.StatusOK, "--format", "slack")
	security := newReceiver(w.admin, "security", http.StatusOK, "--team", "security")
	endings := newReceiver(w.admin, "endings", http.StatusOK, "--environment", "prod", "--event", "request.succeeded,request.rejected")
	dead := newReceiver(w.admin, "dead", hangs)

	// Neither a preview nor a change that is rolled back is an event. The batch fails after its first request is stored.
	w.await(decode[api.Batch](w.requester.post("/v1/batches", `{"preview": true, "requests": [`+w.body(identityIn("shop"))+`]}`)).Items[0], "previewed")
	w.server.sql(t, "ALTER TABLE requests ADD CHECK (name <> 'unstorable')")
	w.requester.post("/v1/batches", `{"requests": [`+w.body(identityIn("shop"))+`, `+w.named("unstorable").body(identityIn("cart"))+`]}`).refused(500, "internal")
	equal(t, "the deliveries so far", decode[api.DeliveryPage](w.admin.get("/v1/deliveries")).Items, nil)

	w.await(w.submit(identityIn("shop", `"tags": {"Note": "only-in-the-spec"}`)), "succeeded")
	events := all.events()
	equal(t, "the events of a request that needs nobody", typesOf(events), wholeLife)
	equal(t, "the rules that approved", events[2].Data.Request.Plan.ApprovedByRules, []string{"identities"})
	lacks(t, asJSON(events), "only-in-the-spec")
	equal(t, "what filters and Slack let by", len(slack.messages())+len(security.messages())+len(endings.messages()), 0)
	stuck := dead.deliveries("state=pending")
	equal(t, "the dead receiver's pending deliveries", len(stuck), len(wholeLife))
	equal(t, "the attempts at its last one, which nobody has waited for", stuck[0].Attempts, nil)
	w.admin.command("webhook", "remove", "dead").exited(t, 0)

	w.setEnvironment("prod")
	request := w.await(decode[api.Request](w.requester.post("/v1/requests",
		strings.Replace(w.body(identityIn("shop")), "{", `{"reason": "Hurry <!channel>", `, 1))), "awaiting_approval")
	w.approve(request)
	decode[api.Request](w.approver.post("/v1/requests/"+request.ID+"/reject", nil))
	events = security.events()
	equal(t, "the events of a team that must approve", typesOf(events), []string{"awaiting_approval", "approved", "rejected"})
	approval := events[1].Data
	equal(t, "the approval", []any{approval.Actor.Name, approval.Cluster.Environment, approval.Request.Plan.Digest, approval.Request.Plan.Requirements[0].ApprovedBy},
		[]any{"orders-lead", "prod", request.Plan.Digest, []string{"orders-lead"}})
	equal(t, "the state before the rejection", *events[2].Data.Request.PreviousState, "awaiting_approval")
	equal(t, "the endings in production", endings.events(), events[2:])

	messages := slack.messages()
	equal(t, "Slack's messages", len(messages), 1)
	said := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(messages[0].body))
	contains(t, said, "*Approval needed:* apply workload-identity `app` on `orders`", "`prod`", "`orders-developer` of `orders`", `*Risk*\n`+string(request.Plan.Risk),
		"1 approval from orders, and 2 approvals from security", "Hurry &lt;!channel&gt;", "<"+request.URL+"|Review the plan>")
	lacks(t, said, "<!", `"verbatim":false`)

	// Approvers are called again when the rules come to ask for others.
	w.named("other").plan(identityIn("cart"))
	w.setEnvironment("dev")
	equal(t, "Slack's messages", len(slack.messages()), 3)
}

func TestNoEventIsLostToACrashOrAReceiverThatIsDown(t *testing.T) {
	t.Parallel()
	settings := filepath.Join(t.TempDir(), "fitout.yaml")
	check(t, os.WriteFile(settings, []byte("notifications: {allowed_hosts: [127.0.0.1]}"), 0o600))
	w := identityWorld(t, startProgram(t, pgtest.NewDatabase(t), "--config", settings))
	slow, down := newReceiver(w.admin, "slow", hangs), newReceiver(w.admin, "down", drops)

	// The server dies with one delivery under way, one behind it, and two that wait for a retry.
	request := w.plan(identityIn("shop"))
	eventually(t, "both receivers have been tried", func() bool {
		return slow.calls.Load() > 0 && !slices.ContainsFunc(down.deliveries(""), func(delivery api.Delivery) bool { return len(delivery.Attempts) == 0 })
	})
	w.server.kill(t)
	slow.answer.Store(http.StatusOK)
	w.server.revive(t)
	equal(t, "the events from before the crash", len(slow.events()), 2)
	w.run(request)

	down.answer.Store(http.StatusOK)
	eventually(t, "the retries are made", func() bool {
		w.server.sql(t, "UPDATE deliveries SET next_attempt_at = now()")
		return len(down.deliveries("state=pending")) == 0
	})
	for _, receiver := range []*receiver{slow, down} {
		events := slices.SortedFunc(slices.Values(receiver.events()), func(a, b api.Event) int { return a.Timestamp.Compare(b.Timestamp) })
		equal(t, "the events of "+receiver.Webhook.Name, typesOf(events), wholeLife)
	}
}

func TestAnAdminLooksAfterAWebhook(t *testing.T) {
	t.Parallel()
	server := startServer(t, allowLoopback)
	admin, auditor := server.newUser(t, "admin", "admin", "platform"), server.newUser(t, "auditor", "auditor", "platform")
	webhook := func(code int, args ...string) string {
		t.Helper()
		ran := admin.command(append([]string{"webhook"}, args...)...).exited(t, code)
		return ran.out + ran.err
	}
	r := newReceiver(admin, "changes", http.StatusOK, "--event", "request.failed", "--team", "orders")
	unlisted := strings.Replace(r.url, "127.0.0.1", "localhost", 1)
	contains(t, webhook(1, "create", "other", "--url", unlisted), "/url: has the host localhost, which is not among notifications.allowed_hosts")
	contains(t, webhook(1, "update", "changes", "--url", unlisted), "allowed_hosts")
	contains(t, webhook(1, "create", "Changes", "--url", r.url), "already")
	contains(t, webhook(1, "create", "other", "--url", r.url, "--event", "request.fialed"), "/events/0")
	changed := parse[api.Webhook](t, admin.command("webhook", "update", "changes", "--team", "", "-o", "json"))
	equal(t, "the filters", fmt.Sprint(changed.Events, changed.Teams), "[request.failed] []")

	contains(t, webhook(0, "test", "changes"), "answered 200")
	first := r.deliveries("")[0]
	equal(t, "the event", r.events(), []api.Event{first.Event})

	// Both secrets sign until the overlap ends.
	old := *r.Secret
	r.Secret = parse[api.IssuedWebhook](t, admin.command("webhook", "rotate", "changes", "-o", "json")).Secret
	redeliver := func() received {
		webhook(0, "redeliver", first.ID)
		messages := r.messages()
		last := messages[len(messages)-1]
		equal(t, "the body", string(last.body), string(messages[0].body))
		check(t, last.verify(*r.Secret))
		return last
	}
	check(t, redeliver().verify(old))
	server.sql(t, "UPDATE webhooks SET old_secret_expires_at = now()")
	if redeliver().verify(old) == nil {
		t.Error("the old secret still signs")
	}

	// A failure is tried again, later each time, and in the end given up. A test event is not, so this one is made another.
	r.answer.Store(http.StatusServiceUnavailable)
	latest := func(attempts int) (delivery api.Delivery) {
		eventually(t, "the attempt is on record", func() bool {
			delivery = decode[api.Delivery](auditor.get("/v1/deliveries/" + first.ID))
			return len(delivery.Attempts) >= attempts
		})
		return delivery
	}
	server.sql(t, `UPDATE deliveries SET state = 'pending', failures = 9, next_attempt_at = now(), event = event || '{"type": "request.failed"}'`)
	equal(t, "the last wait", time.Until(*latest(4).NextAttemptAt).Round(time.Hour), 24*time.Hour)
	webhook(0, "update", "changes", "--enable")
	equal(t, "the state", latest(5).State, "failed")

	r.answer.Store(http.StatusTooManyRequests)
	webhook(0, "redeliver", first.ID)
	equal(t, "the wait that the receiver asked for", time.Until(*latest(6).NextAttemptAt).Round(time.Hour), time.Hour)

	r.answer.Store(http.StatusGone)
	webhook(0, "redeliver", first.ID)
	equal(t, "the state", latest(7).State, "failed")
	contains(t, webhook(1, "test", "changes"), "is disabled. The receiver answered 410 Gone.")
	webhook(0, "update", "changes", "--enable")
	r.answer.Store(http.StatusNotFound)
	contains(t, webhook(5, "test", "changes"), "404 Not Found")

	history := asJSON(auditor.audit(""))
	contains(t, history, "webhook.created", "webhook.updated", "webhook.tested", "webhook.rotated", "webhook.disabled", "delivery.redelivered")
	shown := history + server.log.String() + webhook(0, "list") + webhook(0, "show", "changes") + webhook(0, "deliveries", "changes")
	for _, path := range []string{"/v1/webhooks", "/v1/webhooks/" + r.Webhook.ID, "/v1/deliveries"} {
		shown += string(auditor.get(path).body)
	}
	lacks(t, shown, privatePath, "whsec_")

	// Age takes only what is finished.
	server.sql(t, "UPDATE deliveries SET updated_at = now() - interval '31 days', next_attempt_at = now() + interval '1 hour', state = CASE id WHEN '"+first.ID+"' THEN 'pending' ELSE state END")
	eventually(t, "the old delivery is forgotten", func() bool {
		server.sql(t, "UPDATE schedules SET due_at = now() WHERE task = 'retention'")
		return len(r.deliveries("state=failed")) == 0
	})
	equal(t, "the deliveries left", len(r.deliveries("")), 1)
	webhook(0, "remove", r.Webhook.ID)
	auditor.get("/v1/deliveries/"+first.ID).refused(404, "not-found")
}
