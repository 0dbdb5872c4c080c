package request

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/validate"
)

// NewBatch has passed validate.Batch.
type NewBatch struct {
	Requests []NewRequest
	Preview  bool
	// Claimed is what the caller says of where it runs, if anything.
	Claimed *auth.Source
}

// Submitted is a batch's request.
type Submitted struct {
	View
	// Joined says that it was open already.
	Joined bool
}

// SubmitBatch stores all of the requests or none. One that is open already is joined, so a batch can be sent again.
func (s *Service) SubmitBatch(ctx context.Context, caller auth.Caller, batch NewBatch) ([]Submitted, error) {
	admissions, err := s.admitBatch(ctx, caller, batch)
	if err != nil {
		return nil, err
	}
	var clusters []string
	for _, params := range admissions {
		clusters = append(clusters, params.cluster.ID)
	}

	results := make([]Submitted, len(admissions))
	return results, s.update(ctx, caller, func(tx *Tx) (err error) {
		// Before any audit chain, so that two batches cannot deadlock.
		if err := tx.LockClusters(ctx, clusters); err != nil {
			return fmt.Errorf("locking the clusters: %w", err)
		}
		for i, params := range admissions {
			if results[i], err = tx.joinOrCreate(ctx, params); err != nil {
				return inBatch(i, err)
			}
		}
		return nil
	})
}

func (s *Service) admitBatch(ctx context.Context, caller auth.Caller, batch NewBatch) ([]admission, error) {
	source := sourceOf(caller, batch.Claimed)
	if batch.Preview {
		caller.Memberships = previewRights(caller.Memberships)
	} else if err := s.requirePerson(ctx, caller, source); err != nil {
		return nil, err
	}
	admissions := make([]admission, len(batch.Requests))
	for i, asked := range batch.Requests {
		params, err := s.admit(ctx, caller, asked, source)
		if err != nil {
			return nil, inBatch(i, err)
		}
		if twin := slices.IndexFunc(admissions[:i], params.sharesEnablementWith); twin >= 0 {
			return nil, input.Errors{{Pointer: validate.PointerInBatch(i), Detail: "is for the same enablement as " + validate.PointerInBatch(twin)}}
		}
		params.preview = batch.Preview
		admissions[i] = params
	}
	return admissions, nil
}

// previewRights let a team's viewers preview what its requesters may ask for, since a preview only reads. Its text is still withheld from them.
func previewRights(rights auth.Memberships) auth.Memberships {
	return lo.Union(rights, lo.Map(rights, func(membership auth.Membership, _ int) auth.Membership {
		return auth.Membership{Team: membership.Team, Role: auth.Requester}
	}))
}

func (a admission) sharesEnablementWith(other admission) bool {
	return a.Cluster == other.Cluster && a.Kind == other.Kind && a.Name == other.Name
}

// inBatch has an error say which request it is about.
func inBatch(i int, err error) error {
	if refusal, refused := errors.AsType[*problem.Error](err); refused {
		refusal.Pointer = validate.PointerInBatch(i)
	} else if errs, invalid := errors.AsType[input.Errors](err); invalid {
		var placed input.Errors
		placed.Merge(validate.PointerInBatch(i), errs)
		return placed
	}
	return err
}

func (tx *Tx) joinOrCreate(ctx context.Context, params admission) (result Submitted, err error) {
	unfinished, err := tx.UnfinishedRequests(ctx, params.cluster.ID)
	if err != nil {
		return result, err
	}
	var request store.Request
	for _, open := range unfinished {
		if open.Kind == params.Kind && open.Name == params.Name {
			request = open
		}
	}
	result.Joined = params.joins(request)
	if result.Joined {
		err = tx.join(ctx, &request, params)
	} else if params.preview, err = tx.isOnlyPlanned(ctx, params, request); err == nil {
		request, err = tx.create(ctx, params, "")
	}
	if err != nil {
		return result, err
	}
	stored, err := readSnapshot(ctx, tx.Queries, request)
	result.View = tx.service.view(tx.Actor, stored)
	return result, err
}

// join counts the caller among those who have asked for a request. If it still awaits approval, theirs no longer counts.
func (tx *Tx) join(ctx context.Context, request *store.Request, params admission) error {
	joiners := lo.Without([]string{tx.Actor.ID, tx.Actor.PersonID}, "", request.RequesterID, request.PersonID)
	request.Joiners = append(request.Joiners, lo.Without(joiners, request.Joiners...)...)
	request.Makers = append(request.Makers, lo.Without(tx.Actor.Makers, request.Makers...)...)
	if err := tx.lockClusterOf(ctx, request.ID); err != nil {
		return err
	} else if err := tx.Save(ctx, request); err != nil {
		return err
	}
	if err := tx.Audit(ctx, "request.joined", state.RequestSubject(*request), params.withSource(audit.Details{})); err != nil || request.State != store.AwaitingApproval {
		return err
	}
	approvals, err := tx.ListApprovals(ctx, request.PlanID)
	if err != nil {
		return fmt.Errorf("reading the approvals: %w", err)
	}
	for _, approval := range approvals {
		approver := auth.Caller{ID: approval.ApproverID, Makers: approval.Makers, HasProvider: tx.Config.SignIn.OIDC != nil}
		if WhySelfApproval(*request, approver) == nil {
			continue
		} else if err := tx.voidApproval(ctx, *request, approval); err != nil {
			return err
		}
	}
	return nil
}

// isOnlyPlanned also holds where a pipeline repeats its file, as it does on every commit. That must not supersede a change
// that someone is asking for elsewhere.
func (tx *Tx) isOnlyPlanned(ctx context.Context, params admission, open store.Request) (bool, error) {
	isAnothers := open.ID != "" && canBeSuperseded(open) && (hasParent(open) || !open.Source.IsSamePlace(params.source))
	if params.preview || !isAnothers || params.source.Type != auth.FromPipeline || params.Action != kind.ActionApply {
		return params.preview, nil
	}
	enablement, err := tx.GetEnablement(ctx, open.EnablementID)
	if err != nil {
		return false, fmt.Errorf("reading the enablement: %w", err)
	}
	return enablement.State == store.EnablementActive && len(differingFields(enablement.Spec, params.Spec)) == 0, nil
}

// joins is false for one that is blocked, whose cause may have been fixed, for one that is being given up, and for one
// whose unknown person has since been linked, and could still approve it.
func (a admission) joins(open store.Request) bool {
	abandoned := open.RollbackPlanID != 0 || outranksPause(open.StopIn)
	isNowKnown := open.Source.PersonUnknown && !a.source.PersonUnknown && !open.State.IsApproved() &&
		open.Source.Issuer == a.source.Issuer && open.Source.Subject == a.source.Subject && a.source.Subject != ""
	return open.ID != "" && !a.preview && open.State != store.Blocked && !failedUnplanned(open) && !abandoned && !isNowKnown &&
		open.Action == a.Action && open.Adopt == a.Adopt && open.RequesterTeam == a.team && len(differingFields(open.Spec, a.Spec)) == 0
}
