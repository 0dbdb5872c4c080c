package request

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
)

// ApplyRulesToWaiting holds the requests that await approval to this server's config, which may be new.
// They then show, and reach the inboxes of, those whom they now need.
func (s *Service) ApplyRulesToWaiting(ctx context.Context) error {
	waiting, err := s.db.Queries.ListWaitingRequests(ctx)
	if err != nil {
		return fmt.Errorf("listing the requests that await approval: %w", err)
	}
	for _, id := range waiting {
		if err := s.edit(ctx, auth.System, id, func(tx *Tx, request *store.Request) error { return tx.applyRulesIfWaiting(ctx, request) }); err != nil {
			return fmt.Errorf("judging %s by the config: %w", id, err)
		}
	}
	return nil
}

// ApplyRulesOn does the same for a cluster whose environment, labels or grants may have changed, and has those that
// wait for a window look again.
func (tx *Tx) ApplyRulesOn(ctx context.Context, clusterID string) error {
	unfinished, err := tx.UnfinishedRequests(ctx, clusterID)
	if err != nil || len(unfinished) == 0 {
		return err
	}
	if err := tx.lockClusterOf(ctx, unfinished[0].ID); err != nil {
		return err
	}
	for _, request := range unfinished {
		if request.State != store.Queued {
			err = tx.applyRulesIfWaiting(ctx, &request)
		} else {
			err = tx.Wake(ctx, &request)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) applyRulesIfWaiting(ctx context.Context, request *store.Request) error {
	if !awaitsApproval(*request) {
		return nil
	}
	teamsBefore := request.ApproverTeams
	switch stored, err := tx.applyRulesAgain(ctx, request); {
	case err != nil:
		return err
	case request.Preview: // A denial is told to whoever approves it.
		return tx.Save(ctx, request)
	case len(stored.Plan.Verdict.Denials) > 0:
		return tx.Move(ctx, request, store.Planning, "It is now denied: "+stored.Plan.Verdict.Denials[0].Message, nil)
	case stored.isMet():
		return tx.Move(ctx, request, store.Queued, "The rules now ask for no more approvals than it has.", nil)
	case slices.Equal(teamsBefore, request.ApproverTeams):
		return nil
	}
	// Other people must approve it now, who have not heard of it.
	if err := tx.publish(ctx, "request.awaiting_approval", *request, request.State); err != nil {
		return err
	}
	return tx.Save(ctx, request)
}

// isStillApproved checks the rules and the approvers' rights as a run starts, and sends the request back if they no longer hold.
func (tx *Tx) isStillApproved(ctx context.Context, request *store.Request) (bool, error) {
	stored, err := tx.applyRulesAgain(ctx, request)
	if err != nil {
		return false, err
	}
	if denials := stored.Plan.Verdict.Denials; len(denials) > 0 {
		return false, tx.refuseStart(ctx, stored, request, store.Planning, stalePrefix+denials[0].Message)
	}
	detail := "The rules now ask for more approvals."
	for i, approval := range stored.Approvals {
		if stored.Approvals[i].Rights, err = tx.service.identity.CurrentRights(ctx, tx.Tx, approval); err != nil {
			return false, err
		}
	}
	if stored.isMet() {
		return true, nil
	}
	for _, approval := range stored.Approvals {
		if slices.ContainsFunc(stored.Plan.Verdict.Requirements, func(r rules.Requirement) bool { return countsTowards(r, approval.Rights) }) {
			err = tx.SaveApprovalRights(ctx, approval.PlanID, approval.ApproverID, approval.Rights)
		} else {
			detail, err = "The approval by "+approval.ApproverName+" no longer counts.", tx.voidApproval(ctx, *request, approval)
		}
		if err != nil {
			return false, fmt.Errorf("updating an approval: %w", err)
		}
	}
	return false, tx.refuseStart(ctx, stored, request, store.AwaitingApproval, detail)
}

// refuseStart sends a queued request back to planning or to its approvers. One that is part way through a drain is paused, where it can still be aborted.
func (tx *Tx) refuseStart(ctx context.Context, stored snapshot, request *store.Request, to store.State, detail string) error {
	switch {
	case stored.needsRollbackChoice():
		return tx.Move(ctx, request, store.Paused, detail+" "+replanOrAbort, nil)
	case to == store.Planning:
		return tx.replanStale(ctx, request, detail)
	}
	return tx.Move(ctx, request, to, detail, nil)
}
