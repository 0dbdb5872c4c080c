package plan

import (
	"maps"
	"slices"
)

// Fields is a resource's form as flat text. A field that is not set is absent, and documents are canonical JSON.
type Fields map[string]string

// SetIfAny sets a field unless the value is empty.
func (f Fields) SetIfAny(field, value string) {
	if value != "" {
		f[field] = value
	}
}

// Names lists the fields in order.
func (f Fields) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Change is one field's difference. A nil side is a field that is not set.
type Change struct {
	Field  string  `json:"field"`
	Before *string `json:"before,omitempty"`
	After  *string `json:"after,omitempty"`
}

// Withheld says whether the field is set and has changed, and nothing of its values.
func (c Change) Withheld() Change {
	after := "(withheld)"
	if c.Before != nil {
		c.Before, after = new("(withheld)"), "(withheld, and changed)"
	}
	if c.After != nil {
		c.After = &after
	}
	return c
}

// Diff lists the fields that differ, by name.
func Diff(have, want Fields) []Change {
	names := append(have.Names(), want.Names()...)
	slices.Sort(names)
	var changes []Change
	for _, name := range slices.Compact(names) {
		if before, after := have.lookup(name), want.lookup(name); !sameValue(before, after) {
			changes = append(changes, Change{Field: name, Before: before, After: after})
		}
	}
	return changes
}

func (f Fields) lookup(name string) *string {
	if value, ok := f[name]; ok {
		return &value
	}
	return nil
}

func sameValue(a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}
