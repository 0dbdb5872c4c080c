package requestfile

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
)

// Position is where something is written. Its line is 0 for a whole file.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is one thing that keeps requests from being sent. Scripts rely on its JSON.
type Problem struct {
	Position
	// Field is a JSON Pointer into the request.
	Field  string `json:"field,omitempty"`
	Detail string `json:"detail"`
}

func (p Problem) String() string {
	return strings.Join(lo.Compact([]string{p.Position.String(), p.Field, p.Detail}), ": ")
}

// Problems is the error that lists them all.
type Problems []Problem

func (p Problems) Error() string {
	lines := []string{"no request was made, because of " + english.Count(len(p), "error") + ":"}
	for _, problem := range p {
		lines = append(lines, problem.String())
	}
	return strings.Join(lines, "\n")
}
