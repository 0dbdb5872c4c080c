package nodepool

import (
	"cmp"
	"context"
	"slices"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// assessmentFacts are all that assess knows. An assessment goes on after a failed read, so each error is a fact too.
type assessmentFacts struct {
	// groupNames are sorted.
	groupNames []string
	listErr    error
	// groups are by name. One that is going or gone is nil.
	groups map[string]attempt[*nodeGroup]
	// instances are by the name of their group.
	instances attempt[map[string][]ec2types.Instance]
	// amiReleases are by their SSM parameter.
	amiReleases map[string]attempt[amiRelease]
}

// attempt is the result of a read that may have failed.
type attempt[Value any] struct {
	value Value
	err   error
}

func gatherAssessmentFacts(ctx context.Context, in kind.Input) assessmentFacts {
	names, err := eks.NodeGroupNames(ctx, in.AWS)
	if err != nil || len(names) == 0 {
		return assessmentFacts{listErr: err}
	}
	slices.Sort(names)
	f := assessmentFacts{groupNames: names, groups: map[string]attempt[*nodeGroup]{}, amiReleases: map[string]attempt[amiRelease]{}}

	f.instances.value, f.instances.err = readInstancesByGroup(ctx, in.AWS)

	groups := make([]attempt[*nodeGroup], len(names))
	panicked := cloud.Each(names, func(i int, name string) error {
		groups[i].value, groups[i].err = readGroupToAssess(ctx, in.AWS, name)
		return nil
	})
	for i, group := range groups {
		group.err = cmp.Or(group.err, panicked)
		f.groups[names[i]] = group
		if group.err != nil || group.value == nil || !isJudgedByAMIRelease(in, group.value) {
			continue
		}
		running := shape{GroupSettings: eks.SettingsOf(group.value.Nodegroup)}
		parameter := amiReleaseParameter(running.AMIType, running.Version)
		if _, isRead := f.amiReleases[parameter]; !isRead {
			release, err := readPublishedAMIRelease(ctx, in.AWS, running, true)
			f.amiReleases[parameter] = attempt[amiRelease]{release, err}
		}
	}
	return f
}

// readGroupToAssess leaves out the Auto Scaling group, and returns nil for a group that is going or gone.
func readGroupToAssess(ctx context.Context, target cloud.Target, name string) (*nodeGroup, error) {
	live, err := eks.ReadNodeGroup(ctx, target, name)
	if live == nil || eks.IsDeleting(live) {
		return nil, err
	}
	template, err := readTemplateOf(ctx, target, live)
	return &nodeGroup{Nodegroup: live, name: name, template: template}, err
}
