package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
)

const blockersHeading = "\n**Blockers**\n\n"

// blockerForms are the ways to list one request's blockers, the longest first.
var blockerForms = []func(*printer, []api.Finding){
	withMessages(markdownLimit), withMessages(maxCellLength), withMessages(maxCellLength / 2), withObjects, withCounts,
}

// markdownBlockers names every blocker, in the longest form that fits the room. It is empty if there is none.
func markdownBlockers(items []item, room int) string {
	items = lo.Filter(items, func(each item, _ int) bool { return len(blockersOf(each)) > 0 })
	if len(items) == 0 {
		return ""
	}
	room -= len(blockersHeading)
	for _, form := range blockerForms {
		lines := render(func(p *printer) {
			for _, each := range items {
				p.line(0, plain, "%s (%s)", shorten(each.title(), maxCellLength), shorten(each.Position.String(), maxCellLength))
				form(p, blockersOf(each))
			}
		})
		if block := codeBlock(lines, 2*markdownLimit); len(block) <= room {
			return blockersHeading + block
		}
	}
	return blockersHeading + codeBlock(render(func(p *printer) {
		p.line(0, plain, "In all of the %d blocked requests", len(items))
		withCounts(p, lo.FlatMap(items, func(each item, _ int) []api.Finding { return blockersOf(each) }))
	}), room)
}

func blockersOf(each item) []api.Finding {
	return lo.Filter(lo.FromPtr(each.Request.Plan).Findings, func(finding api.Finding, _ int) bool { return finding.Severity == api.SeverityBlocker })
}

func withMessages(length int) func(*printer, []api.Finding) {
	return func(p *printer, blockers []api.Finding) {
		for _, blocker := range blockers {
			p.line(1, plain, "%s: %s", blocker.Code, shorten(blocker.Message, length))
		}
	}
}

func withObjects(p *printer, blockers []api.Finding) {
	for _, blocker := range blockers {
		p.line(1, plain, "%s %s", blocker.Code, shorten(lo.FromPtr(blocker.Object), maxCellLength))
	}
}

func withCounts(p *printer, blockers []api.Finding) {
	counts := lo.CountValuesBy(blockers, func(blocker api.Finding) string { return blocker.Code })
	codes := lo.Map(slices.Sorted(maps.Keys(counts)), func(code string, _ int) string {
		return lo.Ternary(counts[code] == 1, code, fmt.Sprintf("%s (%d)", code, counts[code]))
	})
	p.line(1, plain, "%s", strings.Join(codes, ", "))
}
