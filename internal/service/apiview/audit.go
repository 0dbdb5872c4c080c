package apiview

import (
	"cmp"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/history"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// AuditEvent is an event as the API and the exports have it. audit.Stored undoes it.
func AuditEvent(event audit.Event) api.AuditEvent {
	return api.AuditEvent{
		ID: event.ID, Time: event.Time, Type: event.Type, Actor: api.Principal{ID: event.ActorID, Name: event.ActorName}, TokenID: lo.EmptyableToPtr(event.TokenID),
		Team: lo.EmptyableToPtr(event.Team), ClusterID: lo.EmptyableToPtr(event.ClusterID), RequestID: lo.EmptyableToPtr(event.RequestID), Details: event.Details,
		ClusterName: lo.EmptyableToPtr(event.ClusterName),
		Chain:       event.Chain, Sequence: event.Sequence, HashVersion: int(event.HashVersion), PreviousHash: event.PreviousHash, Hash: event.Hash,
	}
}

// AuditHeads are what an auditor keeps, to verify the history against later.
func AuditHeads(heads history.Heads) api.AuditHeads {
	return api.AuditHeads{Time: heads.Time, Heads: Each(heads.Chains, func(head audit.Head) api.ChainHead {
		return api.ChainHead{Chain: head.Chain, Sequence: head.Sequence, Hash: head.Hash}
	})}
}

// Evidence is the document that an auditor gets, from the API or from the pages.
func Evidence(evidence request.Evidence) api.Evidence {
	shown := api.Evidence{
		ExportedAt: time.Now().UTC(), Request: Request(evidence.View), Cluster: *eventCluster(evidence.Cluster),
		Plans: Each(evidence.Plans, planEvidence), Writes: []api.WriteEvidence{}, Events: Each(evidence.Events, AuditEvent),
		EventsPruned: len(evidence.Events) == 0 || evidence.Events[0].Type != "request.created",
	}
	for _, event := range evidence.Events {
		if details := event.Details; event.Type == "resource.write" || event.Type == "resource.write_found" {
			shown.Writes = append(shown.Writes, api.WriteEvidence{
				Time: event.Time, EventID: event.ID, Resource: details["resource"], Operation: details["operation"], Target: lo.EmptyableToPtr(details["target"]),
				Outcome: details["outcome"], Error: lo.EmptyableToPtr(details["error"]),
				CallID: lo.EmptyableToPtr(cmp.Or(details["aws_request_id"], details["kubernetes_audit_id"])),
			})
		}
	}
	return shown
}

func planEvidence(view request.View) api.PlanEvidence {
	return api.PlanEvidence{Plan: *planView(view), Rules: ruleEvidence(view.Plan.Verdict), Approvals: Each(view.Approvals, approvalEvidence)}
}

func ruleEvidence(verdict rules.Verdict) []api.RuleEvidence {
	applied := Each(verdict.Requirements, func(requirement rules.Requirement) api.RuleEvidence {
		return api.RuleEvidence{Name: lo.EmptyableToPtr(requirement.Rule), When: lo.EmptyableToPtr(verdict.Expressions[requirement.Rule]), Approvals: requirement.Approvals, Teams: requirement.Teams}
	})
	for _, name := range verdict.Automatic {
		applied = append(applied, api.RuleEvidence{Name: &name, When: lo.EmptyableToPtr(verdict.Expressions[name]), Teams: []string{}})
	}
	return applied
}

func approvalEvidence(approval request.Approval) api.ApprovalEvidence {
	return api.ApprovalEvidence{
		Approver: api.Principal{ID: approval.ApproverID, Name: approval.ApproverName}, TokenID: approval.TokenID, Comment: lo.EmptyableToPtr(approval.Comment), CreatedAt: approval.CreatedAt,
		Teams: Each(approval.Rights, membershipView),
	}
}
