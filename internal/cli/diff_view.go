package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/plan/diffview"
)

const (
	changeDepth = 3
	// A document that comes or goes whole is left out above this many lines. What a policy allows is under Access.
	longDocument = 25
)

// printFieldNames names what a step changes: its own fields, and then a Helm release's objects.
func printFieldNames(p *printer, changes []api.Change) {
	groups := diffview.Groups(lo.Map(changes, func(change api.Change, _ int) plan.Change { return plan.Change{Field: change.Field} }))
	names := lo.Map(groups[0].Changes, func(change plan.Change, _ int) string { return change.Field })
	for _, group := range groups[1:] {
		names = append(names, group.Object)
	}
	if len(names) > 0 {
		p.line(changeDepth, plain, "changes %s", english.AtMost(names, fewNames))
	}
}

// changes puts the fields of a Helm release's objects under each object.
func (v *planView) changes(p *printer, sent []api.Change) {
	changes := make([]plan.Change, len(sent))
	for i, change := range sent {
		changes[i] = plan.Change{Field: change.Field, Before: change.Before, After: change.After}
		if v.public && lo.FromPtr(change.FreeForm) {
			changes[i] = changes[i].Withheld()
		}
	}
	groups := diffview.Groups(changes)
	for _, change := range groups[0].Changes {
		v.change(p, changeDepth, change)
	}
	for _, group := range groups[1:] {
		v.object(p, group)
	}
}

// object shows only what it runs, if it comes or goes whole.
func (v *planView) object(p *printer, group diffview.Group) {
	fields, sym, note := group.Changes, changed, ""
	if action := group.Action(); action != plan.ActionUpdate {
		sym = lo.Ternary(action == plan.ActionDelete, removed, added)
		fields = slices.DeleteFunc(fields, diffview.IsName)
		if !v.full && len(fields) > 0 {
			note = fmt.Sprintf(" (%d fields; --full shows them)", len(fields))
			fields = lo.Filter(fields, func(change plan.Change, _ int) bool { return strings.HasSuffix(change.Field, "].image") })
		}
	}
	p.line(changeDepth, sym.style, "%s %s%s", sym.sign, group.Object, note)
	for _, change := range fields {
		v.change(p, changeDepth+2, change)
	}
}

func (v *planView) change(p *printer, depth int, change plan.Change) {
	before, after := diffview.Readable(lo.FromPtr(change.Before)), diffview.Readable(lo.FromPtr(change.After))
	switch {
	case change.Before == nil:
		v.whole(p, depth, added, change.Field, after)
	case change.After == nil:
		v.whole(p, depth, removed, change.Field, before)
	case !strings.Contains(before+after, "\n"):
		p.line(depth, changed.style, "~ %s: %s -> %s", change.Field, before, after)
	default:
		p.line(depth, changed.style, "~ %s:", change.Field)
		printLines(p, depth+2, diffview.Lines(change))
	}
}

func (v *planView) whole(p *printer, depth int, sym symbol, field, value string) {
	switch lines := strings.Split(value, "\n"); {
	case len(lines) == 1:
		p.line(depth, plain, "%s %s: %s", sym.sign, field, value)
	case len(lines) > longDocument && !v.full:
		p.line(depth, plain, "%s %s: (%d lines; --full shows them)", sym.sign, field, len(lines))
	default:
		p.line(depth, plain, "%s %s:", sym.sign, field)
		for _, line := range lines {
			p.line(depth+2, plain, "%s", line)
		}
	}
}

func printLines(p *printer, depth int, lines []diffview.Line) {
	for _, line := range lines {
		switch line.Kind {
		case diffview.Added:
			p.line(depth, added.style, "+%s", line.Text)
		case diffview.Removed:
			p.line(depth, removed.style, "-%s", line.Text)
		case diffview.Kept:
			p.line(depth, plain, " %s", line.Text)
		case diffview.Skipped:
			p.line(depth, faint, "...")
		}
	}
}
