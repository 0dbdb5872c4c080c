package plan

import (
	"slices"
	"strings"
)

// Skipped reports a check that could not run. Its name completes "Fitout could not check". With the object, that tells it from
// other checks, in stored plans too.
func Skipped(object, check, why string) Finding {
	finding := Warning("check_skipped", object, "Fitout could not check %s: %s.", check, strings.TrimSuffix(why, "."))
	finding.Skipped = check
	return finding
}

// SkipsMoreThan tells whether the plan has skipped a check that the other had not.
func (p Plan) SkipsMoreThan(other Plan) bool {
	return slices.ContainsFunc(p.Findings, func(found Finding) bool {
		isSame := func(before Finding) bool { return before.Skipped == found.Skipped && before.Object == found.Object }
		return found.Skipped != "" && !slices.ContainsFunc(other.Findings, isSame)
	})
}
