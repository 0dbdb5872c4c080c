package nodepool

import (
	"fmt"
	"strings"
	"testing"

	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

func blocked(code string) string { return "blocker " + code + ", " + created }

func TestLaunchChecks(t *testing.T) {
	script := func(text string) string { return fmt.Sprintf("user_data: %q", text) }
	mimeWith := func(line string) string { return script(strings.Replace(mimeUserData, "echo", line, 1)) }
	key := func(key kmsKey) edits { return edits{func(x *fixture) { x.diskKey = &key }} }
	const ownKey, theirKey = "arn:aws:kms:us-west-2:" + account + ":key/1", "arn:aws:kms:us-west-2:222222222222:key/2"
	admitting := policydoc.New(policydoc.Statement{
		Effect: policydoc.Allow, Action: kit.VolumeKeyActions, Resource: policydoc.Values{"*"},
		Principal: policydoc.Principals{"AWS": {"arn:aws:iam::" + account + ":role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"}},
	})
	invalid, badDisk, keyWarning := blocked("user_data_invalid"), blocked("disk_invalid"), "warning key_policy_needed, "+created
	runBuildCases(t, map[string]buildCase{
		"an unknown type":   {spec: "instance_types: [m99.large]", want: blocked("instance_type_unavailable")},
		"two architectures": {spec: "instance_types: [m5.large, m6g.large]", want: blocked("architecture_mismatch"), has: has("m6g.large does not run")},
		"a custom AMI's":    {spec: "instance_types: [m6g.large], image_id: ami-0a, user_data: join", want: blocked("architecture_mismatch")},
		"a zone lacks the types": {
			given: edits{func(x *fixture) { x.offeredZones = []string{"a"} }}, want: blocked("instance_type_unavailable"), has: has("The zone b offers none"),
		},
		"MIME":                    {spec: script(mimeUserData), want: created, lacks: has("a-secret")},
		"a bare script":           {spec: script("#!/bin/sh"), want: invalid, has: has("MIME multipart")},
		"bootstrap.sh on AL2023":  {spec: mimeWith("/etc/eks/bootstrap.sh"), want: invalid, has: has("no bootstrap.sh")},
		"TOML on Bottlerocket":    {spec: "ami_family: bottlerocket, " + script("[settings]\n"), want: created},
		"MIME on Bottlerocket":    {spec: "ami_family: bottlerocket, " + script(mimeUserData), want: invalid},
		"none on a custom AMI":    {spec: "image_id: ami-0a", want: invalid},
		"another group's label":   {spec: mimeWith(workload.GroupLabel + "=old"), want: blocked("user_data_names_group")},
		"its own group's label":   {spec: mimeWith(workload.GroupLabel + "=workers"), want: created},
		"a disk too small":        {spec: "disk: {size_gib: 8}", want: badDisk, has: has("a disk of 20 GiB")},
		"too small for its AMI":   {spec: "disk: {size_gib: 25}, image_id: ami-0a, user_data: join", want: badDisk, has: has("a disk of 30 GiB")},
		"too many IOPS":           {spec: "disk: {size_gib: 20, iops: 16000}", want: badDisk},
		"too much throughput":     {spec: "disk: {throughput: 1000}", want: badDisk},
		"a key that is not there": {given: key(kmsKey{id: ownKey, problem: "does not exist"}), want: blocked("ebs_key_unusable")},
		"a key that admits it":    {given: key(kmsKey{id: ownKey, arn: ownKey, policy: admitting}), want: created},
		"a key that does not":     {given: key(kmsKey{id: ownKey, arn: ownKey}), want: keyWarning, lacks: has("create-grant")},
		"another account's key":   {given: key(kmsKey{id: theirKey, arn: theirKey}), want: keyWarning, has: has("--key-id " + theirKey)},
		"one that is hidden":      {given: key(kmsKey{id: theirKey}), want: keyWarning, has: has("--key-id KEY_ARN")},
		"at the quota":            {given: edits{func(x *fixture) { x.groupCount = 30 }}, want: "warning quota_reached, " + created},
		"past it":                 {given: edits{func(x *fixture) { x.groupCount = 31 }}, want: created},
		"a denied read": {
			given: edits{func(x *fixture) {
				x.instanceTypes, x.skipped = nil, one(plan.Skipped("", string(instanceTypesCheck), "denied"))
			}},
			want: "warning check_skipped, " + created,
		},
	})
}

// grantsSQS has the old node role allow more than a node needs.
func grantsSQS(x *fixture) {
	sends := policydoc.Statement{Effect: policydoc.Allow, Action: policydoc.Values{"sqs:SendMessage"}, Resource: policydoc.Values{"*"}}
	x.oldRole.Grants = policydoc.GrantsOnlyIn([]policydoc.Document{policydoc.New(sends)}, nil)
}

func TestRoleChecks(t *testing.T) {
	role := func(arn string, trustsEC2 bool) edit {
		return func(x *fixture) {
			x.newRole = &iam.LiveRole{}
			if arn != "" {
				x.newRole.Arn, x.newRole.RoleName = &arn, new(iam.NameInARN(arn))
			}
			if trustsEC2 {
				x.newRole.Trust = kit.NodeTrust(x.Input)
			}
		}
	}
	sharedWith := func(arn string, groups ...*ekstypes.Nodegroup) edit {
		return func(x *fixture) {
			x.roleUsers = map[string]roleUsers{arn: {unmanagedNodes: []string{"i-1"}, groups: groups}}
		}
	}
	const given, own = "node_role_arn: '" + otherRole + "'", "create_node_role: true"
	runBuildCases(t, map[string]buildCase{
		"a sound role":         {given: edits{role(otherRole, true)}, spec: given, want: created},
		"a missing one":        {given: edits{role("", false)}, spec: given, want: blocked("role_not_found")},
		"one at another path":  {given: edits{role("arn:aws:iam::"+account+":role/eks/other", true)}, spec: given, want: blocked("role_not_found")},
		"one not for EC2":      {given: edits{role(otherRole, false)}, spec: given, want: blocked("node_role_incomplete")},
		"a wrong access entry": {given: edits{func(x *fixture) { x.accessEntryType = "STANDARD" }}, spec: given, want: blocked("node_role_unmapped")},
		"a path, and no way to map it": {
			given: edits{func(x *fixture) { x.Cluster.AccessConfig, x.IAM.Path = nil, "/eks/" }}, spec: "manage_kubernetes: false",
			want: "warning no_access_entry, " + created,
		},
		"the new role is shared": {given: edits{sharedWith(otherRole)}, spec: given, want: blocked("node_role_shared"), has: has("is ever deleted", "i-1")},
		"the old role is shared": {
			given: edits{legacy, sharedWith(legacyRole)}, spec: own, want: "blocker node_role_shared, " + takenOverAndReplaced, has: has("Deleting workers"),
		},
		"the successor keeps it in": {given: edits{legacy, sharedWith(legacyRole)}, want: takenOverAndReplaced},
		"another group keeps it in": {
			given: edits{legacy, sharedWith(legacyRole, &ekstypes.Nodegroup{NodegroupName: new("system")})}, spec: own, want: takenOverAndReplaced,
		},
		"grants that stay": {
			given: edits{legacy, grantsSQS}, want: "warning application_grants, " + takenOverAndReplaced, has: has("sqs:SendMessage, which every pod"),
		},
		"grants that go": {given: edits{legacy, grantsSQS}, spec: own, want: "warning application_grants, " + takenOverAndReplaced, has: has("does not go with")},
	})
}

func TestChecksOfWhatGoes(t *testing.T) {
	alarm := func(state watchtypes.StateValue) edits {
		return edits{managed, func(x *fixture) { x.alarms = []cloudwatch.Alarm{{Name: "errors", State: state}} }}
	}
	const spot = "capacity_type: SPOT"
	runBuildCases(t, map[string]buildCase{
		"a load balancer": {given: edits{managed, asg("LoadBalancerNames: [web]")}, spec: spot, want: "blocker load_balancer_attached, " + replaced},
		"a waived one": {
			given: edits{managed, asg("LoadBalancerNames: [web]")}, spec: spot + ", waivers: [{code: load_balancer_attached, object: workers, reason: Unused}]",
			want: "warning load_balancer_attached, " + replaced, lacks: has("waiver_unused"),
		},
		"a waiver of nothing": {
			given: edits{managed}, spec: spot + ", waivers: [{code: no_room, object: web, reason: A slip}]", want: replaced,
			has: has("waiver_unused web", "Unplaced:[web]"),
		},
		"a schedule": {
			given: edits{managed, func(x *fixture) { x.scalingRules = []string{"the schedule nightly"} }}, spec: spot,
			want: "warning not_carried_over, " + replaced, has: has("the schedule nightly"),
		},
		"a removal after a cancelled takeover": {
			given: edits{legacy, held, func(x *fixture) { x.originalGroup, x.groups = x.groups[0], nil }, managed}, spec: remove,
			want: "blocker replacement_unfinished, change_removal",
		},
		"an alarm that is OK":       {given: alarm("OK"), spec: spot, want: replaced},
		"one that is not":           {given: alarm("ALARM"), spec: spot, want: "warning alarm_not_ok, " + replaced},
		"one with too little data":  {given: alarm("INSUFFICIENT_DATA"), spec: spot, want: "warning alarm_not_ok, " + replaced},
		"one that is missing":       {given: alarm(""), spec: spot, want: "blocker alarm_not_found, " + replaced},
		"no alarm for a mere label": {given: alarm(""), spec: "labels: {a: b}", want: "change_in_place"},
		"alarms may not be read": {
			given: edits{managed, func(x *fixture) { x.alarmsDenied = &cloud.Failure{} }}, spec: spot, want: "blocker access_denied, " + replaced,
		},
	})
}
