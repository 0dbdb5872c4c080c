package e2e

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

const takeoverLimit = 30 * time.Second

// chaosEvidence is all that the checks go by.
type chaosEvidence struct {
	// These are the test's own books.
	Accepted []acceptedRequest
	Strikes  []strike
	Journal  []journalEntry
	// These are the sandbox's. The calls come account by account, and each account has one cluster.
	Before, After []string
	Calls         []sandbox.Call
	// These are Fitout's word.
	Requests []api.Request
	Events   []api.AuditEvent
}

// chaosPromises each have a check, and forgeries of the evidence that it must notice.
var chaosPromises = []struct {
	name       string
	violations func(chaosEvidence) []string
	forgeries  []func(*chaosEvidence)
}{
	{"no accepted request is lost", chaosEvidence.lostRequests, []func(*chaosEvidence){
		func(e *chaosEvidence) { e.Requests = e.Requests[1:] },
		func(e *chaosEvidence) { e.Requests[0].State = "queued" },
		func(e *chaosEvidence) { e.Requests = append(e.Requests, api.Request{ID: "req_twin"}) },
		func(e *chaosEvidence) { e.Accepted[0].Key, e.Accepted[1].Key = "same", "same" },
	}},
	{"nothing unapproved is written", chaosEvidence.unapprovedWrites, []func(*chaosEvidence){
		func(e *chaosEvidence) { e.accepted(e.Strikes[0].Request).ApprovedAt = time.Time{} },
		func(e *chaosEvidence) { e.accepted(e.Strikes[0].Request).ApprovedAt = time.Now() },
		func(e *chaosEvidence) { e.accepted(e.Strikes[0].Request).Approved = nil },
	}},
	{"no orphan is left", chaosEvidence.orphans, []func(*chaosEvidence){
		func(e *chaosEvidence) { e.After = append(e.After, "shop-0: role KarpenterController-shop-0") },
		func(e *chaosEvidence) { e.Before = append(e.Before, "shop-0: role someone-elses") },
	}},
	{"no two runs overlap on a cluster", chaosEvidence.overlaps, []func(*chaosEvidence){
		func(e *chaosEvidence) {
			first := e.writes()[0]
			other := first
			other.Session, other.App = e.writes()[len(e.writes())-1].Session, ""
			e.Calls = append(e.Calls, slices.Repeat([]sandbox.Call{first, other}, 3)...)
		},
	}},
	{"only the lease's holder starts a write", chaosEvidence.unleasedWrites, []func(*chaosEvidence){
		forgeWokenWrite,
		func(e *chaosEvidence) {
			i := slices.IndexFunc(e.Calls, func(call sandbox.Call) bool { return call.Write && call.App != "" })
			e.Calls[i].App = "another-replica"
		},
	}},
	{"the audit has every write", chaosEvidence.unauditedWrites, []func(*chaosEvidence){
		func(e *chaosEvidence) {
			i := slices.IndexFunc(e.Events, func(event api.AuditEvent) bool {
				return event.Details["aws_request_id"] != "" && len(e.eventsOf(text(event.RequestID), "request.interrupted")) == 0
			})
			e.Events = slices.Delete(e.Events, i, i+1)
		},
		func(e *chaosEvidence) {
			e.Events = slices.DeleteFunc(e.Events, func(event api.AuditEvent) bool { return event.Details["outcome"] == "unknown" })
		},
	}},
	{"another replica takes over within 30 s", chaosEvidence.slowTakeovers, []func(*chaosEvidence){
		func(e *chaosEvidence) {
			for i := range e.Calls {
				e.Calls[i].Time = e.Calls[i].Time.Add(time.Hour)
			}
			e.Events = nil
		},
	}},
	{"every fault hits a run", chaosEvidence.missedFaults, []func(*chaosEvidence){
		func(e *chaosEvidence) { e.Strikes[0].At = time.Now() },
		func(e *chaosEvidence) {
			e.Calls = slices.DeleteFunc(e.Calls, func(call sandbox.Call) bool { return call.Fault == sandbox.LoseResponse })
		},
	}},
}

func (c *chaos) judge() {
	for _, promise := range chaosPromises {
		if violations := promise.violations(c.evidence); len(violations) > 0 {
			c.t.Errorf("it is not so that %s:\n%s", promise.name, strings.Join(violations[:min(len(violations), 20)], "\n"))
			continue
		}
		for i, forge := range promise.forgeries {
			forged := c.evidence.clone()
			if forge(&forged); len(promise.violations(forged)) == 0 {
				c.t.Errorf("the check that %s passed its forgery %d", promise.name, i)
			}
		}
	}

	admin := c.worlds[0].admin
	if verified := admin.command("audit", "verify"); verified.code != 0 {
		c.t.Errorf("the audit chains do not verify: %s%s", verified.out, verified.err)
	}
	c.front.sql(c.t, `ALTER TABLE audit_events DISABLE TRIGGER USER;
		UPDATE audit_events SET type = 'request.commented' WHERE type = 'request.interrupted'`)
	if admin.command("audit", "verify").code == 0 {
		c.t.Error("the audit chains verify with forged events")
	}
}

func (e chaosEvidence) clone() chaosEvidence {
	return chaosEvidence{
		slices.Clone(e.Accepted), slices.Clone(e.Strikes), slices.Clone(e.Journal), slices.Clone(e.Before), slices.Clone(e.After),
		slices.Clone(e.Calls), slices.Clone(e.Requests), slices.Clone(e.Events),
	}
}

// requestOf reads the name of the call's role session.
func requestOf(call sandbox.Call) string { return strings.TrimPrefix(call.Session, "fitout-") }

func describeCall(call sandbox.Call) string {
	return fmt.Sprintf("%s:%s %s at %s by %s %s", call.Service, call.Operation, call.Object, call.Time.Format(time.StampMilli), call.Session, call.App)
}

// accepted gives an empty one for a request that the client never made.
func (e chaosEvidence) accepted(id string) *acceptedRequest {
	if i := slices.IndexFunc(e.Accepted, func(entry acceptedRequest) bool { return entry.ID == id }); i >= 0 {
		return &e.Accepted[i]
	}
	return &acceptedRequest{}
}

func (e chaosEvidence) writes() []sandbox.Call {
	return lo.Filter(e.Calls, func(call sandbox.Call, _ int) bool { return call.Write })
}

func (e chaosEvidence) eventsOf(requestID, eventType string) (events []api.AuditEvent) {
	for _, event := range e.Events {
		if text(event.RequestID) == requestID && event.Type == eventType {
			events = append(events, event)
		}
	}
	return events
}

func (e chaosEvidence) lostRequests() (violations []string) {
	states, byKey := map[string]api.RequestState{}, map[string]string{}
	for _, request := range e.Requests {
		if states[request.ID] = request.State; e.accepted(request.ID).ID == "" {
			violations = append(violations, fmt.Sprintf("the client never heard of %s, with the key %s", request.ID, text(request.Reason)))
		}
	}
	for _, entry := range e.Accepted {
		if states[entry.ID] != entry.End {
			violations = append(violations, fmt.Sprintf("%s is %s, want %s", entry.ID, cmp.Or(states[entry.ID], "gone"), entry.End))
		}
		if twin := byKey[entry.Key]; twin != "" && entry.Key != "" { // Those of the rollout have none.
			violations = append(violations, fmt.Sprintf("the key %s made both %s and %s", entry.Key, twin, entry.ID))
		}
		byKey[entry.Key] = entry.ID
	}
	return violations
}

// unapprovedWrites holds each write to the time of its approval, and the audit's account of it to the approved plan.
func (e chaosEvidence) unapprovedWrites() (violations []string) {
	for _, call := range e.writes() {
		if approvedAt := e.accepted(requestOf(call)).ApprovedAt; approvedAt.IsZero() || call.Time.Before(approvedAt) {
			violations = append(violations, "nobody had approved "+describeCall(call))
		}
	}
	for _, event := range e.Events {
		if id, resource := text(event.RequestID), event.Details["resource"]; event.Type == "resource.write" && !slices.Contains(e.accepted(id).Approved, resource) {
			violations = append(violations, fmt.Sprintf("%s wrote %s, which its approved plan does not change", id, resource))
		}
	}
	return violations
}

// What the kinds' pages say stays after a removal.
var outlastsRemoval = regexp.MustCompile(`^[\w-]+: (` + strings.Join(append([]string{
	`CustomResourceDefinition <none> \S+\.cert-manager\.io`,
	// cert-manager issued the Secret, and the namespace stays for it.
	`Secret opentelemetry-operator-system opentelemetry-operator-controller-manager-service-cert`, `Namespace <none> opentelemetry-operator-system`,
}, permanent...), "|") + `)( |$)`)

func (e chaosEvidence) orphans() (violations []string) {
	for _, line := range e.After {
		if !slices.Contains(e.Before, line) && !outlastsRemoval.MatchString(line) {
			violations = append(violations, fmt.Sprintf("left behind in %.200s", line))
		}
	}
	for _, line := range e.Before {
		if !slices.Contains(e.After, line) {
			violations = append(violations, fmt.Sprintf("gone or changed in %.200s", line))
		}
	}
	return violations
}

// overlaps wants each run's writes to reach the account in one stretch. A request whose plan went stale has run twice.
func (e chaosEvidence) overlaps() (violations []string) {
	last, stretches := map[string]string{}, map[string]int{}
	for _, call := range slices.DeleteFunc(e.writes(), e.landedLate) {
		id := requestOf(call)
		if other := last[call.Account]; other != id {
			if stretches[id]++; stretches[id] > len(e.eventsOf(id, "request.applying")) {
				violations = append(violations, fmt.Sprintf("%s came after a write of %s", describeCall(call), other))
			}
		}
		last[call.Account] = id
	}
	return violations
}

// unauditedWrites matches writes by their ids. One whose answer never came needs an event of unknown outcome to itself.
func (e chaosEvidence) unauditedWrites() (violations []string) {
	// The sandbox and the audit have different names for what is done in a cluster.
	sortOf := func(requestID, operation string) string {
		if strings.HasPrefix(operation, "kubernetes:") || strings.HasPrefix(operation, "helm:") {
			operation = sandbox.Kubernetes
		}
		return requestID + " " + operation
	}
	answered, unanswered := map[string]bool{}, map[string]int{}
	for _, event := range e.Events {
		switch id := cmp.Or(event.Details["aws_request_id"], event.Details["kubernetes_audit_id"]); {
		case event.Type != "resource.write":
		case id != "":
			answered[id] = true
		case event.Details["outcome"] == "unknown":
			unanswered[sortOf(text(event.RequestID), event.Details["operation"])]++
		}
	}
	for _, call := range e.writes() {
		// Kubernetes' client sends a throttled call again, as part of the same write.
		if answered[call.RequestID] || call.Service == sandbox.Kubernetes && call.Fault == sandbox.Throttle {
			continue
		}
		sort := sortOf(requestOf(call), call.Service+":"+call.Operation)
		if unanswered[sort]--; unanswered[sort] < 0 {
			violations = append(violations, "no event tells of "+describeCall(call))
		}
	}
	return violations
}

// takenOver is when another replica first called AWS for the run or, if people had asked for that, cancelled it.
func (s strike) takenOver(calls []sandbox.Call, events []api.AuditEvent) (at time.Time, taken bool) {
	for _, call := range calls {
		if requestOf(call) == s.Request && call.Time.After(s.At) && call.App != "" && call.App != s.Replica {
			return call.Time, true
		}
	}
	for _, event := range events {
		if text(event.RequestID) == s.Request && event.Type == "request.cancelled" {
			return event.Time, true
		}
	}
	return at, false
}

// takeover counts from the last stop of a replica before it, since that may have been the one that was taking over.
// It leaves out the time for which the database was down.
func (e chaosEvidence) takeover(s strike) (took time.Duration, taken bool) {
	at, taken := s.takenOver(e.Calls, e.Events)
	took = at.Sub(s.At)
	for _, other := range e.Strikes {
		switch {
		case !other.At.After(s.At) || !other.At.Before(at):
		case other.Kind.stopsAReplica():
			took = at.Sub(other.At)
		default:
			took -= min(other.Outage, at.Sub(other.At))
		}
	}
	return took.Round(100 * time.Millisecond), taken
}

func (e chaosEvidence) slowTakeovers() (violations []string) {
	for _, s := range e.Strikes {
		if took, taken := e.takeover(s); s.Kind.stopsAReplica() && (!taken || took > takeoverLimit) {
			violations = append(violations, fmt.Sprintf("after the %s of %s, %s waited for %s", s.Kind, s.Replica, s.Request, took))
		}
	}
	return violations
}

func (e chaosEvidence) missedFaults() (violations []string) {
	for _, s := range e.Strikes {
		var running, interrupted bool
		for _, event := range e.Events {
			switch state, moved := event.Details["to"]; {
			case text(event.RequestID) != s.Request:
			case moved && event.Time.Before(s.At):
				running = state == "applying"
			case event.Type == "request.interrupted" && event.Time.After(s.At):
				interrupted = true
			}
		}
		if !running || s.Kind.stopsAReplica() && !interrupted {
			violations = append(violations, fmt.Sprintf("the %s at %s missed the run of %s", s.Kind, s.At.Format(time.StampMilli), s.Request))
		}
	}
	for _, effect := range []sandbox.Effect{sandbox.Throttle, sandbox.LoseResponse} {
		if !slices.ContainsFunc(e.writes(), func(call sandbox.Call) bool { return call.Fault == effect }) {
			violations = append(violations, fmt.Sprintf("no write met the fault %s", effect))
		}
	}
	return violations
}

func (e chaosEvidence) summary() string {
	kinds, states, faults := map[string]int{}, map[api.RequestState]int{}, map[sandbox.Effect]int{}
	for _, request := range e.Requests {
		kinds[fmt.Sprint(request.Kind, "/", request.Action)]++
		states[request.State]++
	}
	for _, call := range e.Calls {
		faults[call.Fault]++
	}
	var takeovers []time.Duration
	for _, s := range e.Strikes {
		if took, _ := e.takeover(s); s.Kind.stopsAReplica() {
			takeovers = append(takeovers, took)
		}
	}
	return fmt.Sprintf("%d requests: %s\nthey ended as %s\n%d calls, of which %d were writes, %d were throttled, %d lost their answer and %d landed late\ntakeovers: %v",
		len(e.Requests), asJSON(kinds), asJSON(states), len(e.Calls), len(e.writes()), faults[sandbox.Throttle], faults[sandbox.LoseResponse],
		len(lo.Filter(e.writes(), func(call sandbox.Call, _ int) bool { return e.landedLate(call) })), takeovers)
}
