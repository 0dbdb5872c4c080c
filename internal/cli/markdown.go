package cli

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
)

// Anyone's text stands in a code span or a code block, where it can be no link, image, mention or GitLab quick action.

const (
	// GitHub refuses a comment of over 65,536 characters. The rest is for what a pipeline adds.
	markdownLimit = 64_000
	// A plan with less room than this is left out.
	minPlanRoom   = 1000
	maxCellLength = 200

	fence     = "```"
	cutNotice = "(The rest does not fit here.)\n"
	leftOut   = "\nNot everything fits here. The job's log has all of it.\n"
)

var (
	spanEscapes = strings.NewReplacer("`", `\x60`, "|", `\x7c`)
	linkEscapes = strings.NewReplacer("<", "%3C", ">", "%3E", "|", "%7C", `\`, "%5C", "`", "%60")
)

func markdownFailure(command string, err error) string {
	heading := fmt.Sprintf("### fitout %s: error\n\n", command)
	return heading + codeBlock(render(func(p *printer) { p.paragraph(err.Error()) }), markdownLimit-len(heading))
}

// markdownReport is a table of the requests, their blockers, and then their plans, the worst first. The blockers get their room first.
func markdownReport(command string, r report, view *planView) string {
	var text strings.Builder
	fmt.Fprintf(&text, "### fitout %s (%s)\n\n| Result | Enablement | File | Plan | Request |\n|---|---|---|---|---|\n", command, r.counts())
	items := r.worstFirst()
	rows := lo.Map(items, func(each item, _ int) string { return markdownRow(each) })
	tableSize := min(text.Len()+len(strings.Join(rows, "")), markdownLimit/3)
	blockers := markdownBlockers(items, markdownLimit-tableSize-len(leftOut))

	var plans []foldedPlan
	whole := true
	for i, each := range items {
		if text.Len()+len(rows[i]) > min(markdownLimit/2, markdownLimit-len(blockers)-len(leftOut)) {
			whole = false
			break
		}
		text.WriteString(rows[i])
		if each.hasNews() {
			plans = append(plans, foldPlan(each, view))
		}
	}
	text.WriteString(blockers)

	room := markdownLimit - text.Len() - len(leftOut)
	if fit := room / minPlanRoom; len(plans) > fit {
		plans, whole = plans[:fit], false
	}
	share := maxPlanSize(plans, room)
	for _, plan := range plans {
		text.WriteString(plan.within(share))
	}
	if !whole {
		text.WriteString(leftOut)
	}
	return text.String()
}

func markdownRow(each item) string {
	request, state := each.Request, words(each.Result)
	if each.Result == resultPending || each.Result == resultRejected {
		state = words(request.State)
	}
	return fmt.Sprintf("| %s | %s | %s | %s | [%s](<%s>) |\n", state, codeSpan(actionOf(*request)+" "+each.title()),
		codeSpan(each.Position.String()), outline(lo.FromPtr(request.Plan)), codeSpan(request.ID), linkEscapes.Replace(printable(request.URL)))
}

// foldedPlan is a plan that a reader opens with a click.
type foldedPlan struct{ opening, text string }

const foldClosing = "\n</details>\n"

// foldPlan has the steps last, since a long plan loses its end.
func foldPlan(each item, view *planView) foldedPlan {
	request, open := each.Request, ""
	if each.Result == resultBlocked || each.Result == resultFailed {
		open = " open"
	}
	title := html.EscapeString(escapeCICommands(shorten(each.title(), maxCellLength)))
	return foldedPlan{
		opening: fmt.Sprintf("\n<details%s><summary><code>%s</code></summary>\n\n", open, title),
		text: render(func(p *printer) {
			p.line(0, plain, "%s", describeState(*request))
			if request.State == api.RequestStateAwaitingApproval {
				p.fields(requirementFields(*request)...)
			}
			view.outputs(p, request.Outputs, request.Withheld)
			view.plan(p, lo.FromPtr(request.Plan))
		}),
	}
}

func (f foldedPlan) within(room int) string {
	return f.opening + codeBlock(f.text, room-len(f.opening)-len(foldClosing)) + foldClosing
}

// maxPlanSize is the most that any one plan may take, once the short ones have what they need.
func maxPlanSize(plans []foldedPlan, room int) int {
	var sizes []int
	for _, plan := range plans {
		sizes = append(sizes, len(plan.within(markdownLimit)))
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return markdownLimit
}

func render(write func(*printer)) string {
	var text strings.Builder
	write(&printer{to: &text})
	return text.String()
}

// codeBlock takes what a printer wrote, and gives at most room bytes.
func codeBlock(lines string, room int) string {
	const opening, closing = fence + "text\n", fence + "\n"
	lines = strings.ReplaceAll(lines, fence, "``\\x60")
	room -= len(opening + closing)
	if len(lines) > room {
		kept := lines[:max(0, room-len(cutNotice))]
		lines = kept[:strings.LastIndex(kept, "\n")+1] + cutNotice
	}
	return opening + lines + closing
}

func codeSpan(text string) string {
	return "`" + spanEscapes.Replace(escapeCICommands(shorten(text, maxCellLength))) + "`"
}

// shorten also makes text printable.
func shorten(text string, length int) string {
	text = printable(text)
	if len(text) > length {
		return strings.ToValidUTF8(text[:length], "") + "..."
	}
	return text
}
