package eks

import (
	"context"
	"maps"
)

func (g *nodeGroup) isBusy() bool {
	return g.Status == statusCreating || g.Status == statusUpdating || g.Status == statusDeleting
}

// begin takes the first step of what the group's status says, which for most work is the only one.
// The rest goes on in the background, whether or not anyone asks about it.
func (c *call) begin(ctx context.Context, g *nodeGroup) error {
	done, err := c.advance(ctx, g)
	if !done && !g.tended {
		g.tended = true
		go c.repeat(func() bool {
			done, _ := c.advance(ctx, g) // The next step tries again.
			g.tended = !done
			return done
		})
	}
	return err
}

func (c *call) advance(ctx context.Context, g *nodeGroup) (done bool, err error) {
	switch {
	case c.cluster.nodeGroups[g.Name] != g:
		return true, nil
	case g.isBusy() && c.faults.NodeGroupIsHeld(g.Name, g.Status):
		return false, nil
	case g.Status == statusDeleting:
		err = c.finishDelete(ctx, g)
		return err == nil, err
	case g.Status == statusCreating:
		err = c.finishCreate(ctx, g)
	case g.nextConfig != nil:
		g.nodeGroupConfig = *g.nextConfig
		err = c.endUpdate(ctx, g, nil)
	case g.roll != nil:
		err = c.advanceRoll(ctx, g)
	}
	if err == nil {
		err = c.publish(ctx, g)
	}
	return err == nil && !g.isBusy(), err
}

func (c *call) finishCreate(ctx context.Context, g *nodeGroup) error {
	g.Status, g.ModifiedAt = statusActive, now()
	issue := c.failure(g, g.launch, g.Scaling.DesiredSize)
	if issue != nil {
		g.Status, g.Health.Issues = statusCreateFailed, []healthIssue{*issue}
		if issue.Code != nodeCreationFailure { // Only with that code are there instances, which never join.
			return nil
		}
	}
	failure, err := c.resize(ctx, g, g.Scaling.DesiredSize, g.launch)
	if issue == nil && failure != nil {
		g.Status, g.Health.Issues = statusCreateFailed, []healthIssue{*failure}
	}
	return err
}

// finishDelete drains nothing, since no disruption budget can stop EKS here.
func (c *call) finishDelete(ctx context.Context, g *nodeGroup) error {
	g.instances = nil
	if err := c.moto.DeleteFleet(ctx, c.Scope, g.fleet()); err != nil {
		return err
	}
	if id := g.Resources.RemoteAccessGroup; id != "" {
		if err := c.moto.DeleteSecurityGroup(ctx, c.Scope, id); err != nil {
			return err
		}
	}
	delete(c.cluster.nodeGroups, g.Name)
	maps.DeleteFunc(c.cluster.updates, func(_ string, u *update) bool { return u.nodeGroupName == g.Name })
	return c.cluster.kube.Declare(ctx, c.cluster.declaration())
}

// endUpdate returns the group to ACTIVE at its desired size. Only the update shows a failure.
func (c *call) endUpdate(ctx context.Context, g *nodeGroup, failure *healthIssue) error {
	g.update.end(failure)
	g.Status, g.ModifiedAt = statusActive, now()
	g.update, g.nextConfig, g.roll = nil, nil, nil
	for _, i := range g.instances {
		i.cordoned = false
	}
	return c.settle(ctx, g)
}
