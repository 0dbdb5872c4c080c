package request

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// A parent, such as a rollout, makes ordinary requests, and starts them in an order of its own. This file and stages.go are all that a request knows of one.

// Parent answers the one question that a request asks.
type Parent interface {
	// MayStart returns the zero Hold if an approved request may start now. Otherwise the parent queues it again when its turn comes.
	MayStart(ctx context.Context, tx *state.Tx, request store.Request) (Hold, error)
}

// Child is a request that a parent makes, for a team that its caller may request for.
type Child struct {
	NewRequest
	ParentID string
	Cluster  store.Cluster
	Team     string
	Source   auth.Source
	// Requester is in whose name it is made.
	Requester auth.Caller
	// The rest is for the request of a stage. With Staging.Ahead it is a preview, and otherwise its turn has come.
	Wave, Stage int32
	Staging     *store.Staging
	PreviewID   string
}

// CreateChild stores the request, and queues its planning.
func (tx *Tx) CreateChild(ctx context.Context, child Child) error {
	params := admission{
		NewRequest: child.NewRequest, requester: child.Requester, cluster: child.Cluster, team: child.Team, named: true, source: child.Source,
		child: child, turn: store.TurnAwaited,
	}
	if child.Staging != nil {
		params.preview = child.Staging.Ahead != nil
		params.turn = lo.Ternary(params.preview, store.TurnAwaited, store.TurnGiven)
	}
	_, err := tx.create(ctx, params, "")
	return err
}

func hasParent(request store.Request) bool { return request.ParentID != "" }

// awaitsTurn tells a request that has a parent, and whose run has not started.
func awaitsTurn(request store.Request) bool { return hasParent(request) && !request.Turn.IsTaken() }

// takeTurn notes that a request's run starts.
func takeTurn(request *store.Request) {
	if hasParent(*request) {
		request.Turn = store.TurnTaken
	}
}

func (tx *Tx) parentHold(ctx context.Context, request store.Request) (Hold, error) {
	if !awaitsTurn(request) {
		return Hold{}, nil
	}
	return tx.service.parent.MayStart(ctx, tx.Tx, request)
}

// queueFor says where a request's next job goes, and how long it may rightly wait there for a worker.
// A parent's many requests keep to a queue of their own, in which plans wait behind runs.
func queueFor(request store.Request) (options river.InsertOpts, backlog time.Duration) {
	switch {
	case request.Turn == store.TurnAwaited:
		return river.InsertOpts{Queue: store.ParentQueue, Priority: 2, MaxAttempts: 1}, time.Minute
	case hasParent(request):
		return river.InsertOpts{Queue: store.ParentQueue, MaxAttempts: 1}, leaseTime
	case request.State == store.Planning:
		return river.InsertOpts{Queue: store.PlanQueue, MaxAttempts: 1}, leaseTime
	}
	return river.InsertOpts{Queue: store.RunQueue, MaxAttempts: 1}, leaseTime
}

// storeOutline keeps as much of a new plan as its parent needs to group it with others.
func (tx *Tx) storeOutline(ctx context.Context, request store.Request, body plan.Plan) error {
	if !hasParent(request) {
		return nil
	}
	cluster, err := tx.GetCluster(ctx, request.ClusterID)
	if err == nil {
		err = tx.SaveOutline(ctx, request.PlanID, new(waves.OutlineOf(body, targets.Selectable(cluster))))
	}
	if err != nil {
		return fmt.Errorf("storing the plan's outline: %w", err)
	}
	return nil
}

// Tally is how far the approval of a parent's request has come. It is made without the plan's body, since a parent may have a thousand.
type Tally struct{ stored snapshot }

// Approvers are all who could approve anything.
func (s *Service) Approvers(ctx context.Context) ([]auth.Caller, error) {
	return s.identity.Approvers(ctx)
}

// NewTally needs the verdict only of a plan that awaits approval, and the approvers only to name candidates.
func NewTally(request store.Request, verdict rules.Verdict, approvals []store.Approval, approvers []auth.Caller) Tally {
	if request.State == store.Previewed {
		request.State = store.AwaitingApproval // As it does, through its parent.
	}
	return Tally{snapshot{Request: request, Plan: &store.Plan{Verdict: verdict}, Approvals: approvals, approvers: approvers}}
}

// Requirements are as for a View.
func (t Tally) Requirements() []Requirement { return t.stored.requirements() }

// IsApprovedBy tells whether a caller's own approval is among those that count.
func (t Tally) IsApprovedBy(caller auth.Caller) bool {
	return slices.ContainsFunc(t.stored.Approvals, func(approval store.Approval) bool { return approval.ApproverID == caller.ID })
}

// WhyNotApprove is as for a View.
func (t Tally) WhyNotApprove(caller auth.Caller) *problem.Error {
	return t.stored.whyNotApprove(caller)
}
