package workload

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fitout-eks/fitout/internal/kube"
)

// Read lists each kind once, a page at a time, so the number of calls does not depend on the number of workloads.
func Read(ctx context.Context, cluster *kube.Cluster) (*Snapshot, error) {
	return read(ctx, cluster, false)
}

// ReadForPlan is Read, with what only a plan needs: the things that will start or end pods later.
func ReadForPlan(ctx context.Context, cluster *kube.Cluster) (*Snapshot, error) {
	return read(ctx, cluster, true)
}

// sharedReadKey has the cluster whose snapshot a context shares.
type sharedReadKey struct{ cluster *kube.Cluster }

// WithSharedRead has every read of a cluster under the context give one snapshot, which nobody may change. It must not span a write.
func WithSharedRead(ctx context.Context, cluster *kube.Cluster) context.Context {
	return context.WithValue(ctx, sharedReadKey{cluster}, sync.OnceValues(func() (*Snapshot, error) { return ReadForPlan(ctx, cluster) }))
}

func read(ctx context.Context, cluster *kube.Cluster, forPlan bool) (*Snapshot, error) {
	if shared, isShared := ctx.Value(sharedReadKey{cluster}).(func() (*Snapshot, error)); isShared {
		return shared()
	}
	client, err := cluster.Clientset(ctx)
	if err != nil {
		return nil, err
	}
	r := &reader{Builder: NewBuilder(time.Now())}
	core, apps := client.CoreV1(), client.AppsV1()
	list(ctx, r, "nodes", core.Nodes().List)
	list(ctx, r, "Deployments", apps.Deployments("").List)
	list(ctx, r, "StatefulSets", apps.StatefulSets("").List)
	list(ctx, r, "DaemonSets", apps.DaemonSets("").List)
	// Pods come after their controllers, so that a pod is never older than what is known of its workload.
	list(ctx, r, "pods", func(ctx context.Context, options metav1.ListOptions) (*corev1.PodList, error) {
		options.FieldSelector = "status.phase!=Succeeded,status.phase!=Failed"
		return core.Pods("").List(ctx, options)
	})
	list(ctx, r, "disruption budgets", client.PolicyV1().PodDisruptionBudgets("").List)
	if len(r.claims) > 0 {
		list(ctx, r, "volume claims", core.PersistentVolumeClaims("").List)
		list(ctx, r, "volumes", core.PersistentVolumes().List)
	}
	if r.err == nil && (forPlan || r.hasJobs()) {
		list(ctx, r, "Jobs", client.BatchV1().Jobs("").List)
		if failure, _ := kube.Classify(r.err); failure.Denied {
			r.snapshot.JobsDenied, r.err = true, nil
		}
	}
	if forPlan {
		list(ctx, r, "CronJobs", client.BatchV1().CronJobs("").List)
		list(ctx, r, "HorizontalPodAutoscalers", client.AutoscalingV1().HorizontalPodAutoscalers("").List)
	}
	snapshot := r.Snapshot()
	if slices.ContainsFunc(snapshot.Workloads, selectsNamespaces) {
		list(ctx, r, "namespaces", core.Namespaces().List)
	}
	return snapshot, r.err
}

// reader lists nothing more after its first error.
type reader struct {
	*Builder
	err error
}

func list[Page interface {
	runtime.Object
	GetContinue() string
}](ctx context.Context, r *reader, what string, call func(context.Context, metav1.ListOptions) (Page, error)) {
	if r.err != nil {
		return
	}
	r.err = kube.EachPage(ctx, what, call, func(page Page) {
		_ = meta.EachListItem(page, func(item runtime.Object) error { // It fails only for what is no list.
			r.Add(item)
			return nil
		})
	})
}

func (r *reader) hasJobs() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.workloads)), func(w *Workload) bool { return w.Kind == Job })
}

func selectsNamespaces(w *Workload) bool {
	return slices.ContainsFunc(slices.Concat(RequiredTerms(w.Sample)), func(term corev1.PodAffinityTerm) bool { return term.NamespaceSelector != nil })
}
