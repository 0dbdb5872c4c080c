package cli

import (
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// progressLog prints each change of a request or a rollout once.
type progressLog struct {
	to *printer
	// several has each step's line name its request.
	several bool
	// printed holds the last line of each request and step.
	printed            map[string]string
	began, lastPrinted time.Time
}

func newProgressLog(to *printer) *progressLog {
	return &progressLog{to: to, printed: map[string]string{}, began: time.Now()}
}

var statusStyles = map[api.StepStatus]textStyle{api.StepStatusDone: green, api.StepStatusWaiting: yellow, api.StepStatusFailed: red}

func (l *progressLog) request(request api.Request) {
	state := func() { l.printIfChanged(request.ID, bold, "", stateAndLink(request)) }
	if hasEnded(request) {
		defer state()
	} else {
		state()
	}
	if request.Plan == nil {
		return
	}
	var label string
	if l.several {
		label = request.ID + " "
	}
	l.steps(label, changingSteps(request.Plan.Steps))
	l.steps(label+"rollback ", request.Plan.WayBack)
}

func stateAndLink(request api.Request) string {
	if request.State == api.RequestStateAwaitingApproval {
		return describeState(request) + " An approver can read it at " + request.URL
	}
	return describeState(request)
}

func (l *progressLog) steps(label string, steps []api.Step) {
	for i, step := range steps {
		if hasBegun(step) {
			status := *step.Status
			text := fmt.Sprintf("%-7s  %s %s (%s)", status, step.Action, step.ID, step.Purpose)
			if step.Drain != nil {
				text += ", " + drainSummary(*step.Drain)
			}
			if step.StatusDetail != nil {
				text += ": " + *step.StatusDetail
			}
			l.printIfChanged(label+step.ID, statusStyles[status], fmt.Sprintf("  %s%2d/%d  ", label, i+1, len(steps)), text)
		}
	}
}

// heartbeat prints a line after a silence, which a reader of the log, and some runners, would take for a job that hangs.
func (l *progressLog) heartbeat(silence time.Duration, requests []api.Request, awaits func(api.Request) bool) {
	if silence <= 0 || time.Since(l.lastPrinted) < silence {
		return
	}
	if open := lo.Filter(requests, func(item api.Request, _ int) bool { return awaits(item) }); len(open) > 0 {
		l.line(faint, fmt.Sprintf("Still waiting for %s, after %s. %s",
			english.Count(len(open), "request"), time.Since(l.began).Round(time.Second), stateAndLink(open[0])))
	}
}

func (l *progressLog) printIfChanged(id string, style textStyle, prefix, text string) {
	if l.printed[id] != text {
		l.printed[id] = text
		l.line(style, prefix+text)
	}
}

func (l *progressLog) line(style textStyle, text string) {
	l.lastPrinted = time.Now()
	l.to.line(0, style, "%s  %s", l.lastPrinted.Format(time.TimeOnly), text)
}
