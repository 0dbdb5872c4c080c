package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/store"
)

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// rehashed is a chain as someone who can write to the database would leave it.
func rehashed(events []store.AuditEvent) []store.AuditEvent {
	for i := range events {
		if i > 0 {
			events[i].PreviousHash = events[i-1].Hash
		}
		events[i].Hash = Hash(events[i])
	}
	return events
}

func chainOf(length int64) (events []store.AuditEvent) {
	for n := range length {
		events = append(events, store.AuditEvent{ID: 101 + n, Chain: GlobalChain, Sequence: n + 1, Time: start, Type: "token.created", HashVersion: hashVersion})
	}
	return rehashed(events)
}

// pruned has lost its first four events, as its last declares.
func pruned(events []store.AuditEvent, after time.Duration) []store.AuditEvent {
	const through = 4
	last := &events[len(events)-1]
	last.Type, last.Time, last.Details = prunedType, start.Add(after), store.StringMap{"through_sequence": fmt.Sprint(through), "through_hash": events[through-1].Hash}
	return rehashed(events)[through:]
}

func TestVerifierNamesTheFirstFault(t *testing.T) {
	type events = []store.AuditEvent
	whole := chainOf(8)
	saved := []Head{{GlobalChain, 2, whole[1].Hash, start}, {GlobalChain, 6, whole[5].Hash, start}}
	for want, tamper := range map[string]func(events) events{
		"":                                       func(e events) events { return pruned(e, 2*LeastRetention) },
		"event 103 (number 3) has been changed":  func(e events) events { e[2].ActorName, e[4].ActorName = "x", "x"; return e },
		"number 3 has been replaced":             func(e events) events { e[2].ActorName = "x"; e[2].Hash = Hash(e[2]); return e },
		"among numbers 3 to 6":                   func(e events) events { e[3].ActorName = "x"; return rehashed(e) },
		"number 4 was removed, before event 105": func(e events) events { e[6].ActorName = "x"; return slices.Delete(e, 3, 4) },
		"numbers 1 to 3 were removed":            func(e events) events { return e[3:] },
		"number 5 was removed":                   func(e events) events { return pruned(e, 2*LeastRetention)[1:] },
		"numbers 5 to 6 were removed from its":   func(e events) events { return e[:4] },
		"numbers 1 to 2 were removed from its":   func(events) events { return nil },
		"pruned before they were 30 days old":    func(e events) events { return pruned(e, time.Hour) },
		"a later date than it can have":          func(e events) events { return pruned(e, time.Since(start)+LeastRetention) },
		"(number 8) is repeated":                 func(e events) events { return append(e, e[7]) },
		"needs a newer fitout":                   func(e events) events { e[0].HashVersion++; return e },
	} {
		verifier := NewVerifier(saved...)
		tampered := tamper(chainOf(8))
		for _, event := range tampered {
			verifier.Follow(event)
		}
		if _, err := verifier.Finish(len(tampered)); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFileThatIsNoExportIsRefused(t *testing.T) {
	const event = `{"chain": "global", "hash": "abc"}`
	for content, want := range map[string]string{
		"":                        "it has no events",
		"[]":                      "it has no events",
		"id,time,type\n":          "a CSV export cannot be verified",
		"[" + event:               "cut short",
		event + "\n" + event[:12]: "cut short in entry 2",
		event + `{"heads": []}`:   "entry 2 is not of Fitout's events",
		"[" + event + "][]":       "something else follows",
	} {
		if err := ReadExport(strings.NewReader(content), func(api.AuditEvent) {}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
	}
}

func TestAnEventThatWasReadAndNotCheckedFailsTheWhole(t *testing.T) {
	verifier, events := NewVerifier(), chainOf(8)
	for _, event := range events[:5] {
		verifier.Follow(event)
	}
	if whole, err := verifier.Finish(len(events)); whole != nil || !strings.Contains(fmt.Sprint(err), "8 events were read, and 5 were checked") {
		t.Errorf("got %v and %v", whole, err)
	}
}
