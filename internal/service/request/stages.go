package request

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// The request of a later stage is approved as a preview. At its turn it is planned for real, and takes over those approvals if the preview covers the plan.

func isStaged(request store.Request) bool { return request.Staging != nil }

// awaitsApproval also holds for a stage's preview, which is approved only through its parent.
func awaitsApproval(request store.Request) bool {
	return request.State == store.AwaitingApproval || request.State == store.Previewed && isStaged(request) && !request.Preapproved
}

// withParentWarnings adds those that a plan has not itself.
func withParentWarnings(body plan.Plan, staging store.Staging) plan.Plan {
	return body.With(lo.Reject(staging.Warnings, func(warning plan.Finding, _ int) bool {
		return slices.ContainsFunc(body.Findings, func(own plan.Finding) bool {
			return own.Code == warning.Code && own.Object == warning.Object && own.Severity == warning.Severity
		})
	})...)
}

// ApprovePreview counts a caller's approval towards a stage's preview. Its parent has made sure that they have read it.
func (s *Service) ApprovePreview(ctx context.Context, caller auth.Caller, id, comment string) error {
	return s.edit(ctx, caller, id, func(tx *Tx, preview *store.Request) error {
		stored, err := tx.applyRulesAgain(ctx, preview)
		if err != nil {
			return err
		}
		if err := tx.voidLapsed(ctx, &stored); err != nil {
			return err
		}
		stored.Request = *preview
		stored.State = store.AwaitingApproval
		if refusal := stored.whyNotApprove(caller); refusal != nil {
			return refusal
		}
		if err := tx.recordApproval(ctx, &stored, comment); err != nil {
			return err
		}
		preview.Preapproved = preview.Preapproved || stored.isMet()
		return tx.Save(ctx, preview)
	})
}

// voidLapsed drops the approvals of those who are approvers no longer, so that they can be given anew.
func (tx *Tx) voidLapsed(ctx context.Context, stored *snapshot) error {
	var kept []store.Approval
	for _, approval := range stored.Approvals {
		rights, err := tx.service.identity.CurrentRights(ctx, tx.Tx, approval)
		if err != nil {
			return err
		}
		approval.Rights = rights
		if rights.Highest().Role.Includes(auth.Approver) {
			kept = append(kept, approval)
		} else if err := tx.voidApproval(ctx, stored.Request, approval); err != nil {
			return err
		}
	}
	stored.Approvals = kept
	return nil
}

// holdAgainstPreview notes what the plan of a stage's request has that was not approved with its parent. With any, no rule can stand in for a person.
func (tx *Tx) holdAgainstPreview(ctx context.Context, request *store.Request, fresh plan.Plan, verdict *rules.Verdict) error {
	if len(verdict.Denials) > 0 {
		return nil
	}
	carried, err := tx.CountEvents(ctx, request.ID, "request.approved", auth.System.ID)
	if err != nil {
		return fmt.Errorf("counting the approvals that were carried over: %w", err)
	}
	others, err := tx.ListTrackPlans(ctx, request.ParentID, request.ClusterID)
	if err != nil {
		return fmt.Errorf("reading the plans of the cluster's other stages: %w", err)
	}
	request.Differences = lo.Map(uncovered(*request, fresh, others), func(text string, _ int) string { return audit.Storable(text) })
	if carried >= maxAutomaticApprovals {
		request.Differences = append(request.Differences, "Its plan has gone stale again and again.")
	}
	if len(request.Differences) > 0 && len(verdict.Requirements) == 0 {
		askOnePerson(verdict, *request)
	}
	return nil
}

func uncovered(request store.Request, fresh plan.Plan, others []store.ListTrackPlansRow) []string {
	bodies := func(previews bool) []plan.Plan {
		return lo.FilterMap(others, func(other store.ListTrackPlansRow, _ int) (plan.Plan, bool) {
			return other.Body, other.Preview == previews
		})
	}
	// Who manages an enablement changes as the stages run, and that alters nothing that is done.
	fresh.Findings = slices.DeleteFunc(slices.Clone(fresh.Findings), isManagedElsewhere)
	preview, hasPreview := lo.Find(others, func(other store.ListTrackPlansRow) bool { return other.ID == request.PreviewID })
	switch {
	case hasPreview:
		return preview.Body.Uncovered(fresh, bodies(false)...)
	case request.Staging.Listed:
		return fresh.WiderAccess(bodies(true)...)
	}
	return []string{"It is not among the requests that were approved."}
}

// carryOver gives a plan the approvals of its preview, or with none those of any on its cluster, and tells whether they meet what the rules ask now.
func (tx *Tx) carryOver(ctx context.Context, request store.Request, digest string, verdict rules.Verdict) (met bool, err error) {
	approvals, err := tx.ListPreviewApprovals(ctx, request.ParentID, request.ClusterID, request.PreviewID)
	if err != nil {
		return false, fmt.Errorf("reading the preview's approvals: %w", err)
	}
	var names []string
	for _, given := range approvals {
		if _, err := tx.CreateApproval(ctx, store.CreateApprovalParams{
			PlanID: request.PlanID, ApproverID: given.ApproverID, ApproverName: given.ApproverName, TokenID: given.TokenID, Comment: given.Comment, Rights: given.Rights, Makers: given.Makers,
		}); err != nil {
			return false, fmt.Errorf("carrying an approval over: %w", err)
		}
		names = append(names, given.ApproverName)
	}
	met = NewTally(request, verdict, approvals, nil).stored.isMet()
	if !met && len(approvals) == 0 {
		return false, nil
	}
	if err := tx.Audit(ctx, "request.approved", state.RequestSubject(request), audit.Details{
		"plan_digest": digest, "carried_from": lo.CoalesceOrEmpty(request.PreviewID, request.ParentID), "approvers": strings.Join(names, ", "), "rules": strings.Join(verdict.Automatic, ", "),
	}); err != nil {
		return false, err
	}
	return met, tx.publish(ctx, "request.approved", request, "")
}

// awaitOrCarryOver moves on the request of a stage, whose plan has changes and no blocker.
func (tx *Tx) awaitOrCarryOver(ctx context.Context, request *store.Request, digest string, verdict rules.Verdict) error {
	details := audit.Details{"plan_digest": digest}
	if len(request.Differences) > 0 {
		return tx.Move(ctx, request, store.AwaitingApproval, "It needs an approval of its own. "+strings.Join(request.Differences, " "), details)
	}
	if met, err := tx.carryOver(ctx, *request, digest, verdict); err != nil {
		return err
	} else if !met {
		return tx.Move(ctx, request, store.AwaitingApproval, "The rules ask for more approvals than it has taken over.", details)
	}
	return tx.Move(ctx, request, store.Queued, "", details)
}

// CanAbort tells whether Abort would take a request back.
func (tx *Tx) CanAbort(ctx context.Context, request store.Request) (bool, error) {
	stored, err := readSnapshot(ctx, tx.Queries, request)
	return Abort.AppliesIn(request.State) && stored.whyNotAbort() == nil, err
}
