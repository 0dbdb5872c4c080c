package launch_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

const bigPod = `---
{apiVersion: v1, kind: Pod, metadata: {name: big}, spec: {containers: [{name: main, image: app, resources: {requests: {cpu: "7"}}}]}}`

func TestEachShapeGetsWorkingNodes(t *testing.T) {
	for shape, source := range map[scene.Shape]string{scene.Terraform: "which others have put on them", scene.Eksctl: "working nodes", scene.Console: "working nodes"} {
		t.Run(string(shape), func(t *testing.T) {
			s := newShaped(t, shape)
			s.Account.StartKubernetes(t, s.Cluster)
			karpenter, pool := s.karpenter(), s.pool("batch")
			planned := karpenter.Apply(`{install: {}}`)
			kindtest.WantCodes(t, planned, plan.SeverityWarning)
			kindtest.WantFinding(t, planned, "subnets_chosen", source)
			kindtest.WantFinding(t, planned, "security_groups_chosen", source)
			kt.WantText(t, karpenter.Result, "The probe passed", "resolved")

			s.Kubectl(t, bigPod, "create --validate=false -f -")
			s.Kubectl(t, "", "wait --for=condition=Ready pod/big --timeout=1m")
			kindtest.WantCodes(t, karpenter.Plan(kindtest.Removal), plan.SeverityBlocker, "nodes_running")

			kindtest.WantCodes(t, pool.Apply(`{node_group: batch}`), plan.SeverityWarning)
			kt.WantText(t, pool.Result, "The probe passed", "resolved")
			kt.WantText(t, s.Kubectl(t, "", "get jobs,pods --namespace kube-system --selector app.kubernetes.io/name=fitout-probe"), "No resources found")

			s.Kubectl(t, "", "delete pod big")
			karpenter.Apply(kindtest.Removal) // Empty nodes are not in its way.
		})
	}
}

func TestNothingIsTaggedBesideOthersTags(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	before, karpenter := s.discovered(), s.karpenter()
	wantTerms := func(spec, subnets, groups string) {
		t.Helper()
		karpenter.Apply(spec)
		var outputs api.KarpenterOutputs
		karpenter.Outputs(&outputs)
		if got := describe(outputs.SubnetSelectorTerms) + " " + describe(outputs.SecurityGroupSelectorTerms); got != subnets+" "+groups {
			t.Errorf("the selectors of %s are %s", spec, got)
		}
		wantSame(t, "the tagged", s.discovered(), before)
	}
	wantTerms(`{}`, "[tag]", "[tag]")
	both := slices.Sorted(slices.Values([]string{s.named("node")[0], s.newGroup("db")}))
	wantTerms("{security_group_ids: "+list(both...)+"}", "[tag]", fmt.Sprint(both))
	wantTerms(`{}`, "[tag]", "[tag]")

	// Karpenter would also find a subnet of another VPC.
	vpc := kt.Must(s.Account.EC2.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.9.0.0/16")}))(t).Vpc.VpcId
	stray := kt.Must(s.Account.EC2.CreateSubnet(t.Context(), &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.9.0.0/24")}))(t).Subnet.SubnetId
	s.tag([]string{*stray}, tagset.Tags{launch.DiscoveryTag: "orders"})
	before = s.discovered()
	wantTerms(`{}`, fmt.Sprint(s.named("private-*")), "[tag]")
	if s.Account.Sandbox.Cluster(*s.Cluster.Arn).Running() {
		t.Error("a request for permissions alone dialled the cluster")
	}
}

func describe(terms []api.SelectorTerm) string {
	var parts []string
	for _, term := range terms {
		if term.ID != nil {
			parts = append(parts, *term.ID)
		} else {
			parts = append(parts, "tag")
		}
	}
	return fmt.Sprint(parts)
}

func TestAChoiceFromTheWorkingNodesStays(t *testing.T) {
	s := newShaped(t, scene.TerraformUntagged)
	karpenter, pool := s.karpenter(), s.pool("batch")
	karpenter.Apply(`{}`)
	wantSame(t, "the tagged", s.discovered(), slices.Concat(s.named("private-*"), s.named("node")))
	first := kindtest.Describe(pool.Apply(`{node_group: batch, manage_kubernetes: false}`).Steps...)
	kt.WantText(t, first, slices.Concat(s.named("private-*"), s.named("node"))...)

	db := s.newGroup("db")
	pool.Apply(`{node_group: batch, manage_kubernetes: false, strategy: rolling, security_group_ids: ` + list(db, s.named("node")[0]) + `}`)
	s.Account.NodeGroup(t, s.Cluster, "broken") // Its instances run in the control plane's subnets, and never join.
	kindtest.WantChanges(t, karpenter.Drift())
	kindtest.WantChanges(t, karpenter.Plan(`{}`))
	kindtest.WantFinding(t, s.pool("more").Plan(`{node_group: more}`), "security_groups_chosen", "groups "+s.named("node")[0]+".")
}

// asReleased leaves an enablement as one whose plan had no choice on record, and whose spec named none.
func asReleased(enablement *kindtest.Kind, spec string) {
	enablement.LastSpec = []byte(spec)
	for _, pin := range []string{string(launch.Subnets), string(launch.SecurityGroups), "subnets by id", "security groups by id", "network judged"} {
		delete(enablement.LastPins, pin)
	}
}

func TestAWrongSetupShowsAsDrift(t *testing.T) {
	for name, othersTag := range map[string]bool{"beside others' tags": true, "alone": false} {
		t.Run(name, func(t *testing.T) {
			s := newShaped(t, scene.TerraformUntagged)
			right, karpenter := slices.Concat(s.named("private-*"), s.named("node")), s.karpenter()
			karpenter.Apply(waiving(karpenter, "subnet_ids: "+list(s.named("intra-*")...)+", security_group_ids: "+list(s.clusterGroup())))
			asReleased(karpenter, `{}`)
			groups := []string{s.clusterGroup()}
			if othersTag {
				s.tag(right, tagset.Tags{launch.DiscoveryTag: "orders"})
				groups = append(groups, s.named("node")...)
			}

			drift := karpenter.Drift()
			kt.WantText(t, kindtest.Describe(drift.Changes()...), "delete ec2.tag/"+s.clusterGroup(), "delete ec2.tag/"+s.named("intra-*")[0])
			kindtest.WantFinding(t, drift, "network_changed", "subnets", "no default route")
			kindtest.WantFinding(t, drift, "no_nodes_replaced")

			tags := []ec2types.Tag{{Key: new("kubernetes.io/cluster/orders"), Value: new("owned")}, {Key: new("karpenter.sh/nodepool"), Value: new("default")}}
			node := kt.Must(s.Account.EC2.RunInstances(t.Context(), &ec2.RunInstancesInput{
				ImageId: new("ami-12345678"), MinCount: new(int32(1)), MaxCount: new(int32(1)), SubnetId: &s.named("private-*")[0], SecurityGroupIds: groups,
				TagSpecifications: []ec2types.TagSpecification{{ResourceType: "instance", Tags: tags}},
			}))(t).Instances[0]
			repair := karpenter.Apply(`{}`)
			kindtest.WantCodes(t, repair, plan.SeverityWarning, "network_changed", "network_changed", "nodes_replaced")
			kindtest.WantFinding(t, repair, "nodes_replaced", *node.InstanceId)
			wantSame(t, "the tagged", s.discovered(), right)
			kindtest.WantFinding(t, repair, "subnets_chosen", map[bool]string{true: "which others have put on them", false: "working nodes"}[othersTag])
		})
	}
}

func TestAPoolThatCannotReachDNSShowsAsDrift(t *testing.T) {
	s := newShaped(t, scene.TerraformUntagged)
	const spec = `{"node_group": "batch", "manage_kubernetes": false, "strategy": "rolling"}`
	pool := s.pool("batch")
	pool.Apply(waiving(pool, "node_group: batch, manage_kubernetes: false, security_group_ids: "+list(s.clusterGroup())))
	asReleased(pool, spec)
	kindtest.WantFinding(t, pool.Drift(), "network_changed", "UDP 53")
	repair := pool.Apply(spec)
	kindtest.WantFinding(t, repair, "change_rolling")
	kt.WantText(t, kindtest.Describe(repair.Changes()...), s.named("node")[0])
}

func TestOthersTagOnABrokenSubnetIsRepairedOnce(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	karpenter := s.karpenter()
	karpenter.Apply(`{}`)
	s.tag(s.named("intra-*")[:1], tagset.Tags{launch.DiscoveryTag: "orders"})
	if drift := karpenter.Drift(); !drift.ChangesOutputs() {
		t.Errorf("a tag on a subnet with no way out is no drift: %v", drift.Findings)
	}
	karpenter.Apply(`{}`)
	if drift := karpenter.Drift(); drift.ChangesOutputs() {
		t.Errorf("the repair left drift: %v", drift.Findings)
	}
}

func TestACutOffPoolVouchesForNothing(t *testing.T) {
	s := newShaped(t, scene.TerraformUntagged)
	pool, karpenter := s.pool("batch"), s.karpenter()
	pool.Apply(waiving(pool, "node_group: batch, desired_size: 3, manage_kubernetes: false, security_group_ids: "+list(s.clusterGroup())))
	kindtest.WantFinding(t, karpenter.Plan(`{}`), "security_groups_chosen", "groups "+s.named("node")[0]+".")
	kindtest.WantCodes(t, karpenter.Plan("{security_group_ids: "+list(s.clusterGroup())+"}"), plan.SeverityBlocker, "security_group_blocks")
}

func TestAPoolLosesTheSecondGroupWithTheClustersTag(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	pool, node := s.pool("batch"), s.named("node")[0]
	pool.Apply(waiving(pool, "node_group: batch, manage_kubernetes: false, security_group_ids: "+list(node, s.clusterGroup())))
	spec := fmt.Sprintf(`{"node_group": "batch", "manage_kubernetes": false, "strategy": "rolling", "security_group_ids": [%q]}`, node)
	asReleased(pool, spec)
	kindtest.WantFinding(t, pool.Drift(), "network_changed", "each have the cluster's tag")
	kindtest.WantFinding(t, pool.Apply(spec), "change_rolling")
}

func TestAnEmptyPool(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	s.Account.StartKubernetes(t, s.Cluster)
	pool := s.pool("batch")
	pool.Apply(waiving(pool, "node_group: batch, desired_size: 0, release_version: 1.34.0-20250915, subnet_ids: "+list(s.named("intra-*")...)))

	t.Log("One in subnets with no way out shows as drift, and moves.")
	const spec = `{"node_group": "batch", "desired_size": 0, "soak": "0s"}`
	asReleased(pool, spec)
	kindtest.WantFinding(t, pool.Drift(), "network_changed", "no default route")
	kt.WantText(t, kindtest.Describe(pool.Apply(spec).Changes()...), s.named("private-*")...)

	t.Log("A roll launches no node, whatever size a new group would start at.")
	if roll := pool.Apply(`{node_group: batch, desired_size: 2, release_version: latest}`); slices.ContainsFunc(roll.Changes(), isProbe) || len(roll.Changes()) == 0 {
		t.Errorf("the roll's steps are %s", kindtest.Describe(roll.Changes()...))
	}
}

func TestARightSetupOfAnEarlierReleaseStays(t *testing.T) {
	s := newShaped(t, scene.Eksctl)
	karpenter := s.karpenter()
	karpenter.Apply("{subnet_ids: " + list(s.tagged("kubernetes.io/role/internal-elb", "1")...) + "}")
	asReleased(karpenter, `{}`) // The working nodes are in the public subnets.
	kindtest.WantChanges(t, karpenter.Drift())
	kindtest.WantChanges(t, karpenter.Apply(`{}`))
}

func TestADeniedReadIsASkippedCheck(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	for operation, about := range map[string]string{
		"DescribeRouteTables": "the subnets' routes", "DescribeInstances": "what the working nodes use", "DescribeNodegroup": "what the working nodes use",
		"DescribeNatGateways": "the NAT gateways", "DescribeVpcEndpoints": "the VPC's endpoints",
	} {
		for spec, enablement := range map[string]*kindtest.Kind{`{}`: s.karpenter(), `{node_group: batch}`: s.pool("batch")} {
			enablement.Fault(sandbox.Fault{Effect: sandbox.Deny, Operation: operation, Service: map[bool]string{true: "eks", false: "ec2"}[operation == "DescribeNodegroup"]})
			if operation == "DescribeNodegroup" && enablement.Name == "batch" {
				continue // A pool cannot do without it.
			}
			kindtest.WantFinding(t, enablement.Plan(spec), "check_skipped", about)
		}
	}
}
