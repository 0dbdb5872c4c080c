package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"
	"mvdan.cc/sh/v3/shell"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

// answers are a fake server's, by method and path. Each is a JSON body, which a status may precede. The last of a list is repeated.
type answers map[string][]string

// fakeServer answers in the test's own process, so that waits and retries can run on synctest's clock.
type fakeServer struct {
	mutex   sync.Mutex
	answers answers
	// calls has a line for each, with its query and body.
	calls strings.Builder
}

func (s *fakeServer) RoundTrip(call *http.Request) (*http.Response, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	route, body := call.Method+" "+call.URL.Path, []byte{}
	if call.Body != nil {
		body = lo.Must(io.ReadAll(call.Body))
	}
	fmt.Fprintf(&s.calls, "%s %s %s\n", call.Method, call.URL.RequestURI(), body)
	left := s.answers[route]
	if len(left) == 0 {
		left = []string{`404 {"detail": "The test has no answer to ` + route + `."}`}
	} else if len(left) > 1 {
		s.answers[route] = left[1:]
	}
	recorder, answer := httptest.NewRecorder(), left[0]
	var status int
	if _, err := fmt.Sscanf(answer, "%d", &status); err == nil {
		recorder.WriteHeader(status)
		answer = answer[len("200"):]
	}
	_, err := recorder.WriteString(answer)
	return recorder.Result(), err
}

// commandCase is a command line, and what must come of it. The lists hold parts of the text.
type commandCase struct {
	args, stdin string
	env         map[string]string
	answers     answers

	code                 int
	stdout, stderr, sent []string
	// absent is in neither the output nor the calls.
	absent []string
}

func runCases(t *testing.T, cases map[string]commandCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { synctest.Test(t, c.run) })
	}
}

func (c commandCase) run(t *testing.T) {
	server, network := &fakeServer{answers: lo.Assign(c.answers)}, http.DefaultTransport
	http.DefaultTransport = server
	defer func() { http.DefaultTransport = network }()

	env := lo.Assign(map[string]string{"FITOUT_TOKEN": "dummy"}, c.env)
	getenv := func(key string) string { return env[key] }
	var stdout, stderr strings.Builder
	code := Run(t.Context(), lo.Must(shell.Fields(c.args, getenv)), Environment{In: strings.NewReader(c.stdin), Out: &stdout, Err: &stderr, Getenv: getenv})
	if code != c.code {
		t.Errorf("it exited with %d, want %d:\n%s%s", code, c.code, &stdout, &stderr)
	}
	expectParts(t, stdout.String(), c.stdout...)
	expectParts(t, stderr.String(), c.stderr...)
	expectParts(t, server.calls.String(), c.sent...)
	for _, part := range c.absent {
		if all := stdout.String() + stderr.String() + server.calls.String(); strings.Contains(all, part) {
			t.Errorf("%q is in:\n%s", part, all)
		}
	}
}

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func page(items ...string) []string { return []string{`{"items": [` + strings.Join(items, ",") + `]}`} }

func TestBadUsageIsRefusedBeforeAnyCall(t *testing.T) {
	const (
		create   = "request create --cluster orders --kind karpenter "
		discover = "cluster discover --region us-west-2 --team a --environment b --role-arn arn:aws:iam::111111111111:role/a "
	)
	cases := map[string]commandCase{}
	for args, want := range map[string]string{
		"request aprove --digest a":               `did you mean "approve"?`,
		"asses":                                   `did you mean "assess"?`,
		"audit verfy":                             `did you mean "verify"?`,
		"edit":                                    `unknown command "edit" for "fitout"; see fitout --help`,
		"request delete":                          "see fitout request --help",
		"request approve":                         "one or more requests",
		"request approve a b a":                   "a is given twice",
		"request approve a b --digest sha256:1":   "2 requests cannot go with 1 digest",
		"audit export -o csv":                     "only for audit",
		"audit -o markdown":                       "only for plan and apply",
		"request show":                            "takes one argument: the request's id",
		"request list --colour":                   "see fitout request list --help",
		"request list --limit -1":                 "must not be negative",
		"request list -o yaml":                    "must be text, json, markdown or csv",
		"request list -o markdown":                "only for plan and apply",
		create + "--spec '{enable_irsaa: true}'":  `/spec/enable_irsaa: unknown field; did you mean "enable_irsa"?`,
		create + "--spec ''":                      "--spec must hold fields",
		create + "--spec '{a'":                    "reading --spec: line 1",
		create + "--action release --adopt":       "/adopt: goes only with the action apply",
		"plan":                                    "needs -f",
		"drift check":                             "needs --all",
		"drift check --environment ''":            "--environment is empty",
		"assess shop --all":                       "either",
		"audit --since yesterday":                 "--since must be a time",
		"cluster update orders --grant billing":   "must be such as",
		"cluster discover --region us-west-2":     "needs --region, --team and --environment",
		discover + "--role-arn ''":                "a --role-arn is empty",
		"token revoke":                            "takes the token's id, or --principal",
		"webhook create log --url ''":             "--url is empty",
		"rules test req_1 --config a --at monday": "--at must be a time",
		"import terraform -":                      "standard input: it is empty",
		"migrate":                                 "give --data-dir",
		"serve --log-level loud":                  "must be debug or info or warn or error",

		discover + "--read-role-arn arn:aws:iam::222222222222:role/b": "no --role-arn in its account",
	} {
		cases[args] = commandCase{args: args, code: exitError, stderr: []string{want}, absent: []string{"GET /v1", "POST /v1/"}}
	}
	runCases(t, cases)
}

func TestReachingTheServer(t *testing.T) {
	const runs, show = "GET /v1/runs", "runs show"
	runCases(t, map[string]commandCase{
		"no token": {args: show, env: map[string]string{"FITOUT_TOKEN": ""}, code: exitError, stderr: []string{"fitout token create"}},
		"no token in GitLab": {
			args: show, env: map[string]string{"FITOUT_TOKEN": "", "GITLAB_CI": "true"}, code: exitError, stderr: []string{"id_tokens"},
		},
		"a bad address": {args: show, env: map[string]string{"FITOUT_URL": "localhost"}, code: exitError, stderr: []string{"FITOUT_URL must be"}},
		"another program's answer": {
			args: show, answers: answers{runs: {"502 <html>"}}, code: exitError, stderr: []string{"something other than Fitout answered 502"},
			absent: []string{"Trying again"},
		},
		"a refusal with fields": {
			args: show, answers: answers{runs: {`422 {"title": "Invalid", "detail": "d", "errors": [{"pointer": "/a", "detail": "is odd"}]}`}},
			code: exitError, stderr: []string{"fitout: Invalid:\n  /a: is odd\n"},
		},
		"a rate limit is waited out": {
			args: show, answers: answers{runs: {"429", "429", "{}"}}, stdout: []string{"Runs are not paused."},
			stderr: []string{"Trying again for up to a minute"},
		},
		"a rate limit that lasts": {
			args: show, answers: answers{runs: {`429 {"detail": "Slow down."}`}}, code: exitError, stderr: []string{"fitout: Slow down."},
		},
	})
}

func TestCommandsThatNeedNoServer(t *testing.T) {
	runCases(t, map[string]commandCase{
		"version":              {args: "version", stdout: []string{"fitout ", "commit "}},
		"the schema":           {args: "schema", stdout: []string{`"$ref": "#/$defs/NodePoolSpec"`}, absent: []string{"x-free-text", "x-allow-empty"}},
		"completing a kind":    {args: "__complete request create --kind ''", stdout: []string{"node-pool\n"}},
		"completing a state":   {args: "__complete enablement list --state ''", stdout: []string{"partial\n"}, absent: []string{"previewed"}},
		"completing an output": {args: "__complete cluster list -o ''", stdout: []string{"json\n"}, absent: []string{"markdown"}},
		"a valid file":         {args: "validate -f -", stdin: adotFile, stdout: []string{"valid  <stdin>:1  adot/default on orders\n"}},
		"an invalid file, for a script": {
			args: "validate -f - -o json", stdin: adotFile + "spek: {}", code: exitError,
			stdout: []string{`"result": "error"`, `"file": "<stdin>"`, `"line": 3`, `"field": "/spek"`}, stderr: []string{"because of 1 error"},
		},
	})
}
