package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/validate"
)

// NewBatch has passed CheckBatch.
type NewBatch struct {
	Requests []NewRequest
	Preview  bool
	// Claimed is what the caller says of where it runs, if anything.
	Claimed *auth.Source
}

// Submitted is a batch's request.
type Submitted struct {
	RequestView
	// Joined says that it was open already.
	Joined bool
}

// SubmitBatch stores all of the requests or none. One that is open already is joined, so a batch can be sent again.
func (s *Service) SubmitBatch(ctx context.Context, caller auth.Caller, batch NewBatch) ([]Submitted, error) {
	wishes, err := s.admitBatch(ctx, caller, batch)
	if err != nil {
		return nil, err
	}
	var clusters []string
	for _, wish := range wishes {
		clusters = append(clusters, wish.cluster.ID)
	}

	results := make([]Submitted, len(wishes))
	return results, s.inTxn(ctx, caller, func(t *txn) (err error) {
		// Before any audit chain, so that two batches cannot deadlock.
		if err := t.LockClusters(ctx, clusters); err != nil {
			return fmt.Errorf("locking the clusters: %w", err)
		}
		for i, wish := range wishes {
			if results[i], err = t.joinOrCreate(ctx, wish); err != nil {
				return inBatch(i, err)
			}
			results[i].RequestView = results[i].shownTo(caller)
		}
		return nil
	})
}

func (s *Service) admitBatch(ctx context.Context, caller auth.Caller, batch NewBatch) ([]admitted, error) {
	source := sourceOf(caller, batch.Claimed)
	switch {
	case !batch.Preview:
		if err := s.requirePerson(ctx, caller, source); err != nil {
			return nil, err
		}
	case source.Type == auth.FromPipeline && !source.Claimed:
		// The runs of a pull request are given the role viewer, so that they can plan and not apply.
		caller.Memberships = auth.Memberships{{Team: caller.Highest().Team, Role: auth.Requester}}
	}
	wishes := make([]admitted, len(batch.Requests))
	for i, asked := range batch.Requests {
		wish, err := s.admit(ctx, caller, asked, source)
		if err != nil {
			return nil, inBatch(i, err)
		}
		if twin := slices.IndexFunc(wishes[:i], wish.sharesEnablementWith); twin >= 0 {
			return nil, input.Errors{{Pointer: validate.PointerInBatch(i), Detail: "is for the same enablement as " + validate.PointerInBatch(twin)}}
		}
		wish.preview = batch.Preview
		wishes[i] = wish
	}
	return wishes, nil
}

func (w admitted) sharesEnablementWith(other admitted) bool {
	return w.Cluster == other.Cluster && w.Kind == other.Kind && w.Name == other.Name
}

// inBatch has an error say which request it is about.
func inBatch(i int, err error) error {
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		refusal.Pointer = validate.PointerInBatch(i)
	} else if faults, faulty := errors.AsType[input.Errors](err); faulty {
		var placed input.Errors
		placed.Merge(validate.PointerInBatch(i), faults)
		return placed
	}
	return err
}

func (t *txn) joinOrCreate(ctx context.Context, wish admitted) (result Submitted, err error) {
	unfinished, err := t.unfinishedOn(ctx, wish.cluster.ID)
	if err != nil {
		return result, err
	}
	var request store.Request
	for _, open := range unfinished {
		if open.Kind == wish.Kind && open.Name == wish.Name {
			request = open
		}
	}
	if result.Joined = wish.joins(request); result.Joined {
		err = t.join(ctx, &request, wish)
	} else if wish.preview, err = t.isOnlyPlanned(ctx, wish, request); err == nil {
		request, err = t.createRequest(ctx, wish, "")
	}
	if err == nil {
		result.RequestView, err = viewRequest(ctx, t.Queries, request)
	}
	return result, err
}

// join counts the caller among those who have asked for a request. If it still awaits approval, theirs no longer counts.
func (t *txn) join(ctx context.Context, request *store.Request, wish admitted) error {
	joiners := lo.Without([]string{t.actor.ID, t.actor.PersonID}, []string{"", request.RequesterID, request.PersonID}...)
	request.Joiners = append(request.Joiners, lo.Without(joiners, request.Joiners...)...)
	request.Makers = append(request.Makers, lo.Without(t.actor.Makers, request.Makers...)...)
	if err := t.lockClusterOf(ctx, request.ID); err != nil {
		return err
	} else if err := t.save(ctx, request); err != nil {
		return err
	}
	if err := t.audit(ctx, "request.joined", requestSubject(*request), wish.withSource(audit.Details{})); err != nil || request.State != store.AwaitingApproval {
		return err
	}
	approvals, err := t.ListApprovals(ctx, request.PlanID)
	if err != nil {
		return fmt.Errorf("reading the approvals: %w", err)
	}
	for _, approval := range approvals {
		approver := auth.Caller{ID: approval.ApproverID, Makers: approval.Makers, HasProvider: t.service.config.SignIn.OIDC != nil}
		if askerBar(*request, approver) == nil {
			continue
		} else if err := t.void(ctx, *request, approval); err != nil {
			return err
		}
	}
	return nil
}

// isOnlyPlanned also holds where a pipeline repeats its file, as it does on every commit. That must not supersede a change
// that someone is asking for elsewhere.
func (t *txn) isOnlyPlanned(ctx context.Context, wish admitted, open store.Request) (bool, error) {
	isAnothers := open.ID != "" && givesWay(open) && (open.RolloutID != "" || !open.Source.IsSamePlace(wish.source))
	if wish.preview || !isAnothers || wish.source.Type != auth.FromPipeline || wish.Action != kind.ActionApply {
		return wish.preview, nil
	}
	enablement, err := t.GetEnablement(ctx, open.EnablementID)
	if err != nil {
		return false, fmt.Errorf("reading the enablement: %w", err)
	}
	return enablement.State == store.EnablementActive && len(differingFields(enablement.Spec, wish.Spec)) == 0, nil
}

// joins is false for one that is blocked, whose cause may have been fixed, for one that is being given up, and for one
// whose unknown person has since been linked, and could still approve it.
func (w admitted) joins(open store.Request) bool {
	givenUp := open.WayBackID != 0 || outranksPause(open.StopIn)
	isNowKnown := open.Source.PersonUnknown && !w.source.PersonUnknown && !isApproved(open.State) &&
		open.Source.Issuer == w.source.Issuer && open.Source.Subject == w.source.Subject && w.source.Subject != ""
	return open.ID != "" && !w.preview && open.State != store.Blocked && !failedUnplanned(open) && !givenUp && !isNowKnown &&
		open.Action == w.Action && open.Adopt == w.Adopt && open.RequesterTeam == w.team && len(differingFields(open.Spec, w.Spec)) == 0
}
