// Package request is the life cycle of a request: submitting, approving, change windows, and the leases under which workers plan and run it.
package request

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/identity"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// Service is what people and pipelines do with requests.
type Service struct {
	db        *state.DB
	targets   *targets.Service
	identity  *identity.Service
	parent    Parent
	eventData func(view View, from store.State) api.EventData
}

// New takes the conversion of a request for webhooks. Its from is empty unless the event tells of a move.
func New(db *state.DB, targets *targets.Service, identity *identity.Service, parent Parent, eventData func(View, store.State) api.EventData) *Service {
	return &Service{db: db, targets: targets, identity: identity, parent: parent, eventData: eventData}
}

// Tx adds the changes of requests to a transaction. Each needs the lock of the request's cluster.
type Tx struct {
	*state.Tx
	service *Service
}

// In is for a service that changes requests within a transaction of its own.
func (s *Service) In(tx *state.Tx) *Tx { return &Tx{Tx: tx, service: s} }

func (s *Service) update(ctx context.Context, actor auth.Caller, work func(*Tx) error) error {
	return s.db.Update(ctx, actor, func(tx *state.Tx) error { return work(s.In(tx)) })
}

// edit gives work the request as it is once its cluster is locked. That one lock orders every change
// to a cluster's requests, so no two of them can deadlock or miss each other.
func (s *Service) edit(ctx context.Context, actor auth.Caller, id string, work func(*Tx, *store.Request) error) error {
	return s.update(ctx, actor, func(tx *Tx) error {
		if err := tx.lockClusterOf(ctx, id); err != nil {
			return err
		}
		request, err := tx.GetRequest(ctx, id)
		if err != nil {
			return fmt.Errorf("reading the request: %w", err)
		}
		return work(tx, &request)
	})
}

// editAndView is edit that answers with the request as the work has left it.
func (s *Service) editAndView(ctx context.Context, caller auth.Caller, id string, work func(*Tx, *store.Request) error) (View, error) {
	var after snapshot
	err := s.edit(ctx, caller, id, func(tx *Tx, request *store.Request) (err error) {
		if err := work(tx, request); err != nil {
			return err
		}
		after, err = readSnapshot(ctx, tx.Queries, *request)
		return err
	})
	return s.view(caller, after), err
}

func (tx *Tx) lockClusterOf(ctx context.Context, requestID string) (err error) {
	if tx.Now, err = tx.LockClusterOfRequest(ctx, requestID); err != nil {
		return fmt.Errorf("locking the request's cluster: %w", err)
	}
	return nil
}

// publish queues an event about a request for each webhook that wants it.
func (tx *Tx) publish(ctx context.Context, eventType string, request store.Request, from store.State) error {
	if request.Preview {
		return nil
	}
	audience := state.Audience{Teams: append([]string{request.Team, request.RequesterTeam}, request.ApproverTeams...), ClusterIDs: []string{request.ClusterID}}
	return tx.Publish(ctx, api.EventType(eventType), audience, func() (api.EventData, error) {
		current, err := readSnapshot(ctx, tx.Queries, request)
		return tx.service.eventData(tx.service.wholeView(current), from), err
	})
}
