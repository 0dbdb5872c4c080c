package drain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// touch notes how a workload was, the first time that one of its pods is to move.
func (l *look) touch(w *workload.Workload) {
	if _, known := l.memo.Touched[w.String()]; !known {
		l.memo.Touched[w.String()] = touched{
			Ready: min(w.Ready(), w.Size()), Size: w.Size(), Newest: w.Sample.CreationTimestamp.Time, Foreign: w.Serves() && w.Replicas == nil,
		}
	}
}

// goal is how many ready pods a workload has to get back. One that was ailing, or has since been scaled down, needs fewer.
func (l *look) goal(w *workload.Workload) int {
	goal := l.memo.Touched[w.String()].Ready
	switch {
	case !w.Serves():
		return 0
	case w.Replicas != nil:
		return min(goal, w.Size())
	}
	return goal
}

// ailment names the workloads that are worse off than before the move, and tells of the first.
func (l *look) ailment() (why string, workloads []string) {
	ails := func(name, how string) {
		if !slices.Contains(l.memo.Abandoned, name) {
			why, workloads = cmp.Or(why, how), append(workloads, name)
		}
	}
	seen := map[string]bool{}
	for _, w := range l.Workloads {
		seen[w.String()] = true
		if w.Ready() < l.goal(w) {
			ails(w.String(), l.whyUnready(w))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.memo.Touched)) {
		if before := l.memo.Touched[name]; before.Foreign && before.Ready > 0 && !seen[name] {
			ails(name, name+" has no pod left")
		}
	}
	return cmp.Or(why, l.ailingDaemon()), workloads
}

// ailingDaemon finds a DaemonSet that works on the old nodes and on none of the new.
func (l *look) ailingDaemon() string {
	for _, w := range l.Workloads {
		worksOn := func(nodes workload.NodeSet) bool {
			return slices.ContainsFunc(w.Pods, func(p *workload.Pod) bool { return p.Ready && nodes.Runs(p) })
		}
		if !l.Back && w.Kind == workload.DaemonSet && worksOn(l.from) && !worksOn(l.to) && slices.ContainsFunc(w.Active(), l.to.Runs) {
			return fmt.Sprintf("%s has no ready pod on the new nodes%s", w, troubleOf(w))
		}
	}
	return ""
}

// excuseForeigners has a resumed run take it that other controllers no longer want the pods that they lack. Fitout cannot tell.
func (l *look) excuseForeigners() {
	ready := map[string]int{}
	for _, w := range l.Workloads {
		ready[w.String()] = w.Ready()
	}
	maps.DeleteFunc(l.memo.Touched, func(name string, before touched) bool { return before.Foreign && ready[name] < before.Ready })
}

func (l *look) whyUnready(w *workload.Workload) string {
	return fmt.Sprintf("%s has %d of %d pods ready%s", w, w.Ready(), l.goal(w), troubleOf(w))
}

func troubleOf(w *workload.Workload) string {
	for _, pod := range w.Active() {
		if !pod.Ready && pod.Trouble != "" {
			return fmt.Sprintf(": the pod %s %s", pod.Name, pod.Trouble)
		}
	}
	return ""
}

// restartedSince finds a moved pod that has died and come back, which readiness alone can miss between two looks.
func (l *look) restartedSince(since time.Time) *workload.Pod {
	since = since.Truncate(time.Second) // As Kubernetes keeps times.
	for _, w := range l.Workloads {
		before, moved := l.memo.Touched[w.String()]
		if !moved || !w.Serves() || before.Ready < before.Size {
			continue
		}
		for _, pod := range w.Active() {
			if pod.LastExit != nil && !pod.LastExit.FinishedAt.Time.Before(since) && !pod.Created.Before(before.Newest) && !l.from.Runs(pod) {
				return pod
			}
		}
	}
	return nil
}
