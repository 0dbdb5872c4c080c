package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// JudgeWaiting holds the requests that await approval to this server's config, which may be new.
// They then show, and reach the inboxes of, those whom they now need.
func (s *Service) JudgeWaiting(ctx context.Context) error {
	waiting, err := s.queries.ListWaitingRequests(ctx)
	if err != nil {
		return fmt.Errorf("listing the requests that await approval: %w", err)
	}
	for _, id := range waiting {
		if err := s.editRequest(ctx, auth.System, id, func(t *txn, request *store.Request) error { return t.judgeIfWaiting(ctx, request) }); err != nil {
			return fmt.Errorf("judging %s by the config: %w", id, err)
		}
	}
	return nil
}

// judgeWaitingOn does the same for a cluster whose environment, labels or grants may have changed, and has those that
// wait for a window look again.
func (t *txn) judgeWaitingOn(ctx context.Context, clusterID string) error {
	unfinished, err := t.unfinishedOn(ctx, clusterID)
	if err != nil || len(unfinished) == 0 {
		return err
	}
	if err := t.lockClusterOf(ctx, unfinished[0].ID); err != nil {
		return err
	}
	for _, request := range unfinished {
		if request.State != store.Queued {
			err = t.judgeIfWaiting(ctx, &request)
		} else if err = t.enqueue(ctx, &request); err == nil {
			err = t.save(ctx, &request)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *txn) judgeIfWaiting(ctx context.Context, request *store.Request) error {
	if request.State != store.AwaitingApproval {
		return nil
	}
	teamsBefore := request.ApproverTeams
	switch view, err := t.judgeAgain(ctx, request); {
	case err != nil:
		return err
	case len(view.Plan.Verdict.Denials) > 0:
		return t.move(ctx, request, store.Planning, "It is now denied: "+view.Plan.Verdict.Denials[0].Message, nil)
	case view.isMet():
		return t.move(ctx, request, store.Queued, "The rules now ask for no more approvals than it has.", nil)
	case slices.Equal(teamsBefore, request.ApproverTeams):
		return nil
	}
	// Other people must approve it now, who have not heard of it.
	if err := t.announce(ctx, "request.awaiting_approval", *request, request.State); err != nil {
		return err
	}
	return t.save(ctx, request)
}

// isStillApproved checks the rules and the approvers' rights as a run starts, and sends the request back if they no longer hold.
func (t *txn) isStillApproved(ctx context.Context, request *store.Request) (bool, error) {
	view, err := t.judgeAgain(ctx, request)
	if err != nil {
		return false, err
	}
	if denials := view.Plan.Verdict.Denials; len(denials) > 0 {
		return false, t.turnAway(ctx, view, request, store.Planning, stalePrefix+denials[0].Message)
	}
	detail := "The rules now ask for more approvals."
	for i, approval := range view.Approvals {
		if view.Approvals[i].Rights, err = t.presentRights(ctx, approval); err != nil {
			return false, err
		}
	}
	if view.isMet() {
		return true, nil
	}
	for _, approval := range view.Approvals {
		if slices.ContainsFunc(view.Plan.Verdict.Requirements, func(r rules.Requirement) bool { return counts(r, approval.Rights) }) {
			err = t.SaveApprovalRights(ctx, approval.PlanID, approval.ApproverID, approval.Rights)
		} else {
			detail, err = "The approval by "+approval.ApproverName+" no longer counts.", t.void(ctx, *request, approval)
		}
		if err != nil {
			return false, fmt.Errorf("updating an approval: %w", err)
		}
	}
	return false, t.turnAway(ctx, view, request, store.AwaitingApproval, detail)
}

func (t *txn) void(ctx context.Context, request store.Request, approval store.Approval) error {
	if err := t.VoidApproval(ctx, approval.PlanID, approval.ApproverID); err != nil {
		return fmt.Errorf("voiding an approval: %w", err)
	}
	return t.audit(ctx, "request.approval_voided", requestSubject(request), audit.Details{"approver": approval.ApproverName})
}

// turnAway keeps a request from running. One that is part way through a drain is paused, where it can still be aborted.
func (t *txn) turnAway(ctx context.Context, view RequestView, request *store.Request, to store.State, detail string) error {
	if view.needsItsWayBack() {
		to, detail = store.Paused, detail+" "+waysOn
	}
	return t.move(ctx, request, to, detail, nil)
}

// presentRights are none where the approver's token has been revoked or has expired. The end of a session changes nothing.
func (t *txn) presentRights(ctx context.Context, approval store.Approval) (auth.Memberships, error) {
	found, err := t.FindToken(ctx, nil, approval.TokenID)
	if err != nil {
		return nil, fmt.Errorf("reading the approver's token: %w", err)
	}
	if found.Revoked || found.Lapsed {
		return nil, nil
	}
	caller, err := t.service.callerOf(ctx, t.Queries, found.Token)
	if caller.NeedsPerson() {
		return nil, err
	}
	return caller.Memberships, err
}

// checkAccess holds the roles that a plan uses, as they are now, to the default guardrail. Their policies are no step's
// fields, so nothing else notices one that has become an administrator since the approval.
func (r *run) checkAccess(ctx context.Context, survey plan.LiveState) error {
	restsOnLiveRole := func(access plan.RoleAccess) bool {
		reachesRoles := slices.ContainsFunc(policydoc.DocumentOf(access.Gained).Statement, func(s policydoc.Statement) bool {
			return s.HasAction("sts:AssumeRole") || s.HasAction("iam:PassRole")
		})
		return reachesRoles || access.PassedOrAdopted || len(access.Held)+len(access.Kept) > 0
	}
	if !slices.ContainsFunc(r.approved.Access, restsOnLiveRole) {
		return nil
	}
	left, err := survey.Plan(ctx)
	if err == nil {
		err = r.service.learnOwnRole(ctx, r.site.cluster.Region)
	}
	if err != nil {
		return accountError{err}
	}
	present := r.approved
	present.Access = left.Access
	facts, err := r.service.facts(ctx, r.service.queries, r.request, r.site.cluster, present)
	if err != nil {
		return err
	}
	if denials, _ := r.service.config.Rules.JudgeAccess(facts); len(denials) > 0 {
		return &plan.StaleError{Reason: denials[0].Message}
	}
	return nil
}
