package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/validate"
)

type callerKey struct{}

func callerOf(ctx context.Context) auth.Caller { return ctx.Value(callerKey{}).(auth.Caller) }

// authenticateAndValidate lets a call through to its handler once it has a known caller, and all that it sends fits the OpenAPI document.
//
//go:noinline // See TestNoClosureIsInlinedIntoAMethodValue.
func (s *server) authenticateAndValidate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		template := chi.RouteContext(r.Context()).RoutePattern()
		operation := input.OperationAt(r.Method, template)
		if operation.Public {
			next.ServeHTTP(w, r)
			return
		}
		caller, err := s.authenticate(r, r.Method+" "+template)
		if err == nil {
			err = validateURL(r, operation)
		}
		if err == nil && operation.Body != "" {
			err = validateBody(w, r, operation.Body)
		}
		if err != nil {
			s.answerError(w, r, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(withIfMatch(r.Context(), r), callerKey{}, caller)))
	})
}

func (s *server) authenticate(r *http.Request, route string) (auth.Caller, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	ctx, cancel := context.WithTimeout(r.Context(), databaseTimeout)
	defer cancel()
	return s.identify(ctx, strings.TrimSpace(secret), strings.TrimSpace(r.Header.Get("Fitout-On-Behalf-Of")), route)
}

// possibleID matches an id, a name or an ARN.
var possibleID = regexp.MustCompile(`^[\w.:/-]{0,512}$`)

// validateURL refuses an unknown parameter, since a misspelt filter would otherwise list everything.
func validateURL(r *http.Request, operation input.Operation) error {
	if id, err := url.PathUnescape(chi.URLParam(r, "id")); err != nil || !possibleID.MatchString(id) {
		return problem.New(problem.NotFound, "Nothing has such an id or name.")
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return problem.New(problem.Malformed, "The query cannot be read: %v.", err)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		schema, known := operation.Query[name]
		switch value := query.Get(name); {
		case !known:
			return problem.New(problem.Malformed, "The query parameter %.100q is unknown; %s", name, input.Suggest(name, slices.Sorted(maps.Keys(operation.Query))))
		case !input.IsText(value):
			return problem.New(problem.Malformed, "The query parameter %s must be UTF-8 text without a NUL character.", name)
		case schema != "" && value != "":
			if errs := schema.Validate(value); len(errs) > 0 {
				return problem.New(problem.Malformed, "The query parameter %s %s.", name, errs[0].Detail)
			}
		}
	}
	return nil
}

// validateBody replaces the body with its canonical form. It takes any content type, as `curl -d` sends another than JSON's.
func validateBody(w http.ResponseWriter, r *http.Request, schema input.Schema) error {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, input.MaxBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return problem.New(problem.TooLarge, "The body is over 1 MiB.")
	} else if err != nil {
		return problem.New(problem.Malformed, "The body could not be read to its end.")
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}")
	}
	body, err := input.Parse(data)
	if err != nil {
		return problem.New(problem.Malformed, "The body is not usable JSON: %v.", err)
	}
	if err := validate.Body(schema, body).OrNil(); err != nil {
		return err
	}
	if data, err = json.Marshal(body); err != nil {
		return err
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
	r.Header.Set("Content-Type", "application/json")
	return nil
}
