package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/api"
)

// marker is in the name of all that is not the team billing's.
const marker = "marked"

func TestATeamWithAGrantReadsNoOtherTeamsNames(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	w.aws.NodeGroup(t, w.eks, marker+"-group")
	w.kind, w.name = "workload-identity", marker+"-identity"
	w.admin.command("cluster", "update", "orders", "--grant", "billing:workload-identity,node-pool:billing", "--grant", marker+"-guest:workload-identity:"+marker+"-namespace").exited(t, 0)
	owners := w.run(w.plan(identityIn(marker+"-shop", `"role_name": "taken"`)))
	w.withCluster(setting{name: marker + "-skipped", noNodes: true})
	w.withCluster(setting{name: marker + "-excepted", noNodes: true})
	decode[api.Assessment](w.requester.post("/v1/clusters/"+w.cluster.ID+"/assess", nil))

	guest := *w.named("invoices")
	guest.requester = w.server.newUser(t, "billing-lead", "approver", "billing")
	own := guest.run(guest.plan(identityIn("billing")))
	rollout := decode[api.Rollout](w.admin.post("/v1/rollouts", fmt.Sprintf(
		`{"kind": "workload-identity", "name": "invoices", "patch": {}, "selector": {"names": ["orders", "%s-skipped"], "except": ["%[1]s-excepted"]}}`, marker)))
	w.admin.awaitRollout(rollout, "succeeded")
	ownRollout := decode[api.Rollout](guest.requester.post("/v1/rollouts", `{"kind": "workload-identity", "name": "*", "patch": {}, "selector": {"names": ["*"]}}`))
	clash := guest.named("clash").await(guest.named("clash").submit(identityIn("billing", `"role_name": "taken"`)), "blocked")
	guest.kind, guest.name = "node-pool", "own-pool"
	pool := guest.plan(`{"node_group": "own-pool"}`)

	pages, isPage := newFormVisitor(guest.requester), everyRoute(w.admin)
	pages.signIn()
	for _, ids := range [][3]string{
		{own.ID, own.EnablementID, rollout.ID}, {owners.ID, owners.EnablementID, ownRollout.ID}, {clash.ID, clash.EnablementID, "rol_none"}, {pool.ID, pool.EnablementID, "rol_none"},
	} {
		fillIn := strings.NewReplacer(
			"clusters/{id}", "clusters/"+w.cluster.ID, "chains/{id}", "chains/"+w.cluster.ID,
			"requests/{id}", "requests/"+ids[0], "enablements/{id}", "enablements/"+ids[1], "rollouts/{id}", "rollouts/"+ids[2], "{id}", "none")
		for _, route := range slices.Sorted(maps.Keys(accessTable)) {
			send := guest.requester.send
			if isPage[route] {
				send = func(method, path string, body any, _ ...string) answer {
					return pages.send(method, path, body.(string))
				}
			}
			method, path, _ := strings.Cut(fillIn.Replace(route), " ")
			if got := string(send(method, path, accessTable[route].body).body); strings.Contains(got, marker) {
				t.Errorf("%s %s names another team's: %.300s", method, path, got[max(0, strings.Index(got, marker)-150):])
			}
		}
	}
}

func TestATeamWithAGrantTakesNoGroupOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.admin.command("cluster", "update", "orders", "--grant", "billing:node-pool").exited(t, 0)
	w.kind, w.name, w.requester = "node-pool", "system", w.server.newUser(t, "billing-developer", "requester", "billing")
	for _, spec := range []string{`{"node_group": "system", "keep_launch_template": true, "max_size": 9}`, `{"node_group": "system"}`} {
		request := w.await(w.submit(spec), "blocked")
		contains(t, w.finding(request, "blocker", "name_taken"), "cannot take one over")
		equal(t, "what the plan shows of the group", request.Plan.Steps, nil)
	}
}
