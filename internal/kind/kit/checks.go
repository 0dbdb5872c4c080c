package kit

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
)

// KubernetesNotManaged is why checks are skipped for a spec that leaves Kubernetes to others.
const KubernetesNotManaged = "it does not look into the cluster"

// HasBlocker tells whether any of the findings is a blocker.
func HasBlocker(findings []plan.Finding) bool {
	_, found := plan.FirstBlocker(findings)
	return found
}

// CheckWhenPlanning adds a check that yields only warnings. Planning runs it beside its other reads, and a run leaves it out.
// A cluster that denies it, or does not answer, makes it a skipped check.
func (b *Builder) CheckWhenPlanning(check Check) { b.planChecks = append(b.planChecks, check) }

// CheckPods has planning warn of what, in the cluster, would keep some pods from their role.
func (b *Builder) CheckPods(read PodReader) { b.podReaders = append(b.podReaders, read) }

// allPlanChecks makes the checks of pods last, since they depend on whether the Pod Identity agent is wanted.
func (b *Builder) allPlanChecks() []Check {
	checks := slices.Clone(b.planChecks)
	for _, read := range b.podReaders {
		checks = append(checks, podsCheck(b.Input, read, b.Wants(agentKey)))
	}
	return checks
}
