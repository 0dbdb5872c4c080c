package e2e

import (
	"testing"

	"github.com/fitout-eks/fitout/api"
)

func TestARequestThatCameToNothingStaysInTheInboxUntilDismissed(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	colleague := w.named("replaced")
	colleague.requester = w.server.newUser(t, "orders-colleague", "requester", "orders")

	rejected := w.named("rejected").plan(identityIn("one"))
	decode[api.Request](w.approver.post("/v1/requests/"+rejected.ID+"/reject", api.Remark{Comment: "<b>Not</b> before the sale"}))
	superseded := w.named("replaced").plan(identityIn("two"))
	newer := colleague.plan(identityIn("two", `"tags": {"Newer": "yes"}`))
	equal(t, "the successor", text(w.await(superseded, "superseded").SupersededBy), newer.ID)
	expired := w.named("expired").plan(identityIn("three"))
	w.server.sql(t, "UPDATE requests SET expires_at = now() WHERE name = 'expired'")
	w.until(&expired, "expires", func() bool { return expired.State == "expired" })
	w.act(w.named("withdrawn").plan(identityIn("four")), "cancel")

	b := w.requester.browser()
	equal(t, "the ends", b.text("#ended li .badge"), "Expired Superseded Rejected")
	contains(t, b.text("#ended"), "rejected by orders-lead: <b>Not</b> before the sale", "Open the newer request, by orders-colleague")
	b.inspect("inbox-ended")
	b.press("Open the newer request")
	equal(t, "where that leads", b.path(), "/requests/"+newer.ID)
	equal(t, "the ends in a colleague's inbox", colleague.requester.browser().count("#ended"), 0)

	w.await(w.act(expired, "replan"), "awaiting_approval")
	b.press("Inbox")
	equal(t, "the ends after a replan", b.text("#ended li .badge"), "Superseded Rejected")
	b.press("Dismiss")
	equal(t, "the ends after one is dismissed", b.text("#ended li .badge"), "Rejected")
	b.press("Dismiss")
	equal(t, "the ends after both are", b.count("#ended"), 0)
}

func TestARolloutShowsWhoseApprovalHasCountedAndWhoseIsNeeded(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, someRulesForPeople))
	w.addClusters(2)[1].setEnvironment("prod")
	rollout := w.requester.rollOut(identityRollout(identityIn("shop"), `"create": true, "soak": "0s"`))
	watching := w.requester.browser()
	watching.open("/rollouts/" + rollout.ID)
	contains(t, watching.text("#still-needed"), "1 approval from orders, or from an admin for shop-01", "2 approvals from security for shop-02")

	b := w.server.newUser(t, "security-one", "approver", "security").browser()
	b.open("/rollouts/" + rollout.ID)
	b.press("Approve 1 plan")
	contains(t, b.text("#approvals"), "Your approval counts for 1 plan.", "1 approval from security for shop-02", "waits for other teams to approve 1 plan")
	lacks(t, b.text("main"), "shop-01")
	equal(t, "the buttons to approve again", b.count("#approve"), 0)
	b.inspect("rollout-counted")
	watching.awaitText("#still-needed", "1 approval from security for shop-02")
	equal(t, "who has approved", w.requester.awaitRollout(rollout, "awaiting_approval").Requests[1].Requirements[0].ApprovedBy, []string{"security-one"})

	w.admin.actOn(rollout, "reject")
	eventually(t, "the approval no longer counts", func() bool { return b.count("#counted") == 0 })
}

const someRulesForPeople = `approvals: [{name: prod, when: 'cluster.environment == "prod"', approvals: 2, teams: [security]}]`

func TestTheSummaryNamesTheRequestersPoliciesAndWhatIsLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	reports := w.aws.Policy(t, "reports", "s3:GetObject")
	request := w.plan(`{"manage_kubernetes": false, "node_iam_role_additional_policies": {"reports": $1}}`, reports)
	b := w.approver.browser()
	b.openRequest(request)
	added, others := ".risks > div:nth-child(1)", ".risks > div:nth-child(2)"
	contains(t, b.text(added), "Policies that the requester adds", "reports: s3:GetObject, on every resource.")
	lacks(t, b.text(added), "iam:PassRole", "ecr:")
	contains(t, b.text(others), "Other access gained", "iam:PassRole")
	lacks(t, b.text(others), "s3:GetObject")
	b.inspect("request-requested")

	b.press("Approve")
	b.awaitText("#outputs", "iam_role_arn")
	contains(t, b.text("#outputs"), *w.karpenter(w.await(request, "succeeded")).IAMRoleARN)
	equal(t, "the first card", evaluate[string](b, `document.querySelector("main .card").id`), "outputs")
	b.inspect("request-outputs")

	b.openRequest(w.plan(`{"manage_kubernetes": false}`))
	contains(t, b.text(".risks"), "Access gained None", "Access taken away", "Is detached from reports. Loses s3:GetObject.")
}

func TestReplanAndRejectSayWhatTheyVoidAndAsk(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, someRulesForPeople))
	w.setEnvironment("prod")
	request := w.plan(identityIn("shop"))
	decode[api.Request](w.server.newUser(t, "security-one", "approver", "security").approve(request))
	b := w.approver.browser()
	b.openRequest(request)
	for verb, button := range map[string]string{"replan": "Replan…", "reject": "Reject…"} {
		b.click(button)
		contains(t, b.text("#confirm-"+verb), "That voids the approval by security-one.")
		b.inspect("request-confirm-" + verb)
		b.click("Not now")
	}
	equal(t, "the approvals after second thoughts", len(w.await(request, "awaiting_approval").Approvals), 1)

	b.click("Replan…")
	b.press("Plan it again")
	equal(t, "the approvals after a replan", len(w.await(request, "awaiting_approval").Approvals), 0)
}
