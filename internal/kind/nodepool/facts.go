package nodepool

import (
	"context"

	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
)

// facts are all that build knows of the account and the cluster. Most passes of a run need few, and a fact that no decision
// needs is left at its zero value. So is one that a check may not read, which is then among the skipped.
type facts struct {
	// groups are the existing ones of those on record, and of the one that the spec names.
	groups []*nodeGroup
	// savedTemplate is the launch template of the last request, where the pool's group is gone and the template had user data.
	savedTemplate *ec2.Content
	// clusterASGs are the Auto Scaling groups with the cluster's tag, for a pool that has no group.
	clusterASGs []scalingtypes.AutoScalingGroup

	// instanceTypes has those of the wanted ones that the region knows, by name.
	instanceTypes map[string]ec2types.InstanceTypeInfo
	// customAMIs are by id. One that the account cannot see is nil.
	customAMIs map[string]*ec2types.Image
	// amiReleases are by their SSM parameter.
	amiReleases map[string]amiRelease
	network     *launch.Facts

	// oldInstances are the base group's. They show what its settings and all the defaults above them have come to.
	oldInstances []ec2types.Instance
	// scalingRules describe what else scales the base group, such as a schedule.
	scalingRules       []string
	scalingRulesDenied bool

	// cluster is without the budgets that an earlier guard of the pool has left, since a run deletes those first.
	cluster         *workload.Snapshot
	hasGuardBudgets bool

	checkFacts
	credentialFacts
	karpenterFacts
	// skipped has a finding for each check whose reads were denied.
	skipped []plan.Finding
}

// gatherer reads facts, each at most once. To learn what to read next it makes the decisions of build, on a request of its own
// whose findings are dropped. Where one of them is a blocker, it reads no further.
type gatherer struct {
	*request
	facts                            *facts
	hasOldInstances, hasScalingRules bool
}

func gatherFacts(ctx context.Context, in kind.Input, spec spec) (*facts, error) {
	return gatherBeside(ctx, in, spec, &facts{})
}

// gatherBeside does not read the cluster and the network again, if the known facts have them.
func gatherBeside(ctx context.Context, in kind.Input, spec spec, known *facts) (*facts, error) {
	known.customAMIs, known.amiReleases = map[string]*ec2types.Image{}, map[string]amiRelease{}
	g := &gatherer{request: newRequest(in, spec), facts: known}
	c, err := g.readForDecisions(ctx)
	if err != nil || g.Blocked() || !c.isCheckable() {
		return g.facts, err
	}
	if err := g.readForDrain(ctx, c); err != nil {
		return nil, err
	}
	addSteps(c, podcheck.Result{})
	if g.Blocked() {
		return g.facts, nil
	}
	if err := g.readForChecks(ctx, c); err != nil {
		return nil, err
	}
	if g.isRemoval() {
		return g.facts, g.readForDestinations(ctx, c)
	}
	return g.facts, g.readForCredentials(ctx, c)
}

// readForDecisions follows decide.
func (g *gatherer) readForDecisions(ctx context.Context) (*change, error) {
	p, err := g.readPool(ctx)
	if err != nil || g.Blocked() {
		return nil, err
	}
	if mayHaveHoldsLeft(g.request, p) || g.looksAtKubelets() {
		if err := g.readCluster(ctx); err != nil {
			return nil, err
		}
	}
	if g.isRemoval() {
		return removal(g.request, p, g.facts), nil
	}
	want, err := g.readForShape(ctx, p)
	if err != nil || g.Blocked() {
		return nil, err
	}
	c := classify(g.request, p, want, g.facts)
	if err := g.readForStrategy(ctx, c); err != nil {
		return nil, err
	}
	chooseStrategy(c, g.facts)
	if g.Blocked() {
		return nil, nil
	}
	if err := g.readForNewGroup(ctx, c); err != nil {
		return nil, err
	}
	completeChange(c, g.facts)
	return c, nil
}

func (g *gatherer) readPool(ctx context.Context) (_ *pool, err error) {
	f := g.facts
	f.groups, err = readGroups(ctx, g.AWS, groupsToRead(g.request))
	if err != nil {
		return nil, err
	}
	p := findPool(g.request, f)
	if g.isRemoval() || g.Blocked() {
		return p, nil
	}
	if p.saved.lacksUserData(g.spec) {
		f.savedTemplate, err = ec2.ReadContent(ctx, g.AWS, p.saved.TemplateName, p.saved.Digest)
		if err != nil {
			return nil, err
		}
	}
	if p.base == nil {
		f.clusterASGs, err = readClusterASGs(ctx, g.AWS)
		if err != nil {
			return nil, err
		}
	}
	return findPool(g.request, f), nil
}

func (g *gatherer) readForShape(ctx context.Context, p *pool) (*wantedShape, error) {
	if derivesAMIType(g.spec, p.old) {
		if err := g.readInstanceTypes(ctx, wantedInstanceTypes(g.spec, p.old)); err != nil {
			return nil, err
		}
	}
	want := chooseSettings(g.request, p, g.facts)
	if g.Blocked() {
		return nil, nil
	}
	for _, s := range []shape{want.shape, p.old} {
		if s.hasCustomAMI() && !g.spec.KeepTemplate { // The AMI says which device is the main disk.
			if err := g.readCustomAMI(ctx, s); err != nil {
				return nil, err
			}
		}
	}
	if choosesFromNetwork(g.request, p) {
		if err := g.readNetwork(ctx, p, want); err != nil {
			return nil, err
		}
	}
	chooseTemplateAndNetwork(g.request, p, want, g.facts)
	if g.Blocked() {
		return nil, nil
	}
	if needsNewestAMIRelease(g.request, p, want.shape) {
		if err := g.readAMIRelease(ctx, want.shape); err != nil {
			return nil, err
		}
	}
	chooseAMIRelease(g.request, p, &want.shape, g.facts)
	return want, nil
}

func (g *gatherer) readForStrategy(ctx context.Context, c *change) error {
	if mayHaveGuardLeft(c) {
		return g.readCluster(ctx)
	}
	if !prefersReplacement(c) || whyGroupMustStay(c) != "" {
		return nil
	}
	err := g.readScalingRules(ctx, c.pool.base)
	if cloud.IsDenied(err) {
		g.facts.scalingRulesDenied = true
		return nil
	}
	if err != nil || len(g.facts.scalingRules) > 0 {
		return err
	}
	return g.readCluster(ctx)
}

func (g *gatherer) readForNewGroup(ctx context.Context, c *change) error {
	if c.needsClusterVersion() {
		if g.spec.Version != "" { // That is a blocker.
			return nil
		}
		raised := c.want.shape
		raised.Version = g.KubernetesVersion()
		if needsNewestAMIRelease(g.request, c.pool, raised) {
			if err := g.readAMIRelease(ctx, raised); err != nil {
				return err
			}
		}
	}
	if c.class == replacement {
		return g.readOldInstances(ctx, c.pool.base)
	}
	return nil
}

// skipIfDenied makes a skipped check of a read that Fitout has no permission for, and passes any other error on.
func (g *gatherer) skipIfDenied(name checkName, err error) error {
	if err == nil {
		return nil
	}
	failure := resource.Explain(err)
	if !failure.Denied {
		return err
	}
	g.facts.skipped = append(g.facts.skipped, plan.Skipped("", string(name), failure.Message).WithRemedy("%s", failure.Remedy))
	return nil
}
