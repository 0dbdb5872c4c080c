package nodepool

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const (
	account      = "111111111111"
	legacyRole   = "arn:aws:iam::" + account + ":role/legacy"
	otherRole    = "arn:aws:iam::" + account + ":role/other"
	oldRelease   = "1.34.0-20250915"
	newRelease   = "1.34.0-20251120"
	mimeUserData = "Content-Type: multipart/mixed; boundary=\"//\"\n\n--//\n\n#!/bin/sh\necho a-secret\n--//--\n"
)

// fixture is the input and the hand-made facts of a request for the pool workers, on Kubernetes 1.34 in the zones a and b.
type fixture struct {
	t *testing.T
	kind.Input
	*facts
	// objects are the cluster's, beside the nodes of its groups.
	objects []any
}

// An edit changes a fixture, which starts with no node group.
type (
	edit  = func(*fixture)
	edits = []edit
)

func newFixture(t *testing.T, given ...edit) *fixture {
	subnet := func(zone string) launch.Subnet {
		return launch.Subnet{Zone: zone, Free: 100, Table: "rtb-1", Routes: launch.Routes{Default: "nat-1"}}
	}
	x := &fixture{t: t, Input: kind.Input{
		AWS: cloud.Target{Place: cloud.Place{Partition: "aws", Region: "us-west-2", Account: account}, Cluster: "orders"},
		Cluster: wt.Parse(ekstypes.Cluster{},
			"Version: '1.34', AccessConfig: {AuthenticationMode: API}, ResourcesVpcConfig: {VpcId: vpc-1, ClusterSecurityGroupId: sg-cluster}"),
		Charts: &helm.Sources{}, Name: "workers", Run: plan.NoRun{},
		Owner: plan.Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: "node-pool/workers"},
	}, facts: &facts{
		instanceTypes: knownInstanceTypes, amiReleases: maps.Clone(publishedReleases), customAMIs: map[string]*ec2types.Image{"ami-0a": customAMI, "ami-0b": nil},
		network: &launch.Facts{
			Cluster: launch.Cluster{Name: "orders", VPC: "vpc-1", Subnets: []string{"subnet-a", "subnet-b"}, Group: "sg-cluster"},
			Subnets: map[string]launch.Subnet{"subnet-a": subnet("a"), "subnet-b": subnet("b")},
			Waive:   func(finding plan.Finding) plan.Finding { return finding },
		},
	}}
	for _, edit := range given {
		edit(x)
	}
	return x
}

var (
	knownInstanceTypes = map[string]ec2types.InstanceTypeInfo{
		"t3.medium":   instanceType("t3.medium", ""),
		"m5.large":    instanceType("m5.large", ""),
		"g5.xlarge":   instanceType("g5.xlarge", "GpuInfo: {Gpus: [{Manufacturer: NVIDIA, Count: 1}]}"),
		"inf2.xlarge": instanceType("inf2.xlarge", "NeuronInfo: {}"),
		"m6g.large":   *wt.Parse(instanceType("m6g.large", ""), "ProcessorInfo: {SupportedArchitectures: [arm64]}"),
	}
	publishedReleases = func() map[string]amiRelease {
		releases := map[string]amiRelease{}
		for _, name := range eksAMITypes() {
			for _, version := range []string{"1.32", "1.33", "1.34"} {
				releases[amiReleaseParameter(ekstypes.AMITypes(name), version)] = amiRelease{newest: version + ".0-20251120"}
			}
		}
		return releases
	}()
	customAMI = wt.Parse(ec2types.Image{},
		"State: available, Architecture: x86_64, RootDeviceName: /dev/sda1, BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 30}}]")
)

// legacy is a group of two nodes that someone else has made, with no launch template.
func legacy(x *fixture) {
	live := wt.Parse(ekstypes.Nodegroup{}, `NodegroupName: workers, NodegroupArn: arn-of-workers, ClusterName: orders, Status: ACTIVE,
		CreatedAt: "2025-01-01T00:00:00Z", AmiType: AL2023_x86_64_STANDARD, Version: '1.34', CapacityType: ON_DEMAND, InstanceTypes: [m5.large],
		Subnets: [subnet-a, subnet-b], ScalingConfig: {MinSize: 1, DesiredSize: 2, MaxSize: 4}`)
	live.NodeRole, live.ReleaseVersion = new(legacyRole), new(oldRelease)
	x.groups = []*nodeGroup{{Nodegroup: live, name: "workers", asg: &scalingtypes.AutoScalingGroup{}}}
}

// group lays fields over the oldest group, and asg over its Auto Scaling group.
func group(fields string) edit {
	return func(x *fixture) { x.groups[0].Nodegroup = wt.Parse(*x.groups[0].Nodegroup, fields) }
}

func asg(fields string) edit {
	return func(x *fixture) { x.groups[0].asg = wt.Parse(*x.groups[0].asg, fields) }
}

var held = asg("Tags: [{Key: 'fitout:held:enabled', Value: 'true'}]")

// template gives the oldest group a launch template of someone else's.
func template(fields string) edit {
	return func(x *fixture) {
		x.groups[0].LaunchTemplate = &ekstypes.LaunchTemplateSpecification{Name: new("terraform")}
		x.groups[0].template = &ec2.TemplateVersion{Content: *wt.Parse(ec2.Content{}, fields)}
	}
}

func userData(script string) string {
	return "UserData: " + base64.StdEncoding.EncodeToString([]byte(script))
}

func running(objects ...any) edit {
	return func(x *fixture) { x.objects = append(x.objects, objects...) }
}

// applied has the pool as a request with some fields has left it.
func applied(fields string) edit {
	return func(x *fixture) {
		desired := x.build(fields)
		x.groups, x.LastSpec, x.LastPins = nil, x.Spec, desired.Pins
		x.makeGroup(desired)
	}
}

// managed is a pool that Fitout has made, with the older AMI release.
var managed = applied("instance_types: [m5.large], max_size: 4, release_version: " + oldRelease)

// makeGroup adds the group that a desired state wants, as its run would.
func (x *fixture) makeGroup(desired plan.DesiredState) {
	want := wanted[eks.NodeGroup](x.t, desired)
	x.groups = append(x.groups, &nodeGroup{
		name: want.Name, template: &ec2.TemplateVersion{Content: want.Template.Content}, asg: &scalingtypes.AutoScalingGroup{},
		Nodegroup: &ekstypes.Nodegroup{
			NodegroupName: &want.Name, NodegroupArn: new("arn-of-" + want.Name), Status: ekstypes.NodegroupStatusActive, CreatedAt: &wt.Now,
			AmiType: want.AMIType, Version: &want.Version, ReleaseVersion: &want.AMIRelease, CapacityType: want.CapacityType, InstanceTypes: want.InstanceTypes,
			NodeRole: &want.RoleARN, Subnets: want.Subnets, Labels: want.Labels.Set, Tags: tagset.Merge(want.Tags.Set, x.Owner.Tags()),
			ScalingConfig:  &ekstypes.NodegroupScalingConfig{MinSize: &want.Min, DesiredSize: &want.StartSize, MaxSize: &want.Max},
			LaunchTemplate: &ekstypes.LaunchTemplateSpecification{Name: &want.Template.Name},
		},
	})
	x.Records = append(x.Records, plan.Record{Key: want.Key(), Ownership: plan.Created})
}

// remove stands for the fields of a spec, and asks for the pool's removal.
const remove = "remove"

// build takes the fields of a spec, in YAML's flow style.
func (x *fixture) build(fields string) plan.DesiredState {
	x.t.Helper()
	x.Spec = nil
	if fields != remove {
		x.Spec = lo.Must(json.Marshal(wt.Parse(map[string]any{"node_group": "workers"}, fields)))
	}
	objects := slices.Clone(x.objects)
	for _, group := range x.groups {
		for i := range group.size() {
			node := wt.Node(fmt.Sprint(group.name, "-", i+1), []string{"a", "b"}[i%2], "")
			node.Labels = lo.Assign(node.Labels, group.Labels, map[string]string{workload.GroupLabel: group.name})
			objects = append(objects, node)
		}
	}
	x.cluster = wt.Snapshot(objects...)
	desired, err := build(x.Input, specOf(x.Input), x.facts)
	if err != nil {
		x.t.Fatal(err)
	}
	return desired
}

// wanted is the first resource of a type.
func wanted[Resource plan.Resource](t *testing.T, desired plan.DesiredState) (none Resource) {
	t.Helper()
	for _, resource := range desired.Resources {
		if found, is := resource.Resource.(Resource); is {
			return found
		}
	}
	t.Fatalf("no %T is wanted: %v", none, desired.Findings)
	return none
}

var derivedSuffix = regexp.MustCompile(`-[0-9a-f]{6}([0-9a-f]{2})?\b`)

// keysOf lists what is wanted and then what is deleted, with * for the hashes in derived names.
func keysOf(desired plan.DesiredState) string {
	var keys []string
	for _, resource := range desired.Resources {
		keys = append(keys, string(resource.Resource.Key()))
	}
	for _, deletion := range desired.Deletions {
		keys = append(keys, "delete:"+string(deletion.Key))
	}
	return derivedSuffix.ReplaceAllString(strings.Join(keys, " "), "-*")
}

// describe has a line for each finding, and for each setting of the group, its launch template and its Auto Scaling group.
func describe(desired plan.DesiredState) (text string) {
	for _, finding := range desired.Findings {
		text += fmt.Sprintf("%s %s: %s %s\n", finding.Code, finding.Object, finding.Message, finding.Remedy)
	}
	for _, resource := range desired.Resources {
		switch r := resource.Resource.(type) {
		case eks.NodeGroup:
			text += fmt.Sprintf("group: Role:%s Subnets:%v InstanceTypes:%v AMIType:%s CapacityType:%s Version:%s Release:%s Min:%d Max:%d\n",
				r.RoleARN, r.Subnets, r.InstanceTypes, r.AMIType, r.CapacityType, r.Version, r.AMIRelease, r.Min, r.Max)
			text += fmt.Sprintf("Labels:%+v Tags:%+v Taints:%+v StartSize:%d Guarded:%t\n", r.Labels, r.Tags, r.Taints, r.StartSize, r.Guard != nil)
		case ec2.LaunchTemplate:
			text += fmt.Sprintf("template: %v\n", r.Content.Fields())
		case autoscaling.Tags:
			text += fmt.Sprintf("scaling tags: %+v ForInstances:%v\n", r.Entries, r.ForInstances)
		case iam.Role:
			text += fmt.Sprintf("role: %v\n", r.Policies)
		case drain.Move:
			text += fmt.Sprintf("move: From:%v To:%v Grows:%t Disrupts:%v Unplaced:%v\n", r.From, r.To, r.Grows, r.Disrupts, r.Unplaced)
		}
	}
	return text
}

// summaryOf lists each code once, as "severity code". Of the infos, it has only the one that says what sort of change it is.
func summaryOf(findings []plan.Finding) string {
	var codes []string
	for _, finding := range (plan.Plan{}).With(findings...).Findings {
		if finding.Severity != plan.SeverityInfo {
			codes = append(codes, string(finding.Severity)+" "+finding.Code)
		} else if strings.HasPrefix(finding.Code, "change_") {
			codes = append(codes, finding.Code)
		}
	}
	return strings.Join(slices.Compact(codes), ", ")
}

type buildCase struct {
	given edits
	spec  string
	// want is the summary of the findings. has and lacks are fragments of the description.
	want       string
	has, lacks []string
}

func has(fragments ...string) []string { return fragments }

func runBuildCases(t *testing.T, cases map[string]buildCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			desired := newFixture(t, c.given...).build(c.spec)
			text := describe(desired)
			if got := summaryOf(desired.Findings); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			for _, fragment := range slices.Concat(c.has, c.lacks) {
				if isThere := strings.Contains(text, fragment); isThere != slices.Contains(c.has, fragment) {
					t.Errorf("whether it has %q is %t", fragment, isThere)
				}
			}
			if t.Failed() {
				t.Log(text)
			}
		})
	}
}
