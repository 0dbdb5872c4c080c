package rules

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
)

// Names are the teams and the environments that something speaks of.
type Names struct{ Teams, Environments []string }

// Add takes in some more.
func (n *Names) Add(more Names) {
	n.Teams, n.Environments = append(n.Teams, more.Teams...), append(n.Environments, more.Environments...)
}

// Names are those of the windows, of the approvers, and those that an expression compares with.
func (r *Rules) Names() Names {
	names := Names{Environments: slices.Collect(maps.Keys(r.calendars))}
	for _, rule := range r.approvals {
		names.Add(rule.names)
		names.Add(Names{Teams: rule.settings.Teams})
	}
	for _, rule := range r.guardrails {
		names.Add(rule.names)
	}
	for _, rule := range r.exceptions {
		names.Add(rule.names)
	}
	return names
}

// namesIn finds the strings that stand beside a field such as cluster.environment, as in `==` or `in`.
func namesIn(expression *ast.AST) (names Names) {
	for _, call := range ast.MatchDescendants(ast.NavigateAST(expression), ast.KindMatcher(ast.CallKind)) {
		var field string
		var texts []string
		for _, operand := range call.AsCall().Args() {
			if operand.Kind() == ast.SelectKind && operand.AsSelect().Operand().Kind() == ast.IdentKind {
				field = operand.AsSelect().Operand().AsIdent() + "." + operand.AsSelect().FieldName()
			}
			texts = append(texts, stringsIn(operand)...)
		}
		switch field {
		case "cluster.environment":
			names.Add(Names{Environments: texts})
		case "cluster.team", "request.team", "requester.teams":
			names.Add(Names{Teams: texts})
		}
	}
	return names
}

func stringsIn(operand ast.Expr) (texts []string) {
	switch operand.Kind() {
	case ast.ListKind:
		for _, element := range operand.AsList().Elements() {
			texts = append(texts, stringsIn(element)...)
		}
	case ast.LiteralKind:
		if text, isText := operand.AsLiteral().Value().(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}
