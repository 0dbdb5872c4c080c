package request

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// A request whose plans keep going stale is not approved automatically for ever.
const maxAutomaticApprovals = 3

func (s *Service) ruleFacts(ctx context.Context, q *store.Queries, request store.Request, cluster store.Cluster, body plan.Plan) (rules.Facts, error) {
	ownRoles, err := q.ListClusterRoles(ctx)
	if err != nil {
		return rules.Facts{}, fmt.Errorf("listing Fitout's own roles: %w", err)
	}
	if own := s.targets.OwnRole(); own != "" {
		ownRoles = append(ownRoles, own)
	}
	facts := factsOf(request, cluster)
	facts.Plan, facts.OwnRoles = body, ownRoles
	if isStaged(request) {
		facts.Plan, facts.Waivers = withParentWarnings(body, *request.Staging), request.Staging.Waivers
	}
	return facts, nil
}

// factsOf gives what the rules see of a request before it has a plan.
func factsOf(request store.Request, cluster store.Cluster) rules.Facts {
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
	}
}

// requesterOf leaves out the teams in which they only read, and their roles in other teams than the request's.
func requesterOf(request store.Request) rules.Requester {
	acting := lo.Filter(request.RequesterRights, func(m auth.Membership, _ int) bool { return m.Role.Includes(auth.Requester) })
	here := slices.DeleteFunc(slices.Clone(acting), func(m auth.Membership) bool { return m.Team != request.RequesterTeam && m.Role != auth.Admin })
	return rules.Requester{Name: request.RequesterName, OnBehalfOf: request.PersonName, Role: string(here.Highest().Role), Teams: acting.Teams()}
}

// GetFacts gives what the rules see of a request that has a plan. They name the roles of other teams' clusters.
func (s *Service) GetFacts(ctx context.Context, caller auth.Caller, id string) (rules.Facts, error) {
	request, err := s.open(ctx, caller, id, "read the facts of", auth.Auditor)
	if err != nil {
		return rules.Facts{}, err
	}
	stored, err := readSnapshot(ctx, s.db.Queries, request)
	if err != nil {
		return rules.Facts{}, err
	} else if stored.Plan == nil {
		return rules.Facts{}, problem.New(problem.Conflict, "The request has no plan.")
	}
	if err := s.targets.ReadOwnRole(ctx, stored.Cluster.Region); err != nil {
		return rules.Facts{}, problem.New(problem.ClusterUnreachable, "Fitout cannot learn its own role: %s", resource.Explain(err).Describe())
	}
	shown := s.view(caller, stored)
	request.Spec = shown.Spec
	return s.ruleFacts(ctx, s.db.Queries, request, stored.Cluster, rules.WithoutVerdict(shown.Plan.Body))
}

// MayApprove names the rules that could approve a caller's request by themselves, so that it runs as soon as it is planned.
func (s *Service) MayApprove(ctx context.Context, caller auth.Caller, asked NewRequest) ([]string, error) {
	cluster, err := s.targets.Resolve(ctx, caller, asked.Cluster, "make a request for", auth.Requester)
	if err != nil {
		return nil, err
	}
	return s.mayApproveOn(cluster, caller, asked), nil
}

// MayApproveAny is MayApprove for a change of any kind, on any cluster where the caller may ask for it. A rollout's form knows no more.
func (s *Service) MayApproveAny(ctx context.Context, caller auth.Caller) ([]string, error) {
	clusters, err := s.targets.Visible(ctx, caller)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, cluster := range clusters {
		for _, kindName := range all.Names() {
			if targets.GrantedTeam(caller, cluster, kindName, nil) != "" {
				names = lo.Union(names, s.mayApproveOn(cluster, caller, NewRequest{Kind: kindName}))
			}
		}
	}
	return names, nil
}

func (s *Service) mayApproveOn(cluster store.Cluster, caller auth.Caller, asked NewRequest) []string {
	return s.db.Config.Rules.MayApprove(factsOf(store.Request{
		Kind: asked.Kind, Action: cmp.Or(asked.Action, kind.ActionApply), Source: sourceOf(caller, nil),
		RequesterName: caller.Name, RequesterRights: caller.Memberships, RequesterTeam: targets.GrantedTeam(caller, cluster, asked.Kind, nil),
	}, cluster))
}

// applyRules applies the rules and the cluster's grants as they are now, and lets the teams that they name see the request.
func (tx *Tx) applyRules(ctx context.Context, request *store.Request, body plan.Plan) (rules.Verdict, error) {
	cluster, err := tx.GetCluster(ctx, request.ClusterID)
	if err != nil {
		return rules.Verdict{}, fmt.Errorf("reading the cluster: %w", err)
	}
	if denials, err := tx.grantDenials(ctx, cluster, *request); err != nil || len(denials) > 0 {
		return rules.Verdict{Denials: denials}, err
	}
	facts, err := tx.service.ruleFacts(ctx, tx.Queries, *request, cluster, body)
	if err != nil {
		return rules.Verdict{}, err
	}
	verdict := tx.Config.Rules.Judge(facts)
	if len(verdict.Denials) > 0 {
		return verdict, nil // Those who were asked before may see why it has stopped.
	}
	// One that already waits for a person goes on doing so, however the rules have been eased.
	// The request of a stage was asked about with its preview.
	undoesAnother := slices.ContainsFunc(body.Findings, isManagedElsewhere) && (request.Preview || !isStaged(*request))
	if (awaitsApproval(*request) || undoesAnother) && len(verdict.Requirements) == 0 {
		askOnePerson(&verdict, *request)
	}
	request.ApproverTeams = []string{}
	for _, requirement := range verdict.Requirements {
		request.ApproverTeams = append(request.ApproverTeams, requirement.Teams...)
	}
	return tx.Config.Rules.WithExpressions(verdict), nil
}

// applyRulesAgain does so for the stored plan.
func (tx *Tx) applyRulesAgain(ctx context.Context, request *store.Request) (snapshot, error) {
	stored, err := readSnapshot(ctx, tx.Queries, *request)
	if err != nil {
		return stored, err
	}
	if stored.Plan.Verdict, err = tx.applyRules(ctx, request, stored.Plan.Body); err != nil {
		return stored, err
	}
	if err := tx.SaveVerdict(ctx, stored.PlanID, stored.Plan.Verdict); err != nil {
		return stored, fmt.Errorf("storing the rules' verdict: %w", err)
	}
	return stored, nil
}

// limitAutomatic asks for a person once enough of a request's plans have been approved without one.
func (tx *Tx) limitAutomatic(ctx context.Context, request store.Request, verdict *rules.Verdict) error {
	if len(verdict.Automatic) == 0 || len(verdict.Requirements) > 0 {
		return nil
	}
	earlier, err := tx.CountEvents(ctx, request.ID, "request.approved", auth.System.ID)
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

// grantDenials say why a team may no longer have what it asked for on another's cluster.
func (tx *Tx) grantDenials(ctx context.Context, cluster store.Cluster, request store.Request) ([]plan.Finding, error) {
	team := request.RequesterTeam
	if team == cluster.Team {
		return nil, nil
	}
	enablement, err := tx.GetEnablement(ctx, request.EnablementID)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the enablement: %w", err)
	case !targets.IsGranted(cluster, team, request.Kind, request.Spec):
		return []plan.Finding{
			plan.Blocker("grant_withdrawn", cluster.Name, "The cluster no longer grants this to the team %s.", team).WithRemedy("Ask the team %s, or an admin.", cluster.Team),
		}, nil
	case enablement.State.HoldsResources() && enablement.Holder != team:
		return []plan.Finding{
			plan.Blocker("name_in_use", request.Name, "The enablement %s is now another team's.", request.Name).WithRemedy("Make a request with another name."),
		}, nil
	case enablement.State.HoldsResources() && !targets.IsGranted(cluster, team, request.Kind, enablement.Spec):
		// The cluster's team may have widened it, or narrowed the grant.
		return []plan.Finding{
			plan.Blocker("grant_withdrawn", cluster.Name, "The enablement %s reaches namespaces that the cluster does not grant to the team %s.", request.Name, team).
				WithRemedy("Ask the team %s to change or remove it.", cluster.Team),
		}, nil
	}
	return nil, nil
}
