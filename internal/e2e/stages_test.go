package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

// These tests are of what an upgrade does between its requests, so their clusters have no nodes.

func bareClusterOn(version string) setting {
	return setting{noNodes: true, edit: sandboxtest.OnVersion(version)}
}

func (w *world) stagesBody(fields string) string {
	return fmt.Sprintf(`{"cluster": %q, %s}`, w.cluster.Name, fields)
}

func (w *world) askForStages(fields string) api.Upgrade {
	w.t.Helper()
	return decode[api.Upgrade](w.requester.post("/v1/upgrades", w.stagesBody(fields)))
}

// stagesIn waits until an upgrade is in a state, with some fragments in what it says. It must not come to rest in another.
func (w *world) stagesIn(upgrade api.Upgrade, state api.UpgradeState, fragments ...string) api.Upgrade {
	w.t.Helper()
	var held bool
	defer func() {
		if !held {
			w.t.Log(asJSON(upgrade))
		}
	}()
	eventually(w.t, fmt.Sprintf("the upgrade is %s %q", state, fragments), func() bool {
		upgrade = decode[api.Upgrade](w.requester.get("/v1/upgrades/" + upgrade.ID))
		if upgrade.State != state && !slices.Contains([]api.UpgradeState{"planning", "running", "aborting"}, upgrade.State) {
			w.t.Fatalf("the upgrade is %s, want %s: %s", upgrade.State, state, text(upgrade.StateDetail))
		}
		held = upgrade.State == state && lo.EveryBy(fragments, func(fragment string) bool { return strings.Contains(asJSON(upgrade), fragment) })
		return held
	})
	return upgrade
}

func (u user) onStages(upgrade api.Upgrade, verb string, body any) answer {
	u.t.Helper()
	return u.post("/v1/upgrades/"+upgrade.ID+"/"+verb, body)
}

func (u user) approveStages(upgrade api.Upgrade) answer {
	u.t.Helper()
	return u.onStages(upgrade, "approve", api.NewUpgradeApproval{Digest: upgrade.Digest})
}

func stageStates(upgrade api.Upgrade) []string {
	return lo.Map(upgrade.Stages, func(stage api.UpgradeStage, _ int) string {
		return lo.Ternary(stage.Aborts, "back ", "") + string(stage.Name) + " " + string(stage.State)
	})
}

func (w *world) setStagesAlarm(state watchtypes.StateValue) {
	alarms := cloudwatch.NewFromConfig(w.aws.Config)
	must(alarms.PutMetricAlarm(w.t.Context(), &cloudwatch.PutMetricAlarmInput{
		AlarmName: new("errors"), Namespace: new("Orders"), MetricName: new("5xx"), Statistic: watchtypes.StatisticSum, Period: aws.Int32(60),
		EvaluationPeriods: aws.Int32(1), Threshold: aws.Float64(1), ComparisonOperator: watchtypes.ComparisonOperatorGreaterThanThreshold,
	}))(w.t)
	must(alarms.SetAlarmState(w.t.Context(), &cloudwatch.SetAlarmStateInput{AlarmName: new("errors"), StateValue: state, StateReason: new("Too many errors")}))(w.t)
}

func TestTheStagesOfAnUpgrade(t *testing.T) {
	t.Parallel()
	s := bareClusterOn("1.33")
	s.kubernetes = true
	w := newWorldWith(t, s)
	w.subtest("refuses bad input", refusesABadUpgrade)
	w.subtest("is one at a time, and can be rejected", upgradesOneAtATime)
	w.subtest("skips the clusters of a selector that cannot take the hop", skipsClustersOfAnUpgrade)
	w.subtest("halts, asks again and goes back", haltsAndGoesBack)
}

func refusesABadUpgrade(t *testing.T, w *world) {
	for fields, want := range map[string]string{
		`"to": "1.35"`:  "1.34",
		`"to": 1.30`:    "1.34",
		`"to": "1.32"`:  "rollback",
		`"to": "v1.34"`: "a minor version such as",
		`"to": "1.34", "selector": {"names": ["*"]}`: "give one of the two",
	} {
		contains(t, asJSON(w.requester.post("/v1/upgrades", w.stagesBody(fields)).refused(422, "invalid")), want)
	}
	contains(t, asJSON(w.requester.post("/v1/requests", w.stagesBody(`"kind": "control-plane", "spec": {"version": "1.34"}`)).refused(422, "invalid")), "only an upgrade")
	contains(t, asJSON(w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, `{"grants": [{"team": "search", "kinds": ["control-plane"]}]}`).refused(422, "invalid")), "only an upgrade")
}

func upgradesOneAtATime(t *testing.T, w *world) {
	answers := make([]answer, 3)
	var senders sync.WaitGroup
	for i := range answers {
		senders.Go(func() { answers[i] = w.requester.post("/v1/upgrades", w.stagesBody(`"to": 1.34`)) })
	}
	senders.Wait()
	slices.SortFunc(answers, func(a, b answer) int { return a.status - b.status })
	equal(t, "the answers", lo.Map(answers, func(a answer, _ int) int { return a.status }), []int{http.StatusAccepted, http.StatusConflict, http.StatusConflict})
	upgrade := w.stagesIn(decode[api.Upgrade](answers[0]), "awaiting_approval")
	equal(t, "the stages", stageStates(upgrade), []string{"control_plane pending", "soak pending"})
	equal(t, "the digest of a preview", w.stagesIn(w.askForStages(`"to": "1.34", "preview": true`), "previewed").Digest, upgrade.Digest)

	preview := upgrade.Stages[0].Requests[0]
	w.approver.post("/v1/requests/"+preview.ID+"/approve", api.NewApproval{PlanDigest: *preview.PlanDigest}).refused(409, "conflict")
	w.approver.onStages(upgrade, "approve", api.NewUpgradeApproval{Digest: someDigest}).refused(409, "plan-changed")
	w.admin.post("/v1/clusters/"+w.cluster.ID+"/unregister", nil).refused(409, "conflict")
	w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, `{"team": "platform"}`).refused(409, "conflict")
	w.admin.get("/v1/rollouts/"+upgrade.ID).refused(404, "not-found")
	lacks(t, string(w.admin.get("/v1/requests?state=previewed").body), preview.ID)
	lacks(t, string(w.admin.get("/v1/rollouts").body), upgrade.ID)
	contains(t, string(w.requester.get("/v1/upgrades?state=awaiting_approval&cluster=orders").body), upgrade.ID)

	w.server.sql(t, "UPDATE rollouts SET expires_at = now() WHERE state = 'awaiting_approval'")
	eventually(t, "its plans expire", func() bool {
		return decode[api.Upgrade](w.requester.get("/v1/upgrades/"+upgrade.ID)).State == "blocked"
	})
	w.approver.approveStages(upgrade).refused(409, "conflict")
	upgrade = w.stagesIn(decode[api.Upgrade](w.requester.onStages(upgrade, "retry", nil)), "awaiting_approval")
	lacks(t, asJSON(upgrade), preview.ID)
	equal(t, "its state", decode[api.Upgrade](w.approver.onStages(upgrade, "reject", nil)).State, "cancelled")

	own := w.stagesIn(decode[api.Upgrade](w.approver.post("/v1/upgrades", w.stagesBody(`"to": "1.34"`))), "awaiting_approval")
	w.approver.approveStages(own).refused(403, "self-approval")
	decode[api.Upgrade](w.approver.onStages(own, "cancel", nil))
}

func skipsClustersOfAnUpgrade(t *testing.T, w *world) {
	old, unreadable := bareClusterOn("1.32"), bareClusterOn("1.33")
	old.name, unreadable.name = "orders-old", "orders-full"
	w.withCluster(old)
	full := w.withCluster(unreadable)
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Service: "kubernetes"})
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.ClusterIssue, Cluster: full.cluster.Name, Reason: "KmsKeyDisabled", Message: "The key is disabled"})

	upgrade := w.stagesIn(decode[api.Upgrade](w.requester.post("/v1/upgrades", `{"selector": {"names": ["orders*"]}, "to": "1.34"}`)), "blocked")
	contains(t, text(upgrade.StateDetail), "`except`")
	lacks(t, text(upgrade.StateDetail), "orders")
	contains(t, asJSON(upgrade.Skipped), "orders-old", "1.33")
	equal(t, "the waves", lo.Map(upgrade.Clusters, func(c api.UpgradeCluster, _ int) string { return fmt.Sprint(c.Wave, " ", c.Name) }), []string{"1 orders", "2 orders-full"})
	decode[api.Upgrade](w.requester.onStages(upgrade, "cancel", nil))
}

func haltsAndGoesBack(t *testing.T, w *world) {
	w.setStagesAlarm(watchtypes.StateValueOk)
	first := w.stagesIn(w.askForStages(`"to": "1.34", "soak": "1h", "alarms": ["errors"]`), "awaiting_approval")
	w.setStagesAlarm(watchtypes.StateValueAlarm)
	leaver := w.server.newUser(t, "orders-leaver", "approver", "orders")
	upgrade := w.stagesIn(decode[api.Upgrade](leaver.approveStages(first)), "halted", "The alarm errors is firing", "skip_check")
	equal(t, "the stages at the first gate", stageStates(upgrade), []string{"control_plane halted", "soak pending"})

	// An approval that has lapsed is not carried over, and a new one covers the abort too.
	decode[any](w.admin.post("/v1/revocations", `{"principal": "orders-leaver"}`))
	upgrade = w.stagesIn(decode[api.Upgrade](w.requester.onStages(upgrade, "retry", `{"skip_check": true}`)), "halted", "orders-leaver no longer counts")
	w.requester.onStages(upgrade, "retry", nil).refused(409, "conflict")
	w.approver.approveStages(first).refused(409, "plan-changed")

	// The skip was for one stage.
	upgrade = w.stagesIn(decode[api.Upgrade](w.approver.approveStages(upgrade)), "halted", "The alarm errors is firing")
	equal(t, "the stages in the soak", stageStates(upgrade), []string{"control_plane succeeded", "soak halted"})
	equal(t, "the digest after the run", upgrade.Digest, first.Digest)
	equal(t, "the recorded version", text(decode[api.Cluster](w.requester.get("/v1/clusters/"+w.cluster.ID)).KubernetesVersion), "1.34")
	contains(t, asJSON(upgrade.Clusters), "rollback_until", "needs no `force`")
	lacks(t, string(w.requester.get("/v1/enablements").body), "control-plane")

	w.setStagesAlarm(watchtypes.StateValueOk)
	upgrade = w.stagesIn(decode[api.Upgrade](w.requester.onStages(upgrade, "retry", nil)), "running", "It soaks until")
	equal(t, "its state", decode[api.Upgrade](w.requester.onStages(upgrade, "pause", nil)).State, "paused")
	w.setStagesAlarm(watchtypes.StateValueAlarm) // That holds up no abort.
	upgrade = w.stagesIn(decode[api.Upgrade](w.requester.onStages(upgrade, "abort", nil)), "aborted")
	equal(t, "the stages at the end", stageStates(upgrade), []string{"control_plane succeeded", "soak skipped", "back control_plane succeeded"})
	equal(t, "the version", text(decode[api.Cluster](w.requester.get("/v1/clusters/"+w.cluster.ID)).KubernetesVersion), "1.33")

	back := w.reread(api.Request{ID: upgrade.Stages[2].Requests[0].ID})
	equal(t, "whose it is", []string{back.Requester.Name, text(back.UpgradeID), text(back.RolloutID)}, []string{"orders-developer", upgrade.ID, ""})
	contains(t, asJSON(w.requester.audit("request="+back.ID)), `"carried_from":"`+upgrade.ID, "orders-lead")
	contains(t, asJSON(w.requester.audit("type=upgrade.stage_ended")), "control_plane")
	equal(t, "the audit chains", w.admin.command("audit", "verify").code, 0)
}

// A rollout between its waves, as the release of schema 3 stored it. Nothing else is left to run.
const runningRolloutOfSchema3 = `
INSERT INTO rollouts (id, wish, skipped, requester_id, requester_name, state, state_detail, wave)
	SELECT 'rol_old', '{"kind": "workload-identity", "selector": {"names": ["*"]}, "patch": {}, "soak": "0s", "concurrency": 5}', '[]', id, name, 'running', 'Wave 1 is running.', 1
	FROM principals WHERE name = 'platform-admin';
UPDATE requests SET rollout_id = 'rol_old', wave = 1, turn = 'taken' WHERE seq = (SELECT min(seq) FROM requests WHERE state = 'succeeded');
UPDATE requests SET rollout_id = 'rol_old', wave = 2, turn = 'awaited' WHERE seq = (SELECT min(seq) FROM requests WHERE state = 'queued');
UPDATE requests SET state = 'cancelled', held = false, lease_expires_at = NULL WHERE rollout_id = '' AND state IN ('planning', 'queued', 'applying', 'aborting')`

func TestARolloutFromBeforeStagesGoesOn(t *testing.T) {
	t.Parallel()
	w := restoreDump(t, filepath.Join(dumpsDir, "schema-3"))
	w.server.sql(t, runningRolloutOfSchema3)
	w.server.serveWith(t, builtProgram, append(w.aws.Sandbox.Env(), "FITOUT_KEY_FILE="+keyFile, "FITOUT_DATABASE_URL="+w.server.databaseURL))
	rollout := w.admin.awaitRollout(api.Rollout{ID: "rol_old"}, "succeeded")
	equal(t, "its requests", rollout.Counts, map[string]int{"succeeded": 2})
	equal(t, "its last wave", rollout.Wave, 2)
}
