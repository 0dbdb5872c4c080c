package policydoc

import (
	"slices"
	"strings"

	"github.com/samber/lo"
)

// ViaService is a key policy without the Allows that kms:ViaService keeps for other services or regions.
func (d Document) ViaService(service, region string) Document {
	mayPass := func(value string) bool { return MayMatch(value, service+"."+region+".*") }
	return d.withoutAllows(func(s Statement) bool {
		for _, operator := range []string{"StringEquals", "StringEqualsIgnoreCase", "StringLike", "ForAnyValue:StringEquals", "ForAnyValue:StringLike"} {
			for key, values := range s.Condition[operator] {
				if strings.EqualFold(key, "kms:ViaService") && !slices.ContainsFunc(values, mayPass) {
					return true
				}
			}
		}
		return false
	})
}

// WithoutConditionalWildcards leaves out the Allows for everyone whose conditions alone say who is meant.
func (d Document) WithoutConditionalWildcards() Document {
	return d.withoutAllows(func(s Statement) bool { return len(s.Condition) > 0 && slices.Contains(s.Principal.all(), "*") })
}

func (d Document) withoutAllows(drop func(Statement) bool) Document {
	d.Statement = lo.Filter(d.Statement, func(s Statement, _ int) bool { return s.Effect != Allow || !drop(s) })
	return d
}
