package workflow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

// Evidence is all that is on record of a request, as of one moment.
type Evidence struct {
	RequestView
	// Plans has the request as it was with each of its plans, the oldest first. A rollback is part of its plan.
	Plans  []RequestView
	Events []store.AuditEvent
}

// GetEvidence is for anyone who can read the request.
func (s *Service) GetEvidence(ctx context.Context, caller auth.Caller, id string) (evidence Evidence, err error) {
	if _, err := s.openRequest(ctx, caller, id, "read the evidence of", auth.Viewer); err != nil {
		return evidence, err
	}
	err = pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		evidence, err = readEvidence(ctx, store.New(tx), id)
		return err
	})
	evidence.RequestView = evidence.shownTo(caller)
	for i, then := range evidence.Plans {
		evidence.Plans[i] = then.shownTo(caller)
	}
	return evidence, err
}

func readEvidence(ctx context.Context, q *store.Queries, id string) (evidence Evidence, err error) {
	request, err := q.GetRequest(ctx, id)
	if err != nil {
		return evidence, lookupError("request "+id, err)
	}
	if evidence.RequestView, err = viewRequest(ctx, q, request); err != nil {
		return evidence, err
	}
	if evidence.Events, err = q.ListRequestEvents(ctx, id); err != nil {
		return evidence, fmt.Errorf("reading the request's events: %w", err)
	}
	plans, err := q.ListPlans(ctx, id)
	if err != nil {
		return evidence, fmt.Errorf("reading the request's plans: %w", err)
	}
	for _, stored := range plans {
		if stored.Body.IsRollback {
			// It is that of the last plan with its digest that has run, whatever has been planned since.
			for i, forward := range slices.Backward(evidence.Plans) {
				if forward.Plan.Digest == stored.Digest && (len(forward.Steps) > 0 || len(forward.Approvals) > 0) {
					request.PlanID, request.WayBackID = forward.PlanID, stored.ID
					if evidence.Plans[i], err = viewRequest(ctx, q, request); err != nil {
						return evidence, err
					}
					break
				}
			}
			continue
		}
		request.PlanID, request.WayBackID = stored.ID, 0
		then, err := viewRequest(ctx, q, request)
		if err != nil {
			return evidence, err
		}
		evidence.Plans = append(evidence.Plans, then)
	}
	return evidence, nil
}

// ListChainEvents misses none while others are being added, as a list by id can: ids are given out before their events commit.
func (s *Service) ListChainEvents(ctx context.Context, caller auth.Caller, chain string, paging Paging) (Page[store.AuditEvent], error) {
	return listPage(paging, chain, func(event store.AuditEvent) int64 { return event.Sequence }, func(after int64, limit int32) ([]store.AuditEvent, error) {
		return s.queries.ListChainEvents(ctx, store.ListChainEventsParams{Chain: chain, After: after, Teams: visibleTeams(caller), RowLimit: limit})
	})
}

// AuditHeads gives the last event of each chain that the caller can read.
func (s *Service) AuditHeads(ctx context.Context, caller auth.Caller) (api.AuditHeads, error) {
	return readHeads(ctx, s.queries, func(team string) bool { return caller.SeesAll() || caller.Within([]string{team}, auth.Viewer) })
}

func readHeads(ctx context.Context, q *store.Queries, shows func(team string) bool) (api.AuditHeads, error) {
	heads := api.AuditHeads{Time: time.Now().UTC(), Heads: []api.ChainHead{}}
	rows, err := q.ListChainHeads(ctx)
	if err != nil {
		return heads, fmt.Errorf("reading the chains' heads: %w", err)
	}
	for _, row := range rows {
		if shows(row.Team) {
			heads.Heads = append(heads.Heads, api.ChainHead{Chain: row.Chain, Sequence: row.Sequence, Hash: row.Hash})
		}
	}
	return heads, nil
}

// sendHeads has no audience, so it reaches only the webhooks that are for every team and environment.
func (t *txn) sendHeads(ctx context.Context) error {
	return t.publish(ctx, api.EventTypeAuditHeads, audience{}, func(data *api.EventData) error {
		heads, err := readHeads(ctx, t.Queries, func(string) bool { return true })
		data.Audit = &heads
		return err
	})
}
