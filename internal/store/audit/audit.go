// Package audit appends to the hash-chained history.
package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

const (
	// GlobalChain has the events that are about no cluster.
	GlobalChain = "global"
	hashVersion = 1
)

// Subject is what an event is about. Its team may read the event, and its cluster picks the chain.
type Subject struct {
	Team      string
	ClusterID string
	RequestID string
}

// Details are an event's own facts. Empty ones are left out. They never hold a secret.
type Details map[string]string

// Event is one entry of the history. docs/reference/audit.md describes its fields.
type Event struct {
	ID                          int64
	Chain                       string
	Sequence                    int64
	Time                        time.Time
	Type                        string
	ActorID, ActorName, TokenID string
	Team, ClusterID, RequestID  string
	Details                     map[string]string
	HashVersion                 int32
	PreviousHash, Hash          string
	// ClusterName is for people, and no part of the hash. Only lists have it.
	ClusterName string
}

// Events converts stored rows, and passes on the error of reading them.
func Events(rows []store.AuditEvent, err error) ([]Event, error) {
	return lo.Map(rows, func(row store.AuditEvent, _ int) Event {
		return Event{
			ID: row.ID, Chain: row.Chain, Sequence: row.Sequence, Time: row.Time, Type: row.Type,
			ActorID: row.ActorID, ActorName: row.ActorName, TokenID: row.TokenID, Team: row.Team, ClusterID: row.ClusterID, RequestID: row.RequestID,
			Details: row.Details, HashVersion: row.HashVersion, PreviousHash: row.PreviousHash, Hash: row.Hash,
		}
	}), err
}

// Append adds an event to its chain, in the caller's transaction. It locks the chain until that ends,
// so a transaction should keep to one chain, and take its other locks first.
func Append(ctx context.Context, q *store.Queries, actor auth.Caller, eventType string, subject Subject, details Details) error {
	event := store.AuditEvent{
		Chain: cmp.Or(subject.ClusterID, GlobalChain), Type: eventType, ActorID: actor.ID, ActorName: actor.Name, TokenID: actor.TokenID,
		Team: subject.Team, ClusterID: subject.ClusterID, RequestID: subject.RequestID, Details: store.StringMap{}, HashVersion: hashVersion,
	}
	for key, value := range details {
		if value != "" {
			event.Details[key] = Storable(value)
		}
	}
	if source := actor.Source; source != nil && cmp.Or(actor.PersonName, source.TriggeredBy) != "" {
		event.Details["on_behalf_of"] = Storable(cmp.Or(actor.PersonName, source.TriggeredBy))
	}
	now, err := q.LockChain(ctx, event.Chain)
	if err != nil {
		return fmt.Errorf("locking the audit chain: %w", err)
	}
	head, err := q.GetChainHead(ctx, event.Chain)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("reading the audit chain: %w", err)
	}
	event.Sequence, event.PreviousHash, event.Time = head.Sequence+1, head.Hash, now
	if err := q.AppendAuditEvent(ctx, store.AppendAuditEventParams{
		Chain: event.Chain, Sequence: event.Sequence, Time: event.Time, Type: event.Type, ActorID: event.ActorID, ActorName: event.ActorName,
		TokenID: event.TokenID, Team: event.Team, ClusterID: event.ClusterID, RequestID: event.RequestID, Details: event.Details,
		HashVersion: event.HashVersion, PreviousHash: event.PreviousHash, Hash: Hash(event),
	}); err != nil {
		return fmt.Errorf("appending the audit event %s: %w", eventType, err)
	}
	return nil
}

// Hash is version 1 of an event's hash, as docs/reference/audit.md defines it. Stored chains depend on it: a change needs a new version.
func Hash(event store.AuditEvent) string {
	fields := []string{
		strconv.Itoa(int(event.HashVersion)), event.Chain, strconv.FormatInt(event.Sequence, 10), event.PreviousHash,
		strconv.FormatInt(event.Time.UnixMicro(), 10), event.Type, event.ActorID, event.ActorName, event.TokenID,
		event.Team, event.ClusterID, event.RequestID,
	}
	for _, key := range slices.Sorted(maps.Keys(event.Details)) {
		fields = append(fields, key, event.Details[key])
	}
	var text []byte
	for _, field := range fields {
		text = fmt.Appendf(text, "%d:%s,", len(field), field)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Storable replaces what PostgreSQL cannot hold in text that came from another system.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
}
