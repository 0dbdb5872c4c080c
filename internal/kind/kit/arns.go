package kit

import (
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/fitout-eks/fitout/internal/plan"
)

// ARNElsewhere reports a field's ARN whose part, such as its region, is not the cluster's.
func ARNElsewhere(field string, given arn.ARN, part, has, needs string) plan.Finding {
	return plan.Blocker("arn_elsewhere", field, "%s is in the %s %s, and the cluster is in %s.", given, part, has, needs).
		WithRemedy("Give an ARN of the cluster's own %s.", part)
}

// OwnResourceNamed reports a field that names, as someone else's, what the enablement has made.
func OwnResourceNamed(field string, given arn.ARN) plan.Finding {
	return plan.Blocker("own_resource_named", field, "%s is this enablement's own, and is deleted once the spec stops asking for it.", given).
		WithRemedy("Leave it out of %s, and let Fitout go on making it.", field)
}
