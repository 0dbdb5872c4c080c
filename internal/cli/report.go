package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
)

// result is how a request stands when a command ends. Scripts rely on the values.
type result string

const (
	resultValid     result = "valid"
	resultNoChange  result = "no_change"
	resultSucceeded result = "succeeded"
	resultPending   result = "pending"
	resultChanges   result = "changes"
	resultTimedOut  result = "timed_out"
	resultRejected  result = "rejected"
	resultBlocked   result = "blocked"
	resultFailed    result = "failed"
	resultError     result = "error"
)

// bySeverity orders results by how much they need a person. The worst of several is the command's.
var bySeverity = []result{resultNoChange, resultSucceeded, resultPending, resultChanges, resultTimedOut, resultRejected, resultBlocked, resultFailed}

func worstFirst(a, b item) int {
	return slices.Index(bySeverity, b.Result) - slices.Index(bySeverity, a.Result)
}

var exitCodes = map[result]int{
	resultChanges: exitChanges, resultBlocked: exitBlocked, resultRejected: exitDeclined, resultFailed: exitFailed, resultTimedOut: exitTimedOut,
}

func resultOf(request api.Request) result {
	var plan api.Plan
	if request.Plan != nil {
		plan = *request.Plan
	}
	switch request.State {
	case api.RequestStateBlocked:
		return resultBlocked
	case api.RequestStateFailed:
		return resultFailed
	case api.RequestStateRejected, api.RequestStateCancelled, api.RequestStateSuperseded, api.RequestStateAborted, api.RequestStateExpired:
		return resultRejected
	case api.RequestStateSucceeded:
		if len(changingSteps(plan.Steps)) > 0 {
			return resultSucceeded
		}
		return resultNoChange
	case api.RequestStatePreviewed:
		if slices.ContainsFunc(plan.Findings, func(finding api.Finding) bool { return finding.Severity == api.SeverityBlocker }) {
			return resultBlocked
		} else if len(changingSteps(plan.Steps)) > 0 {
			return resultChanges
		}
		return resultNoChange
	}
	return resultPending
}

// report is what validate, plan and apply come to.
type report struct {
	Result result               `json:"result"`
	Items  []item               `json:"items,omitempty"`
	Errors requestfile.Problems `json:"errors,omitempty"`
}

type item struct {
	requestfile.Position
	requestfile.Enablement
	Result  result       `json:"result"`
	Joined  bool         `json:"joined,omitempty"`
	Request *api.Request `json:"request,omitempty"`
}

// title names the cluster, however the file has spelt it.
func (i item) title() string {
	shown := i.Enablement
	if i.Request != nil {
		shown.Cluster = cmp.Or(i.Request.ClusterName, shown.Cluster)
	}
	return shown.String()
}

// hasNews tells whether its plan is worth showing.
func (i item) hasNews() bool {
	return i.Result != resultNoChange || len(lo.FromPtr(i.Request.Plan).Findings) > 0
}

// reportOn takes a request that the command still awaits to have timed out.
func reportOn(written []requestfile.Request, batch api.Batch, awaits func(api.Request) bool) (r report) {
	for i, request := range batch.Items {
		entry := item{written[i].Position(), written[i].Enablement, resultOf(request), slices.Contains(batch.Joined, request.ID), &request}
		if awaits(request) {
			entry.Result = resultTimedOut
		}
		r.Items = append(r.Items, entry)
	}
	r.Result = slices.MinFunc(r.Items, worstFirst).Result
	return r
}

func (r report) worstFirst() []item {
	return slices.SortedStableFunc(slices.Values(r.Items), worstFirst)
}

// counts is such as "blocked: 1, no change: 2".
func (r report) counts() string {
	counts := map[result]int{}
	for _, each := range r.Items {
		counts[each.Result]++
	}
	var parts []string
	for _, each := range slices.Backward(bySeverity) {
		if counts[each] > 0 {
			parts = append(parts, fmt.Sprintf("%s: %d", words(each), counts[each]))
		}
	}
	return strings.Join(parts, ", ")
}

// exitStatus is the report's exit code, with a line for each request that needs a person.
func (r report) exitStatus() error {
	if exitCodes[r.Result] == 0 {
		return nil
	}
	var lines []string
	for _, each := range r.Items {
		switch each.Result {
		case resultTimedOut:
			lines = append(lines, fmt.Sprintf("%s: %s", each.Position, timeoutMessage(*each.Request)))
		case resultFailed:
			lines = append(lines, fmt.Sprintf("%s: %s Once the cause is fixed: fitout request retry %s",
				each.Position, describeState(*each.Request), each.Request.ID))
		case resultBlocked, resultRejected:
			lines = append(lines, fmt.Sprintf("%s: %s", each.Position, describeState(*each.Request)))
		}
	}
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return exitStatus{exitCodes[r.Result], strings.Join(lines, "\n")}
}

func (a *app) showReport(command string, r report, view *planView) error {
	if a.format == formatMarkdown {
		return a.write(markdownReport(command, r, view))
	}
	return show(a, r, func(p *printer, r report) { printSummary(p, "Result", r) })
}

func printSummary(p *printer, title string, r report) {
	p.heading(title + " (" + r.counts() + ")")
	printReport(p, r)
}

// plans prints those that have something to tell, the worst first.
func (v *planView) plans(p *printer, r report) {
	var awaiting []string
	for _, each := range r.worstFirst() {
		if each.hasNews() && !isPlanning(*each.Request) {
			p.heading("=== " + each.Position.String() + " ===")
			v.request(p, *each.Request)
		}
		if each.Request.State == api.RequestStateAwaitingApproval {
			awaiting = append(awaiting, each.Request.ID)
		}
	}
	if len(awaiting) > 1 {
		p.heading(fmt.Sprintf("To read and approve all %d at once:", len(awaiting)))
		p.line(1, plain, "fitout request approve %s", strings.Join(awaiting, " "))
	}
}

// showFailure gives a script, or a pull request, the error that a person reads on standard error.
func (a *app) showFailure(command string, err error) error {
	if a.format == formatMarkdown {
		return a.write(markdownFailure(command, err))
	}
	problems, located := errors.AsType[requestfile.Problems](err)
	if !located {
		problems = requestfile.Problems{{Detail: err.Error()}}
	}
	failure := report{Result: resultError, Errors: problems}
	if isTimeout(err) {
		failure.Result = resultTimedOut
	}
	return show(a, failure, func(*printer, report) {})
}

func printReport(p *printer, r report) {
	var rows [][]string
	for _, each := range r.Items {
		row := []string{words(each.Result), each.Position.String(), each.title()}
		if each.Request != nil {
			row = append(row, each.Request.URL, outline(lo.FromPtr(each.Request.Plan)))
		}
		rows = append(rows, row)
	}
	p.table(0, rows)
}
