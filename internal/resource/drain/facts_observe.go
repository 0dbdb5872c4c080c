package drain

import (
	"context"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// Observe implements plan.Resource. Which pods run where is no part of the plan, so planning reads nothing.
func (m Move) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	seen := plan.Observation{Exists: true, Wait: plan.Wait{Reason: "it has not begun", Timeout: m.timeout()}}
	seen.Have, seen.Want = m.fields()
	if !m.Run.InProgress() {
		return seen, nil
	}
	before := m.Run.Progress(m.Key())
	if waiting := waitUntilNextPoll(before, m.Run.Stopping(), time.Now()); waiting != "" {
		// Alarms are cheap to read, and one that fires ends the wait at once.
		if alarm, err := cloudwatch.FirstInAlarm(ctx, m.Kube.Target(), m.Alarms); err != nil || alarm == "" {
			seen.Wait.Reason, seen.Progress = waiting, &before
			return seen, err
		}
	}
	next, progress, err := decide(ctx, m.Kube, m.Run, m.Settings, before, nextMove)
	if err != nil {
		return seen, err
	}
	seen.Progress = progress
	if said := m.Run.Progress(Launch(m).Key()).Leftovers; !m.IsRollback { // The request shows those of both steps.
		progress.Leftovers = strings.TrimSpace(strings.TrimSuffix(progress.Leftovers, said))
	}
	if !next.isPending() {
		seen.Have = seen.Want
	}
	err = next.addTo(ctx, m.Kube, &seen)
	return seen, err
}

// Observe implements plan.Resource. How many nodes it takes is no part of the step, so planning reads nothing.
func (l Launch) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	seen := plan.Observation{Want: l.fields(), Wait: plan.Wait{Reason: "it has not begun", Timeout: l.timeout()}}
	if !l.Run.InProgress() {
		return seen, nil
	}
	var next action
	var err error
	seen.Progress = new(l.Run.Progress(l.Key()))
	// Until the move begins, a retry finds any node that has been deleted since, as after a failed probe.
	if !memoIn(*seen.Progress).Done || len(l.Run.Progress(Move(l).Key()).Memo) == 0 {
		if next, seen.Progress, err = decide(ctx, l.Kube, l.Run, l.Settings, *seen.Progress, nextLaunch); err != nil {
			return seen, err
		}
	}
	if !next.isPending() {
		seen.Exists, seen.Have = true, seen.Want
	}
	err = next.addTo(ctx, l.Kube, &seen)
	return seen, err
}

// WhyNotDelete says why the emptied groups may not be deleted just now, if there is a reason.
func (m Move) WhyNotDelete(ctx context.Context) (string, error) {
	if !plan.ReadMemo[memo](m.Run, m.Key()).Done {
		return "its pods have not been moved.", nil
	}
	return m.ask(ctx, (*decider).whyNotDeletable)
}

// RemainingPod names a pod that still runs on the groups in From, in a sentence. It is empty if none does.
func (m Move) RemainingPod(ctx context.Context) (string, error) {
	return m.ask(ctx, (*decider).whyOccupied)
}

// ask answers a question from fresh facts, and stores nothing.
func (m Move) ask(ctx context.Context, question func(*decider) string) (string, error) {
	found, err := readFacts(ctx, m.Kube, m.Run, m.Settings)
	if err != nil {
		return "", err
	}
	return question(newDecider(m.Settings, found, m.Run.Progress(m.Key()))), nil
}

// Observe implements eks.RollGuard.
func (g Guard) Observe(ctx context.Context, roll eks.RollStage, before plan.Progress) (seen plan.Observation, err error) {
	found, err := readFacts(ctx, g.Kube, g.Run, g.Settings)
	if err != nil {
		return seen, err
	}
	next, progress := nextGuard(g.Settings, found, roll, before)
	seen.Progress, seen.Wait.Timeout = progress, g.timeout()
	err = next.addTo(ctx, g.Kube, &seen)
	return seen, err
}

// Observe implements plan.Resource. Which nodes there are is no part of the plan, so planning reads nothing.
func (r Drift) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	return observeVersion(ctx, Move{r.Kube, r.Run, r.Settings}, r.Key(), func(s Settings, found facts, before plan.Progress) (action, *plan.Progress) {
		return nextDrift(s, r.GoesFirst, found, before)
	})
}

// Observe implements plan.Resource, as that of a Drift does.
func (r Restart) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	return observeVersion(ctx, Move(r), r.Key(), nextRestart)
}

// observeVersion shows the same fields whichever nodes and workloads there are, so that a preview covers the plan. Its warnings name those.
func observeVersion(ctx context.Context, m Move, key plan.Key, next func(Settings, facts, plan.Progress) (action, *plan.Progress)) (plan.Observation, error) {
	seen := plan.Observation{Exists: true, Want: plan.Fields{"kubelets": m.Version}, Wait: plan.Wait{Reason: "it has not begun", Timeout: m.timeout()}}
	seen.Want.SetIfAny("alarms", strings.Join(m.Alarms, ", "))
	if !m.Run.InProgress() {
		return seen, nil
	}
	decided, progress, err := decide(ctx, m.Kube, m.Run, m.Settings, m.Run.Progress(key), next)
	if err != nil {
		return seen, err
	}
	if seen.Progress = progress; !decided.isPending() {
		seen.Have = seen.Want
	}
	err = decided.addTo(ctx, m.Kube, &seen)
	return seen, err
}
