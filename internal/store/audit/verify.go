package audit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/fitout-eks/fitout/internal/store"
)

// Head is the last event of a chain at some time.
type Head struct {
	Chain    string `json:"chain"`
	Sequence int64  `json:"sequence"`
	Hash     string `json:"hash"`
	// At is when it was seen to be the last, if that is known.
	At time.Time `json:"-"`
}

// Verifier checks chains, event by event, and against heads that were saved earlier.
type Verifier struct{ chains map[string]*chain }

type chain struct {
	name  string
	head  Head
	saved []Head
	// gaps are faults unless a later event declares them.
	gaps     []gap
	prunings []pruning
	// vouched is the last sequence at which a saved head has matched.
	vouched int64
	// followed counts its events.
	followed int
	fault    error
}

// gap is the events after one sequence, up to and including another.
type gap struct {
	after, through int64
	hash           string
	nextID         int64
}

// NewVerifier starts every chain from nothing.
func NewVerifier(saved ...Head) *Verifier {
	v := &Verifier{chains: map[string]*chain{}}
	for _, head := range saved {
		c := v.chain(head.Chain)
		c.saved = append(c.saved, head)
	}
	return v
}

func (v *Verifier) chain(name string) *chain {
	if v.chains[name] == nil {
		v.chains[name] = &chain{name: name}
	}
	return v.chains[name]
}

// Follow takes the next event. Those of one chain must come in order.
func (v *Verifier) Follow(event store.AuditEvent) {
	c := v.chain(event.Chain)
	c.followed++
	if c.fault == nil {
		c.fault = c.follow(event)
	}
	// Also past a fault, so that an honest gap before it is not blamed.
	if declared, is := pruningOf(event); is {
		c.prunings = append(c.prunings, declared)
	}
}

func (c *chain) follow(event store.AuditEvent) error {
	switch {
	case event.HashVersion != hashVersion:
		return fmt.Errorf("%s has a hash of version %d, which needs a newer fitout", describe(event), event.HashVersion)
	case event.Hash != Hash(event):
		return fmt.Errorf("%s has been changed", describe(event))
	case event.Sequence <= c.head.Sequence:
		return fmt.Errorf("%s is repeated, or out of order", describe(event))
	case event.Sequence > c.head.Sequence+1:
		c.gaps = append(c.gaps, gap{after: c.head.Sequence, through: event.Sequence - 1, hash: event.PreviousHash, nextID: event.ID})
		c.head = Head{Sequence: event.Sequence - 1, Hash: event.PreviousHash}
		if err := c.checkSaved(); err != nil {
			return err
		}
	case event.PreviousHash != c.head.Hash:
		return fmt.Errorf("number %d has been replaced, since %s does not follow from it", c.head.Sequence, describe(event))
	}
	c.head = Head{Chain: c.name, Sequence: event.Sequence, Hash: event.Hash}
	return c.checkSaved()
}

func (c *chain) checkSaved() error {
	for _, saved := range c.saved {
		if saved.Sequence == c.head.Sequence && saved.Hash != c.head.Hash {
			return fmt.Errorf("it has been rewritten from some event among %s, since the last of those is not the saved head", numbers(c.vouched, saved.Sequence))
		} else if saved.Sequence == c.head.Sequence {
			c.vouched = saved.Sequence
		}
	}
	return nil
}

// Result is what is known of a chain that is whole.
type Result struct {
	Head
	// PrunedThrough is the last sequence that retention has deleted.
	PrunedThrough int64 `json:"pruned_through"`
	// Vouched is the last at which a saved head matched.
	Vouched int64 `json:"saved_through"`
}

// Finish gives the chains that are whole, and an error that names the first fault of each other one.
// It takes the number of events that the caller has read, and fails unless the chains account for them all.
func (v *Verifier) Finish(read int) (whole []Result, err error) {
	var faults []error
	var followed int
	for _, name := range slices.Sorted(maps.Keys(v.chains)) {
		c := v.chains[name]
		followed += c.followed
		if fault := c.firstError(); fault != nil {
			faults = append(faults, fmt.Errorf("the chain %s is broken: %w", name, fault))
		} else {
			whole = append(whole, Result{Head: c.head, PrunedThrough: c.prunedThrough(c.head.Sequence), Vouched: c.vouched})
		}
	}
	if followed != read {
		return nil, fmt.Errorf("%d events were read, and %d were checked; please report this", read, followed)
	}
	return whole, errors.Join(faults...)
}

func (c *chain) firstError() error {
	for _, missing := range c.gaps {
		if !slices.ContainsFunc(c.prunings, func(p pruning) bool { return p.through == missing.through && p.hash == missing.hash }) {
			after := max(missing.after, c.prunedThrough(missing.through-1))
			return fmt.Errorf("%s removed, before event %d", numbersWere(after, missing.through), missing.nextID)
		}
	}
	if c.fault != nil {
		return c.fault
	}
	for _, saved := range c.saved {
		if saved.Sequence > c.head.Sequence {
			return fmt.Errorf("%s removed from its end, since a saved head has them", numbersWere(c.head.Sequence, saved.Sequence))
		}
	}
	for _, declared := range c.prunings {
		if err := c.checkAge(declared); err != nil {
			return err
		}
	}
	return nil
}

const clockMargin = time.Hour

// checkAge keeps a forged pruning from hiding recent events. Whatever follows a saved head is younger than it, and a pruning
// was made no later than now, or than any head that has it, whatever date it bears.
func (c *chain) checkAge(declared pruning) error {
	madeBy := time.Now()
	for _, saved := range c.saved {
		if saved.Sequence >= declared.sequence && !saved.At.IsZero() && saved.At.Before(madeBy) {
			madeBy = saved.At
		}
	}
	if declared.at.After(madeBy.Add(clockMargin)) {
		return fmt.Errorf("the pruning that is number %d bears a later date than it can have", declared.sequence)
	}
	for _, saved := range c.saved {
		if declared.through > saved.Sequence && declared.at.Sub(saved.At) < LeastRetention-clockMargin {
			return fmt.Errorf("%s pruned before they were 30 days old", numbersWere(saved.Sequence, declared.through))
		}
	}
	return nil
}

// prunedThrough is the furthest that any pruning goes, up to a limit.
func (c *chain) prunedThrough(limit int64) (through int64) {
	for _, declared := range c.prunings {
		if declared.through <= limit {
			through = max(through, declared.through)
		}
	}
	return through
}

func describe(event store.AuditEvent) string {
	return fmt.Sprintf("event %d (number %d)", event.ID, event.Sequence)
}

func numbers(after, through int64) string {
	if through == after+1 {
		return "number " + strconv.FormatInt(through, 10)
	}
	return fmt.Sprintf("numbers %d to %d", after+1, through)
}

func numbersWere(after, through int64) string {
	if through == after+1 {
		return numbers(after, through) + " was"
	}
	return numbers(after, through) + " were"
}
