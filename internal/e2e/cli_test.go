package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func (r result) exited(t testing.TB, code int) result {
	t.Helper()
	if r.code != code {
		t.Fatalf("the command exited with %d, want %d:\n%s%s", r.code, code, r.out, r.err)
	}
	return r
}

func parse[T any](t testing.TB, r result) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(r.exited(t, 0).out), &value))
	return value
}

func TestTheCommandLineTakesARequestToItsEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.aws.Cluster(t, "payments")
	w.admin.command("cluster", "register", "payments", "--region", w.aws.Region, "--environment", "dev", "--team", "orders", "--role-arn", w.aws.RoleARN).exited(t, 0)
	contains(t, w.admin.command("cluster", "update", "payments", "--environment", "prod", "--label", "tier=1").out, "prod", "tier=1", w.aws.RoleARN)
	equal(t, "the production clusters", len(parse[[]api.Cluster](t, w.requester.command("cluster", "list", "--environment", "prod", "-o", "json"))), 1)

	file := filepath.Join(t.TempDir(), "request.yaml")
	check(t, os.WriteFile(file, []byte("cluster: orders\nkind: karpenter\nspec:\n  karpenter_version: 1.10\n  tags: {on: 2026-03-01}\n"), 0o600))
	request := parse[api.Request](t, w.requester.command("request", "create", "-f", file, "--cluster", "payments", "-o", "json"))
	equal(t, "the request", []any{request.ClusterName, request.State, asJSON(must(request.Spec.AsKarpenterSpec())(t))},
		[]any{"payments", api.RequestStateAwaitingApproval, `{"karpenter_version":"1.10","tags":{"on":"2026-03-01"}}`})

	contains(t, w.approver.command("request", "list", "--state", "awaiting_approval").out, request.ID)
	contains(t, w.approver.command("request", "show", request.ID).out,
		"+ create sqs.queue/", "--full shows every", "can be assumed by pods", " actions in ec2, ", "warning no_nodes", "--digest "+request.Plan.Digest)
	contains(t, w.approver.command("request", "show", request.ID, "--full").out, `"Sid": "PassNodeRole"`, "+ Allow ec2:")
	contains(t, w.approver.command("request", "approve", request.ID).exited(t, 1).err, "nothing was approved")
	contains(t, w.server.command(t, w.approver.token, "yes\n", "request", "approve", request.ID, "--watch").exited(t, 0).out,
		"done     create sqs.queue/", ": succeeded.", "queue_name")

	contains(t, w.requester.command("request", "create", "--cluster", "payments", "--kind", "karpenter", "--full", "--spec", "{iam_role_max_session_duration: 7200, karpenter_version: 1.16}").out,
		"~ max_session_duration: 3600 -> 7200", "- tags.on: 2026-03-01", "~ document:", `+        "ec2:DescribeInstanceStatus",`)
	contains(t, w.requester.command("enablement", "check", request.EnablementID).out, "Drift: in sync")
	contains(t, w.requester.command("audit", "--request", request.ID, "--since", "1h").out, "orders-lead", "request.approved", "aws_request_id=")
}

func TestExitCodesSayHowARequestEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	create := []string{"request", "create", "--cluster", "orders", "--kind", "karpenter"}
	contains(t, w.requester.command(append(create, "--spec", "{cluster_name: other}")...).exited(t, 3).out, "blocker cluster_mismatch")

	request := w.plan(`{}`)
	w.requester.command("request", "watch", request.ID, "--timeout", "1ms").exited(t, 6)
	w.approver.command("request", "reject", request.ID, "--comment", "Not now").exited(t, 0)
	contains(t, w.requester.command("request", "watch", request.ID).exited(t, 4).err, "Not now")

	request = w.plan(`{}`)
	denial := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreateQueue"})
	contains(t, w.approver.command("request", "approve", request.ID, "--digest", request.Plan.Digest, "--watch").exited(t, 5).err, "sqs:CreateQueue")
	denial.Remove()
	equal(t, "a retry", parse[api.Request](t, w.requester.command("request", "retry", request.ID, "--watch", "-o", "json")).State, "succeeded")
}

func TestTokenCommands(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	admin := server.newUser(t, "admin", "admin", "platform")
	secret := admin.command("token", "create", "--name", "pipeline", "--role", "requester", "--team", "orders", "--expires-in", "1d").exited(t, 0).out
	pipeline := user{t, server, strings.TrimSpace(secret)}
	tokens := parse[[]api.Token](t, pipeline.command("token", "list", "-o", "json"))

	server.command(t, "", "", "token", "revoke", tokens[0].ID).exited(t, 0)
	contains(t, pipeline.command("cluster", "list").exited(t, 1).err, "revoked")
	contains(t, admin.command("token", "list").out, "pipeline", "revoked")
	contains(t, server.command(t, "", "", "token", "create", "--name", "x", "--role", "owner", "--team", "t").exited(t, 1).err, "/role: must be one of viewer")
	contains(t, (&fitout{}).command(t, "", "", "token", "list", "--data-dir", t.TempDir()).exited(t, 1).err, "no server is running")
}
