package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

// runsOnPage bounds the requests whose steps and drains a page draws at once.
const runsOnPage = 5

// upgradeReview is an upgrade as one person's page shows it.
type upgradeReview struct {
	rollout.UpgradeView
	// cluster is the one whose stages the page has.
	cluster rollout.UpgradeCluster
	// shown stands for the first plans that the page had, which it keeps for as long as it is open. current stands for the upgrade's.
	// That is empty while it has none to read, as when it runs.
	shown, current string
	// plans are by the ids of their requests. They are read only for the part of the page that has them.
	plans map[string]request.View
	// replanned says that one of them was no longer the upgrade's by then.
	replanned bool
	runs      []request.View
	// refusal and typed are those of a form that was refused.
	refusal, typed string
}

// reviewUpgrade takes the fields by which a page, in its address, a form or its stream, says what it shows.
func reviewUpgrade(view rollout.UpgradeView, fields url.Values) upgradeReview {
	v := upgradeReview{UpgradeView: view}
	if v.isProposed() || len(v.requestsIn(store.AwaitingApproval)) > 0 {
		v.current = digestOf(view.Digest)
	}
	v.shown = cmp.Or(fields.Get("shown"), v.current)
	chosen, found := lo.Find(view.Clusters, func(cluster rollout.UpgradeCluster) bool { return cluster.ID == fields.Get("cluster") })
	if v.cluster = chosen; !found {
		v.cluster = v.mostPressingCluster()
	}
	return v
}

// isProposed tells an upgrade that has been planned, and has not started.
func (v upgradeReview) isProposed() bool {
	return slices.Contains([]store.RolloutState{store.RolloutAwaitingApproval, store.RolloutBlocked, store.RolloutPreviewed}, v.State)
}

// isOutdated tells that the upgrade has other plans to read than the page.
func (v upgradeReview) isOutdated() bool {
	return v.replanned || v.current != "" && v.shown != v.current
}

func (v upgradeReview) requestsIn(states ...store.State) (found []rollout.StageRequest) {
	for _, stage := range v.Stages {
		found = append(found, lo.Filter(stage.Requests, func(each rollout.StageRequest, _ int) bool { return slices.Contains(states, each.State) })...)
	}
	return found
}

// toRead are the requests whose plans the page has: one cluster's before the start, and later those that await approval.
func (v upgradeReview) toRead() []rollout.StageRequest {
	if !v.isProposed() {
		return v.requestsIn(store.AwaitingApproval)
	}
	return lo.FlatMap(v.stagesOn(v.cluster.ID), func(stage rollout.StageView, _ int) []rollout.StageRequest { return stage.Requests })
}

func (s *server) readStagePlans(ctx context.Context, v *upgradeReview) error {
	v.plans = map[string]request.View{}
	for _, member := range v.toRead() {
		if member.PlanDigest == "" || v.isOutdated() {
			continue
		}
		view, err := s.services.Requests.Get(ctx, callerOf(ctx), member.ID)
		if err != nil {
			return err
		}
		v.plans[member.ID], v.replanned = view, view.Plan == nil || view.Plan.Digest != member.PlanDigest
	}
	return nil
}

// readRuns gives the page the requests that run or have stopped, with their steps.
func (s *server) readRuns(ctx context.Context, v *upgradeReview) error {
	for _, member := range lo.Slice(v.requestsIn(store.Applying, store.Aborting, store.Paused, store.Failed), 0, runsOnPage) {
		view, err := s.services.Requests.Get(ctx, callerOf(ctx), member.ID)
		if err != nil {
			return err
		} else if view.Plan != nil {
			v.runs = append(v.runs, view)
		}
	}
	return nil
}

func (s *server) readUpgradePage(ctx context.Context, id string, fields url.Values) (upgradeReview, error) {
	view, err := s.services.Upgrades.Get(ctx, callerOf(ctx), id)
	if err != nil {
		return upgradeReview{}, err
	}
	v := reviewUpgrade(view, fields)
	if err = s.readStagePlans(ctx, &v); err == nil {
		err = s.readRuns(ctx, &v)
	}
	return v, err
}

func (s *server) showUpgrade(w http.ResponseWriter, r *http.Request) error {
	v, err := s.readUpgradePage(r.Context(), r.PathValue("id"), url.Values{"cluster": r.Form["cluster"]})
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, upgradeTitle(v.UpgradeView), upgradePage(v))
}

func (s *server) streamUpgrade(w http.ResponseWriter, r *http.Request) error {
	id, fields := r.PathValue("id"), maps.Clone(r.Form)
	sent := fields.Get("sent") // The plans are large, and are sent only if they are others than at the last update.
	return s.stream(w, r, livePage{
		topic:  upgradePath(id),
		revise: func(ctx context.Context) (string, error) { return s.services.Upgrades.Revision(ctx, id) },
		parts: func(ctx context.Context, next *update) ([]templ.Component, error) {
			snapshot, err := share(ctx, next, "snapshot", func(ctx context.Context) (rollout.Snapshot, error) { return s.services.Upgrades.Snapshot(ctx, id) })
			if err != nil {
				return nil, err
			}
			view, err := s.services.Upgrades.ViewOf(ctx, callerOf(ctx), snapshot)
			if err != nil {
				return nil, err
			}
			v := reviewUpgrade(view, fields)
			sendsPlans := v.plansKey() != sent
			if err = s.readRuns(ctx, &v); err == nil && sendsPlans {
				err = s.readStagePlans(ctx, &v)
			}
			parts := []templ.Component{upgradeHead(v), upgradeProgress(v), upgradeSide(v)}
			if sendsPlans {
				parts = append(parts, upgradePlans(v))
			}
			fields.Set("shown", v.shown)
			sent = v.plansKey()
			return parts, err
		},
	})
}

// plansKey changes with what upgradePlans draws.
func (v upgradeReview) plansKey() string {
	return digestOf(v.current, v.isOutdated(), v.isProposed(), v.State == store.RolloutPlanning, v.State.IsFinished(), v.Findings, v.Abort, v.Skipped)
}

func (v upgradeReview) path(verb string) string { return upgradePath(v.ID) + "/" + verb }

func (v upgradeReview) pathOn(cluster rollout.UpgradeCluster) string {
	return upgradePath(v.ID) + "?cluster=" + cluster.ID
}

func (v upgradeReview) eventsPath() string {
	return v.path("events") + "?" + url.Values{"shown": {v.shown}, "sent": {v.plansKey()}, "cluster": {v.cluster.ID}}.Encode()
}
