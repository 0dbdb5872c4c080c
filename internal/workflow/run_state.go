package workflow

import (
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// These make a run a plan.Run.

func (r *run) InProgress() bool { return true }
func (r *run) AfterWait() bool  { return r.request.Checked }
func (r *run) Stopping() bool   { return r.stopAsked.Load() || r.failing.Load() }
func (r *run) Aborting() bool   { return r.request.State == store.Aborting }

func (r *run) Begun(key plan.Key) bool { return r.steps[key] != nil && r.steps[key].Begun }

func (r *run) Progress(key plan.Key) plan.Progress {
	if step := r.steps[key]; step != nil {
		return step.Progress
	}
	return plan.Progress{}
}

func (r *run) isDraining() bool {
	for _, step := range r.steps {
		if step.Progress.Disruptive && step.Status != store.StepDone {
			return true
		}
	}
	return false
}

func (r *run) hasBegun() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.steps)), func(step *step) bool { return step.Begun })
}
