package web

import (
	"errors"
	"net/http"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
)

// requestForm leads back to the request's page. After a refusal, that page says why and keeps the comment.
func (s *server) requestForm(change func(r *http.Request, id string) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id := r.PathValue("id")
		failure := change(r, id)
		if failure == nil {
			return redirect(w, r, requestPath(id))
		}
		if !belongsOnPage(failure) {
			return failure
		}
		v, err := s.readReview(r.Context(), id, shownPlanIn(r.PostForm))
		if err != nil {
			return err
		}
		found := s.problemOf(r, failure)
		v.refusal, v.typed = found.message, r.PostForm.Get("comment")
		return s.renderRequest(w, r, found.status, v)
	}
}

// belongsOnPage tells whether a form's failure is the sender's to fix, on the page that had the form.
func belongsOnPage(failure error) bool {
	refusal, refused := errors.AsType[*problem.Error](failure)
	_, invalid := errors.AsType[input.Errors](failure)
	return invalid || refused && refusal.Reason != problem.NotFound
}

func (s *server) approve(r *http.Request, id string) error {
	if err := validateForm(r, "NewApproval", "plan_digest", "comment"); err != nil {
		return err
	}
	_, err := s.services.Requests.Approve(r.Context(), callerOf(r.Context()), id, r.PostForm.Get("plan_digest"), r.PostForm.Get("comment"))
	return err
}

func (s *server) comment(r *http.Request, id string) error {
	if validateForm(r, "Remark", "comment") != nil {
		return problem.New(problem.Invalid, "A comment needs some text, of up to %d characters.", maxComment)
	}
	_, err := s.services.Requests.Comment(r.Context(), callerOf(r.Context()), id, r.PostForm.Get("comment"))
	return err
}

func (s *server) overrideWindow(r *http.Request, id string) error {
	if validateForm(r, "Reason", "reason") != nil {
		return problem.New(problem.Invalid, "An override needs a reason, of up to %d characters.", maxComment)
	}
	_, err := s.services.Requests.OverrideWindow(r.Context(), callerOf(r.Context()), id, r.PostForm.Get("plan_digest"), r.PostForm.Get("reason"))
	return err
}

func (s *server) act(action request.Action) func(*http.Request, string) error {
	return func(r *http.Request, id string) error {
		if err := validateForm(r, "Comment", "comment"); err != nil {
			return err
		}
		_, err := s.services.Requests.Act(r.Context(), callerOf(r.Context()), id, action, r.PostForm.Get("comment"))
		return err
	}
}
