// Package history reads the audit history, publishes the heads of its chains, and deletes what has outlived its time.
package history

import (
	"context"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Service shows each team its own events.
type Service struct {
	db        *state.DB
	targets   *targets.Service
	eventData func(Heads) api.EventData
}

// New takes the conversion of heads for webhooks.
func New(db *state.DB, targets *targets.Service, eventData func(Heads) api.EventData) *Service {
	return &Service{db: db, targets: targets, eventData: eventData}
}

// Heads are the last events of some chains, at one time.
type Heads struct {
	Time   time.Time
	Chains []audit.Head
}

// Heads gives that of each chain that the caller can read.
func (s *Service) Heads(ctx context.Context, caller auth.Caller) (Heads, error) {
	return readHeads(ctx, s.db.Queries, func(team string) bool { return state.TeamObject(team).IsVisibleTo(caller) })
}

// PublishHeadsIfDue sends every head to the webhooks that are for every team and environment.
func (s *Service) PublishHeadsIfDue(ctx context.Context) error {
	return s.db.Update(ctx, auth.System, func(tx *state.Tx) error {
		if due, err := tx.IsDue(ctx, "audit_heads", tx.Config.Schedule.AuditHeads); err != nil || !due {
			return err
		}
		return tx.Publish(ctx, api.EventTypeAuditHeads, state.Audience{}, func() (api.EventData, error) {
			heads, err := readHeads(ctx, tx.Queries, func(string) bool { return true })
			return s.eventData(heads), err
		})
	})
}

func readHeads(ctx context.Context, q *store.Queries, shows func(team string) bool) (Heads, error) {
	heads := Heads{Time: time.Now().UTC()}
	rows, err := q.ListChainHeads(ctx)
	if err != nil {
		return heads, fmt.Errorf("reading the chains' heads: %w", err)
	}
	for _, row := range rows {
		if shows(row.Team) {
			heads.Chains = append(heads.Chains, audit.Head{Chain: row.Chain, Sequence: row.Sequence, Hash: row.Hash})
		}
	}
	return heads, nil
}
