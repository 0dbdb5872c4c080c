package eks

import (
	"cmp"
	"context"
)

// updateNodeGroupVersion takes the harsher reading of what is left out: the cluster's version, and the newest release.
func updateNodeGroupVersion(ctx context.Context, c *call) (any, error) {
	var in struct {
		Version, ReleaseVersion string
		LaunchTemplate          *launchTemplate
		Force                   bool
	}
	g, err := c.idleNodeGroup()
	if err := cmp.Or(err, c.decode(&in)); err != nil {
		return nil, err
	}
	if in.Version != "" && in.Version != g.Version && in.Version != c.cluster.Version && !c.mayRollBack(g, in.Version) {
		return nil, invalidParameter("Requested version %s is invalid: Nodegroup Kubernetes version should be equal to Cluster kubernetes version %s or NodeGroup kubernetes version %s",
			in.Version, c.cluster.Version, g.Version)
	}
	spec := g.nodeGroupSpec
	spec.Version, spec.ReleaseVersion = in.Version, in.ReleaseVersion
	if spec.LaunchTemplate, err = g.nextTemplate(in.LaunchTemplate); err != nil {
		return nil, err
	}
	target, err := c.planLaunch(ctx, spec)
	if err != nil {
		return nil, err
	}
	// The releases of one AMI type and Kubernetes version sort by their names.
	if target.amiType != customAMI && target.version == g.Version && target.image.Release < g.ReleaseVersion {
		return nil, invalidParameter("Requested Nodegroup release version %s is older than the current %s.", target.image.Release, g.ReleaseVersion)
	}

	params := []updateParam{{"Version", target.version}, {"ReleaseVersion", target.image.Release}}
	if t := target.template; t != nil {
		params = append(params, updateParam{"LaunchTemplateName", t.Name}, updateParam{"LaunchTemplateVersion", t.Version})
	}
	g.roll = &roll{target: target, force: in.Force}
	return c.beginUpdate(ctx, g, versionUpdate, params)
}

// nextTemplate returns the launch template that an update asks for, which can only be a version of the group's own.
func (g *nodeGroup) nextTemplate(asked *launchTemplate) (*launchTemplate, error) {
	switch own := g.LaunchTemplate; {
	case own == nil && asked != nil:
		return nil, invalidParameter("A launch template cannot be added to a node group that was created without one.")
	case own != nil && asked == nil:
		return &launchTemplate{ID: own.ID, Version: own.Version}, nil
	case own == nil:
		return nil, nil
	case cmp.Or(asked.ID, own.ID) != own.ID || cmp.Or(asked.Name, own.Name) != own.Name:
		return nil, invalidParameter("The launch template of a node group cannot be changed: only its version can.")
	case asked.ID == "" && asked.Name != "": // A later template can have the same name.
		return &launchTemplate{ID: own.ID, Version: asked.Version}, nil
	}
	return asked, nil
}
