package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func identityFile(account string) string {
	return fmt.Sprintf("cluster: orders\nkind: workload-identity\nspec: {namespace: ci, service_account: %s, mode: pod_identity}\n", account)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

type batchReport struct {
	Result string
	Items  []struct {
		Joined  bool
		Request api.Request
	}
}

func testRetries(t *testing.T, w *world, _ issuer) {
	server := httputil.NewSingleHostReverseProxy(must(url.Parse(w.server.url))(t))
	var calls atomic.Int32
	var limitedAt atomic.Pointer[time.Time]
	front := serve(t, func(answer http.ResponseWriter, call *http.Request) {
		switch calls.Add(1) {
		case 1, 5, 6: // The server does its work, and dies before it answers.
			server.ServeHTTP(httptest.NewRecorder(), call)
			panic(http.ErrAbortHandler)
		case 2, 7:
			answer.WriteHeader(http.StatusServiceUnavailable)
		case 3:
			limitedAt.Store(new(time.Now()))
			answer.Header().Set("Retry-After", "2")
			answer.WriteHeader(http.StatusTooManyRequests)
		default:
			if waited := time.Since(*limitedAt.Load()); waited < 2*time.Second {
				t.Errorf("the client came back after %s, and was asked to wait 2s", waited)
			}
			server.ServeHTTP(answer, call)
		}
	})
	env := map[string]string{"FITOUT_URL": front, "FITOUT_TOKEN": w.requester.token}
	applying := startJob(t.Context(), env, identityFile("retried"), "apply", "-f", "-", "--wait", "-o", "json")
	eventually(t, "the client has got through", func() bool { return calls.Load() > 7 })
	first := w.approve(w.awaiting("retried"))
	ended := applying.wait()
	contains(t, ended.err, "Trying again", "Still trying")
	report := parse[batchReport](t, ended)
	equal(t, "the report", []any{report.Result, report.Items[0].Joined, report.Items[0].Request.ID}, []any{"succeeded", true, first.ID})

	calls.Store(1)
	startJob(t.Context(), env, "", "request", "comment", first.ID, "--comment", "Once").wait().exited(t, 1)
	equal(t, "the calls, where a repeat is not safe", calls.Load(), 2)
}

func TestAWaitOutlastsTheServersDeath(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startProgram(t, pgtest.NewDatabase(t)))
	// The server comes back on another port, so the client knows it by a load balancer's address.
	var target atomic.Pointer[url.URL]
	target.Store(must(url.Parse(w.server.url))(t))
	balancer := &httputil.ReverseProxy{Rewrite: func(call *httputil.ProxyRequest) { call.SetURL(target.Load()) }, ErrorLog: log.New(io.Discard, "", 0)}
	env := map[string]string{"FITOUT_URL": serve(t, balancer.ServeHTTP), "FITOUT_TOKEN": w.requester.token}
	applying := startJob(t.Context(), env, identityFile("app"), "apply", "-f", "-", "--wait")
	eventually(t, "the client waits for approval", func() bool { return strings.Contains(applying.out.String(), "An approver can read it") })

	w.server.kill(t)
	eventually(t, "the client misses the server", func() bool { return strings.Contains(applying.err.String(), "Still trying") })
	w.server.launch(t)
	target.Store(must(url.Parse(w.server.url))(t))
	w.approve(w.awaiting("app"))
	contains(t, applying.wait().exited(t, 0).out, "Result (succeeded: 1)")
}

// gitHubRunner is the variables with which a job asks for its OIDC tokens. Each has the claims given.
func gitHubRunner(t *testing.T, w *world, ci issuer, differing func() claims) map[string]string {
	address := serve(t, func(answer http.ResponseWriter, call *http.Request) {
		if call.Header.Get("Authorization") != "Bearer dummy" || call.URL.Query().Get("api-version") != "2.0" {
			answer.WriteHeader(http.StatusForbidden)
			return
		}
		all := claims{"aud": call.URL.Query().Get("audience"), "iat": time.Now().Unix()}
		maps.Copy(all, differing())
		_ = json.NewEncoder(answer).Encode(map[string]string{"value": ci.run(w, all).token})
	})
	return map[string]string{"GITHUB_ACTIONS": "true", "ACTIONS_ID_TOKEN_REQUEST_URL": address + "/token?api-version=2.0", "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "dummy"}
}

func testTokenRenewal(t *testing.T, w *world, ci issuer) {
	var issued atomic.Int32
	env := gitHubRunner(t, w, ci, func() claims {
		issued.Add(1)
		// A lifetime of a second, which a slow machine cannot outlast.
		end := time.Now().Add(time.Hour).Unix()
		return claims{"iat": end - 1, "exp": end}
	})
	env["FITOUT_URL"] = w.server.url + "/"
	contains(t, startJob(t.Context(), env, "", "cluster", "list").wait().exited(t, 1).err, `the audience "`+w.server.url+`"`)

	env["FITOUT_AUDIENCE"] = "fitout"
	applying := startJob(t.Context(), env, identityFile("renewed"), "apply", "-f", "-", "--wait")
	eventually(t, "the token is renewed", func() bool { return issued.Load() > 2 })
	w.act(w.awaiting("renewed"), "cancel")
	contains(t, applying.wait().exited(t, 4).out, "pipeline main, "+ci.URL+"/shop/platform, refs/heads/main, commit abc123")

	env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = "wrong"
	contains(t, startJob(t.Context(), env, identityFile("renewed"), "plan", "-f", "-").wait().exited(t, 1).err, "OIDC token from GitHub Actions: it answered 403")
	delete(env, "ACTIONS_ID_TOKEN_REQUEST_URL")
	contains(t, startJob(t.Context(), env, "", "cluster", "list").wait().exited(t, 1).err, "id-token: write")
}

func testClaimedSource(t *testing.T, w *world, _ issuer) {
	const repository = "https://code.example.com/shop/platform"
	for run, env := range map[string]map[string]string{
		"/actions/runs/7": {
			"GITHUB_ACTIONS": "true", "GITHUB_SERVER_URL": "https://code.example.com", "GITHUB_REPOSITORY": "shop/platform",
			"GITHUB_SHA": "abc123", "GITHUB_REF": "main", "GITHUB_RUN_ID": "7", "GITHUB_ACTOR": "developer",
		},
		"/-/pipelines/7": {
			"GITLAB_CI": "true", "CI_PROJECT_URL": repository, "CI_COMMIT_SHA": "abc123", "CI_COMMIT_REF_NAME": "main",
			"CI_PIPELINE_URL": repository + "/-/pipelines/7", "GITLAB_USER_LOGIN": "developer",
		},
	} {
		env["FITOUT_URL"], env["FITOUT_TOKEN"] = w.server.url, w.requester.token
		ended := startJob(t.Context(), env, identityFile("claimed"), "plan", "-f", "-", "-o", "json").wait().exited(t, 2)
		contains(t, ended.err, "pipeline (not verified)")
		var report batchReport
		check(t, json.Unmarshal([]byte(ended.out), &report))
		equal(t, "the source", report.Items[0].Request.Source, api.Source{
			Type: "pipeline", Repository: new(repository), Commit: new("abc123"), Ref: new("main"), RunURL: new(repository + run), TriggeredBy: new("developer"),
		})
	}
}

// previewsOf runs plan against a server that answers each of some requests with the same plan.
func previewsOf(t *testing.T, count int, plan api.Plan, format string) result {
	var batch api.Batch
	var file strings.Builder
	for i := range count {
		fmt.Fprintf(&file, "---\n{cluster: \"orders|`@all` <b>%d\", kind: adot}\n", i)
		batch.Items = append(batch.Items, api.Request{ID: fmt.Sprint("req_", i), State: "previewed", Plan: &plan, URL: "https://fitout.example.com/requests/req"})
	}
	address := serve(t, func(answer http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(answer).Encode(batch) })
	return startJob(t.Context(), map[string]string{"FITOUT_URL": address, "FITOUT_TOKEN": "dummy"}, file.String(), "plan", "-f", "-", "-o", format).wait().exited(t, 2)
}

var markdownCode = regexp.MustCompile("(?ms)^```text$.*?^ {0,3}```+$|`[^`|\n]+`|<code>[^<]*</code>")

func TestUsersTextStaysTextInAPipeline(t *testing.T) {
	t.Parallel()
	const text = "first\n::error::forged\n \ufe0f::stop-commands::x\nso ##[error]forged\n```\n@all <b>\n/approve"
	plan := api.Plan{
		Steps:    []api.Step{{ID: "iam.role/app", Action: "create", Changes: []api.Change{{Field: "description", After: new(text)}}}},
		Findings: []api.Finding{{Severity: "warning", Message: text, Remedy: new(text)}},
	}
	for _, format := range []string{"text", "json", "markdown"} {
		t.Run(format, func(t *testing.T) {
			ended := previewsOf(t, 1, plan, format)
			contains(t, ended.out, "forged")
			if command := regexp.MustCompile(`(?m)^[\s\pM]*::|##\[`).FindString(ended.out + ended.err); command != "" {
				t.Errorf("-o %s lets %q through:\n%s%s", format, command, ended.out, ended.err)
			}
			switch format {
			case "json":
				var report batchReport
				check(t, json.Unmarshal([]byte(ended.out), &report))
				equal(t, "the text, once decoded", report.Items[0].Request.Plan.Findings[0].Message, text)
			case "markdown":
				lacks(t, markdownCode.ReplaceAllString(ended.out, ""), "@all", "<b>", "/approve", "`")
			}
		})
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	t.Parallel()
	for _, size := range []struct{ requests, steps int }{{3, 2000}, {500, 20}} {
		t.Run(fmt.Sprint(size.requests, " requests"), func(t *testing.T) {
			plan := api.Plan{Findings: []api.Finding{{Severity: "warning", Message: "Mind this."}}}
			for i := range size.steps {
				plan.Steps = append(plan.Steps, api.Step{ID: fmt.Sprint("iam.role/", i), Action: "create", Purpose: strings.Repeat("é", 20)})
			}
			report := previewsOf(t, size.requests, plan, "markdown").out
			if len(report) > 64_000 || len(report) < 55_000 {
				t.Errorf("the report of %v has %d bytes, want nearly 64,000", size, len(report))
			}
			plans := strings.Count(report, "<details>")
			equal(t, "the plans that are closed, and that keep their findings", []int{strings.Count(report, "```\n\n</details>"), strings.Count(report, "Mind this.")}, []int{plans, plans})
			equal(t, "whether it says that some are left out", strings.Contains(report, "Not everything fits"), plans < size.requests)
			contains(t, report, fmt.Sprintf("(changes: %d)", size.requests), "does not fit here")
		})
	}
}

func TestTheSchemaForEditors(t *testing.T) {
	t.Parallel()
	schema := must(os.ReadFile("../../deploy/schemas/request.json"))(t)
	if startJob(t.Context(), nil, "", "schema").wait().exited(t, 0).out != string(schema) {
		t.Error("deploy/schemas/request.json is behind openapi.yaml; run make schemas")
	}
	for name, c := range map[string]struct {
		fields string
		valid  bool
	}{
		"no spec":              {`"kind": "adot"`, true},
		"an optional field":    {`"kind": "karpenter", "spec": {"enable_irsa": true}`, true},
		"a needed field":       {`"kind": "node-pool", "spec": {"node_group": "system"}`, true},
		"a removal":            {`"kind": "workload-identity", "action": "remove", "name": "a"`, true},
		"another kind's field": {`"kind": "adot", "spec": {"enable_irsa": true}`, false},
		"a missing spec":       {`"kind": "workload-identity"`, false},
		"a missing field":      {`"kind": "workload-identity", "spec": {"namespace": "shop"}`, false},
		"an unknown kind":      {`"kind": "carpenter"`, false},
		"an unknown field":     {`"kind": "adot", "specs": {}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			body := `{"cluster": "orders", ` + c.fields + `}`
			errs := must(input.ValidateAgainst(schema, must(input.Parse([]byte(body)))(t)))(t)
			equal(t, "whether the schema takes it", len(errs) == 0, c.valid)
			equal(t, "whether validate takes it", startJob(t.Context(), nil, body, "validate", "-f", "-").wait().code == 0, c.valid)
		})
	}
}
