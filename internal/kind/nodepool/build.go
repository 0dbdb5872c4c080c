package nodepool

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// request is what was asked for, and the builder that collects the answer.
type request struct {
	kit.Builder
	// last is the spec of the last request that succeeded.
	spec, last spec
	// upgrade is nil unless the request is an upgrade's.
	upgrade *upgradeChoices
}

func newRequest(in kind.Input, spec spec) *request {
	r := &request{Builder: kit.Builder{Input: in, Waivers: spec.Waivers}, spec: spec, last: parseSpec(in.LastSpec)}
	r.takeUpgradeChoices()
	return r
}

func (r *request) isRemoval() bool { return r.Spec == nil }

func (r *request) reportWaivable(finding plan.Finding) { r.Report(r.Waivable(finding)) }

// build says what the pool should consist of.
func build(in kind.Input, spec spec, f *facts) (plan.DesiredState, error) {
	r := newRequest(in, spec)
	c := decide(r, f)
	if r.Blocked() {
		return r.Incomplete()
	}
	r.Report(f.skipped...)
	pods := checkPods(c, f) // It comes before the steps, since what a drain may disrupt is part of its step.
	steps := addSteps(c, pods.Result)
	if r.Blocked() {
		return r.Incomplete()
	}
	if c.isCheckable() { // Blockers from here on leave the steps in the plan.
		reportChecks(c, f, pods)
	}
	if !r.isRemoval() {
		r.ReportIgnored(specSchema, ignoredFields(c))
	}
	desired, err := r.DesiredState()
	if !r.isRemoval() {
		desired.Outputs = func(values map[plan.Key]plan.Fields) any { return outputs(c, values) }
	}
	desired.Deletions, desired.Rollback, desired.DeletionGuard = steps.deletions, steps.rollback, deletionGuard(in.AWS)
	return desired, err
}

// decide works out the change. Each decision builds on those before it, so it stops at a blocker, and its result is then of no use.
// gatherFacts makes the same decisions in the same order, to learn what each of them needs read.
func decide(r *request, f *facts) *change {
	p := findPool(r, f)
	if r.Blocked() {
		return nil
	}
	if r.isRemoval() {
		return removal(r, p, f)
	}
	want := chooseSettings(r, p, f)
	if r.Blocked() {
		return nil
	}
	chooseTemplateAndNetwork(r, p, want, f)
	if r.Blocked() {
		return nil
	}
	chooseAMIRelease(r, p, &want.shape, f)
	if r.Blocked() {
		return nil
	}
	c := classify(r, p, want, f)
	chooseStrategy(c, f)
	if r.Blocked() {
		return nil
	}
	completeChange(c, f)
	return c
}

func outputs(c *change, values map[plan.Key]plan.Fields) api.NodePoolOutputs {
	group := values[groupKey(c.target)]
	return api.NodePoolOutputs{
		NodeGroup:             &c.target,
		NodeGroupARN:          lo.EmptyableToPtr(group[eks.ARN]),
		AutoScalingGroup:      lo.EmptyableToPtr(group[eks.AutoScalingGroup]),
		LaunchTemplateID:      lo.EmptyableToPtr(group[eks.TemplateID]),
		LaunchTemplateVersion: lo.EmptyableToPtr(group[eks.TemplateVersion]),
		NodeRoleARN:           &c.want.RoleARN,
		ReleaseVersion:        lo.EmptyableToPtr(c.want.AMIRelease),
	}
}
