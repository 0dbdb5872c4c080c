package kit

import (
	"context"
	"slices"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// CheckWhenPlanning adds a check that yields only warnings. Planning runs it beside its other reads, and a run leaves it out.
// A cluster that denies it, or does not answer, makes it a skipped check.
func (d *Builder) CheckWhenPlanning(check Check) { d.planChecks = append(d.planChecks, check) }

func (d *Builder) runPlanChecks(ctx context.Context) ([]plan.Finding, error) {
	findings := make([][]plan.Finding, len(d.planChecks))
	err := cloud.Each(d.planChecks, func(i int, check Check) (err error) {
		findings[i], err = RunChecks(ctx, check)
		if failure, inCluster := kube.Classify(err); inCluster {
			findings[i] = append(findings[i], plan.Skipped("", check.About, failure.Message).WithRemedy("%s", failure.Remedy))
			return nil
		}
		return err
	})
	return slices.Concat(findings...), err
}

// CheckPods warns of what, in the cluster, would keep pods from their role. The function gives the credentials and the workloads.
func (d *Builder) CheckPods(find func(context.Context) (credcheck.Facts, error)) {
	d.CheckWhenPlanning(Check{About: "that the pods can get their credentials", Run: func(ctx context.Context) ([]plan.Finding, error) {
		facts, err := find(ctx)
		if err != nil {
			return nil, err
		}
		facts.IPv6, facts.NoAgentPlanned = d.IPFamily() == ekstypes.IpFamilyIpv6, !d.Wants(agentKey)
		skipped, err := facts.Read(ctx)
		if err != nil {
			return nil, err
		}
		findings := slices.Concat(skipped, facts.Check())
		if hasAssociation(d.Input) {
			return findings, nil
		}
		denied, err := RunChecks(ctx, unmanagedNodesCheck(d.Input, facts.Nodes))
		return append(findings, denied...), err
	}})
}
