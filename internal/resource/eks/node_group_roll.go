package eks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

// RollGuard keeps pods safe while EKS replaces a group's nodes.
type RollGuard interface {
	// Fields are what a plan shows of it.
	Fields() plan.Fields
	// Observe takes the progress that it last gave. Its writes, its waits and its halt go before the group's own.
	Observe(ctx context.Context, stage RollStage, before plan.Progress) (plan.Observation, error)
}

// RollStage is how far a rolling update has come.
type RollStage int

const (
	// RollDue begins as soon as the guard has nothing to do.
	RollDue RollStage = iota
	// RollUnderway cannot be stopped.
	RollUnderway
	// RollStopped has failed, or cannot begin yet.
	RollStopped
	// RollDone has left the group as it is wanted.
	RollDone
)

// nodesField shows a second roll, which changes no setting.
const nodesField = "nodes"

// rollFields are those that only a rolling update changes.
var rollFields = []string{"kubernetes_version", "release_version", "launch_template", nodesField}

// roll has the memo that is to be stored if the group's own writes or halt go ahead.
type roll struct {
	stage RollStage
	memo  groupMemo
}

// observeRoll has to tell a first try from one that EKS has given up, after which the group looks as it did before.
func (g NodeGroup) observeRoll(ctx context.Context, seen *plan.Observation, live *types.Nodegroup, r *roll) error {
	updates, err := g.listUpdates(ctx)
	if err != nil {
		return err
	}
	r.stage = RollStopped
	for _, id := range updates {
		if r.memo.Updating && !slices.Contains(r.memo.KnownUpdates, id) {
			if err := g.observeOutcome(ctx, seen, id, r); err != nil || seen.Wait.Reason != "" {
				return err
			}
		}
	}
	if waits, err := g.awaitsControlPlane(ctx, seen, live); waits || err != nil {
		return err
	}
	if paused, err := g.pausesFor(ctx, seen, g.BeforeRoll); paused || err != nil {
		return err
	}
	// Without a version and an AMI release, EKS would pick the newest.
	input := &sdk.UpdateNodegroupVersionInput{
		ClusterName: &g.AWS.Cluster, NodegroupName: &g.Name, Version: lo.EmptyableToPtr(g.Version), ReleaseVersion: lo.EmptyableToPtr(g.AMIRelease),
		Force: g.Force,
	}
	if g.Template != nil {
		if input.LaunchTemplate, err = g.wantedTemplate(ctx, seen); input.LaunchTemplate == nil {
			return err
		}
	} else if used := live.LaunchTemplate; used != nil {
		input.LaunchTemplate = &types.LaunchTemplateSpecification{Id: used.Id, Version: used.Version}
	}
	seen.Writes = []plan.Write{cloud.Write("eks:UpdateNodegroupVersion", fmt.Sprintf("update %d", len(updates)+1), g.AWS.EKS.UpdateNodegroupVersion, input)}
	seen.Writes[0].Disrupts = true
	r.stage, r.memo = RollDue, groupMemo{KnownUpdates: updates, Updating: true}
	return nil
}

func (g NodeGroup) listUpdates(ctx context.Context) ([]string, error) {
	return cloud.All(ctx, sdk.NewListUpdatesPaginator(g.AWS.EKS, &sdk.ListUpdatesInput{Name: &g.AWS.Cluster, NodegroupName: &g.Name}),
		func(page *sdk.ListUpdatesOutput) []string { return page.UpdateIds })
}

func (g NodeGroup) describeUpdate(ctx context.Context, id string) (*sdk.DescribeUpdateOutput, error) {
	return g.AWS.EKS.DescribeUpdate(ctx, &sdk.DescribeUpdateInput{Name: &g.AWS.Cluster, NodegroupName: &g.Name, UpdateId: &id})
}

// awaitsControlPlane holds a change of version back until the cluster's own update has ended, which its status does not tell.
func (g NodeGroup) awaitsControlPlane(ctx context.Context, seen *plan.Observation, live *types.Nodegroup) (bool, error) {
	if !g.Run.InProgress() || SettingsOf(live).Version == g.Version {
		return false, nil
	}
	updates, err := ReadClusterUpdates(ctx, g.AWS)
	if cloud.IsDenied(err) { // That permission comes with upgrades. Without it, EKS's own refusal has to do.
		return false, nil
	}
	running, found := updates.Running()
	if found {
		seen.Wait.Reason = "the control plane has yet to finish " + running.String()
	}
	return found, err
}

// observeSecondRoll tells whether it is still due. Only the run's own update shows that, since the group's settings stay the same.
func (g NodeGroup) observeSecondRoll(ctx context.Context, seen *plan.Observation, memo groupMemo) (isDue bool, _ error) {
	seen.Have[nodesField], seen.Want[nodesField] = "of several versions", "all of the group's version"
	if !memo.Updating {
		return true, nil
	}
	updates, err := g.listUpdates(ctx)
	if err != nil {
		return false, err
	}
	for _, id := range lo.Without(updates, memo.KnownUpdates...) {
		answer, err := g.describeUpdate(ctx, id)
		if err != nil {
			return false, err
		}
		if answer.Update.Type == types.UpdateTypeVersionUpdate && answer.Update.Status == types.UpdateStatusSuccessful {
			seen.Have[nodesField] = seen.Want[nodesField]
			return false, nil
		}
	}
	return true, nil
}

func (g NodeGroup) observeOutcome(ctx context.Context, seen *plan.Observation, id string, r *roll) error {
	answer, err := g.describeUpdate(ctx, id)
	if err != nil {
		return err
	}
	switch answer.Update.Status {
	case types.UpdateStatusInProgress:
		seen.Wait.Reason, r.stage = "EKS is updating it", RollUnderway
	case types.UpdateStatusFailed, types.UpdateStatusCancelled:
		reasons := []string{"EKS gave the update up"}
		for _, cause := range answer.Update.Errors {
			reasons = append(reasons, fmt.Sprintf("%s: %s", cause.ErrorCode, strings.TrimSuffix(aws.ToString(cause.ErrorMessage), ".")))
		}
		seen.Wait.Reason, seen.Wait.Halt, r.memo = strings.Join(reasons, ", with ")+". A retry starts another update.", plan.Fail, groupMemo{}
	}
	return nil
}

// observeGuard lets the guard go first, and joins its progress with the roll's.
func (g NodeGroup) observeGuard(ctx context.Context, seen *plan.Observation, r roll) error {
	before, progress := plan.ReadMemo[groupMemo](g.Run, g.Key()), plan.Progress{}
	if g.Guard != nil {
		maps.Copy(seen.Want, g.Guard.Fields())
	}
	if g.Guard != nil && g.Run.InProgress() {
		guarded, err := g.Guard.Observe(ctx, r.stage, plan.Progress{Stage: g.Run.Progress(g.Key()).Stage, Memo: before.Guard})
		if err != nil {
			return err
		}
		if len(guarded.Writes) > 0 || guarded.Wait.Reason != "" {
			seen.Writes, seen.Wait.Reason, seen.Wait.Halt, seen.Wait.Foreseen = guarded.Writes, guarded.Wait.Reason, guarded.Wait.Halt, false
			seen.Findings, seen.Wait.Timeout, r.memo = append(seen.Findings, guarded.Findings...), max(seen.Wait.Timeout, guarded.Wait.Timeout), before
		} else if r.stage == RollDone {
			maps.Copy(seen.Have, g.Guard.Fields())
		}
		progress, r.memo.Guard = *guarded.Progress, guarded.Progress.Memo
	}
	if r.memo.Updating && r.stage == RollUnderway {
		progress.Leftovers = strings.TrimSpace("A rolling update that EKS has begun goes on. " + progress.Leftovers)
	}
	if before.Updating || r.memo.Updating || g.Guard != nil {
		seen.Progress = progress.WithMemo(r.memo)
	}
	return nil
}
