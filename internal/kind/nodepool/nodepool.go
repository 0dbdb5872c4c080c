// Package nodepool is the kind that makes a managed node group, or takes one over and refreshes it without downtime.
package nodepool

import (
	"context"
	"encoding/json"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// Kind implements kind.Kind and kind.Namer.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: "node-pool", Title: "node pool", Spec: specSchema, Outputs: "NodePoolOutputs",
		FreeForm:       []string{"/user_data"},
		VersionOutputs: []string{"release_version"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return readSpec(raw).validate() }

// DefaultName implements kind.Namer.
func (Kind) DefaultName(raw json.RawMessage) string { return readSpec(raw).NodeGroup }

// Build implements kind.Kind. It runs again in each pass of a run, and has to want the same while the groups come and go.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	d := &design{Builder: kit.Builder{Input: in}, spec: readSpec(in.Spec), last: readSpec(in.LastSpec)}
	parts := []func(context.Context) error{d.readPool, d.chooseShape, d.chooseChange, d.surveyPods, d.addSteps}
	if in.Spec == nil {
		d.spec = readSpec(in.LastSpec, in.RemovalSpec)
		parts = []func(context.Context) error{d.readPool, d.chooseRemoval, d.surveyPods, d.addRemoval}
	}
	d.Waivers = d.spec.Waivers
	switch {
	case in.Cluster == nil:
		return d.DesiredState()
	case in.Run.Aborting():
		return d.wayBack(d.pinnedMove()), nil
	}
	if err := d.RunInOrder(ctx, parts...); err != nil {
		return plan.DesiredState{}, err
	} else if d.Blocked() {
		return d.Incomplete()
	}
	if err := d.check(ctx); err != nil { // Its blockers leave the steps in the plan.
		return plan.DesiredState{}, err
	}
	if in.Spec != nil {
		d.ReportIgnored(specSchema, d.ignoredFields())
	}
	desired, err := d.DesiredState()
	desired.Deletions, desired.Rollback, desired.DeletionGuard = d.retirements, d.back, d.guard
	if in.Spec != nil {
		desired.Outputs = d.outputs
	}
	return desired, err
}

type design struct {
	kit.Builder
	// last is the spec of the last request that succeeded.
	spec, last spec

	// members are the pool's groups, oldest first. There are several during a replacement, and after one that was given up.
	members []*member
	// base is the one that the spec's silence refers to. It is nil for a first group.
	base *member
	want shape
	// disk is the main one in the wanted template. It is nil where the template is kept.
	disk *ec2types.LaunchTemplateEbsBlockDeviceRequest

	// memory stands in for the base, or for its template, where someone has deleted that.
	memory *memory

	// subnets and groups are empty where the pool keeps what its group has.
	subnets, groups launch.Choice

	change  change
	reasons []string
	// target names the group that is to stay.
	target string
	// move is nil unless pods have to be moved, or nodes uncordoned.
	move *move
	// guarded says that Fitout guards the group's rolling update, or takes down the guard of an earlier one.
	guarded bool
	// stays says why a change that restarts nodes is not made with a new group.
	stays string
	// survey is nil where the pods have not been looked at.
	survey *survey

	isRoleNew   bool
	retirements []plan.Deletion
	back        *plan.Rollback
	facts       facts
}

func (d *design) outputs(values map[plan.Key]plan.Fields) any {
	group := values[eks.NodeGroup{Name: d.target}.Key()]
	return api.NodePoolOutputs{
		NodeGroup: &d.target, NodeGroupARN: lo.EmptyableToPtr(group[eks.ARN]), AutoScalingGroup: lo.EmptyableToPtr(group[eks.AutoScalingGroup]),
		LaunchTemplateID: lo.EmptyableToPtr(group[eks.TemplateID]), LaunchTemplateVersion: lo.EmptyableToPtr(group[eks.TemplateVersion]),
		NodeRoleARN: &d.want.RoleARN, ReleaseVersion: lo.EmptyableToPtr(d.want.Release),
	}
}
