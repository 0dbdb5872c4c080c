package kit

import (
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Check reads something at plan time, and yields only findings.
type Check struct {
	// About completes "Fitout could not check". It identifies a skipped check in stored plans.
	About string
	Run   func(ctx context.Context) ([]plan.Finding, error)
}

func (c Check) skipped(failure cloud.Failure) plan.Finding {
	return plan.Skipped("", c.About, failure.Message).WithRemedy("%s", failure.Remedy)
}

// RunChecks runs checks at the same time. One that AWS denies is reported as skipped.
func RunChecks(ctx context.Context, checks ...Check) ([]plan.Finding, error) {
	findings := make([][]plan.Finding, len(checks))
	err := cloud.Each(checks, func(i int, check Check) (err error) {
		findings[i], err = check.Run(ctx)
		if failure, _ := cloud.Classify(err); failure.Denied {
			findings[i] = append(findings[i], check.skipped(failure))
			return nil
		}
		return err
	})
	return slices.Concat(findings...), err
}

// runWhenPlanning is RunChecks for later. Any error from Kubernetes also skips a check.
func runWhenPlanning(checks []Check) func(context.Context) ([]plan.Finding, error) {
	return func(ctx context.Context) ([]plan.Finding, error) {
		findings := make([][]plan.Finding, len(checks))
		err := cloud.Each(checks, func(i int, check Check) (err error) {
			findings[i], err = RunChecks(ctx, check)
			if failure, fromKubernetes := kube.Classify(err); fromKubernetes {
				findings[i] = append(findings[i], check.skipped(failure))
				return nil
			}
			return err
		})
		return slices.Concat(findings...), err
	}
}
