package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

var versionField = regexp.MustCompile(`name="version" value="(\d+)"`)

// versionOn opens a form, and gives its hidden field.
func (v *formVisitor) versionOn(path, query string) string {
	return "version=" + string(versionField.FindSubmatch(v.send("GET", path, query).body)[1])
}

func TestNobodysChangeToAClusterIsLost(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	route, page, form := "/v1/clusters/"+w.cluster.ID, "/admin/clusters/"+w.cluster.ID, newFormVisitor(w.admin)
	form.signIn()
	opened, tag := form.versionOn(page, ""), w.admin.get(route).header.Get("ETag")
	w.setEnvironment("prod")

	refused := form.send("POST", page, opened+"&environment=dev&team=orders&labels=tier%3D1&role_arn="+url.QueryEscape(w.aws.RoleARN))
	equal(t, "the answer to the old form", refused.status, http.StatusPreconditionFailed)
	contains(t, string(refused.body), "has changed since you read it, in: environment", "tier=1")
	w.admin.send("PATCH", route, `{"labels": {}}`, "If-Match", tag).refused(412, "version-changed")
	w.admin.send("PATCH", route, `{"labels": {}}`, "If-Match", "latest").refused(400, "malformed")
	w.admin.command("cluster", "update", "orders", "--label", "tier=1", "--if-match", "1").exited(t, 1)
	w.admin.command("cluster", "update", "orders", "--label", "tier=1", "--if-match", "2").exited(t, 0)

	var adding sync.WaitGroup
	for _, team := range []string{"billing", "reports", "search"} {
		adding.Go(func() { form.send("POST", page+"/grants", "kinds=adot&team="+team) })
	}
	adding.Wait()
	cluster := decode[api.Cluster](w.admin.get(route))
	equal(t, "what is kept", []any{cluster.Environment, len(*cluster.Grants), *cluster.Version}, []any{"prod", 3, int64(6)})
}

func TestAChangeFormDoesNotUndoAColleaguesChange(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	first := w.run(w.plan(identityIn("shop")))
	id, form := first.EnablementID, newFormVisitor(w.approver)
	form.signIn()
	send := func(version string) answer {
		return form.send("POST", "/requests/new", version+"&enablement="+id+"&spec.namespace=shop&spec.service_account=app&spec.mode=pod_identity&spec.preset=ebs-csi")
	}
	beforeRequest := form.versionOn("/requests/new", "enablement="+id)
	again := form.versionOn("/requests/new", "from="+first.ID) + "&version_of=app&cluster=orders&kind=workload-identity&spec.namespace=shop&spec.service_account=app"
	colleagues := w.plan(identityIn("shop", `"tags": {"Tier": "gold"}`))
	contains(t, string(send(beforeRequest).body), "has changed since you read it, in: tags")
	equal(t, "the answer to a form that started from a request", form.send("POST", "/requests/new", again).status, http.StatusPreconditionFailed)
	beforeRun := form.versionOn("/requests/new", "enablement="+id)
	w.run(colleagues)
	equal(t, "the answer to a form from before the run", send(beforeRun).status, http.StatusPreconditionFailed)

	tag := w.requester.get("/v1/enablements/" + id).header.Get("ETag")
	w.settled(identityIn("shop", `"tags": {"Tier": "gold"}`)) // As a pipeline does on each commit.
	decode[api.Request](w.requester.send("POST", "/v1/requests", w.body(identityIn("shop")), "If-Match", tag))
	w.requester.send("POST", "/v1/requests", w.body(removal), "If-Match", tag).refused(412, "version-changed")
	equal(t, "the answer to a fresh form", send(form.versionOn("/requests/new", "enablement="+id)).status, http.StatusSeeOther)
}

func TestAServiceAccountDoesNotTakeItsNamesakesPlace(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	unnamed := func(namespace, action string) string {
		return fmt.Sprintf(`{"cluster": "orders", "kind": "workload-identity", "action": %q, "spec": %s}`, action, identityIn(namespace))
	}
	first := w.await(decode[api.Request](w.requester.post("/v1/requests", unnamed("shop", "apply"))), "awaiting_approval")
	contains(t, w.approver.post("/v1/requests", unnamed("billing", "apply")).refused(409, "conflict").Detail, first.ID, "another `name`")
	w.run(first)
	w.finding(w.await(decode[api.Request](w.approver.post("/v1/requests", unnamed("billing", "apply"))), "blocked"), "blocker", "name_in_use")
	w.settled(identityIn("shop")) // The blocked one does not stand in its way.
	w.named("billing-app").plan(identityIn("billing"))
}

func TestAMisspeltTeamEnvironmentOrSelectorIsCaught(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startServer(t, someRules, allowLoopback), noNodes: true})
	route := "/v1/clusters/" + w.cluster.ID
	w.aws.Cluster(t, "second")
	for _, c := range [][4]string{
		{"POST", "/v1/clusters", `{"name": "second", "region": "us-west-2", "team": "orders", "environment": "Prod", "role_arn": "` + w.aws.RoleARN + `"}`, "environment prod"},
		{"PATCH", route, `{"team": "Security"}`, "team security"},
		{"PATCH", route, `{"grants": [{"team": "PLATFORM", "kinds": ["adot"]}]}`, "team platform"},
		{"POST", "/v1/tokens", `{"name": "bot", "role": "viewer", "team": "Orders"}`, "team orders"},
		{"POST", "/v1/webhooks", `{"name": "log", "url": "http://127.0.0.1:1/", "environments": ["DEV"]}`, "environment dev"},
		{"POST", "/v1/discoveries", `{"accounts": [{}], "regions": ["us-west-2"], "team": "orders", "environment": "Strict"}`, "environment strict"},
	} {
		contains(t, w.admin.send(c[0], c[1], c[2]).refused(422, "invalid").Detail, "differs only in case from the "+c[3])
	}
	contains(t, w.admin.command("cluster", "update", "orders", "--environment", "prd").exited(t, 0).out, "warning: No rule, window or other cluster knows the environment prd")
	lacks(t, w.admin.command("cluster", "update", "orders", "--environment", "prod").exited(t, 0).out, "warning")

	w.server.sql(t, "UPDATE clusters SET environment = 'Prod'")
	said := runProgram(t, w.server.databaseURL, nil, "doctor", "--skip-kubernetes", "--config", savedAs(t, "config.yaml", aFreezeInProd)).exited(t, 2)
	contains(t, said.out, "the environments Prod and prod")

	// The server validates the selectors twice: against every cluster, and against those that get a request.
	for fields, pointer := range map[string]string{
		`"selector": {"names": ["orders", "odrers"]}`:                                          "/selector/names/1",
		`"selector": {"names": ["*"]}, "waves": [{"selector": {"labels": {"canary": "yes"}}}]`: "/waves/0/selector",
	} {
		refusal := w.requester.post("/v1/rollouts", `{"kind": "karpenter", "create": true, "patch": {}, `+fields+`}`).refused(422, "invalid")
		equal(t, "what is refused", refusal.Errors[0].Pointer, pointer)
	}
	equal(t, "the requests", decode[api.RequestPage](w.admin.get("/v1/requests")).Items, nil)
	decode[api.Rollout](w.requester.post("/v1/rollouts", `{"kind": "karpenter", "create": true, "patch": {}, "selector": {"names": ["*"], "except": ["none"]}}`))
}

const aFreezeInProd = "environments: {prod: {time_zone: UTC}}"

func TestAClusterMovesToAnotherTeamAndIsUnregistered(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	route := "/v1/clusters/" + w.cluster.ID
	applied, waiting, formerOwner := w.run(w.plan(identityIn("shop"))), w.named("reports").plan(identityIn("reports")), w.requester
	w.admin.command("cluster", "update", "orders", "--team", "billing").exited(t, 0)
	w.requester, w.approver = w.server.newUser(t, "billing-developer", "requester", "billing"), w.server.newUser(t, "billing-lead", "approver", "billing")

	formerOwner.get(route).refused(404, "not-found")
	formerOwner.get("/v1/enablements/"+applied.EnablementID).refused(404, "not-found")
	w.finding(w.await(waiting, "blocked"), "blocker", "grant_withdrawn")
	contains(t, w.requester.command("audit", "verify").exited(t, 0).out, w.cluster.ID)
	equal(t, "the first event that the new team reads", w.requester.audit("cluster=" + w.cluster.ID)[0].Type, "cluster.registered")

	contains(t, w.admin.post(route+"/unregister", nil).refused(409, "conflict").Detail, "enablement app")
	w.run(w.plan(removal))
	contains(t, w.admin.post(route+"/unregister", nil).refused(409, "conflict").Detail, waiting.ID)
	w.act(waiting, "cancel")
	w.admin.command("cluster", "unregister", "orders").exited(t, 0)
	w.admin.get(route).refused(404, "not-found")
	equal(t, "the clusters", decode[api.ClusterPage](w.admin.get("/v1/clusters")).Items, nil)
	equal(t, "an old request", w.reread(applied).State, "succeeded")
	w.register()
	w.admin.command("audit", "verify").exited(t, 0)
}

func TestAnOfferIsWithdrawnOnceItWouldUndoAChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	offer := w.assess().on("system")[0].Request
	w.kind, w.name = string(offer.Kind), *offer.Name
	reassessing := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Session: "fitout-checks"})
	w.run(w.plan(`{"node_group": "system", "keep_launch_template": true, "manage_kubernetes": false, "max_size": 9}`))
	stored := advice(decode[api.Assessment](w.requester.get("/v1/clusters/" + w.cluster.ID + "/assessment")).Findings).on("system")[0]
	equal(t, "the offer", stored.Request, nil)
	contains(t, text(stored.Remedy), "is being assessed again")
	reassessing.Remove()
	w.awaitAssessment("offers today's spec", func(found advice) bool { return strings.Contains(asJSON(found.on("system")), `"max_size":9`) })
}
