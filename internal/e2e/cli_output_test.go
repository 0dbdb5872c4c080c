package e2e

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func inOrder(t testing.TB, text string, fragments ...string) {
	t.Helper()
	for rest, found := text, false; len(fragments) > 0; fragments = fragments[1:] {
		if _, rest, found = strings.Cut(rest, fragments[0]); !found {
			t.Fatalf("%q is missing from its place in:\n%s", fragments[0], text)
		}
	}
}

// printedCommand gives the arguments of the last fitout command in some output.
func printedCommand(output string) []string {
	return strings.Fields(output[strings.LastIndex(output, "  fitout "):])[1:]
}

func TestAViewerPreviewsFourRequestsInBrief(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withCluster(setting{name: "payments"})
	var file string
	for _, cluster := range []string{w.cluster.ID, "payments"} {
		file += fmt.Sprintf(`---
{cluster: %s, kind: karpenter, spec: {node_iam_role_additional_policies: {ssm: "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"}}}
---
{cluster: %[1]s, kind: workload-identity, spec: {namespace: a, service_account: b, mode: pod_identity, policies: ["arn:aws:iam::aws:policy/AdministratorAccess"]}}
`, cluster)
	}
	viewer := w.server.newUser(t, "orders-reader", "viewer", "orders")
	brief := viewer.commandWith(file, "plan", "-f", "-").exited(t, 3).out
	inOrder(t, brief, "Result (blocked: 2, changes: 2)", "karpenter/default on orders", "blocker admin_access", "\nPlan: ", "\nFindings\n", "\nAccess\n",
		"Policies that the requester adds", "AmazonSSMManagedInstanceCore", "Other access gained", "\nSteps\n")
	lacks(t, brief, w.cluster.ID, `"Statement"`, "any service")
	if lines := strings.Count(brief, "\n"); lines > 200 {
		t.Errorf("the plans have %d lines:\n%s", lines, brief)
	}
	contains(t, viewer.commandWith(file, "plan", "-f", "-", "--full").exited(t, 3).out, `"Statement"`)
	contains(t, viewer.commandWith(file, "apply", "-f", "-").exited(t, 1).err, "requester")
	equal(t, "the requests that await approval", parse[[]api.Request](t, viewer.command("request", "list", "--state", "awaiting_approval", "-o", "json")), nil)
}

func TestSeveralRequestsAreApprovedAndFoundByName(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-checks", Service: "kubernetes"}) // No control plane is started.
	shops := w.addClusters(2)
	var file string
	for _, shop := range shops {
		file += "---\n" + shop.body(identityIn("shop")) + "\n"
	}
	approve := printedCommand(w.requester.commandWith(file, "apply", "-f", "-").exited(t, 0).out)
	contains(t, w.requester.commandWith("yes\n", approve...).exited(t, 1).err, "failed for 2 of 2 requests")
	inOrder(t, w.approver.commandWith("yes\n", append(approve, "--watch", "--comment", "=R&D <größe>")...).exited(t, 0).out,
		"on shop-01", "on shop-02", "Approve these 2 plans?", "\nResult\n", "succeeded", "succeeded")
	inOrder(t, w.requester.command("request", "show", approve[2]).out, "\nOutputs\n", "role_arn", "\nPlan: ")

	stale, fresh := shops[0].plan(identityIn("shop", `"tags": {"a": "b"}`)), shops[1].plan(identityIn("shop", `"tags": {"a": "b"}`))
	half := w.approver.command("request", "approve", stale.ID, fresh.ID, "--digest", someDigest, "--digest", fresh.Plan.Digest).exited(t, 1)
	contains(t, half.err, "1 of 2 requests:\n  "+stale.ID)
	w.await(fresh, "succeeded")
	successor := shops[0].plan(identityIn("shop", `"tags": {"a": "c"}`))
	contains(t, w.requester.command("request", "show", stale.ID).out, "Superseded by  "+successor.ID)

	for _, cluster := range []string{"shop-02", shops[1].cluster.ARN, shops[1].cluster.ID} {
		equal(t, "the cluster "+cluster, parse[api.Cluster](t, w.requester.command("cluster", "show", cluster, "-o", "json")).ID, shops[1].cluster.ID)
		name := cluster + "/workload-identity/app"
		contains(t, w.requester.command("enablement", "check", name).exited(t, 0).out, fresh.EnablementID, "Drift: in sync")
		equal(t, "the requests of "+name, len(parse[[]api.Request](t, w.requester.command("request", "list", "--enablement", name, "-o", "json"))), 2)
	}
	contains(t, w.requester.command("enablement", "show", "shop-02/adot").exited(t, 1).err, "shop-02/adot")

	contains(t, w.requester.command("audit", "--request", fresh.ID).out, "shop-02")
	contains(t, w.requester.command("audit", "verify").exited(t, 0).out, "shop-02")
	exported := w.requester.command("audit", "--request", approve[2], "--type", "request.approved", "-o", "csv").exited(t, 0).out
	rows := must(csv.NewReader(strings.NewReader(strings.TrimPrefix(exported, "\ufeff"))).ReadAll())(t)
	equal(t, "the cluster in the CSV", rows[1][slices.Index(rows[0], "cluster_name")], "shop-01")
	contains(t, rows[1][slices.Index(rows[0], "details_text")], "comment: =R&D <größe>")
	pages := newFormVisitor(w.requester)
	pages.signIn()
	equal(t, "the page's export", string(pages.send("GET", "/audit.csv", "type=request.approved&request="+approve[2]).body), exported)
}

func TestEachTeamRunsTheCommandThatARolloutPrinted(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, `
		approvals: [{name: two, when: 'cluster.team == "billing"', approvals: 2, teams: [billing]}]`))
	w.addClusters(2)
	w.admin.command("cluster", "update", "shop-02", "--team", "billing").exited(t, 0)
	approve := printedCommand(w.admin.commandWith(identityRollout(identityIn("shop"), `"create": true`, `"soak": "0s"`), "rollout", "create", "-f", "-").exited(t, 0).out)

	said := w.approver.command(approve...).exited(t, 0).out
	contains(t, said, "Approved 1 plan.")
	lacks(t, said, "shop-02")
	contains(t, w.approver.command(approve...).exited(t, 1).err, "none of the plans that you can see awaits approval")
	one, two := w.server.newUser(t, "billing-one", "approver", "billing"), w.server.newUser(t, "billing-two", "approver", "billing")
	contains(t, one.command(approve...).exited(t, 0).out, "Approved by billing-one\n    shop-02", "Still needs 1 approval from billing, by the rule two")

	rollout := decode[api.Rollout](w.admin.get("/v1/rollouts/" + approve[2]))
	second := requestOn(rollout, "shop-02")
	w.faultFor(second, sandbox.Deny, "CreatePodIdentityAssociation")
	two.command(approve...).exited(t, 0)
	halted := w.admin.command("rollout", "watch", rollout.ID).exited(t, 5).out
	inOrder(t, halted, "Left half changed", "shop-02: Already changed: ", "retry the request "+second.ID)
	equal(t, "the API's words in the output", regexp.MustCompile(`awaiting_approval|clu_\w+`).FindString(said+halted), "")
}
