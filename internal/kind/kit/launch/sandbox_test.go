package launch_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/nodepool"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	ec2resource "github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

// shaped is the cluster orders, as a tool builds it.
type shaped struct {
	*kt.Env
	t *testing.T
}

func newShaped(t *testing.T, shape scene.Shape) shaped {
	t.Helper()
	t.Parallel()
	return shaped{kt.NewEnvLike(t, shape), t}
}

// in is the same cluster, for a subtest.
func (s shaped) in(t *testing.T) shaped { return shaped{s.Env, t} }

// resume carries on with a Karpenter enablement in a subtest, and hands its state back at the end.
func (s shaped) resume(outer *kindtest.Kind) *kindtest.Kind {
	inner := s.karpenter()
	inner.Owner, inner.Records, inner.LastSpec, inner.LastPins = outer.Owner, outer.Records, outer.LastSpec, outer.LastPins
	s.t.Cleanup(func() { outer.Records = inner.Records })
	return inner
}

func (s shaped) karpenter() *kindtest.Kind { return kindtest.NewKind(s.t, s.Env, karpenter.Kind{}) }

func (s shaped) pool(name string) *kindtest.Kind {
	pool := kindtest.NewKind(s.t, s.Env, nodepool.Kind{})
	pool.Name = name
	return pool
}

// tagged lists the subnets and security groups that have a tag, sorted.
func (s shaped) tagged(key, value string) (ids []string) {
	filters := []ec2types.Filter{
		ec2resource.Filter("key", key), ec2resource.Filter("value", value), ec2resource.Filter("resource-type", "subnet", "security-group"),
	}
	for _, tag := range kt.Must(s.Account.EC2.DescribeTags(s.t.Context(), &ec2.DescribeTagsInput{Filters: filters}))(s.t).Tags {
		ids = append(ids, *tag.ResourceId)
	}
	slices.Sort(ids)
	return ids
}

// named finds parts of the Terraform shape, such as "private-*" or "node".
func (s shaped) named(pattern string) []string { return s.tagged("Name", "orders-"+pattern) }

func (s shaped) discovered() []string { return s.tagged(launch.DiscoveryTag, "orders") }

func (s shaped) tag(ids []string, tags tagset.Tags) {
	kt.Must(s.Account.EC2.CreateTags(s.t.Context(), &ec2.CreateTagsInput{Resources: ids, Tags: ec2resource.TagList(tags)}))(s.t)
}

func (s shaped) clusterGroup() string { return *s.Cluster.ResourcesVpcConfig.ClusterSecurityGroupId }

func (s shaped) newGroup(name string) string {
	input := &ec2.CreateSecurityGroupInput{GroupName: &name, Description: &name, VpcId: s.Cluster.ResourcesVpcConfig.VpcId}
	return *kt.Must(s.Account.EC2.CreateSecurityGroup(s.t.Context(), input))(s.t).GroupId
}

// waiving adds a waiver for each of the spec's blockers, which switches the static checks off.
func waiving(enablement *kindtest.Kind, fields string) (spec string) {
	var waivers []string
	for _, finding := range enablement.Plan("{" + fields + "}").Findings {
		if finding.Severity == plan.SeverityBlocker {
			waivers = append(waivers, fmt.Sprintf("{code: %s, object: %q, reason: a test}", finding.Code, finding.Object))
		}
	}
	return fmt.Sprintf("{%s, waivers: [%s]}", fields, strings.Join(waivers, ", "))
}

func list(ids ...string) string { return "[" + strings.Join(ids, ", ") + "]" }

func wantSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("%s are %v, want %v", what, got, want)
	}
}
