package httpapi

import (
	"encoding/json"
	"net/http"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/problem"
)

func (s *server) answerError(w http.ResponseWriter, r *http.Request, err error) {
	refusal := apiview.ProblemFromError(r, s.log, err)
	if refusal.Reason == problem.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	apiview.SetRetryAfter(w.Header(), refusal)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(apiview.Status(refusal.Reason))
	_ = json.NewEncoder(w).Encode(apiview.Problem(r, refusal, err)) // It fails only if the caller has gone.
}

// AnswerStopping stands in for /readyz once the server has begun to shut down.
func AnswerStopping(w http.ResponseWriter, r *http.Request) {
	new(server).answerError(w, r, problem.New(problem.Unavailable, "This replica is shutting down."))
}
