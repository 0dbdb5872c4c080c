package drain

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

const webName = "Deployment/shop/web"

var soakSettings = Settings{
	Pool: "pool", From: []string{"old"}, To: []string{"new"}, Soak: 10 * time.Minute, ReadyTimeout: 5 * time.Minute, DrainTimeout: 15 * time.Minute,
}

func web(nodes string) []any { return []any{wt.App{Name: "web", On: on(nodes)}} }

// underway has the cordoned nodes old-1 and old-2, and new-1.
func underway(items []any) facts {
	nodes := []any{wt.Node("old-1", "a", cordoned), wt.Node("old-2", "a", cordoned), wt.Node("new-1", "a", kept)}
	return facts{Snapshot: wt.Snapshot(append(nodes, items...)...), groups: []group{{"new", true, true, 1, 1, 1}}, now: wt.Now}
}

// at is the progress of a move that has touched web, and has been at a stage for some time.
func at(current stage, since time.Duration, stored memo) plan.Progress {
	stored.Joined, stored.Since, stored.Baselines = true, wt.Now.Add(-since), map[string]baseline{webName: {Ready: 2, Size: 2}}
	if current == stageWatch || current == stageSoak {
		stored.WatchedSince = stored.Since
	}
	return *plan.Progress{Stage: string(current)}.WithMemo(stored)
}

func TestBetweenBatches(t *testing.T) {
	const alarm = "the alarm errors is ringing."
	restarted := func(f *facts) {
		wt.Find(f.Snapshot, "web").Pods[0].LastExit = &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled", FinishedAt: metav1.NewTime(f.now)}
	}
	for name, c := range map[string]struct {
		items  []any
		edit   func(*facts)
		before plan.Progress
		want   string
	}{
		"the first node's pods are watched": {
			items: web("new-1 old-2"), before: at(stageReady, 0, memo{}), want: "wait: it watches ... first node until 12:01:00",
		},
		"and then the next batch begins": {items: web("new-1 old-2"), before: at(stageWatch, time.Minute, memo{}), want: "evict web-1"},
		"a moved pod has to be ready": {
			items: web("new-1! old-2"), before: at(stageWatch, 0, memo{}), want: "wait: " + webName + " has 1 of 2 pods ready",
		},
		"within the timeout": {
			items: web("new-1! old-2"), before: at(stageReady, time.Hour, memo{}), want: "pause: after 1h0m0s ... 1 of 2 pods",
		},
		"the moved pods soak": {
			items: web("new-1 new-1"), before: at(stageSoak, time.Minute, memo{}), want: "wait: it watches ... until 12:09:00",
		},
		"and then the new nodes may shrink": {items: web("new-1 new-1"), before: at(stageSoak, time.Hour, memo{}), want: "new-1 left to the autoscaler"},
		"a finished move stays finished":    {items: web("new-1 new-1!"), before: at(stageSoak, 0, memo{Done: true}), want: "done"},
		"a restart in the soak": {
			items: web("new-1 new-1"), edit: restarted, before: at(stageSoak, time.Minute, memo{}), want: "pause: ... exit code 137 (OOMKilled)",
		},
		"a soak that keeps starting again": {
			items: web("new-1 new-1"), before: at(stageReady, 0, memo{WatchedSince: wt.Now, WatchRestarts: maxWatchRestarts - 1}),
			want: "pause: ... stopped being ready 3 times",
		},
		"a resume starts the soak afresh": {
			items: web("new-1 new-1"), before: at(stageNone, 0, memo{WatchedSince: wt.Now, WatchRestarts: maxWatchRestarts}), want: "wait: ... until 12:10:00",
		},
		"a stop comes between nodes": {
			items: web("new-1 old-2"), edit: func(f *facts) { f.stopping = true }, before: at(stageSoak, 0, memo{}), want: "wait: it stops between nodes",
		},
		"an alarm pauses": {items: web("new-1 old-2"), edit: func(f *facts) {
			f.alarm = alarm
		}, before: at(stageWatch, 0, memo{}), want: "pause: ... " + alarm},
		"once surges are undone": {
			items: surged(wt.App{Name: "web", On: on("old-1 new-1!")}), edit: func(f *facts) { f.alarm = alarm }, before: at(stageWatch, 0, memo{}),
			want: "scale web to 1",
		},
		"even if it is over by then": {items: web("new-1 old-2"), before: at(stageWatch, 0, memo{Pausing: alarm}), want: "pause: ... " + alarm},
		"a node that someone has uncordoned": {
			items: web("new-1 old-2"), edit: func(f *facts) { f.NodesOf("old")[0].Spec.Unschedulable = false }, before: at(stageWatch, 0, memo{}),
			want: "old-1 uncordoned",
		},
		"a DaemonSet that fails on the new nodes": {
			items: []any{wt.App{Kind: workload.DaemonSet, Name: "cni", On: on("old-1 new-1!")}}, before: at(stageSoak, 0, memo{}),
			want: "wait: DaemonSet/shop/cni has no ready pod on the new nodes",
		},
		"a surge that something has undone": {
			items: web("old-1"), before: at(stageWatch, time.Hour, memo{Surged: map[string]int64{webName: 0}}),
			want: "pause: ... was scaled back to one replica",
		},
	} {
		t.Run(name, func(t *testing.T) {
			found := underway(c.items)
			if c.edit != nil {
				c.edit(&found)
			}
			if next, _ := nextMove(soakSettings, found, c.before); !matches(describe(next), c.want) {
				t.Errorf("got  %s\nwant %s", describe(next), c.want)
			}
		})
	}
}

func TestASoakWaitsBetweenPolls(t *testing.T) {
	next, soaking := nextMove(soakSettings, underway(web("new-1 new-1")), at(stageSoak, 0, memo{}))
	for name, c := range map[string]struct {
		after             time.Duration
		stopping, resumed bool
		want              string
	}{
		"before the next poll": {after: pollIntervalPerPod, want: next.waiting},
		"when it is due":       {after: 2 * pollIntervalPerPod},
		"not when it stops":    {stopping: true},
		"nor when it resumes":  {resumed: true},
	} {
		t.Run(name, func(t *testing.T) {
			before := *soaking
			if c.resumed {
				before.Stage = ""
			}
			if got := waitUntilNextPoll(before, c.stopping, wt.Now.Add(c.after)); got != c.want {
				t.Errorf("it waits since %q, want %q", got, c.want)
			}
		})
	}
	t.Run("at most two minutes", func(t *testing.T) {
		if got := pollInterval(&workload.Snapshot{Workloads: []*workload.Workload{{Pods: make([]*workload.Pod, 100_000)}}}); got != 2*time.Minute {
			t.Errorf("got %s", got)
		}
	})
	t.Run("as an earlier version has stored it", func(t *testing.T) {
		stored := plan.Progress{Stage: "soak", Memo: []byte(`{"rest": {"until": "2026-01-01T13:00:00Z", "waiting": "it rests"}}`)}
		if got := waitUntilNextPoll(stored, false, wt.Now); got != "it rests" {
			t.Errorf("it waits since %q", got)
		}
	})
}

func TestTheProgressOfAMove(t *testing.T) {
	found := underway(append(web("old-1 old-2"), wt.Node("old-3", "a", cordoned)))
	_, progress := nextMove(soakSettings, found, at(stageWatch, 0, memo{Pods: 5, Batch: []string{"old-1"}}))
	want := &Report{PodsMoved: 3, PodsLeft: 2, Nodes: []NodeReport{{"old-1", NodeDraining, 1}, {"old-2", NodeCordoned, 1}, {"old-3", NodeDrained, 0}}}
	if diff := cmp.Diff(want, ReportIn(*progress)); diff != "" {
		t.Error(diff)
	}
	if !progress.Uninterruptible || !progress.Disruptive || !strings.HasPrefix(progress.Leftovers, "Left cordoned, with 2 pods yet to move: old-1") {
		t.Errorf("the progress is %+v", progress)
	}
}

func TestWhyTheOldGroupsMayNotBeDeleted(t *testing.T) {
	for name, c := range map[string]struct {
		nodes, alarm string
		rollback     bool
		want         string
	}{
		"no reason":               {nodes: "new-1 new-1"},
		"a pod has come back":     {nodes: "new-1 old-1", want: "the pod shop/web-1 runs on it."},
		"a workload is unhealthy": {nodes: "new-1 new-1!", want: webName + " has 1 of 2 pods ready."},
		"but not in a rollback":   {nodes: "new-1 new-1!", rollback: true},
		"an alarm":                {nodes: "new-1 new-1", alarm: "an alarm.", want: "an alarm."},
	} {
		t.Run(name, func(t *testing.T) {
			settings, found := soakSettings, underway(web(c.nodes))
			settings.IsRollback, found.alarm = c.rollback, c.alarm
			if got := newDecider(settings, found, at(stageSoak, 0, memo{Done: true})).whyNotDeletable(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAPlanShowsAllThatAMoveMayDo(t *testing.T) {
	for name, c := range map[string]struct {
		settings Settings
		want     plan.Fields
	}{
		"the defaults": {want: plan.Fields{"pods_on": "the cluster's other nodes", "batch_size": "a tenth of the nodes", "soak": "0s"}},
		"every setting": {
			settings: Settings{
				To: []string{"new"}, BatchSize: 2, Soak: time.Minute, DrainTimeout: time.Hour, Alarms: []string{"errors"}, Disrupts: []string{webName},
				Force: true, Grows: true,
			},
			want: plan.Fields{
				"pods_on": "new", "batch_size": "2", "soak": "1m0s", "alarms": "errors", "disrupts": webName,
				"overrides_budgets_after": "1h0m0s", "adds_nodes": "if a pod finds no room, up to max_size",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			seen, err := Move{Run: plan.NoRun{}, Settings: c.settings}.Observe(t.Context(), plan.Claim{})
			if diff := cmp.Diff(c.want, seen.Want); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}
