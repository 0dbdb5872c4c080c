package config

import (
	"time"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Schedule says how often things recur. 0 is never.
type Schedule struct {
	Drift, Assessment, AuditHeads time.Duration
}

// Retention says how long things are kept. 0 is for ever.
type Retention struct {
	Audit, Requests time.Duration
}

type scheduleSection struct {
	Drift      string `json:"drift"`
	Assessment string `json:"assessment"`
	AuditHeads string `json:"audit_heads"`
}

func (s scheduleSection) read(errs *input.Errors, into *Schedule) {
	readDurationOr("never", errs, "/schedule/drift", s.Drift, &into.Drift)
	readDurationOr("never", errs, "/schedule/assessment", s.Assessment, &into.Assessment)
	readDurationOr("never", errs, "/schedule/audit_heads", s.AuditHeads, &into.AuditHeads)
}

type retentionSection struct {
	Audit    string `json:"audit"`
	Requests string `json:"requests"`
}

func (s retentionSection) read(errs *input.Errors) (retention Retention) {
	readDurationOr("forever", errs, "/retention/audit", s.Audit, &retention.Audit)
	readDurationOr("forever", errs, "/retention/requests", s.Requests, &retention.Requests)
	if retention.Audit > 0 && retention.Audit < audit.LeastRetention {
		errs.Add("/retention/audit", "must be 30d or more")
	}
	if retention.Audit > 0 && (retention.Requests == 0 || retention.Requests > retention.Audit) {
		errs.Add("/retention/requests", "must be set, and no longer than retention.audit, or requests would outlast their evidence")
	}
	return retention
}

// readDurationOr also takes a word, which it reads as 0.
func readDurationOr(word string, errs *input.Errors, pointer, text string, into *time.Duration) {
	switch duration, err := input.ParseDuration(text); {
	case text == "":
	case text == word || err == nil:
		*into = duration
	default:
		errs.Add(pointer, "%v, or %s", err, word)
	}
}
