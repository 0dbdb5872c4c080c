//go:build dump

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

var (
	dumpProgram = flag.String("dump-program", "", "the fitout program with which TestMakeADump fills a database")
	dumpName    = flag.String("dump-name", "", "the dump's folder under testdata/dumps")
)

// TestMakeADump is the tool behind `make dump`. It has a release bring a request into each state, and kills it there.
func TestMakeADump(t *testing.T) {
	if *dumpProgram == "" {
		t.Fatal("run it with `make dump`")
	}
	w := world{t: t, aws: dumpAccount(t), server: &fitout{databaseURL: pgtest.NewDatabase(t), log: newLog(t)}}
	recorder := startCallRecorder(t, w.aws.Sandbox.URL())
	// A token for Kubernetes is signed for STS's address, which therefore has to be the sandbox's own.
	env := append(w.aws.Sandbox.Env(), "AWS_ENDPOINT_URL="+recorder.URL, "AWS_ENDPOINT_URL_STS="+w.aws.Sandbox.URL(), "FITOUT_DATABASE_URL="+w.server.databaseURL)
	shortExpiry := filepath.Join(t.TempDir(), "config.yaml")
	check(t, os.WriteFile(shortExpiry, []byte("plan_expires_after: 1s"), 0o600))
	w.server.serveWith(t, *dumpProgram, env, "--config", shortExpiry)

	tokens := map[string]string{}
	for role, team := range map[string]string{"admin": "platform", "requester": "orders", "approver": "orders"} {
		create := exec.CommandContext(t.Context(), *dumpProgram, "token", "create", "--name", team+"-"+role, "--role", role, "--team", team)
		create.Env = env
		tokens[role] = strings.TrimSpace(string(must(create.Output())(t)))
	}
	w.useTokens(tokens)
	orders, billing, reports := w.withRecordedClusters(recorder.URL)

	expired := reports.submitIdentity("expired")
	reports.until(&expired, "expires", func() bool { return expired.State == "expired" })
	w.server.kill(t)
	w.server.serveWith(t, *dumpProgram, env)
	reports.leaveRequestsAtRest()
	billing.leaveAnAbortUnderway()
	orders.dieDuringARun()

	recorder.Close() // It waits for the calls under way.
	// The rest of what River keeps is of no use to a later release, and names this machine.
	w.server.sql(t, `DELETE FROM river_job WHERE finalized_at IS NOT NULL; DELETE FROM river_leader;
		UPDATE river_job SET attempted_by = '{replica}' WHERE attempted_by IS NOT NULL`)
	wantEveryState(t, storedStates(t, w.server.databaseURL))
	dir := filepath.Join(dumpsDir, *dumpName)
	check(t, os.MkdirAll(dir, 0o750))
	var calls []byte
	for _, call := range recorder.calls {
		calls = fmt.Appendln(calls, strings.ReplaceAll(asJSON(call), `\u0026`, "&"))
	}
	for name, content := range map[string][]byte{
		"database.sql": []byte(postgresProgram(t, "pg_dump", "", "--no-owner", "--restrict-key=fitout", w.server.databaseURL)),
		"aws.jsonl":    calls,
		"tokens.json":  append(must(json.MarshalIndent(tokens, "", "  "))(t), '\n'),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}

func (w world) withRecordedClusters(recorderURL string) (orders, billing, reports *world) {
	t, ctx, config := w.t, w.t.Context(), w.aws.Config.Copy()
	config.BaseEndpoint = &recorderURL
	recorded := scene.New(config)
	w.aws.RoleARN = *must(recorded.IAM.CreateRole(ctx, &iam.CreateRoleInput{RoleName: new("platform-access"), AssumeRolePolicyDocument: new(
		`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"` + sandbox.DefaultAccount + `"},"Action":["sts:AssumeRole","sts:TagSession"]}]}`),
	}))(t).Role.Arn
	withCluster := func(name, kind string) *world {
		made := w
		made.eks, made.kind, made.name = must(recorded.Cluster(ctx, name))(t), kind, "default"
		check(t, recorded.Admit(ctx, made.eks, w.aws.RoleARN, kube.ClusterAdminPolicy))
		check(t, recorded.NodeGroup(ctx, made.eks, "workers", func(in *eks.CreateNodegroupInput) { in.AmiType = ekstypes.AMITypesBottlerocketX8664 }))
		made.register()
		return &made
	}
	return withCluster("orders", "karpenter"), withCluster("billing", "node-pool"), withCluster("reports", "workload-identity")
}

// submitIdentity asks for an enablement of its own, on the world's cluster.
func (w world) submitIdentity(name string) api.Request {
	w.kind, w.name = "workload-identity", name
	return w.submit(identityIn(name, `"statements": [{"actions": ["sqs:SendMessage"], "resources": ["*"]}]`))
}

func (w *world) planIdentity(name string) api.Request {
	return w.await(w.submitIdentity(name), "awaiting_approval")
}

func (w *world) leaveRequestsAtRest() {
	w.run(w.await(submitKeyed(w.requester), "awaiting_approval"))
	telemetry := *w
	telemetry.kind = "adot"
	telemetry.run(telemetry.plan(`{"manage_kubernetes": false, "enable_amazon_eks_adot": false, "collectors": {"traces": {}}}`))

	decode[api.Request](w.approver.post("/v1/requests/"+w.planIdentity("rejected").ID+"/reject", nil))
	w.act(w.planIdentity("cancelled"), "cancel")
	w.planIdentity("waiting") // The next supersedes it.
	w.planIdentity("waiting")
	preview := decode[api.Batch](w.requester.post("/v1/batches", `{"preview": true, "requests": [`+w.named("preview").body(identityIn("preview"))+`]}`))
	w.await(preview.Items[0], "previewed")

	failed := w.planIdentity("failed")
	w.faultFor(failed, sandbox.Deny, "AttachRolePolicy")
	w.await(w.approve(failed), "failed")
	w.await(w.named("failed").submit(identityIn("failed")), "blocked")

	paused := w.planIdentity("paused")
	held := w.faultFor(paused, sandbox.HoldResponse, "CreateRole")
	w.approve(paused)
	w.awaitHit(held)
	w.act(paused, "pause")
	held.Remove()
	w.await(paused, "paused")
}

// Only a node pool has a rollback. Its run stops before it has written to Kubernetes, whose calls are not recorded.
func (w *world) leaveAnAbortUnderway() {
	w.aws.StartKubernetes(w.t, w.eks)
	w.aws.Fault(w.t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreateNodegroup"})
	failed := func() api.Request {
		return w.await(w.approve(w.named("workers").plan(`{"node_group": "workers", "soak": "0s"}`)), "failed")
	}
	w.await(w.act(failed(), "abort"), "aborted")
	aborting := failed()
	throttled := w.faultFor(aborting, sandbox.Throttle, "DeleteLaunchTemplate")
	w.act(aborting, "abort")
	w.awaitHit(throttled)
}

// dieDuringARun leaves a write whose answer never came, a request queued behind its run, and one that is being planned.
func (w *world) dieDuringARun() {
	applying, queued := w.plan(`{}`), w.planIdentity("queued")
	held := w.faultFor(applying, sandbox.HoldResponse, "CreateQueue")
	w.approve(applying)
	w.awaitHit(held)
	w.approve(queued)
	unread := w.aws.Fault(w.t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "DescribeCluster"})
	w.submitIdentity("planning")
	w.server.kill(w.t)
	held.Remove()
	unread.Remove()
}

// wantEveryState goes by the contract, so a new state needs a place in the next dump.
func wantEveryState(t *testing.T, states map[string]string) {
	for _, state := range must(openapi3.NewLoader().LoadFromData(api.Document))(t).Components.Schemas["RequestState"].Value.Enum {
		if !slices.Contains(slices.Collect(maps.Values(states)), state.(string)) {
			t.Fatalf("no request is %s: %v", state, states)
		}
	}
}
