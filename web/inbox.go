package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/web/form"
)

var (
	// stuckStates go no further until the requester does something.
	stuckStates  = []store.State{store.Failed, store.Paused, store.Blocked}
	movingStates = []store.State{store.Applying, store.Aborting, store.Queued, store.AwaitingApproval, store.Planning}
	endStates    = []store.State{store.Succeeded, store.Aborted, store.Rejected, store.Cancelled, store.Superseded, store.Expired, store.Previewed}
)

const ownInEachState = 50

// inbox has a rollout or an upgrade as one row, in place of its requests.
type inbox struct {
	upgrades      []rollout.UpgradeView
	toApprove     []awaiting
	stuck, moving ownWork
	// unfinished are the enablements that a run has left half done, whatever has become of its request.
	unfinished []fleet.Enablement
	ended      []ended
}

// awaiting is a request that the caller could approve, or all such requests of one rollout.
type awaiting struct {
	requests []request.View
	// rollout is nil for a single request.
	rollout *rollout.View
}

type ownWork struct {
	requests []request.View
	rollouts []rollout.View
	upgrades []rollout.UpgradeView
}

func (w ownWork) size() int { return len(w.requests) + len(w.rollouts) + len(w.upgrades) }

func (s *server) showInbox(w http.ResponseWriter, r *http.Request) error {
	ctx, page := r.Context(), inbox{}
	requests, err := s.services.Requests.Inbox(ctx, callerOf(ctx))
	if err != nil {
		return err
	}
	unfinished, err := s.unfinishedRollouts(ctx)
	if err != nil {
		return err
	}
	for _, view := range slices.SortedFunc(maps.Values(unfinished), func(a, b *rollout.View) int { return cmp.Compare(b.Seq, a.Seq) }) {
		switch {
		case view.RequesterID != callerOf(ctx).ID:
		case view.State == store.RolloutHalted, view.State == store.RolloutPaused, len(inState(view.Members, stoppingStates...)) > 0:
			page.stuck.rollouts = append(page.stuck.rollouts, *view)
		default:
			page.moving.rollouts = append(page.moving.rollouts, *view)
		}
	}
	if page.unfinished, err = s.services.Fleet.ListUnfinished(ctx, callerOf(ctx)); err != nil {
		return err
	}
	if page.ended, err = s.readEnded(ctx); err != nil {
		return err
	}
	if page.upgrades, err = s.services.Upgrades.Inbox(ctx, callerOf(ctx)); err != nil {
		return err
	}
	upgrades, err := s.ownUpgrades(ctx)
	if err != nil {
		return err
	}
	page.stuck.upgrades, page.moving.upgrades = lo.FilterReject(upgrades, func(view rollout.UpgradeView, _ int) bool {
		return view.State == store.RolloutBlocked || view.State == store.RolloutHalted || view.State == store.RolloutPaused
	})
	page.toApprove = byRollout(lo.Reject(requests, func(view request.View, _ int) bool { return isOfAny(page.upgrades, view) }), unfinished)
	hasOwnRow := func(view request.View, _ int) bool {
		return unfinished[view.ParentID] == nil && !isOfAny(upgrades, view) && (view.ParentID == "" || !view.Preview)
	}
	if page.stuck.requests, err = s.ownRequests(ctx, stuckStates, hasOwnRow); err != nil {
		return err
	}
	if page.moving.requests, err = s.ownRequests(ctx, movingStates, hasOwnRow); err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "Inbox", inboxPage(page))
}

// unfinishedRollouts gives them by id. It reads the states in the order of a rollout's life, so that one which moves on meanwhile is not missed.
func (s *server) unfinishedRollouts(ctx context.Context) (map[string]*rollout.View, error) {
	unfinished := map[string]*rollout.View{}
	for _, each := range []store.RolloutState{store.RolloutPlanning, store.RolloutAwaitingApproval, store.RolloutRunning, store.RolloutPaused, store.RolloutHalted} {
		views, err := state.ListAll(ctx, callerOf(ctx), s.services.Rollouts.List, rollout.Filter{State: string(each)})
		if err != nil {
			return nil, err
		}
		for _, view := range views {
			unfinished[view.ID] = &view
		}
	}
	return unfinished, nil
}

func byRollout(requests []request.View, rollouts map[string]*rollout.View) (rows []awaiting) {
	for _, request := range requests {
		its := rollouts[request.ParentID]
		i := slices.IndexFunc(rows, func(row awaiting) bool { return its != nil && row.rollout == its })
		if i < 0 {
			i, rows = len(rows), append(rows, awaiting{rollout: its})
		}
		rows[i].requests = append(rows[i].requests, request)
	}
	return rows
}

// effects are those of all its plans.
func (a awaiting) effects() (all plan.Effects) {
	for _, request := range a.requests {
		all = all.With(request.Plan.Body.Effects()...)
	}
	return all
}

func (a awaiting) environments() (names []string) {
	for _, request := range a.requests {
		names = append(names, request.Cluster.Environment)
	}
	return sets.List(sets.New(names...))
}

func isOfAny(upgrades []rollout.UpgradeView, view request.View) bool {
	return slices.ContainsFunc(upgrades, func(upgrade rollout.UpgradeView) bool { return upgrade.ID == view.ParentID })
}

func (s *server) ownRequests(ctx context.Context, states []store.State, hasOwnRow func(request.View, int) bool) (own []request.View, _ error) {
	for _, each := range states {
		all, err := state.ListAll(ctx, callerOf(ctx), s.services.Requests.List, request.Filter{Requester: callerOf(ctx).Name, State: string(each)})
		if err != nil {
			return nil, err
		}
		single := lo.Filter(all, hasOwnRow)
		own = append(own, single[:min(len(single), ownInEachState)]...)
	}
	return own, nil
}

func (s *server) showRequests(w http.ResponseWriter, r *http.Request) error {
	filter := request.Filter{Cluster: r.Form.Get("cluster"), Kind: r.Form.Get("kind"), State: r.Form.Get("state"), Requester: r.Form.Get("requester")}
	page, err := s.services.Requests.List(r.Context(), callerOf(r.Context()), filter, state.Paging{Token: r.Form.Get("page_token")})
	if err != nil {
		return err
	}
	var older string
	if page.NextToken != "" {
		older = "/requests?" + url.Values{
			"cluster": {filter.Cluster}, "kind": {filter.Kind}, "state": {filter.State}, "requester": {filter.Requester}, "page_token": {page.NextToken},
		}.Encode()
	}
	return s.render(w, r, http.StatusOK, "Requests", requestsPage(filter, page.Items, older))
}

func stateChoices() []option {
	choices := []option{{label: "Any"}}
	for _, states := range [][]store.State{movingStates, stuckStates, endStates} {
		for _, state := range states {
			choices = append(choices, option{string(state), label(state)})
		}
	}
	return choices
}

func kindChoices() []option {
	choices := []option{{label: "Any"}}
	for _, kind := range form.Values("Kind") {
		choices = append(choices, option{kind, label(kindText(kind))})
	}
	return choices
}
