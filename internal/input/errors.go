package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// LineError says what is wrong with one line of a file or a body.
type LineError struct {
	Line   int
	Detail string
}

func (e LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Detail) }

// FieldError says what is wrong with one field. It never quotes the value, which may be a secret.
type FieldError struct {
	// Pointer is a JSON Pointer.
	Pointer string
	Detail  string
}

// Errors lists every bad field of a document.
type Errors []FieldError

// Add reports a field, unless it has been reported already.
func (e *Errors) Add(pointer, format string, args ...any) {
	if len(*e) < maxErrors && !slices.ContainsFunc(*e, func(known FieldError) bool { return known.Pointer == pointer }) {
		*e = append(*e, FieldError{Pointer: pointer, Detail: fmt.Sprintf(format, args...)})
	}
}

// Merge adds the errors of a part of the document, which is at the given pointer.
func (e *Errors) Merge(pointer string, part Errors) {
	for _, bad := range part {
		e.Add(pointer+bad.Pointer, "%s", bad.Detail)
	}
}

// OrNil is the errors in order, as an error, or nil if there are none.
func (e Errors) OrNil() error {
	if len(e) == 0 {
		return nil
	}
	return Errors(slices.SortedFunc(slices.Values(e), func(a, b FieldError) int { return cmp.Compare(a.Pointer, b.Pointer) }))
}

// ByLine is the errors of a document, each on a line of its own and in the file's order, or nil if there are none.
func (e Errors) ByLine(d Document) error {
	var lines []error
	for _, bad := range slices.SortedFunc(slices.Values(e), func(a, b FieldError) int {
		return cmp.Or(d.LineOf(a.Pointer)-d.LineOf(b.Pointer), cmp.Compare(a.Pointer, b.Pointer))
	}) {
		lines = append(lines, LineError{d.LineOf(bad.Pointer), Errors{bad}.Error()})
	}
	return errors.Join(lines...)
}

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, bad := range e {
		lines[i] = fmt.Sprintf("%s: %s", shorten(cmp.Or(bad.Pointer, "the whole")), bad.Detail)
	}
	return strings.Join(lines, "; ")
}

// Pointer joins keys into a JSON Pointer.
func Pointer(keys ...string) string {
	var pointer strings.Builder
	for _, key := range keys {
		pointer.WriteString("/" + pointerEscapes.Replace(key))
	}
	return pointer.String()
}

// PointerKeys splits a JSON Pointer into its keys.
func PointerKeys(pointer string) []string {
	return lo.Map(strings.Split(pointer, "/")[1:], func(key string, _ int) string { return pointerUnescapes.Replace(key) })
}

const (
	maxErrors = 100
	maxQuoted = 200
)

var (
	pointerEscapes   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")
)

func shorten(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "..."
}
