package web

import (
	"bytes"
	"fmt"
	"net/http"

	"github.com/a-h/templ"

	"github.com/fitout-eks/fitout/internal/workflow"
)

// problem is an error as a person may see it.
type problem struct {
	status         int
	title, message string
}

var problemTitles = map[workflow.Reason]string{
	workflow.Malformed:            "That could not be read",
	workflow.Unauthenticated:      "You are not signed in",
	workflow.Forbidden:            "That is not allowed",
	workflow.SelfApproval:         "Someone else must approve",
	workflow.NotFound:             "Not found",
	workflow.Conflict:             "That cannot be done now",
	workflow.PlanChanged:          "The plan has changed",
	workflow.VersionChanged:       "Someone has changed it since",
	workflow.RateLimited:          "Too many calls",
	workflow.TooLarge:             "That is too large",
	workflow.Invalid:              "Some fields are not valid",
	workflow.IdempotencyKeyReused: "The form was already sent",
	workflow.ClusterUnreachable:   "The cluster cannot be reached",
	workflow.Internal:             "Something went wrong",
	workflow.Unavailable:          "Temporarily unavailable",
}

func problemFrom(refusal *workflow.Refusal) problem {
	return problem{status: refusal.Reason.Status(), title: problemTitles[refusal.Reason], message: refusal.Message}
}

func (s *server) problemOf(r *http.Request, err error) problem {
	return problemFrom(workflow.RefusalOf(r, s.log, err))
}

func (s *server) answerError(w http.ResponseWriter, r *http.Request, err error) {
	refusal := workflow.RefusalOf(r, s.log, err)
	refusal.AskToWait(w.Header())
	found := problemFrom(refusal)
	if found.status == http.StatusUnauthorized {
		sendToSignIn(w, r)
	} else if writePage(w, r, found.status, layout(found.title, workflow.RunsPause{}, problemPage(found))) != nil {
		http.Error(w, found.message, found.status)
	}
}

// render answers with some content inside the layout.
func (s *server) render(w http.ResponseWriter, r *http.Request, status int, title string, content templ.Component) (err error) {
	var pause workflow.RunsPause
	if callerOf(r.Context()).ID != "" {
		if pause, err = s.service.GetPause(r.Context()); err != nil {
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
