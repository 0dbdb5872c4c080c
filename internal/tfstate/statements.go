package tfstate

import (
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// specOf is a statement as a request gives it.
func specOf(statement policydoc.Statement) Spec {
	var conditions []kit.Condition
	for _, test := range slices.Sorted(maps.Keys(statement.Condition)) {
		for _, variable := range slices.Sorted(maps.Keys(statement.Condition[test])) {
			conditions = append(conditions, kit.Condition{Test: test, Variable: variable, Values: statement.Condition[test][variable]})
		}
	}
	spec := Spec{}
	spec.set("sid", statement.Sid)
	spec.set("effect", statement.Effect, policydoc.Allow)
	spec.set("actions", []string(statement.Action))
	spec.set("not_actions", []string(statement.NotAction))
	spec.set("resources", []string(statement.Resource))
	spec.set("not_resources", []string(statement.NotResource))
	spec.set("conditions", conditions)
	return spec
}

// queueSpecOf is specOf for a statement of a queue's policy, whose key is its sid.
func queueSpecOf(statement policydoc.Statement) Spec {
	spec := specOf(statement)
	if conditions, given := spec["conditions"]; given {
		spec["condition"] = conditions
	}
	delete(spec, "conditions")
	delete(spec, "sid")
	for field, principals := range map[string]policydoc.Principals{"principals": statement.Principal, "not_principals": statement.NotPrincipal} {
		var list []Spec
		for _, principalType := range slices.Sorted(maps.Keys(principals)) {
			list = append(list, Spec{"type": principalType, "identifiers": []string(principals[principalType])})
		}
		spec.set(field, list)
	}
	return spec
}
