package web

import (
	"net/http"
	"strings"

	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/rollout"
)

// rolloutChange gives why it was refused for some of the requests, by their ids.
type rolloutChange func(r *http.Request, id, comment string) (refused map[string]string, _ error)

// rolloutForm leads back to the rollout's page, which says what was refused and why.
func (s *server) rolloutForm(change rolloutChange) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id, comment := r.PathValue("id"), r.PostForm.Get("comment")
		var refused map[string]string
		failure := validateForm(r, "Comment", "comment")
		if failure == nil {
			refused, failure = change(r, id, comment)
		}
		if failure != nil && !belongsOnPage(failure) {
			return failure
		} else if failure == nil && len(refused) == 0 {
			return redirect(w, r, rolloutPath(id))
		}
		v, err := s.readRolloutPage(r.Context(), id, r.PostForm)
		if err != nil {
			return err
		}
		status := http.StatusOK
		if failure != nil {
			found := s.problemOf(r, failure)
			status, v.refusal, v.typed = found.status, found.message, comment
		}
		v.refused = map[string][]rollout.Member{}
		for _, member := range v.Members {
			if why, was := refused[member.ID]; was {
				v.refused[why] = append(v.refused[why], member)
			}
		}
		return s.render(w, r, status, rolloutTitle(v.Spec), rolloutPage(v))
	}
}

// approveRollout takes each plan as its request's id and its digest, with a space between them.
func (s *server) approveRollout(r *http.Request, id, comment string) (map[string]string, error) {
	ctx, digests := r.Context(), map[string]string{}
	for _, plan := range r.PostForm["plan"] {
		requestID, digest, _ := strings.Cut(plan, " ")
		digests[requestID] = digest
	}
	if len(digests) == 0 {
		return nil, problem.New(problem.Invalid, "The form names no plan to approve.")
	}
	approval, err := s.services.Rollouts.Approve(ctx, callerOf(ctx), id, digests, comment)
	return approval.Refused, err
}

func (s *server) rejectRollout(r *http.Request, id, comment string) (map[string]string, error) {
	_, err := s.services.Rollouts.Reject(r.Context(), callerOf(r.Context()), id, comment)
	return nil, err
}

func (s *server) actOnRollout(action rollout.Action) rolloutChange {
	return func(r *http.Request, id, comment string) (map[string]string, error) {
		_, err := s.services.Rollouts.Act(r.Context(), callerOf(r.Context()), id, action, comment, r.Form.Has("skip_check"))
		return nil, err
	}
}
