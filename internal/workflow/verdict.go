package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
)

// A request whose plans keep going stale is not approved automatically for ever.
const maxAutomaticApprovals = 3

// learnOwnRole asks STS once who the server is.
func (s *Service) learnOwnRole(ctx context.Context, region string) error {
	if s.ownRole.Load() != nil {
		return nil
	}
	arn, err := s.aws.Connect(cloud.Route{Region: region}, "").Principal(ctx)
	if err == nil {
		s.ownRole.Store(&arn)
	}
	return err
}

func (s *Service) facts(ctx context.Context, q *store.Queries, request store.Request, cluster store.Cluster, body plan.Plan) (rules.Facts, error) {
	ownRoles, err := q.ListClusterRoles(ctx)
	if err != nil {
		return rules.Facts{}, fmt.Errorf("listing Fitout's own roles: %w", err)
	}
	if own := s.ownRole.Load(); own != nil {
		ownRoles = append(ownRoles, *own)
	}
	source := rules.Source{Type: string(auth.Direct)}
	if proven := request.Source; !proven.Claimed {
		source = rules.Source{Type: string(proven.Type), Name: proven.Name, Repository: proven.Repository, Ref: proven.Ref}
	}
	return rules.Facts{
		Request: rules.Request{
			Kind: request.Kind, Name: request.Name, Action: request.Action, Adopt: request.Adopt,
			Reason: request.Reason, Team: request.RequesterTeam, Spec: request.Spec, Source: source,
		},
		Cluster: rules.Cluster{
			Name: cluster.Name, ARN: cluster.ARN, Account: cluster.AccountID, Region: cluster.Region, Environment: cluster.Environment, Team: cluster.Team, Labels: cluster.Labels,
		},
		Requester: requesterOf(request),
		Plan:      body, OwnRoles: ownRoles,
	}, nil
}

// requesterOf leaves out the teams in which they only read, and their roles in other teams than the request's.
func requesterOf(request store.Request) rules.Requester {
	acting := lo.Filter(request.RequesterRights, func(m auth.Membership, _ int) bool { return m.Role.Includes(auth.Requester) })
	here := slices.DeleteFunc(slices.Clone(acting), func(m auth.Membership) bool { return m.Team != request.RequesterTeam && m.Role != auth.Admin })
	return rules.Requester{Name: request.RequesterName, OnBehalfOf: request.PersonName, Role: string(here.Highest().Role), Teams: acting.Teams()}
}

// GetFacts gives what the rules see of a request that has a plan. They name the roles of other teams' clusters.
func (s *Service) GetFacts(ctx context.Context, caller auth.Caller, id string) (rules.Facts, error) {
	request, err := s.openRequest(ctx, caller, id, "read the facts of", auth.Auditor)
	if err != nil {
		return rules.Facts{}, err
	}
	view, err := viewRequest(ctx, s.queries, request)
	if err != nil {
		return rules.Facts{}, err
	} else if view.Plan == nil {
		return rules.Facts{}, Refuse(Conflict, "The request has no plan.")
	}
	if err := s.learnOwnRole(ctx, view.Cluster.Region); err != nil {
		return rules.Facts{}, Refuse(ClusterUnreachable, "Fitout cannot learn its own role: %s", describeFailure(explain(err)))
	}
	view = view.shownTo(caller)
	return s.facts(ctx, s.queries, view.Request, view.Cluster, rules.Unjudged(view.Plan.Body))
}

// judge applies the rules and the cluster's grants as they are now, and lets the teams that they name see the request.
func (t *txn) judge(ctx context.Context, request *store.Request, body plan.Plan) (rules.Verdict, error) {
	cluster, err := t.GetCluster(ctx, request.ClusterID)
	if err != nil {
		return rules.Verdict{}, fmt.Errorf("reading the cluster: %w", err)
	}
	if denials, err := t.grantDenials(ctx, cluster, *request); err != nil || len(denials) > 0 {
		return rules.Verdict{Denials: denials}, err
	}
	facts, err := t.service.facts(ctx, t.Queries, *request, cluster, body)
	if err != nil {
		return rules.Verdict{}, err
	}
	verdict := t.service.config.Rules.Judge(facts)
	if len(verdict.Denials) > 0 {
		return verdict, nil // Those who were asked before may see why it has stopped.
	}
	// One that already waits for a person goes on doing so, however the rules have been eased.
	undoesAnother := slices.ContainsFunc(body.Findings, func(finding plan.Finding) bool { return finding.Code == managedElsewhere })
	if (request.State == store.AwaitingApproval || undoesAnother) && len(verdict.Requirements) == 0 {
		askOnePerson(&verdict, *request)
	}
	request.ApproverTeams = []string{}
	for _, requirement := range verdict.Requirements {
		request.ApproverTeams = append(request.ApproverTeams, requirement.Teams...)
	}
	return t.service.config.Rules.WithExpressions(verdict), nil
}

// judgeAgain does so for the stored plan.
func (t *txn) judgeAgain(ctx context.Context, request *store.Request) (RequestView, error) {
	view, err := viewRequest(ctx, t.Queries, *request)
	if err != nil {
		return view, err
	}
	if view.Plan.Verdict, err = t.judge(ctx, request, view.Plan.Body); err != nil {
		return view, err
	}
	if err := t.SaveVerdict(ctx, view.PlanID, view.Plan.Verdict); err != nil {
		return view, fmt.Errorf("storing the rules' verdict: %w", err)
	}
	return view, nil
}

// limitAutomatic asks for a person once enough of a request's plans have been approved without one.
func (t *txn) limitAutomatic(ctx context.Context, request store.Request, verdict *rules.Verdict) error {
	if len(verdict.Automatic) == 0 || len(verdict.Requirements) > 0 {
		return nil
	}
	earlier, err := t.CountEvents(ctx, request.ID, "request.approved", auth.System.ID)
	if err != nil {
		return fmt.Errorf("counting the automatic approvals: %w", err)
	}
	if earlier >= maxAutomaticApprovals {
		askOnePerson(verdict, request)
	}
	return nil
}

func askOnePerson(verdict *rules.Verdict, request store.Request) {
	verdict.Automatic, verdict.Requirements = nil, []rules.Requirement{{Approvals: 1, Teams: []string{request.Team}}}
}
