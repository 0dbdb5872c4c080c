package eks

import (
	"cmp"
	"context"
	"slices"
	"time"
)

const (
	// statusLag is how long a cluster still reads ACTIVE after an update has begun.
	statusLag = 100 * time.Millisecond
	// versionUpdateTime is the least that a change of version takes.
	versionUpdateTime = 300 * time.Millisecond
)

// whenIdle refuses a call while the cluster itself is being updated.
func whenIdle(next handler) handler {
	return func(ctx context.Context, c *call) (any, error) {
		if u := c.cluster.update; u != nil {
			return nil, inUse("Cannot %s because cluster %s currently has update %s in progress", c.Operation, c.cluster.Name, u.ID)
		}
		return next(ctx, c)
	}
}

// beginClusterUpdate returns the answer to the call. The update takes at least the given time, and then runs finish
// with the region locked. A failure is what finish returns.
func (c *call) beginClusterUpdate(u *update, takes time.Duration, finish func() *healthIssue) any {
	cl, answer, began := c.cluster, *u, time.Now()
	cl.update = u
	advance := func() (done bool) {
		elapsed := time.Since(began)
		waits := elapsed < takes || c.faults.ClusterUpdateIsHeld(cl.Name, elapsed)
		// Auto Mode rolls its nodes back first, and reads ACTIVE meanwhile.
		nodesGoBack := waits && cl.isAutoMode() && u.Type == versionRollback
		if elapsed >= statusLag && !nodesGoBack && !c.faults.StatusLags(cl.Name) {
			cl.Status = statusUpdating
		}
		if waits {
			return false
		}
		u.end(finish())
		cl.Status, cl.update = statusActive, nil
		return true
	}
	if !advance() {
		go c.repeat(advance)
	}
	return object{"update": answer}
}

func updateClusterConfig(_ context.Context, c *call) (any, error) {
	var in struct {
		AccessConfig  *accessConfig
		UpgradePolicy *upgradePolicy
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	switch {
	case in.AccessConfig != nil && in.UpgradePolicy != nil:
		return nil, invalidParameter("Only one type of update can be allowed.")
	case in.AccessConfig != nil:
		return c.updateAuthenticationMode(in.AccessConfig.AuthenticationMode)
	case in.UpgradePolicy != nil:
		return c.updateUpgradePolicy(*in.UpgradePolicy)
	}
	return nil, invalidParameter("The sandbox can update only a cluster's accessConfig and upgradePolicy.")
}

func (c *call) updateAuthenticationMode(to string) (any, error) {
	from := c.cluster.Access.AuthenticationMode
	if slices.Index(authenticationModes, to) != slices.Index(authenticationModes, from)+1 {
		return nil, invalidParameter("Unsupported authentication mode update from %s to %s", from, to)
	}
	c.cluster.Access.AuthenticationMode = to
	if from == modeConfigMap {
		c.admitCreator()
		for _, group := range c.cluster.nodeGroups {
			c.admitNodes(group.NodeRole, group.entryType())
		}
		for _, profile := range c.cluster.fargateProfiles {
			c.admitNodes(profile.PodExecutionRoleARN, entryFargate)
		}
	}
	u := c.cluster.startUpdate("AccessConfigUpdate", "", updateParam{"AuthenticationMode", to})
	return c.beginClusterUpdate(u, 0, func() *healthIssue { return nil }), nil
}

type upgradePolicy struct {
	SupportType string `json:"supportType"`
}

func (p upgradePolicy) validate() error {
	if p.SupportType != policyStandard && p.SupportType != policyExtended {
		return invalidParameter("The supportType must be one of [STANDARD, EXTENDED].")
	}
	return nil
}

func (c *call) updateUpgradePolicy(to upgradePolicy) (any, error) {
	cl := c.cluster
	switch err := to.validate(); {
	case err != nil:
		return nil, err
	case to == cl.UpgradePolicy:
		return nil, invalidParameter("No changes needed for the upgrade policy provided.")
	case supportOf(cl.Version) != standardSupport:
		return nil, invalidParameter("The upgrade policy cannot be changed, since Kubernetes %s is no longer in standard support.", cl.Version)
	}
	u := cl.startUpdate("UpgradePolicyUpdate", "", updateParam{"UpgradePolicy", `{"supportType":"` + to.SupportType + `"}`})
	return c.beginClusterUpdate(u, 0, func() *healthIssue {
		cl.UpgradePolicy = to
		return nil
	}), nil
}

// versionChange is the input of UpdateClusterVersion.
type versionChange struct {
	Version        string
	Force          bool
	RollbackConfig struct{ TimeoutMinutes *int }
}

func updateClusterVersion(ctx context.Context, c *call) (any, error) {
	var in versionChange
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	cl, kind, check := c.cluster, versionUpdate, c.checkUpgrade
	switch step := minor(in.Version) - minor(cl.Version); {
	case !slices.Contains(kubernetesVersions, in.Version), step == 1 && supportOf(in.Version) == unsupported:
		return nil, invalidParameter("unsupported Kubernetes version %s", in.Version)
	case step == -1:
		kind, check = versionRollback, c.checkRollback
	case step != 1:
		return nil, invalidParameter("Unsupported Kubernetes minor version update from %s to %s", cl.Version, in.Version)
	}
	if err := c.readHealth(ctx); err != nil {
		return nil, err
	}
	if full := cl.issuesInAccount.find(noFreeAddresses); full != nil {
		return nil, invalidRequest("Provided subnets do not have enough free IP addresses: need at least %d IPs in each subnet, which %v lack", addressesForUpdate, full.ResourceIDs)
	}
	if err := check(ctx, in); err != nil {
		return nil, err
	}
	u := cl.startUpdate(kind, "", updateParam{"Version", in.Version}, updateParam{"PlatformVersion", platformVersion})
	return c.beginClusterUpdate(u, versionUpdateTime, func() *healthIssue { return c.switchVersion(ctx, kind, in.Version) }), nil
}

// maxSkew is how many minor versions a kubelet or kube-proxy may be behind the API server.
const maxSkew = 3

// checkUpgrade looks only at the nodes that EKS manages.
func (c *call) checkUpgrade(ctx context.Context, in versionChange) error {
	cl, oldest := c.cluster, minor(in.Version)-maxSkew
	if c.faults.SkewIsStrict(cl.Name) {
		oldest = minor(cl.Version)
	}
	for _, g := range cl.nodeGroups {
		if minor(g.Version) < oldest {
			return invalidRequest("Nodegroups [%s] must be updated to match cluster version %s before updating cluster version", g.Name, cl.Version)
		}
	}
	components, err := cl.kube.Components(ctx)
	if err != nil {
		return err
	}
	for _, kubelet := range components.Kubelets {
		if kubelet.Fargate && minor(kubelet.Version) < oldest {
			return invalidRequest("Kubelet version of Fargate pods must be updated to match cluster version %s before updating cluster version", cl.Version)
		}
	}
	if in.Force || !c.faults.InsightsAreStrict(cl.Name) {
		return nil
	}
	return cl.checkInsights(upgradeReadiness, insightError)
}

// switchVersion ends a version update. It unlocks the region while the new API server starts.
func (c *call) switchVersion(ctx context.Context, kind, version string) *healthIssue {
	cl := c.cluster
	if code, message, fails := c.faults.ClusterUpdateFailure(cl.Name); fails {
		return &healthIssue{cmp.Or(code, unknownError), cmp.Or(message, "The update failed, and the cluster stays on its version.")}
	}
	if err := c.readHealth(ctx); err != nil {
		return &healthIssue{unknownError, err.Error()}
	}
	for _, issue := range cl.Health.Issues {
		if code, fails := updateErrors[issue.Code]; fails {
			return &healthIssue{code, issue.Message}
		}
	}
	c.regionLock.Unlock()
	err := cl.kube.SwitchVersion(ctx, version)
	c.regionLock.Lock()
	if err != nil {
		return &healthIssue{unknownError, err.Error()}
	}
	cl.Version, cl.upgradedAt = version, 0
	if kind == versionUpdate {
		cl.upgradedAt = now()
	}
	cl.forgetInsights(rollbackReadiness)
	_ = cl.kube.Declare(ctx, cl.declaration()) // The version is recorded even if a node cannot be, and no node has changed.
	return nil
}
