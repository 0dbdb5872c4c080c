package web

import (
	"crypto/hmac"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
)

var possibleID = regexp.MustCompile(`^[\w-]{0,100}$`)

// authenticateAndValidate lets a call through once it has a session, sends only text, and, if it is a form, comes from one of our pages.
func (s *server) authenticateAndValidate(r *http.Request, route Route, unreadable error) error {
	if !route.Public {
		if err := s.authenticate(r); err != nil {
			return err
		}
	}
	if !possibleID.MatchString(r.PathValue("id")) {
		return problem.New(problem.NotFound, "Nothing has such an id or name.")
	}
	if unreadable != nil || route.Method != http.MethodPost {
		return unreadable
	}
	if !s.isOwnForm(r, route) {
		return problem.New(problem.Forbidden, "The form is out of date, or came from another site. Open its page again.")
	}
	return nil
}

// isOwnForm tells whether a form comes from a page that this browser was given.
func (s *server) isOwnForm(r *http.Request, route Route) bool {
	boundTo := sessionCookie
	if route.Public {
		boundTo = signInCookie
	}
	secret := s.cookie(r, boundTo)
	return s.origins.Check(r) == nil && secret != "" && hmac.Equal([]byte(r.PostForm.Get(csrfName)), []byte(csrfToken(secret)))
}

// readForm fills r.Form and r.PostForm with text that can be stored.
func readForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, input.MaxBytes)
	err := r.ParseForm()
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return problem.New(problem.TooLarge, "The form is over 1 MiB.")
	} else if err != nil {
		return problem.New(problem.Malformed, "The address or the form cannot be read.")
	}
	for _, form := range []url.Values{r.Form, r.PostForm} {
		for name, values := range form {
			for i, value := range values {
				if !input.IsText(name) || !input.IsText(value) {
					return problem.New(problem.Malformed, "Every field must be UTF-8 text without a NUL character.")
				}
				values[i] = strings.ReplaceAll(value, "\r\n", "\n") // As it was typed, and as maxlength counted it.
			}
		}
	}
	return nil
}

// validateForm checks some fields of a posted form as the API checks the same body. An empty field counts as left out.
func validateForm(r *http.Request, schema input.Schema, names ...string) error {
	body := map[string]any{}
	for _, name := range names {
		if value := r.PostForm.Get(name); value != "" {
			body[name] = value
		}
	}
	return schema.Validate(body).OrNil()
}
