package workflow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/assess"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// AssessmentView is an assessment with its cluster.
type AssessmentView = store.ListAssessmentsRow

// guardedAssessment leaves out the teams with a grant, since it tells of everything on the cluster.
func guardedAssessment(cluster store.Cluster) guarded {
	return guarded{name: "assessment of the cluster " + cluster.ID, subject: clusterSubject(cluster)}
}

// MayAssess tells whether a caller could have a cluster assessed.
func MayAssess(caller auth.Caller, cluster store.Cluster) bool {
	return guardedAssessment(cluster).allows(caller, auth.Requester)
}

// MaySeeAssessment tells whether a caller could read a cluster's assessment.
func MaySeeAssessment(caller auth.Caller, cluster store.Cluster) bool {
	return seesWhole(caller, cluster)
}

func (s *Service) openAssessed(ctx context.Context, caller auth.Caller, clusterID, verb string, needs auth.Role) (store.Cluster, error) {
	cluster, err := s.openCluster(ctx, caller, clusterID, verb+" of", auth.Viewer)
	if err != nil {
		return cluster, err
	}
	return cluster, s.requireRole(ctx, caller, verb, guardedAssessment(cluster), needs)
}

// GetAssessment gives a cluster's last.
func (s *Service) GetAssessment(ctx context.Context, caller auth.Caller, clusterID string) (AssessmentView, error) {
	cluster, err := s.openAssessed(ctx, caller, clusterID, "read the", auth.Viewer)
	if err != nil {
		return AssessmentView{}, err
	}
	assessment, err := s.queries.GetAssessment(ctx, cluster.ID)
	if err != nil {
		return AssessmentView{}, lookupError("assessment of the cluster yet", err)
	}
	return assessmentShownTo(caller, AssessmentView{Cluster: cluster, Assessment: assessment}), nil
}

// AssessmentFilter narrows ListAssessments. An empty field passes everything.
type AssessmentFilter struct{ State, Code, Environment, Team string }

// ListAssessments gives that of the newest cluster first.
func (s *Service) ListAssessments(ctx context.Context, caller auth.Caller, filter AssessmentFilter, paging Paging) (Page[AssessmentView], error) {
	page, err := listPage(paging, filter, func(view AssessmentView) int64 { return view.Cluster.Seq }, func(after int64, limit int32) ([]AssessmentView, error) {
		return s.queries.ListAssessments(ctx, store.ListAssessmentsParams{
			After: after, RowLimit: limit, Teams: visibleTeams(caller), Team: filter.Team, Environment: filter.Environment, State: filter.State, Code: filter.Code,
		})
	})
	return mapPage(page, func(view AssessmentView) AssessmentView { return assessmentShownTo(caller, view) }), err
}

// Assess says what needs attention on a cluster, and keeps the result. It writes nothing to the account or the cluster.
func (s *Service) Assess(ctx context.Context, caller auth.Caller, clusterID string) (AssessmentView, error) {
	cluster, err := s.openAssessed(ctx, caller, clusterID, "make an", auth.Requester)
	if err != nil {
		return AssessmentView{}, err
	}
	assessment, err := s.assess(ctx, caller, cluster, visit{objectID: cluster.ID})
	return AssessmentView{Cluster: cluster, Assessment: assessment}, err
}

func (s *Service) assess(ctx context.Context, caller auth.Caller, cluster store.Cluster, as visit) (store.Assessment, error) {
	result := store.Assessment{ClusterID: cluster.ID, CheckedAt: time.Now()}
	enablements, err := s.queries.ListEnablementsOn(ctx, []string{cluster.ID})
	if err != nil {
		return result, fmt.Errorf("listing the cluster's enablements: %w", err)
	}
	target, kubernetes, err := s.connect(cluster, as)
	if err != nil {
		return result, err
	}
	subject := assess.Subject{AWS: target, Kube: kubernetes, Owner: plan.Owner{Installation: s.installation, Cluster: cluster.ID}}
	for _, enablement := range enablements {
		subject.Enablements = append(subject.Enablements, assess.Enablement{Kind: enablement.Kind, Name: enablement.Name, Spec: enablement.Spec})
	}
	advice, found := advise(ctx, cluster, subject)
	if err := ctx.Err(); err != nil {
		return result, err
	}
	result.Advice, result.State = append([]plan.Advice{}, advice...), assessedState(advice, found)
	if err := s.notePresence(ctx, cluster, found); err != nil {
		return result, err
	}
	return result, s.inTxn(ctx, caller, func(t *txn) error {
		if err := t.SaveAssessment(ctx, store.SaveAssessmentParams(result)); err != nil {
			return fmt.Errorf("storing the assessment: %w", err)
		} else if as.background {
			return nil
		}
		return t.audit(ctx, "cluster.assessed", clusterSubject(cluster), audit.Details{"state": string(result.State)})
	})
}

func advise(ctx context.Context, cluster store.Cluster, subject assess.Subject) (advice []plan.Advice, found presence) {
	ctx, cancel := withLookTimeout(ctx)
	defer cancel()
	var err error
	if subject.Cluster, found, err = findCluster(ctx, subject.AWS.Clients, cluster); err != nil {
		return []plan.Advice{{Finding: lookFailed(ctx, err)}}, found
	}
	blocker, unusable := whyUnusable(cluster.Name, subject.Cluster, found)
	if !unusable {
		return assess.Cluster(ctx, subject, all.Kinds), found
	}
	advice = []plan.Advice{{Finding: blocker}}
	for _, left := range subject.Enablements {
		if found != present {
			advice = append(advice, plan.Advice{
				Finding: plan.Warning("leftovers", left.Kind+"/"+left.Name, "The %s enablement %s has outlasted its cluster.", left.Kind, left.Name).
					WithRemedy("Remove it, which deletes what it has left in the account."),
				Request: &plan.Proposal{Kind: left.Kind, Name: left.Name, Action: kind.ActionRemove},
			})
		}
	}
	return advice, found
}

func assessedState(advice []plan.Advice, found presence) store.AssessmentState {
	didNotRun := func(item plan.Advice) bool { return item.Skipped != "" || item.Code == "cluster_not_active" }
	switch {
	case found == "" || slices.ContainsFunc(advice, didNotRun):
		return store.AssessedIncomplete
	case len(advice) > 0:
		return store.AssessedFindings
	}
	return store.AssessedClean
}
