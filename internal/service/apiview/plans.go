package apiview

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/service/request"
)

func planView(view request.View) *api.Plan {
	body, effects := view.Plan.Body, view.Plan.Body.Effects()
	shown := &api.Plan{
		Digest: body.Digest, Risk: api.Risk(effects.Risk()), Effects: effectsView(effects),
		Findings: Each(body.Findings, findingView), Access: Each(body.Access, accessView), CreatedAt: view.Plan.CreatedAt,
		Steps: stepsInProgress(body.Steps, view.Steps),
	}
	if body.Rollback != nil {
		shown.WayBack = stepsInProgress(body.Rollback.Steps, view.RollbackSteps)
	}
	return shown
}

func stepsInProgress(steps []plan.Step, progress map[plan.Key]plan.StepState) []api.Step {
	return Each(steps, func(planned plan.Step) api.Step {
		step, stored := stepView(planned), progress[planned.ID]
		if planned.Action != plan.ActionNone {
			step.Status, step.StatusDetail = new(api.StepStatus(cmp.Or(stored.Status, plan.StepPending))), lo.EmptyableToPtr(stored.Detail)
		}
		if report := drain.ReportIn(stored.Progress); report != nil {
			step.Drain = &api.Drain{
				PodsMoved: report.PodsMoved, PodsLeft: report.PodsLeft, Nodes: Each(report.Nodes, nodeView), ReturnedTo: Each(report.ReturnedTo, nodeView),
			}
		}
		return step
	})
}

func nodeView(node drain.NodeReport) api.DrainedNode {
	return api.DrainedNode{Name: node.Name, State: api.NodeState(node.State), PodsLeft: node.PodsLeft}
}

func stepView(step plan.Step) api.Step {
	return api.Step{
		ID: string(step.ID), Type: step.ID.Type(), Name: step.ID.Name(), Purpose: step.Purpose, Action: api.StepAction(step.Action),
		Ownership: api.Ownership(step.Ownership), Note: lo.EmptyableToPtr(step.Note), DependsOn: Strings(step.DependsOn), Effects: effectsView(step.Effects),
		Changes: Each(step.Changes, func(change plan.Change) api.Change {
			shown := api.Change{Field: change.Field, Before: change.Before, After: change.After}
			if resource.IsFreeForm(step.ID, change) {
				shown.FreeForm = new(true)
			}
			return shown
		}),
	}
}

func effectsView(effects plan.Effects) []api.Effect {
	return Each(effects, func(effect plan.Effect) api.Effect { return api.Effect(effect) })
}

func findingView(finding plan.Finding) api.Finding {
	return api.Finding{
		Code: finding.Code, Severity: api.Severity(finding.Severity), Object: lo.EmptyableToPtr(finding.Object), Message: finding.Message, Remedy: lo.EmptyableToPtr(finding.Remedy),
		Detail: lo.EmptyableToPtr(finding.Detail),
	}
}

func accessView(access plan.RoleAccess) api.RoleAccess {
	return api.RoleAccess{
		Role: access.Role, TrustGained: Strings(access.TrustGained), TrustLost: Strings(access.TrustLost),
		Gained: Each(access.Gained, grantView), Lost: Each(access.Lost, grantView), Held: Each(access.Held, grantView),
		BoundaryBefore: lo.EmptyableToPtr(access.BoundaryBefore), BoundaryAfter: lo.EmptyableToPtr(access.BoundaryAfter), PassedOrAdopted: &access.PassedOrAdopted,
		Detached: access.Detached, Requested: Each(access.Requested, func(policy plan.RequestedPolicy) api.RequestedPolicy {
			return api.RequestedPolicy{Name: policy.Name, Gained: Each(policy.Gained, grantView)}
		}),
	}
}

func grantView(grant policydoc.Grant) api.Grant {
	return api.Grant{Effect: grant.Effect, Actions: Strings(grant.Actions), Resources: Strings(grant.Resources), Conditions: Strings(grant.Conditions)}
}
