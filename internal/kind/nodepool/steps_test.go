package nodepool

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const (
	groupSteps = "ec2.launch-template/fitout-workers-* eks.node-group/workers autoscaling.tags/workers"
	roleStep   = "iam.role/Nodes-workers-* "
	probeStep  = " kube.probe/fitout-probe-*"
	// successorSteps and undoSteps are those of a replacement of workers, and of its rollback.
	successorSteps = "ec2.launch-template/fitout-workers-*-* eks.node-group/workers-* autoscaling.tags/workers-*" + probeStep +
		" autoscaling.hold/workers-* autoscaling.hold/workers kube.drain/workers delete:eks.node-group/workers"
	undoSteps = "autoscaling.hold/workers autoscaling.hold/workers-* kube.drain/workers delete:kube.probe/fitout-probe-* " +
		"delete:eks.node-group/workers-* delete:ec2.launch-template/fitout-workers-*-*"
)

// run is a run that has checked its plan if it has waited.
type run struct {
	plan.NoRun
	hasWaited bool
}

func (run) InProgress() bool  { return true }
func (r run) AfterWait() bool { return r.hasWaited }

func TestSteps(t *testing.T) {
	ipv6 := func(x *fixture) { x.Cluster = wt.Parse(*x.Cluster, "KubernetesNetworkConfig: {IpFamily: ipv6}") }
	awsAuthWithPath := func(x *fixture) { x.Cluster.AccessConfig, x.IAM.Path = nil, "/eks/" }
	const (
		policyStep  = "iam.policy/NodesIPv6-workers-* "
		mappingStep = "kube.node-role-mapping/arn:aws:iam::" + account + ":role/Nodes-workers-* "
		newRole     = "create_node_role: true"
	)
	for name, c := range map[string]struct {
		given            edits
		spec, want, undo string
	}{
		"a first group":      {want: roleStep + groupSteps + probeStep},
		"no node to probe":   {spec: "desired_size: 0", want: roleStep + groupSteps},
		"no probe asked for": {spec: "probe: false", want: roleStep + groupSteps},
		"a change in place":  {given: edits{managed}, spec: "max_size: 9", want: roleStep + groupSteps},
		"a kept template":    {given: edits{legacy}, spec: "keep_launch_template: true", want: "eks.node-group/workers autoscaling.tags/workers"},
		"a replacement":      {given: edits{legacy}, want: successorSteps, undo: undoSteps},
		"its role stays":     {given: edits{managed}, spec: toLatest, want: roleStep + successorSteps, undo: undoSteps},
		"its new role goes":  {given: edits{legacy}, spec: newRole, want: roleStep + successorSteps, undo: undoSteps + " delete:iam.role/Nodes-workers-*"},
		"with all that it has": {
			given: edits{legacy, ipv6, awsAuthWithPath}, spec: newRole, want: "iam.policy/eks/NodesIPv6-workers-* " + roleStep + mappingStep + successorSteps,
			undo: undoSteps + " delete:" + mappingStep + "delete:" + roleStep + "delete:iam.policy/eks/NodesIPv6-workers-*",
		},
		"IPv6": {given: edits{ipv6}, want: policyStep + roleStep + groupSteps + probeStep},
		"a removal": {
			given: edits{managed}, spec: remove,
			want: "autoscaling.hold/workers kube.drain/workers delete:eks.node-group/workers", undo: "autoscaling.hold/workers kube.drain/workers",
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := newFixture(t, c.given...)
			desired := x.build(c.spec)
			if got := keysOf(desired); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if (desired.Rollback != nil) != (c.undo != "") {
				t.Fatalf("the rollback is %+v", desired.Rollback)
			} else if desired.Rollback == nil {
				return
			}
			x.Pins, x.Run = desired.Pins, run{}
			abort := buildRollback(x.Input, specOf(x.Input))
			if got := keysOf(abort); got != c.undo {
				t.Errorf("an abort has %s\nwant         %s", got, c.undo)
			}
			if got := plan.NewRollback(abort, nil).Steps; !reflect.DeepEqual(got, desired.Rollback.Steps) {
				t.Errorf("an abort does %v, and the plan has %v", got, desired.Rollback.Steps)
			}
		})
	}
}

// A pass of a run has few facts, and sees the groups come and go.
func TestARunWantsWhatWasPlanned(t *testing.T) {
	database := running(wt.App{Kind: workload.StatefulSet, Name: "db", On: []string{"workers-1"}})
	type progress = func(x *fixture, planned plan.DesiredState)
	unchanged, made := func(*fixture, plan.DesiredState) {}, (*fixture).makeGroup
	alone := func(x *fixture, planned plan.DesiredState) {
		x.groups = nil
		x.makeGroup(planned)
	}
	for name, c := range map[string]struct {
		given    edits
		spec     string
		progress progress
	}{
		"a first group, before it is made": {progress: unchanged},
		"a first group, once it is":        {progress: made},
		"a replacement, before it begins":  {edits{managed, database}, toLatest, unchanged},
		"a replacement, with both groups":  {edits{managed, database}, toLatest, made},
		"a replacement, with the old gone": {edits{managed, database}, toLatest, alone},
		"a takeover, with the old gone":    {edits{legacy, database}, "", alone},
		"a guarded roll, before it begins": {edits{managed, database, running(selectsWorkers)}, toLatest, unchanged},
		"a guarded roll, once it is done":  {edits{managed, database, running(selectsWorkers)}, toLatest, alone},
		"a removal, with the group gone":   {edits{managed, database}, remove, func(x *fixture, _ plan.DesiredState) { x.groups = nil }},
	} {
		t.Run(name, func(t *testing.T) {
			x := newFixture(t, c.given...)
			planned := x.build(c.spec)
			c.progress(x, planned)
			x.Pins, x.Run = planned.Pins, run{hasWaited: true}
			x.facts, x.objects = &facts{groups: x.groups, instanceTypes: x.instanceTypes}, nil
			again := x.build(c.spec)
			planned.Findings, again.Findings = nil, nil
			if got, want := keysOf(again)+"\n"+describe(again), keysOf(planned)+"\n"+describe(planned); got != want {
				t.Errorf("the run wants\n%s\nand the plan\n%s", got, want)
			}
		})
	}
}

func TestTheSpecOfARollback(t *testing.T) {
	for name, c := range map[string]struct {
		given edit
		want  string
	}{
		"after a takeover": {legacy, `{"keep_launch_template":true,"node_group":"workers"}`},
		"with no user data, and the release that was the latest": {
			applied(fmt.Sprintf("%s, user_data: %q", toLatest, mimeUserData)), `{"node_group":"workers","release_version":"` + newRelease + `"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := string(newFixture(t, c.given).build("capacity_type: SPOT").Rollback.Spec); got != c.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestOutputs(t *testing.T) {
	values := map[plan.Key]plan.Fields{groupKey("workers"): {eks.AutoScalingGroup: "eks-workers"}}
	got := newFixture(t, legacy).build("keep_launch_template: true").Outputs(values)
	want := api.NodePoolOutputs{NodeGroup: new("workers"), AutoScalingGroup: new("eks-workers"), NodeRoleARN: new(legacyRole), ReleaseVersion: new(oldRelease)}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %s", lo.Must(json.Marshal(got)))
	}
}
