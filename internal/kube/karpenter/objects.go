// Package karpenter knows Karpenter's objects and rules: what a NodePool can launch, which nodes a change drifts, and how fast
// its budgets let them go. It also knows the hold that an upgrade puts on them. Only the functions named Read, and Edit.Write, do I/O.
package karpenter

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kube"
)

// Karpenter's kinds, in whichever version a cluster prefers.
var (
	PoolKind  = kube.Kind("karpenter.sh/", "NodePool")
	ClaimKind = kube.Kind("karpenter.sh/", "NodeClaim")
	ClassKind = kube.Kind("karpenter.k8s.aws/", "EC2NodeClass")
)

// Karpenter puts PoolLabel and ClassLabel on its nodes, and on their instances as tags.
const (
	PoolLabel         = "karpenter.sh/nodepool"
	ClassLabel        = "karpenter.k8s.aws/ec2nodeclass"
	CapacityTypeLabel = "karpenter.sh/capacity-type"
	// InstanceLabel starts the labels that describe an instance type, such as InstanceLabel+"family".
	InstanceLabel = "karpenter.k8s.aws/instance-"
	// DoNotDisrupt is the annotation that keeps drift and consolidation off a node.
	DoNotDisrupt = "karpenter.sh/do-not-disrupt"
)

// NodePool has the fields that Fitout reads or writes.
type NodePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              PoolSpec `json:"spec"`
	Status            struct {
		Conditions []metav1.Condition `json:"conditions,omitempty"`
	} `json:"status"`
}

// PoolSpec is a NodePool's spec.
type PoolSpec struct {
	Template   Template            `json:"template"`
	Disruption Disruption          `json:"disruption,omitzero"`
	Limits     corev1.ResourceList `json:"limits,omitempty"`
	Weight     int32               `json:"weight,omitempty"`
	// Replicas is set for a static pool, which launches nothing for a pod.
	Replicas *int64 `json:"replicas,omitempty"`
}

// Template is what a pool's nodes are like.
type Template struct {
	Metadata struct {
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata,omitzero"`
	Spec struct {
		NodeClassRef           ClassRef       `json:"nodeClassRef"`
		Requirements           Requirements   `json:"requirements"`
		Taints                 []corev1.Taint `json:"taints,omitempty"`
		StartupTaints          []corev1.Taint `json:"startupTaints,omitempty"`
		ExpireAfter            string         `json:"expireAfter,omitempty"`
		TerminationGracePeriod string         `json:"terminationGracePeriod,omitempty"`
	} `json:"spec"`
}

// ClassRef names a node class. Before v1 it had an API version in place of the group.
type ClassRef struct {
	Group      string `json:"group,omitempty"`
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Name       string `json:"name"`
}

// Disruption says when Karpenter may end a pool's nodes by choice.
type Disruption struct {
	ConsolidationPolicy string  `json:"consolidationPolicy,omitempty"`
	ConsolidateAfter    string  `json:"consolidateAfter,omitempty"`
	Budgets             Budgets `json:"budgets,omitempty"`
}

// IsAutoMode tells a pool that EKS Auto Mode runs. It has the same kind as Karpenter's own, and another kind of class.
func (p *NodePool) IsAutoMode() bool {
	return p.Spec.Template.Spec.NodeClassRef.Group == "eks.amazonaws.com"
}

// ClassName names the pool's node class.
func (p *NodePool) ClassName() string { return p.Spec.Template.Spec.NodeClassRef.Name }

// NodeClass is an EC2NodeClass, with the fields that Fitout reads or writes.
type NodeClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ClassSpec   `json:"spec"`
	Status            ClassStatus `json:"status"`
}

// ClassSpec is an EC2NodeClass's spec.
type ClassSpec struct {
	Role                       string            `json:"role,omitempty"`
	InstanceProfile            string            `json:"instanceProfile,omitempty"`
	AMIFamily                  string            `json:"amiFamily,omitempty"`
	AMISelectorTerms           []Term            `json:"amiSelectorTerms,omitempty"`
	SubnetSelectorTerms        []Term            `json:"subnetSelectorTerms"`
	SecurityGroupSelectorTerms []Term            `json:"securityGroupSelectorTerms"`
	AssociatePublicIPAddress   *bool             `json:"associatePublicIPAddress,omitempty"`
	BlockDeviceMappings        []BlockDevice     `json:"blockDeviceMappings,omitempty"`
	InstanceStorePolicy        string            `json:"instanceStorePolicy,omitempty"`
	MetadataOptions            MetadataOptions   `json:"metadataOptions,omitzero"`
	Kubelet                    map[string]any    `json:"kubelet,omitempty"`
	Tags                       map[string]string `json:"tags,omitempty"`
	UserData                   string            `json:"userData,omitempty"`
}

// Term selects subnets, security groups or images. All of its fields must match.
type Term struct {
	ID           string            `json:"id,omitempty"`
	Name         string            `json:"name,omitempty"`
	Tags         map[string]string `json:"tags,omitempty"`
	Alias        string            `json:"alias,omitempty"`
	Owner        string            `json:"owner,omitempty"`
	SSMParameter string            `json:"ssmParameter,omitempty"`
}

// BlockDevice is one of a node's volumes.
type BlockDevice struct {
	DeviceName string `json:"deviceName,omitempty"`
	RootVolume bool   `json:"rootVolume,omitempty"`
	EBS        EBS    `json:"ebs,omitzero"`
}

// EBS is a volume's settings.
type EBS struct {
	VolumeSize          string `json:"volumeSize,omitempty"`
	VolumeType          string `json:"volumeType,omitempty"`
	Encrypted           *bool  `json:"encrypted,omitempty"`
	KMSKeyID            string `json:"kmsKeyID,omitempty"`
	IOPS                int64  `json:"iops,omitempty"`
	Throughput          int64  `json:"throughput,omitempty"`
	DeleteOnTermination *bool  `json:"deleteOnTermination,omitempty"`
	SnapshotID          string `json:"snapshotID,omitempty"`
	InitializationRate  int64  `json:"volumeInitializationRate,omitempty"`
}

// Bytes is the volume's size, or 0 where it gives none.
func (e EBS) Bytes() int64 {
	size, _ := resource.ParseQuantity(e.VolumeSize)
	return size.Value()
}

// MetadataOptions are those of the instance metadata service.
type MetadataOptions struct {
	HTTPEndpoint            string `json:"httpEndpoint,omitempty"`
	HTTPProtocolIPv6        string `json:"httpProtocolIPv6,omitempty"`
	HTTPPutResponseHopLimit int64  `json:"httpPutResponseHopLimit,omitempty"`
	HTTPTokens              string `json:"httpTokens,omitempty"`
}

// ClassStatus is what Karpenter has found for a class's selectors.
type ClassStatus struct {
	Subnets              []Subnet           `json:"subnets,omitempty"`
	SecurityGroups       []Term             `json:"securityGroups,omitempty"`
	InstanceProfile      string             `json:"instanceProfile,omitempty"`
	AMIs                 []Image            `json:"amis,omitempty"`
	CapacityReservations []Reservation      `json:"capacityReservations,omitempty"`
	Conditions           []metav1.Condition `json:"conditions,omitempty"`
}

// Subnet is one that a class has selected.
type Subnet struct {
	ID     string `json:"id"`
	Zone   string `json:"zone"`
	ZoneID string `json:"zoneID,omitempty"`
}

// Image is an AMI, with the instance types that it is for.
type Image struct {
	ID           string       `json:"id"`
	Name         string       `json:"name,omitempty"`
	Requirements Requirements `json:"requirements"`
}

// Reservation is a capacity reservation that a class has selected.
type Reservation struct {
	InstanceType string `json:"instanceType"`
	Zone         string `json:"availabilityZone"`
}

// Alias is the class's, such as "al2023@latest". It is empty where the class selects its images in another way.
func (s ClassSpec) Alias() Alias {
	if len(s.AMISelectorTerms) == 0 { // As before v1.
		return Alias(strings.ToLower(s.AMIFamily) + "@" + Latest)
	}
	return Alias(s.AMISelectorTerms[0].Alias)
}

// Family is that of the class's images as an alias spells it, or "custom".
func (s ClassSpec) Family() string {
	if s.AMIFamily != "" {
		return strings.ToLower(s.AMIFamily)
	}
	return s.Alias().Family()
}

// NodeClaim is Karpenter's record of one node.
type NodeClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NodeClassRef           ClassRef `json:"nodeClassRef"`
		TerminationGracePeriod string   `json:"terminationGracePeriod,omitempty"`
	} `json:"spec"`
	Status struct {
		NodeName   string              `json:"nodeName,omitempty"`
		ProviderID string              `json:"providerID,omitempty"`
		ImageID    string              `json:"imageID,omitempty"`
		Capacity   corev1.ResourceList `json:"capacity,omitempty"`
		Conditions []metav1.Condition  `json:"conditions,omitempty"`
	} `json:"status"`
}

// Pool names the claim's pool.
func (c *NodeClaim) Pool() string { return c.Labels[PoolLabel] }

// Is tells whether a condition, such as "Initialized" or "Drifted", is true.
func (c *NodeClaim) Is(condition string) bool {
	return meta.IsStatusConditionTrue(c.Status.Conditions, condition)
}
