package request

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// noticedStates are the ends that come about without the requester's doing, and that leave them nothing else to see.
var noticedStates = []store.State{store.Rejected, store.Expired, store.Superseded}

// maxNotices is the size of the largest rollout, so that one can be dismissed whole.
const maxNotices = 1000

// updateNotices leaves one for each who has asked for a request that has just ended so, and takes back those of one that goes on after all.
func (tx *Tx) updateNotices(ctx context.Context, request store.Request, from store.State) (err error) {
	if slices.Contains(noticedStates, request.State) {
		err = tx.CreateNotices(ctx, request.ID, lo.Compact(append([]string{request.RequesterID, request.PersonID}, request.Joiners...)))
	} else if slices.Contains(noticedStates, from) {
		err = tx.DeleteNotices(ctx, request.ID)
	}
	if err != nil {
		return fmt.Errorf("updating the requesters' notices: %w", err)
	}
	return nil
}

// Notices lists the caller's requests that were rejected, have expired or are superseded, until they dismiss them. The latest comes first.
func (s *Service) Notices(ctx context.Context, caller auth.Caller) ([]View, error) {
	rows, err := s.db.Queries.ListNoticedRequests(ctx, caller.ID, maxNotices)
	if err != nil {
		return nil, fmt.Errorf("listing the notices: %w", err)
	}
	return lo.FilterMap(rows, func(row store.Request, _ int) (View, bool) {
		return s.view(caller, snapshot{Request: row}), state.RequestObject(row).IsVisibleTo(caller)
	}), nil
}

// Dismiss takes requests off the caller's own Notices. That changes no request, and so is not audited.
func (s *Service) Dismiss(ctx context.Context, caller auth.Caller, ids []string) error {
	if err := s.db.Update(ctx, caller, func(tx *state.Tx) error { return tx.DismissNotices(ctx, caller.ID, ids) }); err != nil {
		return fmt.Errorf("dismissing the notices: %w", err)
	}
	return nil
}

// Successor is the request that has superseded one. It is nil if there is none that the caller sees, as where that is another team's.
func (s *Service) Successor(ctx context.Context, caller auth.Caller, superseded View) (*View, error) {
	if superseded.SuccessorID == "" {
		return nil, nil
	}
	row, err := s.db.Queries.GetRequest(ctx, superseded.SuccessorID)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && !state.RequestObject(row).IsVisibleTo(caller) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the newer request: %w", err)
	}
	return new(s.view(caller, snapshot{Request: row})), nil
}
