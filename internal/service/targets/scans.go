package targets

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// Scan is a drift check or an assessment in the background. Its name is stored, and the API calls it a check.
type Scan string

// The scans. The subject of one is an enablement, and of the other a cluster.
const (
	DriftScan      Scan = "drift"
	AssessmentScan Scan = "assessment"
)

// ScanJob asks a worker for one scan.
type ScanJob struct {
	Scan    Scan   `json:"check"`
	Subject string `json:"subject"`
	// Since is set where someone waits for a result that is no older. One that is there already will do.
	Since *time.Time `json:"since,omitempty"`
}

// Kind implements river.JobArgs.
func (ScanJob) Kind() string { return "check" }

// A scheduled scan is dropped where the same one is waiting already, so that a backlog cannot grow without end.
var scheduledScan = river.InsertOpts{Queue: store.CheckQueue, Priority: 2, MaxAttempts: 3, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
}}}

// A scan that someone waits for is always queued, since one that is running may have begun too early, or belong to a dead worker.
var awaitedScan = river.InsertOpts{Queue: store.CheckQueue, Priority: 1, MaxAttempts: 3}

// QueueScans queues a job like the given one for each subject.
func QueueScans(ctx context.Context, tx *state.Tx, job ScanJob, subjects []string) error {
	options := scheduledScan
	if job.Since != nil {
		options = awaitedScan
	}
	jobs := make([]river.InsertManyParams, len(subjects))
	// Shuffled, so that the clusters of one slow account do not take every worker at once.
	for i, place := range rand.Perm(len(subjects)) {
		job.Subject = subjects[i]
		jobs[place] = river.InsertManyParams{Args: job, InsertOpts: &options}
	}
	return tx.InsertJobs(ctx, jobs)
}

// QueueAssessment has a cluster assessed in the background. The checks that people and rollouts wait for come first.
func QueueAssessment(ctx context.Context, tx *state.Tx, clusterID string) error {
	options := awaitedScan
	options.Priority = scheduledScan.Priority
	return tx.InsertJobs(ctx, []river.InsertManyParams{{Args: ScanJob{Scan: AssessmentScan, Subject: clusterID}, InsertOpts: &options}})
}

// Reassess is QueueAssessment for a cluster that has changed. One that was never assessed has no findings to go stale.
func Reassess(ctx context.Context, tx *state.Tx, clusterID string) error {
	if assessed, err := tx.IsAssessed(ctx, clusterID); err != nil {
		return fmt.Errorf("looking for the cluster's assessment: %w", err)
	} else if !assessed {
		return nil
	}
	return QueueAssessment(ctx, tx, clusterID)
}
