package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/service/withhold"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Assessment says what needs attention on a cluster, as a caller sees it.
type Assessment struct {
	Cluster   targets.Cluster
	State     store.AssessmentState
	Advice    []plan.Advice
	CheckedAt time.Time
}

// NeedsAttention is the advice without what is optional.
func (a Assessment) NeedsAttention() []plan.Advice { return needingAttention(a.Advice) }

func needingAttention(advice []plan.Advice) []plan.Advice {
	return lo.Reject(advice, func(item plan.Advice, _ int) bool { return item.Optional })
}

// AssessedSubjects says what an assessment looks at.
func AssessedSubjects() []string { return planner.Subjects(all.Kinds) }

// assessmentObject leaves out the teams with a grant, since an assessment tells of everything on the cluster.
func assessmentObject(cluster store.Cluster) state.Object {
	return state.Object{Name: "assessment of the cluster " + cluster.Name, Subject: state.ClusterSubject(cluster)}
}

// viewAssessment withholds free-form text as for a request.
func viewAssessment(caller auth.Caller, cluster store.Cluster, row store.Assessment) Assessment {
	view := Assessment{Cluster: targets.View(cluster).ShownTo(caller), State: row.State, Advice: row.Advice, CheckedAt: row.CheckedAt}
	if assessmentObject(cluster).ShowsTextTo(caller) {
		return view
	}
	view.Advice = withhold.Advice(row.Advice)
	return view
}

func (s *Service) openAssessed(ctx context.Context, caller auth.Caller, reference, verb string, needs auth.Role) (store.Cluster, error) {
	cluster, err := s.targets.Resolve(ctx, caller, reference, verb+" of", auth.Viewer)
	if err != nil {
		return cluster, err
	}
	return cluster, s.db.RequireRole(ctx, caller, verb, assessmentObject(cluster), needs)
}

// GetAssessment gives a cluster's last.
func (s *Service) GetAssessment(ctx context.Context, caller auth.Caller, reference string) (Assessment, error) {
	cluster, err := s.openAssessed(ctx, caller, reference, "read the", auth.Viewer)
	if err != nil {
		return Assessment{}, err
	}
	row, err := s.db.Queries.GetAssessment(ctx, cluster.ID)
	if err != nil {
		return Assessment{}, state.LookupError("assessment of the cluster yet", err)
	}
	return viewAssessment(caller, cluster, row), nil
}

// AssessmentFilter narrows ListAssessments. An empty field passes everything.
type AssessmentFilter struct{ State, Code, Environment, Team string }

// ListAssessments gives that of the newest cluster first.
func (s *Service) ListAssessments(ctx context.Context, caller auth.Caller, filter AssessmentFilter, paging state.Paging) (state.Page[Assessment], error) {
	type row = store.ListAssessmentsRow
	page, err := state.ListPage(paging, filter, func(r row) int64 { return r.Cluster.Seq }, func(after int64, limit int32) ([]row, error) {
		return s.db.Queries.ListAssessments(ctx, store.ListAssessmentsParams{
			After: after, RowLimit: limit, Teams: state.VisibleTeams(caller), Team: filter.Team, Environment: filter.Environment, State: filter.State, Code: filter.Code,
		})
	})
	return state.MapPage(page, func(r row) Assessment { return viewAssessment(caller, r.Cluster, r.Assessment) }), err
}

// Assess says what needs attention on a cluster now, and keeps the result.
func (s *Service) Assess(ctx context.Context, caller auth.Caller, reference string) (Assessment, error) {
	cluster, err := s.openAssessed(ctx, caller, reference, "make an", auth.Requester)
	if err != nil {
		return Assessment{}, err
	}
	row, err := s.assess(ctx, caller, cluster, targets.Session{Name: cluster.ID})
	return viewAssessment(caller, cluster, row), err
}

func (s *Service) assess(ctx context.Context, caller auth.Caller, cluster store.Cluster, session targets.Session) (store.Assessment, error) {
	result := store.Assessment{ClusterID: cluster.ID, CheckedAt: time.Now()}
	assessment, err := s.targets.LoadAssessment(ctx, cluster, session)
	if err != nil {
		return result, err
	}
	reading, cancel := withReadTimeout(ctx)
	defer cancel()
	advice, sighting, err := assessment.Run(reading, all.Kinds)
	if ctx.Err() != nil {
		return result, ctx.Err()
	} else if err != nil {
		advice = []plan.Advice{{Finding: readFailed(reading, err)}}
	}
	result.Advice, result.State = append([]plan.Advice{}, advice...), assessmentState(advice, sighting.Presence)
	if err := s.targets.RecordSighting(ctx, cluster, sighting); err != nil {
		return result, err
	}
	return result, s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if err := saveSupport(ctx, tx, cluster.ID, sighting.Support); err != nil {
			return err
		}
		if err := tx.SaveAssessment(ctx, store.SaveAssessmentParams(result)); err != nil {
			return fmt.Errorf("storing the assessment: %w", err)
		} else if session.Background {
			return nil
		}
		return tx.Audit(ctx, "cluster.assessed", state.ClusterSubject(cluster), audit.Details{"state": string(result.State)})
	})
}

func assessmentState(advice []plan.Advice, presence planner.Presence) store.AssessmentState {
	didNotRun := func(item plan.Advice) bool { return item.Skipped != "" || item.Code == planner.ClusterNotActive }
	switch {
	case presence == "" || slices.ContainsFunc(advice, didNotRun):
		return store.AssessedIncomplete
	case len(needingAttention(advice)) > 0:
		return store.AssessedFindings
	}
	return store.AssessedClean
}
