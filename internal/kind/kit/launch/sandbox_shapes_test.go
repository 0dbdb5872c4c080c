package launch_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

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
	for shape, source := range map[scene.Shape]string{
		scene.Terraform: "which others have put on them", scene.Eksctl: "working nodes", scene.Console: "working nodes",
	} {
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

func TestATagInAnotherVPCMakesTheSelectorsGoByID(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	vpc := kt.Must(s.Account.EC2.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.9.0.0/16")}))(t).Vpc.VpcId
	stray := kt.Must(s.Account.EC2.CreateSubnet(t.Context(), &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.9.0.0/24")}))(t).Subnet.SubnetId
	s.tag([]string{*stray}, tagset.Tags{launch.DiscoveryTag: "orders"})
	before, karpenter := s.discovered(), s.karpenter()
	karpenter.Apply(`{}`)

	var outputs api.KarpenterOutputs
	karpenter.Outputs(&outputs)
	wantSame(t, "the selectors of subnets", describe(outputs.SubnetSelectorTerms), s.named("private-*"))
	wantSame(t, "the selectors of security groups", describe(outputs.SecurityGroupSelectorTerms), []string{"tag"})
	wantSame(t, "the tagged", s.discovered(), before)
	if s.Account.Sandbox.Cluster(*s.Cluster.Arn).Running() {
		t.Error("a request for permissions alone dialled the cluster")
	}
}

func describe(terms []api.SelectorTerm) []string {
	return lo.Map(terms, func(term api.SelectorTerm, _ int) string { return lo.FromPtrOr(term.ID, "tag") })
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

// dropNetworkPins makes an enablement one from before choices were pinned, and whose spec named none.
func dropNetworkPins(enablement *kindtest.Kind, spec string) {
	enablement.LastSpec = []byte(spec)
	for _, pin := range []string{string(launch.Subnets), string(launch.SecurityGroups), "subnets by id", "security groups by id", "network judged"} {
		delete(enablement.LastPins, pin)
	}
}

func TestAWrongSetupShowsAsDrift(t *testing.T) {
	s := newShaped(t, scene.TerraformUntagged)
	karpenter := s.karpenter()
	karpenter.Apply(waiving(karpenter, "subnet_ids: "+list(s.named("intra-*")...)+", security_group_ids: "+list(s.clusterGroup())))
	dropNetworkPins(karpenter, `{}`)
	drift := karpenter.Drift()
	kt.WantText(t, kindtest.Describe(drift.Changes()...), "delete ec2.tag/"+s.clusterGroup(), "delete ec2.tag/"+s.named("intra-*")[0])

	tags := []ec2types.Tag{{Key: new("kubernetes.io/cluster/orders"), Value: new("owned")}, {Key: new("karpenter.sh/nodepool"), Value: new("default")}}
	node := kt.Must(s.Account.EC2.RunInstances(t.Context(), &ec2.RunInstancesInput{
		ImageId: new("ami-12345678"), MinCount: new(int32(1)), MaxCount: new(int32(1)), SubnetId: &s.named("private-*")[0],
		SecurityGroupIds: []string{s.clusterGroup()}, TagSpecifications: []ec2types.TagSpecification{{ResourceType: "instance", Tags: tags}},
	}))(t).Instances[0]
	repair := karpenter.Apply(`{}`)
	kindtest.WantCodes(t, repair, plan.SeverityWarning, "network_changed", "network_changed", "nodes_replaced")
	kindtest.WantFinding(t, repair, "nodes_replaced", *node.InstanceId)
	wantSame(t, "the tagged", s.discovered(), slices.Concat(s.named("private-*"), s.named("node")))
}

func TestAPoolThatCannotReachDNSShowsAsDrift(t *testing.T) {
	s := newShaped(t, scene.TerraformUntagged)
	const spec = `{"node_group": "batch", "manage_kubernetes": false, "strategy": "rolling"}`
	pool := s.pool("batch")
	pool.Apply(waiving(pool, "node_group: batch, manage_kubernetes: false, security_group_ids: "+list(s.clusterGroup())))
	// Its nodes have joined, and still prove nothing to another enablement.
	kindtest.WantCodes(t, s.karpenter().Plan("{security_group_ids: "+list(s.clusterGroup())+"}"), plan.SeverityBlocker, "security_group_blocks")
	dropNetworkPins(pool, spec)
	kindtest.WantFinding(t, pool.Drift(), "network_changed", "UDP 53")
	repair := pool.Apply(spec)
	kindtest.WantFinding(t, repair, "change_rolling")
	kt.WantText(t, kindtest.Describe(repair.Changes()...), s.named("node")[0])
}

func TestAPoolLosesTheSecondGroupWithTheClustersTag(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	pool, node := s.pool("batch"), s.named("node")[0]
	pool.Apply(waiving(pool, "node_group: batch, manage_kubernetes: false, security_group_ids: "+list(node, s.clusterGroup())))
	spec := fmt.Sprintf(`{"node_group": "batch", "manage_kubernetes": false, "strategy": "rolling", "security_group_ids": [%q]}`, node)
	dropNetworkPins(pool, spec)
	kindtest.WantFinding(t, pool.Drift(), "network_changed", "each have the cluster's tag")
	kindtest.WantFinding(t, pool.Apply(spec), "change_rolling")
}

func TestAnEmptyPool(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	s.Account.StartKubernetes(t, s.Cluster)
	pool := s.pool("batch")
	pool.Apply(waiving(pool, "node_group: batch, desired_size: 0, release_version: 1.34.0-20250915, subnet_ids: "+list(s.named("intra-*")...)))

	t.Log("One in subnets with no egress shows as drift, and moves.")
	const spec = `{"node_group": "batch", "desired_size": 0, "soak": "0s"}`
	dropNetworkPins(pool, spec)
	kindtest.WantFinding(t, pool.Drift(), "network_changed", "no default route")
	kt.WantText(t, kindtest.Describe(pool.Apply(spec).Changes()...), s.named("private-*")...)

	t.Log("A roll launches no node, whatever size a new group would start at.")
	if roll := pool.Apply(`{node_group: batch, desired_size: 2, release_version: latest}`); slices.ContainsFunc(roll.Changes(), isProbe) || len(roll.Changes()) == 0 {
		t.Errorf("the roll's steps are %s", kindtest.Describe(roll.Changes()...))
	}
}

func TestADeniedReadIsASkippedCheck(t *testing.T) {
	s := newShaped(t, scene.Terraform)
	for operation, about := range map[string]string{
		"DescribeRouteTables": "the subnets' routes", "DescribeInstances": "what the working nodes use", "DescribeNodegroup": "what the working nodes use",
		"DescribeNatGateways": "the NAT gateways", "DescribeVpcEndpoints": "the VPC's endpoints",
	} {
		t.Run(operation, func(t *testing.T) {
			s := s.in(t)
			enablements, service := map[string]*kindtest.Kind{`{}`: s.karpenter()}, "eks"
			if operation != "DescribeNodegroup" { // A pool cannot do without that.
				enablements[`{node_group: batch}`], service = s.pool("batch"), "ec2"
			}
			for spec, enablement := range enablements {
				enablement.Fault(sandbox.Fault{Effect: sandbox.Deny, Operation: operation, Service: service})
				kindtest.WantFinding(t, enablement.Plan(spec), "check_skipped", about)
			}
		})
	}
}
