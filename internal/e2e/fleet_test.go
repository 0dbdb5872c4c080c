package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func (w *world) roleOf(identity api.Request) *string {
	return new(path.Base(must(identity.Outputs.AsWorkloadIdentityOutputs())(w.t).RoleARN))
}

// tamperWithRole gives a workload identity's role a policy that its spec does not have.
func (w *world) tamperWithRole(identity api.Request) {
	w.t.Helper()
	must(w.aws.IAM.PutRolePolicy(w.t.Context(), &iam.PutRolePolicyInput{
		RoleName: w.roleOf(identity), PolicyName: new("by-hand"),
		PolicyDocument: new(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}`),
	}))(w.t)
}

// awaitDrift waits for a check that began after now, and found the state.
func (w *world) awaitDrift(enablementID string, state api.DriftState) api.Drift {
	w.t.Helper()
	var drift *api.Drift
	since := time.Now()
	eventually(w.t, "a check finds it "+string(state), func() bool {
		drift = decode[api.Enablement](w.requester.get("/v1/enablements/" + enablementID)).Drift
		return drift != nil && drift.CheckedAt.After(since) && drift.State == state
	})
	return *drift
}

func TestScheduledChecksFindDriftAndTellOfItOnce(t *testing.T) {
	t.Parallel()
	server := startServer(t, allowLoopback, "schedule: {drift: 1s}")
	w := identityWorld(t, server)
	other := identityWorld(t, server)
	hook := newReceiver(w.admin, "drift", http.StatusOK, "--event", "enablement.drifted", "--event", "enablement.in_sync")
	made, elsewhere := w.run(w.plan(identityIn("shop"))), other.run(other.plan(identityIn("shop")))
	writes := len(w.aws.Writes())
	w.awaitDrift(made.EnablementID, "in_sync")

	w.tamperWithRole(made)
	drift := w.awaitDrift(made.EnablementID, "drifted")
	contains(t, asJSON(drift.Steps), "by-hand")
	equal(t, "the drifted enablements", len(decode[api.EnablementPage](w.requester.get("/v1/enablements?drift=drifted")).Items), 1)

	// An account that cannot be read fails alone.
	denied := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetRole"})
	unknown := w.awaitDrift(made.EnablementID, "unknown")
	contains(t, asJSON(unknown.Findings), "access_denied", "iam:GetRole")
	other.awaitDrift(elsewhere.EnablementID, "in_sync")
	denied.Remove()
	equal(t, "since when it has drifted", []*time.Time{unknown.Since, w.awaitDrift(made.EnablementID, "drifted").Since}, []*time.Time{drift.Since, drift.Since})
	equal(t, "the writes of the checks", len(w.aws.Writes()), writes)
	events := hook.events()
	equal(t, "the notifications", len(events), 1)
	contains(t, asJSON(events), "enablement.drifted", made.EnablementID, "update")

	w.run(w.await(decode[api.Request](w.requester.post("/v1/requests", drift.Repair)), "awaiting_approval"))
	equal(t, "since when it has drifted after the repair", w.awaitDrift(made.EnablementID, "in_sync").Since, nil)
}

func TestDiscoveryRegistersClustersAndRecognisesThoseThatHaveGone(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	tagged := func(tags map[string]string) func(*eks.CreateClusterInput) {
		return func(cluster *eks.CreateClusterInput) { cluster.Tags = tags }
	}
	w.aws.Cluster(t, "billing", tagged(map[string]string{"Team": "billing", "Tier": "gold", "Secret": "x"}))
	w.aws.Cluster(t, "odd", tagged(map[string]string{"Team": "Data Science"}))
	shop := w.withCluster(setting{name: "shop", noNodes: true})
	identity := shop.run(shop.plan(identityIn("shop")))
	closed := sandboxtest.NewAccount(t, sandbox.DefaultRegion)
	closed.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "ListClusters"})
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.ShortPages})

	discover := func(dryRun bool) (outcomes []string, found api.Discovery) {
		found = decode[api.Discovery](w.admin.post("/v1/discoveries", api.NewDiscovery{
			Accounts: []api.AccountAccess{{RoleARN: &closed.RoleARN}, {RoleARN: &w.aws.RoleARN}, {RoleARN: &w.aws.RoleARN}}, Regions: []string{w.aws.Region},
			Team: "orders", Environment: "dev", TeamTag: new("Team"), LabelTags: []string{"Tier"}, DryRun: &dryRun,
		}))
		for _, cluster := range found.Clusters {
			outcomes = append(outcomes, fmt.Sprint(cluster.Name, " ", cluster.Outcome))
		}
		return outcomes, found
	}
	clusters := func() []api.Cluster { return decode[api.ClusterPage](w.admin.get("/v1/clusters")).Items }
	writes := len(w.aws.Writes())
	for _, dryRun := range []bool{true, false} {
		equal(t, "the clusters before", len(clusters()), 2)
		outcomes, found := discover(dryRun)
		equal(t, "what was found", outcomes, []string{"billing new", "odd skipped", "orders known", "shop known"})
		contains(t, asJSON(found.Failures), closed.RoleARN, "eks:ListClusters")
	}
	billing := clusters()[0]
	equal(t, "the new cluster", fmt.Sprint(billing.Team, billing.Labels), "billingmap[Tier:gold]")
	assessment := func(id string) (found api.Assessment) {
		eventually(t, "it is assessed", func() bool { return w.admin.get("/v1/clusters/"+id+"/assessment").status == http.StatusOK })
		return decode[api.Assessment](w.admin.get("/v1/clusters/" + id + "/assessment"))
	}
	assessment(billing.ID)
	equal(t, "the writes", len(w.aws.Writes()), writes)

	for _, name := range []string{"billing", "shop"} {
		must(w.aws.EKS.DeleteCluster(t.Context(), &eks.DeleteClusterInput{Name: &name}))(t)
	}
	// EKS tells the time of a cluster's creation no finer than this.
	eventually(t, "a second has passed", func() bool { return time.Since(*shop.eks.CreatedAt) > time.Second })
	w.aws.Cluster(t, "shop")
	outcomes, _ := discover(false)
	equal(t, "what was found", outcomes, []string{"odd skipped", "orders known", "shop recreated", "billing gone", "shop gone"})
	gone := slices.DeleteFunc(clusters(), func(cluster api.Cluster) bool { return cluster.GoneAt == nil })
	equal(t, "the clusters that have gone", []string{gone[0].ID, gone[1].ID}, []string{billing.ID, shop.cluster.ID})
	equal(t, "how often that was told", len(w.admin.audit("type=cluster.gone")), 2)
	w.admin.post("/v1/sweeps", `{"check": "assessment", "selector": {"names": ["billing"]}}`).refused(422, "invalid")

	var findings []api.Advice
	eventually(t, "it is assessed as gone", func() bool {
		findings = assessment(shop.cluster.ID).Findings
		return len(findings) > 0 && strings.Contains(findings[0].Message, "not the one that was registered")
	})
	shop.run(shop.await(decode[api.Request](w.requester.post("/v1/requests", findings[1].Request)), "awaiting_approval"))
	_, err := w.aws.IAM.GetRole(t.Context(), &iam.GetRoleInput{RoleName: w.roleOf(identity)})
	contains(t, fmt.Sprint(err), "NoSuchEntity")
}

func TestOnlyARunTakesTheRoleThatWrites(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	access := must(w.aws.IAM.GetRole(t.Context(), &iam.GetRoleInput{RoleName: new(path.Base(w.aws.RoleARN))}))(t).Role
	trust := must(url.QueryUnescape(*access.AssumeRolePolicyDocument))(t)
	reader := must(w.aws.IAM.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: new("platform-read"), AssumeRolePolicyDocument: &trust}))(t).Role
	update := func(arn string) answer {
		return w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, api.ClusterUpdate{ReadRoleARN: &arn})
	}
	update("arn:aws:iam::111111111111:role/elsewhere").refused(422, "invalid")
	update(*reader.Arn+"-missing").refused(422, "cluster-unreachable")
	equal(t, "the read role", decode[api.Cluster](update(*reader.Arn)).ReadRoleARN, reader.Arn)

	must(w.aws.IAM.DeleteRole(t.Context(), &iam.DeleteRoleInput{RoleName: access.RoleName}))(t)
	contains(t, text(w.await(w.approve(w.plan(identityIn("shop"))), "failed").StateDetail), "sts:AssumeRole", w.aws.RoleARN)
}
