package kit

import (
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

// NotLookingInside is why checks are skipped for a spec that leaves Kubernetes to others.
const NotLookingInside = "it does not look into the cluster"

// Check is a look at the account that only yields findings.
type Check struct {
	// About completes "Fitout could not check".
	About string
	Run   func(ctx context.Context) ([]plan.Finding, error)
}

// RunChecks runs checks at the same time. One that Fitout lacks the right to run says so in a warning.
func RunChecks(ctx context.Context, checks ...Check) ([]plan.Finding, error) {
	findings := make([][]plan.Finding, len(checks))
	err := cloud.Each(checks, func(i int, check Check) (err error) {
		findings[i], err = check.Run(ctx)
		if failure, _ := cloud.Classify(err); failure.Denied {
			findings[i] = append(findings[i], plan.Skipped("", check.About, failure.Message).WithRemedy("%s", failure.Remedy))
			return nil
		}
		return err
	})
	return slices.Concat(findings...), err
}
