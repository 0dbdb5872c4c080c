package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/fitout-eks/fitout/internal/tools"
)

// checkout is a repository on a runner that has fitout.
type checkout struct {
	t        *testing.T
	dir, bin string
}

func newCheckout(t *testing.T, folder, account string) checkout {
	c := checkout{t, t.TempDir(), t.TempDir()}
	check(t, os.Symlink(builtProgram, filepath.Join(c.bin, "fitout")))
	check(t, os.Symlink(must(tools.Find("jq"))(t), filepath.Join(c.bin, "jq")))
	check(t, os.Mkdir(filepath.Join(c.dir, folder), 0o700))
	check(t, os.WriteFile(filepath.Join(c.dir, folder, "identity.yaml"), []byte(identityFile(account)), 0o600))
	return c
}

// start runs a script as both runners do, and gives the way to wait for it.
func (c checkout) start(script string, env map[string]string) func() result {
	ctx, cancel := context.WithTimeout(c.t.Context(), timeout)
	c.t.Cleanup(cancel)
	shell := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", script)
	var out, err strings.Builder
	shell.Dir, shell.Stdout, shell.Stderr, shell.WaitDelay = c.dir, &out, &err, time.Second
	shell.Env = []string{"PATH=" + c.bin + ":" + os.Getenv("PATH")}
	for name, value := range env {
		shell.Env = append(shell.Env, name+"="+value)
	}
	check(c.t, shell.Start())
	return func() result {
		_ = shell.Wait() // The exit code says it.
		return result{shell.ProcessState.ExitCode(), out.String(), err.String()}
	}
}

func (c checkout) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(c.dir, name)))(c.t))
}

// readStrictly refuses a key that the type does not have, such as a misspelt one.
func readStrictly[T any](t *testing.T, path string) (value T) {
	decoder := yaml.NewDecoder(bytes.NewReader(must(os.ReadFile(path))(t)))
	decoder.KnownFields(true)
	check(t, decoder.Decode(&value))
	return value
}

type actionStep struct {
	ID, Name, If, Uses, Shell, Run string
	With, Env                      map[string]string
}

type gitHubAction struct {
	Name, Description string
	Inputs            map[string]struct {
		Description, Default string
		Required             bool
	}
	Outputs map[string]struct{ Description, Value string }
	Runs    struct {
		Using string
		Steps []actionStep
	}
}

var actionExpression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// start runs the steps that have no condition, which are all that a runner with fitout needs. It waits for all but the last.
func (a gitHubAction) start(c checkout, runner, with, contexts map[string]string) func() result {
	evaluate := func(text string) string {
		return actionExpression.ReplaceAllStringFunc(text, func(expression string) string {
			value, known := contexts[actionExpression.FindStringSubmatch(expression)[1]]
			if !known {
				c.t.Errorf("nothing gives %s", expression)
			}
			return value
		})
	}
	for name, declared := range a.Inputs {
		contexts["inputs."+name] = evaluate(declared.Default)
	}
	for name, value := range with {
		if _, declared := a.Inputs[name]; !declared {
			c.t.Errorf("the action has no input %s", name)
		}
		contexts["inputs."+name] = evaluate(value)
	}
	wait := func() result { return result{} }
	for _, step := range a.Runs.Steps {
		if lacks(c.t, step.Run, "${{"); step.If == "" {
			wait().exited(c.t, 0)
			env := maps.Clone(runner)
			for name, value := range step.Env {
				env[name] = evaluate(value)
			}
			wait = c.start(step.Run, env)
		}
	}
	return wait
}

// pullRequest keeps the comments of the pull request 3 as GitHub's API does. It starts with one of another bot's.
func pullRequest(t *testing.T) (address string, bodies func() []string) {
	var mutex sync.Mutex
	comments := []string{"Coverage went up."}
	return serve(t, func(answer http.ResponseWriter, call *http.Request) {
			mutex.Lock()
			defer mutex.Unlock()
			var sent struct{ Body string }
			_ = json.NewDecoder(call.Body).Decode(&sent) // A GET has none.
			switch call.Header.Get("Authorization") + " " + call.Method + " " + strings.TrimPrefix(call.URL.Path, "/repos/shop/platform/issues") {
			case "Bearer dummy GET /3/comments":
				var listed []map[string]any
				for id, body := range comments {
					listed = append(listed, map[string]any{"id": id, "body": body, "user": map[string]string{"type": "Bot"}})
				}
				_ = json.NewEncoder(answer).Encode(listed)
			case "Bearer dummy POST /3/comments":
				comments = append(comments, sent.Body)
			case "Bearer dummy PATCH /comments/1":
				comments[1] = sent.Body
			default:
				answer.WriteHeader(http.StatusNotFound)
			}
		}), func() []string {
			mutex.Lock()
			defer mutex.Unlock()
			return slices.Clone(comments)
		}
}

func testGitHubAction(t *testing.T, w *world, ci issuer) {
	const folder = `requests $(touch ran) "here"`
	c, home := newCheckout(t, folder, "github"), must(filepath.Abs("../../deploy/github"))(t)
	action := readStrictly[gitHubAction](t, filepath.Join(home, "action.yml"))
	var workflow struct {
		Jobs map[string]struct{ Steps []actionStep }
	}
	check(t, yaml.Unmarshal(must(os.ReadFile(filepath.Join(home, "workflow.yml")))(t), &workflow))
	gitHub, comments := pullRequest(t)
	start := func(job, ref, pull string) func() result {
		runner := gitHubRunner(t, w, ci, func() claims { return claims{"ref": ref} })
		maps.Copy(runner, map[string]string{
			"GITHUB_ACTION_PATH": home, "GITHUB_API_URL": gitHub, "GITHUB_REPOSITORY": "shop/platform", "RUNNER_TEMP": c.dir,
			"GITHUB_OUTPUT": filepath.Join(c.dir, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(c.dir, "summary"),
		})
		with := workflow.Jobs[job].Steps[1].With
		with["command"], with["path"], with["audience"] = job, folder+"\n\n", "fitout"
		return action.start(c, runner, with, map[string]string{"vars.FITOUT_URL": w.server.url, "github.token": "dummy", "github.event.pull_request.number": pull})
	}

	start("plan", "refs/pull/3/merge", "3")().exited(t, 0)
	contains(t, c.read("output"), "exit-code=2")
	contains(t, strings.Join(comments(), "\n"), "### fitout plan (changes: 1)", "create iam.role/")

	applying := start("apply", "refs/heads/main", "")
	w.approve(w.awaiting("github"))
	contains(t, applying().exited(t, 0).err, "done     create iam.role/")
	contains(t, c.read("summary"), "### fitout apply (succeeded: 1)")

	check(t, os.WriteFile(filepath.Join(c.dir, folder, "bad.yaml"), []byte("kind: adot\n"), 0o600))
	start("plan", "refs/pull/3/merge", "3")().exited(t, 1)
	equal(t, "the comments, of which the action's own is rewritten", len(comments()), 2)
	contains(t, comments()[1], "bad.yaml:1: /cluster")
	if _, err := os.Stat(filepath.Join(c.dir, "ran")); err == nil {
		t.Error("an input ran as code")
	}
}

type gitLabJob struct {
	Extends, Stage, Timeout string
	Interruptible           bool
	Image                   struct {
		Name       string
		Entrypoint []string
	}
	IDTokens map[string]struct{ Aud string } `yaml:"id_tokens"`
	Cache    struct {
		Key   string
		Paths []string
	}
	Rules        []struct{ If string }
	BeforeScript []string `yaml:"before_script"`
	Script       []string
	Artifacts    struct {
		When     string
		ExposeAs string `yaml:"expose_as"`
		Paths    []string
	}
}

func testGitLabTemplate(t *testing.T, w *world, ci issuer) {
	template := readStrictly[struct {
		Variables map[string]string
		Jobs      map[string]gitLabJob `yaml:",inline"`
	}](t, "../../deploy/gitlab/fitout.gitlab-ci.yml")
	base, env := template.Jobs[".fitout"], template.Variables
	equal(t, "the token's audience", base.IDTokens["FITOUT_TOKEN"].Aud, "$FITOUT_URL")
	if must(time.ParseDuration(env["FITOUT_TIMEOUT"]))(t) >= must(time.ParseDuration(base.Timeout))(t) {
		t.Error("the job's token would expire during the wait")
	}
	c := newCheckout(t, env["FITOUT_PATH"], "gitlab")
	maps.Copy(env, map[string]string{"GITLAB_CI": "true", "CI_PROJECT_DIR": c.dir, "FITOUT_URL": w.server.url, "FITOUT_TOKEN": ci.run(w, claims{
		"repository": nil, "project_id": "28", "project_path": "shop/infra", "ref_protected": "true", "pipeline_id": "9", "user_id": "5", "user_login": "orders-developer",
	}).token})
	start := func(name, stage string) func() result {
		job := template.Jobs[name]
		equal(t, "the job "+name, []any{job.Extends, job.Stage, len(job.Rules)}, []any{".fitout", stage, 1})
		return c.start(strings.Join(slices.Concat(base.BeforeScript, job.Script), "\n"), env)
	}

	start("fitout-plan", "test")().exited(t, 0)
	contains(t, c.read(base.Artifacts.Paths[0]), "### fitout plan (changes: 1)")

	applying := start("fitout-apply", "deploy")
	request := w.approve(w.awaiting("gitlab"))
	contains(t, applying().exited(t, 0).err, "On behalf of", "/shop/infra/-/pipelines/9")
	contains(t, c.read(base.Artifacts.Paths[0]), "### fitout apply (succeeded: 1)")
	contains(t, w.requester.command("enablement", "show", request.EnablementID).out, "Managed from  pipeline lab, "+ci.URL+"/shop/infra")

	env["FITOUT_PATH"] = "missing"
	start("fitout-plan", "test")().exited(t, 1)
}
