package karpenter

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
)

// CanaryClass names the class by which a run asks Karpenter which version it takes the cluster to have. No pool uses it.
const CanaryClass = "fitout-version-check"

// ReadNodes lists the nodes of all pools.
func ReadNodes(ctx context.Context, cluster *kube.Cluster) ([]*corev1.Node, error) {
	return kube.List[corev1.Node](ctx, cluster, kube.Kind("v1", "Node"), kube.Query{Labels: PoolLabel})
}

// ReadDeployments finds the controllers by their chart's label.
func ReadDeployments(ctx context.Context, cluster *kube.Cluster) ([]*appsv1.Deployment, error) {
	return kube.List[appsv1.Deployment](ctx, cluster, kube.Kind("apps/v1", "Deployment"), kube.Query{Labels: "app.kubernetes.io/name=karpenter"})
}

// SelfRun lists the pools that are not Auto Mode's, and not being deleted.
func (s State) SelfRun() []*NodePool {
	return lo.Filter(s.Pools, func(pool *NodePool, _ int) bool { return !pool.IsAutoMode() && pool.DeletionTimestamp == nil })
}

// UsedClasses lists the classes of those pools.
func (s State) UsedClasses() []*NodeClass {
	return lo.Uniq(lo.Compact(lo.Map(s.SelfRun(), func(pool *NodePool, _ int) *NodeClass { return s.ClassOf(pool) })))
}

// NodesIn picks the nodes of some pools.
func NodesIn(nodes []*corev1.Node, pools ...*NodePool) []*corev1.Node {
	return lo.Filter(nodes, func(node *corev1.Node, _ int) bool {
		return slices.ContainsFunc(pools, func(pool *NodePool) bool { return pool.Name == node.Labels[PoolLabel] })
	})
}

// WhyUneditable is a clause about a pool or a class on which a hold would not last, or not be understood. It is empty for any other.
func WhyUneditable(object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}) string {
	kind := object.GetObjectKind().GroupVersionKind()
	if manager := manifest.GitOpsManager(object); manager != "" {
		return fmt.Sprintf("%s manages the %s %s", manager, kind.Kind, object.GetName())
	}
	return lo.Ternary(kind.Version == "v1beta1", "Karpenter is older than 1.0", "")
}

// FollowsCluster tells a class whose images, without a hold, are those of the control plane's version.
func (c *NodeClass) FollowsCluster() bool { return c.Spec.Alias() != "" }

// PinnedTo is the version to which a hold pins a class's images. It is empty where none does.
func (s State) PinnedTo(class *NodeClass) string {
	if hold, isHeld := HoldOn(class); isHeld && lo.HasKey(hold.Put, termsField) && hold.isIntact(s.live[class.UID]) {
		return hold.Version
	}
	return ""
}

// IsStopped tells whether a hold's budget keeps a pool from drifting.
func (s State) IsStopped(pool *NodePool) bool {
	return IsHeld(pool) && len(ownersValues(s.live[pool.UID])) > 0
}

// WhyUnpinnable is a clause about a class that follows the cluster, and that no hold can keep from it. It is empty for any other.
func (s State) WhyUnpinnable(class *NodeClass) string {
	if !class.FollowsCluster() {
		return ""
	}
	if why := WhyUneditable(class); why != "" {
		return why
	}
	if s.isMixed(class) {
		return fmt.Sprintf("the EC2NodeClass %s is for nodes with and without accelerators, and only an alias tells their images apart", class.Name)
	}
	return ""
}

// ReadPins finds the ids that keep a class on a version: those that Karpenter has now if they are for it, so that no node drifts.
// By id, Karpenter takes the newest image of an architecture for every instance type, so the variants that no pool needs are left out.
func (s State) ReadPins(ctx context.Context, target cloud.Target, class *NodeClass, version string) (ids []string, err error) {
	resolved := *class
	if s.PinnedTo(class) == version {
		var spec ClassSpec
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(valuesOf(s.live[class.UID], termsField), &spec)
		return lo.Map(spec.AMISelectorTerms, func(term Term, _ int) string { return term.ID }), err
	}
	if class.ImagesVersion() != version {
		if resolved.Status.AMIs, err = ReadImages(ctx, target, class.Spec.Alias(), version, Variants); err != nil {
			return nil, err
		}
	}
	needed := s.hardwareOf(class)
	for _, variant := range Variants {
		if slices.Contains(needed, variant.Hardware) {
			ids = append(ids, resolved.ImageFor(variant.labels()))
		}
	}
	return lo.Uniq(lo.Compact(ids)), nil
}

// labels are those by which VariantFor tells it.
func (v Variant) labels() map[string]string {
	labels := map[string]string{corev1.LabelArchStable: v.Architecture}
	if label := map[Hardware]string{NVIDIA: "gpu-count", Neuron: "accelerator-count"}[v.Hardware]; label != "" {
		labels[InstanceLabel+label] = "1"
	}
	return labels
}

var versionInName = regexp.MustCompile(`(?i)(?:eks|k8s|kube).*?[^\d.](1\.[2-9]\d)(?:\D|$)`)

// VersionInName finds that of Kubernetes in an image's name, as EKS spells it. It is empty where the name does not tell.
func VersionInName(image string) string {
	if parts := versionInName.FindStringSubmatch(image); parts != nil {
		return parts[1]
	}
	return ""
}

// ImagesVersion is that of Kubernetes in the images that Karpenter has found. It is empty where their names do not tell, or differ.
func (c *NodeClass) ImagesVersion() string {
	versions := lo.Uniq(lo.Map(c.Status.AMIs, func(image Image, _ int) string { return VersionInName(image.Name) }))
	return lo.Ternary(len(versions) == 1, lo.FirstOrEmpty(versions), "")
}

// HasImage tells whether Karpenter has found an image for the class.
func (c *NodeClass) HasImage(id string) bool {
	return slices.ContainsFunc(c.Status.AMIs, func(image Image) bool { return image.ID == id })
}

// LacksImageFor tells a class whose next node would not run a version: by its images' names, or since a node of another version runs one.
func (s State) LacksImageFor(class *NodeClass, version string, nodes []*corev1.Node) bool {
	if named := class.ImagesVersion(); named != "" {
		return named != version
	}
	return slices.ContainsFunc(s.Claims, func(claim *NodeClaim) bool {
		return class.HasImage(claim.Status.ImageID) &&
			slices.ContainsFunc(nodes, func(node *corev1.Node) bool {
				return node.Name == claim.Status.NodeName && kube.KubeletLead(node, version) != 0
			})
	})
}

// GoFirst divides the pools by whether their nodes can have an older version than the control plane gives them.
func (s State) GoFirst() (can, cannot []*NodePool) {
	return lo.FilterReject(s.SelfRun(), func(pool *NodePool, _ int) bool {
		return s.ClassOf(pool) != nil && s.WhyUnpinnable(s.ClassOf(pool)) == ""
	})
}

// CannotGoFirst names the nodes that are newer than a version, and that Karpenter would replace only once the control plane has it.
func (s State) CannotGoFirst(nodes []*corev1.Node, version string) []string {
	_, stuck := s.GoFirst()
	return lo.FilterMap(NodesIn(nodes, stuck...), func(node *corev1.Node, _ int) (string, bool) { return node.Name, kube.KubeletLead(node, version) > 0 })
}

// Holds say, in a sentence each, what an upgrade holds back now.
func (s State) Holds(nodes []*corev1.Node) (holds []string) {
	for _, pool := range s.Pools {
		switch hold, isHeld := HoldOn(pool); {
		case hold.Guarded:
			holds = append(holds, fmt.Sprintf("The replacement of the nodes of the NodePool %s is unfinished, so its workloads may have a second replica "+
				"or a disruption budget of Fitout's.", pool.Name))
		case isHeld:
			holds = append(holds, fmt.Sprintf("The NodePool %s is held, so Karpenter replaces none of its drifted nodes.", pool.Name))
		}
	}
	for _, class := range s.Classes {
		if version := s.PinnedTo(class); version != "" {
			holds = append(holds, fmt.Sprintf("The EC2NodeClass %s is pinned to images of Kubernetes %s.", class.Name, version))
		} else if IsHeld(class) || class.Name == CanaryClass && class.DeletionTimestamp == nil {
			holds = append(holds, fmt.Sprintf("The EC2NodeClass %s is left from a hold.", class.Name))
		}
	}
	for _, pool := range lo.Uniq(lo.Map(HeldNodes(nodes), func(node *corev1.Node, _ int) string { return node.Labels[PoolLabel] })) {
		holds = append(holds, fmt.Sprintf("The nodes of the NodePool %s have do-not-disrupt, so Karpenter neither replaces nor consolidates them.", pool))
	}
	return holds
}

// Canary is a class with another's network, and the newest images of its family. It has the other's instance profile, so Karpenter makes none.
func Canary(of *NodeClass) map[string]any {
	spec := ClassSpec{
		AMISelectorTerms: []Term{{Alias: string(of.Spec.Alias().At(Latest))}}, InstanceProfile: lo.CoalesceOrEmpty(of.Status.InstanceProfile, of.Spec.InstanceProfile),
		SubnetSelectorTerms: of.Spec.SubnetSelectorTerms, SecurityGroupSelectorTerms: of.Spec.SecurityGroupSelectorTerms, Tags: of.Spec.Tags,
	}
	if spec.InstanceProfile == "" {
		spec.Role = of.Spec.Role
	}
	return map[string]any{"apiVersion": of.APIVersion, "kind": of.Kind, "metadata": map[string]any{"name": CanaryClass}, "spec": spec}
}
