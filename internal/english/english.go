// Package english has the grammar that the command line, the pages and the messages share.
package english

import (
	"fmt"
	"strings"
)

// Count is such as "1 step" or "3 steps".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some joins as much of a list as a sentence can bear.
func Some(items []string) string { return AtMost(items, 10) }

// AtMost joins the start of a list that may be long, such as "a, b and 3 more".
func AtMost(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// Sentence ends a text with one full stop.
func Sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }
