package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/store"
)

// ReadExport visits the events of a file of JSON Lines, or of one JSON array.
func ReadExport(file io.Reader, visit func(api.AuditEvent)) error {
	return eachValue(file, "events", func(event api.AuditEvent) bool {
		if event.Chain == "" || event.Hash == "" {
			return false
		}
		visit(event)
		return true
	})
}

// ReadHeads reads any number of sets of heads, each by itself or inside the webhook's event.
func ReadHeads(file io.Reader) (heads []Head, err error) {
	type headsOrEvent struct {
		api.AuditHeads
		Data api.EventData `json:"data"`
	}
	err = eachValue(file, "heads", func(value headsOrEvent) bool {
		if value.Data.Audit != nil {
			value.AuditHeads = *value.Data.Audit
		}
		for _, head := range value.Heads {
			if head.Chain == "" || head.Sequence < 1 || head.Hash == "" {
				return false
			}
			heads = append(heads, Head{Chain: head.Chain, Sequence: head.Sequence, Hash: head.Hash, At: value.Time})
		}
		return len(value.Heads) > 0
	})
	return heads, err
}

// eachValue streams, since an export may not fit in memory. take is false for a value that is not one of what is wanted.
func eachValue[Value any](file io.Reader, wanted string, take func(Value) bool) error {
	// PowerShell's > writes UTF-16.
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	start, _ := text.Peek(64) // A shorter file gives what it has.
	start = bytes.TrimSpace(start)
	decoder, isArray := json.NewDecoder(text), bytes.HasPrefix(start, []byte("["))
	switch {
	case isArray:
		_, _ = decoder.Token() // It is the bracket.
	case len(start) > 0 && start[0] != '{':
		return errors.New("it is not JSON; a CSV export cannot be verified, since its cells are altered for spreadsheets")
	}
	count := 0
	for ; decoder.More(); count++ {
		var value Value
		if err := decoder.Decode(&value); errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("it is cut short in entry %d", count+1)
		} else if err != nil {
			return fmt.Errorf("entry %d: %w", count+1, err)
		} else if !take(value) {
			return fmt.Errorf("entry %d is not of Fitout's %s", count+1, wanted)
		}
	}
	if isArray {
		if _, err := decoder.Token(); err != nil {
			return fmt.Errorf("it is cut short after entry %d", count)
		}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("something else follows entry %d", count)
	} else if count == 0 {
		return fmt.Errorf("it has no %s", wanted)
	}
	return nil
}

// Stored is an event of an export as the database had it, which is what its hash covers.
func Stored(event api.AuditEvent) store.AuditEvent {
	return store.AuditEvent{
		ID: event.ID, Chain: event.Chain, Sequence: event.Sequence, Time: event.Time, Type: event.Type, ActorID: event.Actor.ID, ActorName: event.Actor.Name,
		TokenID: lo.FromPtr(event.TokenID), Team: lo.FromPtr(event.Team), ClusterID: lo.FromPtr(event.ClusterID), RequestID: lo.FromPtr(event.RequestID),
		Details: event.Details, HashVersion: int32(event.HashVersion), PreviousHash: event.PreviousHash, Hash: event.Hash,
	}
}
