package eks

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/moto"
	"github.com/fitout-eks/fitout/internal/sandbox/reach"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

const (
	modeConfigMap       = "CONFIG_MAP"
	modeAPIAndConfigMap = "API_AND_CONFIG_MAP"
	modeAPI             = "API"
)

// authenticationModes are in the only order that a cluster can pass through them.
var authenticationModes = []string{modeConfigMap, modeAPIAndConfigMap, modeAPI}

var resourceName = regexp.MustCompile(`^[0-9A-Za-z][A-Za-z0-9_-]*$`)

// clusterSpec is the part of a cluster that CreateCluster sets.
type clusterSpec struct {
	Name          string          `json:"name"`
	Version       string          `json:"version"`
	RoleARN       string          `json:"roleArn"`
	VPC           vpcConfig       `json:"resourcesVpcConfig"`
	Network       networkConfig   `json:"kubernetesNetworkConfig"`
	Access        accessConfig    `json:"accessConfig"`
	ComputeConfig *computeConfig  `json:"computeConfig,omitempty"`
	Logging       logging         `json:"logging"`
	Encryption    json.RawMessage `json:"encryptionConfig,omitempty"`
	UpgradePolicy upgradePolicy   `json:"upgradePolicy"`
	Tags          tags            `json:"tags"`
}

type vpcConfig struct {
	SubnetIDs              []string       `json:"subnetIds"`
	SecurityGroupIDs       []string       `json:"securityGroupIds,omitempty"`
	EndpointPublicAccess   bool           `json:"endpointPublicAccess"`
	EndpointPrivateAccess  bool           `json:"endpointPrivateAccess"`
	PublicAccessCIDRs      []netip.Prefix `json:"publicAccessCidrs"`
	VPCID                  string         `json:"vpcId"`
	ClusterSecurityGroupID string         `json:"clusterSecurityGroupId"`
}

type networkConfig struct {
	IPFamily        string `json:"ipFamily"`
	ServiceIPv4CIDR string `json:"serviceIpv4Cidr,omitempty"`
	ServiceIPv6CIDR string `json:"serviceIpv6Cidr,omitempty"`
}

type accessConfig struct {
	AuthenticationMode string `json:"authenticationMode"`
	BootstrapCreator   bool   `json:"bootstrapClusterCreatorAdminPermissions"`
}

type computeConfig struct {
	Enabled     bool     `json:"enabled"`
	NodePools   []string `json:"nodePools,omitempty"`
	NodeRoleARN string   `json:"nodeRoleArn,omitempty"`
}

type cluster struct {
	clusterSpec
	ARN                  string        `json:"arn"`
	CreatedAt            timestamp     `json:"createdAt"`
	Status               string        `json:"status"`
	PlatformVersion      string        `json:"platformVersion"`
	Endpoint             string        `json:"endpoint"`
	Health               clusterHealth `json:"health"`
	CertificateAuthority struct {
		Data []byte `json:"data"`
	} `json:"certificateAuthority"`
	Identity struct {
		OIDC struct {
			Issuer string `json:"issuer"`
		} `json:"oidc"`
	} `json:"identity"`

	kube            *kube.Cluster
	creator         wire.Principal
	accessEntries   map[string]*accessEntry // By principal ARN.
	associations    map[string]*association // By id.
	addons          map[string]*addon
	fargateProfiles map[string]*fargateProfile
	nodeGroups      map[string]*nodeGroup
	updates         map[string]*update  // By id.
	insights        map[string]*insight // By id.
	imageVersions   map[string]string   // The kubelet's version in each custom image, by its id.

	update     *update // The cluster's own that is in progress, if any.
	refresh    *insightsRefresh
	upgradedAt timestamp // When the upgrade to its version ended. Zero if it was created there, or rolled back.

	issuesInAccount clusterIssues
	healthReadAt    int // The count of the account's changes.
}

func createCluster(ctx context.Context, c *call) (any, error) {
	spec := clusterSpec{
		Version: defaultKubernetesVersion,
		VPC:     vpcConfig{EndpointPublicAccess: true, PublicAccessCIDRs: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0")}},
		Network: networkConfig{IPFamily: "ipv4"},
		Access:  accessConfig{AuthenticationMode: modeConfigMap, BootstrapCreator: true},
		Tags:    tags{},

		UpgradePolicy: upgradePolicy{policyExtended},
	}
	options := struct{ BootstrapSelfManagedAddons bool }{true}
	if err := cmp.Or(c.decode(&spec), c.decode(&options)); err != nil {
		return nil, err
	}
	if err := spec.validate(); err != nil {
		return nil, err
	}
	if c.clusters[spec.Name] != nil {
		return nil, inUse("Cluster already exists with name: %s", spec.Name)
	}
	badRole := invalidParameter("Role with arn: %s, could not be assumed because it does not exist or the trusted entity is not correct", spec.RoleARN)
	if err := c.checkServiceRole(ctx, spec.RoleARN, badRole, "eks.amazonaws.com"); err != nil {
		return nil, err
	}
	id := strings.ToUpper(strings.ReplaceAll(uuid.NewString(), "-", ""))
	if err := spec.joinVPC(ctx, c, id); err != nil {
		return nil, err
	}
	spec.Logging = spec.Logging.complete()
	if spec.Network.IPFamily == "ipv6" {
		spec.Network.ServiceIPv6CIDR = "fd00:ec2::/108"
	} else {
		spec.Network.ServiceIPv4CIDR = cmp.Or(spec.Network.ServiceIPv4CIDR, "10.100.0.0/16")
	}

	created := &cluster{
		clusterSpec:     spec,
		ARN:             c.arn("cluster/%s", spec.Name),
		CreatedAt:       now(),
		Status:          statusActive,
		PlatformVersion: platformVersion,
		creator:         c.Caller,
		Health:          clusterHealth{clusterIssues{}},
		healthReadAt:    c.accountChanges,
		accessEntries:   map[string]*accessEntry{},
		associations:    map[string]*association{},
		addons:          map[string]*addon{},
		fargateProfiles: map[string]*fargateProfile{},
		nodeGroups:      map[string]*nodeGroup{},
		updates:         map[string]*update{},
		insights:        map[string]*insight{},
		imageVersions:   map[string]string{},
	}
	created.Identity.OIDC.Issuer = fmt.Sprintf("https://oidc.eks.%s.%s/id/%s", c.Region, dnsSuffix(c.Partition()), id)
	if err := created.openEndpoint(ctx, c); err != nil {
		return nil, err
	}
	if options.BootstrapSelfManagedAddons && !spec.isAutoMode() {
		for _, name := range bootstrapped {
			created.kube.Bootstrap(name, catalogue[name].defaultVersion(spec.Version))
		}
	}
	c.clusters[spec.Name], c.cluster = created, created
	c.admitCreator()

	answer := *created
	answer.Status = statusCreating
	return object{"cluster": answer}, nil
}

func (cl *cluster) openEndpoint(ctx context.Context, c *call) (err error) {
	vpc, scope, server := cl.VPC, c.Scope, c.moto
	cl.kube, err = c.host.NewCluster(ctx, kube.Spec{
		ARN: cl.ARN, Name: cl.Name, Account: c.Account, Region: c.Region, Private: !cl.VPC.EndpointPublicAccess,
		Issuer: strings.TrimPrefix(cl.Identity.OIDC.Issuer, "https://"),
		Network: reach.Cluster{
			Partition: c.Partition(), Region: c.Region, IPv6: cl.Network.IPFamily == "ipv6",
			Subnets: vpc.SubnetIDs, Group: vpc.ClusterSecurityGroupID, AdditionalGroups: vpc.SecurityGroupIDs,
			PrivateAccess: vpc.EndpointPrivateAccess, PublicCIDRs: vpc.PublicAccessCIDRs,
		},
		ReadNetwork: func(ctx context.Context, instances ...string) (network *reach.Network, err error) {
			err = server.Network(ctx, scope, vpc.VPCID, instances, &network)
			return network, err
		},
	}, cl.Version)
	if err != nil {
		return fmt.Errorf("open the endpoint of %s: %w", cl.Name, err)
	}
	cl.Endpoint, cl.CertificateAuthority.Data = cl.kube.Endpoint(), cl.kube.CA()
	return nil
}

func (s *clusterSpec) isAutoMode() bool { return s.ComputeConfig != nil && s.ComputeConfig.Enabled }

func (s *clusterSpec) validate() error {
	switch {
	case len(s.Name) > 100 || !resourceName.MatchString(s.Name):
		return invalidParameter("The name parameter must be 1 to 100 characters that match %s", resourceName)
	case !slices.Contains(kubernetesVersions, s.Version):
		return invalidParameter("unsupported Kubernetes version %s", s.Version)
	case s.Network.IPFamily != "ipv4" && s.Network.IPFamily != "ipv6":
		return invalidParameter("The ipFamily must be one of [ipv4, ipv6].")
	case !slices.Contains(authenticationModes, s.Access.AuthenticationMode):
		return invalidParameter("The authenticationMode must be one of %v.", authenticationModes)
	case !s.Access.BootstrapCreator && s.Access.AuthenticationMode == modeConfigMap:
		return invalidParameter("bootstrapClusterCreatorAdminPermissions must be true if cluster authentication mode is set to CONFIG_MAP")
	case !s.VPC.EndpointPublicAccess && !s.VPC.EndpointPrivateAccess:
		return invalidParameter("Private and public endpoint access cannot be false")
	case s.isAutoMode() && s.Access.AuthenticationMode == modeConfigMap:
		return invalidParameter("EKS Auto Mode is only supported for clusters with API or API_AND_CONFIG_MAP authentication mode.")
	}
	return cmp.Or(s.Logging.validate(), s.UpgradePolicy.validate(), s.Tags.validate())
}

// joinVPC finds the VPC of the cluster's subnets, and makes the cluster's security group in it.
func (s *clusterSpec) joinVPC(ctx context.Context, c *call, clusterID string) error {
	subnets, err := c.subnets(ctx, s.VPC.SubnetIDs)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(subnets, func(other moto.Subnet) bool { return other.Zone != subnets[0].Zone }) {
		return invalidParameter("Subnets specified must be in at least two different AZs")
	}
	if err := c.moto.CheckAccess(ctx, c.Scope, "", s.VPC.SecurityGroupIDs); err != nil {
		return refusedByEC2(err)
	}
	name := fmt.Sprintf("eks-cluster-sg-%s-%s", s.Name, clusterID[:9])
	s.VPC.VPCID = subnets[0].VPC
	s.VPC.ClusterSecurityGroupID, err = c.moto.CreateSecurityGroup(ctx, c.Scope, moto.SecurityGroup{
		Name:        name,
		Description: "Made by EKS for the control plane and managed nodes of the cluster",
		VPC:         s.VPC.VPCID,
		Tags:        map[string]string{"Name": name, "aws:eks:cluster-name": s.Name, "kubernetes.io/cluster/" + s.Name: "owned"},
	})
	if err != nil {
		return err
	}
	return c.moto.AdmitOwnMembers(ctx, c.Scope, s.VPC.ClusterSecurityGroupID)
}

// subnets returns at least one subnet. All must exist, in one VPC.
func (c *call) subnets(ctx context.Context, ids []string) ([]moto.Subnet, error) {
	if len(ids) == 0 {
		return nil, invalidParameter("Subnets are required.")
	}
	subnets, err := c.moto.Subnets(ctx, c.Scope, ids)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		i := slices.IndexFunc(subnets, func(s moto.Subnet) bool { return s.ID == id })
		if i < 0 {
			return nil, invalidParameter("The subnet ID '%s' does not exist", id)
		}
		if subnets[i].VPC != subnets[0].VPC {
			return nil, invalidParameter("Subnets specified must belong to the same VPC")
		}
	}
	return subnets, nil
}

func dnsSuffix(partition string) string {
	return cmp.Or(map[string]string{
		"aws-cn":    "amazonaws.com.cn",
		"aws-iso":   "c2s.ic.gov",
		"aws-iso-b": "sc2s.sgov.gov",
		"aws-eusc":  "amazonaws.eu",
	}[partition], "amazonaws.com")
}

func listClusters(_ context.Context, c *call) (any, error) {
	return pageOfNames(c, "clusters", c.clusters)
}

func describeCluster(ctx context.Context, c *call) (any, error) {
	return object{"cluster": c.cluster}, c.updateHealth(ctx)
}

func deleteCluster(ctx context.Context, c *call) (any, error) {
	switch {
	case len(c.cluster.nodeGroups) > 0:
		return nil, inUse("Cluster has nodegroups attached")
	case len(c.cluster.fargateProfiles) > 0:
		return nil, inUse("Cluster has Fargate profiles attached")
	}
	if err := c.moto.DeleteSecurityGroup(ctx, c.Scope, c.cluster.VPC.ClusterSecurityGroupID); err != nil {
		return nil, err
	}
	c.cluster.kube.Close()
	delete(c.clusters, c.cluster.Name)
	c.cluster.Status = statusDeleting
	return object{"cluster": c.cluster}, nil
}
