// Package panics keeps a bug in one plan or run from ending the server, which would meet it again each time that it started.
package panics

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Error is a panic as users may see it. Its trace is only in the log.
type Error struct {
	// ID finds the trace there.
	ID string
}

func (e *Error) Error() string {
	return "Fitout has a bug, whose details are in the server's log under the id " + e.ID
}

// Recover makes an *Error of a panic, and logs its trace. It has to be deferred in each goroutine.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		recovered := &Error{ID: rand.Text()[:10]}
		slog.Error("recovered from a panic", "id", recovered.ID, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		*err = recovered
	}
}

// Try calls a function, and returns its panic as an *Error.
func Try[Value any](call func() (Value, error)) (_ Value, err error) {
	defer Recover(&err)
	return call()
}
