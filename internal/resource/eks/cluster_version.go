package eks

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// ClusterVersionType is the type in a ClusterVersion's key.
const ClusterVersionType = "eks.cluster-version"

const (
	// An update usually takes 10 to 15 minutes, and cannot be stopped.
	clusterUpdateTimeout = 3 * time.Hour
	// A rollback in Auto Mode takes the nodes back first, for which EKS allows itself 12 hours.
	autoModeRollbackTimeout = 12*time.Hour + clusterUpdateTimeout

	updateVersionAction = "eks:UpdateClusterVersion"
	checkingStage       = "checking"
)

// ClusterVersion moves the control plane by one minor. It is plan.OneShot.
type ClusterVersion struct {
	AWS     cloud.Target
	Run     plan.Run
	Version string
	// Rollback has it go down, which is the same call.
	Rollback, Force bool
	// Check is asked in a run, just before the call, and takes the memo that it last gave. Its findings, wait and halt go before the call.
	// It starts without a memo after every stop, and after every update.
	Check func(ctx context.Context, memo json.RawMessage) (plan.Observation, error)
}

// versionMemo tells a first try from one that EKS has given up, after which the cluster looks as it did before.
type versionMemo struct {
	// Sent says that the call may have been made. Earlier are the updates that were there by then.
	Sent    bool            `json:"sent,omitempty"`
	Earlier []string        `json:"earlier,omitempty"`
	Check   json.RawMessage `json:"check,omitempty"`
}

// Key implements plan.Resource.
func (c ClusterVersion) Key() plan.Key { return plan.NewKey(ClusterVersionType, c.AWS.Cluster) }

// Effects implements plan.EffectDeclarer. EKS replaces the control plane's own nodes.
func (c ClusterVersion) Effects(plan.Step) plan.Effects {
	return plan.Effects{plan.RestartsNodes, plan.ReconfiguresController}
}

// from is the only version from which it may be sent.
func (c ClusterVersion) from() string { return MinorAfter(c.Version, lo.Ternary(c.Rollback, 1, -1)) }

// CheckStart blocks a move from any version but the one next to it. The same call that upgrades one cluster rolls another back.
func (c ClusterVersion) CheckStart(current string) []plan.Finding {
	if current == c.Version || current == c.from() {
		return nil
	}
	return []plan.Finding{
		plan.Blocker("cluster_version_changed", c.AWS.Cluster, "The cluster has Kubernetes %s, and this %s to %s has to start from %s.",
			current, lo.Ternary(c.Rollback, "rollback", "upgrade"), c.Version, c.from()).
			WithRemedy("Cancel this upgrade, and ask for one from the version that the cluster has."),
	}
}

// Observe implements plan.Resource.
func (c ClusterVersion) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	memo := plan.ReadMemo[versionMemo](c.Run, c.Key())
	updates, live, err := readUpdatesThenCluster(ctx, c.AWS, memo.Earlier...)
	if err != nil {
		return plan.Observation{}, err
	}
	seen, due := c.follow(live, updates, memo)
	if !due {
		return seen, nil
	}
	if c.Run.Progress(c.Key()).Stage != checkingStage {
		memo.Check = nil
	}
	if c.Run.InProgress() {
		checked, err := c.Check(ctx, memo.Check)
		if err != nil {
			return seen, err
		}
		seen.Findings, seen.Wait, memo.Check = checked.Findings, checked.Wait, lo.FromPtr(checked.Progress).Memo
	}
	if _, blocked := plan.FirstBlocker(seen.Findings); !blocked && seen.Wait.Reason == "" {
		memo.Sent, memo.Earlier = true, slices.Sorted(slices.Values(append(updates.EndedIDs(), memo.Earlier...)))
		seen.Writes, seen.Wait.Timeout = []plan.Write{c.write(live, memo.Earlier)}, clusterUpdateTimeout
	}
	seen.Progress = plan.Progress{Stage: checkingStage}.WithMemo(memo)
	return seen, nil
}

// follow says where the move stands, and whether the call is due. The updates are those that the memo does not have as earlier.
func (c ClusterVersion) follow(live *types.Cluster, updates ClusterUpdates, memo versionMemo) (seen plan.Observation, due bool) {
	seen = plan.Observation{Exists: true, Have: plan.Fields{"version": c.from()}, Want: plan.Fields{"version": c.Version}}
	if c.Force {
		seen.Want["force"] = "true"
	}
	wait := func(stage, format string, args ...any) {
		seen.Wait, seen.Progress = plan.Wait{Reason: fmt.Sprintf(format, args...), Timeout: clusterUpdateTimeout}, plan.Progress{Stage: stage}.WithMemo(memo)
	}
	current := aws.ToString(live.Version)
	running, isBusy := updates.Running()
	move, _ := updates.LastMove()
	failed, hasFailed := lo.Find(updates, func(update ClusterUpdate) bool { return update.Version() == c.Version && update.HasFailed() })

	switch {
	case isBusy && (current != c.Version || running.Version() != ""):
		if wait(running.ID(), "EKS is at work on %s, which has to end first", running); running.Version() == c.Version {
			seen.Wait.Reason = fmt.Sprintf("EKS is at work on %s", running)
			seen.Progress.Leftovers = fmt.Sprintf("EKS goes on with %s, which cannot be stopped.", running)
		}
		if running.Type == types.UpdateTypeVersionRollback && HasAutoMode(live) {
			seen.Wait.Timeout = autoModeRollbackTimeout
		}
	case current == c.Version:
		seen.Have, seen.Progress = seen.Want, &plan.Progress{Result: fmt.Sprintf("The control plane runs Kubernetes %s.", c.Version)}
	case current != c.from():
		seen.Have["version"], seen.Findings = current, c.CheckStart(current)
	case move.Version() == c.Version:
		wait("lagging", "%s has succeeded, and EKS still reports %s", move, current)
	case memo.Sent && hasFailed:
		seen.Wait = plan.Wait{Halt: plan.Fail, Reason: failed.describeFailure() + " The cluster stays on " + current + ". Fix the cause, and a retry starts another update."}
		seen.Progress = &plan.Progress{}
	case live.Status != types.ClusterStatusActive:
		wait("inactive", "the cluster is %s", live.Status)
	default:
		return seen, true
	}
	return seen, false
}

// write has the same token for as long as no update has ended. So a call whose answer was lost is not made twice, and a retry after a failure is.
func (c ClusterVersion) write(live *types.Cluster, ended []string) plan.Write {
	token := sha256.Sum256(fmt.Append(nil, aws.ToString(live.Arn), aws.ToTime(live.CreatedAt).Unix(), c.Version, c.Force, ended))
	write := cloud.Write(updateVersionAction, fmt.Sprintf("update %d", len(ended)+1), c.AWS.EKS.UpdateClusterVersion,
		&sdk.UpdateClusterVersionInput{Name: &c.AWS.Cluster, Version: &c.Version, Force: c.Force, ClientRequestToken: new(fmt.Sprintf("%x", token[:24]))})
	write.Disrupts = true
	return write
}

// LacksUpgrades tells a role whose policies let it describe a cluster, and not move its version. Of any other Fitout cannot tell.
func LacksUpgrades(ctx context.Context, target cloud.Target, roleARN, clusterARN string) (bool, error) {
	if !IsInAccount(target, roleARN) {
		return false, nil
	}
	role, err := iam.ReadRole(ctx, target, iam.NameInARN(roleARN))
	if err != nil || !role.Exists() {
		return false, err
	}
	if mayUpgrade, err := iam.MayAllow(ctx, target, role, updateVersionAction, clusterARN); err != nil || mayUpgrade {
		return false, err
	}
	return iam.MayAllow(ctx, target, role, "eks:DescribeCluster", clusterARN)
}
