// Package executor turns an approved plan into writes. It holds each write against the plan, records the intent in a journal first,
// and observes again afterwards. It knows no database.
package executor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

// DefaultTimeout is how long a run waits for a write to spread, or for AWS to answer again, unless a resource asks for longer.
const DefaultTimeout = 3 * time.Minute

// The limits of the wait between two passes. River wakes a job that snoozes for up to 5 s without the help of its leader, which may have died.
const (
	MinDelay = 200 * time.Millisecond
	maxDelay = 5 * time.Second
)

// Backoff looks again soon after a wait begins, and less often as it goes on.
func Backoff(waited time.Duration) time.Duration { return min(max(waited/2, MinDelay), maxDelay) }

// World is the live account and cluster. Its methods return a *ReadError for a failure to read those.
type World interface {
	// Graph builds the desired state again, with the approved plan's pins.
	Graph(ctx context.Context, run plan.Run) (plan.Graph, error)
	// Reorder makes the graph of a desired state anew, with the records as the steps have left them.
	Reorder(ctx context.Context, desired plan.DesiredState) (plan.Graph, error)
	// VerifyLimits returns a *plan.StaleError if what is left to do breaks a limit that no step's fields show, such as a quota.
	VerifyLimits(ctx context.Context, live plan.LiveState, hasWritten bool) error
	// VerifyCluster returns a *plan.StaleError if the cluster has been deleted or made anew since Graph.
	VerifyCluster(ctx context.Context) error
}

// Run is an approved plan, or its rollback, and how far earlier passes have come with it.
type Run struct {
	Plan  plan.Plan
	Steps map[plan.Key]plan.StepState
	// Writes are those whose fate is unknown, and those that succeeded within SettlingTime.
	Writes []Write
	// Verified says that an earlier pass has held the whole world against the plan, and that the run has only waited since.
	Verified bool
	Journal  Journal
	World    World
}

// Result is how a pass has ended.
type Result struct {
	// Delay is how long to wait for the next pass. It is 0 once the run has succeeded.
	Delay time.Duration
	// Live is the last observation of a run that has succeeded, and Summary what its steps have found.
	Live    plan.LiveState
	Summary string
	// Verified is for the next pass. Disruptive says that the run is at work which keeps to the change windows. Both are set beside an error too.
	Verified, Disruptive bool
}

// ErrStopRequested ends a pass between steps.
var ErrStopRequested = errors.New("the run was asked to stop")

// HaltError ends a run whose step has failed, or has paused it. The step's state is on record by then.
type HaltError struct {
	Halt    plan.Halt
	Message string
}

func (e *HaltError) Error() string { return e.Message }

// ReadError is a failure to read the account or the cluster, as against the journal.
type ReadError struct{ Err error }

func (e *ReadError) Error() string { return e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

// pass is one Pass at work.
type pass struct {
	Run
	// steps has an entry for each step of the plan that does something. Each is touched by one goroutine at a time.
	steps  map[plan.Key]*step
	result Result
	// failing is set once a write has failed for good in a step that has things to put back.
	failing atomic.Bool
	// disrupting is set once a step has come to a write that keeps to the change windows.
	disrupting atomic.Bool
	// connectionVerified is set once the connection to Kubernetes is known to lead to the registered cluster.
	connectionVerified atomic.Bool
}

// Pass verifies the plan against the world, takes its steps as far as they go without waiting, and verifies again. The run has succeeded when
// that finds nothing left to do. Besides the errors of this package and the journal's, it may return a *plan.StaleError.
func (r Run) Pass(ctx context.Context) (Result, error) {
	p := &pass{Run: r, steps: map[plan.Key]*step{}, result: Result{Verified: r.Verified}}
	for _, planned := range r.Plan.Changes() {
		state, found := r.Steps[planned.ID]
		if !found {
			state = plan.StepState{Key: planned.ID, Status: plan.StepPending}
		}
		p.steps[planned.ID] = &step{StepState: state, pass: p}
	}
	for _, write := range r.Writes {
		p.steps[write.Key].writes = append(p.steps[write.Key].writes, write)
	}
	var err error
	p.result.Delay, err = p.run(ctx)
	p.result.Disruptive = p.disrupting.Load() || p.anyStep(func(s *step) bool { return s.IsDisrupting() })
	return p.result, err
}

func (p *pass) run(ctx context.Context) (delay time.Duration, err error) {
	beforeWrites := cloud.WithReadCache(ctx)
	graph, err := p.World.Graph(beforeWrites, p)
	if err != nil {
		return 0, err
	}
	if err := p.Plan.CoversGraph(graph); err != nil {
		return 0, err
	}
	// A run that has only waited need not observe everything again: each step does before it writes.
	if !p.Verified {
		if done, err := p.verify(beforeWrites, graph); err != nil || done {
			return 0, err
		}
	}
	if delay, err := p.runSteps(ctx, graph); err != nil || delay > 0 {
		return delay, err
	}
	if graph, err = p.World.Reorder(ctx, graph.DesiredState); err != nil {
		return 0, err
	}
	if done, err := p.verify(cloud.WithReadCache(ctx), graph); err != nil || done {
		return 0, err
	}
	return MinDelay, nil
}

func (p *pass) anyStep(test func(*step) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.steps)), test)
}

// These make a pass a plan.Run.

func (p *pass) InProgress() bool { return true }
func (p *pass) AfterWait() bool  { return p.Verified }
func (p *pass) Stopping() bool   { return p.Journal.StopRequested() || p.failing.Load() }
func (p *pass) Aborting() bool   { return p.Plan.IsRollback }

func (p *pass) Begun(key plan.Key) bool { return p.steps[key] != nil && p.steps[key].Begun }

func (p *pass) Progress(key plan.Key) plan.Progress {
	if step := p.steps[key]; step != nil {
		return step.Progress
	}
	return plan.Progress{}
}
