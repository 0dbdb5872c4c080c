package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/request"
)

// Request has a plan and approvals unless the view is from a list.
func Request(view request.View) api.Request {
	shown := api.Request{
		ID: view.ID, URL: view.URL, ClusterID: view.ClusterID, ClusterName: view.ClusterName, EnablementID: view.EnablementID, Team: view.Team,
		Kind: api.Kind(view.Kind), Name: view.Name, Action: api.RequestAction(view.Action), Adopt: &view.Adopt, Preview: &view.Preview,
		Spec: lo.FromPtr(union[api.Spec](view.Spec)), Outputs: union[api.Outputs](view.Outputs), Withheld: view.Withheld, Reason: lo.EmptyableToPtr(view.Reason),
		Requester: api.Principal{ID: view.RequesterID, Name: view.RequesterName}, RequesterTeam: &view.RequesterTeam,
		OnBehalfOf: principalIfAny(view.PersonID, view.PersonName), Source: source(view.Source),
		State: api.RequestState(view.State), StateDetail: lo.EmptyableToPtr(view.StateDetail), WindowOverridden: &view.WindowOverridden,
		SupersededBy: lo.EmptyableToPtr(view.SuccessorID), ExpiresAt: view.ExpiresAt, CreatedAt: view.CreatedAt, UpdatedAt: view.UpdatedAt,
	}
	shown.RolloutID, shown.UpgradeID = parentIDs(view.ParentID)
	if view.Plan == nil {
		return shown
	}
	shown.Plan = planView(view)
	shown.Requirements, shown.ApprovedByRules = requirements(view)
	shown.Approvals = Each(view.Approvals, func(approval request.Approval) api.Approval {
		return api.Approval{
			Approver:   api.Principal{ID: approval.ApproverID, Name: approval.ApproverName},
			PlanDigest: view.Plan.Digest, Comment: lo.EmptyableToPtr(approval.Comment), CreatedAt: approval.CreatedAt,
		}
	})
	return shown
}

// requirements gives the rules that have approved the plan by themselves, if none asks for a person.
func requirements(view request.View) (_ []api.Requirement, approvedByRules []string) {
	if len(view.Requirements) == 0 {
		approvedByRules = view.Plan.Verdict.Automatic
	}
	return Each(view.Requirements, requirementView), approvedByRules
}

func requirementView(r request.Requirement) api.Requirement {
	return api.Requirement{
		Rule: lo.EmptyableToPtr(r.Rule), Approvals: r.Approvals, Teams: r.Teams, ApprovedBy: Strings(r.Given), Met: r.IsMet(), Candidates: r.Candidates,
	}
}

func source(from auth.Source) api.Source {
	return api.Source{
		Type: api.SourceType(from.Type), Name: lo.EmptyableToPtr(from.Name), Repository: lo.EmptyableToPtr(from.Repository), Commit: lo.EmptyableToPtr(from.Commit),
		Ref: lo.EmptyableToPtr(from.Ref), RunURL: lo.EmptyableToPtr(from.RunURL), TriggeredBy: lo.EmptyableToPtr(from.TriggeredBy), Verified: !from.Claimed,
	}
}

func principalIfAny(id, name string) *api.Principal {
	if id == "" {
		return nil
	}
	return &api.Principal{ID: id, Name: name}
}

// Batch also lists the requests that were open already.
func Batch(results []request.Submitted) api.Batch {
	batch := api.Batch{Items: []api.Request{}, Joined: []string{}}
	for _, result := range results {
		batch.Items = append(batch.Items, Request(result.View))
		if result.Joined {
			batch.Joined = append(batch.Joined, result.ID)
		}
	}
	return batch
}

// Runs is the admins' switch.
func Runs(pause request.RunsPause) api.Runs {
	if pause.PausedAt == nil {
		return api.Runs{}
	}
	return api.Runs{Paused: true, PausedAt: pause.PausedAt, PausedBy: &pause.PausedBy, Reason: &pause.PauseReason}
}
