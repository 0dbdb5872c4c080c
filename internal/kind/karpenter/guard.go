package karpenter

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

var (
	// Without these, running nodes drop out of the cluster, are terminated, or are left with nothing to manage them.
	nodeLifelines = []string{
		purposeNodeRole, kit.PurposeIPv6Policy, purposeInstanceProfile, purposeAccessEntry, purposeRoleMapping,
		purposeDefinitions, purposeController, purposeNodeClass, purposeNodePool,
	}
	// These can be swapped for others, if the controller is then told or restarted.
	controllerSettings = []string{purposeControllerRole, kit.PurposeAssociation, purposeQueue, purposeDiscoveryTag}
	// Only the instances that name one of these in its tag depend on it.
	poolTags = map[string]string{purposeNodePool: nodePoolLabel, purposeNodeClass: "karpenter.k8s.aws/ec2nodeclass"}
)

const (
	nodePoolLabel = "karpenter.sh/nodepool"
	nodesNamed    = 5
)

func (d *design) keeper(_ context.Context, record plan.Record) (string, error) {
	if record.Purpose == purposeRoleMapping && eks.ModeOf(d.Cluster) == ekstypes.AuthenticationModeApi {
		return "the cluster no longer reads aws-auth", nil
	}
	return d.WhyHandedOver(record), nil
}

// guard makes Karpenter's rights outlast its last node.
func (d *design) guard(ctx context.Context, record plan.Record) ([]plan.Finding, error) {
	vital := d.isVital(record)
	if !vital && (d.installs() || !slices.Contains(controllerSettings, record.Purpose)) {
		return nil, nil
	}
	if !vital && record.Purpose == purposeDiscoveryTag && d.selectsByTag(record.Key) {
		return nil, nil
	}
	tag, value := nodePoolLabel, ""
	if ownTag, isPart := poolTags[record.Purpose]; isPart && d.stays() {
		tag, value = ownTag, path.Base(record.Key.Name())
	}
	nodes, err := d.runningNodes(ctx, tag, value)
	if err != nil || len(nodes) == 0 {
		return nil, err
	}

	examples := strings.Join(nodes[:min(len(nodes), nodesNamed)], ", ")
	drain := "Delete Karpenter's NodePools, wait until it has terminated its nodes, then replan."
	if value != "" {
		drain = "Set install.cpu_limit to 0, delete those nodes once their pods have another pool, then replan."
	}
	finding := plan.Warning("controller_must_follow", string(record.Key), "Karpenter is running nodes, and its %s %s is to be deleted.", record.Purpose, record.Key.Name()).
		WithRemedy("Give the controller the new outputs and restart it as soon as this request has succeeded.")
	if !d.stays() {
		finding = plan.Blocker("nodes_running", d.AWS.Cluster,
			"Karpenter still runs nodes, %d in all: %s. Without its rights they could not be managed or terminated.", len(nodes), examples).
			WithRemedy("%s", drain)
	} else if vital {
		finding = plan.Blocker("nodes_running", string(record.Key),
			"The %s %s is to be deleted or replaced while Karpenter runs nodes, %d in all: %s.", record.Purpose, record.Key.Name(), len(nodes), examples).
			WithRemedy("Keep it in the spec. Otherwise: %s", drain)
	}
	return []plan.Finding{finding}, nil
}

// isVital tells whether running nodes cannot do without a resource.
func (d *design) isVital(record plan.Record) bool {
	switch {
	case !d.stays():
		return true
	case record.Purpose == purposeRoleMapping:
		// An access entry for the same role takes its place.
		role := aws.ToString(d.outputs.NodeIAMRoleARN)
		return record.Key.Name() != cloud.WithoutPath(role) || !d.Wants(eks.AccessEntry{RoleARN: role}.Key())
	case record.Purpose == kit.PurposeAssociation:
		_, hasAnotherWay := d.controllerCredentials()
		return !hasAnotherWay
	}
	return slices.Contains(nodeLifelines, record.Purpose) || record.Purpose == purposeControllerRole && !d.spec.CreateRole
}
