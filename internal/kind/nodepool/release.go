package nodepool

import (
	"cmp"
	"context"
	"regexp"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
)

// successorSuffix is what successorName adds to the name of the pool's first group.
var successorSuffix = regexp.MustCompile(`-[0-9a-f]{6}$`)

// CheckRelease implements kind.ReleaseChecker. The group that a cancelled takeover was leaving is not on record.
func (Kind) CheckRelease(ctx context.Context, in kind.Input) (findings []plan.Finding, _ error) {
	d := &design{Builder: kit.Builder{Input: in}}
	names := append(d.recordedGroups(), cmp.Or(readSpec(in.LastSpec).NodeGroup, d.Name))
	for _, recorded := range d.recordedGroups() {
		names = append(names, successorSuffix.ReplaceAllString(recorded, "")) // There is no last spec until a request has succeeded.
	}
	for _, name := range sets.List(sets.New(names...)) {
		group, err := d.readMember(ctx, name)
		if err != nil {
			return nil, err
		}
		if group != nil && (group.isUnowned() || plan.OwnerOf(group.Tags) == d.Owner) && autoscaling.IsHeld(group.scaling) {
			findings = append(findings,
				plan.Blocker("replacement_unfinished", name, "The replacement of %s was given up, and a release would leave that group cordoned and hidden from the autoscaler.", name).
					WithRemedy("Apply the pool again first. Let that finish, or abort it to go back."))
		}
	}
	if len(findings) == 0 && in.Unfinished {
		findings = append(findings, plan.Blocker("replacement_unfinished", d.Name, "An update of the pool was given up, and a release would leave it half done.").
			WithRemedy("Apply the pool again first."))
	}
	return findings, nil
}
