package executor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
)

const concurrentSteps = 12

// runSteps starts each step as soon as those that it depends on are done. It returns how long to wait,
// or 0 once every step is done. After an error it starts no more, and lets those under way end.
func (p *pass) runSteps(ctx context.Context, graph plan.Graph) (time.Duration, error) {
	type result struct {
		key  plan.Key
		wait time.Duration
		err  error
	}
	unfinished := map[plan.Key]bool{}
	var unstarted []plan.Task
	for _, task := range graph.Tasks {
		if step := p.steps[task.Key]; step != nil && step.Status != plan.StepDone {
			unfinished[task.Key], unstarted = true, append(unstarted, task)
		}
	}

	results, running := make(chan result), 0
	delay := maxDelay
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
				wait, err := panics.Try(func() (time.Duration, error) { return p.steps[task.Key].converge(ctx, task) })
				results <- result{task.Key, wait, err}
			}()
		}
		if running == 0 {
			break
		}
		ended := <-results
		running--
		switch {
		case ended.err != nil && (firstErr == nil || errors.Is(firstErr, ErrStopRequested)):
			firstErr = ended.err
		case ended.err == nil && ended.wait > 0:
			delay = min(delay, ended.wait)
		case ended.err == nil:
			delete(unfinished, ended.key)
		}
	}

	switch {
	case errors.Is(firstErr, ErrStopRequested):
		return MinDelay, ErrStopRequested
	case firstErr != nil || len(unfinished) == 0:
		return 0, firstErr
	}
	return delay, nil
}
