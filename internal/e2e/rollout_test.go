package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

// addClusters gives the world's account more clusters, shop-01 and so on, with no nodes.
func (w *world) addClusters(count int) (added []*world) {
	for i := range count {
		added = append(added, w.withCluster(setting{name: fmt.Sprintf("shop-%02d", i+1), noNodes: true}))
	}
	return added
}

// identityRollout gives the body of a rollout to the clusters shop-*.
func identityRollout(patch string, fields ...string) string {
	return `{` + strings.Join(append(fields, `"kind": "workload-identity", "name": "app", "selector": {"names": ["shop-*"]}, "patch": `+patch), ", ") + `}`
}

func (u user) rollOut(body string) api.Rollout {
	u.t.Helper()
	return u.awaitRollout(decode[api.Rollout](u.post("/v1/rollouts", body)), "awaiting_approval")
}

func (u user) untilRollout(rollout *api.Rollout, what string, holds func() bool) {
	u.t.Helper()
	var held bool
	defer func() {
		if !held {
			u.t.Logf("the rollout is %s in wave %d: %s %v", rollout.State, rollout.Wave, text(rollout.StateDetail), rollout.Counts)
		}
	}()
	eventually(u.t, "the rollout "+what, func() bool {
		*rollout = decode[api.Rollout](u.get("/v1/rollouts/" + rollout.ID))
		held = holds()
		return held
	})
}

// awaitRollout waits until a rollout, and every run of it, has come to rest, which must be in the given state.
func (u user) awaitRollout(rollout api.Rollout, state api.RolloutState) api.Rollout {
	u.t.Helper()
	u.untilRollout(&rollout, "comes to rest", func() bool {
		return rollout.State != "planning" && rollout.State != "running" && rollout.Counts["applying"]+rollout.Counts["planning"] == 0
	})
	if rollout.State != state {
		u.t.Fatalf("the rollout is %s, want %s: %s\n%s", rollout.State, state, text(rollout.StateDetail), asJSON(rollout.Requests))
	}
	return rollout
}

func awaitedPlans(rollout api.Rollout) api.NewRolloutApproval {
	approval := api.NewRolloutApproval{Plans: map[string]string{}}
	for _, request := range rollout.Requests {
		if request.State == "awaiting_approval" {
			approval.Plans[request.ID] = *request.PlanDigest
		}
	}
	return approval
}

func (u user) approveRollout(rollout api.Rollout) api.RolloutApproval {
	u.t.Helper()
	return decode[api.RolloutApproval](u.post("/v1/rollouts/"+rollout.ID+"/approve", awaitedPlans(rollout)))
}

func (u user) actOn(rollout api.Rollout, verb string) api.Rollout {
	u.t.Helper()
	return decode[api.Rollout](u.post("/v1/rollouts/"+rollout.ID+"/"+verb, nil))
}

func requestOn(rollout api.Rollout, cluster string) api.Request {
	return api.Request{ID: rollout.Requests[slices.IndexFunc(rollout.Requests, func(r api.RolloutRequest) bool { return r.ClusterName == cluster })].ID}
}

func waveSizes(rollout api.Rollout) []int {
	sizes := make([]int, rollout.WaveCount+1)
	for _, request := range rollout.Requests {
		sizes[request.Wave]++
	}
	return sizes[1:]
}

func TestARolloutOverFiftyClustersHaltsSurvivesAKillAndFinishes(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startProgram(t, pgtest.NewDatabase(t)))
	w.addClusters(50)
	const concurrency = 12
	rollout := w.requester.rollOut(identityRollout(identityIn("shop"), `"create": true, "soak": "0s", "waves": [{"size": 2}, {"percent": 20}]`, fmt.Sprint(`"concurrency": `, concurrency)))
	equal(t, "the waves", waveSizes(rollout), []int{2, 10, 38})
	equal(t, "the groups of plans", len(rollout.Groups), 1)
	failing, held := requestOn(rollout, "shop-05"), requestOn(rollout, "shop-20")
	fault := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-" + failing.ID, Operation: "CreatePodIdentityAssociation"})

	equal(t, "the approvals", len(w.approver.approveRollout(rollout).Approved), 50)
	rollout = w.requester.awaitRollout(rollout, "halted")
	equal(t, "the wave in which it halted", rollout.Wave, 2)
	contains(t, text(rollout.StateDetail), "1 has failed")

	w.server.crash(t)
	w.await(w.named("own").approve(w.named("own").plan(identityIn("reports"))), "succeeded") // The workers are at work again.
	rollout = w.requester.awaitRollout(rollout, "halted")
	for _, request := range rollout.Requests[12:] {
		equal(t, "a request of the third wave", string(request.State)+fmt.Sprint(w.writesOf(api.Request{ID: request.ID})), "queued[]")
	}

	fault.Remove()
	hold := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Session: "fitout-" + held.ID, Operation: "CreateRole", Times: 1})
	w.requester.actOn(rollout, "retry")
	w.awaitHit(hold)
	w.server.crash(t)
	hold.Remove()
	equal(t, "the end", w.requester.awaitRollout(rollout, "succeeded").Counts, map[string]int{"succeeded": 50})
	equal(t, "the roles made for the request that was killed", strings.Count(fmt.Sprint(w.writesOf(held)), "iam:CreateRole"), 1)

	waves, running, lastWave := map[string]int{}, map[string]bool{}, 0
	for _, request := range rollout.Requests {
		waves[request.ID] = request.Wave
	}
	for _, event := range w.admin.audit("") {
		if id := text(event.RequestID); waves[id] > 0 && event.Type == "request.applying" {
			if running[id] = true; len(running) > concurrency || waves[id] < lastWave {
				t.Errorf("a request of wave %d started after one of wave %d, as one of %d", waves[id], lastWave, len(running))
			}
			lastWave = waves[id]
		} else if event.Details["from"] == "applying" {
			delete(running, id)
		}
	}
	equal(t, "the last wave that ran", lastWave, 3)
	equal(t, "the audit chains", w.admin.command("audit", "verify").err, "")
}

func TestARolloutsPlansAreGroupedAndEachClustersRulesHold(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, `
		approvals: [{name: prod, when: 'cluster.environment == "prod"', approvals: 1, teams: [security]}]`, allowLoopback))
	shops := w.addClusters(7)
	for i, tags := range []string{`{}`, `{}`, `{}`, `{"Tier": "bronze"}`, `{"Tier": "gold"}`, `{}`} {
		shops[i].run(shops[i].plan(identityIn("shop", `"tags": `+tags)))
	}
	shops[0].setEnvironment("prod")
	busy := shops[5].plan(identityIn("shop", `"tags": {"Owner": "reports"}`))
	slack := newReceiver(w.admin, "slack", http.StatusOK, "--format", "slack")

	rollout := w.requester.rollOut(identityRollout(`{"tags": {"Tier": "gold"}}`, `"soak": "0s"`))
	var groups [][]string
	for _, group := range rollout.Groups {
		var names []string
		for _, request := range rollout.Requests {
			if slices.Contains(group.RequestIDs, request.ID) {
				names = append(names, fmt.Sprint(request.ClusterName, " in ", request.Wave))
			}
		}
		groups = append(groups, names)
	}
	equal(t, "the groups", groups, [][]string{{"shop-04 in 3"}, {"shop-02 in 1", "shop-03 in 2", "shop-01 in 3"}, {"shop-05 in 0"}})
	contains(t, asJSON(rollout.Skipped), "shop-06", busy.ID, "shop-07", "create")
	equal(t, "the state of the request that was there", w.reread(busy).State, "awaiting_approval")
	equal(t, "Slack's messages", len(slack.messages()), 1)

	path, plans := "/v1/rollouts/"+rollout.ID+"/approve", awaitedPlans(rollout)
	w.server.newUser(t, "orders-developer", "approver", "orders").post(path, plans).refused(403, "self-approval")
	plans.Plans[requestOn(rollout, "shop-04").ID] = someDigest
	w.approver.post(path, plans).refused(409, "plan-changed")
	equal(t, "the approvals after that", len(w.admin.audit("type=request.approved")), 6)

	approval := w.approver.approveRollout(rollout)
	equal(t, "what was refused", approval.Refused, map[string]string{requestOn(rollout, "shop-01").ID: "It still needs approval from security."})
	equal(t, "the state", approval.Rollout.State, "awaiting_approval")
	security := w.server.newUser(t, "security-lead", "approver", "security")
	theirs := decode[api.Rollout](security.get("/v1/rollouts/" + rollout.ID))
	equal(t, "what security sees", []int{len(theirs.Requests), *theirs.Hidden}, []int{1, 4})
	lacks(t, asJSON(theirs), "shop-02", "shop-06", "shop-*")
	security.post("/v1/rollouts/"+rollout.ID+"/cancel", nil).refused(403, "forbidden")

	// A plan that has expired can be left out like any other.
	expired := w.requester.rollOut(strings.Replace(identityRollout(identityIn("reports"), `"create": true`), `"name": "app"`, `"name": "second"`, 1))
	w.server.sql(t, "UPDATE requests SET expires_at = now() WHERE state = 'awaiting_approval' AND name = 'second'")
	w.requester.untilRollout(&expired, "has plans that expired", func() bool { return expired.Counts["expired"] > 0 && expired.Counts["awaiting_approval"] == 0 })
	w.admin.actOn(expired, "reject")
	w.requester.awaitRollout(expired, "cancelled")

	// A person's own request does not wait for the rollout.
	shops[2].run(shops[2].plan(identityIn("shop", `"tags": {"Urgent": "yes"}`)))
	security.approveRollout(theirs)
	rollout = w.requester.awaitRollout(rollout, "succeeded")
	equal(t, "the end", rollout.Counts, map[string]int{"succeeded": 4, "superseded": 1})
	contains(t, text(rollout.StateDetail), "1 is superseded")
	contains(t, asJSON(w.reread(requestOn(rollout, "shop-04")).Spec), `"Tier":"gold"`, `"namespace":"shop"`)
}

func TestARolloutOverFiveClusters(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.addClusters(5)
	w.subtest("bad input", refusesABadRollout)
	w.subtest("paused, soaked, checked and cancelled", pausesSoaksAndCancels)
}

func pausesSoaksAndCancels(t *testing.T, w *world) {
	rollout := w.requester.rollOut(identityRollout(identityIn("shop"), `"create": true, "soak": "1h", "concurrency": 1, "waves": [{"size": 2}, {"size": 1}, {"size": 1}]`))
	hold := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "CreateRole", Times: 1})
	w.approver.approveRollout(rollout)
	w.awaitHit(hold)
	w.approver.actOn(rollout, "pause")
	hold.Remove()
	first := w.await(requestOn(rollout, "shop-01"), "succeeded")
	equal(t, "the states while it is paused", w.requester.awaitRollout(rollout, "paused").Counts, map[string]int{"succeeded": 1, "queued": 4})

	w.requester.actOn(rollout, "resume")
	soakEnds := func(wave int) {
		w.requester.untilRollout(&rollout, "soaks", func() bool { return rollout.Wave == wave && rollout.SoakEndsAt != nil })
		equal(t, "the requests that wait during the soak", rollout.Counts["queued"], 4-wave)
		w.server.sql(t, "UPDATE rollouts SET soak_ends_at = now()")
	}
	w.tamperWithRole(first)
	soakEnds(1)
	contains(t, text(w.requester.awaitRollout(rollout, "halted").StateDetail), "after the soak of wave 1")
	w.requester.actOn(rollout, "retry")
	equal(t, "the wave after a retry with nothing fixed", w.requester.awaitRollout(rollout, "halted").Wave, 1)
	decode[api.Rollout](w.requester.post("/v1/rollouts/"+rollout.ID+"/retry", `{"skip_check": true}`))
	soakEnds(2)
	w.requester.untilRollout(&rollout, "soaks again", func() bool { return rollout.Wave == 3 && rollout.SoakEndsAt != nil })

	equal(t, "the states after a cancel", w.requester.actOn(rollout, "cancel").Counts, map[string]int{"succeeded": 4, "cancelled": 1})
	equal(t, "the writes of the last request", w.writesOf(requestOn(rollout, "shop-05")), nil)
	w.requester.post("/v1/rollouts/"+rollout.ID+"/resume", nil).refused(409, "conflict")
	equal(t, "the rollouts", len(decode[api.RolloutPage](w.requester.get("/v1/rollouts")).Items), 1)
}

func refusesABadRollout(t *testing.T, w *world) {
	for name, c := range map[string]struct{ body, want string }{
		"no match":               {`{"kind": "adot", "selector": {"environments": ["none"]}, "patch": {}}`, "/selector: matches no cluster"},
		"an empty selector":      {`{"kind": "adot", "selector": {}, "patch": {}}`, "/selector"},
		"a null in the selector": {`{"kind": "adot", "selector": {"names": ["*"], "environments": null}, "patch": {}}`, "/selector/environments"},
		"nothing to change":      {`{"kind": "adot", "selector": {"names": ["*"]}, "patch": {}}`, "does not have `create`"},
		"a bad soak":             {`{"kind": "adot", "selector": {"names": ["*"]}, "patch": {}, "soak": "a while"}`, "/soak"},
		"no name":                {`{"kind": "node-pool", "selector": {"names": ["*"]}, "patch": {"max_size": 3}}`, "/name"},
		"a misspelt field":       {identityRollout(identityIn("shop", `"tgas": {"Tier": "gold"}`), `"create": true`), "/patch/tgas"},
	} {
		w.subtest(name, func(t *testing.T, w *world) {
			contains(t, w.requester.post("/v1/rollouts", c.body).refused(422, "invalid").Detail, c.want)
		})
	}
	equal(t, "the rollouts", decode[api.RolloutPage](w.requester.get("/v1/rollouts")).Items, nil)
}
