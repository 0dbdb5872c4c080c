package eks

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

const rollbackWindow = 7 * day

// inRollbackWindow reports whether the cluster came to its version by an upgrade that ended in the last 7 days.
func (cl *cluster) inRollbackWindow() bool {
	return cl.upgradedAt != 0 && now() < cl.upgradedAt.add(rollbackWindow)
}

func (c *call) checkRollback(ctx context.Context, in versionChange) error {
	cl := c.cluster
	switch timeout := in.RollbackConfig.TimeoutMinutes; {
	case timeout != nil && (*timeout < 120 || *timeout > 10080):
		return invalidParameter("The timeoutMinutes must be between 120 and 10080.")
	case cl.upgradedAt == 0:
		return invalidRequest("Cluster %s cannot be rolled back, since it was not upgraded to version %s.", cl.Name, cl.Version)
	case !cl.inRollbackWindow():
		return invalidRequest("Cluster %s cannot be rolled back, since its upgrade ended more than 7 days ago.", cl.Name)
	case supportOf(in.Version) == unsupported: // So also after EKS's own upgrade at the end of extended support.
		return invalidRequest("Cluster %s cannot be rolled back, since version %s is no longer supported.", cl.Name, in.Version)
	case supportOf(in.Version) == extendedSupport && cl.UpgradePolicy.SupportType != policyExtended:
		return invalidRequest("Version %s is in extended support. Change the cluster's upgrade policy to EXTENDED first.", in.Version)
	case c.faults.UsesNewerFeature(cl.Name):
		return invalidRequest("Cluster %s cannot be rolled back, since it uses a feature that version %s lacks.", cl.Name, in.Version)
	}
	for _, g := range cl.nodeGroups {
		if g.Status == statusUpdating {
			return inUse("Cannot VersionRollback because node group %s currently has an update in progress", g.Name)
		}
	}
	for _, a := range cl.addons {
		if a.Status == statusUpdating {
			return inUse("Cannot VersionRollback because add-on %s currently has an update in progress", a.Name)
		}
	}
	if in.Force {
		return nil
	}
	c.evaluate(ctx, rollbackReadiness)
	return cl.checkInsights(rollbackReadiness, insightError, insightUnknown)
}

// mayRollBack reports whether a group may go to a version, as the first step of its cluster's rollback.
func (c *call) mayRollBack(g *nodeGroup, version string) bool {
	cl := c.cluster
	if !cl.inRollbackWindow() || g.Version != cl.Version || minor(version) != minor(cl.Version)-1 {
		return false
	}
	return minor(g.firstVersion) <= minor(version) || !c.faults.GroupRollbackIsStrict(cl.Name)
}

// Age moves all that has happened to a cluster's versions and insights into the past.
func (s *Service) Age(clusterARN string, by time.Duration) error {
	parts := strings.Split(clusterARN, ":")
	if len(parts) != 6 || by <= 0 {
		return fmt.Errorf("need a cluster's ARN and a positive duration, not %q and %s", clusterARN, by)
	}
	r := s.region(wire.Scope{Account: parts[4], Region: parts[3]})
	r.mu.Lock()
	defer r.mu.Unlock()
	cl := r.clusters[strings.TrimPrefix(parts[5], "cluster/")]
	if cl == nil {
		return fmt.Errorf("there is no cluster %s", clusterARN)
	}
	times := []*timestamp{&cl.upgradedAt} // Not the cluster's createdAt, by which a client knows it from another of its name.
	for _, u := range cl.updates {
		times = append(times, &u.CreatedAt)
	}
	for _, i := range cl.insights {
		times = append(times, &i.LastRefresh, &i.LastTransition)
	}
	if cl.refresh != nil {
		times = append(times, &cl.refresh.StartedAt, &cl.refresh.EndedAt)
	}
	for _, t := range times {
		if *t != 0 {
			*t = t.add(-by)
		}
	}
	cl.kube.AgeAPIUse(by)
	return nil
}
