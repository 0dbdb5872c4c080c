package request

import (
	"encoding/json"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/service/withhold"
	"github.com/fitout-eks/fitout/internal/store"
)

// View is a request as one caller sees it. One from a list has no cluster, plan or progress.
type View struct {
	ID, URL                                    string
	EnablementID, ClusterID, ClusterName, Team string
	Kind, Name, Action, Reason                 string
	Adopt, Preview                             bool
	Spec, Outputs                              json.RawMessage
	// Withheld has the pointers of what is left out of those two.
	Withheld []string

	RequesterID, RequesterName, RequesterTeam string
	// PersonID and PersonName are those of whoever is behind a pipeline or a portal, if that is known.
	PersonID, PersonName string
	Source               auth.Source
	// ParentID is that of its rollout or upgrade, if it has one.
	ParentID string
	// SuccessorID is that of the request which has superseded it.
	SuccessorID string

	State       store.State
	StateDetail string
	// StopIn is the state to which its run goes as soon as it may stop, if it has been asked to.
	StopIn               store.State
	WindowOverridden     bool
	CreatedAt, UpdatedAt time.Time
	ExpiresAt            *time.Time

	Cluster targets.Cluster
	// PlanID is 0, and Plan nil, until it is planned.
	PlanID       int64
	Plan         *Plan
	Approvals    []Approval
	Requirements []Requirement
	// Steps and RollbackSteps have the progress of the plan, and of its rollback once that has begun.
	Steps, RollbackSteps map[plan.Key]plan.StepState
	RollbackBegun        bool
	// Unfinished is what a run has left half done on its enablement, while the request is not approved.
	Unfinished *store.Unfinished

	stored snapshot
}

// Plan is one of a request's plans, with what the rules make of it.
type Plan struct {
	Digest    string
	Body      plan.Plan
	Verdict   rules.Verdict
	CreatedAt time.Time
}

// Approval is one person's, with the rights that they had.
type Approval struct {
	ApproverID, ApproverName, TokenID string
	Rights                            auth.Memberships
	Comment                           string
	CreatedAt                         time.Time
}

// view withholds free-form text from a caller who may neither request nor approve. Every request passes through here on its way to one.
func (s *Service) view(caller auth.Caller, stored snapshot) View {
	v := s.wholeView(stored)
	v.Cluster = v.Cluster.ShownTo(caller)
	if state.RequestObject(stored.Request).ShowsTextTo(caller) {
		return v
	}
	v.Spec, v.Outputs, v.Withheld = withhold.SpecAndOutputs(v.Kind, v.Spec, v.Outputs)
	if v.Plan != nil {
		v.Plan.Body.Steps, v.Plan.Body.Findings = withhold.Steps(v.Plan.Body.Steps), withhold.Findings(v.Plan.Body.Findings)
	}
	return v
}

func (s *Service) wholeView(r snapshot) View {
	v := View{
		ID: r.ID, URL: s.db.Config.BaseURL + "/requests/" + r.ID, EnablementID: r.EnablementID, ClusterID: r.ClusterID, ClusterName: r.ClusterName, Team: r.Team,
		Kind: r.Kind, Name: r.Name, Action: r.Action, Reason: r.Reason, Adopt: r.Adopt, Preview: r.Preview, Spec: r.Spec, Outputs: r.Outputs,
		RequesterID: r.RequesterID, RequesterName: r.RequesterName, RequesterTeam: r.RequesterTeam, PersonID: r.PersonID, PersonName: r.PersonName,
		Source: r.Source, ParentID: r.ParentID, State: r.State, StateDetail: r.StateDetail, StopIn: r.StopIn, WindowOverridden: r.WindowOverridden,
		CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, ExpiresAt: r.ExpiresAt, Cluster: targets.View(r.Cluster), PlanID: r.PlanID,
		Requirements: r.requirements(), Steps: r.shownSteps(), RollbackSteps: r.RollbackSteps, RollbackBegun: r.RollbackPlanID != 0, Unfinished: r.Unfinished, stored: r,
		SuccessorID: r.SuccessorID,
	}
	if r.Plan != nil {
		v.Plan = planView(*r.Plan)
	}
	v.Approvals = lo.Map(r.Approvals, func(a store.Approval, _ int) Approval {
		return Approval{ApproverID: a.ApproverID, ApproverName: a.ApproverName, TokenID: a.TokenID, Rights: a.Rights, Comment: a.Comment, CreatedAt: a.CreatedAt}
	})
	return v
}

// shownSteps has no reports once the rollback has its own, since that puts back what they tell of.
func (s snapshot) shownSteps() map[plan.Key]plan.StepState {
	if !anyStep(s.RollbackSteps, func(step plan.StepState) bool { return step.Progress.Report != nil }) {
		return s.Steps
	}
	return lo.MapValues(s.Steps, func(step plan.StepState, _ plan.Key) plan.StepState {
		step.Progress.Report = nil
		return step
	})
}

func planView(row store.Plan) *Plan {
	return &Plan{Digest: row.Digest, Body: row.Body, Verdict: row.Verdict, CreatedAt: row.CreatedAt}
}

// Allows tells whether a caller could do an action to the request as it is now.
func (v View) Allows(caller auth.Caller, action Action) bool {
	return state.RequestObject(v.stored.Request).Allows(caller, action.needs) && action.AppliesIn(v.State) &&
		(action.to != store.Aborting || v.stored.whyNotAbort() == nil)
}

// AllowsOverride tells the same of OverrideWindow.
func (v View) AllowsOverride(caller auth.Caller) bool {
	return caller.IsAdmin() && takesOverride(v.stored.Request) && !v.WindowOverridden
}

// AllowsComment tells the same of Comment.
func (v View) AllowsComment(caller auth.Caller) bool {
	return commentable(v.stored.Request).Allows(caller, auth.Requester)
}

// WhyNotApprove is nil where a caller's approval would bring a plan that awaits approval nearer to its run.
func (v View) WhyNotApprove(caller auth.Caller) *problem.Error { return v.stored.whyNotApprove(caller) }
