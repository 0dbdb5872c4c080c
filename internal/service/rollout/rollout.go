// Package rollout has the parents of requests: rollouts and upgrades. A parent holds no lease, and runs nothing itself.
// Waves order its clusters, and each cluster goes through its own stages of ordinary requests. A rollout is the case of one stage.
package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

const (
	rolloutNoun = "rollout"
	upgradeNoun = "upgrade"
)

// Service makes rollouts, and moves every parent on.
type Service struct {
	db       *state.DB
	targets  *targets.Service
	requests *request.Service
	events   Events
}

// Events convert parents for webhooks.
type Events struct {
	Rollout func(View) api.EventData
	// Upgrade gets a cluster where the upgrade is of only one.
	Upgrade func(UpgradeView, *targets.Cluster) api.EventData
}

// New needs the services below it.
func New(db *state.DB, targets *targets.Service, requests *request.Service, events Events) *Service {
	return &Service{db: db, targets: targets, requests: requests, events: events}
}

// Parent implements request.Parent.
type Parent struct{}

// MayStart lets a request start once its running parent has given it its turn. One that outlives its parent is a request like any other.
func (Parent) MayStart(ctx context.Context, tx *state.Tx, member store.Request) (request.Hold, error) {
	current, err := tx.GetRolloutState(ctx, member.ParentID)
	if err != nil {
		return request.Hold{}, fmt.Errorf("reading the request's parent: %w", err)
	}
	if current.IsFinished() || member.Turn == store.TurnGiven && current.IsMoving() {
		return request.Hold{}, nil
	}
	// The parent wakes it when its turn comes, so it need hardly look by itself.
	return request.Hold{Why: fmt.Sprintf("It waits for its turn in the %s %s.", store.ParentNoun(member.ParentID), member.ParentID), Until: tx.Now.Add(time.Hour)}, nil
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

// Snapshot is a whole parent at one moment. It shows nothing by itself, so one can serve many callers.
type Snapshot struct {
	row     store.Rollout
	members []Member
	tracks  []*track
	// verdicts and approvals are by the members' ids. Lists and events go without.
	verdicts  map[string]rules.Verdict
	approvals map[string][]store.Approval
	// An upgrade also has outlines, by its clusters' ids, and findings, by its members'.
	outlines map[string]store.Outline
	findings map[string][]plan.Finding
	// approvers are read while an upgrade may await any.
	approvers []auth.Caller
}

// Snapshot reads a rollout for ViewOf.
func (s *Service) Snapshot(ctx context.Context, id string) (Snapshot, error) {
	return s.snapshot(ctx, rolloutNoun, id, func(*store.Queries, *Snapshot) error { return nil })
}

// snapshot reads a parent of one sort with its approvals, and has more add to that.
func (s *Service) snapshot(ctx context.Context, noun, id string, more func(*store.Queries, *Snapshot) error) (snapshot Snapshot, err error) {
	if store.ParentNoun(id) != noun {
		return snapshot, problem.NoSuch(noun + " " + id)
	}
	err = s.db.ReadSnapshot(ctx, func(q *store.Queries) error {
		if snapshot, err = readParent(ctx, q, id, ""); err != nil {
			return err
		}
		verdicts, err := q.ListRolloutVerdicts(ctx, id)
		if err != nil {
			return fmt.Errorf("reading whose approval the %s's plans need: %w", noun, err)
		}
		approvals, err := q.ListRolloutApprovals(ctx, id)
		if err != nil {
			return fmt.Errorf("reading the %s's approvals: %w", noun, err)
		}
		snapshot.verdicts = lo.SliceToMap(verdicts, func(row store.ListRolloutVerdictsRow) (string, rules.Verdict) { return row.ID, row.Verdict })
		snapshot.approvals = lo.GroupByMap(approvals, func(row store.ListRolloutApprovalsRow) (string, store.Approval) { return row.ID, row.Approval })
		return more(q, &snapshot)
	})
	return snapshot, err
}

func (s Snapshot) tally(m Member) request.Tally {
	return request.NewTally(m.request(), s.verdicts[m.ID], s.approvals[m.ID], s.approvers)
}

// ViewOf is Get from a snapshot.
func (s *Service) ViewOf(ctx context.Context, caller auth.Caller, snapshot Snapshot) (View, error) {
	return s.authorize(ctx, caller, snapshot, "read")
}

func (s *Service) authorize(ctx context.Context, caller auth.Caller, snapshot Snapshot, verb string) (View, error) {
	view := s.view(caller, snapshot)
	if len(view.Members) == 0 {
		return View{}, s.denyAnothers(ctx, caller, verb, view.ID)
	}
	return view, nil
}

func (s *Service) denyAnothers(ctx context.Context, caller auth.Caller, verb, id string) error {
	object := state.Object{Name: store.ParentNoun(id) + " " + id}
	return s.db.Deny(ctx, caller, verb, object, "it is another team's", problem.NoSuch(object.Name))
}

// Revision changes whenever a parent or one of its requests does. It tells nothing else, and so takes no caller.
func (s *Service) Revision(ctx context.Context, id string) (string, error) {
	revision, err := s.db.Queries.GetRolloutRevision(ctx, id)
	if err != nil {
		return "", state.LookupError(store.ParentNoun(id)+" "+id, err)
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
			snapshot, err := readMembers(ctx, s.db.Queries, row, "")
			if err != nil {
				return nil, err
			}
			views = append(views, s.view(caller, snapshot))
		}
		return views, nil
	})
}

func readParent(ctx context.Context, q *store.Queries, id, clusterID string) (Snapshot, error) {
	row, err := q.GetRollout(ctx, id)
	if err != nil {
		return Snapshot{}, state.LookupError(store.ParentNoun(id)+" "+id, err)
	}
	return readMembers(ctx, q, row, clusterID)
}

// readMembers reads a parent's members and tracks: all, or those of one cluster.
func readMembers(ctx context.Context, q *store.Queries, row store.Rollout, clusterID string) (Snapshot, error) {
	rows, err := q.ListRolloutMembers(ctx, row.ID, clusterID)
	if err != nil {
		return Snapshot{}, fmt.Errorf("listing the requests of %s: %w", row.ID, err)
	}
	tracks, err := q.ListTracks(ctx, row.ID, clusterID)
	if err != nil {
		return Snapshot{}, fmt.Errorf("listing the stages of %s: %w", row.ID, err)
	}
	members := lo.Map(rows, func(row store.ListRolloutMembersRow, _ int) Member { return Member(row) })
	return Snapshot{row: row, members: members, tracks: tracksOf(tracks, members)}, nil
}
