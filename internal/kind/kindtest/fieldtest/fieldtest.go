// Package fieldtest checks that a kind has said, of each field of its spec, whether it can be without effect.
package fieldtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// Covers fails the test unless each field of the schema is either in the table, or among those that always take effect.
// A field that the kind's Validate refuses wherever it would have no effect is one of the latter.
func Covers(t *testing.T, schema input.Schema, table []kit.Ignored, alwaysUsed ...string) {
	t.Helper()
	for _, problem := range problems(schema.Fields(), table, alwaysUsed) {
		t.Errorf("%s: %s", schema, problem)
	}
}

func problems(fields []string, table []kit.Ignored, alwaysUsed []string) []string {
	var ignored, found []string
	for _, row := range table {
		ignored = append(ignored, row.Fields...)
	}
	for _, path := range slices.Concat(ignored, alwaysUsed) {
		if !slices.ContainsFunc(fields, func(field string) bool { return includes(path, field) }) {
			found = append(found, fmt.Sprintf("there is no field %s", path))
		}
	}
	for _, field := range fields {
		names := func(path string) bool { return includes(path, field) }
		switch inTable, inList := slices.ContainsFunc(ignored, names), slices.ContainsFunc(alwaysUsed, names); {
		case inTable && inList:
			found = append(found, fmt.Sprintf("%s is both in the table of ignored fields and always used", field))
		case !inTable && !inList:
			found = append(found, fmt.Sprintf("%s is neither in the table of ignored fields nor always used", field))
		}
	}
	return found
}

func includes(path, field string) bool { return field == path || strings.HasPrefix(field, path+".") }
