package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/input"
)

type outputFormat string

const (
	formatText     outputFormat = "text"
	formatJSON     outputFormat = "json"
	formatMarkdown outputFormat = "markdown"
	formatCSV      outputFormat = "csv"
)

// extraFormat is the annotation that names the format which a command takes besides text and JSON.
const extraFormat = "format"

// commandsWith names those that take each extra format.
var commandsWith = map[outputFormat]string{formatMarkdown: "plan and apply", formatCSV: "audit"}

func (f *outputFormat) String() string { return string(*f) }
func (*outputFormat) Type() string     { return "format" }

func (f *outputFormat) Set(text string) error {
	*f = outputFormat(text)
	if *f != formatText && *f != formatJSON && commandsWith[*f] == "" {
		return errors.New("must be text, json, markdown or csv")
	}
	return nil
}

// show prints a value as JSON, or else for a person.
func show[T any](a *app, value T, asText func(*printer, T)) error {
	if a.format == formatText {
		asText(a.out, value)
		return nil
	}
	return a.writeJSON(value)
}

// writeJSON spells a bracket as an escape where a pipeline's runner would take it for a command. The value is the same.
func (a *app) writeJSON(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return a.write(commandInLine.ReplaceAllString(text.String(), `$1\u005b`))
}

// writeYAML writes JSON, which is YAML too, where a printer's escapes would change a value.
func (a *app) writeYAML(value any) error {
	var parsed any
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &parsed)
	}
	if err != nil {
		return fmt.Errorf("encoding YAML: %w", err)
	}
	if text := input.AsYAML(parsed); render(func(p *printer) { p.paragraph(text) }) == text {
		return a.write(text)
	}
	return a.writeJSON(value)
}

func (a *app) write(text string) error {
	_, err := io.WriteString(a.Out, text)
	return err
}

// showAnswer is show for the answer to a call, which may have failed.
func showAnswer[T any](a *app, asText func(*printer, T)) func(T, error) error {
	return func(value T, err error) error {
		if err != nil {
			return err
		}
		return show(a, value, asText)
	}
}

func limitFlag(cmd *cobra.Command, limit *int, unset int) {
	cmd.Flags().IntVar(limit, "limit", unset, "how many to list; 0 is all")
}

// showList prints a list as a JSON array, or as a table under a header of words.
func showList[Item any](a *app, limit int, call pageCall, header string, row func(Item) []string) error {
	items, more, err := readList[Item](limit, call)
	if err != nil {
		return err
	}
	if more {
		defer a.noteMore(limit)
	}
	return show(a, items, func(p *printer, items []Item) {
		rows := [][]string{strings.Fields(header)}
		for _, item := range items {
			rows = append(rows, row(item))
		}
		p.table(0, rows)
	})
}

func (a *app) noteMore(limit int) {
	a.stderr().line(0, plain, "There are more than these %d. Use --limit 0 for all.", limit)
}

func readList[Item any](limit int, call pageCall) (items []Item, more bool, err error) {
	items = []Item{}
	more, err = eachItem(limit, call, func(item Item) error {
		items = append(items, item)
		return nil
	})
	return items, more, err
}

// words is one of the API's values as a person reads it, such as "in sync" for in_sync.
func words[Value ~string](value Value) string { return strings.ReplaceAll(string(value), "_", " ") }

// formatCounts gives such as "2 drifted, 40 in sync".
func formatCounts[Key ~string](counts map[Key]int) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[key], words(key)))
	}
	return strings.Join(parts, ", ")
}

func formatTime(at time.Time) string { return at.Local().Format("2006-01-02 15:04:05 MST") }
