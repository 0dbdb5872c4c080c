package web

import (
	"context"
	"net/http"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

const newUpgradePath = "/upgrades/new"

func (s *server) upgradeRoutes() []Route {
	routes := []Route{
		get("/upgrades", s.showUpgrades),
		get(newUpgradePath, s.showNewUpgrade),
		post(newUpgradePath, s.submitNewUpgrade),
		get("/upgrades/{id}", s.showUpgrade),
		streamed(get("/upgrades/{id}/events", s.streamUpgrade)),
		post("/upgrades/{id}/approve", s.upgradeForm(s.approveUpgrade)),
		post("/upgrades/{id}/reject", s.upgradeForm(s.rejectUpgrade)),
	}
	for _, action := range rollout.UpgradeActions {
		routes = append(routes, post("/upgrades/{id}/"+action.Verb(), s.upgradeForm(s.actOnUpgrade(action))))
	}
	return routes
}

func upgradePath(id string) string { return "/upgrades/" + id }

// parentPath is the page of the rollout or the upgrade that has made a request.
func parentPath(id string) string {
	return lo.Ternary(rollout.IsUpgrade(id), upgradePath, rolloutPath)(id)
}

// upgradeTitle is such as "Upgrade orders to 1.34" or "Roll back 3 clusters to 1.33".
func upgradeTitle(view rollout.UpgradeView) string {
	subject := english.Count(len(view.Clusters), "cluster")
	if len(view.Clusters) == 1 {
		subject = view.Clusters[0].Name
	}
	return lo.Ternary(view.Spec.Rollback, "Roll back ", "Upgrade ") + subject + " to " + view.Spec.To
}

func (s *server) showUpgrades(w http.ResponseWriter, r *http.Request) error {
	ctx, list := r.Context(), listingAt("/upgrades", r)
	filter := rollout.UpgradeFilter{State: list.query.Get("state"), Cluster: list.query.Get("cluster")}
	page, err := s.services.Upgrades.List(ctx, callerOf(ctx), filter, list.paging())
	if err != nil {
		return err
	}
	list.next = page.NextToken
	return s.render(w, r, http.StatusOK, "Upgrades", upgradesPage(list, page.Items))
}

// ownUpgrades are the caller's unfinished ones. It reads the states in the order of an upgrade's life, as unfinishedRollouts does.
func (s *server) ownUpgrades(ctx context.Context) (own []rollout.UpgradeView, _ error) {
	for _, each := range []store.RolloutState{
		store.RolloutPlanning, store.RolloutBlocked, store.RolloutAwaitingApproval, store.RolloutRunning, store.RolloutAborting, store.RolloutPaused, store.RolloutHalted,
	} {
		views, err := state.ListAll(ctx, callerOf(ctx), s.services.Upgrades.List, rollout.UpgradeFilter{State: string(each)})
		if err != nil {
			return nil, err
		}
		own = append(own, lo.Filter(views, func(view rollout.UpgradeView, _ int) bool {
			return view.RequesterID == callerOf(ctx).ID && !view.Spec.Preview
		})...)
	}
	return lo.UniqBy(own, func(view rollout.UpgradeView) string { return view.ID }), nil
}

// clusterUpgrade is an upgrade as it bears on one of its clusters.
type clusterUpgrade struct {
	rollout.UpgradeView
	cluster rollout.UpgradeCluster
}

func (s *server) upgradeOn(ctx context.Context, clusterID string) (*clusterUpgrade, error) {
	page, err := s.services.Upgrades.List(ctx, callerOf(ctx), rollout.UpgradeFilter{Cluster: clusterID}, state.Paging{Size: recentRequests})
	return latestOn(page.Items, clusterID), err
}

// latestOn is a cluster's latest upgrade, for as long as it is unfinished, holds something back or can be rolled back. Otherwise it is nil.
func latestOn(newestFirst []rollout.UpgradeView, clusterID string) *clusterUpgrade {
	var isFinishedSince bool
	for _, view := range newestFirst {
		cluster, has := lo.Find(view.Clusters, func(cluster rollout.UpgradeCluster) bool { return cluster.ID == clusterID })
		switch {
		case !has || view.Spec.Preview:
		case isFinishedSince && view.State != store.RolloutSucceeded:
			return nil
		case !view.State.IsFinished() || len(cluster.Holds) > 0 || isRollbackOpen(cluster):
			return &clusterUpgrade{view, cluster}
		case view.Wave > 0 && cluster.From == view.Spec.To && !view.Spec.Rollback: // It has moved no control plane, and so closed no rollback.
			isFinishedSince = true
		case view.Wave > 0: // It has run, so what earlier ones say of the cluster is out of date.
			return nil
		}
	}
	return nil
}

func isRollbackOpen(cluster rollout.UpgradeCluster) bool {
	return cluster.RollbackUntil != nil && cluster.RollbackUntil.After(time.Now())
}

// stageOf gives the stage that has a request or its preview. It is the zero one for a request of no upgrade that the caller sees.
func (s *server) stageOf(ctx context.Context, view request.View) (rollout.StageView, error) {
	if !rollout.IsUpgrade(view.ParentID) {
		return rollout.StageView{}, nil
	}
	upgrade, err := s.services.Upgrades.Get(ctx, callerOf(ctx), view.ParentID)
	if problem.Is(err) {
		return rollout.StageView{}, nil
	}
	stage, _ := lo.Find(upgrade.Stages, func(stage rollout.StageView) bool {
		return lo.SomeBy(stage.Requests, func(each rollout.StageRequest) bool { return each.ID == view.ID || each.PreviewID == view.ID })
	})
	return stage, err
}

// upgradeForm leads back to the upgrade's page. After a refusal, that page says why and keeps the comment.
func (s *server) upgradeForm(change func(r *http.Request, id, comment string) (rollout.UpgradeView, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id, comment := r.PathValue("id"), r.PostForm.Get("comment")
		failure := validateForm(r, "Comment", "comment")
		if failure == nil {
			_, failure = change(r, id, comment)
		}
		if failure == nil {
			return redirect(w, r, upgradePath(id))
		} else if !belongsOnPage(failure) {
			return failure
		}
		v, err := s.readUpgradePage(r.Context(), id, r.PostForm)
		if err != nil {
			return err
		}
		found := s.problemOf(r, failure)
		v.refusal, v.typed = found.message, comment
		return s.render(w, r, found.status, upgradeTitle(v.UpgradeView), upgradePage(v))
	}
}

func (s *server) approveUpgrade(r *http.Request, id, comment string) (rollout.UpgradeView, error) {
	if err := validateForm(r, "NewUpgradeApproval", "digest"); err != nil {
		return rollout.UpgradeView{}, err
	}
	return s.services.Upgrades.Approve(r.Context(), callerOf(r.Context()), id, r.PostForm.Get("digest"), comment)
}

func (s *server) rejectUpgrade(r *http.Request, id, comment string) (rollout.UpgradeView, error) {
	return s.services.Upgrades.Reject(r.Context(), callerOf(r.Context()), id, comment)
}

func (s *server) actOnUpgrade(action rollout.Action) func(*http.Request, string, string) (rollout.UpgradeView, error) {
	return func(r *http.Request, id, comment string) (rollout.UpgradeView, error) {
		return s.services.Upgrades.Act(r.Context(), callerOf(r.Context()), id, action, comment, r.Form.Has("skip_check"))
	}
}
