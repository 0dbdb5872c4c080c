package nodepool

import (
	"context"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

// This file has the reads that build hands on, and that the engine makes later, when it comes to a step.

// deletionGuard keeps the pool's own role from being deleted under Karpenter, whose instance profile would go with it.
func deletionGuard(target cloud.Target) plan.DeletionGuard {
	return func(ctx context.Context, record plan.Record) ([]plan.Finding, error) {
		if record.Key.Type() != iam.RoleType {
			return nil, nil
		}
		classes, err := eks.NodeClassesWith(ctx, target, record.Key.Name())
		if len(classes) == 0 {
			return nil, err
		}
		return []plan.Finding{roleInUse(record.Key, classes)}, nil
	}
}

// alarmGate pauses a rolling update before it starts, while one of some alarms is in the state ALARM.
func alarmGate(target cloud.Target, alarms []string) eks.Gate {
	return func(ctx context.Context) (string, error) { return cloudwatch.FirstInAlarm(ctx, target, alarms) }
}

// sharedRoleMapping lets a plan.Deletion, which claims for the enablement alone, delete a line of aws-auth whose owner is shared.
type sharedRoleMapping struct{ kube.NodeRoleMapping }

// ObserveRemoval implements plan.Removable.
func (m sharedRoleMapping) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	seen, err := m.NodeRoleMapping.ObserveRemoval(ctx, plan.Claim{Owner: claim.Owner.Shared()})
	seen.Exists = seen.Exists && seen.Owner == claim.Owner.Shared()
	seen.Owner = claim.Owner
	return seen, err
}
