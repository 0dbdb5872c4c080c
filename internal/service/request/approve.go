package request

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

var errPlanChanged = problem.New(problem.PlanChanged, "The request now has another plan than the one with that digest, so nothing was done. Read the plan again.")

// Approve counts towards exactly the plan that has the digest, and queues its run once every requirement is met.
func (s *Service) Approve(ctx context.Context, caller auth.Caller, id, digest, comment string) (View, error) {
	request, err := s.open(ctx, caller, id, "approve", auth.Approver)
	if err != nil {
		return View{}, err
	}
	view, err := s.editAndView(ctx, caller, id, func(tx *Tx, request *store.Request) error { return tx.approve(ctx, request, digest, comment) })
	if refusal, refused := errors.AsType[*problem.Error](err); refused && problem.Is(err, problem.SelfApproval, problem.Forbidden) {
		return view, s.db.Deny(ctx, caller, "approve", state.RequestObject(request), refusal.Message, refusal)
	}
	return view, err
}

func (tx *Tx) approve(ctx context.Context, request *store.Request, digest, comment string) (err error) {
	stored, caller := snapshot{Request: *request}, tx.Actor
	if request.State == store.AwaitingApproval {
		if stored, err = tx.applyRulesAgain(ctx, request); err != nil {
			return err
		}
	}
	switch refusal := stored.whyNotApprove(caller); {
	case refusal != nil:
		return refusal
	case !request.ExpiresAt.After(tx.Now):
		return problem.New(problem.Conflict, "The plan has expired. Replan the request.")
	case stored.Plan.Digest != digest:
		return errPlanChanged
	}
	stored.Request = *request
	if err := tx.recordApproval(ctx, &stored, comment); err != nil {
		return err
	}
	if !stored.isMet() {
		return tx.Save(ctx, request)
	}
	return tx.Move(ctx, request, store.Queued, "", nil)
}

// recordApproval adds the actor's to a plan that has just been judged by the rules.
func (tx *Tx) recordApproval(ctx context.Context, stored *snapshot, comment string) error {
	caller := tx.Actor
	if denials := stored.Plan.Verdict.Denials; len(denials) > 0 {
		return problem.New(problem.Conflict, "The rules now deny the plan: %s", denials[0].Message)
	}
	approval, err := tx.CreateApproval(ctx, store.CreateApprovalParams{
		PlanID: stored.PlanID, ApproverID: caller.ID, ApproverName: caller.Name, TokenID: caller.TokenID, Comment: comment,
		Rights: caller.Memberships, Makers: append([]string{}, caller.Makers...),
	})
	if err != nil {
		return fmt.Errorf("storing the approval: %w", err)
	}
	stored.Approvals = append(stored.Approvals, approval)
	details := audit.Details{"plan_digest": stored.Plan.Digest, "comment": comment, "rights": caller.Describe()}
	if err := tx.Audit(ctx, "request.approved", state.RequestSubject(stored.Request), details); err != nil {
		return err
	}
	return tx.publish(ctx, "request.approved", stored.Request, "")
}

func (tx *Tx) approveAutomatically(ctx context.Context, request *store.Request, digest string, byRules []string) error {
	if err := tx.Audit(ctx, "request.approved", state.RequestSubject(*request), audit.Details{"plan_digest": digest, "rules": strings.Join(byRules, ", ")}); err != nil {
		return err
	}
	if err := tx.publish(ctx, "request.approved", *request, ""); err != nil {
		return err
	}
	return tx.Move(ctx, request, store.Queued, "", nil)
}

// Inbox lists the requests that the caller could approve now, the oldest first.
func (s *Service) Inbox(ctx context.Context, caller auth.Caller) (inbox []View, _ error) {
	if !caller.Highest().Role.Includes(auth.Approver) {
		return nil, nil
	}
	waiting, err := state.ListAll(ctx, caller, s.List, Filter{State: string(store.AwaitingApproval)})
	if err != nil {
		return nil, err
	}
	for _, listed := range slices.Backward(waiting) {
		stored, err := readSnapshot(ctx, s.db.Queries, listed.stored.Request)
		if err != nil {
			return nil, err
		}
		if stored.whyNotApprove(caller) == nil {
			inbox = append(inbox, s.view(caller, stored))
		}
	}
	return inbox, nil
}

// LastApprovedPlan is the latest earlier plan for the enablement that the caller approved and that has not been applied, or nil.
func (s *Service) LastApprovedPlan(ctx context.Context, caller auth.Caller, view View) (*Plan, error) {
	earlier, err := s.db.Queries.GetLastApprovedPlan(ctx, view.EnablementID, caller.ID, view.PlanID)
	if errors.Is(err, pgx.ErrNoRows) || !state.RequestObject(view.stored.Request).ShowsTextTo(caller) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the plan that was approved before: %w", err)
	}
	return planView(earlier), nil
}

func (tx *Tx) voidApproval(ctx context.Context, request store.Request, approval store.Approval) error {
	if err := tx.VoidApproval(ctx, approval.PlanID, approval.ApproverID); err != nil {
		return fmt.Errorf("voiding an approval: %w", err)
	}
	return tx.Audit(ctx, "request.approval_voided", state.RequestSubject(request), audit.Details{"approver": approval.ApproverName})
}
