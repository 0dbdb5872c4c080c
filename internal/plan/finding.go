package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Severity says what a finding means for the request.
type Severity string

// The severities, the most severe first.
const (
	SeverityBlocker Severity = "blocker"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// Finding is the result of a check.
type Finding struct {
	// Code is stable: users branch on it. Each has a row in docs/reference/findings.md.
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Object   string   `json:"object,omitempty"`
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy,omitempty"`
	// Detail may quote free-form text, which a message never does: that goes into the history and to webhooks.
	Detail string `json:"detail,omitempty"`
	// Effects are those of the plan's effects that it reports.
	Effects Effects `json:"effects,omitempty"`
	// Transient marks a warning of what comes and goes on a busy cluster, and which the run handles. A new one does not stop its start.
	Transient bool `json:"-"`
	// ChangesOutputs marks a finding of a change that may take no step, since only the outputs name what changes.
	ChangesOutputs bool `json:"-"`
	// Skipped names the check that could not run, if that is what it reports.
	Skipped string `json:"skipped,omitempty"`
}

// Blocker reports something that would fail or do harm.
func Blocker(code, object, format string, args ...any) Finding {
	return Finding{Code: code, Severity: SeverityBlocker, Object: object, Message: fmt.Sprintf(format, args...)}
}

// Warning reports something that works only if something else is done.
func Warning(code, object, format string, args ...any) Finding {
	return Finding{Code: code, Severity: SeverityWarning, Object: object, Message: fmt.Sprintf(format, args...)}
}

// Info reports something worth knowing.
func Info(code, object, format string, args ...any) Finding {
	return Finding{Code: code, Severity: SeverityInfo, Object: object, Message: fmt.Sprintf(format, args...)}
}

// WithRemedy adds what to do about the finding.
func (f Finding) WithRemedy(format string, args ...any) Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// WithDetail adds text that may quote a chart's values, or the like.
func (f Finding) WithDetail(detail string) Finding {
	f.Detail = detail
	return f
}

// WithEffects adds effects of the plan that the finding reports.
func (f Finding) WithEffects(effects ...Effect) Finding {
	f.Effects = f.Effects.With(effects...)
	return f
}

// TransientIf sets Transient.
func (f Finding) TransientIf(transient bool) Finding {
	f.Transient = transient
	return f
}

// Equal tells whether two findings say the same.
func (f Finding) Equal(other Finding) bool { return reflect.DeepEqual(f, other) }

// FirstBlocker finds a finding that stops the request.
func FirstBlocker(findings []Finding) (Finding, bool) {
	for _, finding := range findings {
		if finding.Severity == SeverityBlocker {
			return finding, true
		}
	}
	return Finding{}, false
}

// sortFindings puts the most severe first, and drops repeats.
func sortFindings(findings []Finding) []Finding {
	order := []Severity{SeverityBlocker, SeverityWarning, SeverityInfo}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity)),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Message, b.Message),
		)
	})
	return slices.CompactFunc(findings, Finding.Equal)
}
