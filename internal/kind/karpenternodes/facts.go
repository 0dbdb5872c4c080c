package karpenternodes

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
)

// facts is what has been read of the cluster.
type facts struct {
	karpenter.State
	// nodes are those of Karpenter's pools, in the order of their names.
	nodes       []*corev1.Node
	controllers []pools.Controller
	// cluster is nil where the pods are not checked.
	cluster *workload.Snapshot
	now     time.Time
}

func gatherFacts(ctx context.Context, in kind.Input, withPods bool) (f facts, err error) {
	f.now = time.Now()
	if f.State, err = karpenter.Read(ctx, in.Kube); err != nil || len(f.Pools)+len(f.Classes) == 0 {
		return f, err
	}
	if f.nodes, err = karpenter.ReadNodes(ctx, in.Kube); err != nil {
		return f, err
	}
	if f.controllers, err = pools.ReadControllers(ctx, in.Kube); err != nil || !withPods {
		return f, err
	}
	f.cluster, err = workload.ReadForPlan(ctx, in.Kube)
	return f, err
}

func gatherUpgradeFacts(ctx context.Context, u *kind.Upgrade) (_ facts, known bool) {
	f, err := gatherFacts(ctx, u.Input, false)
	if err != nil && !u.Underway {
		failure := resource.Explain(err)
		u.Advise(kind.Offer{}, plan.Blocker("check_failed", "Karpenter", "Fitout cannot tell whether there is a Karpenter to hold back: %s", english.Sentence(failure.Message)).
			WithRemedy("%s", failure.Remedy))
		return f, false
	}
	if !u.CheckRan("", "Karpenter's pools and nodes", err) {
		return f, false
	}
	if !u.Underway && len(f.SelfRun()) > 0 {
		if cluster, err := u.Workloads(); u.CheckRan("", "the pods on Karpenter's nodes", err) {
			f.cluster = cluster
		}
	}
	return f, true
}
