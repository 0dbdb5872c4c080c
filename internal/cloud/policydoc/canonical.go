package policydoc

import (
	"regexp"
	"slices"
)

// AWS rewrites a principal given as an account id into this form.
var accountRoot = regexp.MustCompile(`^arn:[^:]+:iam::(\d{12}):root$`)

// Canonical is the same text for documents that differ only in the ways that AWS rewrites or reorders them.
func (d Document) Canonical() string {
	// Each is encoded once, and not for every comparison.
	texts, byText := make([]string, len(d.Statement)), map[string]Statement{}
	for i, statement := range d.Statement {
		statement = statement.canonical()
		texts[i] = statement.JSON()
		byText[texts[i]] = statement
	}
	slices.Sort(texts)
	statements := make(Statements, len(texts))
	for i, text := range texts {
		statements[i] = byText[text]
	}
	return Document{Version: d.Version, Statement: statements}.JSON()
}

func (s Statement) canonical() Statement {
	result := Statement{
		Sid:          s.Sid,
		Effect:       s.Effect,
		Principal:    s.Principal.canonical(),
		NotPrincipal: s.NotPrincipal.canonical(),
		Action:       s.Action.canonical(),
		NotAction:    s.NotAction.canonical(),
		Resource:     s.Resource.canonical(),
		NotResource:  s.NotResource.canonical(),
	}
	for operator, tests := range s.Condition {
		for key, values := range tests {
			result.Condition.Add(operator, key, values.canonical()...)
		}
	}
	return result
}

func (p Principals) canonical() Principals {
	result := Principals{}
	for principalType, principals := range p {
		var shortened Values
		for _, principal := range principals {
			shortened = append(shortened, accountRoot.ReplaceAllString(principal, "$1"))
		}
		result[principalType] = shortened.canonical()
	}
	return result
}

func (v Values) canonical() Values {
	return slices.Compact(slices.Sorted(slices.Values(v)))
}
