package web

import (
	"context"
	"net/http"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/request"
)

// ended is a request of the caller's that was rejected, has expired or is superseded, or all of a rollout's that ended in one way.
type ended struct {
	requests []request.View
	// successor is set for a single request, if the caller sees the one that took its place.
	successor *request.View
}

// readEnded gives the latest first. More appear as those are dismissed.
func (s *server) readEnded(ctx context.Context) (rows []ended, _ error) {
	notices, err := s.services.Requests.Notices(ctx, callerOf(ctx))
	if err != nil {
		return nil, err
	}
	groups := lo.PartitionBy(notices, func(view request.View) string {
		return lo.Ternary(view.ParentID == "", view.ID, view.ParentID+string(view.State)+view.StateDetail)
	})
	for _, group := range groups[:min(len(groups), ownInEachState)] {
		successor, err := s.services.Requests.Successor(ctx, callerOf(ctx), group[0])
		if err != nil {
			return nil, err
		}
		rows = append(rows, ended{group, successor})
	}
	return rows, nil
}

func (e ended) clusters() []string {
	return lo.UniqMap(e.requests, func(view request.View, _ int) string { return view.ClusterName })
}

func (s *server) dismiss(w http.ResponseWriter, r *http.Request) error {
	if err := s.services.Requests.Dismiss(r.Context(), callerOf(r.Context()), r.PostForm["request"]); err != nil {
		return err
	}
	return redirect(w, r, "/")
}
