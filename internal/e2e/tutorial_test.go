package e2e

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/tools"
)

// The tutorial is a list of steps: an `sh` block of commands, and a `text` block with some of the lines that they print.
//
//   - Those lines must be printed in that order, and other lines may come between them. Runs of spaces count as one.
//   - `...` in a line stands for any text.
//   - `req_...` and `sha256:...` stand for a value. In a command they are the last one that the page has shown.
//   - The commands must succeed, unless a line such as `<!-- exit 3 -->` stands before the block.
//
// With -v, or when it fails, the test logs all that each step prints.
type tutorialStep struct {
	line, exitCode  int
	commands, shown string
}

var (
	codeBlock    = regexp.MustCompile("(?ms)^```(.*?)\n(.*?)^```$")
	elidedValue  = regexp.MustCompile(`(?:req_|sha256:)\.\.\.`)
	elision      = regexp.MustCompile(elidedValue.String() + `|\.\.\.`)
	expectedExit = regexp.MustCompile(`<!-- exit (\d+) -->\n$`)
)

func TestTheTutorialWorksAsWritten(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it starts the stack of make dev")
	}
	steps := readSteps(t, "../../docs/learn/tutorial.md")
	if len(steps) < 2 || steps[0].commands != "make dev\n" {
		t.Fatal("the tutorial must start with make dev, and go on from there")
	}
	home := t.TempDir()
	copied := map[string]string{}
	if err := matchLines(steps[0].shown, startDevStack(t, home), copied); err != nil {
		t.Errorf("tutorial.md:%d: %v", steps[0].line, err)
	}

	shell := startReadersShell(t, home)
	for _, step := range steps[1:] {
		commands := elidedValue.ReplaceAllStringFunc(step.commands, func(elided string) string { return cmp.Or(copied[elided], elided) })
		printed, code := shell.run(t, commands)
		t.Logf("tutorial.md:%d\n%s\n%s", step.line, commands, printed)
		if err := matchLines(step.shown, printed, copied); err != nil {
			t.Errorf("tutorial.md:%d: %v", step.line, err)
		}
		if code != step.exitCode {
			t.Fatalf("tutorial.md:%d: the exit code is %d, want %d", step.line, code, step.exitCode)
		}
	}
}

func TestTheREADMEsFirstRequestIsTheTutorials(t *testing.T) {
	t.Parallel()
	firstRequest := func(path string) tutorialStep {
		for _, step := range readSteps(t, path) {
			if strings.Contains(step.commands, "fitout request create") {
				return tutorialStep{commands: step.commands, shown: step.shown}
			}
		}
		t.Fatalf("%s makes no request", path)
		return tutorialStep{}
	}
	if readme, tutorial := firstRequest("../../README.md"), firstRequest("../../docs/learn/tutorial.md"); readme != tutorial {
		t.Errorf("the README has\n%s%s\nand the tutorial has\n%s%s", readme.commands, readme.shown, tutorial.commands, tutorial.shown)
	}
}

func TestTheTutorialsLinesAreHeldToTheOutput(t *testing.T) {
	t.Parallel()
	const printed = "Request req_abc1 is  succeeded\nPlan: 2 to add (a.b)\nDone\n"
	for shown, holds := range map[string]bool{
		"Request req_... is succeeded\nDone": true,
		"Plan: ... (a.b)\n...\n\nDone":       true,
		"Done\nPlan: ...":                    false,
		"Done\nDone":                         false,
		"Plan: 2 to add":                     false,
		"Plan: . to add (a.b)":               false,
		"Request sha256:... is succeeded":    false,
		"...":                                false,
		"":                                   false,
	} {
		if err := matchLines(shown, printed, map[string]string{}); (err == nil) != holds {
			t.Errorf("%q gives %v", shown, err)
		}
	}
	copied := map[string]string{}
	check(t, matchLines("Request req_... is ...", printed, copied))
	if !maps.Equal(copied, map[string]string{"req_...": "req_abc1"}) {
		t.Errorf("copied %v", copied)
	}
}

// readSteps fails on a block that is no part of a step, since nothing would check it.
func readSteps(t *testing.T, path string) (steps []tutorialStep) {
	page := string(must(os.ReadFile(path))(t))
	blocks := codeBlock.FindAllStringSubmatchIndex(page, -1)
	if 2*len(blocks) != strings.Count(page, "```") {
		t.Fatalf("%s has a block that is indented, or not closed", path)
	}
	for _, at := range blocks {
		line, language, text := 1+strings.Count(page[:at[0]], "\n"), page[at[2]:at[3]], page[at[4]:at[5]]
		switch {
		case language == "sh":
			step := tutorialStep{line: line, commands: text}
			if match := expectedExit.FindStringSubmatch(page[:at[0]]); match != nil {
				step.exitCode = must(strconv.Atoi(match[1]))(t)
			}
			steps = append(steps, step)
		case language == "text" && len(steps) > 0 && steps[len(steps)-1].shown == "":
			steps[len(steps)-1].shown = text
		default:
			t.Fatalf("%s:%d: a block must be sh, or the text that the one before it prints", path, line)
		}
	}
	return steps
}

// matchLines looks for the shown lines among the printed ones, and keeps in copied the values that the page leaves out.
func matchLines(shown, printed string, copied map[string]string) error {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	var rest string
	for line := range strings.Lines(printed) {
		rest += squeeze(line) + "\n"
	}
	var faults []error
	var checked int
	for line := range strings.Lines(shown) {
		if line = squeeze(line); line == "" || line == "..." {
			continue
		}
		checked++
		pattern := linePattern(line)
		match := pattern.FindStringSubmatch(rest)
		if match == nil {
			faults = append(faults, fmt.Errorf("this line is not printed, or not in this order: %s", line))
			continue
		}
		for i, elided := range elidedValue.FindAllString(line, -1) {
			copied[elided] = match[i+1]
		}
		rest = rest[pattern.FindStringIndex(rest)[1]:]
	}
	if checked == 0 {
		return errors.New("the page shows nothing of what the step prints")
	}
	return errors.Join(faults...)
}

// linePattern matches a whole line, with a group for each elided value.
func linePattern(line string) *regexp.Regexp {
	literals := elision.Split(line, -1)
	pattern := regexp.QuoteMeta(literals[0])
	for i, elided := range elision.FindAllString(line, -1) {
		if prefix := strings.TrimSuffix(elided, "..."); prefix == "" {
			pattern += ".*"
		} else {
			pattern += "(" + prefix + `\w+)`
		}
		pattern += regexp.QuoteMeta(literals[i+1])
	}
	return regexp.MustCompile("(?m)^" + pattern + "$")
}

// startDevStack runs the script of make dev on a free port, with home in place of the clone. It returns what that prints as it starts.
func startDevStack(t *testing.T, home string) string {
	for _, input := range append(must(filepath.Glob("../../deploy/local/*"))(t), builtProgram) {
		must(os.Stat(input))(t) // So that `go test` reuses no result once one has changed.
	}
	var printed logBuffer
	stack := exec.CommandContext(context.Background(), "../../deploy/local/dev.sh")
	stack.Env = append(os.Environ(), "LISTEN=127.0.0.1:0", "DEV_DIR="+filepath.Join(home, ".dev"))
	stack.Stdout, stack.Stderr = &printed, &printed
	exited := must(tools.Start(stack))(t)
	t.Cleanup(func() {
		_ = stack.Process.Signal(syscall.SIGTERM) // It may have ended already.
		<-exited
	})
	eventually(t, "make dev is ready", func() bool {
		select {
		case err := <-exited:
			t.Fatalf("make dev ended: %v\n%s", err, printed.String())
		default:
		}
		return strings.Contains(printed.String(), "Fitout is ready.")
	})
	return printed.String()
}

// readersShell is the second terminal: one bash, which keeps its variables from step to step.
type readersShell struct {
	keyboard io.Writer
	screen   *os.File
}

func startReadersShell(t *testing.T, home string) readersShell {
	ctx, cancel := context.WithCancel(context.Background())
	bash := exec.CommandContext(ctx, "bash")
	bash.Dir, bash.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) } // With the command that it waits for.
	screen, output, err := os.Pipe()
	check(t, err)
	bash.Stdout, bash.Stderr = output, output
	keyboard := must(bash.StdinPipe())(t)
	exited := must(tools.Start(bash))(t)
	check(t, output.Close())
	t.Cleanup(func() {
		cancel()
		<-exited
		check(t, screen.Close())
	})
	must(io.WriteString(keyboard, "set -o pipefail; trap 'failed=$?' ERR\n"))(t)
	return readersShell{keyboard, screen}
}

// run returns what the commands print, and the exit code of the last one that failed.
func (s readersShell) run(t *testing.T, commands string) (printed string, code int) {
	const end = "end of the step: "
	must(fmt.Fprintf(s.keyboard, "failed=0\n{\n%s} </dev/null\nprintf '\\n%s%%d\\n' $failed\n", commands, end))(t)
	check(t, s.screen.SetReadDeadline(time.Now().Add(timeout)))
	for lines := bufio.NewReader(s.screen); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			t.Fatalf("waiting for the end of\n%s\n%s%s\n%v", commands, printed, line, err)
		}
		if failed, isEnd := strings.CutPrefix(line, end); isEnd {
			return printed, must(strconv.Atoi(strings.TrimSpace(failed)))(t)
		}
		printed += line
	}
}
