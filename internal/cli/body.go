package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/input"
)

// flaggedBody is a call's body from flags, from a file, or from both.
type flaggedBody struct {
	fields map[string]any
	// written is nil where there is no file.
	written *requestfile.Document
	flagged map[string]bool
}

func newFlaggedBody() *flaggedBody {
	return &flaggedBody{fields: map[string]any{}, flagged: map[string]bool{}}
}

// startFrom takes a file's fields. It is false for a document that has none.
func (b *flaggedBody) startFrom(written requestfile.Document) (isObject bool) {
	b.written = &written
	b.fields, isObject = written.Value.(map[string]any)
	return isObject
}

// set replaces the file's field.
func (b *flaggedBody) set(field string, value any) { b.fields[field], b.flagged[field] = value, true }

// setFromFlags sets the field of each flag's name, if that is given. The flags take text or are switches.
func (b *flaggedBody) setFromFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.Type() == "bool" {
			b.set(name, flag.Value.String() == "true")
		} else if flag.Changed {
			b.set(name, flag.Value.String())
		}
	}
}

// locate gives a line to each error in a field that is from the file.
func (b *flaggedBody) locate(errs input.Errors) error {
	var problems requestfile.Problems
	for _, bad := range errs {
		if field, _, _ := strings.Cut(strings.TrimPrefix(bad.Pointer, "/"), "/"); b.written == nil || b.flagged[field] {
			problems = append(problems, requestfile.Problem{Field: bad.Pointer, Detail: bad.Detail})
		} else {
			problems = append(problems, b.written.ProblemAt(bad.Pointer, bad.Detail))
		}
	}
	if problems == nil {
		return nil
	}
	return problems
}

// parseFlag reads YAML or JSON. An unset shell variable must not pass for a value of all defaults.
func parseFlag(name, text string) (any, error) {
	parsed, err := input.ReadDocuments([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("reading --%s: %w", name, err)
	} else if len(parsed) != 1 {
		return nil, fmt.Errorf("--%s must hold fields and their values, as in {field: value}", name)
	}
	return parsed[0].Value, nil
}
