package eks

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// NodeGroupType is the type in a NodeGroup's key.
const NodeGroupType = "eks.node-group"

// The values of a NodeGroup, beside its ARN.
const (
	AutoScalingGroup = "auto_scaling_group"
	TemplateID       = "launch_template_id"
	TemplateVersion  = "launch_template_version"
)

// EKS gives nodes 15 minutes to join, and as long again for each that it drains.
const (
	groupTimeout   = time.Hour
	timeoutPerNode = 20 * time.Minute
)

// NodeGroup is a managed node group. Its kind sees to it that what EKS cannot change is as the group has it.
type NodeGroup struct {
	AWS  cloud.Target
	Run  plan.Run
	Name string
	GroupSettings
	// Template is nil for a group that keeps someone else's.
	Template *ec2.LaunchTemplate
	// OwnsRole says that the role is the enablement's own, and so is what EKS has made for it.
	OwnsRole bool
	// AuthenticationMode is the cluster's, which says whether the nodes need an access entry.
	AuthenticationMode types.AuthenticationMode
	// StartSize is for a group that is yet to be made. After that its size is the autoscaler's.
	StartSize int32
	// Force lets a rolling update delete the pods that a budget keeps.
	Force                      bool
	BeforeRoll, BeforeDeletion Gate
	// Guard is nil for a rolling update that is left to EKS.
	Guard RollGuard
	// Reversible says that a rollback of the cluster's upgrade would undo the rolling update.
	Reversible bool
	// RollsAgain asks for an update to what the group has, which replaces the nodes that a failed update has left.
	RollsAgain bool
}

// Gate is asked just before nodes are restarted or deleted. A reason, which completes "since", pauses the run.
type Gate func(context.Context) (why string, err error)

// GroupSettings are all that EKS knows of a group, beside its launch template.
type GroupSettings struct {
	RoleARN                string
	Subnets, InstanceTypes []string
	AMIType                types.AMITypes
	CapacityType           types.CapacityTypes
	// Version and AMIRelease are empty with a custom image.
	Version      string
	AMIRelease   string `json:"Release"` // The name in stored pins.
	Min, Max     int32
	Labels, Tags Entries
	// Taints maps "key:Effect", as Kubernetes spells it, to the value.
	Taints Entries
	// These are carried over to a new group, and never changed or compared: a spec has no field for them, so they are the cluster's team's.
	UpdateConfig *types.NodegroupUpdateConfig
	RepairConfig *types.NodeRepairConfig
	WarmPool     *types.WarmPoolConfig
}

// Entries are labels, taints or tags. One that is in neither field is someone else's, and is left alone.
type Entries struct {
	Set  map[string]string
	Drop []string
}

// Compare shows the entries in the observation, and returns those that differ.
func (e Entries) Compare(seen *plan.Observation, prefix string, have map[string]string) (differing Entries) {
	differing.Set = map[string]string{}
	for key, value := range e.Set {
		seen.Want[prefix+key] = value
		old, exists := have[key]
		if exists {
			seen.Have[prefix+key] = old
		}
		if !exists || old != value {
			differing.Set[key] = value
		}
	}
	for _, key := range e.Drop {
		if old, exists := have[key]; exists {
			seen.Have[prefix+key], differing.Drop = old, append(differing.Drop, key)
		}
	}
	return differing
}

func (e Entries) isNonEmpty() bool { return len(e.Set)+len(e.Drop) > 0 }

// SettingsOf reads a group as it is, without the tags of AWS and of Fitout.
func SettingsOf(live *types.Nodegroup) GroupSettings {
	settings := GroupSettings{
		RoleARN: aws.ToString(live.NodeRole), Subnets: slices.Sorted(slices.Values(live.Subnets)), InstanceTypes: live.InstanceTypes,
		AMIType: live.AmiType, CapacityType: live.CapacityType, Min: aws.ToInt32(live.ScalingConfig.MinSize), Max: aws.ToInt32(live.ScalingConfig.MaxSize),
		Labels: Entries{Set: tagset.Merge(live.Labels)}, Tags: Entries{Set: tagset.Ordinary(live.Tags)}, Taints: Entries{Set: taintsOf(live.Taints)},
		UpdateConfig: live.UpdateConfig, RepairConfig: live.NodeRepairConfig, WarmPool: live.WarmPoolConfig,
	}
	if live.AmiType != types.AMITypesCustom {
		settings.Version, settings.AMIRelease = aws.ToString(live.Version), aws.ToString(live.ReleaseVersion)
	}
	return settings
}

// ImmutableFields are the settings that only a new group can have otherwise.
func (s GroupSettings) ImmutableFields() plan.Fields {
	fields := plan.Fields{
		"node_role": s.RoleARN, "subnets": strings.Join(s.Subnets, ", "), "ami_type": string(s.AMIType), "capacity_type": string(s.CapacityType),
	}
	fields.SetIfAny("instance_types", strings.Join(s.InstanceTypes, ", "))
	return fields
}

func (s GroupSettings) fields() plan.Fields {
	fields := s.ImmutableFields()
	fields["min_size"], fields["max_size"] = strconv.Itoa(int(s.Min)), strconv.Itoa(int(s.Max))
	fields.SetIfAny("kubernetes_version", s.Version)
	fields.SetIfAny("release_version", s.AMIRelease)
	return fields
}

// ReadNodeGroup returns nil for a group that does not exist.
func ReadNodeGroup(ctx context.Context, target cloud.Target, name string) (*types.Nodegroup, error) {
	answer, err := target.EKS.DescribeNodegroup(ctx, &sdk.DescribeNodegroupInput{ClusterName: &target.Cluster, NodegroupName: &name})
	return unlessAbsent(answer, err, func(a *sdk.DescribeNodegroupOutput) *types.Nodegroup { return a.Nodegroup })
}

// Key implements plan.Resource.
func (g NodeGroup) Key() plan.Key { return plan.NewKey(NodeGroupType, g.Name) }

// groupMemo has the failures that a person has been told of, so that a retry goes past them.
type groupMemo struct {
	FailedGroup  string   `json:"failed_group,omitempty"`
	KnownUpdates []string `json:"known_updates,omitempty"`
	Updating     bool     `json:"updating,omitempty"`
	// Guard is the RollGuard's own.
	Guard json.RawMessage `json:"guard,omitempty"`
}

// Effects implements plan.EffectDeclarer. Sizes, labels and taints decide where pods run.
func (g NodeGroup) Effects(step plan.Step) plan.Effects {
	switch {
	case step.Action == plan.ActionCreate || step.Action == plan.ActionReplace:
		return plan.Effects{plan.Adds}
	case step.Touches(rollFields...) && g.Reversible:
		return plan.Effects{plan.RestartsNodes}
	case step.Touches(rollFields...):
		return plan.Effects{plan.Irreversible, plan.RestartsNodes}
	case step.Touches(processField+"HealthCheck", processField+"ReplaceUnhealthy", processField+"Terminate"):
		return plan.Effects{plan.RestartsNodes} // Auto Scaling then ends the nodes that it was kept from ending.
	}
	return plan.Effects{plan.MovesPods}
}

// Observe implements plan.Resource.
func (g NodeGroup) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := ReadNodeGroup(ctx, g.AWS, g.Name)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{
		Have: plan.Fields{}, Want: g.fields(), Wait: plan.Wait{Timeout: groupTimeout}, Access: plan.AccessChange{Read: iam.PassRoleAccess(g.AWS, g.RoleARN)},
	}
	if g.Template != nil {
		seen.Want["launch_template"] = g.Template.Name + ", content " + g.Template.Content.Digest()
	}
	if live != nil {
		seen.Exists, seen.Owner = true, plan.OwnerOf(live.Tags)
		if !IsDeleting(live) && live.Status != types.NodegroupStatusCreateFailed {
			err := g.observeExisting(ctx, &seen, live, claim)
			if seen.Owner == claim.Owner && seen.Have["launch_template"] == seen.Want["launch_template"] {
				seen.Access.Read = nil // The group is not taken over, and nothing new comes to run as its role.
			}
			if seen.Access.Read == nil && seen.Want[entryField] != "" {
				seen.Access.Read = JoinAccess(g.AWS, g.RoleARN)
			}
			return seen, err
		}
	}
	g.Labels.Compare(&seen, "labels.", nil)
	g.Taints.Compare(&seen, "taints.", nil)
	g.Tags.Compare(&seen, "tags.", nil)
	if live == nil {
		return seen, g.observeCreation(ctx, &seen, claim)
	}
	return seen, g.observeFailedCreate(ctx, &seen, live)
}

// IsDeleting tells whether a group's deletion has begun.
func IsDeleting(live *types.Nodegroup) bool {
	return live.Status == types.NodegroupStatusDeleting || live.Status == types.NodegroupStatusDeleteFailed
}

// toleratedIssues are the health issues in spite of which EKS updates a group, as its refusal lists them.
var toleratedIssues = []types.NodegroupIssueCode{
	types.NodegroupIssueCodeAsgInstanceLaunchFailures, types.NodegroupIssueCodeInstanceLimitExceeded, types.NodegroupIssueCodeInsufficientFreeAddresses,
	types.NodegroupIssueCodeClusterUnreachable, types.NodegroupIssueCodeEc2LaunchTemplateVersionMismatch,
}

// RefusesUpdates tells whether a group has a health issue with which EKS takes no update of its version.
func RefusesUpdates(live *types.Nodegroup) bool {
	return slices.ContainsFunc(lo.FromPtr(live.Health).Issues, func(issue types.Issue) bool { return !slices.Contains(toleratedIssues, issue.Code) })
}

// DescribeHealth lists a group's health issues, with no full stop.
func DescribeHealth(live *types.Nodegroup) string {
	if live.Health == nil || len(live.Health.Issues) == 0 {
		return "EKS gives no reason"
	}
	var issues []string
	for _, issue := range live.Health.Issues {
		issues = append(issues, fmt.Sprintf("%s: %s", issue.Code, strings.TrimSuffix(aws.ToString(issue.Message), ".")))
	}
	return strings.Join(issues, "; ")
}
