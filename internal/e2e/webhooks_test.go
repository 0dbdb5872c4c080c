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

	"github.com/samber/lo"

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

// managedWebhook is a receiver that has taken one test event, with the people who look after it.
type managedWebhook struct {
	*receiver
	auditor user
	first   api.Delivery
}

// command runs `fitout webhook`, and gives all that it prints.
func (m managedWebhook) command(code int, args ...string) string {
	m.t.Helper()
	ran := m.admin.command(append([]string{"webhook"}, args...)...).exited(m.t, code)
	return ran.out + ran.err
}

// retype makes the first delivery that of another event, since a test event is never retried.
func (m managedWebhook) retype() {
	m.admin.server.sql(m.t, `UPDATE deliveries SET event = event || '{"type": "request.failed"}' WHERE id = '`+m.first.ID+`'`)
}

// awaitAttempts gives the first delivery once it has so many.
func (m managedWebhook) awaitAttempts(count int) (delivery api.Delivery) {
	m.t.Helper()
	eventually(m.t, "the attempt is on record", func() bool {
		delivery = decode[api.Delivery](m.auditor.get("/v1/deliveries/" + m.first.ID))
		return len(delivery.Attempts) >= count
	})
	return delivery
}

// The cases share a server, and each has a webhook of its name.
func TestAnAdminManagesAWebhook(t *testing.T) {
	t.Parallel()
	server := startServer(t, allowLoopback)
	admin, auditor := server.newUser(t, "admin", "admin", "platform"), server.newUser(t, "auditor", "auditor", "platform")
	for name, c := range map[string]struct {
		test    func(*testing.T, managedWebhook)
		audited []string
	}{
		"settings":  {changesAWebhook, []string{"webhook.created", "webhook.tested", "webhook.updated"}},
		"rotation":  {signsWithBothSecrets, []string{"webhook.rotated", "delivery.redelivered"}},
		"retries":   {givesUpOnADelivery, []string{"webhook.updated"}},
		"pause":     {pausesForAReceiver, []string{"delivery.redelivered"}},
		"gone":      {disablesAWebhook, []string{"webhook.disabled"}},
		"retention": {deletesOldDeliveries, []string{"webhook.tested"}},
	} {
		t.Run(name, func(t *testing.T) {
			admin, auditor := user{t, server, admin.token}, user{t, server, auditor.token}
			m := managedWebhook{receiver: newReceiver(admin, name, http.StatusOK, "--event", "request.failed", "--team", "orders"), auditor: auditor}
			contains(t, m.command(0, "test", name), "answered 200")
			m.first = m.deliveries("")[0]
			equal(t, "the event", m.events(), []api.Event{m.first.Event})

			c.test(t, m)

			history := auditor.audit("")
			own := lo.Filter(history, func(event api.AuditEvent, _ int) bool { return event.Details["webhook"] == m.Webhook.ID })
			contains(t, asJSON(own), c.audited...)
			shown := asJSON(history) + server.log.String() + m.command(0, "list") + m.command(0, "show", name) + m.command(0, "deliveries", name)
			for _, path := range []string{"/v1/webhooks", "/v1/webhooks/" + m.Webhook.ID, "/v1/deliveries"} {
				shown += string(auditor.get(path).body)
			}
			lacks(t, shown, privatePath, "whsec_")
			m.command(0, "remove", m.Webhook.ID)
			auditor.get("/v1/deliveries/"+m.first.ID).refused(404, "not-found")
		})
	}
}

func changesAWebhook(t *testing.T, m managedWebhook) {
	unlisted := strings.Replace(m.url, "127.0.0.1", "localhost", 1)
	contains(t, m.command(1, "create", "other", "--url", unlisted), "/url: has the host localhost, which is not among notifications.allowed_hosts")
	contains(t, m.command(1, "update", "settings", "--url", unlisted), "allowed_hosts")
	contains(t, m.command(1, "create", "Settings", "--url", m.url), "already")
	contains(t, m.command(1, "create", "other", "--url", m.url, "--event", "request.fialed"), "/events/0")
	changed := parse[api.Webhook](t, m.admin.command("webhook", "update", "settings", "--team", "", "-o", "json"))
	equal(t, "the filters", fmt.Sprint(changed.Events, changed.Teams), "[request.failed] []")
}

// Both secrets sign until the overlap ends.
func signsWithBothSecrets(t *testing.T, m managedWebhook) {
	old := *m.Secret
	m.Secret = parse[api.IssuedWebhook](t, m.admin.command("webhook", "rotate", m.Webhook.Name, "-o", "json")).Secret
	redeliver := func() received {
		m.command(0, "redeliver", m.first.ID)
		messages := m.messages()
		last := messages[len(messages)-1]
		equal(t, "the body", string(last.body), string(messages[0].body))
		check(t, last.verify(*m.Secret))
		return last
	}
	check(t, redeliver().verify(old))
	m.admin.server.sql(t, "UPDATE webhooks SET old_secret_expires_at = now() WHERE id = '"+m.Webhook.ID+"'")
	if redeliver().verify(old) == nil {
		t.Error("the old secret still signs")
	}
}

// A failure is tried again, later each time, and in the end given up.
func givesUpOnADelivery(t *testing.T, m managedWebhook) {
	m.retype()
	m.answer.Store(http.StatusServiceUnavailable)
	m.admin.server.sql(t, "UPDATE deliveries SET state = 'pending', failures = 9, next_attempt_at = now() WHERE id = '"+m.first.ID+"'")
	equal(t, "the last wait", time.Until(*m.awaitAttempts(2).NextAttemptAt).Round(time.Hour), 24*time.Hour)
	m.command(0, "update", m.Webhook.Name, "--enable")
	equal(t, "the state", m.awaitAttempts(3).State, "failed")
}

func pausesForAReceiver(t *testing.T, m managedWebhook) {
	m.retype()
	// A redelivery has all of its retries before it.
	m.admin.server.sql(t, "UPDATE deliveries SET state = 'failed', failures = 11 WHERE id = '"+m.first.ID+"'")
	m.answer.Store(http.StatusTooManyRequests)
	m.command(0, "redeliver", m.first.ID)
	equal(t, "the wait that the receiver asked for", time.Until(*m.awaitAttempts(2).NextAttemptAt).Round(time.Hour), time.Hour)
}

func disablesAWebhook(t *testing.T, m managedWebhook) {
	m.retype()
	m.answer.Store(http.StatusGone)
	m.command(0, "redeliver", m.first.ID)
	equal(t, "the state", m.awaitAttempts(2).State, "failed")
	contains(t, m.command(1, "test", m.Webhook.Name), "is disabled. The receiver answered 410 Gone.")
	m.command(0, "update", m.Webhook.Name, "--enable")
	m.answer.Store(http.StatusNotFound)
	contains(t, m.command(5, "test", m.Webhook.Name), "404 Not Found")
}

// Retention takes only what is finished.
func deletesOldDeliveries(t *testing.T, m managedWebhook) {
	m.answer.Store(http.StatusNotFound)
	m.command(5, "test", m.Webhook.Name)
	equal(t, "the deliveries that have failed", len(m.deliveries("state=failed")), 1)
	m.admin.server.sql(t, fmt.Sprintf(`UPDATE deliveries SET updated_at = now() - interval '31 days', next_attempt_at = now() + interval '1 hour',
		state = CASE id WHEN '%s' THEN 'pending' ELSE state END WHERE webhook_id = '%s'`, m.first.ID, m.Webhook.ID))
	eventually(t, "the old delivery is deleted", func() bool {
		m.admin.server.sql(t, "UPDATE schedules SET due_at = now() WHERE task = 'retention'")
		return len(m.deliveries("state=failed")) == 0
	})
	equal(t, "the deliveries left", len(m.deliveries("")), 1)
}
