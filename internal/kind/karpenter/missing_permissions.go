package karpenter

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

// missingPermissions names the needed actions that a role's policies surely do not allow, however they are spelled or grouped.
// An action that is allowed on some of its resources is named with the others.
func missingPermissions(policies policydoc.Document, needs []policydoc.Statement) []string {
	var missing []string
	all := newStatementSet(policies.Statement)
	for _, need := range needs {
		applying := all
		kept := lo.Filter(policies.Statement, func(s policydoc.Statement, _ int) bool {
			return s.Effect != policydoc.Allow || !conditionsFail(s.Condition, need.Condition)
		})
		if len(kept) < len(policies.Statement) {
			applying = newStatementSet(kept)
		}
		for _, action := range need.Action {
			if !all.allowsAnywhere(action) {
				missing = append(missing, action)
				continue
			}
			for _, resource := range need.Resource {
				if resource == "*" && !applying.allowsAnywhere(action) || resource != "*" && !applying.MayAllow(action, resource) {
					missing = append(missing, action+" on "+resource)
				}
			}
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// statementSet is some statements, with the resources that they name.
type statementSet struct {
	*policydoc.Index
	resources []string
}

func newStatementSet(statements []policydoc.Statement) statementSet {
	r := statementSet{policydoc.NewIndex(policydoc.New(statements...)), []string{"*"}}
	for _, s := range statements {
		r.resources = append(r.resources, s.Resource...)
	}
	return r
}

func (s statementSet) allowsAnywhere(action string) bool {
	return s.AllowsAction(action) && slices.ContainsFunc(s.resources, func(resource string) bool { return s.MayAllow(action, resource) })
}

// conditionsFail tells whether a statement's conditions fail for the calls that the needed ones describe. It compares the tests
// that both have, such as the keys that Karpenter may tag with, which grew in 1.0.
func conditionsFail(conditions, needed policydoc.Conditions) bool {
	for operator, tests := range conditions {
		for key, allowed := range tests {
			sent := needed[operator][key]
			if key == "ec2:CreateAction" && len(sent) == 0 {
				return true // It is for tagging at launch only.
			}
			refused := slices.DeleteFunc(slices.Clone(sent), func(value string) bool {
				return slices.ContainsFunc(allowed, func(pattern string) bool { return policydoc.MayMatch(pattern, value) })
			})
			if len(refused) > 0 && (len(refused) == len(sent) || strings.HasPrefix(operator, "ForAllValues:")) {
				return true
			}
		}
	}
	return false
}
