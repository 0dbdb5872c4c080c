package kindtest

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
)

// Run implements plan.Run for a run that nobody stops.
type Run struct {
	plan.NoRun
	digest string
	waking bool
	steps  map[plan.Key]*stepState
}

type stepState struct {
	begun, done  bool
	attempts     int
	progress     plan.Progress
	waitingSince time.Time
}

// InProgress implements plan.Run.
func (r *Run) InProgress() bool { return true }

// AfterWait implements plan.Run.
func (r *Run) AfterWait() bool { return r.waking }

// Begun implements plan.Run.
func (r *Run) Begun(key plan.Key) bool { return r.steps[key] != nil && r.steps[key].begun }

// Progress implements plan.Run.
func (r *Run) Progress(key plan.Key) plan.Progress {
	return cmp.Or(r.steps[key], &stepState{}).progress
}

// start keeps what an unfinished run of the same plan has done, and forgets what a stop does.
func (r *Run) start(approved plan.Plan) {
	if r.waking = false; r.digest != approved.Digest {
		r.digest, r.steps = approved.Digest, map[plan.Key]*stepState{}
		for _, step := range approved.Changes() {
			r.steps[step.ID] = &stepState{}
		}
	}
	for _, step := range r.steps {
		step.attempts, step.progress.Stage, step.waitingSince = 0, "", time.Time{}
	}
}

// execute does a plan's steps, and builds the desired state again after each wait.
func (e *Enablement) execute(approved plan.Plan, build builder) (err error) {
	e.t.Helper()
	defer e.forbidKubernetesStart()()
	e.Run.start(approved)
	e.Result = ""
	for progressed := true; progressed && err == nil; {
		progressed = false
		kt.Eventually(e.t, func() (waiting string) { // Each step has the whole of its time.
			if progressed, waiting, err = e.pass(approved, build); err != nil && mayPass(err) {
				waiting, err = err.Error(), nil
			}
			if progressed {
				return ""
			}
			return waiting
		})
	}
	if err == nil {
		e.Run.digest, e.Run.steps = "", nil
	}
	return err
}

// No step needs this many writes in a row.
const maxWrites = 100

// pass takes each step whose turn has come as far as it can go without waiting.
func (e *Enablement) pass(approved plan.Plan, build builder) (progressed bool, waiting string, err error) {
	graph, err := e.graph(build, approved.Pins, e.Run)
	if err == nil {
		err = approved.CoversGraph(graph)
	}
	e.Run.waking = err == nil
	unfinished := map[plan.Key]bool{}
	for _, task := range graph.Tasks {
		step := e.Run.steps[task.Key]
		if step == nil || step.done {
			continue
		}
		var own string
		for writes := 0; err == nil && own == "" && !step.done && !graph.DependsOnAny(task, unfinished); writes++ {
			if writes == maxWrites {
				return progressed, string(task.Key) + " is written again and again", nil
			}
			own, err = e.advance(approved, task, step)
		}
		unfinished[task.Key], progressed, waiting = !step.done, progressed || step.done, cmp.Or(waiting, own)
	}
	return progressed, waiting, err
}

// advance looks and makes one write, so that every state that a stopped run could leave is held against the plan.
func (e *Enablement) advance(approved plan.Plan, task plan.Task, step *stepState) (waiting string, err error) {
	decision, err := task.Decide(e.t.Context())
	if err != nil {
		return "", err
	}
	if err := approved.Covers(decision, step.begun); err != nil {
		return "", err
	}
	if next := decision.Progress; next != nil {
		if next.Stage != step.progress.Stage {
			step.waitingSince = time.Time{}
		}
		step.progress = *next
	}
	switch {
	case decision.Converged():
		e.Remember(decision)
		step.done, e.Result = true, cmp.Or(step.progress.Result, e.Result)
		return "", nil
	case decision.Failure.Reason != "" && step.attempts > decision.Failure.Retries:
		return "", errors.New(decision.Failure.Reason)
	case len(decision.Writes) == 0 && decision.Wait.Halt == "":
		step.waitingSince = cmp.Or(step.waitingSince, time.Now())
		if decision.Wait.Timeout > 0 && time.Since(step.waitingSince) > decision.Wait.Timeout {
			return "", fmt.Errorf("after %s, %s", decision.Wait.Timeout, decision.Wait.Reason)
		}
		return decision.Wait.Reason, nil
	}

	writes := decision.Writes
	if decision.Wait.Halt == "" && len(writes) > 1 {
		writes = writes[:1]
	} else {
		step.attempts++
	}
	for _, write := range writes {
		e.Remember(decision)
		step.begun = true
		if id, err := write.Do(e.t.Context()); err != nil {
			return "", err
		} else if id == "" {
			return "", fmt.Errorf("%s %s gave no request id", write.Operation, write.Target)
		}
	}
	if decision.Wait.Halt != "" {
		return "", errors.New(decision.Wait.Reason)
	}
	return "", nil
}

// mayPass tells whether the engine would wait and try again.
func mayPass(err error) bool { return resource.Explain(err).Class != cloud.Final }
