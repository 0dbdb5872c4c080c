package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// RunScan keeps the result on its subject. An account that cannot be read is such a result, and no error.
func (s *Service) RunScan(ctx context.Context, job targets.ScanJob) error {
	// One session for all, so that a sweep assumes each role once.
	session := targets.Session{Name: "checks", Background: true}
	if job.Scan == targets.AssessmentScan || job.Scan == supportScan {
		cluster, err := s.db.Queries.GetCluster(ctx, job.Subject)
		switch {
		case err != nil:
			return fmt.Errorf("reading the cluster: %w", err)
		case cluster.UnregisteredAt != nil:
			return nil
		case job.Scan == supportScan:
			return s.scanSupport(ctx, cluster, session)
		}
		_, err = s.assess(ctx, auth.System, cluster, session)
		return err
	}
	enablement, err := s.db.Queries.GetEnablement(ctx, job.Subject)
	switch {
	case err != nil:
		return fmt.Errorf("reading the enablement: %w", err)
	case !enablement.State.HoldsResources():
		return s.db.Update(ctx, auth.System, func(tx *state.Tx) error { return tx.Unschedule(ctx, string(targets.DriftScan), enablement.ID) })
	case job.Since != nil && enablement.Drift != nil && !enablement.Drift.CheckedAt.Before(*job.Since):
		return nil
	}
	_, err = s.checkDrift(ctx, auth.System, enablement, session)
	if problem.Is(err) {
		return nil // A run is looking at it all anyway.
	}
	return err
}

const (
	// A check that hangs on a dead endpoint must give its worker back, and leave a caller time for the answer.
	readTimeout   = 2 * time.Minute
	answerReserve = 5 * time.Second
)

func withReadTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := readTimeout
	if deadline, has := ctx.Deadline(); has {
		timeout = min(timeout, time.Until(deadline)-answerReserve)
	}
	return context.WithTimeout(ctx, timeout)
}

// readFailed explains an error of a read under withReadTimeout.
func readFailed(ctx context.Context, err error) plan.Finding {
	finding := planner.ReadFailed(resource.Explain(err))
	if ctx.Err() != nil {
		finding.Remedy = "It took too long. Check the way to the account and to the cluster."
	}
	finding.Message = audit.Storable(finding.Message)
	return finding
}

// QueueDueScans queues those that the schedule calls for.
func (s *Service) QueueDueScans(ctx context.Context) error {
	schedule := s.db.Config.Schedule
	return errors.Join(s.queueDue(ctx, targets.DriftScan, schedule.Drift), s.queueDue(ctx, targets.AssessmentScan, schedule.Assessment), s.queueSupportScans(ctx))
}

// queueDue gives every subject its own moment within the interval, and queues those whose moment has come.
func (s *Service) queueDue(ctx context.Context, scan targets.Scan, every time.Duration) error {
	if every == 0 {
		return nil
	}
	if err := s.db.Update(ctx, auth.System, func(tx *state.Tx) error { return tx.ScheduleChecks(ctx, string(scan), every) }); err != nil {
		return fmt.Errorf("scheduling the %s checks: %w", scan, err)
	}
	return s.db.Update(ctx, auth.System, func(tx *state.Tx) error {
		due, err := tx.TakeDueChecks(ctx, every, string(scan))
		if err != nil {
			return fmt.Errorf("taking the %s checks that are due: %w", scan, err)
		}
		return targets.QueueScans(ctx, tx, targets.ScanJob{Scan: scan}, due)
	})
}

// StartSweep queues a check of all that the caller could check singly on some clusters, and gives the subjects' ids.
func (s *Service) StartSweep(ctx context.Context, caller auth.Caller, scan targets.Scan, selector waves.Selector) ([]string, error) {
	if err := s.db.RequireRequester(ctx, caller, "start", "a sweep"); err != nil {
		return nil, err
	}
	visible, err := s.targets.Visible(ctx, caller)
	if err != nil {
		return nil, err
	}
	clusters, err := targets.Select(visible, selector)
	if err != nil {
		return nil, err
	}
	subjects := targets.IDs(lo.Filter(clusters, func(cluster store.Cluster, _ int) bool { return targets.View(cluster).MayAssess(caller) }))
	if scan == targets.DriftScan {
		enablements, err := s.db.Queries.ListEnablementsOn(ctx, targets.IDs(clusters))
		if err != nil {
			return nil, fmt.Errorf("listing the clusters' enablements: %w", err)
		}
		subjects = nil
		for _, enablement := range enablements {
			if enablement.State == store.EnablementActive && state.EnablementObject(enablement).Allows(caller, auth.Requester) {
				subjects = append(subjects, enablement.ID)
			}
		}
	}
	if len(subjects) == 0 {
		return nil, input.Errors{{Pointer: "/selector", Detail: "matches only clusters with nothing that you could check"}}
	}
	return subjects, s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if err := targets.QueueScans(ctx, tx, targets.ScanJob{Scan: scan, Since: new(time.Now())}, subjects); err != nil {
			return err
		}
		return tx.Audit(ctx, "sweep.started", audit.Subject{}, audit.Details{"check": string(scan), "subjects": fmt.Sprint(len(subjects))})
	})
}
