package karpenter

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

//go:embed node_pool.yaml
var nodePoolYAML string

var templates = kit.Templates(nodePoolYAML)

const (
	nodeClassKind = "EC2NodeClass"
	nodePoolKind  = "NodePool"

	// Karpenter puts these on its nodes as labels, and on their instances as tags.
	nodePoolLabel  = "karpenter.sh/nodepool"
	nodeClassLabel = "karpenter.k8s.aws/ec2nodeclass"

	nodesReplacedRemedy = "It drains a tenth of them at a time, within the pods' disruption budgets. Approve this when that suits."
)

func (b *builder) addNodePool(install install, controller plan.Key) {
	class, pool := b.nodeClassAndPool(install)
	object := kuberesource.Object{
		Manifest: class, SchemaPending: b.lastVersion() != b.version, Ready: waitForReady, Review: reviewChanges(install.NodePoolName, b.instances),
	}
	classKey := b.WantObject(purposeNodeClass, plan.Exclusive, object, controller)
	if !b.version.Before(firstToRevalidate) {
		// It times out after the class's own step, which says best why a class is not ready.
		validation := kuberesource.ClassValidation{Kube: b.Kube, Run: b.Run, Class: class, Timeout: b.spec.Timeout() + time.Minute}
		b.Want(purposeValidation, plan.OneShot, validation, controller)
	}

	object.Manifest = pool
	if b.version.Before(firstV1) {
		object.Ready = nil // A pool had no conditions yet.
	}
	b.WantObject(purposeNodePool, plan.Exclusive, object, classKey)
	if strings.HasSuffix(install.AMIAlias, "@latest") {
		b.Report(plan.Info("image_not_pinned", "ami_alias", "Karpenter will replace every node of the pool whenever AWS releases a new image.").
			WithRemedy("In production, set install.ami_alias to an AMI release that you have tested."))
	}
	b.addProbe(install)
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

var familyNames = strings.NewReplacer("al", "AL", "bottlerocket", "Bottlerocket", "windows", "Windows")

func (b *builder) nodeClassAndPool(settings install) (class, pool *unstructured.Unstructured) {
	family, _, _ := strings.Cut(settings.AMIAlias, "@")
	data := struct {
		Install install
		Outputs api.KarpenterOutputs
		Tags    map[string]string
		V1      bool
		// Family is how versions before v1 chose an image.
		Family, OS string
	}{Install: settings, Outputs: b.outputs, Tags: nodeTags(b.spec.Tags), V1: !b.version.Before(firstV1), Family: familyNames.Replace(family), OS: "linux"}
	if strings.HasPrefix(family, "windows") {
		data.OS = "windows"
	}
	return b.Render(templates, nodeClassKind, data), b.Render(templates, nodePoolKind, data)
}

// nodeTags leaves out the tags that Karpenter sets by itself, and refuses in a node class.
func nodeTags(tags map[string]string) map[string]string {
	tags = maps.Clone(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return strings.HasPrefix(key, "kubernetes.io/cluster") ||
			slices.Contains([]string{"eks:eks-cluster-name", nodePoolLabel, "karpenter.sh/nodeclaim", nodeClassLabel}, key)
	})
	return tags
}

// causesDrift tells whether a change to the node class or pool may make Karpenter replace the pool's nodes.
func causesDrift(change plan.Change) bool {
	field, inSpec := strings.CutPrefix(change.Field, "spec.")
	return inSpec && !strings.HasPrefix(field, "limits") && !strings.HasPrefix(field, "disruption")
}

// checkNodesReplaced warns of such a change, if the pool has nodes.
func checkNodesReplaced(pool string, running instances) []plan.Finding {
	nodes := running.withTag(nodePoolLabel, pool)
	if len(nodes) == 0 {
		return nil
	}
	return []plan.Finding{
		plan.Warning("nodes_replaced", pool,
			"Karpenter will replace those of the pool's nodes that no longer match it, up to all %d. A change of tags or image affects every one.", len(nodes)).
			WithEffects(plan.RestartsNodes).WithRemedy(nodesReplacedRemedy),
	}
}
