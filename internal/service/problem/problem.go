// Package problem has the errors that a caller is told of: a reason that programs branch on, and a message for people.
package problem

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Reason says why a call was refused. Each is the end of a problem type in the API.
type Reason string

// The reasons.
const (
	Malformed            Reason = "malformed"
	Unauthenticated      Reason = "unauthenticated"
	Forbidden            Reason = "forbidden"
	SelfApproval         Reason = "self-approval"
	NotFound             Reason = "not-found"
	MethodNotAllowed     Reason = "method-not-allowed"
	Conflict             Reason = "conflict"
	PlanChanged          Reason = "plan-changed"
	VersionChanged       Reason = "version-changed"
	IdempotencyKeyReused Reason = "idempotency-key-reused"
	ClusterUnreachable   Reason = "cluster-unreachable"
	RateLimited          Reason = "rate-limited"
	Unavailable          Reason = "unavailable"
	TooLarge             Reason = "too-large"
	Invalid              Reason = "invalid"
	Internal             Reason = "internal"
)

// Error is a refusal that is the caller's to fix, and is safe to show them.
type Error struct {
	Reason  Reason
	Message string
	// Pointer is the part of a batch that is refused.
	Pointer string
	// RetryAfter is set where waiting fixes it.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// New formats the message as fmt.Sprintf does.
func New(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// NoSuch is the answer for an object that does not exist, or that the caller may not see.
func NoSuch(object string) *Error { return New(NotFound, "There is no %s.", object) }

// ErrUnavailable is the answer while the database is down.
var ErrUnavailable = New(Unavailable, "Fitout cannot use its database just now. Try again shortly.")

// Is tells whether an error is a refusal, for any of some reasons if they are given.
func Is(err error, reasons ...Reason) bool {
	refusal, refused := errors.AsType[*Error](err)
	return refused && (len(reasons) == 0 || slices.Contains(reasons, refusal.Reason))
}
