package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// A sweep with no new result for this long has lost the rest of its checks with their worker.
const sweepStall = 10 * time.Minute

// sweeper says how to learn the results of one kind of check, which the server keeps on each subject.
type sweeper[Subject any] struct {
	check api.SweepCheck
	list  pageCall
	idOf  func(Subject) string
	// isSettled tells whether a subject has its result, or will get none from this sweep.
	isSettled func(subject Subject, startedAt time.Time) bool
	// unlistedIsSettled is set where a subject leaves the list as it ceases to be.
	unlistedIsSettled bool
}

// run gives the subjects that have settled. It gives them also with the error of a wait that was given up.
func (s sweeper[Subject]) run(
	ctx context.Context, a *app, client *api.Client, flags *selectorFlags, watch *watchOptions,
) (sweep api.Sweep, settled []Subject, _ error) {
	selector, err := flags.selector()
	if err != nil {
		return sweep, nil, err
	}
	if sweep, err = read[api.Sweep](client.StartSweep(ctx, api.NewSweep{Check: s.check, Selector: selector})); err != nil {
		return sweep, nil, err
	}
	a.stderr().line(0, faint, "Waiting for %s.", english.Count(len(sweep.Subjects), "check"))
	ctx, cancel := watch.withTimeout(ctx)
	defer cancel()
	left, listed, movedAt := len(sweep.Subjects), 0, time.Now()
	timeoutMessage := func() string {
		return fmt.Sprintf("stopped waiting, with no result yet for %d of %s", left, english.Count(len(sweep.Subjects), "check"))
	}
	err = a.waitFor(ctx, waitTarget{
		isDone: func() bool { return left == 0 || time.Since(movedAt) > sweepStall },
		reread: func() (bool, error) {
			all, _, err := readList[Subject](0, s.list)
			if err != nil {
				return false, err
			}
			before := left
			listed = len(all)
			settled, left = s.partition(all, sweep)
			if left < before {
				movedAt = time.Now()
			}
			return left < before, nil
		},
		minInterval:    func() time.Duration { return time.Duration(listed) * pollPerItem },
		timeoutMessage: timeoutMessage,
	})
	if err == nil && left > 0 {
		err = exitStatus{exitError, timeoutMessage()}
	}
	return sweep, settled, err
}

func (s sweeper[Subject]) partition(all []Subject, sweep api.Sweep) (settled []Subject, left int) {
	asked := map[string]bool{}
	for _, id := range sweep.Subjects {
		asked[id] = true
	}
	all = slices.DeleteFunc(all, func(subject Subject) bool { return !asked[s.idOf(subject)] })
	expected := len(asked)
	if s.unlistedIsSettled {
		expected = len(all)
	}
	settled = slices.DeleteFunc(all, func(subject Subject) bool { return !s.isSettled(subject, sweep.StartedAt) })
	return settled, expected - len(settled)
}
