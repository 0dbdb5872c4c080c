// Package diffview lays out a step's changes for people, so that the command line and the pages show an approver the same.
package diffview

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/fitout-eks/fitout/internal/plan"
)

// A shorter JSON value reads well on one line.
const longValue = 80

// Kind says what becomes of a line.
type Kind string

// The kinds. Skipped stands for lines that stay, between two changes.
const (
	Kept    Kind = "kept"
	Added   Kind = "added"
	Removed Kind = "removed"
	Skipped Kind = "skipped"
)

// Line is one line of a value.
type Line struct {
	Kind Kind
	Text string
}

// Readable gives a long JSON document a line for each value, so that a change to it is a few lines.
func Readable(value string) string {
	var indented bytes.Buffer
	if len(value) > longValue && json.Indent(&indented, []byte(value), "", "  ") == nil {
		return indented.String()
	}
	if value == "" {
		return `""`
	}
	return strings.TrimSuffix(value, "\n")
}

// Lines is a change as the lines that go and come, with a few around them.
func Lines(change plan.Change) []Line {
	switch {
	case change.Before == nil && change.After == nil:
		return nil
	case change.Before == nil:
		return wholeLines(Added, Readable(*change.After))
	case change.After == nil:
		return wholeLines(Removed, Readable(*change.Before))
	}
	const headerLines = 2
	kinds := map[byte]Kind{'+': Added, '-': Removed, ' ': Kept}
	unified := slices.Collect(strings.Lines(udiff.Unified("before", "after", Readable(*change.Before)+"\n", Readable(*change.After)+"\n")))
	if len(unified) <= headerLines { // They differ only in white space.
		return slices.Concat(wholeLines(Removed, *change.Before), wholeLines(Added, *change.After))
	}
	var lines []Line
	for _, line := range unified[headerLines:] {
		if kind, known := kinds[line[0]]; known {
			lines = append(lines, Line{kind, strings.TrimSuffix(line[1:], "\n")})
		} else if len(lines) > 0 {
			lines = append(lines, Line{Skipped, "⋯"})
		}
	}
	return lines
}

func wholeLines(kind Kind, text string) (lines []Line) {
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, Line{kind, line})
	}
	return lines
}

// Group is the changes to one object of a Helm release. The first has those to the resource itself, and no object.
type Group struct {
	Object  string
	Changes []plan.Change
}

// Groups takes the object off each field's name.
func Groups(changes []plan.Change) []Group {
	groups := []Group{{}}
	for _, change := range changes {
		object, name, inObject := strings.Cut(change.Field, ": ")
		if !inObject {
			object, name = "", change.Field
		}
		i := slices.IndexFunc(groups, func(group Group) bool { return group.Object == object })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{Object: object})
		}
		change.Field = name
		groups[i].Changes = append(groups[i].Changes, change)
	}
	return groups
}

// IsName tells whether a change is to an object's name, which comes and goes with the whole object.
func IsName(change plan.Change) bool { return change.Field == "metadata.name" }

// Action tells whether the whole object comes or goes.
func (g Group) Action() plan.Action {
	switch i := slices.IndexFunc(g.Changes, IsName); {
	case i < 0:
		return plan.ActionUpdate
	case g.Changes[i].After == nil:
		return plan.ActionDelete
	}
	return plan.ActionCreate
}
