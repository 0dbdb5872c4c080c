package plan

import (
	"fmt"
	"maps"
	"slices"
)

// Summarise says what steps do without naming their resources, such as "create interruption rule (4)".
func Summarise(steps []Step) []string {
	counts := map[string]int{}
	for _, step := range steps {
		counts[string(step.Action)+" "+step.Purpose]++
	}
	lines := slices.Sorted(maps.Keys(counts))
	for i, line := range lines {
		if counts[line] > 1 {
			lines[i] = fmt.Sprintf("%s (%d)", line, counts[line])
		}
	}
	return lines
}

// ChangesOutputs tells whether a finding reports a change that takes no step.
func (p Plan) ChangesOutputs() bool {
	return slices.ContainsFunc(p.Findings, func(found Finding) bool { return found.ChangesOutputs })
}

// OutputsOnly completes "A repair would" for drift that takes no step.
const OutputsOnly = "change only the outputs"
