package workflow

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/webhook/notify"
	"github.com/fitout-eks/fitout/internal/store"
)

// announce queues an event about a request for each webhook that wants it. from is empty unless it tells of a move.
func (t *txn) announce(ctx context.Context, eventType string, request store.Request, from store.State) error {
	if request.Preview {
		return nil
	}
	concerned := audience{teams: append([]string{request.Team, request.RequesterTeam}, request.ApproverTeams...), clusterIDs: []string{request.ClusterID}}
	return t.publish(ctx, api.EventType(eventType), concerned, func(data *api.EventData) error {
		view, err := viewRequest(ctx, t.Queries, request)
		data.Cluster, data.Request = EventCluster(view.Cluster), t.service.eventRequest(view, from)
		return err
	})
}

// audience is what a webhook's filters are held against.
type audience struct{ teams, clusterIDs []string }

// publish calls describe only if some webhook wants the event.
func (t *txn) publish(ctx context.Context, eventType api.EventType, concerned audience, describe func(*api.EventData) error) error {
	subscribers, err := t.ListSubscribers(ctx, string(eventType), concerned.teams, concerned.clusterIDs)
	if err != nil {
		return fmt.Errorf("listing the webhooks for %s: %w", eventType, err)
	} else if len(subscribers) == 0 {
		return nil
	}
	event := t.newEvent(eventType)
	if err := describe(&event.Data); err != nil {
		return err
	}
	var requestID string
	if event.Data.Request != nil {
		requestID = event.Data.Request.ID
	}
	for _, webhook := range subscribers {
		if webhook.Format.Tells(event) {
			if _, err := t.queueDelivery(ctx, webhook.ID, requestID, event); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *txn) newEvent(eventType api.EventType) notify.Event {
	return notify.Event{ID: newID("evt"), Type: eventType, Timestamp: time.Now().UTC(), Data: api.EventData{Actor: api.Principal{ID: t.actor.ID, Name: t.actor.Name}}}
}

// EventCluster is a cluster as those outside are told of it.
func EventCluster(cluster store.Cluster) *api.EventCluster {
	return &api.EventCluster{
		ID: cluster.ID, Name: cluster.Name, ARN: cluster.ARN, AccountID: cluster.AccountID, Region: cluster.Region, Environment: cluster.Environment, Team: cluster.Team,
	}
}

func (s *Service) eventRequest(view RequestView, from store.State) *api.EventRequest {
	request := &api.EventRequest{
		ID: view.ID, URL: s.RequestURL(view.ID), EnablementID: view.EnablementID, Kind: api.Kind(view.Kind), Name: view.Name, Action: api.RequestAction(view.Action),
		Reason: lo.EmptyableToPtr(view.Reason), State: api.RequestState(view.State), PreviousState: lo.EmptyableToPtr(api.RequestState(from)), StateDetail: lo.EmptyableToPtr(view.StateDetail),
		Requester: api.Principal{ID: view.RequesterID, Name: view.RequesterName}, RequesterTeam: view.RequesterTeam, ExpiresAt: view.ExpiresAt,
		RolloutID: lo.EmptyableToPtr(view.RolloutID), Source: SourceView(view.Source),
	}
	if view.PersonID != "" {
		request.OnBehalfOf = &api.Principal{ID: view.PersonID, Name: view.PersonName}
	}
	if view.Plan != nil {
		request.Plan = eventPlan(view)
	}
	return request
}

// SourceView is a source as the API and the events have it.
func SourceView(source auth.Source) api.Source {
	return api.Source{
		Type: api.SourceType(source.Type), Name: lo.EmptyableToPtr(source.Name), Repository: lo.EmptyableToPtr(source.Repository), Commit: lo.EmptyableToPtr(source.Commit),
		Ref: lo.EmptyableToPtr(source.Ref), RunURL: lo.EmptyableToPtr(source.RunURL), TriggeredBy: lo.EmptyableToPtr(source.TriggeredBy), Verified: !source.Claimed,
	}
}

func eventPlan(view RequestView) *api.EventPlan {
	body := view.Plan.Body
	summary := &api.EventPlan{Digest: view.Plan.Digest, Risk: api.Risk(body.Effects().Risk()), Changes: len(body.Changes()), Requirements: []api.Requirement{}}
	for _, finding := range body.Findings {
		if finding.Severity == plan.SeverityWarning {
			summary.Warnings++
		}
	}
	for _, standing := range view.Standings() {
		summary.Requirements = append(summary.Requirements, api.Requirement{
			Rule: lo.EmptyableToPtr(standing.Rule), Approvals: standing.Approvals, Teams: standing.Teams, ApprovedBy: append([]string{}, standing.Given...), Met: standing.IsMet(),
		})
	}
	if len(summary.Requirements) == 0 {
		summary.ApprovedByRules = view.Plan.Verdict.Automatic
	}
	return summary
}
