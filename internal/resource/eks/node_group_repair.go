package eks

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingsdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

const entryField = "access_entry"

// vitalProcesses are those without which an Auto Scaling group does not grow, shrink or replace a dead node.
// The others are often suspended on purpose, as AZRebalance is for the cluster autoscaler.
var vitalProcesses = []string{"HealthCheck", "Launch", "ReplaceUnhealthy", "Terminate"}

const processField = "scaling_processes."

// observeRepairs puts back what EKS made for a group, and does not put back itself.
func (g NodeGroup) observeRepairs(ctx context.Context, seen *plan.Observation, live *types.Nodegroup, claim plan.Claim) error {
	if live.Status != types.NodegroupStatusActive && live.Status != types.NodegroupStatusDegraded {
		return nil
	}
	if err := g.observeEntry(ctx, seen, live); err != nil {
		return err
	}
	return g.observeProcesses(ctx, seen, live, claim)
}

// observeEntry makes the role's access entry again as EKS made it, with no tags.
func (g NodeGroup) observeEntry(ctx context.Context, seen *plan.Observation, live *types.Nodegroup) error {
	if !needsEntry(g.AuthenticationMode, live) {
		return nil
	}
	if entry, err := (AccessEntry{AWS: g.AWS, RoleARN: g.RoleARN}).Read(ctx); entry != nil || err != nil {
		return err
	}
	entryType := "EC2_LINUX"
	if strings.HasPrefix(string(live.AmiType), "WINDOWS") {
		entryType = "EC2_WINDOWS"
	}
	seen.Want[entryField] = entryType
	seen.Writes = append(seen.Writes, cloud.Write("eks:CreateAccessEntry", "", g.AWS.EKS.CreateAccessEntry,
		&sdk.CreateAccessEntryInput{ClusterName: &g.AWS.Cluster, PrincipalArn: &g.RoleARN, Type: &entryType}))
	return nil
}

// needsEntry tells whether a group's nodes are shut out without an access entry. Where aws-auth may admit them, it goes by EKS's word.
func needsEntry(mode types.AuthenticationMode, live *types.Nodegroup) bool {
	isDenied := live.Health != nil &&
		slices.ContainsFunc(live.Health.Issues, func(issue types.Issue) bool { return issue.Code == types.NodegroupIssueCodeAccessDenied })
	return mode == types.AuthenticationModeApi || mode == types.AuthenticationModeApiAndConfigMap && isDenied
}

// observeProcesses resumes the vital processes. The Auto Scaling group's other settings are EKS's to watch, or an autoscaler's.
func (g NodeGroup) observeProcesses(ctx context.Context, seen *plan.Observation, live *types.Nodegroup, claim plan.Claim) error {
	group, err := ReadAutoScalingGroup(ctx, g.AWS, AutoScalingGroupOf(live))
	if group == nil {
		return err
	}
	var suspended []string
	for _, process := range group.SuspendedProcesses {
		if name := aws.ToString(process.ProcessName); slices.Contains(vitalProcesses, name) {
			suspended = append(suspended, name)
			seen.Have[processField+name], seen.Want[processField+name] = "suspended", "running"
		}
	}
	if len(suspended) == 0 {
		return nil
	}
	slices.Sort(suspended)
	if claim.Adopts(seen.Owner) {
		seen.Findings = append(seen.Findings, plan.WouldLose(g.Key(), []string{"the suspension of its scaling processes " + strings.Join(suspended, ", ")},
			"Find out why they are suspended, and resume them on the Auto Scaling group "+AutoScalingGroupOf(live)+" first.")...)
	}
	seen.Writes = append(seen.Writes, cloud.Write("autoscaling:ResumeProcesses", "", g.AWS.AutoScaling.ResumeProcesses,
		&scalingsdk.ResumeProcessesInput{AutoScalingGroupName: group.AutoScalingGroupName, ScalingProcesses: suspended}))
	return nil
}
