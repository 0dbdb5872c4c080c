package eks

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// drainLimit is how long a drain may go without a pod leaving. EKS gives a node 15 minutes.
const drainLimit = time.Minute

// roll replaces a group's instances with those of another launch, a batch at a time.
type roll struct {
	target *launch
	force  bool

	// The fewest pods that the batch has been seen with, and when its drain fails unless they get fewer.
	fewestPods int
	deadline   time.Time
}

// advanceRoll launches what is missing, and tries once to empty the batch.
func (c *call) advanceRoll(ctx context.Context, g *nodeGroup) error {
	r, size := g.roll, g.Scaling.DesiredSize
	if issue := c.failure(g, r.target, size); issue != nil {
		return c.endUpdate(ctx, g, issue)
	}
	batchSize, launchesFirst := g.UpdateConfig.batch(size), g.UpdateConfig.Strategy != minimalStrategy
	hasPods := c.cluster.kube.Running() // Without any, all instances are replaced at once.
	if !hasPods {
		size += len(g.outdated())
	} else if launchesFirst {
		size += min(len(g.outdated()), max(2*len(zonesOf(g.subnets)), batchSize))
	}
	had := min(size, len(g.instances))
	if issue, err := c.resize(ctx, g, size, r.target); err != nil {
		return err
	} else if issue != nil {
		g.instances = g.instances[:had]
		return c.endUpdate(ctx, g, issue)
	}
	if !hasPods {
		g.terminate(g.outdated()...)
	}

	outdated := g.outdated()
	if len(outdated) == 0 {
		g.adopt(r.target)
		return c.endUpdate(ctx, g, nil)
	}
	for n, i := range outdated {
		i.cordoned = launchesFirst || n < batchSize
	}
	if err := c.cluster.kube.Declare(ctx, c.cluster.declaration()); err != nil {
		return err
	}
	return c.drain(ctx, g, outdated[:min(batchSize, len(outdated))])
}

func (g *nodeGroup) outdated() []*instance {
	return slices.DeleteFunc(slices.Clone(g.instances), func(i *instance) bool { return i.launch.sameAs(g.roll.target) })
}

func (c *call) drain(ctx context.Context, g *nodeGroup, batch []*instance) error {
	r, pods := g.roll, 0
	for _, i := range batch {
		found, err := c.cluster.kube.Drain(ctx, i.HostName)
		if err != nil {
			return err
		}
		pods += found
	}
	if r.deadline.IsZero() || pods < r.fewestPods {
		r.fewestPods, r.deadline = pods, time.Now().Add(cmp.Or(c.faults.DrainLimit(g.Name), drainLimit))
	}
	switch stuck := time.Now().After(r.deadline); {
	case pods == 0, stuck && r.force:
		g.terminate(batch...)
		r.deadline = time.Time{}
	case stuck:
		return c.endUpdate(ctx, g, &healthIssue{"PodEvictionFailure", "Reached max retries while trying to evict pods from nodes in node group " + g.Name})
	}
	return nil
}
