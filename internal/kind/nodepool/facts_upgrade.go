package nodepool

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// upgradeFacts are all that outline knows. It goes on after a failed read, so each error is a fact too.
type upgradeFacts struct {
	// groups are oldest first, without those that are being deleted.
	groups attempt[[]*nodeGroup]
	// cluster is shared with other kinds.
	cluster attempt[*workload.Snapshot]
	// amiReleases are by their SSM parameter.
	amiReleases map[string]attempt[amiRelease]
	// images are the custom ones that run or are given, by id. One that the account cannot see is nil.
	images map[string]attempt[*ec2types.Image]
	// instances are by the name of their group. They are read only where a group has a custom image.
	instances attempt[map[string][]ec2types.Instance]
}

func gatherUpgradeFacts(ctx context.Context, u *kind.Upgrade) (f upgradeFacts) {
	if f.groups.value, f.groups.err = readAllGroups(ctx, u.AWS); f.groups.err != nil || len(f.groups.value) == 0 {
		return f
	}
	f.amiReleases, f.images = map[string]attempt[amiRelease]{}, map[string]attempt[*ec2types.Image]{}
	var images []string
	for _, group := range f.groups.value {
		if group.hasCustomAMI() {
			images = append(images, group.image())
			continue
		}
		for _, version := range []string{u.From, u.To} {
			wanted := shape{GroupSettings: eks.GroupSettings{AMIType: group.AmiType, Version: version}}
			parameter := amiReleaseParameter(group.AmiType, version)
			if !lo.HasKey(f.amiReleases, parameter) && version != aws.ToString(group.Version) && !wanted.isPastAL2() {
				release, err := readPublishedAMIRelease(ctx, u.AWS, wanted, true)
				f.amiReleases[parameter] = attempt[amiRelease]{release, err}
			}
		}
	}
	if len(images) > 0 {
		for _, id := range sortedSet(images, lo.Values(u.Options.Images)) {
			image, err := readImage(ctx, u.AWS, id)
			f.images[id] = attempt[*ec2types.Image]{image, err}
		}
		f.instances.value, f.instances.err = readInstancesByGroup(ctx, u.AWS)
	}
	f.cluster.value, f.cluster.err = u.Workloads()
	return f
}

func readAllGroups(ctx context.Context, target cloud.Target) ([]*nodeGroup, error) {
	names, err := eks.NodeGroupNames(ctx, target)
	if err != nil {
		return nil, err
	}
	groups, err := readGroups(ctx, target, sortedSet(names))
	return oldestFirst(slices.DeleteFunc(groups, func(g *nodeGroup) bool { return eks.IsDeleting(g.Nodegroup) })), err
}

func readInstancesByGroup(ctx context.Context, target cloud.Target) (map[string][]ec2types.Instance, error) {
	instances, err := readInstances(ctx, target, ec2.Filter("tag-key", groupTag))
	return lo.GroupBy(instances, func(instance ec2types.Instance) string { return ec2.TagsOf(instance.Tags)[groupTag] }), err
}

// gatherTrials reads for the trial of each pool that has to change. All share the cluster's snapshot and its network.
func gatherTrials(ctx context.Context, o *upgradeOutline) []*trial {
	trials := o.trials()
	if len(trials) == 0 {
		return nil
	}
	var query launch.Query
	for _, each := range trials {
		query.Groups = slices.Concat(query.Groups, each.spec.SecurityGroups, securityGroupsOf(lo.FromPtr(each.pool.base.template).Content))
	}
	network, err := launch.Read(ctx, &kit.Builder{Input: o.Input}, query)
	if err == nil {
		err = cloud.Each(trials, func(_ int, each *trial) error {
			known := &facts{network: new(*network), cluster: withoutGuard(o.facts.cluster.value, drain.GuardName(each.input.Name))}
			known.network.Waive = func(finding plan.Finding) plan.Finding { return finding.Waivable(each.spec.Waivers) }
			each.facts.value, each.facts.err = gatherBeside(ctx, each.input, each.spec, known)
			return nil
		})
	}
	if !o.CheckRan("", "that the node groups can be drained and launched", err) {
		return nil
	}
	return trials
}
