package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func (w *world) support() *api.Support {
	w.t.Helper()
	return decode[api.Cluster](w.requester.get("/v1/clusters/" + w.cluster.ID)).Support
}

// In the sandbox 1.34 is in extended support, and the standard support of 1.35 ends within the notice.
func TestTheFleetKnowsWhereItStands(t *testing.T) {
	t.Parallel()
	// The short schedule of the audit's heads has the periodic tasks run often.
	late := newWorldWith(t, setting{server: startServer(t, "schedule: {audit_heads: 1s}"), name: "late", noNodes: true})
	late.aws.Fault(t, sandbox.Fault{Effect: sandbox.ShortPages})
	soon := late.withCluster(setting{name: "soon", noNodes: true, edit: sandboxtest.OnVersion("1.35")})
	automatic := late.withCluster(setting{name: "automatic", noNodes: true, edit: func(in *eks.CreateClusterInput) {
		in.Version, in.UpgradePolicy = new("1.35"), &ekstypes.UpgradePolicyRequest{SupportType: ekstypes.SupportTypeStandard}
	}})
	denied := late.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "DescribeClusterVersions"})
	unread := late.withCluster(setting{name: "unread", noNodes: true, edit: sandboxtest.OnVersion("1.33")})

	contains(t, asJSON(late.cluster.Support), `"status":"extended"`, `"extra_monthly_usd":365`)
	contains(t, asJSON(automatic.cluster.Support), `"status":"standard"`, `"auto_upgrades":true`, `"extra_monthly_usd":0`)
	equal(t, "the support that a role may not read", unread.cluster.Support, nil)
	fleet := decode[api.FleetSupport](late.requester.get("/v1/support"))
	equal(t, "the total", fleet.ExtraMonthlyUsd, 365)
	equal(t, "what is unknown", fleet.Unknown, []string{"unread"})
	equal(t, "the timeline", lo.Map(fleet.Timeline, func(each api.SupportDeadline, _ int) string {
		return asJSON([]any{each.Ends, each.Clusters, each.AutoUpgrades, each.ExtraMonthlyUsd})
	}), []string{`["standard",["automatic"],true,730]`, `["standard",["soon"],false,730]`, `["extended",["late"],true,730]`, `["extended",["soon"],true,730]`})
	stranger := late.server.newUser(t, "payments-developer", "viewer", "payments")
	equal(t, "what another team sees", asJSON(decode[api.FleetSupport](stranger.get("/v1/support"))), `{"extra_monthly_usd":0,"timeline":[],"unknown":[],"versions":[]}`)

	assessment := decode[api.Assessment](late.requester.post("/v1/clusters/"+late.cluster.ID+"/assess", nil))
	equal(t, "an assessment that may not read the dates", assessment.State, api.AssessmentStateFindings)
	contains(t, asJSON(assessment.Findings), "support_unknown", "eks:DescribeClusterVersions")
	equal(t, "the dates that were read before", asJSON(late.support()), asJSON(late.cluster.Support))
	denied.Remove()
	equal(t, "the findings", late.assess().on("1.34").codes(), []string{"extended_support"})

	// As after a migration, or an hour after a read that failed.
	eventually(t, "a worker has read the dates", func() bool {
		late.server.sql(t, "DELETE FROM schedules WHERE task = 'support'")
		return unread.support() != nil
	})

	late.aws.UpgradeCluster(t, soon.eks, "1.36")
	late.aws.ForgetCalls()
	identities := *soon
	identities.kind, identities.name = "workload-identity", "app"
	identities.plan(identityIn("shop"))
	equal(t, "whether a plan brings the new version's dates", soon.support().StandardEndsAt.After(*soon.cluster.Support.StandardEndsAt), true)
	equal(t, "the plan's reads of the dates", lo.CountBy(late.aws.Calls(), func(call sandbox.Call) bool {
		return call.Operation == "DescribeClusterVersions" && call.Session != "fitout-checks"
	}), 0)
}
