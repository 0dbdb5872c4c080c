package workflow

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

const concurrentSteps = 12

// errStopAsked ends a pass early, because a person has asked the run to pause or cancel.
var errStopAsked = errors.New("the run was asked to stop")

// execute starts each step as soon as those that it depends on are done. It returns how long to snooze,
// or 0 once every step is done. After an error it starts no more, and lets those under way end.
func (r *run) execute(ctx context.Context, graph plan.Graph) (time.Duration, error) {
	type result struct {
		key  plan.Key
		wait time.Duration
		err  error
	}
	unfinished := map[plan.Key]bool{}
	var unstarted []plan.Task
	for _, task := range graph.Tasks {
		if step := r.steps[task.Key]; step != nil && step.Status != store.StepDone {
			unfinished[task.Key], unstarted = true, append(unstarted, task)
		}
	}

	results, running := make(chan result), 0
	snooze := longestSnooze
	var firstErr error
	for {
		for firstErr == nil && running < concurrentSteps {
			next := slices.IndexFunc(unstarted, func(task plan.Task) bool { return !graph.DependsOnAny(task, unfinished) })
			if next < 0 {
				break
			}
			task := unstarted[next]
			unstarted, running = slices.Delete(unstarted, next, next+1), running+1
			go func() {
				wait, err := panics.Try(func() (time.Duration, error) { return r.steps[task.Key].converge(ctx, task) })
				results <- result{task.Key, wait, err}
			}()
		}
		if running == 0 {
			break
		}
		ended := <-results
		running--
		switch {
		case ended.err != nil && (firstErr == nil || errors.Is(firstErr, errStopAsked)):
			firstErr = ended.err
		case ended.err == nil && ended.wait > 0:
			snooze = min(snooze, ended.wait)
		case ended.err == nil:
			delete(unfinished, ended.key)
		}
	}

	switch {
	case errors.Is(firstErr, errStopAsked):
		return shortestSnooze, errStopAsked
	case firstErr != nil || len(unfinished) == 0:
		return 0, firstErr
	}
	return snooze, nil
}
