package cli

import (
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// reporter says each thing once.
type reporter struct {
	to *printer
	// several has each step's line name its request.
	several bool
	// said holds the last news of each request and step.
	said            map[string]string
	began, lastSaid time.Time
}

func newReporter(to *printer) *reporter {
	return &reporter{to: to, said: map[string]string{}, began: time.Now()}
}

var statusStyles = map[api.StepStatus]style{api.StepStatusDone: green, api.StepStatusWaiting: yellow, api.StepStatusFailed: red}

func (r *reporter) news(request api.Request) {
	state := func() { r.say(request.ID, bold, "", stateAndLink(request)) }
	if hasEnded(request) {
		defer state()
	} else {
		state()
	}
	if request.Plan == nil {
		return
	}
	var label string
	if r.several {
		label = request.ID + " "
	}
	r.steps(label, changingSteps(request.Plan.Steps))
	r.steps(label+"back ", request.Plan.WayBack)
}

func stateAndLink(request api.Request) string {
	if request.State == api.RequestStateAwaitingApproval {
		return stateSentence(request) + " An approver can read it at " + request.URL
	}
	return stateSentence(request)
}

func (r *reporter) steps(label string, steps []api.Step) {
	for i, step := range steps {
		if status := lo.FromPtr(step.Status); status != "" && status != api.StepStatusPending {
			text := fmt.Sprintf("%-7s  %s %s (%s)", status, step.Action, step.ID, step.Purpose)
			if step.Drain != nil {
				text += ", " + drainSummary(*step.Drain)
			}
			if step.StatusDetail != nil {
				text += ": " + *step.StatusDetail
			}
			r.say(label+step.ID, statusStyles[status], fmt.Sprintf("  %s%2d/%d  ", label, i+1, len(steps)), text)
		}
	}
}

// beat breaks a silence, which a reader of the log, and some runners, would take for a job that hangs.
func (r *reporter) beat(silence time.Duration, requests []api.Request, awaits func(api.Request) bool) {
	if silence <= 0 || time.Since(r.lastSaid) < silence {
		return
	}
	if open := lo.Filter(requests, func(item api.Request, _ int) bool { return awaits(item) }); len(open) > 0 {
		r.line(faint, fmt.Sprintf("Still waiting for %s, after %s. %s", english.Count(len(open), "request"), time.Since(r.began).Round(time.Second), stateAndLink(open[0])))
	}
}

func (r *reporter) say(id string, look style, prefix, text string) {
	if r.said[id] != text {
		r.said[id] = text
		r.line(look, prefix+text)
	}
}

func (r *reporter) line(look style, text string) {
	r.lastSaid = time.Now()
	r.to.line(0, look, "%s  %s", r.lastSaid.Format(time.TimeOnly), text)
}
