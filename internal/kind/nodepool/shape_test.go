package nodepool

import (
	"fmt"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
)

const (
	created  = "change_create"
	replaced = "change_replace"
	// takenOverAndReplaced is what a refresh of the legacy group comes to.
	takenOverAndReplaced = "warning taken_over, change_replace"
)

func clusterVersion(version string) edit { return func(x *fixture) { x.Cluster.Version = &version } }

func TestSettings(t *testing.T) {
	labelled := edits{applied("labels: {a: '1', b: '2'}, tags: {Old: tag}"), group("Labels: {theirs: kept}")}
	runBuildCases(t, map[string]buildCase{
		"the defaults": {want: created, has: has(
			"InstanceTypes:[t3.medium] AMIType:AL2023_x86_64_STANDARD CapacityType:ON_DEMAND Version:1.34 Release:"+newRelease+" Min:1 Max:2",
			"Subnets:[subnet-a subnet-b]", "StartSize:2", "HttpTokens:required", "HttpPutResponseHopLimit:1", "Encrypted:true", "VolumeType:gp3", "AmazonEKS_CNI_Policy",
		)},
		"a size of zero":          {spec: "desired_size: 0", want: created, has: has("Min:0 Max:2", "StartSize:0")},
		"a large minimum":         {spec: "min_size: 5", want: created, has: has("Min:5 Max:5", "StartSize:5")},
		"a minimum above the max": {given: edits{managed}, spec: "min_size: 10", want: "blocker sizes_conflict"},
		"what the last spec had goes": {
			given: labelled, spec: "labels: {a: '1', c: '3'}", want: "change_in_place", has: has("Labels:{Set:map[a:1 c:3 theirs:kept] Drop:[b]}", "Drop:[Old]"),
		},
		"remove_labels": {given: labelled, spec: "remove_labels: [theirs]", want: "change_in_place", has: has("Drop:[a b theirs]")},
		"remove_taints": {
			given: edits{managed, group("Taints: [{Key: old, Effect: NO_SCHEDULE}]"), asg("Tags: [{Key: " + taintTag + "old, Value: ':NoSchedule'}]")},
			spec:  "remove_taints: [old]", want: "change_in_place", has: has("Drop:[old:NoSchedule]", "Drop:["+taintTag+"old]"),
		},
		"the autoscaler is told of the nodes": {
			spec: "labels: {a: '1'}, taints: [{key: batch, value: only, effect: NoSchedule}], disk: {size_gib: 80}", want: created,
			has: has("node-template/label/a:1", "node-template/taint/batch:only:NoSchedule", "resources/ephemeral-storage:80Gi"),
		},
		"people's tags go to the successor's Auto Scaling group": {
			given: edits{legacy, asg("Tags: [{Key: Backup, Value: never, PropagateAtLaunch: true}, {Key: 'eks:cluster-name', Value: orders}]")},
			want:  takenOverAndReplaced, has: has("Backup:never", "ForInstances:[Backup]"), lacks: has("eks:cluster-name"),
		},
		"too many tags": {
			spec: "labels: {" + strings.Join(lo.Times(44, func(i int) string { return fmt.Sprint("l", i, ": a") }), ", ") + "}", want: "blocker too_many_tags",
		},
		"policies for another's role": {given: edits{legacy}, spec: "node_role_policies: [extra]", want: "blocker role_not_owned"},
		"policies for Fitout's":       {spec: "node_role_policies: [extra]", want: created, has: has("{extra ")},
		"desired_size of a group that exists": {
			given: edits{managed}, spec: "desired_size: 3", has: has("field_ignored desired_size"),
		},
	})
}

func TestAMI(t *testing.T) {
	customGroup := edits{legacy, group("AmiType: CUSTOM"), template("ImageId: ami-0a, " + userData("#!/bin/sh"))}
	onAL2 := edits{legacy, group("AmiType: AL2_ARM_64, InstanceTypes: [m6g.large], Version: '1.32', ReleaseVersion: 1.32.0-20250915"),
		template(userData(mimeUserData))}
	published := func(release amiRelease) edit {
		return func(x *fixture) {
			x.amiReleases[amiReleaseParameter(ekstypes.AMITypesAl2023X8664Standard, "1.34")] = release
		}
	}
	const unavailable = "blocker image_unavailable"
	runBuildCases(t, map[string]buildCase{
		"for Graviton":            {spec: "instance_types: [m6g.large]", want: created, has: has("AL2023_ARM_64_STANDARD")},
		"for a GPU":               {spec: "instance_types: [g5.xlarge], ami_family: bottlerocket", want: created, has: has("BOTTLEROCKET_x86_64_NVIDIA")},
		"for Neuron":              {spec: "instance_types: [inf2.xlarge]", want: created, has: has("AL2023_x86_64_NEURON")},
		"for Windows":             {spec: "ami_type: WINDOWS_CORE_2022_x86_64", want: created, has: has("/dev/sda1", "probe_not_run")},
		"none matches":            {given: edits{legacy, group("AmiType: BOTTLEROCKET_x86_64_FIPS")}, spec: "ami_family: al2023", want: unavailable},
		"none is published":       {given: edits{published(amiRelease{})}, want: unavailable, has: has("EKS publishes no image")},
		"AL2 for a first group":   {spec: "ami_family: al2", want: unavailable, has: has("past Kubernetes 1.32")},
		"AL2 while there is one":  {given: edits{clusterVersion("1.32")}, spec: "ami_family: al2", want: "warning image_unsupported, " + created},
		"AL2 on a newer cluster":  {given: onAL2, want: unavailable + ", warning version_raised", has: has("past Kubernetes 1.32", "al2023")},
		"AL2's user data":         {given: onAL2, spec: "ami_family: al2023", want: "blocker user_data_not_portable"},
		"the release stays":       {given: edits{managed}, has: has("Release:" + oldRelease)},
		"latest never goes back":  {given: edits{managed, published(amiRelease{newest: "1.34.0-20250101"})}, spec: "release_version: latest", has: has(oldRelease)},
		"a release of the future": {spec: "release_version: 1.34.9-20990101", want: unavailable + ", " + created, has: has("whose newest is " + newRelease)},
		"another version's":       {spec: "release_version: 1.33.0-20250915", want: unavailable + ", " + created},
		"from AL2 to AL2023": {
			given: onAL2, spec: `ami_family: al2023, user_data: ""`, want: "warning taken_over, warning version_raised, " + replaced,
			has: has("1.32 to 1.34", "AL2023_ARM_64_STANDARD", "Release:"+newRelease),
		},
		"a brand new release is passed over": {
			given: edits{published(amiRelease{newest: newRelease, justPublished: true, previous: oldRelease})},
			want:  created, has: has("Release:"+oldRelease, "the one before"),
		},
		"unless it is asked for": {
			given: edits{published(amiRelease{newest: newRelease, justPublished: true})}, spec: "release_version: latest",
			want: "warning release_just_published, " + created, has: has("Release:" + newRelease),
		},
		"or named": {
			given: edits{published(amiRelease{newest: newRelease, justPublished: true, previous: oldRelease})}, spec: "release_version: " + newRelease,
			want: "warning release_just_published, " + created, has: has("Release:" + newRelease),
		},
		"a new group of an older Kubernetes": {spec: "kubernetes_version: '1.33'", want: "blocker version_unsupported"},
		"an update to an older Kubernetes": {
			given: edits{managed}, spec: "kubernetes_version: '1.33'", want: "blocker version_unsupported, warning change_rolling",
		},
		"a custom image stays":     {given: customGroup, want: takenOverAndReplaced, has: has("ImageId:ami-0a", "/dev/sda1")},
		"and takes no release":     {given: customGroup, spec: "release_version: latest", want: "blocker custom_image"},
		"its user data is its own": {given: customGroup, spec: `image_id: ""`, want: "blocker user_data_not_portable"},
		"one that cannot be seen":  {spec: "image_id: ami-0b, user_data: join", want: unavailable + ", " + created},
	})
}

func TestReleaseParameters(t *testing.T) {
	for amiType, want := range map[ekstypes.AMITypes]string{
		"AL2_x86_64_GPU":             "eks/optimized-ami/1.32/amazon-linux-2-gpu/recommended/release_version",
		"AL2023_ARM_64_STANDARD":     "eks/optimized-ami/1.32/amazon-linux-2023/arm64/standard/recommended/release_version",
		"BOTTLEROCKET_x86_64_NVIDIA": "bottlerocket/aws-k8s-1.32-nvidia/x86_64/latest/image_version",
		"WINDOWS_FULL_2022_x86_64":   "ami-windows-latest/Windows_Server-2022-English-Full-EKS_Optimized-1.32",
	} {
		if got := amiReleaseParameter(amiType, "1.32"); got != "/aws/service/"+want {
			t.Errorf("%s: got %s", amiType, got)
		}
	}
	const windowsAMI = ekstypes.AMITypesWindowsCore2022X8664
	if got, err := amiReleaseInParameter(windowsAMI, "name", `{"release_version": "1.32-2025.11.15"}`); got != "1.32-2025.11.15" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := amiReleaseInParameter(windowsAMI, "name", "ami-0a"); err == nil {
		t.Error("what is no JSON names a release")
	}
}

func TestTemplate(t *testing.T) {
	instances := func(groups ...string) edit {
		return func(x *fixture) {
			for _, ids := range groups {
				x.oldInstances = append(x.oldInstances, ec2types.Instance{SecurityGroups: lo.Map(strings.Fields(ids), func(id string, _ int) ec2types.GroupIdentifier {
					return ec2types.GroupIdentifier{GroupId: &id}
				})})
			}
		}
	}
	runBuildCases(t, map[string]buildCase{
		"the group's disk size stays": {given: edits{legacy, group("DiskSize: 50")}, want: takenOverAndReplaced, has: has("VolumeSize:50")},
		"a large gp2 keeps its speed": {
			given: edits{legacy, template("BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: 2000, VolumeType: gp2}}]")},
			want:  takenOverAndReplaced, has: has("Iops:6000", "Throughput:250", "VolumeType:gp3"),
		},
		"the main disk moves to Bottlerocket's data volume": {
			given: edits{applied("disk: {size_gib: 80}")}, spec: "ami_family: bottlerocket", want: replaced, has: has("xvdb.Ebs.VolumeSize:80"),
			lacks: has("xvda.Ebs.VolumeSize"),
		},
		"other settings and tags are carried over": {
			given: edits{legacy, group("InstanceTypes: []"), template(
				"InstanceType: t3.medium, Monitoring: {Enabled: true}, TagSpecifications: [{ResourceType: instance, Tags: [{Key: Team, Value: orders}]}]")},
			want: takenOverAndReplaced, has: has("InstanceTypes:[t3.medium]", "Monitoring.Enabled:true", "orders"), lacks: has("InstanceType:"),
		},
		"the security groups of all old nodes are": {
			given: edits{legacy, instances("sg-cluster sg-db sg-odd", "sg-cluster sg-db")}, want: takenOverAndReplaced, has: has("sg-db"), lacks: has("sg-odd"),
		},
		"the cluster's alone need not be": {given: edits{legacy, instances("sg-cluster")}, want: takenOverAndReplaced, lacks: has("SecurityGroupIds")},
		"EKS's group for SSH cannot be": {
			given: edits{legacy, group("RemoteAccess: {Ec2SshKey: ops}, Resources: {RemoteAccessSecurityGroup: sg-ssh}"), instances("sg-cluster sg-ssh")},
			want:  "warning ssh_closed, " + takenOverAndReplaced, has: has("KeyName:ops"), lacks: has("sg-ssh"),
		},
	})
}

func TestNetwork(t *testing.T) {
	// unproven is an empty first group from before Fitout checked networks.
	unproven := func(x *fixture) {
		applied("desired_size: 0")(x)
		delete(x.LastPins, networkCheckedPin)
	}
	subnetGone := func(x *fixture) { delete(x.network.Subnets, "subnet-b") }
	for name, c := range map[string]struct {
		given edits
		spec  string
		want  bool
	}{
		"a first group":            {want: true},
		"a group that works":       {given: edits{managed}},
		"new security groups":      {given: edits{managed}, spec: "security_group_ids: [sg-own]", want: true},
		"the same security groups": {given: edits{applied("security_group_ids: [sg-own]")}, spec: "security_group_ids: [sg-own]"},
		"an unproven group":        {given: edits{unproven}, want: true},
		"whose template is kept":   {given: edits{unproven}, spec: "keep_launch_template: true"},
	} {
		t.Run("whether it is read for "+name, func(t *testing.T) {
			x := newFixture(t, c.given...)
			x.build(c.spec)
			r := newRequest(x.Input, specOf(x.Input))
			if got := choosesFromNetwork(r, findPool(r, x.facts)); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
	runBuildCases(t, map[string]buildCase{
		"given subnets":                       {spec: "subnet_ids: [subnet-b]", want: created, has: has("Subnets:[subnet-b]")},
		"a subnet that is not there":          {spec: "subnet_ids: [subnet-z]", want: "blocker subnet_unusable, " + created},
		"given groups keep the cluster's":     {given: edits{managed}, spec: "security_group_ids: [sg-own]", want: replaced, has: has("sg-cluster, sg-own")},
		"a proven group keeps its subnets":    {given: edits{managed, subnetGone}, has: has("Subnets:[subnet-a subnet-b]")},
		"an unproven one loses a bad subnet":  {given: edits{unproven, subnetGone}, want: "warning network_changed, " + replaced, has: has("Subnets:[subnet-a]")},
		"and keeps those that pass the check": {given: edits{unproven}, has: has("Subnets:[subnet-a subnet-b]")},
		"nodes that never had the cluster's group do not get it": {
			given: edits{legacy, template("NetworkInterfaces: [{DeviceIndex: 0, Groups: [sg-old]}]")}, spec: "security_group_ids: [sg-own]",
			want: takenOverAndReplaced, has: has("Groups.0:sg-own"), lacks: has("sg-cluster", "sg-old", "SecurityGroupIds"),
		},
	})
}
