package podcheck

import (
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
)

const (
	chooseATime = "Approve this at a time when that does no harm."
	maxListed   = 50
)

func listSome(items []string) string { return english.AtMost(items, maxListed) }

// anyOf makes a remedy of some alternatives, and leaves out the empty ones: "Do this, do that, or do the other."
func anyOf(clauses ...string) string {
	clauses = lo.Compact(clauses)
	if len(clauses) == 0 {
		return ""
	}
	if last := len(clauses) - 1; last > 0 {
		clauses[last] = "or " + clauses[last]
	}
	sentence := strings.Join(clauses, ", ")
	return strings.ToUpper(sentence[:1]) + sentence[1:] + "."
}
