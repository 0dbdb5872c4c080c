// Package chartvalues checks the values of a Helm chart or an EKS add-on.
package chartvalues

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Dropped names the settings of a chart or an add-on that other values leave out. It gives no value, which may be a secret.
func Dropped(have, want map[string]any) []string { return droppedBelow("the value ", have, want) }

func droppedBelow(path string, have, want map[string]any) (dropped []string) {
	for _, key := range slices.Sorted(maps.Keys(have)) {
		wanted, isKept := want[key]
		if table, isTable := have[key].(map[string]any); isTable {
			wantedTable, _ := wanted.(map[string]any)
			dropped = append(dropped, droppedBelow(path+"/"+key, table, wantedTable)...)
		} else if !isKept && have[key] != nil {
			dropped = append(dropped, path+"/"+key)
		}
	}
	return dropped
}

// CheckRoles refuses a chart's or an add-on's values that give a service account a role, which no guardrail would then see.
func CheckRoles(object string, values any) []plan.Finding {
	if text, _ := json.Marshal(values); !bytes.Contains(text, []byte("eks.amazonaws.com/role-arn")) { // Plain data always encodes.
		return nil
	}
	return []plan.Finding{
		plan.Blocker("values_pass_role", object, "The values give a service account an IAM role, whose permissions the plan could not show.").
			WithRemedy("Drop the annotation. Have the spec make or name the role, or request a workload identity for the service account."),
	}
}

// Invalid reports a value that the schema of a chart or an add-on refuses. The subject names that, with its version.
func Invalid(key plan.Key, subject, pointer, detail string) plan.Finding {
	return plan.Blocker("values_invalid", string(key), "For %s, the value %s is refused.", subject, cmp.Or(pointer, "/")).
		WithDetail(detail).WithRemedy("Fix or drop that value. It may have been written for another version.")
}
