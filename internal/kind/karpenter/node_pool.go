package karpenter

import (
	"context"
	_ "embed"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

//go:embed node_pool.yaml
var nodePoolYAML string

var templates = kit.Templates(nodePoolYAML)

const rollRemedy = "It drains a tenth of them at a time, within the pods' disruption budgets. Approve this when that suits."

func (d *design) addNodePool(install install, controller plan.Key) {
	class, pool := d.nodeClassAndPool(install)
	upgrading := d.LastPins[versionPin] != string(d.version)
	ready := func(_ context.Context, live *unstructured.Unstructured) (string, error) { return whyNotReady(live) }
	classKey := d.WantObject(purposeNodeClass, plan.Exclusive, kuberesource.Object{Manifest: class, SchemaPending: upgrading, Ready: ready, Review: d.warnOfRoll}, controller)
	if !d.version.Before(firstToRevalidate) {
		// It outlasts the class's own step, which says best why a class is not ready.
		validation := kuberesource.ClassValidation{Kube: d.Kube, Run: d.Run, Class: class, Timeout: d.spec.Timeout() + time.Minute}
		d.Want(purposeValidation, plan.OneShot, validation, controller)
	}
	if d.version.Before(firstV1) {
		ready = nil // A pool had no conditions yet.
	}
	d.WantObject(purposeNodePool, plan.Exclusive, kuberesource.Object{Manifest: pool, SchemaPending: upgrading, Ready: ready, Review: d.warnOfRoll}, classKey)
	if strings.HasSuffix(install.AMIAlias, "@latest") {
		d.Report(plan.Info("image_not_pinned", "ami_alias", "Karpenter will replace every node of the pool whenever AWS releases a new image.").
			WithRemedy("In production, set install.ami_alias to a release that you have tested."))
	}
	d.addProbe(install)
}

// whyNotReady adds the reasons of the conditions that Ready only names.
func whyNotReady(live *unstructured.Unstructured) (string, error) {
	waiting, err := kube.WhyNot("Ready", live)
	for _, part := range []string{"AMIsReady", "SubnetsReady", "SecurityGroupsReady", "InstanceProfileReady", "ValidationSucceeded"} {
		if strings.Contains(waiting, part+"=False") {
			return kube.WhyNot(part, live)
		}
	}
	return waiting, err
}

// addProbe comes after all else, and after the old discovery tags have gone, so that its node is launched as later ones will be.
func (d *design) addProbe(install install) {
	due := d.spec.Probe && d.spec.canLaunch() && (d.launchesDifferently() || d.subnets.changes() || d.groups.changes())
	if due && d.spec.isForWindows() {
		d.Report(launch.NoProbeOnWindows())
		return
	}
	probe := launch.NewProbe(&d.Builder)
	probe.NodePool, probe.Network, probe.Timeout = install.NodePoolName, slices.Concat(d.subnets.chosen.IDs, d.groups.chosen.IDs), d.spec.Timeout()
	launch.WantProbe(&d.Builder, due, plan.DesiredResource{Resource: probe, Needs: d.Wanted(), After: d.unwantedTags()})
}

func (s spec) canLaunch() bool {
	return s.launches() && s.Install.replicas() > 0 && s.Install.CPULimit > 0 && s.Install.MemoryLimitGiB > 0
}

// launchesDifferently compares the request with the last one, in all that decides whether a node comes and works.
func (d *design) launchesDifferently() bool {
	if d.LastSpec == nil || !d.last.canLaunch() || version(d.LastPins[versionPin]).Minor() != d.version.Minor() {
		return true
	}
	decisive := func(s spec) []any {
		return []any{
			s.Install.NodePoolName, s.Install.AMIAlias, s.Install.Architectures, s.Install.CapacityTypes, s.InstanceProfileName, s.CreateInstanceProfile,
			s.CreateNodeRole, s.NodeRoleARN, s.NodeRoleName, s.NodeRolePath, s.NodeRoleBoundary, s.NodeRoleAttachCNI, s.CreateAccessEntry, s.AccessEntryType,
			s.CreateRole, s.RoleName, s.RolePath, s.RoleBoundary, s.EnablePodIdentity, s.EnableIRSA, s.VolumeKeyARNs,
		}
	}
	return !reflect.DeepEqual(decisive(d.spec), decisive(d.last))
}

var familyNames = strings.NewReplacer("al", "AL", "bottlerocket", "Bottlerocket", "windows", "Windows")

func (d *design) nodeClassAndPool(wish install) (class, pool *unstructured.Unstructured) {
	family, _, _ := strings.Cut(wish.AMIAlias, "@")
	data := struct {
		Install install
		Outputs api.KarpenterOutputs
		Tags    map[string]string
		V1      bool
		// Family is how releases before v1 chose an image.
		Family, OS string
	}{Install: wish, Outputs: d.outputs, Tags: nodeTags(d.spec.Tags), V1: !d.version.Before(firstV1), Family: familyNames.Replace(family), OS: "linux"}
	if strings.HasPrefix(family, "windows") {
		data.OS = "windows"
	}
	return d.Render(templates, "EC2NodeClass", data), d.Render(templates, "NodePool", data)
}

// nodeTags leaves out the tags that Karpenter sets by itself, and refuses in a node class.
func nodeTags(tags map[string]string) map[string]string {
	tags = maps.Clone(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return strings.HasPrefix(key, "kubernetes.io/cluster") ||
			slices.Contains([]string{"eks:eks-cluster-name", nodePoolLabel, "karpenter.sh/nodeclaim", "karpenter.k8s.aws/ec2nodeclass"}, key)
	})
	return tags
}

// warnOfRoll tells of a change to the node class or pool after which Karpenter may take the pool's nodes to have drifted.
func (d *design) warnOfRoll(ctx context.Context, changes []plan.Change) ([]plan.Finding, error) {
	if !slices.ContainsFunc(changes, func(change plan.Change) bool {
		return strings.HasPrefix(change.Field, "spec.") && !strings.HasPrefix(change.Field, "spec.limits") && !strings.HasPrefix(change.Field, "spec.disruption")
	}) {
		return nil, nil
	}
	pool := d.spec.Install.NodePoolName
	nodes, err := d.runningNodes(ctx, nodePoolLabel, pool)
	if len(nodes) == 0 {
		return nil, err
	}
	return []plan.Finding{
		plan.Warning("nodes_replaced", pool, "Karpenter will replace those of the pool's nodes that no longer match it, up to all %d. A change of tags or image affects every one.", len(nodes)).
			WithEffects(plan.RestartsNodes).WithRemedy(rollRemedy),
	}, nil
}
