package workflow

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store"
)

// Reason says why a call was refused. Each is the end of a problem type in the API.
type Reason string

// The reasons for a Refusal.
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

var statuses = map[Reason]int{
	Malformed:            http.StatusBadRequest,
	Unauthenticated:      http.StatusUnauthorized,
	Forbidden:            http.StatusForbidden,
	SelfApproval:         http.StatusForbidden,
	NotFound:             http.StatusNotFound,
	MethodNotAllowed:     http.StatusMethodNotAllowed,
	Conflict:             http.StatusConflict,
	PlanChanged:          http.StatusConflict,
	VersionChanged:       http.StatusPreconditionFailed,
	IdempotencyKeyReused: http.StatusUnprocessableEntity,
	ClusterUnreachable:   http.StatusUnprocessableEntity,
	RateLimited:          http.StatusTooManyRequests,
	Unavailable:          http.StatusServiceUnavailable,
	TooLarge:             http.StatusRequestEntityTooLarge,
	Invalid:              http.StatusUnprocessableEntity,
	Internal:             http.StatusInternalServerError,
}

// Status is the same in the API and on the pages.
func (r Reason) Status() int { return statuses[r] }

// Refusal is an error that is the caller's to fix, and is safe to show them.
type Refusal struct {
	Reason  Reason
	Message string
	// Pointer is the part of a batch that is refused.
	Pointer string
	// RetryAfter is set where waiting fixes it.
	RetryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Message }

// Refuse makes a Refusal.
func Refuse(reason Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// ErrUnavailable is the answer while the database is away.
var ErrUnavailable = Refuse(Unavailable, "Fitout cannot use its database just now. Try again shortly.")

// RefusalOf is the one place where an error becomes what a caller is told. It logs those that are not the caller's to fix.
func RefusalOf(call *http.Request, log *slog.Logger, err error) *Refusal {
	refusal, refused := errors.AsType[*Refusal](err)
	faults, faulty := errors.AsType[input.Errors](err)
	switch ctx := call.Context(); {
	case refused:
		return refusal
	case faulty:
		return Refuse(Invalid, "%v", faults)
	case store.IsUnavailable(err), ctx.Err() != nil:
		log.WarnContext(ctx, "a call could not be served", "method", call.Method, "route", call.Pattern, "error", err)
		return ErrUnavailable
	default:
		log.ErrorContext(ctx, "a call failed", "method", call.Method, "route", call.Pattern, "error", err)
		return Refuse(Internal, "Fitout did not expect this. The server's log has the cause.")
	}
}

// AskToWait sets Retry-After where waiting fixes the refusal.
func (r *Refusal) AskToWait(header http.Header) {
	switch r.Reason {
	case Unavailable:
		header.Set("Retry-After", "2")
	case RateLimited:
		header.Set("Retry-After", strconv.Itoa(int(r.RetryAfter/time.Second)+1))
	}
}

func notFound(what string) *Refusal { return Refuse(NotFound, "There is no %s.", what) }

// lookupError explains a failed read of one row.
func lookupError(what string, err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return notFound(what)
	}
	return fmt.Errorf("reading %s: %w", what, err)
}
