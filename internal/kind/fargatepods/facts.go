package fargatepods

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (_ plan.DesiredState, err error) {
	if in.Spec == nil {
		return plan.DesiredState{}, nil
	}
	var parsed spec
	specSchema.Fill(in.Spec, &parsed)
	var cluster *workload.Snapshot
	if !in.Run.InProgress() {
		if cluster, err = workload.ReadForPlan(ctx, in.Kube); err != nil {
			return plan.DesiredState{}, err
		}
	}
	return build(in, parsed, cluster)
}

// PlanUpgrade implements kind.Upgrader. A cluster with no profile has no Fargate pod, since they end with theirs.
func (Kind) PlanUpgrade(ctx context.Context, u *kind.Upgrade) {
	if compute, err := kit.ReadCompute(ctx, u.Input); err == nil && len(compute.FargateProfiles) == 0 {
		return
	}
	cluster, err := u.Workloads()
	if !u.CheckRan("", "Fargate pods", err) {
		return
	}
	planUpgrade(u, cluster)
	query := kube.Query{Labels: "eks.amazonaws.com/fargate-profile", Fields: "status.phase!=Pending,status.phase!=Running"}
	if finished, err := kube.List[corev1.Pod](ctx, u.Kube, kube.Kind("v1", "Pod"), query); u.CheckRan("", "finished Fargate pods", err) {
		awaitFinished(u, cluster, finished)
	}
}
