package drain

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// facts are all that a decision knows of the world.
type facts struct {
	*workload.Snapshot
	// groups are those of To.
	groups []group
	// karpenter is read only for a move that involves it, and catalog only when a decision asks for it.
	karpenter karpenter.State
	catalog   *karpenter.Catalog
	// warnings has Karpenter's latest about each NodeClaim, where launches are awaited or planned.
	warnings map[string]string
	// alarm describes one that is in ALARM, if there is one.
	alarm string
	// stopping says that the run has been asked to stop.
	stopping bool
	now      time.Time
}

type group struct {
	name                   string
	exists, active         bool
	size, maxSize, subnets int
}

func readFacts(ctx context.Context, cluster *kube.Cluster, run plan.Run, s Settings) (found facts, err error) {
	found.stopping = run.Stopping()
	if found.alarm, err = cloudwatch.FirstInAlarm(ctx, cluster.Target(), s.Alarms); err != nil {
		return found, err
	}
	for _, name := range s.To {
		live, err := eks.ReadNodeGroup(ctx, cluster.Target(), name)
		if err != nil {
			return found, err
		}
		read := group{name: name, exists: live != nil}
		if read.exists {
			size, err := eks.DesiredSize(ctx, cluster.Target(), live)
			if err != nil {
				return found, err
			}
			read.subnets = len(live.Subnets)
			read.active, read.size, read.maxSize = live.Status == ekstypes.NodegroupStatusActive, int(size), int(aws.ToInt32(live.ScalingConfig.MaxSize))
		}
		found.groups = append(found.groups, read)
	}
	if len(s.NodePools) > 0 || s.Pool == DriftName {
		if found.karpenter, err = karpenter.Read(ctx, cluster); err != nil {
			return found, err
		}
	}
	// The pods come last, so that they are as fresh as can be.
	found.Snapshot, err = workload.Read(ctx, cluster)
	if err == nil && len(s.NodePools) == 0 && slices.ContainsFunc(found.Nodes, s.HasMarked) { // An earlier run was given up.
		found.karpenter, err = karpenter.Read(ctx, cluster)
	}
	found.now = time.Now()
	return found, err
}

// decide reads the facts that a decision turns out to need, and makes it.
func decide(
	ctx context.Context, cluster *kube.Cluster, run plan.Run, s Settings, before plan.Progress,
	next func(Settings, facts, plan.Progress) (action, *plan.Progress),
) (action, *plan.Progress, error) {
	found, err := readFacts(ctx, cluster, run, s)
	if err == nil && len(memoIn(before).Launches.Asked) > 0 {
		found.warnings, err = readClaimWarnings(ctx, cluster)
	}
	if err != nil {
		return action{}, nil, err
	}
	decided, progress := next(s, found, before)
	if !decided.needsCatalog {
		return decided, progress, nil
	}
	catalog, err := readCatalog(ctx, cluster, s.allowed(found.karpenter))
	if err == nil && found.warnings == nil {
		found.warnings, err = readClaimWarnings(ctx, cluster)
	}
	if err != nil {
		return action{}, nil, err
	}
	found.catalog = &catalog
	decided, progress = next(s, found, before)
	return decided, progress, nil
}

func readClaimWarnings(ctx context.Context, cluster *kube.Cluster) (map[string]string, error) {
	events, err := kube.List[corev1.Event](ctx, cluster, kube.Kind("v1", "Event"),
		kube.Query{Namespace: metav1.NamespaceDefault, Fields: "type=Warning,involvedObject.kind=" + karpenter.ClaimKind.Kind})
	slices.SortFunc(events, func(a, b *corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return lo.SliceToMap(events, func(event *corev1.Event) (string, string) { return event.InvolvedObject.Name, event.Message }), err
}

func readCatalog(ctx context.Context, cluster *kube.Cluster, state karpenter.State) (karpenter.Catalog, error) {
	launching := lo.Filter(state.Pools, func(pool *karpenter.NodePool, _ int) bool { return state.WhyNoLaunch(pool) == "" })
	return karpenter.ReadCatalog(ctx, cluster.Target(), state.Zones(), launching...)
}

// ReadPools reads what Karpenter's pools can launch, but for some that are named. It finds none in a cluster without Karpenter.
func ReadPools(ctx context.Context, cluster *kube.Cluster, without ...string) ([]*placement.Pool, error) {
	state, err := karpenter.Read(ctx, cluster)
	if err != nil {
		return nil, err
	}
	state.Pools = slices.DeleteFunc(state.Pools, func(pool *karpenter.NodePool) bool { return slices.Contains(without, pool.Name) })
	catalog, err := readCatalog(ctx, cluster, state)
	if err != nil {
		return nil, err
	}
	return placement.PoolsOf(state, catalog), nil
}
