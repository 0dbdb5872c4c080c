package apiview

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
)

func TestWhatACallerIsToldOfAnError(t *testing.T) {
	const cause = "the password is hunter2"
	for name, c := range map[string]struct {
		err                                 error
		callEnded                           bool
		status                              int
		reason, pointers, retryAfter, level string
	}{
		"a refusal":         {err: problem.NoSuch("request req_1"), status: 404, reason: "not-found"},
		"a wrapped refusal": {err: fmt.Errorf("%s: %w", cause, problem.New(problem.PlanChanged, "Read it again.")), status: 409, reason: "plan-changed"},
		"a part of a batch": {err: &problem.Error{Reason: problem.Forbidden, Pointer: "/requests/1"}, status: 403, reason: "forbidden", pointers: "/requests/1"},
		"bad fields":        {err: input.Errors{{Pointer: "/kind"}, {Pointer: "/spec/tags"}}, status: 422, reason: "invalid", pointers: "/kind /spec/tags"},
		"too many calls": {
			err: &problem.Error{Reason: problem.RateLimited, RetryAfter: 1500 * time.Millisecond}, status: 429, reason: "rate-limited", retryAfter: "2",
		},
		"a database outage":   {err: &pgconn.PgError{Code: "57P03", Message: cause}, status: 503, reason: "unavailable", retryAfter: "2", level: "WARN"},
		"a call that ended":   {err: errors.New(cause), callEnded: true, status: 503, reason: "unavailable", retryAfter: "2", level: "WARN"},
		"a broken constraint": {err: &pgconn.PgError{Code: "23514", Message: cause}, status: 500, reason: "internal", level: "ERROR"},
		"any other error":     {err: errors.New(cause), status: 500, reason: "internal", level: "ERROR"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, end := context.WithCancel(t.Context())
			defer end()
			if c.callEnded {
				end()
			}
			var log strings.Builder
			call, header := httptest.NewRequestWithContext(ctx, http.MethodGet, "/v1/requests?token=hunter2", nil), http.Header{}
			refusal := ProblemFromError(call, slog.New(slog.NewTextHandler(&log, nil)), c.err)
			SetRetryAfter(header, refusal)
			shown := Problem(call, refusal, c.err)

			pointers := strings.Join(lo.Map(shown.Errors, func(field api.FieldError, _ int) string { return field.Pointer }), " ")
			if shown.Status != c.status || shown.Type != "urn:fitout:problem:"+c.reason || shown.Title == "" ||
				shown.Instance != "/v1/requests" || pointers != c.pointers {
				t.Errorf("got %+v", shown)
			}
			if strings.Contains(fmt.Sprint(shown), "hunter2") {
				t.Errorf("the cause is shown: %+v", shown)
			}
			if got := header.Get("Retry-After"); got != c.retryAfter {
				t.Errorf("Retry-After is %q, want %q", got, c.retryAfter)
			}
			if isLogged := strings.Contains(log.String(), "level="+c.level) && strings.Contains(log.String(), cause); isLogged != (c.level != "") {
				t.Errorf("the log has %q", &log)
			}
		})
	}
}

func TestTheStatusOfEachReason(t *testing.T) {
	for status, reasons := range map[int][]problem.Reason{
		400: {problem.Malformed}, 401: {problem.Unauthenticated}, 403: {problem.Forbidden, problem.SelfApproval}, 404: {problem.NotFound},
		405: {problem.MethodNotAllowed}, 409: {problem.Conflict, problem.PlanChanged}, 412: {problem.VersionChanged}, 413: {problem.TooLarge},
		422: {problem.Invalid, problem.IdempotencyKeyReused, problem.ClusterUnreachable},
		429: {problem.RateLimited}, 500: {problem.Internal}, 503: {problem.Unavailable},
	} {
		for _, reason := range reasons {
			t.Run(string(reason), func(t *testing.T) {
				if got := Status(reason); got != status {
					t.Errorf("got %d, want %d", got, status)
				}
			})
		}
	}
}
