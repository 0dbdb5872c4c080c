package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

func savedAs(t testing.TB, name, content string) string {
	file := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// tamper does what the database's owner can.
func (f *fitout) tamper(t testing.TB, statement string) {
	t.Helper()
	f.sql(t, "BEGIN; ALTER TABLE audit_events DISABLE TRIGGER USER; "+statement+
		"; ALTER TABLE audit_events ENABLE ALWAYS TRIGGER append_only, ENABLE ALWAYS TRIGGER prune_only; COMMIT")
}

func TestEvidenceAnswersAnAuditorAndVerifyNamesWhatWasTamperedWith(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, allowLoopback, `
		approvals: [{name: security, when: 'plan.widens_access', approvals: 1, teams: [security]}]`,
		"schedule: {audit_heads: 1s}"))
	request := w.plan(identityIn("shop", `"policies": ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]`))
	decode[api.Request](w.server.newUser(t, "security-lead", "approver", "security").approve(request))
	w.await(request, "succeeded")

	auditor := w.server.newUser(t, "outside-auditor", "auditor", "audit")
	evidence := parse[api.Evidence](t, auditor.command("audit", "evidence", request.ID))
	equal(t, "the plan", evidence.Plans[0].Plan.Digest, request.Plan.Digest)
	equal(t, "the rule", asJSON(evidence.Plans[0].Rules), `[{"approvals":1,"name":"security","teams":["security"],"when":"plan.widens_access"}]`)
	contains(t, asJSON(evidence.Plans[0].Approvals), "security-lead", `{"role":"approver","team":"security"}`)
	var writes []string
	for _, write := range evidence.Writes {
		if write.CallID != nil && write.Outcome == "succeeded" {
			writes = append(writes, write.Operation)
		}
	}
	equal(t, "the writes", slices.Sorted(slices.Values(writes)), slices.Sorted(slices.Values(w.writesOf(request))))

	teamHook, hook := newReceiver(w.admin, "orders", http.StatusOK, "--team", "orders"), newReceiver(w.admin, "archive", http.StatusOK, "--event", "audit.heads")
	var sent string
	eventually(t, "the heads are sent", func() bool {
		hook.mutex.Lock()
		defer hook.mutex.Unlock()
		for _, message := range hook.taken {
			sent += string(message.body)
		}
		return sent != ""
	})
	heads := savedAs(t, "heads.json", sent+auditor.command("audit", "heads").out)
	equal(t, "what a team's webhook got", len(teamHook.messages()), 0)
	export := auditor.command("audit", "export").out
	offline := user{t: t, server: &fitout{url: "http://127.0.0.1:1"}}
	for _, form := range []string{export, auditor.command("audit", "-o", "json").out} {
		equal(t, "the error for an export", offline.command("audit", "verify", "--file", savedAs(t, "export", form), "--heads", heads).err, "")
	}
	contains(t, offline.command("audit", "verify", "--file", savedAs(t, "export", export[:len(export)-9])).err, "cut short")

	events := auditor.audit("request=" + request.ID)
	last, approved := events[len(events)-1], events[slices.IndexFunc(events, func(event api.AuditEvent) bool { return event.Type == "request.approved" })]
	w.server.tamper(t, fmt.Sprint("DELETE FROM audit_events WHERE id = ", last.ID))
	equal(t, "the error without the heads", auditor.command("audit", "verify").err, "")
	contains(t, auditor.command("audit", "verify", "--heads", heads).err, w.cluster.ID, fmt.Sprintf("number %d was removed from its end", last.Sequence))
	w.server.tamper(t, fmt.Sprint("UPDATE audit_events SET actor_name = 'orders-lead' WHERE id = ", approved.ID))
	broken := auditor.command("audit", "verify")
	equal(t, "the exit code", broken.code, 1)
	contains(t, broken.err, fmt.Sprintf("event %d (number %d) has been changed", approved.ID, approved.Sequence))
}

// age moves the whole history into the past, with hashes that hold.
func (f *fitout) age(t testing.TB, by time.Duration, events []api.AuditEvent) {
	heads := map[string]string{}
	var statements []string
	for _, published := range events {
		event := audit.Stored(published)
		event.Time, event.PreviousHash = event.Time.Add(-by), heads[event.Chain]
		heads[event.Chain] = audit.Hash(event)
		statements = append(statements, fmt.Sprintf("UPDATE audit_events SET time = '%s', previous_hash = '%s', hash = '%s' WHERE id = %d",
			event.Time.Format(time.RFC3339Nano), event.PreviousHash, heads[event.Chain], event.ID))
	}
	f.tamper(t, strings.Join(statements, "; "))
	f.sql(t, fmt.Sprintf("UPDATE requests SET updated_at = updated_at - interval '%d seconds'", int(by.Seconds())))
}

func TestRetentionLeavesAnAuditThatVerifies(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, "retention: {audit: 90d, requests: 60d}", "schedule: {audit_heads: 1s}"))
	first := w.run(w.plan(identityIn("shop")))
	second := w.run(w.plan(identityIn("shop", `"tags": {"Tier": "gold"}`)))
	waiting := w.plan(identityIn("shop"))
	old := w.admin.audit("")
	w.server.age(t, 100*input.Day, old)
	contains(t, fmt.Sprint(w.server.trySQL(t, "DELETE FROM audit_events")), "append-only")
	decode[api.Request](w.requester.post("/v1/requests/"+waiting.ID+"/comment", api.Remark{Comment: "Still wanted"}))

	eventually(t, "both chains are pruned", func() bool {
		w.server.sql(t, "UPDATE schedules SET due_at = now() WHERE task = 'retention'")
		return len(w.admin.audit("type=audit.pruned")) == 2
	})
	equal(t, "the events that are left", len(w.admin.audit("")), 3)
	w.requester.get("/v1/requests/"+first.ID).refused(404, "not-found")
	equal(t, "the last request that succeeded", w.reread(second).State, "succeeded")
	equal(t, "whether its evidence says what it lacks", parse[api.Evidence](t, w.admin.command("audit", "evidence", second.ID)).EventsPruned, true)
	w.run(waiting)
	var chains []audit.Result
	check(t, json.Unmarshal([]byte(w.admin.command("audit", "verify", "-o", "json").out), &chains))
	equal(t, "the events that verify knows to be pruned", int(chains[0].PrunedThrough+chains[1].PrunedThrough), len(old))
	equal(t, "the error of a team's own verify", w.requester.command("audit", "verify").err, "")

	// A chain that has been tampered with is evidence, and stays.
	w.server.tamper(t, "DELETE FROM audit_events WHERE type = 'request.commented'")
	contains(t, w.admin.command("audit", "verify").err, fmt.Sprintf("number %d was removed", chains[0].PrunedThrough+1))
	conn := must(pgx.Connect(t.Context(), w.server.databaseURL))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	_, err := audit.Prune(t.Context(), store.New(conn), w.cluster.ID, time.Now())
	contains(t, fmt.Sprint(err), "is broken")
}
