// Package pools makes a NodePool with its EC2NodeClass, and finds the Karpenter that runs them. The kinds karpenter and
// karpenter-pool share it. All I/O is in facts*.go.
package pools

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// The purposes are stored in records.
const (
	PurposeClass      = "node class"
	PurposePool       = "node pool"
	purposeValidation = "validation of the node class"
)

// firstToRevalidate is the first Karpenter that validates a class again when its annotations change.
const firstToRevalidate kit.Version = "1.7"

// Settings are a pool and its class, as a kind wants them.
type Settings struct {
	Name, ClassName string
	// Pool has neither the class's reference nor the limits, which are spelled as in Limits.
	Pool   karpenter.PoolSpec
	Limits map[corev1.ResourceName]string
	Class  karpenter.ClassSpec
	// BeforeV1 asks for the API of Karpenter 0.37.
	BeforeV1 bool
}

// Manifests gives the two objects.
func (s Settings) Manifests() (class, pool *unstructured.Unstructured) {
	version, ref := "v1", karpenter.ClassRef{Group: karpenter.ClassKind.Group, Kind: karpenter.ClassKind.Kind, Name: s.ClassName}
	if s.BeforeV1 {
		version, ref.Group, ref.APIVersion = "v1beta1", "", ref.Group+"/v1beta1"
	}
	s.Pool.Template.Spec.NodeClassRef = ref
	object := func(group, kind, name string, spec any) *unstructured.Unstructured {
		return lo.Must(manifest.From(map[string]any{ // It is plain data, with a name.
			"apiVersion": group + "/" + version, "kind": kind, "metadata": map[string]string{"name": name}, "spec": spec,
		}))
	}
	// A quantity would be respelled, 1000 as 1k, and that would show as a change.
	withLimits := struct {
		karpenter.PoolSpec
		Limits map[corev1.ResourceName]string `json:"limits,omitempty"`
	}{s.Pool, s.Limits}
	return object(karpenter.ClassKind.Group, karpenter.ClassKind.Kind, s.ClassName, s.Class),
		object(karpenter.PoolKind.Group, karpenter.PoolKind.Kind, s.Name, withLimits)
}

// System requires the operating system of a family of images.
func System(family string) karpenter.Requirement {
	return karpenter.In(corev1.LabelOSStable, lo.Ternary(karpenter.IsWindows(family), "windows", "linux"))
}

// LaunchSettings are those of a class's nodes in some subnets, with some security groups.
func LaunchSettings(class karpenter.ClassSpec, subnets, groups []string) launch.Settings {
	return launch.Settings{Subnets: subnets, Groups: groups, PublicAddress: class.AssociatePublicIPAddress, MayUseProxy: class.UserData != "" || class.Alias() == ""}
}

// RecentGenerations leaves out the instance types of the first two generations.
var RecentGenerations = karpenter.Requirement{Key: karpenter.InstanceLabel + "generation", Operator: "Gt", Values: []string{"2"}}

// IsKarpentersTag tells a tag that Karpenter sets by itself, and refuses in a class.
func IsKarpentersTag(key string) bool {
	return strings.HasPrefix(key, "kubernetes.io/cluster") ||
		slices.Contains([]string{"eks:eks-cluster-name", karpenter.PoolLabel, "karpenter.sh/nodeclaim", karpenter.ClassLabel}, key)
}

// WantClass wants a class that has to become ready, for a version of Karpenter, which is empty where it is not known.
func WantClass(b *kit.Builder, class kuberesource.Object, version kit.Version, needs ...plan.Key) plan.Key {
	class.Ready = waitForReady
	key := b.WantObject(PurposeClass, plan.Exclusive, class, needs...)
	if key != "" && !version.Before(firstToRevalidate) {
		// It times out after the class's own step, which says best why a class is not ready.
		validation := kuberesource.ClassValidation{Kube: b.Kube, Run: b.Run, Class: class.Manifest, Timeout: b.InCluster.Timeout() + time.Minute}
		b.Want(purposeValidation, plan.OneShot, validation, needs...)
	}
	return key
}

// WantPool wants a pool that has to become ready.
func WantPool(b *kit.Builder, pool kuberesource.Object, needs ...plan.Key) plan.Key {
	if pool.Manifest.GroupVersionKind().Version != "v1beta1" { // A pool had no conditions yet.
		pool.Ready = waitForReady
	}
	return b.WantObject(PurposePool, plan.Exclusive, pool, needs...)
}

// whyNotReady says what a node class or pool waits for. Its Ready condition only names the failing ones, so the reason comes from those.
func whyNotReady(live *unstructured.Unstructured) (string, error) {
	waiting, err := kube.WhyConditionNotTrue("Ready", live)
	if waiting == "" {
		return "", err
	}
	conditions, err := kube.ConditionsOf(live)
	for _, part := range []string{"AMIsReady", "SubnetsReady", "SecurityGroupsReady", "InstanceProfileReady", "ValidationSucceeded"} {
		if meta.IsStatusConditionFalse(conditions, part) {
			return kube.WhyConditionNotTrue(part, live)
		}
	}
	return waiting, err
}
