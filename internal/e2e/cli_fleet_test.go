package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func (u user) commandWith(stdin string, args ...string) result {
	return u.server.command(u.t, u.token, stdin, args...)
}

func (w *world) deleteCluster() {
	must(w.aws.EKS.DeleteCluster(w.t.Context(), &eks.DeleteClusterInput{Name: w.eks.Name}))(w.t)
}

// behindProxy is the user, with the answers lost for which lose says so. The server has had those calls.
func (u user) behindProxy(lose func(*http.Request) bool) user {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(u.server.url))(u.t))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if lose(r) {
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		proxy.ServeHTTP(w, r)
	}))
	u.t.Cleanup(front.Close)
	u.server = &fitout{url: front.URL}
	return u
}

func TestTheCommandLineDiscoversAssessesAndRepairs(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-checks", Service: "kubernetes"}) // No control plane is started.
	shops := w.addClusters(2)
	first, second := shops[0].run(shops[0].plan(identityIn("shop"))), shops[1].run(shops[1].plan(identityIn("shop")))

	w.aws.Cluster(t, "billing")
	closed := sandboxtest.NewAccount(t, sandbox.DefaultRegion)
	closed.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "ListClusters"})
	discover := []string{"cluster", "discover", "--role-arn", w.aws.RoleARN, "--region", w.aws.Region, "--team", "billing", "--environment", "prod"}
	tried := w.admin.command(append(discover, "--role-arn", closed.RoleARN, "--dry-run")...).exited(t, 1)
	contains(t, tried.out+tried.err, "3 known, 1 new", "dry run", closed.RoleARN+" in "+w.aws.Region, "eks:ListClusters")
	contains(t, w.admin.command(append(discover, "--read-role-arn", w.aws.RoleARN)...).exited(t, 0).out, "1 new")
	equal(t, "the read role", parse[api.Cluster](t, w.admin.command("cluster", "show", "billing", "-o", "json")).ReadRoleARN, &w.aws.RoleARN)

	contains(t, w.requester.command("drift", "check", "--all").exited(t, 0).out, "2 in sync")
	contains(t, w.requester.command("drift", "repair", first.EnablementID).exited(t, 1).err, "in sync")
	w.tamperWithRole(first)
	contains(t, w.requester.command("drift", "check", "--name", "shop-*").exited(t, 2).out, first.EnablementID, "drifted since", "1 drifted, 1 in sync")
	denied := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetRole"})
	contains(t, w.requester.command("drift", "check", "--except", "shop-01").exited(t, 1).out, "iam:GetRole", "Enablements: 1 unknown.")
	denied.Remove()
	contains(t, w.requester.command("drift", "list").out, first.EnablementID, second.EnablementID)
	contains(t, w.requester.command("enablement", "show", first.EnablementID).out, "by-hand", "drifted since", "fitout drift repair")
	w.run(parse[api.Request](t, w.requester.command("drift", "repair", first.EnablementID, "-o", "json")))
	lacks(t, w.requester.command("drift", "list").out, first.EnablementID)

	shops[1].deleteCluster()
	contains(t, w.requester.command("assess", "--name", "shop-02").exited(t, 0).out, "blocker cluster_gone", "warning leftovers", "Clusters: 1 with findings.")
	contains(t, w.requester.command("cluster", "list").out, "gone")
	lacks(t, w.requester.command("assess", "list", "--code", "leftovers").exited(t, 0).out, "cluster_gone")
	offers := w.requester.command("assess", "shop-02", "--requests").exited(t, 0).out
	contains(t, offers, "# shop-02: ", "cluster: shop-02\n", "action: remove")
	contains(t, w.requester.commandWith(offers, "apply", "-f", "-").exited(t, 0).out, "to remove workload-identity/app", "- delete iam.role/")

	create := []string{"request", "create", "--cluster", "shop-01", "--kind", "workload-identity", "--name", "app"}
	contains(t, w.requester.command(append(create, "--adopt", "--spec", identityIn("shop"))...).exited(t, 0).out, "adopt workload-identity/app")
	contains(t, w.requester.command(append(create, "--action", "release")...).exited(t, 0).out, "release workload-identity/app on shop-01", "> release iam.role/")
}

func TestTheCommandLineTakesARolloutToItsEnd(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, `
		approvals: [{name: prod, when: 'cluster.environment == "prod"', approvals: 1, teams: [security]}]`))
	shops := w.addClusters(4)
	shops[2].setEnvironment("prod")
	shops[3].plan(identityIn("shop"))
	file := `kind: workload-identity
name: app
selector: {names: [shop-*], accounts: [` + w.aws.ID + `]}
create: true
soak: 0s
waves: [{size: 1}]
patch:
  {namespace: shop, service_account: app, mode: pod_identity, tags: {Release: 1.10}}
`
	create := func(as user, file string) result { return as.commandWith(file, "rollout", "create", "-f", "-") }
	contains(t, create(w.requester, strings.Replace(file, "shop-*", "none", 1)).exited(t, 1).err, "<stdin>:3: /selector: matches no cluster")
	contains(t, create(w.requester.behindProxy(func(*http.Request) bool { return true }), file).exited(t, 1).err, "may have been made")
	var rollout api.Rollout
	eventually(t, "the rollout is listed", func() bool {
		for _, listed := range parse[[]api.Rollout](t, w.requester.command("rollout", "list", "-o", "json")) {
			rollout = listed
		}
		return rollout.ID != ""
	})
	contains(t, create(w.requester, file).exited(t, 1).err, "of the rollout "+rollout.ID)
	w.requester.command("rollout", "cancel", rollout.ID, "--comment", "Once more", "--watch").exited(t, 4)

	shown := create(w.requester, file).exited(t, 0).out
	contains(t, shown, `"Release":"1.10"`, "Group 1 of 1: 3 plans, medium risk", "On shop-01, shop-02, shop-03", "+ create iam.role/", "Skipped", "shop-04", "2  ??  2 awaiting approval")
	approve := strings.Fields(regexp.MustCompile(`rollout approve .*`).FindString(shown))
	rollout = parse[api.Rollout](t, w.approver.command("rollout", "show", approve[2], "-o", "json"))
	w.requester.command("rollout", "watch", rollout.ID, "--timeout", "1ms").exited(t, 6)
	contains(t, w.approver.command("rollout", "approve", rollout.ID, "--digest", someDigest).exited(t, 1).err, "nothing was approved")
	contains(t, w.approver.command("rollout", "approve", rollout.ID).exited(t, 1).err, "nothing was approved")
	contains(t, w.approver.command(approve...).exited(t, 1).out, "Approved 2 plans.", "It still needs approval from security.\n    shop-03")

	denied := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-" + requestOn(rollout, "shop-01").ID, Operation: "CreateRole"})
	halted := w.server.newUser(t, "security-lead", "approver", "security").commandWith("yes\n", "rollout", "approve", rollout.ID, "--watch").exited(t, 5)
	lacks(t, halted.out, "shop-01") // It is not that team's to see.
	contains(t, w.requester.command("rollout", "watch", rollout.ID).exited(t, 5).out, "1  !   1 failed", "2  ..  2 queued", "iam:CreateRole")
	contains(t, w.requester.command("rollout", "retry", rollout.ID, "--skip-check").exited(t, 1).err, "none to skip")
	denied.Remove()
	var calls atomic.Int32
	ended := w.requester.behindProxy(func(*http.Request) bool { return calls.Add(1) == 2 }).command("rollout", "retry", rollout.ID, "--watch").exited(t, 0)
	contains(t, ended.out+ended.err, "Still trying after an error", "wave 2  shop-03/app", "2  ##  2 succeeded")
	contains(t, w.requester.command("request", "show", rollout.Requests[0].ID).out, rollout.ID)
}
