package drain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// recordBaseline notes how a workload was, the first time that one of its pods is to move.
func (d *decider) recordBaseline(w *workload.Workload) {
	if _, known := d.memo.Baselines[w.String()]; !known {
		d.memo.Baselines[w.String()] = baseline{
			Ready: min(w.Ready(), w.Size()), Size: w.Size(), Newest: w.Sample.CreationTimestamp.Time, UnknownController: w.Serves() && w.Replicas == nil,
		}
	}
}

// wantedReady is how many ready pods a workload has to get back. One that was unhealthy, or has since been scaled down, needs fewer.
func (d *decider) wantedReady(w *workload.Workload) int {
	wantedReady := d.memo.Baselines[w.String()].Ready
	switch {
	case !w.Serves():
		return 0
	case w.Replicas != nil:
		return min(wantedReady, w.Size())
	}
	return wantedReady
}

// firstUnhealthy describes the first workload that is worse off than before the move, and names them all.
func (d *decider) firstUnhealthy() (why string, workloads []string) {
	addUnhealthy := func(name, how string) {
		if !slices.Contains(d.memo.Abandoned, name) {
			why, workloads = cmp.Or(why, how), append(workloads, name)
		}
	}
	seen := map[string]bool{}
	for _, w := range d.Workloads {
		seen[w.String()] = true
		if w.Ready() < d.wantedReady(w) {
			addUnhealthy(w.String(), d.whyUnready(w))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.memo.Baselines)) {
		if before := d.memo.Baselines[name]; before.UnknownController && before.Ready > 0 && !seen[name] {
			addUnhealthy(name, name+" has no pod left")
		}
	}
	return cmp.Or(why, d.whyDaemonSetUnhealthy()), workloads
}

// whyDaemonSetUnhealthy finds a DaemonSet that works on the old nodes and on none of the new.
func (d *decider) whyDaemonSetUnhealthy() string {
	for _, w := range d.Workloads {
		worksOn := func(nodes workload.NodeSet) bool {
			return slices.ContainsFunc(w.Pods, func(p *workload.Pod) bool { return p.Ready && nodes.Runs(p) })
		}
		if !d.IsRollback && w.Kind == workload.DaemonSet && worksOn(d.from) && !worksOn(d.to) && slices.ContainsFunc(w.Active(), d.to.Runs) {
			return fmt.Sprintf("%s has no ready pod on the new nodes%s", w, unreadyDetail(w))
		}
	}
	return ""
}

// forgetMissingPods has a resumed run take it that other controllers no longer want the pods that they lack. Fitout cannot tell.
func (d *decider) forgetMissingPods() {
	ready := map[string]int{}
	for _, w := range d.Workloads {
		ready[w.String()] = w.Ready()
	}
	maps.DeleteFunc(d.memo.Baselines, func(name string, before baseline) bool { return before.UnknownController && ready[name] < before.Ready })
}

func (d *decider) whyUnready(w *workload.Workload) string {
	return fmt.Sprintf("%s has %d of %d pods ready%s", w, w.Ready(), d.wantedReady(w), unreadyDetail(w))
}

func unreadyDetail(w *workload.Workload) string {
	for _, pod := range w.Active() {
		if !pod.Ready && pod.Trouble != "" {
			return fmt.Sprintf(": the pod %s %s", pod.Name, pod.Trouble)
		}
	}
	return ""
}

// restartedSince finds a moved pod that has died and come back, which readiness alone can miss between two snapshots.
func (d *decider) restartedSince(since time.Time) *workload.Pod {
	since = since.Truncate(time.Second) // As Kubernetes keeps times.
	for _, w := range d.Workloads {
		before, moved := d.memo.Baselines[w.String()]
		if !moved || !w.Serves() || before.Ready < before.Size {
			continue
		}
		for _, pod := range w.Active() {
			if pod.LastExit != nil && !pod.LastExit.FinishedAt.Time.Before(since) && !pod.Created.Before(before.Newest) && !d.from.Runs(pod) {
				return pod
			}
		}
	}
	return nil
}
