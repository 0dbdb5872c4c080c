package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

const (
	// WriteTimeout has to be shorter than a worker's lease. AWS cannot be fenced, so a write must be over before the lease can pass to another.
	WriteTimeout = 10 * time.Second
	// SettlingTime is for how long, after AWS has accepted a write, an observation that does not show it is taken to lag.
	SettlingTime = 10 * time.Second
)

// writeAll stops at the first write that fails, unless that is independent and may pass later. It returns the last failure
// apart from an error of the journal. With mayStop, a run that has been asked to stop does so before the first.
func (s *step) writeAll(ctx context.Context, decision plan.Decision, mayStop bool) (last *cloud.Failure, _ error) {
	for i, call := range decision.Writes {
		if err := s.verifyCluster(ctx); err != nil {
			if unread, ok := errors.AsType[*ReadError](err); ok {
				return new(resource.Explain(unread.Err)), nil
			}
			return nil, err
		}
		failure, err := s.write(ctx, decision, call, mayStop && i == 0)
		if err != nil || failure != nil && (!call.Independent || !failure.Refused || failure.Class == cloud.Final) {
			return failure, err
		}
		last = cmp.Or(failure, last)
	}
	return last, nil
}

// verifyCluster keeps a write from landing in a later cluster of the same name. EKS finds a cluster by its name in every call.
// A connection to Kubernetes stays with the cluster that it was made to, so one look after it was made will do.
func (s *step) verifyCluster(ctx context.Context) error {
	inKubernetes := resource.IsInKubernetes(s.Key)
	if !resource.GoesByClusterName(s.Key) || inKubernetes && s.pass.connectionVerified.Load() {
		return nil
	}
	err := s.pass.World.VerifyCluster(ctx)
	if err == nil && inKubernetes {
		s.pass.connectionVerified.Store(true)
	}
	return err
}

// write records the intent, makes the call, and records the answer.
func (s *step) write(ctx context.Context, decision plan.Decision, call plan.Write, mayStop bool) (*cloud.Failure, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The clock starts before the intent renews the lease, so a worker that freezes in between wakes to a deadline that has passed.
	// Neither a shutdown nor a lost lease cuts the call short: its deadline comes before the lease can pass.
	deadline := time.Now().Add(WriteTimeout)
	callCtx, cancel := context.WithDeadline(sendBy(context.WithoutCancel(ctx), deadline), deadline)
	defer cancel()
	write, err := s.recordIntent(decision, call, mayStop)
	if err != nil {
		return nil, err
	}
	callID, err := panics.Try(func() (string, error) { return call.Do(callCtx) })
	write.Outcome, write.FinishedAt = plan.WriteSucceeded, time.Now()
	answer := Answer{CallID: callID, CallIDName: call.IDName}
	var failure *cloud.Failure
	if err == nil {
		answer.Repeated = s.resolveUnknown(plan.WriteRepeated, func(earlier Write) bool { return earlier.is(call) })
	} else {
		failure = new(explainWrite(s.Key, call, err))
		write.Outcome, answer.Error = lo.Ternary(failure.Refused, plan.WriteRefused, plan.WriteUnknown), failure.Message
	}
	s.writes, answer.Write = append(s.writes, write), write
	return failure, s.pass.Journal.RecordAnswer(answer)
}

func (s *step) recordIntent(decision plan.Decision, call plan.Write, mayStop bool) (Write, error) {
	intent := Intent{
		Write:         Write{Key: s.Key, Operation: call.Operation, Target: call.Target},
		MayStop:       mayStop || call.Disrupts,
		FinishesBatch: s.Progress.Uninterruptible && s.wasUninterruptible && s.knewOfStop,
	}
	// A step that has begun is better whole than stopped by a window, unless it disrupts for as long as it lasts.
	if intent.MayStop && (call.Disrupts || s.Progress.Disruptive || !s.Begun && s.pass.Plan.IsDisruptive(s.Key)) {
		intent.Disruptive = true
		s.pass.disrupting.Store(true)
	}
	entry := Entry{Landed: s.takeLanded(decision)}
	if s.Status != plan.StepRunning || mayStop {
		running := s.StepState
		running.Status, running.Detail, running.Begun = plan.StepRunning, "", true
		entry.Step, entry.Decision = &running, &decision
	}
	id, err := s.pass.Journal.RecordIntent(entry, intent)
	if err == nil && entry.Step != nil {
		s.Status, s.Detail, s.Begun = plan.StepRunning, "", true
	}
	intent.Write.ID = id
	return intent.Write, err
}

// takeLanded resolves the writes that got no answer, and that a decision no longer calls for.
func (s *step) takeLanded(decision plan.Decision) []Write {
	landed := s.resolveUnknown(plan.WriteLanded, func(write Write) bool { return !slices.ContainsFunc(decision.Writes, write.is) })
	if len(landed) > 0 {
		// That is progress, so a step of many writes is not given up for their sum of delays.
		s.WaitingSince, s.Deadline = nil, nil
	}
	return landed
}

// resolveUnknown gives an outcome to some of the writes that got no answer, and returns those.
func (s *step) resolveUnknown(outcome plan.WriteOutcome, applies func(Write) bool) (resolved []Write) {
	for i, write := range s.writes {
		if write.Outcome == plan.WriteUnknown && applies(write) {
			s.writes[i].Outcome = outcome
			resolved = append(resolved, s.writes[i])
		}
	}
	return resolved
}

// justMadeAny tells whether any of some calls has succeeded too recently to be sure to show.
func (s *step) justMadeAny(calls []plan.Write) bool {
	return slices.ContainsFunc(s.writes, func(made Write) bool {
		return made.Outcome == plan.WriteSucceeded && time.Since(made.FinishedAt) < SettlingTime && slices.ContainsFunc(calls, made.is)
	})
}

// explainWrite leaves out the words with which the cluster refuses an object of a Helm release. They may quote its values,
// and a failure goes into the history and to webhooks.
func explainWrite(key plan.Key, call plan.Write, err error) cloud.Failure {
	failure := resource.Explain(err)
	if key.Type() == helm.ReleaseType && kube.IsInvalid(err) {
		failure.Message = "Kubernetes refuses " + call.Target
		if paths := kube.RefusedFields(err); len(paths) > 0 {
			failure.Message += ", for " + english.Some(paths)
		}
		failure.Remedy = "Replan the request. Its findings then have the cluster's answer, which says what to change in the spec or in the cluster."
	}
	return failure
}
