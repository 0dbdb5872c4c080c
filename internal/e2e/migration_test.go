package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
	"github.com/fitout-eks/fitout/internal/tools"
)

// Each folder here was made by `make dump` with one release, and never changes.
const dumpsDir = "testdata/dumps"

func TestEveryReleasesDatabaseIsUpgraded(t *testing.T) {
	t.Parallel()
	for _, release := range must(os.ReadDir(dumpsDir))(t) {
		t.Run(release.Name(), func(t *testing.T) {
			t.Parallel()
			w := restoreDump(t, filepath.Join(dumpsDir, release.Name()))
			states := storedStates(t, w.server.databaseURL)
			contains(t, asJSON(states), "planning", "blocked", "awaiting_approval", "expired", "queued", "applying", "aborting", "failed", "paused")
			env := append(w.aws.Sandbox.Env(), "GOGC=400", "FITOUT_KEY_FILE="+keyFile, "FITOUT_DATABASE_URL="+w.server.databaseURL)

			w.server.serveWith(t, builtProgram, env, "--only", "api") // With no workers, nothing moves meanwhile.
			equal(t, "the states after the migrations", storedStates(t, w.server.databaseURL), states)
			equal(t, "the old audit chains", w.admin.command("audit", "verify").code, 0)
			equal(t, "the request of an old idempotency key", states[submitKeyed(w.requester).ID], "succeeded")
			requests := w.openStoredRequests()
			w.openStoredEnablements()
			w.server.kill(t)

			w.server.serveWith(t, builtProgram, env)
			for _, request := range requests {
				w.finishStored(request)
			}
			contains(t, asJSON(w.admin.audit("type=resource.write_found")), "sqs:CreateQueue")
			for _, enablement := range everyItem[api.Enablement](w.admin, "/v1/enablements") {
				if enablement.State == "active" {
					drift := decode[api.Enablement](w.requester.post("/v1/enablements/"+enablement.ID+"/check", nil)).Drift
					equal(t, "the drift of "+enablement.Name+": "+asJSON(drift), drift.State, "in_sync")
				}
			}
			equal(t, "the audit chains", w.admin.command("audit", "verify").code, 0)
		})
	}
}

// As if the release had been killed a minute ago. The history is hashed, and keeps its times.
const bringForward = `DO $$
DECLARE
	gap interval := now() - interval '1 minute' - (SELECT max(time) FROM audit_events);
	timed record;
BEGIN
	FOR timed IN SELECT table_name, column_name FROM information_schema.columns
		WHERE table_schema = 'public' AND data_type = 'timestamp with time zone' AND table_name NOT LIKE 'audit%'
	LOOP
		EXECUTE format('UPDATE %I SET %2$I = %2$I + $1', timed.table_name, timed.column_name) USING gap;
	END LOOP;
END $$`

// restoreDump changes only what the sandbox cannot make again as it was: its ids, and the time.
func restoreDump(t *testing.T, dir string) *world {
	w := &world{t: t, aws: dumpAccount(t), server: &fitout{databaseURL: pgtest.NewDatabase(t), log: newLog(t)}}
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))(t)) }
	var tokens map[string]string
	check(t, json.Unmarshal([]byte(read("tokens.json")), &tokens))
	w.useTokens(tokens)
	var calls []recordedCall
	check(t, json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(read("aws.jsonl")), "\n", ",")+"]"), &calls))
	renew := replayCalls(t, w.aws, calls)

	tables := strings.SplitAfter(read("database.sql"), "\n\\.\n")
	for i, table := range tables {
		if !strings.Contains(table, "COPY public.audit_") {
			tables[i] = renew.Replace(table)
		}
	}
	postgresProgram(t, "psql", strings.Join(tables, ""), "--no-psqlrc", "--set=ON_ERROR_STOP=1", w.server.databaseURL)
	w.server.sql(t, bringForward)

	for _, name := range queryAll(t, w.server.databaseURL, pgx.RowTo[string], "SELECT name FROM clusters") {
		cluster := must(w.aws.EKS.DescribeCluster(t.Context(), &eks.DescribeClusterInput{Name: &name}))(t).Cluster
		queryAll(t, w.server.databaseURL, pgx.RowTo[string], "UPDATE clusters SET eks_created_at = $2 WHERE name = $1 RETURNING name", name, cluster.CreatedAt)
	}
	for _, arn := range queryAll(t, w.server.databaseURL, pgx.RowTo[string],
		"SELECT DISTINCT arn FROM clusters JOIN requests ON cluster_id = clusters.id WHERE kind = 'node-pool'") {
		check(t, w.aws.Sandbox.Cluster(arn).Start())
	}
	return w
}

// openStoredRequests holds what the API gives to what the rows have. The oldest comes first.
func (w *world) openStoredRequests() (requests []api.Request) {
	t, database := w.t, w.server.databaseURL
	type stored struct {
		ID, State, Digest string
		Spec, Outputs     any
		Steps, Approvals  int
	}
	for _, row := range queryAll(t, database, pgx.RowToStructByPos[stored], `
		SELECT requests.id, state, coalesce(digest, ''), spec, outputs, (SELECT count(*) FROM jsonb_path_query(body, '$.steps[*].id')),
			(SELECT count(*) FROM approvals WHERE approvals.plan_id = plans.id)
		FROM requests LEFT JOIN plans ON plans.id = plan_id ORDER BY seq`) {
		request := w.reread(api.Request{ID: row.ID})
		shown := stored{ID: request.ID, State: string(request.State), Approvals: len(request.Approvals)}
		check(t, json.Unmarshal([]byte(asJSON(request.Spec)), &shown.Spec))
		check(t, json.Unmarshal([]byte(asJSON(request.Outputs)), &shown.Outputs))
		if request.Plan != nil {
			shown.Digest, shown.Steps = request.Plan.Digest, len(request.Plan.Steps)
		}
		equal(t, "a stored request", shown, row)
		decode[struct{}](w.admin.get("/v1/requests/" + row.ID + "/evidence"))
		requests = append(requests, request)
	}
	// A field that has been renamed would be dropped in silence.
	for _, id := range queryAll(t, database, pgx.RowTo[int64], "SELECT id FROM plans") {
		body := queryAll(t, database, pgx.RowTo[[]byte], "SELECT body FROM plans WHERE id = $1", id)[0]
		var read plan.Plan
		check(t, json.Unmarshal(body, &read))
		if !queryAll(t, database, pgx.RowTo[bool], "SELECT $1::jsonb @> $2::jsonb", asJSON(read), string(body))[0] {
			t.Errorf("the stored plan %d has more than is read of it:\n%.1000s", id, body)
		}
	}
	return requests
}

func (w *world) openStoredEnablements() {
	type stored struct {
		ID, State     string
		Spec, Outputs any
		Resources     int
	}
	for _, row := range queryAll(w.t, w.server.databaseURL, pgx.RowToStructByPos[stored],
		"SELECT id, state, spec, outputs, (SELECT count(*) FROM resources WHERE enablement_id = id) FROM enablements") {
		enablement := decode[api.Enablement](w.requester.get("/v1/enablements/" + row.ID))
		shown := stored{ID: enablement.ID, State: string(enablement.State), Resources: len(enablement.Resources)}
		check(w.t, json.Unmarshal([]byte(asJSON(enablement.Spec)), &shown.Spec))
		check(w.t, json.Unmarshal([]byte(asJSON(enablement.Outputs)), &shown.Outputs))
		equal(w.t, "a stored enablement", shown, row)
	}
}

// finishStored does what a request's people would. A plan that the release made must hold, with its approval.
func (w *world) finishStored(stored api.Request) {
	switch stored.State {
	case "planning", "blocked": // The earlier request that blocked it has been finished.
		w.run(w.await(stored, "awaiting_approval"))
	case "expired":
		w.run(w.await(w.act(stored, "replan"), "awaiting_approval"))
	case "awaiting_approval":
		w.run(stored)
	case "queued", "applying":
		w.await(stored, "succeeded")
	case "aborting":
		w.await(stored, "aborted")
	case "failed":
		w.await(w.act(stored, "retry"), "succeeded")
	case "paused":
		w.await(w.act(stored, "resume"), "succeeded")
	default:
		w.await(stored, stored.State)
	}
}

func submitKeyed(requester user) api.Request {
	body := `{"cluster": "reports", "kind": "workload-identity", "spec": ` + identityIn("shop", `"preset": "ebs-csi"`) + `}`
	return decode[api.Request](requester.send("POST", "/v1/requests", body, "Idempotency-Key", "first"))
}

func (w *world) useTokens(byRole map[string]string) {
	as := func(role string) user { return user{t: w.t, server: w.server, token: byRole[role]} }
	w.admin, w.requester, w.approver = as("admin"), as("requester"), as("approver")
}

// serveWith starts any release's program.
func (f *fitout) serveWith(t *testing.T, program string, env []string, flags ...string) {
	process := exec.CommandContext(context.Background(), program, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	process.Env, process.Stderr, f.process = env, f.log, process
	earlier := len(f.log.String())
	check(t, process.Start())
	t.Cleanup(func() {
		_ = process.Process.Kill() // It may have ended.
		_ = process.Wait()
	})
	eventually(t, "the server starts", func() bool { return servingLine.MatchString(f.log.String()[earlier:]) })
	f.url = servingLine.FindStringSubmatch(f.log.String()[earlier:])[1]
}

func storedStates(t *testing.T, databaseURL string) map[string]string {
	states := map[string]string{}
	for _, row := range queryAll(t, databaseURL, pgx.RowTo[[]string], "SELECT ARRAY[id, state] FROM requests") {
		states[row[0]] = row[1]
	}
	return states
}

func queryAll[T any](t testing.TB, databaseURL string, read pgx.RowToFunc[T], statement string, args ...any) []T {
	t.Helper()
	conn := must(pgx.Connect(t.Context(), databaseURL))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	return must(pgx.CollectRows(must(conn.Query(t.Context(), statement, args...))(t), read))(t)
}

func postgresProgram(t *testing.T, name, stdin string, args ...string) string {
	t.Helper()
	var errOut strings.Builder
	command := exec.CommandContext(t.Context(), must(tools.Find(name))(t), args...)
	command.Stdin, command.Stderr = strings.NewReader(stdin), &errOut
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", name, err, errOut.String())
	}
	return string(out)
}
