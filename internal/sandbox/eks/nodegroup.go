package eks

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/fitout-eks/fitout/internal/sandbox/moto"
)

const maxNodeGroups = 30

type nodeGroup struct {
	nodeGroupSpec
	ARN         string             `json:"nodegroupArn"`
	ClusterName string             `json:"clusterName"`
	Status      string             `json:"status"`
	Health      health             `json:"health"`
	Resources   nodeGroupResources `json:"resources,omitzero"`
	CreatedAt   timestamp          `json:"createdAt"`
	ModifiedAt  timestamp          `json:"modifiedAt"`

	id           string
	firstVersion string // The one that it was created with.
	subnets      []moto.Subnet
	launch       *launch
	instances    []*instance // Oldest first.
	tended       bool        // A goroutine is carrying its work on.

	// While it is UPDATING it has an update, and either the settings to take or a roll.
	update     *update
	nextConfig *nodeGroupConfig
	roll       *roll
}

type nodeGroupResources struct {
	AutoScalingGroups []autoScalingGroup `json:"autoScalingGroups,omitempty"`
	RemoteAccessGroup string             `json:"remoteAccessSecurityGroup,omitempty"`
}

type autoScalingGroup struct {
	Name string `json:"name"`
}

func createNodeGroup(ctx context.Context, c *call) (any, error) {
	spec, err := c.decodeNodeGroup()
	switch {
	case err != nil:
		return nil, err
	case c.cluster.nodeGroups[spec.Name] != nil:
		return nil, inUse("NodeGroup already exists with name %s and cluster name %s", spec.Name, c.cluster.Name)
	case len(c.cluster.nodeGroups) >= maxNodeGroups:
		return nil, limitExceeded("A cluster can have at most %d node groups.", maxNodeGroups)
	case spec.Version != "" && spec.Version != c.cluster.Version:
		return nil, invalidParameter("Nodegroup Kubernetes version should be equal to Cluster kubernetes version %s", c.cluster.Version)
	}
	ec2 := "ec2." + dnsSuffix(c.Partition())
	badRole := invalidParameter("Following required service principals [%s] were not found in the trust relationships of nodeRole %s", ec2, spec.NodeRole)
	if err := c.checkServiceRole(ctx, spec.NodeRole, badRole, ec2, "ec2.amazonaws.com"); err != nil {
		return nil, err
	}

	id, created := uuid.NewString(), now()
	group := &nodeGroup{
		nodeGroupSpec: spec, id: id, ARN: c.arn("nodegroup/%s/%s/%s", c.cluster.Name, spec.Name, id), ClusterName: c.cluster.Name,
		Status: statusCreating, Health: healthy(), CreatedAt: created, ModifiedAt: created,
	}
	if group.subnets, err = c.subnets(ctx, spec.Subnets); err != nil {
		return nil, err
	}
	if group.subnets[0].VPC != c.cluster.VPC.VPCID {
		return nil, invalidParameter("Subnets specified must belong to the cluster's VPC %s", c.cluster.VPC.VPCID)
	}
	first, err := c.planLaunch(ctx, spec)
	if err != nil {
		return nil, err
	}
	group.adopt(first)
	group.firstVersion = group.Version
	if err := c.openRemoteAccess(ctx, group); err != nil {
		return nil, err
	}
	role, err := c.role(ctx, spec.NodeRole, badRole)
	if err != nil {
		return nil, err
	}
	c.cluster.nodeGroups[spec.Name] = group
	c.admitNodes(spec.NodeRole, group.entryType())
	if entry := c.cluster.accessEntries[spec.NodeRole]; entry != nil {
		entry.roleID = cmp.Or(entry.roleID, role.ID)
	}

	answer := *group
	return object{"nodegroup": answer}, c.begin(ctx, group)
}

// adopt makes a launch the one that the group describes, and that its new instances get.
func (g *nodeGroup) adopt(l *launch) {
	g.launch = l
	g.AMIType, g.Version, g.ReleaseVersion, g.LaunchTemplate = l.amiType, l.version, l.image.Release, l.template
	if len(g.InstanceTypes) == 0 && l.data.InstanceType == "" {
		g.InstanceTypes = []string{l.instanceType.Name}
	}
	if g.DiskSize == nil && l.template == nil {
		g.DiskSize = new(20)
		if l.os() == "windows" {
			g.DiskSize = new(50)
		}
	}
}

func (c *call) openRemoteAccess(ctx context.Context, g *nodeGroup) (err error) {
	if g.RemoteAccess == nil {
		return nil
	}
	if err := c.moto.CheckAccess(ctx, c.Scope, g.RemoteAccess.Key, g.RemoteAccess.SourceGroups); err != nil {
		return refusedByEC2(err)
	}
	g.Resources.RemoteAccessGroup, err = c.moto.CreateSecurityGroup(ctx, c.Scope, moto.SecurityGroup{
		Name: "eks-remoteAccess-" + g.id, Description: fmt.Sprintf("Made by EKS for SSH to the nodes of %s", g.Name),
		VPC: c.cluster.VPC.VPCID, Tags: map[string]string{"eks": g.Name, "eks:nodegroup-name": g.Name},
	})
	return err
}

func (g *nodeGroup) entryType() string {
	if strings.HasPrefix(g.AMIType, "WINDOWS") {
		return entryWindows
	}
	return entryLinux
}

func (c *call) nodeGroup() (*nodeGroup, error) {
	if group := c.cluster.nodeGroups[c.params["name"]]; group != nil {
		return group, nil
	}
	return nil, notFound("No node group found for name: %s.", c.params["name"])
}

func listNodeGroups(_ context.Context, c *call) (any, error) {
	return pageOfNames(c, "nodegroups", c.cluster.nodeGroups)
}

func describeNodeGroup(_ context.Context, c *call) (any, error) {
	group, err := c.nodeGroup()
	return object{"nodegroup": group}, err
}

// deleteNodeGroup leaves the role's access entry behind, as EKS is reported to.
func deleteNodeGroup(ctx context.Context, c *call) (any, error) {
	group, err := c.nodeGroup()
	if err != nil {
		return nil, err
	}
	if group.Status == statusUpdating {
		return nil, inUse("Nodegroup %s cannot be deleted while an update is in progress.", group.Name)
	}
	group.Status = statusDeleting
	answer := *group
	return object{"nodegroup": answer}, c.begin(ctx, group)
}
