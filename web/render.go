package web

import (
	"bytes"
	"fmt"
	"net/http"

	"github.com/a-h/templ"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
)

// errorView is an error as a person may see it.
type errorView struct {
	status         int
	title, message string
}

var problemTitles = map[problem.Reason]string{
	problem.Malformed:            "That could not be read",
	problem.Unauthenticated:      "You are not signed in",
	problem.Forbidden:            "That is not allowed",
	problem.SelfApproval:         "Someone else must approve",
	problem.NotFound:             "Not found",
	problem.Conflict:             "That cannot be done now",
	problem.PlanChanged:          "The plan has changed",
	problem.VersionChanged:       "Someone has changed it since",
	problem.RateLimited:          "Too many calls",
	problem.TooLarge:             "That is too large",
	problem.Invalid:              "Some fields are not valid",
	problem.IdempotencyKeyReused: "The form was already sent",
	problem.ClusterUnreachable:   "The cluster cannot be reached",
	problem.Internal:             "Something went wrong",
	problem.Unavailable:          "Temporarily unavailable",
}

func problemFrom(refusal *problem.Error) errorView {
	return errorView{status: apiview.Status(refusal.Reason), title: problemTitles[refusal.Reason], message: refusal.Message}
}

func (s *server) problemOf(r *http.Request, err error) errorView {
	return problemFrom(apiview.ProblemFromError(r, s.log, err))
}

func (s *server) answerError(w http.ResponseWriter, r *http.Request, err error) {
	refusal := apiview.ProblemFromError(r, s.log, err)
	apiview.SetRetryAfter(w.Header(), refusal)
	found := problemFrom(refusal)
	if found.status == http.StatusUnauthorized {
		sendToSignIn(w, r)
	} else if writePage(w, r, found.status, layout(found.title, request.RunsPause{}, problemPage(found))) != nil {
		http.Error(w, found.message, found.status)
	}
}

// render answers with some content inside the layout.
func (s *server) render(w http.ResponseWriter, r *http.Request, status int, title string, content templ.Component) (err error) {
	var pause request.RunsPause
	if callerOf(r.Context()).ID != "" {
		if pause, err = s.services.Requests.GetPause(r.Context()); err != nil {
			return err
		}
	}
	return writePage(w, r, status, layout(title, pause, content))
}

func writePage(w http.ResponseWriter, r *http.Request, status int, page templ.Component) error {
	var html bytes.Buffer
	if err := page.Render(r.Context(), &html); err != nil {
		return fmt.Errorf("rendering the page: %w", err)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // It fails only if the browser has gone.
	return nil
}

// redirect follows a form, so that reloading does not send it again.
func redirect(w http.ResponseWriter, r *http.Request, to string) error {
	http.Redirect(w, r, to, http.StatusSeeOther)
	return nil
}
