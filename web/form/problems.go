package form

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
)

// Problem is one line of the summary above a form.
type Problem struct {
	// Field is nil where the problem is with the whole.
	Field  *Field
	Detail string
}

// SetErrors puts each error beside the innermost field that holds what it points to.
func (f *Form) SetErrors(errs input.Errors) {
	fields := inUse(f.Fields)
	for _, bad := range errs {
		problem := Problem{Detail: strings.TrimSpace(strings.TrimPrefix(bad.Pointer, "/") + " " + bad.Detail)}
		for _, field := range fields {
			within, holds := strings.CutPrefix(bad.Pointer+"/", field.pointer+"/")
			// What none of a group's fields holds has come from the YAML that is joined with it.
			inYAML := problem.Field != nil && problem.Field.pointer == field.pointer && problem.Field.Control == YAML && problem.Field.Typed != ""
			if holds && !inYAML {
				problem = Problem{Field: field, Detail: field.describePath(within) + bad.Detail}
			}
		}
		if problem.Field != nil {
			problem.Field.Errors = append(problem.Field.Errors, problem.Detail)
		}
		f.Problems = append(f.Problems, problem)
	}
}

// inUse lists the fields that go into the body, each group before its own.
func inUse(fields []*Field) (used []*Field) {
	for _, field := range fields {
		if !field.isLeftOut() {
			used = append(append(used, field), inUse(field.Fields)...)
		}
	}
	return used
}

// describePath words the rest of a pointer, such as 0/actions/, for someone who counts from one.
func (f *Field) describePath(within string) string {
	if within == "" {
		return ""
	}
	keys := input.PointerKeys("/" + strings.TrimSuffix(within, "/"))
	for i, key := range keys {
		if index, err := strconv.Atoi(key); err == nil && f.Control != Pairs {
			keys[i] = fmt.Sprint("item ", index+1)
		} else {
			keys[i] = fmt.Sprintf("%.100s", key)
		}
	}
	return strings.Join(keys, ", ") + ": "
}
