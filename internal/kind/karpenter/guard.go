package karpenter

import (
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/sqs"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// maxNodesNamed is how many nodes a finding lists.
const maxNodesNamed = 5

// instances are the tags of the instances that belong to the cluster, by id.
type instances map[string]tagset.Tags

// withTag lists the instances that have a tag, with any value if that is empty.
func (all instances) withTag(key, value string) (ids []string) {
	for id, tags := range all {
		if has, tagged := tags[key]; tagged && (value == "" || has == value) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// guard decides about the resources that a request deletes or replaces, so that Karpenter's permissions outlast its last node.
type guard struct {
	params
	wanted  []plan.Key
	outputs api.KarpenterOutputs
}

// impact is what the deletion of a resource does while Karpenter runs nodes.
type impact int

const (
	noImpact impact = iota
	// needsRestart is for a setting of the controller. It can be swapped for another, if the controller is then told or restarted.
	needsRestart
	// breaksNodes says that the nodes drop out of the cluster, are terminated, or are left with nothing to manage them.
	breaksNodes
)

func (g guard) impactOf(key plan.Key) impact {
	switch {
	case !g.enabled() || g.nodesNeed(key):
		return breaksNodes
	case !g.installs() && g.isControllerSetting(key): // An install updates the controller itself.
		return needsRestart
	}
	return noImpact
}

// nodesNeed tells whether running nodes cannot do without a resource.
func (g guard) nodesNeed(key plan.Key) bool {
	switch key.Type() {
	case iam.InstanceProfileType, eks.AccessEntryType, helm.ReleaseType:
		return true
	case iam.RoleType:
		return !g.spec.CreateRole || !g.isControllerRole(key)
	case iam.PolicyType:
		return isIPv6Policy(key)
	case eks.PodIdentityType:
		return !g.spec.providesCredentials()
	case kuberesource.NodeRoleMappingType:
		// An access entry for the same role takes its place.
		role := aws.ToString(g.outputs.NodeIAMRoleARN)
		return key.Name() != cloud.WithoutPath(role) || !slices.Contains(g.wanted, eks.AccessEntry{RoleARN: role}.Key())
	}
	return isObject(key, nodeClassKind) || isObject(key, nodePoolKind)
}

func (g guard) isControllerSetting(key plan.Key) bool {
	switch key.Type() {
	case iam.RoleType, eks.PodIdentityType, sqs.QueueType:
		return true
	case ec2.TagType:
		return !g.selectsByTag(key)
	}
	return false
}

// isControllerRole tells a controller role, present or earlier, from a node role. A role that it cannot place counts as
// a node role, which is guarded more strictly.
func (g guard) isControllerRole(key plan.Key) bool {
	if g.spec.CreateNodeRole && key == g.nodeRoleKey() {
		return false
	}
	lastRequest := params{in: g.in, spec: g.last}
	if key == g.controllerRoleKey() || g.last.CreateRole && key == lastRequest.controllerRoleKey() {
		return true
	}
	// A controller role needs its own policies or the OIDC provider. A node role needs at most the IPv6 policy.
	record, _ := lo.Find(g.in.Records, func(record plan.Record) bool { return record.Key == key })
	return !lo.EveryBy(record.Needs, isIPv6Policy)
}

func isIPv6Policy(key plan.Key) bool {
	return key.Type() == iam.PolicyType && strings.HasPrefix(path.Base(key.Name()), ipv6PolicyPrefix+"-")
}

// isObject tells whether a key is that of a custom resource of a kind. Such a key's name is KIND.GROUP/NAME.
func isObject(key plan.Key, objectKind string) bool {
	return key.Type() == kuberesource.ObjectType && strings.HasPrefix(key.Name(), objectKind+".")
}

// selectsByTag tells whether Karpenter follows a change of one discovery tag by itself.
func (g guard) selectsByTag(tag plan.Key) bool {
	terms := g.outputs.SecurityGroupSelectorTerms
	if strings.HasPrefix(tag.Name(), "subnet-") {
		terms = g.outputs.SubnetSelectorTerms
	}
	return len(terms) == 1 && terms[0].ID == nil
}

// check finds the reasons against deleting a resource while these instances run.
func (g guard) check(record plan.Record, running instances) []plan.Finding {
	key := record.Key
	nodes, drain := g.dependentNodes(key, running)
	examples := strings.Join(nodes[:min(len(nodes), maxNodesNamed)], ", ")

	var finding plan.Finding
	switch impact := g.impactOf(key); {
	case impact == noImpact || len(nodes) == 0:
		return nil
	case impact == needsRestart:
		finding = plan.Warning("controller_must_follow", string(key),
			"Karpenter is running nodes, and its %s %s is to be deleted.", record.Purpose, key.Name()).
			WithRemedy("Give the controller the new outputs and restart it as soon as this request has succeeded.")
	case g.enabled():
		finding = plan.Blocker("nodes_running", string(key),
			"This would delete or replace the %s %s while Karpenter runs nodes, %d in all: %s.", record.Purpose, key.Name(), len(nodes), examples).
			WithRemedy("%s Or keep it in the spec.", drain)
	default:
		finding = plan.Blocker("nodes_running", g.in.AWS.Cluster,
			"Karpenter still runs nodes, %d in all: %s. Without its permissions they could not be managed or terminated.", len(nodes), examples).
			WithRemedy("%s", drain)
	}
	return []plan.Finding{finding}
}

// dependentNodes lists the nodes that depend on a resource, and says how to drain them. Those of a pool or a class name it in a tag.
func (g guard) dependentNodes(key plan.Key, running instances) (nodes []string, drain string) {
	const drainPool = "Set install.cpu_limit to 0, delete those nodes once their pods have another pool, then replan."
	switch name := path.Base(key.Name()); {
	case g.enabled() && isObject(key, nodePoolKind):
		return running.withTag(nodePoolLabel, name), drainPool
	case g.enabled() && isObject(key, nodeClassKind):
		return running.withTag(nodeClassLabel, name), drainPool
	}
	return running.withTag(nodePoolLabel, ""), "Delete Karpenter's NodePools, wait until it has terminated its nodes, then replan."
}

// whyKept says why a resource that is no longer wanted stays anyway, if it does.
func (g guard) whyKept(record plan.Record) string {
	if record.Key.Type() == kuberesource.NodeRoleMappingType && eks.ModeOf(g.in.Cluster) == ekstypes.AuthenticationModeApi {
		return "the cluster no longer reads aws-auth"
	}
	return new(g.kitBuilder()).WhyHandedOver(record)
}

// ownPoolName is the name of the pool that Fitout has made, if any. It goes by the class, which has the same name and outlasts the nodes.
func (p params) ownPoolName() string {
	for _, record := range p.in.Records {
		if isObject(record.Key, nodeClassKind) {
			return path.Base(record.Key.Name())
		}
	}
	return ""
}

// isWorkload is false for the pods of DaemonSets and for static pods, which every node has.
func isWorkload(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner == nil || owner.Kind != "DaemonSet" && owner.Kind != "Node"
}
