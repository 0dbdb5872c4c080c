package e2e

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// The cases share a server and a cluster, and each has service accounts of its own.
func TestPipelines(t *testing.T) {
	t.Parallel()
	w, ci := machinesWorld(t, "")
	w.run(w.plan(identityIn("first"))) // It brings what identities share, so that no later plan goes stale.
	for name, test := range map[string]func(*testing.T, *world, issuer){
		"scripts": testScripts, "retries": testRetries, "renewal": testTokenRenewal, "stored token": testClaimedSource,
		"GitHub": testGitHubAction, "GitLab": testGitLabTemplate,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, w.forTest(t), ci)
		})
	}
}

// awaiting waits until a request for the enablement of a name awaits approval.
func (w *world) awaiting(name string) (request api.Request) {
	w.t.Helper()
	eventually(w.t, name+" awaits approval", func() bool {
		open := decode[api.RequestPage](w.approver.get("/v1/requests?state=awaiting_approval")).Items
		i := slices.IndexFunc(open, func(request api.Request) bool { return request.Name == name })
		if i >= 0 {
			request = w.reread(open[i])
		}
		return i >= 0
	})
	return request
}

// script is what one script's commands share.
type script struct {
	*world
	background *job
}

// testScripts gives the scripts these commands:
//
//	fitout ARGS             runs the command line, which must exit with 0. The file named by $STDIN is its input
//	exits CODE fitout ARGS  wants another code
//	start fitout ARGS       runs it in the background
//	logged PATTERN          waits until that has printed something
//	finish CODE             waits for its end
//	capture NAME PATTERN    sets a variable from the last output
//	approve NAME            approves the request for an enablement, as someone else
//	deny OPERATION REQUEST  has AWS refuse a call of one request's run
func testScripts(t *testing.T, w *world, _ issuer) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range map[string]func(*script, *testscript.TestScript, []string){
		"fitout": func(s *script, ts *testscript.TestScript, args []string) { finishJob(ts, s.start(ts, args), "0") },
		"exits": func(s *script, ts *testscript.TestScript, args []string) {
			finishJob(ts, s.start(ts, args[2:]), args[0])
		},
		"start":  func(s *script, ts *testscript.TestScript, args []string) { s.background = s.start(ts, args[1:]) },
		"finish": func(s *script, ts *testscript.TestScript, args []string) { finishJob(ts, s.background, args[0]) },
		"logged": (*script).logged,
		"capture": func(_ *script, ts *testscript.TestScript, args []string) {
			match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
			if match == nil {
				ts.Fatalf("the output lacks %s", args[1])
			}
			ts.Setenv(args[0], match[1])
		},
		"approve": func(s *script, _ *testscript.TestScript, args []string) { s.approve(s.awaiting(args[0])) },
		"deny": func(s *script, _ *testscript.TestScript, args []string) {
			s.aws.Fault(s.t, sandbox.Fault{Effect: sandbox.Deny, Operation: args[0], Session: "fitout-" + args[1]})
		},
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			run(ts.Value(script{}).(*script), ts, args)
		}
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/pipelines", Cmds: commands, Setup: func(env *testscript.Env) error {
		env.Values[script{}] = &script{world: w.forTest(env.T().(testing.TB))}
		env.Vars = append(env.Vars, "FITOUT_URL="+w.server.url, "CLUSTER_ID="+w.cluster.ID,
			"FITOUT_TOKEN="+w.requester.token, "APPROVER_TOKEN="+w.approver.token, "ADMIN_TOKEN="+w.admin.token)
		return nil
	}})
}

func (s *script) start(ts *testscript.TestScript, args []string) *job {
	var stdin string
	if file := ts.Getenv("STDIN"); file != "" {
		stdin = os.Expand(ts.ReadFile(file), ts.Getenv)
	}
	return startJob(s.t.Context(), map[string]string{"FITOUT_URL": ts.Getenv("FITOUT_URL"), "FITOUT_TOKEN": ts.Getenv("FITOUT_TOKEN")}, stdin, args...)
}

func (s *script) logged(ts *testscript.TestScript, args []string) {
	for pattern, ended := regexp.MustCompile(args[0]), false; !pattern.MatchString(s.background.out.String()); {
		if ended {
			ts.Fatalf("the command ended without printing that:\n%s%s", &s.background.out, &s.background.err)
		}
		select {
		case <-s.background.done:
			ended = true
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func finishJob(ts *testscript.TestScript, j *job, code string) {
	ended := j.wait()
	_, _ = ts.Stdout().Write([]byte(ended.out))
	_, _ = ts.Stderr().Write([]byte(ended.err))
	if strconv.Itoa(ended.code) != code {
		ts.Fatalf("the command exited with %d, want %s", ended.code, code)
	}
}
