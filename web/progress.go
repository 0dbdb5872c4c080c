package web

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/store"
)

const (
	// A node's picture has a dot for each pod, up to this many.
	maxDots = 30
	// Above this many nodes, each is a small square, and only those that drain are named.
	manyNodes = 12
	// A longer timeline is folded, except for the steps that are under way or have failed.
	longTimeline = 24
)

var (
	statusTones = map[plan.StepStatus]tone{
		plan.StepPending: tonePlain, plan.StepRunning: toneInfo, plan.StepWaiting: toneInfo, plan.StepDone: toneGood, plan.StepFailed: toneBad,
	}
	nodeTones = map[drain.NodeState]tone{drain.NodeServing: tonePlain, drain.NodeCordoned: toneWarn, drain.NodeDraining: toneInfo, drain.NodeDrained: toneGood}
)

// runStep is a step with how far it has come.
type runStep struct {
	plan.Step
	status plan.StepStatus
	begun  bool
	detail string
	report *drain.Report
}

// statusText tells a step that was stopped from one that has yet to start. Both are pending.
func (step runStep) statusText() string {
	if step.status == plan.StepPending && step.begun {
		return "Stopped part way"
	}
	return label(step.status)
}

type timeline []runStep

func timelineOf(steps []plan.Step, progress map[plan.Key]plan.StepState) (line timeline) {
	for _, step := range steps {
		stored := progress[step.ID]
		line = append(line, runStep{step, cmp.Or(stored.Status, plan.StepPending), stored.Begun, stored.Detail, drain.ReportIn(stored.Progress)})
	}
	return line
}

func (line timeline) with(statuses ...plan.StepStatus) timeline {
	return lo.Filter(line, func(step runStep, _ int) bool { return slices.Contains(statuses, step.status) })
}

// hasRun tells that the page's plan is approved and unfinished, or has been run.
func (v review) hasRun() bool {
	return v.hasChanges() && (len(v.Steps) > 0 || slices.Contains([]store.State{store.Queued, store.Applying, store.Aborting, store.Paused, store.Failed}, v.State))
}

func nodesIn(report drain.Report, state drain.NodeState) []drain.NodeReport {
	return lo.Filter(report.Nodes, func(node drain.NodeReport, _ int) bool { return node.State == state })
}
