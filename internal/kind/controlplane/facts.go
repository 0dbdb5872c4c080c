package controlplane

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// facts have only what the question at hand needs.
type facts struct {
	eks.ClusterHistory
	now time.Time
	// isPreview says that earlier stages have yet to change the nodes and kube-proxy.
	isPreview bool

	freeAddresses map[string]int32
	broken        []brokenPart
	insights      insights
	// addonFits are of the add-ons that an insight names.
	addonFits map[string]addonFit
	nodes     nodes
	// kubeProxies are the versions in its images.
	kubeProxies      []string
	alarms           []cloudwatch.Alarm
	roleWithoutOptIn string
	// skipped are the checks that could not run.
	skipped []plan.Finding
}

// brokenPart is a subnet, security group, role or key of the cluster. The problem completes its name.
type brokenPart struct{ what, id, problem, remedy string }

// read is one check's. About completes "Fitout could not check".
type read struct {
	about string
	run   func() error
}

// gatherer fills facts. Its reads run at the same time, so each has fields of its own.
type gatherer struct {
	kind.Input
	facts
	hop plan.Hop
	// These come to facts.broken.
	subnets, groups, role, keys []brokenPart
}

func newGatherer(ctx context.Context, in kind.Input, hop plan.Hop) (*gatherer, error) {
	history, err := eks.ReadClusterHistory(ctx, in.AWS)
	in.Cluster = history.Cluster
	return &gatherer{Input: in, hop: hop, facts: facts{ClusterHistory: history, now: time.Now(), isPreview: in.Ahead != nil}}, err
}

// readAll makes the reads at the same time. One that fails is a skipped check if skips says so, and otherwise an error.
func (g *gatherer) readAll(reads []read, skips func(about string, err error) bool) error {
	errs := make([]error, len(reads))
	failed := cloud.Each(reads, func(i int, each read) error {
		errs[i] = each.run()
		return nil
	})
	for i, err := range errs {
		if err != nil && skips(reads[i].about, err) {
			failure := resource.Explain(err)
			g.skipped = append(g.skipped, plan.Skipped("", reads[i].about, failure.Message).WithRemedy("%s", failure.Remedy))
		} else {
			failed = cmp.Or(failed, err)
		}
	}
	g.broken = slices.Concat(g.subnets, g.groups, g.role, g.keys)
	return failed
}

// skipsInRequest lets a rollback go on without the cluster's API, which may be what is broken. EKS checks the kubelets itself then.
func (g *gatherer) skipsInRequest(_ string, err error) bool {
	_, fromKubernetes := kube.Classify(err)
	return cloud.IsDenied(err) || fromKubernetes && g.hop.Rollback
}

// gatherFacts is for a request's plan.
func gatherFacts(ctx context.Context, in kind.Input, spec spec) (*facts, error) {
	g, err := newGatherer(ctx, in, spec.hop())
	if err != nil || g.Heading() != g.hop.From {
		return &g.facts, err
	}
	reads := append(g.healthReads(ctx), read{insightsCheck, func() error { return g.readInsights(ctx, false) }}, g.optInRead(ctx))
	if !g.isPreview || spec.Force {
		reads = append(reads, g.skewRead(ctx))
	}
	return &g.facts, g.readAll(reads, g.skipsInRequest)
}

// checksTimeout is for all the waits before the call. A large group can take hours to roll.
const checksTimeout = 12 * time.Hour

// checkBeforeCall lets the cluster come to rest, has EKS refresh its insights, and then looks at everything once more.
func checkBeforeCall(ctx context.Context, in kind.Input, spec spec, memo json.RawMessage) (plan.Observation, error) {
	if part, err := readUpdatingPart(ctx, in); err != nil || part != "" {
		return plan.Observation{Wait: plan.Wait{Reason: "EKS is updating the " + part + ", which has to end first", Timeout: checksTimeout}}, err
	}
	waiting, stale, err := awaitRefresh(ctx, in.AWS, memo)
	if err != nil || waiting.Wait.Reason != "" {
		return waiting, err
	}
	g, err := newGatherer(ctx, in, spec.hop())
	if err != nil {
		return waiting, err
	}
	reads := append(g.healthReads(ctx), g.skewRead(ctx), read{insightsCheck, func() error { return g.readRefreshedInsights(ctx, stale) }})
	if err := g.readAll(reads, g.skipsInRequest); err != nil {
		return waiting, err
	}
	seen := g.judgeCall(spec, in.Pins)
	seen.Progress = waiting.Progress
	return seen, nil
}

// readUpdatingPart names a node group or an add-on that someone is updating, if there is one.
func readUpdatingPart(ctx context.Context, in kind.Input) (string, error) {
	groups, err := kit.ReadNodeGroups(ctx, in)
	if group, found := lo.Find(groups, func(group *ekstypes.Nodegroup) bool { return group.Status == ekstypes.NodegroupStatusUpdating }); found {
		return "node group " + aws.ToString(group.NodegroupName), nil
	} else if err != nil {
		return "", err
	}
	installed, err := eks.ReadClusterAddons(ctx, in.AWS)
	if addon, found := lo.Find(installed, func(addon *ekstypes.Addon) bool { return addon.Status == ekstypes.AddonStatusUpdating }); found {
		return "add-on " + aws.ToString(addon.AddonName), nil
	}
	return "", err
}

// gatherForUpgrade reports what it cannot read.
func gatherForUpgrade(ctx context.Context, u *kind.Upgrade) (_ *facts, ok bool) {
	g, err := newGatherer(ctx, u.Input, u.Hop)
	if err != nil && u.Underway {
		return nil, u.CheckRan("", "the control plane's version", err)
	} else if err != nil {
		failure := resource.Explain(err)
		u.Advise(kind.Offer{}, plan.Blocker(lo.Ternary(failure.Denied, "access_denied", "check_failed"), u.AWS.Cluster,
			"Fitout could not tell what the control plane has to do: %s", failure.Message).WithRemedy("%s", failure.Remedy))
		return nil, false
	}
	reads := []read{{"the kubelets", func() error {
		snapshot, err := u.Workloads()
		if err != nil {
			return err
		}
		return g.readNodes(ctx, snapshot.Nodes)
	}}}
	isDue := g.Heading() == u.From && u.From != u.To
	waivesInsight := slices.ContainsFunc(u.Options.Waivers, func(waiver plan.Waiver) bool { return waiver.Code == insightError })
	if !u.Underway {
		reads = append(reads, read{"the alarms", func() (err error) {
			g.alarms, err = cloudwatch.ReadAlarms(ctx, u.AWS, u.Options.Alarms)
			return err
		}})
	}
	if isDue && !u.Underway {
		reads = slices.Concat(reads, g.healthReads(ctx), []read{
			g.optInRead(ctx), {insightsCheck, func() error { return g.readInsights(ctx, true) }}, {"kube-proxy", func() error { return g.readKubeProxies(ctx) }},
		})
	} else if isDue && u.Rollback && waivesInsight { // They decide whether it takes force.
		reads = append(reads, read{insightsCheck, func() error { return g.listInsights(ctx) }})
	}
	err = g.readAll(reads, func(about string, err error) bool { return !u.CheckRan("", about, err) })
	return &g.facts, u.CheckRan("", "the control plane", err)
}

func (g *gatherer) optInRead(ctx context.Context) read {
	return read{"that the write role may upgrade", func() error {
		lacks, err := eks.LacksUpgrades(ctx, g.AWS, g.WriteRoleARN, aws.ToString(g.Cluster.Arn))
		if lacks {
			g.roleWithoutOptIn = g.WriteRoleARN
		}
		return err
	}}
}

func (g *gatherer) skewRead(ctx context.Context) read {
	return read{"the skew of the kubelets and kube-proxy", func() error {
		all, err := kube.List[corev1.Node](ctx, g.Kube, kube.Kind("v1", "Node"), kube.Query{})
		if err != nil {
			return err
		}
		return cloud.Together(func() error { return g.readNodes(ctx, all) }, func() error { return g.readKubeProxies(ctx) })
	}}
}

// readNodes keeps none unless it can tell whose they are.
func (g *gatherer) readNodes(ctx context.Context, all []*corev1.Node) error {
	found := nodes{all: all}
	err := cloud.Together(
		func() (err error) {
			found.groups, err = kit.ReadNodeGroups(ctx, g.Input)
			return err
		},
		func() error {
			if !slices.ContainsFunc(all, func(node *corev1.Node) bool { return node.Labels[karpenter.PoolLabel] != "" }) {
				return nil
			}
			state, err := karpenter.Read(ctx, g.Kube)
			found.pools = lo.Map(state.SelfRun(), func(pool *karpenter.NodePool, _ int) string { return pool.Name })
			if g.hop.Rollback {
				found.cannotGoFirst = state.CannotGoFirst(all, g.hop.To)
			}
			return err
		})
	if err == nil {
		g.nodes = found
	}
	return err
}

// readKubeProxies goes by the images, so it finds a self-managed one too.
func (g *gatherer) readKubeProxies(ctx context.Context) error {
	sets, err := kube.List[appsv1.DaemonSet](ctx, g.Kube, kube.Kind("apps/v1", "DaemonSet"), kube.Query{Namespace: "kube-system"})
	for _, set := range sets {
		for _, container := range set.Spec.Template.Spec.Containers {
			image, _, _ := strings.Cut(container.Image, "@")
			if _, tag, isIt := strings.Cut("/"+image, "/kube-proxy:"); isIt && set.Status.DesiredNumberScheduled > 0 {
				g.kubeProxies = append(g.kubeProxies, tag)
			}
		}
	}
	return err
}

func (g *gatherer) healthReads(ctx context.Context) []read {
	return []read{
		{"the cluster's subnets", func() error { return g.readSubnets(ctx) }},
		{"the cluster's security groups", func() error { return g.readSecurityGroups(ctx) }},
		{"the cluster's role", func() error { return g.readRole(ctx) }},
		{"the cluster's KMS key", func() error { return g.readKeys(ctx) }},
	}
}

func (g *gatherer) readSubnets(ctx context.Context) error {
	ids := lo.FromPtr(g.Cluster.ResourcesVpcConfig).SubnetIds
	if len(ids) == 0 {
		return nil
	}
	// A filter, unlike a list of ids, does not fail the whole call for one that is missing.
	input := &ec2sdk.DescribeSubnetsInput{Filters: []ec2types.Filter{ec2.Filter("subnet-id", ids...)}}
	subnets, err := cloud.All(ctx, ec2sdk.NewDescribeSubnetsPaginator(g.AWS.EC2, input), func(page *ec2sdk.DescribeSubnetsOutput) []ec2types.Subnet { return page.Subnets })
	if err != nil {
		return err
	}
	g.freeAddresses = lo.SliceToMap(subnets, func(subnet ec2types.Subnet) (string, int32) {
		return aws.ToString(subnet.SubnetId), aws.ToInt32(subnet.AvailableIpAddressCount)
	})
	for _, id := range lo.Without(ids, lo.Keys(g.freeAddresses)...) {
		g.subnets = append(g.subnets, brokenPart{"subnet", id, "does not exist", "Give the cluster other subnets in the same zones with `aws eks update-cluster-config`."})
	}
	return nil
}

func (g *gatherer) readSecurityGroups(ctx context.Context) error {
	network := lo.FromPtr(g.Cluster.ResourcesVpcConfig)
	ids := lo.Uniq(lo.Compact(append(slices.Clone(network.SecurityGroupIds), aws.ToString(network.ClusterSecurityGroupId))))
	if len(ids) == 0 {
		return nil
	}
	groups, err := ec2.SecurityGroupsFor(ctx, g.AWS, aws.ToString(network.VpcId), ids)
	if err != nil {
		return err
	}
	for _, id := range lo.Without(ids, lo.Map(groups, func(group ec2types.SecurityGroup, _ int) string { return aws.ToString(group.GroupId) })...) {
		g.groups = append(g.groups, brokenPart{"security group", id, "does not exist", "Give the cluster other security groups with `aws eks update-cluster-config`."})
	}
	return nil
}

func (g *gatherer) readRole(ctx context.Context) error {
	const principal = "eks.amazonaws.com"
	arn := aws.ToString(g.Cluster.RoleArn)
	role, err := iam.ReadRole(ctx, g.AWS, iam.NameInARN(arn))
	switch {
	case err != nil:
	case !role.Exists():
		g.role = []brokenPart{{"role", arn, "does not exist", "Create it again under the same path and name, with AmazonEKSClusterPolicy."}}
	case !role.Trust.Admits(principal, "sts:AssumeRole"):
		g.role = []brokenPart{{"role", arn, "does not trust " + principal, "Allow sts:AssumeRole to that service in its trust policy."}}
	}
	return err
}

// readKeys does not ask who may use one: EKS has a grant, whose loss it reports as a health issue.
func (g *gatherer) readKeys(ctx context.Context) error {
	for _, config := range g.Cluster.EncryptionConfig {
		if arn := aws.ToString(lo.FromPtr(config.Provider).KeyArn); arn != "" {
			_, problem, err := kit.DescribeKey(ctx, g.Input, arn)
			if err != nil {
				return err
			} else if problem != "" {
				g.keys = append(g.keys, brokenPart{"KMS key", arn, problem, "Enable the key, or cancel its deletion."})
			}
		}
	}
	return nil
}
