package workflow

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Check is a look that writes nothing to the cloud. Its name is stored.
type Check string

// The checks. The subject of one is an enablement, and of the other a cluster.
const (
	DriftCheck      Check = "drift"
	AssessmentCheck Check = "assessment"
)

// CheckJob asks a worker for one check in the background.
type CheckJob struct {
	Check   Check  `json:"check"`
	Subject string `json:"subject"`
	// Since is set where someone waits for a result that is no older. One that is there already will do.
	Since *time.Time `json:"since,omitempty"`
}

// Kind implements river.JobArgs.
func (CheckJob) Kind() string { return "check" }

// RunCheck keeps the result on its subject. An account that cannot be read is such a result, and no error.
func (s *Service) RunCheck(ctx context.Context, job CheckJob) error {
	// One session for all, so that a sweep assumes each role once.
	as := visit{objectID: "checks", background: true}
	if job.Check == AssessmentCheck {
		cluster, err := s.queries.GetCluster(ctx, job.Subject)
		if err != nil {
			return fmt.Errorf("reading the cluster: %w", err)
		} else if cluster.UnregisteredAt != nil {
			return nil
		}
		_, err = s.assess(ctx, auth.System, cluster, as)
		return err
	}
	enablement, err := s.queries.GetEnablement(ctx, job.Subject)
	switch {
	case err != nil:
		return fmt.Errorf("reading the enablement: %w", err)
	case isEmpty(enablement):
		return s.queries.Unschedule(ctx, string(DriftCheck), enablement.ID)
	case job.Since != nil && enablement.Drift != nil && !enablement.Drift.CheckedAt.Before(*job.Since):
		return nil
	}
	_, err = s.checkDrift(ctx, auth.System, enablement, as)
	if _, hasRun := errors.AsType[*Refusal](err); hasRun {
		return nil // A run is looking at it all anyway.
	}
	return err
}

const (
	// A check that hangs on a dead endpoint must give its worker back, and leave a caller time for the answer.
	lookTimeout   = 2 * time.Minute
	answerReserve = 5 * time.Second
)

func withLookTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := lookTimeout
	if deadline, has := ctx.Deadline(); has {
		timeout = min(timeout, time.Until(deadline)-answerReserve)
	}
	return context.WithTimeout(ctx, timeout)
}

// lookFailed explains an error of a look under withLookTimeout.
func lookFailed(ctx context.Context, err error) plan.Finding {
	finding := checkFailed(explain(err))
	if ctx.Err() != nil {
		finding.Remedy = "It took too long. Check the way to the account and to the cluster."
	}
	finding.Message = audit.Storable(finding.Message)
	return finding
}

// routine checks are dropped where the same one is waiting already, so that a backlog cannot grow without end.
var routine = river.InsertOpts{Queue: CheckQueue, Priority: 2, MaxAttempts: 3, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
}}}

// awaited checks are always queued, since one that is running may have begun too early, or belong to a dead worker.
var awaited = river.InsertOpts{Queue: CheckQueue, Priority: 1, MaxAttempts: 3}

func (t *txn) queueChecks(ctx context.Context, job CheckJob, subjects []string) error {
	options := routine
	if job.Since != nil {
		options = awaited
	}
	jobs := make([]river.InsertManyParams, len(subjects))
	// Shuffled, so that the clusters of one slow account do not take every worker at once.
	for i, place := range rand.Perm(len(subjects)) {
		job.Subject = subjects[i]
		jobs[place] = river.InsertManyParams{Args: job, InsertOpts: &options}
	}
	if len(jobs) == 0 {
		return nil
	}
	if _, err := t.service.jobs.InsertManyTx(ctx, t.tx, jobs); err != nil {
		return fmt.Errorf("queueing the checks: %w", err)
	}
	return nil
}

// queueDueChecks gives every subject its own moment within the interval, and queues those whose moment has come.
func (s *Service) queueDueChecks(ctx context.Context, check Check, every time.Duration) error {
	if every == 0 {
		return nil
	}
	if err := s.queries.ScheduleChecks(ctx, string(check), every); err != nil {
		return fmt.Errorf("scheduling the %s checks: %w", check, err)
	}
	return s.inTxn(ctx, auth.System, func(t *txn) error {
		due, err := t.TakeDueChecks(ctx, every, string(check))
		if err != nil {
			return fmt.Errorf("taking the %s checks that are due: %w", check, err)
		}
		return t.queueChecks(ctx, CheckJob{Check: check}, due)
	})
}

// StartSweep queues a check of all that the caller could check singly on some clusters, and gives the subjects' ids.
func (s *Service) StartSweep(ctx context.Context, caller auth.Caller, check Check, selector waves.Selector) ([]string, error) {
	if err := s.requireRequester(ctx, caller, "start", "a sweep"); err != nil {
		return nil, err
	}
	visible, err := s.visibleClusters(ctx, caller)
	if err != nil {
		return nil, err
	}
	clusters, err := selectClusters(visible, selector)
	if err != nil {
		return nil, err
	}
	subjects := clusterIDs(lo.Filter(clusters, func(cluster store.Cluster, _ int) bool { return MayAssess(caller, cluster) }))
	if check == DriftCheck {
		enablements, err := s.queries.ListEnablementsOn(ctx, clusterIDs(clusters))
		if err != nil {
			return nil, fmt.Errorf("listing the clusters' enablements: %w", err)
		}
		subjects = nil
		for _, enablement := range enablements {
			if enablement.State == store.EnablementActive && MayChange(caller, enablement) {
				subjects = append(subjects, enablement.ID)
			}
		}
	}
	if len(subjects) == 0 {
		return nil, input.Errors{{Pointer: "/selector", Detail: "matches only clusters with nothing that you could check"}}
	}
	return subjects, s.inTxn(ctx, caller, func(t *txn) error {
		if err := t.queueChecks(ctx, CheckJob{Check: check, Since: new(time.Now())}, subjects); err != nil {
			return err
		}
		return t.audit(ctx, "sweep.started", audit.Subject{}, audit.Details{"check": string(check), "subjects": fmt.Sprint(len(subjects))})
	})
}
