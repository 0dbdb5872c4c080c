package drain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// Once asked to stop, a batch waits this long for pods that are starting or ending, and not at all for anything else.
const timeoutWhileStopping = time.Minute

// A pod that is ending gets this long however short the DrainTimeout. Its grace period is 30 s unless it says otherwise.
const usualEnd = time.Minute

// batch gathers what each workload on the nodes that are being drained needs next.
type batch struct {
	*look
	// due are the pods on those nodes whose turn has come.
	due map[*workload.Pod]bool
	// waited is how long ago a pod last left.
	waited time.Duration

	ops []op
	// held has the first case of each reason. ending and fault also tell of their first.
	held          map[reason]string
	ending, fault string
	// faulty names the workload of the fault.
	faulty string
}

func (l *look) drainBatch() action {
	nodes := l.from.Named(l.memo.Batch)
	b := &batch{look: l, due: map[*workload.Pod]bool{}, held: map[reason]string{}}
	if len(nodes) > 0 {
		for _, pod := range lo.Filter(l.turn(), func(pod *workload.Pod, _ int) bool { return nodes.Runs(pod) }) {
			b.due[pod] = true
		}
	}
	moving := l.movingOn(l.from)
	// A surge is over once it is no longer Fitout's alone, or has nothing left to move.
	b.ops = l.undoSurges(func(w *workload.Workload) bool {
		return !w.Surged || len(w.ActiveOn(l.from)) == 0 || !slices.Contains(moving, w)
	})
	if len(b.ops) > 0 {
		return action{ops: b.ops, midWay: true}
	}
	if len(b.due) == 0 {
		if len(l.memo.Batch) > 0 {
			l.memo.Batch, l.memo.Batches = nil, l.memo.Batches+1
		}
		return action{}
	}
	b.waited = l.enter(batchStage(l.memo.Batches, len(l.podsOn(nodes)), l.wantedNodes()))
	var taken []string
	for _, w := range moving {
		if pods := w.Where(func(p *workload.Pod) bool { return b.due[p] }); len(pods) > 0 {
			b.take(w, pods)
			taken = append(taken, w.String())
		}
	}
	return b.action(taken)
}

// turn lists the pods that are next. Those that have to wait do not hold up the others, and those that ask not to be evicted go last.
func (l *look) turn() []*workload.Pod {
	var ordinary, waiting, protected, following []*workload.Pod
	for _, w := range l.movingOn(l.from) {
		affinity, _ := workload.RequiredTerms(w.Sample)
		for _, pod := range w.Where(l.from.Runs) {
			lack := l.lackOfNode(w, pod).reason
			switch isStuck := lack == forNode || lack == forRoom && !l.canGrow(); {
			case pod.Terminating || w.Surged:
				ordinary = append(ordinary, pod)
			case isStuck && len(affinity) > 0: // What it wants to be near may be among the protected.
				following = append(following, pod)
			case isStuck || l.isAwaited(w):
				waiting = append(waiting, pod)
			case pod.Protection != "":
				protected = append(protected, pod)
			default:
				ordinary = append(ordinary, pod)
			}
		}
	}
	for _, pods := range [][]*workload.Pod{ordinary, waiting, protected} {
		if len(pods) > 0 {
			return pods
		}
	}
	return following
}

func (b *batch) take(w *workload.Workload, due []*workload.Pod) {
	before, isTouched := b.memo.Touched[w.String()]
	pods := lo.Filter(due, func(p *workload.Pod, _ int) bool { return !p.Terminating })
	returned := w.Where(func(p *workload.Pod) bool { return b.from.Runs(p) && p.Created.After(before.Newest) })
	if w.Size() != 1 {
		delete(b.memo.Surged, w.String()) // Its owner has scaled it.
	}
	switch {
	case isTouched && len(returned) > 0 && w.IgnoresCordon():
		b.fail(w, fmt.Sprintf("the pod %s was put on an old node, since %s tolerates the taint %s.", returned[0], w, corev1.TaintNodeUnschedulable))
		before.Newest = w.Sample.CreationTimestamp.Time // A resumed run tries once more.
		b.memo.Touched[w.String()] = before
	case len(pods) == 0:
		b.ending = cmp.Or(b.ending, fmt.Sprintf("the pod %s has yet to end", due[0]))
	case w.Surged || w.CanSurge() && pods[0].Ready && !b.mayHaveGap(w):
		b.surge(w, pods[0])
	default:
		b.evict(w, pods)
	}
}

func (b *batch) evict(w *workload.Workload, pods []*workload.Pod) {
	var isShort bool
	for _, pod := range pods {
		held := b.try(w, pod, byEviction)
		isShort = isShort || held == forPods || held == forBudget
	}
	if !isShort {
		return
	}
	// Its broken pods on the other old nodes would hold up these until their own turn.
	for _, pod := range w.ActiveOn(b.from) {
		if !pod.Ready && !b.due[pod] {
			b.try(w, pod, byEviction)
		}
	}
}

// try ends a pod, or notes why it may not.
func (b *batch) try(w *workload.Workload, pod *workload.Pod, by way) reason {
	if b.Back && !pod.Ready && by == byEviction {
		by = byDeletion // A budget that has run out would keep it, though it serves nothing.
	}
	ops, held := b.end(w, pod, by)
	if held.reason == forBudget && b.Force && b.waited > b.DrainTimeout {
		ops, held = b.end(w, pod, byDeletion)
	}
	b.ops = append(b.ops, ops...)
	if held.reason != noHold {
		b.hold(held)
	}
	if held.reason == forBudget && w.Ready() < b.goal(w) {
		b.hold(hold{forPods, b.whyUnready(w)})
	}
	return held.reason
}

func (b *batch) hold(held hold) { b.held[held.reason] = cmp.Or(b.held[held.reason], held.why) }

func (b *batch) fail(w *workload.Workload, why string) {
	if b.fault == "" {
		b.fault, b.faulty = why, w.String()
	}
}

// action takes the names of the workloads that have pods due.
func (b *batch) action(workloads []string) action {
	waiting, timeout := b.longestWait()
	switch {
	case b.fault != "":
		return b.giveUp(b.fault, b.faulty)
	case len(b.ops) > 0 && b.waited <= max(b.DrainTimeout, b.ReadyTimeout)+timeoutWhileStopping && !b.stopsNow():
		return action{ops: b.ops, midWay: true}
	case len(b.ops) > 0: // They have been sent again and again.
		waiting, timeout = cmp.Or(waiting, "the cluster refuses to move "+english.Some(workloads)), 0
	case b.stopsNow() || b.stopping && b.held[forPods] == "" && b.ending == "":
		timeout = 0
	case b.held[forRoom] != "" && b.waited >= min(usualStart, b.DrainTimeout/3) && b.canGrow():
		if growing := b.grow(); growing.isAny() {
			return growing
		}
		timeout = max(timeout, b.ReadyTimeout)
	}
	if b.waited >= timeout {
		return b.giveUp(overdue(b.waited, waiting), workloads...)
	}
	return action{waiting: waiting, midWay: true}
}

func (b *batch) longestWait() (why string, timeout time.Duration) {
	if starting := b.held[forPods]; starting != "" {
		return starting, b.ReadyTimeout
	}
	why = cmp.Or(b.held[forBudget], b.held[forNode], b.held[forRoom], b.held[forWork], b.ending)
	if b.ending != "" {
		return why, max(b.DrainTimeout, usualEnd)
	}
	return why, b.DrainTimeout
}

func (b *batch) stopsNow() bool { return b.stopping && b.waited > timeoutWhileStopping }
