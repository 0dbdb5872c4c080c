package apiview

import (
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
)

// problemTypes has the same status for the API and for the pages.
var problemTypes = map[problem.Reason]struct {
	status int
	title  string
}{
	problem.Malformed:            {http.StatusBadRequest, "The call is malformed"},
	problem.Unauthenticated:      {http.StatusUnauthorized, "A valid token is needed"},
	problem.Forbidden:            {http.StatusForbidden, "The role does not allow this"},
	problem.SelfApproval:         {http.StatusForbidden, "Someone else must approve"},
	problem.NotFound:             {http.StatusNotFound, "Not found"},
	problem.MethodNotAllowed:     {http.StatusMethodNotAllowed, "Method not allowed"},
	problem.Conflict:             {http.StatusConflict, "The object's state does not allow this"},
	problem.PlanChanged:          {http.StatusConflict, "The plan has changed"},
	problem.VersionChanged:       {http.StatusPreconditionFailed, "Someone has changed it since"},
	problem.RateLimited:          {http.StatusTooManyRequests, "Too many calls"},
	problem.TooLarge:             {http.StatusRequestEntityTooLarge, "The body is too large"},
	problem.Invalid:              {http.StatusUnprocessableEntity, "Some fields are not valid"},
	problem.IdempotencyKeyReused: {http.StatusUnprocessableEntity, "The idempotency key is taken"},
	problem.ClusterUnreachable:   {http.StatusUnprocessableEntity, "The cluster cannot be reached"},
	problem.Internal:             {http.StatusInternalServerError, "Internal error"},
	problem.Unavailable:          {http.StatusServiceUnavailable, "Temporarily unavailable"},
}

// Status is the HTTP status of a reason.
func Status(reason problem.Reason) int { return problemTypes[reason].status }

// ProblemFromError is the one place where an error becomes what a caller is told. It logs those that are not the caller's to fix.
func ProblemFromError(call *http.Request, log *slog.Logger, err error) *problem.Error {
	refusal, refused := errors.AsType[*problem.Error](err)
	fields, invalid := errors.AsType[input.Errors](err)
	switch ctx := call.Context(); {
	case refused:
		return refusal
	case invalid:
		return problem.New(problem.Invalid, "%v", fields)
	case store.IsUnavailable(err), ctx.Err() != nil:
		log.WarnContext(ctx, "a call could not be served", "method", call.Method, "route", call.Pattern, "error", err)
		return problem.ErrUnavailable
	default:
		log.ErrorContext(ctx, "a call failed", "method", call.Method, "route", call.Pattern, "error", err)
		return problem.New(problem.Internal, "Fitout did not expect this. The server's log has the cause.")
	}
}

// Problem is the body of a refusal, as RFC 9457 has it. The cause is the error that ProblemFromError was given.
func Problem(call *http.Request, refusal *problem.Error, cause error) api.Problem {
	fields, _ := errors.AsType[input.Errors](cause)
	if refusal.Pointer != "" {
		fields = input.Errors{{Pointer: refusal.Pointer, Detail: refusal.Message}}
	}
	shown := api.Problem{
		Type: "urn:fitout:problem:" + string(refusal.Reason), Title: problemTypes[refusal.Reason].title, Status: Status(refusal.Reason),
		Detail: refusal.Message, Instance: call.URL.EscapedPath(),
	}
	for _, field := range fields {
		shown.Errors = append(shown.Errors, api.FieldError{Pointer: field.Pointer, Detail: field.Detail})
	}
	return shown
}

// SetRetryAfter sets that header where waiting fixes the refusal.
func SetRetryAfter(header http.Header, refusal *problem.Error) {
	switch refusal.Reason {
	case problem.Unavailable:
		header.Set("Retry-After", "2")
	case problem.RateLimited:
		header.Set("Retry-After", strconv.Itoa(int(refusal.RetryAfter/time.Second)+1))
	}
}
