package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

// LeastRetention is the age below which the database's trigger lets no event go.
const LeastRetention = 30 * 24 * time.Hour

const (
	prunedType = "audit.pruned"
	pruneBatch = 5000
)

// pruning is an event's declaration that the start of its chain has been deleted.
type pruning struct {
	through int64
	hash    string
	// sequence and at are the declaring event's.
	sequence int64
	at       time.Time
}

func pruningOf(event store.AuditEvent) (pruning, bool) {
	through, err := strconv.ParseInt(event.Details["through_sequence"], 10, 64)
	return pruning{through, event.Details["through_hash"], event.Sequence, event.Time}, event.Type == prunedType && err == nil && through < event.Sequence
}

// Prune deletes the oldest events of a chain from before a time, in the caller's transaction, and declares that in the chain.
// It tells whether there may be more. It deletes nothing that fails to verify, since that is evidence.
func Prune(ctx context.Context, q *store.Queries, chainName string, before time.Time) (more bool, err error) {
	events, err := q.ListOldestAuditEvents(ctx, chainName, 1)
	if err == nil && len(events) > 0 && events[0].Time.Before(before) {
		if _, err = q.LockChain(ctx, chainName); err == nil {
			events, err = q.ListOldestAuditEvents(ctx, chainName, pruneBatch)
		}
	}
	if err != nil {
		return false, fmt.Errorf("reading the oldest events: %w", err)
	}
	if young := slices.IndexFunc(events, func(event store.AuditEvent) bool { return !event.Time.Before(before) }); young >= 0 {
		events = events[:young]
	}
	if len(events) == 0 {
		return false, nil
	}
	if err := verifyOldest(ctx, q, events); err != nil {
		return false, err
	}

	last := events[len(events)-1]
	if err := Append(ctx, q, auth.System, prunedType, Subject{Team: last.Team, ClusterID: last.ClusterID}, Details{
		"through_sequence": strconv.FormatInt(last.Sequence, 10), "through_hash": last.Hash, "through_time": last.Time.UTC().Format(time.RFC3339),
	}); err != nil {
		return false, err
	}
	if err := q.DeleteAuditEvents(ctx, chainName, last.Sequence); err != nil {
		return false, fmt.Errorf("deleting the oldest events: %w", err)
	}
	return len(events) == pruneBatch, nil
}

func verifyOldest(ctx context.Context, q *store.Queries, events []store.AuditEvent) error {
	verifier, chainName := NewVerifier(), events[0].Chain
	earlier, err := q.GetLastPruning(ctx, chainName)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("reading the last pruning: %w", err)
	}
	if declared, is := pruningOf(earlier); is {
		verifier.chain(chainName).prunings = []pruning{declared}
	}
	for _, event := range events {
		verifier.Follow(event)
	}
	_, err = verifier.Finish(len(events))
	return err
}
