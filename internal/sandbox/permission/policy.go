// Package permission decides a call as IAM would, from the caller's identity policies.
package permission

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

// Need is one right that a call depends on.
type Need struct {
	Action, Resource string
	Keys             Keys
}

// Keys are the condition keys that a request has, each with its values.
type Keys map[string][]string

func (k Keys) valuesOf(name string) []string {
	for key, values := range k {
		if strings.EqualFold(key, name) {
			return values
		}
	}
	return nil
}

// Policies are all the statements that apply to a caller.
type Policies []policydoc.Statement

// Refusal ends IAM's sentence "… is not authorized to perform:". It is empty where the need is met.
func (p Policies) Refusal(need Need) (string, error) {
	why := "because no identity-based policy allows the " + need.Action + " action"
	for _, statement := range p {
		applies, err := appliesTo(statement, need)
		if err != nil {
			return "", fmt.Errorf("evaluate the statement %s: %w", statement.Sid, err)
		}
		if applies && statement.Effect == policydoc.Deny {
			why = "with an explicit deny in an identity-based policy"
			break
		} else if applies {
			why = ""
		}
	}
	if why == "" {
		return "", nil
	}
	return fmt.Sprintf("%s on resource: %s %s", need.Action, need.Resource, why), nil
}

// Rights are a role's policies, within its boundary if it has one.
type Rights struct{ Policies, Boundary Policies }

// Refusal is as for Policies.
func (r Rights) Refusal(need Need) (string, error) {
	why, err := r.Policies.Refusal(need)
	if why != "" || err != nil || r.Boundary == nil {
		return why, err
	}
	why, err = r.Boundary.Refusal(need)
	return strings.NewReplacer("an identity-based policy", "a permissions boundary", "identity-based policy", "permissions boundary").Replace(why), err
}

func appliesTo(s policydoc.Statement, need Need) (bool, error) {
	matches := func(pattern string) bool { return policydoc.SurelyMatches(pattern, need.Resource) }
	hasResource := slices.ContainsFunc(s.Resource, matches) || len(s.NotResource) > 0 && !slices.ContainsFunc(s.NotResource, matches)
	if !hasResource || !s.HasAction(need.Action) {
		return false, nil
	}
	for operator, tests := range s.Condition {
		for key, wanted := range tests {
			if passed, err := holds(operator, wanted, need.Keys.valuesOf(key)); !passed {
				return false, err
			}
		}
	}
	return true, nil
}

func equals(wanted, value string) bool { return wanted == value }

var comparisons = map[string]func(wanted, value string) bool{
	"StringEquals": equals,
	"StringLike":   policydoc.Matches,
	"ArnEquals":    policydoc.SurelyMatches, // IAM makes no difference between the two.
	"ArnLike":      policydoc.SurelyMatches,
	"Bool":         strings.EqualFold,
}

// holds tries one condition on a key's values, of which a missing key has none.
func holds(operator string, wanted, values []string) (bool, error) {
	if operator == "Null" {
		return slices.Contains(wanted, strconv.FormatBool(len(values) == 0)), nil
	}
	name, forAll := strings.CutPrefix(operator, "ForAllValues:")
	name, forAny := strings.CutPrefix(name, "ForAnyValue:")
	name, ifExists := strings.CutSuffix(name, "IfExists")
	negated := strings.Contains(name, "Not")
	compare, known := comparisons[strings.Replace(name, "Not", "", 1)]
	if !known {
		return false, fmt.Errorf("the sandbox does not know the operator %s", operator)
	}
	passes := func(value string) bool {
		return slices.ContainsFunc(wanted, func(one string) bool { return compare(one, value) }) != negated
	}
	switch {
	case forAll:
		return !slices.ContainsFunc(values, func(value string) bool { return !passes(value) }), nil
	case len(values) == 0:
		return ifExists || negated && !forAny, nil
	}
	return slices.ContainsFunc(values, passes), nil
}
