package drain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

// The pods of the first node are watched for this long, or for the soak if that is shorter.
const longestWatch = time.Minute

// Pods that come and go would otherwise start the soak again without end.
const mostSetbacks = 3

// nextMove decides what a move does next, from one look at the world and what it has stored. It does no I/O.
func nextMove(s Settings, found facts, before plan.Progress) (action, *plan.Progress) {
	l := newLook(s, found, before)
	left := len(l.podsOn(l.from))
	l.memo.Done, l.memo.Pods = l.memo.Done && left == 0, max(l.memo.Pods, left)
	var next action
	if !l.memo.Done {
		next = firstOf(
			l.goOnHalting, l.dropGuardBudgets, func() action { return l.refuseNewGap(l.whyGapInMove) }, l.openNodes, l.awaitNodes, l.heedAlarm,
			l.cordonNodes, l.drainBatch, l.awaitPods, l.startBatch, l.soak, l.releaseNodes)
		l.memo.Done = !next.isAny()
	}
	return next, l.progress(next, ReportIn(before))
}

func (l *look) goOnHalting() action {
	if l.memo.Halting == "" {
		return action{}
	}
	return l.windDown(l.memo.Halting)
}

func (l *look) heedAlarm() action {
	if l.alarm == "" {
		return action{}
	}
	return l.windDown(l.alarm)
}

// windDown puts workloads back as they were, and then pauses. A resumed run surges afresh.
func (l *look) windDown(why string) action {
	if undoing := l.putBack(); undoing.isAny() {
		l.memo.Halting = why
		return undoing
	}
	l.memo.Halting = ""
	switch {
	case l.stopping:
		return action{waiting: why}
	case l.Back || l.guards:
		return action{waiting: why + " Fix that and resume.", halt: plan.Pause}
	}
	return action{waiting: why + " Fix that and resume, or abort to go back.", halt: plan.Pause}
}

func overdue(waited time.Duration, why string) string {
	return fmt.Sprintf("after %s, %s.", waited.Round(time.Second), why)
}

// giveUp pauses for some workloads. An abort has to end, so it does that once for each, and the next time goes on without them.
func (l *look) giveUp(why string, workloads ...string) action {
	if l.stopping {
		return l.windDown(why)
	}
	l.excuseForeigners()
	if !l.Back {
		return l.windDown(why)
	}
	if unwarned := lo.Without(workloads, l.memo.Warned...); len(unwarned) > 0 {
		l.memo.Warned = append(l.memo.Warned, unwarned...)
		return l.windDown(fmt.Sprintf("%s If that outlasts a resume too, the abort goes on, and any pods of %s end with the new nodes.", why, english.Some(workloads)))
	}
	l.memo.Abandoned = append(l.memo.Abandoned, workloads...)
	return action{waiting: "it no longer waits for " + english.Some(workloads), midWay: true}
}

// awaitPods comes between batches, and goes on through the watch and the soak, whose time then starts again.
func (l *look) awaitPods() action {
	if l.stopping {
		return action{waiting: "it stops between nodes"}
	}
	why, workloads := l.ailment()
	if why == "" {
		return action{}
	}
	if waited := l.enter(stageReady); waited > l.ReadyTimeout {
		return l.giveUp(overdue(waited, why), workloads...)
	}
	return action{waiting: why}
}

// startBatch takes one node first, and watches its pods before it takes the rest.
func (l *look) startBatch() action {
	occupied := map[string]bool{}
	for _, pod := range l.turn() {
		occupied[pod.Node] = true
	}
	nodes := slices.DeleteFunc(l.from.Names(), func(name string) bool { return !occupied[name] })
	if len(nodes) == 0 {
		return action{}
	}
	size := cmp.Or(l.BatchSize, max(1, len(l.from)/10))
	if len(l.memo.Touched) == 0 && !l.Back {
		size = 1
	} else if !l.memo.Watched {
		if watching := l.watch(stageWatch, min(l.Soak, longestWatch), "the pods of the first node"); watching.isAny() {
			return watching
		}
		l.memo.Watched = true
	}
	l.endWatch()
	l.memo.Batch = nodes[:min(size, len(nodes))]
	return l.drainBatch()
}

func (l *look) soak() action {
	if len(l.memo.Touched) == 0 {
		return action{}
	}
	return l.watch(stageSoak, l.Soak, "the moved pods")
}

func (l *look) watch(stage stage, period time.Duration, what string) action {
	if period == 0 {
		return action{}
	}
	if l.memo.WatchedSince.IsZero() {
		l.memo.WatchedSince = l.now
	} else if l.stage != stage {
		l.memo.Setbacks++
	}
	watched := l.enter(stage)
	switch pod := l.restartedSince(l.memo.WatchedSince); {
	case pod != nil:
		return l.windDown(fmt.Sprintf("the moved pod %s was restarted after exit code %d (%s).", pod, pod.LastExit.ExitCode, cmp.Or(pod.LastExit.Reason, "no reason given")))
	case l.memo.Setbacks >= mostSetbacks:
		return l.windDown(fmt.Sprintf("%s have stopped being ready %d times.", what, l.memo.Setbacks))
	case watched >= period:
		return action{}
	}
	waiting := fmt.Sprintf("it watches %s until %s", what, l.memo.Since.Add(period).UTC().Format(time.TimeOnly+" MST"))
	l.memo.NextPoll = &nextPoll{At: l.now.Add(min(pollInterval(l.Snapshot), period-watched)), Waiting: waiting}
	return action{waiting: waiting}
}

func (l *look) endWatch() { l.memo.WatchedSince, l.memo.Setbacks = time.Time{}, 0 }
