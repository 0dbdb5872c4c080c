package kit

import (
	"cmp"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Ignored is a row of a kind's table of the spec's fields that can be without effect. Package fieldtest checks that the
// table, with a list of the other fields, covers the schema.
type Ignored struct {
	// Fields are paths such as "disk.iops". That of a nested object stands for all of its fields.
	Fields []string
	// When is true if they have no effect on this request.
	When bool
	// Why completes "The field is not used, since", with no full stop.
	Why string
	// Remedy is "Leave it out of the spec." if empty.
	Remedy string
	// Harmless makes the finding an info, for a field that loses the requester nothing, such as a timeout with nothing to wait for.
	Harmless bool
}

// ReportIgnored adds a finding for each field that the spec sets to something other than its default, and that has no effect.
// The first row that applies to a field gives the reason.
func (b *Builder) ReportIgnored(schema input.Schema, table []Ignored) {
	reported := map[string]bool{}
	for _, row := range table {
		for _, field := range row.Fields {
			if !row.When || reported[field] || !schema.IsSet(b.Spec, field) {
				continue
			}
			reported[field] = true
			finding := plan.Warning("field_ignored", field, "%s is not used, since %s.", field, row.Why).
				WithRemedy("%s", cmp.Or(row.Remedy, "Leave it out of the spec."))
			if row.Harmless {
				finding.Severity = plan.SeverityInfo
			}
			b.Report(finding)
		}
	}
}
