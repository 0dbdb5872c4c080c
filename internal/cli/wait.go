package cli

import (
	"context"
	"errors"
	"time"
)

// Polling starts fast, since most runs take seconds, and slows down through a wait for approval.
const (
	minPollInterval = 100 * time.Millisecond
	maxPollInterval = 2 * time.Second
	// pollPerItem keeps a long list from being read ten times a second.
	pollPerItem = 2 * time.Millisecond
)

// waitTarget is something on the server that a command waits for.
type waitTarget struct {
	isDone      func() bool
	reread      func() (moved bool, err error)
	minInterval func() time.Duration
	// timeoutMessage is the message for a wait that is stopped.
	timeoutMessage func() string
}

// waitFor polls until the target is done. It keeps trying through a restart of the server.
func (a *app) waitFor(ctx context.Context, it waitTarget) error {
	var unreachable bool
	for delay := minPollInterval; !it.isDone(); delay = min(delay*5/4, maxPollInterval) {
		if !sleep(ctx, max(delay, it.minInterval())) {
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return exitStatus{exitTimedOut, it.timeoutMessage()}
			}
			return errors.New(it.timeoutMessage())
		}
		moved, err := it.reread()
		if moved {
			delay = minPollInterval
		}
		switch {
		case err == nil:
			unreachable = false
		case !isTransient(err):
			return err
		case !unreachable && ctx.Err() == nil:
			unreachable = true
			a.stderr().line(0, yellow, "Still trying after an error: %v", err)
		}
	}
	return nil
}

// stderr prints what is no part of a command's result in any format.
func (a *app) stderr() *printer { return newPrinter(a.Err, a.Getenv) }
