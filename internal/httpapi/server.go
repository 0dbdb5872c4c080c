// Package httpapi serves api/openapi.yaml. It checks what callers send, and leaves every decision to the services.
package httpapi

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
)

const (
	// Registering a cluster and checking for drift wait for AWS.
	callTimeout = time.Minute
	// A database that takes this long over a ping or a token counts as down.
	databaseTimeout = 5 * time.Second
)

type server struct {
	services *service.Services
	log      *slog.Logger
	// identify finds who holds a token.
	identify func(ctx context.Context, secret, onBehalfOf, route string) (auth.Caller, error)
}

// New returns the whole API.
func New(services *service.Services, log *slog.Logger) http.Handler {
	return (&server{services: services, log: log, identify: services.Identity.Authenticate}).routes()
}

func (s *server) routes() http.Handler {
	router := chi.NewRouter()
	router.Use(s.protect)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		s.answerError(w, r, problem.New(problem.NotFound, "There is no such route. /openapi.json lists them."))
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodPatch}, func(method string) bool {
			return !router.Match(chi.NewRouteContext(), method, r.URL.Path)
		})
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		s.answerError(w, r, problem.New(problem.MethodNotAllowed, "The route takes %s.", strings.Join(allowed, " and ")))
	})
	malformed := func(w http.ResponseWriter, r *http.Request, err error) {
		s.answerError(w, r, problem.New(problem.Malformed, "%v", err))
	}
	strict := NewStrictHandlerWithOptions(s, nil, StrictHTTPServerOptions{RequestErrorHandlerFunc: malformed, ResponseErrorHandlerFunc: s.answerError})
	HandlerWithOptions(strict, ChiServerOptions{BaseRouter: router.With(s.authenticateAndValidate), ErrorHandlerFunc: malformed})
	return router
}

// protect bounds every call, and turns a panic into an answer.
//
//go:noinline // See TestNoClosureIsInlinedIntoAMethodValue.
func (s *server) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				s.answerError(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
		}()
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (*server) GetHealth(context.Context, GetHealthRequestObject) (GetHealthResponseObject, error) {
	return GetHealth200JSONResponse{StatusAnswerJSONResponse{Status: "ok"}}, nil
}

func (s *server) GetReadiness(ctx context.Context, _ GetReadinessRequestObject) (GetReadinessResponseObject, error) {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	if err := s.services.Ready(ctx); err != nil {
		return nil, problem.ErrUnavailable
	}
	return GetReadiness200JSONResponse{StatusAnswerJSONResponse{Status: "ok"}}, nil
}

func (*server) GetOpenAPI(context.Context, GetOpenAPIRequestObject) (GetOpenAPIResponseObject, error) {
	return jsonResponse(input.DocumentJSON()), nil
}

// jsonResponse stands in for the generated responses that would encode a document's bytes as base64.
type jsonResponse []byte

func (r jsonResponse) VisitGetOpenAPIResponse(w http.ResponseWriter) error      { return r.write(w) }
func (r jsonResponse) VisitGetRequestFactsResponse(w http.ResponseWriter) error { return r.write(w) }

func (r jsonResponse) write(w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/json")
	_, err := w.Write(r)
	return err
}

func paging(size *int, token *string) state.Paging {
	return state.Paging{Size: lo.FromPtr(size), Token: lo.FromPtr(token)}
}
