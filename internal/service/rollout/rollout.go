// Package rollout makes one change on many clusters: a request for each, started in waves. A rollout holds no lease, and runs nothing itself.
package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// Service makes rollouts, and moves them on.
type Service struct {
	db        *state.DB
	targets   *targets.Service
	requests  *request.Service
	eventData func(View) api.EventData
}

// New takes the conversion of a rollout for webhooks.
func New(db *state.DB, targets *targets.Service, requests *request.Service, eventData func(View) api.EventData) *Service {
	return &Service{db: db, targets: targets, requests: requests, eventData: eventData}
}

// Parent implements request.Parent.
type Parent struct{}

// MayStart lets a request start once its running rollout has given it its turn. One that outlives its rollout is a request like any other.
func (Parent) MayStart(ctx context.Context, tx *state.Tx, member store.Request) (request.Hold, error) {
	current, err := tx.GetRolloutState(ctx, member.ParentID)
	if err != nil {
		return request.Hold{}, fmt.Errorf("reading the request's rollout: %w", err)
	}
	if !slices.Contains(unfinishedRollouts, current) || member.Turn == store.TurnGiven && current == store.RolloutRunning {
		return request.Hold{}, nil
	}
	// The rollout wakes it when its turn comes, so it need hardly look by itself.
	return request.Hold{Why: "It waits for its turn in the rollout " + member.ParentID + ".", Until: tx.Now.Add(time.Hour)}, nil
}

// Get reads a rollout by its id.
func (s *Service) Get(ctx context.Context, caller auth.Caller, id string) (View, error) {
	return s.open(ctx, caller, id, "read")
}

func (s *Service) open(ctx context.Context, caller auth.Caller, id, verb string) (View, error) {
	snapshot, err := s.Snapshot(ctx, id)
	if err != nil {
		return View{}, err
	}
	return s.authorize(ctx, caller, snapshot, verb)
}

// Snapshot is a whole rollout at one moment. It shows nothing by itself, so one can serve many callers.
type Snapshot struct {
	row     store.Rollout
	members []Member
	// verdicts and approvals are by the members' ids. Lists and events go without.
	verdicts  map[string]rules.Verdict
	approvals map[string][]store.Approval
}

// Snapshot reads a rollout for ViewOf.
func (s *Service) Snapshot(ctx context.Context, id string) (Snapshot, error) {
	row, err := s.db.Queries.GetRollout(ctx, id)
	if err != nil {
		return Snapshot{}, state.LookupError("rollout "+id, err)
	}
	snapshot := Snapshot{row: row}
	if snapshot.members, err = listMembers(ctx, s.db.Queries, id); err != nil {
		return snapshot, err
	}
	verdicts, err := s.db.Queries.ListRolloutVerdicts(ctx, id)
	if err != nil {
		return snapshot, fmt.Errorf("reading whose approval the rollout's plans need: %w", err)
	}
	approvals, err := s.db.Queries.ListRolloutApprovals(ctx, id)
	if err != nil {
		return snapshot, fmt.Errorf("reading the rollout's approvals: %w", err)
	}
	snapshot.verdicts = lo.SliceToMap(verdicts, func(row store.ListRolloutVerdictsRow) (string, rules.Verdict) { return row.ID, row.Verdict })
	snapshot.approvals = lo.GroupByMap(approvals, func(row store.ListRolloutApprovalsRow) (string, store.Approval) { return row.ID, row.Approval })
	return snapshot, nil
}

// ViewOf is Get from a snapshot.
func (s *Service) ViewOf(ctx context.Context, caller auth.Caller, snapshot Snapshot) (View, error) {
	return s.authorize(ctx, caller, snapshot, "read")
}

func (s *Service) authorize(ctx context.Context, caller auth.Caller, snapshot Snapshot, verb string) (View, error) {
	view := s.view(caller, snapshot)
	if len(view.Members) == 0 {
		object := state.Object{Name: "rollout " + view.ID}
		return View{}, s.db.Deny(ctx, caller, verb, object, "it is another team's", problem.NoSuch(object.Name))
	}
	return view, nil
}

// Revision changes whenever a rollout or one of its requests does. It tells nothing else, and so takes no caller.
func (s *Service) Revision(ctx context.Context, id string) (string, error) {
	revision, err := s.db.Queries.GetRolloutRevision(ctx, id)
	if err != nil {
		return "", state.LookupError("rollout "+id, err)
	}
	return revision, nil
}

// Filter narrows List. An empty field passes everything.
type Filter struct{ State, Kind string }

// List gives the newest first.
func (s *Service) List(ctx context.Context, caller auth.Caller, filter Filter, paging state.Paging) (state.Page[View], error) {
	return state.ListPage(paging, filter, func(view View) int64 { return view.Seq }, func(after int64, limit int32) (views []View, _ error) {
		rows, err := s.db.Queries.ListRollouts(ctx, store.ListRolloutsParams{
			After: after, RowLimit: limit, Teams: state.VisibleTeams(caller), State: filter.State, Kind: filter.Kind,
		})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			members, err := listMembers(ctx, s.db.Queries, row.ID)
			if err != nil {
				return nil, err
			}
			views = append(views, s.view(caller, Snapshot{row: row, members: members}))
		}
		return views, nil
	})
}

func listMembers(ctx context.Context, q *store.Queries, rolloutID string) ([]Member, error) {
	rows, err := q.ListRolloutMembers(ctx, rolloutID)
	if err != nil {
		return nil, fmt.Errorf("listing the rollout's requests: %w", err)
	}
	return lo.Map(rows, func(row store.ListRolloutMembersRow, _ int) Member { return Member(row) }), nil
}
