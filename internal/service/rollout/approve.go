package rollout

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Approval is what came of one, by the ids of the requests.
type Approval struct {
	Approved []string
	Refused  map[string]string
	View     View
}

// Approve approves each plan as if it were a single request's, so every cluster's rules hold. It approves none unless all the digests are current.
func (s *Service) Approve(ctx context.Context, caller auth.Caller, id string, digests map[string]string, comment string) (Approval, error) {
	view, err := s.openForApprover(ctx, caller, id, "approve")
	if err != nil {
		return Approval{}, err
	}
	var members []Member
	for _, requestID := range slices.Sorted(maps.Keys(digests)) {
		i := slices.IndexFunc(view.Members, func(member Member) bool { return member.ID == requestID })
		if i < 0 {
			return Approval{}, input.Errors{{Pointer: input.Pointer("plans", requestID), Detail: "is not one of the rollout's requests"}}
		} else if member := view.Members[i]; member.PlanDigest != digests[requestID] {
			return Approval{}, problem.New(problem.PlanChanged, "The plan for %s is not the one with that digest, so nothing was approved. Read the plans again.", member.ClusterName)
		}
		members = append(members, view.Members[i])
	}
	result, err := s.approveEach(ctx, caller, members, comment)
	if err != nil {
		return result, err
	}
	result.View, err = s.editAndView(ctx, caller, id, func(r *transaction) error {
		return r.audit(ctx, "approved", audit.Details{"approved": strconv.Itoa(len(result.Approved)), "refused": strconv.Itoa(len(result.Refused)), "comment": comment})
	})
	return result, err
}

// approveEach approves the plans that some members had when they were read. If it can approve none, it returns the first refusal.
func (s *Service) approveEach(ctx context.Context, caller auth.Caller, members []Member, comment string) (Approval, error) {
	result := Approval{Refused: map[string]string{}}
	var firstRefusal error
	for _, member := range members {
		var err error
		if member.Preview {
			err = s.requests.ApprovePreview(ctx, caller, member.ID, comment)
		} else {
			_, err = s.requests.Approve(ctx, caller, member.ID, member.PlanDigest, comment)
		}
		switch {
		case problem.Is(err):
			result.Refused[member.ID], firstRefusal = err.Error(), cmp.Or(firstRefusal, err)
		case err != nil:
			return result, err
		default:
			result.Approved = append(result.Approved, member.ID)
		}
	}
	if len(result.Approved) == 0 {
		return result, firstRefusal
	}
	return result, nil
}

func (s *Service) openForApprover(ctx context.Context, caller auth.Caller, id, verb string) (View, error) {
	view, err := s.open(ctx, caller, id, verb)
	if err == nil && !view.parts().anyAllows(caller, auth.Approver) {
		return view, s.deny(ctx, caller, verb, id, "the role approver for one of its requests")
	}
	return view, err
}

// Reject rejects each of its requests that the caller could reject singly. The others stay as they are.
func (s *Service) Reject(ctx context.Context, caller auth.Caller, id, comment string) (View, error) {
	view, err := s.openForApprover(ctx, caller, id, "reject")
	if err != nil {
		return view, err
	}
	members := view.Rejectable(caller)
	if len(members) == 0 {
		return view, problem.New(problem.Conflict, "None of the rollout's requests that you could reject awaits approval or is blocked.")
	}
	return s.editAndView(ctx, caller, id, func(r *transaction) error {
		return r.editMembers(ctx, members, func(member *store.Request) error {
			if !request.Reject.AppliesIn(member.State) {
				return nil
			}
			return r.requests.Move(ctx, member, store.Rejected, request.DoneBy("rejected", caller, comment), audit.Details{"comment": comment})
		})
	})
}

// Rejectable are the members that Reject would reject.
func (v View) Rejectable(caller auth.Caller) []Member {
	return lo.Filter(v.Members, func(member Member, _ int) bool {
		return request.Reject.AppliesIn(member.State) && member.object().Allows(caller, auth.Approver)
	})
}
