package addon

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// upgradeFacts is what an upgrade knows. It keeps the error of each read.
type upgradeFacts struct {
	addons             []managedAddon
	copies             []selfManaged
	listErr, copiesErr error
}

// managedAddon has no live add-on where that has gone, or is another kind's.
type managedAddon struct {
	compat.Addon
	live   *ekstypes.Addon
	values compat.Values
	// trial is its first request of the hop, with the facts that show its hand edits. It is nil where none is due.
	trial                    *request
	err, valuesErr, trialErr error
}

// selfManaged is a copy, whose Version is the tag of its image.
type selfManaged struct {
	compat.Addon
	workload object
	// owner is the blocker of a takeover, where someone would write the workload again.
	owner *plan.Finding
	err   error
}

func gatherUpgradeFacts(ctx context.Context, u *kind.Upgrade) (f upgradeFacts) {
	names, err := eks.AddonNames(ctx, u.AWS)
	if f.listErr = err; err != nil {
		return f
	}
	slices.Sort(names)
	f.addons = make([]managedAddon, len(names))
	_ = cloud.Each(names, func(i int, name string) error { // Each keeps its own errors.
		f.addons[i] = readManaged(ctx, u, name)
		return nil
	})

	missing := lo.Filter(slices.Sorted(maps.Keys(wellKnown)), func(name string, _ int) bool { return wellKnown[name].Image != "" && !slices.Contains(names, name) })
	var workloads []object
	if len(missing) > 0 {
		workloads, f.copiesErr = readWorkloads(ctx, u.Kube, metav1.NamespaceSystem)
	}
	for _, found := range distinct(findCopies(missing, workloads)) {
		f.copies = append(f.copies, readCopy(ctx, u, found))
	}
	return f
}

func readManaged(ctx context.Context, u *kind.Upgrade, name string) (m managedAddon) {
	live, err := eks.ReadAddon(ctx, u.AWS, name)
	if live == nil || live.Status == ekstypes.AddonStatusDeleting || !kit.IsAssessedAsAddon(name, plan.OwnerOf(live.Tags)) {
		return managedAddon{Addon: compat.Addon{Name: name}, err: err}
	}
	m.live = live
	if m.Addon, m.err = compat.ReadAddon(ctx, u, name, aws.ToString(live.AddonVersion)); m.err == nil {
		route := withSpec(u, m.Addon, m.offer(u)).Route(u.Hop, u.Underway)
		m.values, m.valuesErr = compat.ReadValues(ctx, u, live, route)
		if !u.Underway && !u.Rollback && len(route.Moves) > 0 && m.valuesErr == nil {
			m.trial = m.newTrial(u)
			m.trialErr = m.trial.readForEdits(ctx, route.Moves[0].Version)
		}
	}
	return m
}

// readForEdits reads what the shipped read role allows. The dry run of a new pod takes more, and is left to the preview.
func (r *request) readForEdits(ctx context.Context, version string) (err error) {
	if r.facts.config, err = r.readConfig(ctx, version); err != nil {
		return err
	}
	r.facts.newestConfig = r.facts.config
	return r.readObjects(ctx, r.namespace())
}

func readCopy(ctx context.Context, u *kind.Upgrade, found installed) selfManaged {
	c := selfManaged{workload: found.workload}
	if c.Addon, c.err = compat.ReadAddon(ctx, u, found.name, found.tag); c.err != nil || c.judge(u.Hop) != mustChange {
		return c
	}
	r := &request{in: u.Input, facts: facts{objects: []object{found.workload}}}
	c.err = r.readReleases(ctx)
	if owner, isOwned := ownerOf(r, found.workload); isOwned {
		c.owner = &owner.blocker
	}
	return c
}
