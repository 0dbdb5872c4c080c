package kind

import (
	"context"
	"slices"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// CheckAside adds a check that yields only warnings. Planning runs it beside its other reads, and a run leaves it out.
// A cluster that denies it, or does not answer, makes it a skipped check.
func (d *Draft) CheckAside(check Check) { d.asides = append(d.asides, check) }

func (d *Draft) runAsides(ctx context.Context) ([]plan.Finding, error) {
	findings := make([][]plan.Finding, len(d.asides))
	err := cloud.Each(d.asides, func(i int, check Check) (err error) {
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
func (d *Draft) CheckPods(find func(context.Context) (credcheck.Facts, error)) {
	d.CheckAside(Check{About: "that the pods can get their credentials", Run: func(ctx context.Context) ([]plan.Finding, error) {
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
		if d.hasAssociation() {
			return findings, nil
		}
		denied, err := RunChecks(ctx, d.unmanagedNodesCheck(facts.Nodes))
		return append(findings, denied...), err
	}})
}
