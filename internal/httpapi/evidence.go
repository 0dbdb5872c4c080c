package httpapi

import (
	"cmp"
	"context"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) GetEvidence(ctx context.Context, call GetEvidenceRequestObject) (GetEvidenceResponseObject, error) {
	evidence, err := s.service.GetEvidence(ctx, callerOf(ctx), call.ID)
	return GetEvidence200JSONResponse(EvidenceView(s.service, evidence)), err
}

// EvidenceView is the document that an auditor gets, from the API or from the UI.
func EvidenceView(service *workflow.Service, evidence workflow.Evidence) api.Evidence {
	shown := api.Evidence{
		ExportedAt: time.Now().UTC(), Request: (&server{service: service}).requestView(evidence.RequestView), Cluster: *workflow.EventCluster(evidence.Cluster),
		Plans: each(evidence.Plans, planEvidence), Writes: []api.WriteEvidence{}, Events: each(evidence.Events, audit.Published),
		EventsPruned: len(evidence.Events) == 0 || evidence.Events[0].Type != "request.created",
	}
	for _, event := range evidence.Events {
		if details := event.Details; event.Type == "resource.write" || event.Type == "resource.write_found" {
			shown.Writes = append(shown.Writes, api.WriteEvidence{
				Time: event.Time, EventID: event.ID, Resource: details["resource"], Operation: details["operation"], Target: lo.EmptyableToPtr(details["target"]),
				Outcome: details["outcome"], CallID: lo.EmptyableToPtr(cmp.Or(details["aws_request_id"], details["kubernetes_audit_id"])), Error: lo.EmptyableToPtr(details["error"]),
			})
		}
	}
	return shown
}

func planEvidence(view workflow.RequestView) api.PlanEvidence {
	return api.PlanEvidence{Plan: *planView(view), Rules: ruleEvidence(view.Plan.Verdict), Approvals: each(view.Approvals, approvalEvidence)}
}

func ruleEvidence(verdict rules.Verdict) []api.RuleEvidence {
	applied := each(verdict.Requirements, func(requirement rules.Requirement) api.RuleEvidence {
		return api.RuleEvidence{Name: lo.EmptyableToPtr(requirement.Rule), When: lo.EmptyableToPtr(verdict.Expressions[requirement.Rule]), Approvals: requirement.Approvals, Teams: requirement.Teams}
	})
	for _, name := range verdict.Automatic {
		applied = append(applied, api.RuleEvidence{Name: &name, When: lo.EmptyableToPtr(verdict.Expressions[name]), Teams: []string{}})
	}
	return applied
}

func approvalEvidence(approval store.Approval) api.ApprovalEvidence {
	return api.ApprovalEvidence{
		Approver: api.Principal{ID: approval.ApproverID, Name: approval.ApproverName}, TokenID: approval.TokenID, Comment: lo.EmptyableToPtr(approval.Comment), CreatedAt: approval.CreatedAt,
		Teams: each(approval.Rights, membershipView),
	}
}
