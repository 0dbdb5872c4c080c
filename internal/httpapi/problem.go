package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/workflow"
)

var titles = map[workflow.Reason]string{
	workflow.Malformed:            "The call is malformed",
	workflow.Unauthenticated:      "A valid token is needed",
	workflow.Forbidden:            "The role does not allow this",
	workflow.SelfApproval:         "Someone else must approve",
	workflow.NotFound:             "Not found",
	workflow.MethodNotAllowed:     "Method not allowed",
	workflow.Conflict:             "The object's state does not allow this",
	workflow.PlanChanged:          "The plan has changed",
	workflow.VersionChanged:       "Someone has changed it since",
	workflow.RateLimited:          "Too many calls",
	workflow.TooLarge:             "The body is too large",
	workflow.Invalid:              "Some fields are not valid",
	workflow.IdempotencyKeyReused: "The idempotency key is taken",
	workflow.ClusterUnreachable:   "The cluster cannot be reached",
	workflow.Internal:             "Internal error",
	workflow.Unavailable:          "Temporarily unavailable",
}

func (s *server) answerError(w http.ResponseWriter, r *http.Request, err error) {
	refusal := workflow.RefusalOf(r, s.log, err)
	faults, _ := errors.AsType[input.Errors](err)
	if refusal.Pointer != "" {
		faults = input.Errors{{Pointer: refusal.Pointer, Detail: refusal.Message}}
	}
	problem := api.Problem{
		Type: "urn:fitout:problem:" + string(refusal.Reason), Title: titles[refusal.Reason], Status: refusal.Reason.Status(),
		Detail: refusal.Message, Instance: r.URL.EscapedPath(),
	}
	for _, fault := range faults {
		problem.Errors = append(problem.Errors, api.FieldError{Pointer: fault.Pointer, Detail: fault.Detail})
	}
	if refusal.Reason == workflow.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	refusal.AskToWait(w.Header())
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem) // It fails only if the caller has gone.
}
