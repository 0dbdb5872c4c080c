package web

import (
	"context"
	"maps"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

// groupsOnPage bounds the page of a rollout in which every plan is odd. Each page has an approval of its own.
const groupsOnPage = 20

// rolloutReview is a rollout as one person's page shows it.
type rolloutReview struct {
	rollout.View
	list listing
	// groups are those of this page. There are none while the page has no plans, or outdated ones.
	groups []planGroup
	// shown stands for the first plans that the page had, which it keeps for as long as it is open. current stands for the rollout's.
	shown, current string
	// refusal and typed are those of a form that was refused, and refused has the members whose approval was, by the reason.
	refusal, typed string
	refused        map[string][]rollout.Member
}

type planGroup struct {
	waves.Group
	members []rollout.Member
	// example is the member whose plan is shown. It is read only with the plans.
	example request.View
}

// reviewRollout takes the fields by which a page, in a form or in the address of its stream, says what it shows.
func reviewRollout(view rollout.View, fields url.Values) (rolloutReview, error) {
	v := rolloutReview{View: view, shown: fields.Get("shown"), list: listing{path: rolloutPath(view.ID), query: url.Values{}}}
	if place := fields.Get(pageParameter); place != "" {
		v.list.query.Set(pageParameter, place)
	}
	if view.State == store.RolloutPlanning {
		return v, nil
	}
	all := view.Groups()
	if v.current = view.Digest(); v.shown == "" {
		v.shown = v.current
	} else if v.isOutdated() {
		return v, nil
	}
	groups, err := pageOf(&v.list, all, groupsOnPage)
	for _, group := range groups {
		v.groups = append(v.groups, planGroup{Group: group, members: lo.Filter(view.Members, func(member rollout.Member, _ int) bool {
			return member.Outline != nil && member.Outline.Likeness == group.Likeness
		})})
	}
	return v, err
}

// readPlans gives each group its example, which is one that awaits approval if any does.
func (s *server) readPlans(ctx context.Context, v *rolloutReview) error {
	for i, group := range v.groups {
		member := append(inState(group.members, store.AwaitingApproval), group.members[0])[0]
		example, err := s.services.Requests.Get(ctx, callerOf(ctx), member.ID)
		if err != nil {
			return err
		}
		if example.Plan == nil || example.Plan.Digest != member.PlanDigest {
			v.groups, v.current = nil, ""
			return nil
		}
		v.groups[i].example = example
	}
	return nil
}

func (s *server) readRolloutPage(ctx context.Context, id string, fields url.Values) (v rolloutReview, _ error) {
	view, err := s.services.Rollouts.Get(ctx, callerOf(ctx), id)
	if err != nil {
		return v, err
	}
	if v, err = reviewRollout(view, fields); err == nil {
		err = s.readPlans(ctx, &v)
	}
	return v, err
}

func (s *server) showRollout(w http.ResponseWriter, r *http.Request) error {
	v, err := s.readRolloutPage(r.Context(), r.PathValue("id"), url.Values{pageParameter: r.Form[pageParameter]})
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, rolloutTitle(v.Spec), rolloutPage(v))
}

func (s *server) streamRollout(w http.ResponseWriter, r *http.Request) error {
	id, fields := r.PathValue("id"), maps.Clone(r.Form)
	sent := fields.Get("shown") // The plans are large, and are sent only if they are others than at the last update.
	return s.stream(w, r, livePage{
		topic:  rolloutPath(id),
		revise: func(ctx context.Context) (string, error) { return s.services.Rollouts.Revision(ctx, id) },
		parts: func(ctx context.Context, next *update) ([]templ.Component, error) {
			v, progress, err := s.sharedRollout(ctx, next, id, fields)
			sendsPlans := v.current != sent || v.current == ""
			if err == nil && sendsPlans {
				err = s.readPlans(ctx, &v)
			}
			parts := []templ.Component{rolloutHead(v), templ.Raw(progress), rolloutSide(v)}
			if sendsPlans {
				parts = append(parts, rolloutPlans(v))
			}
			fields.Set("shown", v.shown)
			sent = v.current
			return parts, err
		},
	})
}

// sharedRollout reads a rollout once for all of its pages, and draws its progress once for all callers with the same roles, who see the same requests.
func (s *server) sharedRollout(ctx context.Context, next *update, id string, fields url.Values) (_ rolloutReview, progressHTML string, _ error) {
	snapshot, err := share(ctx, next, "snapshot", func(ctx context.Context) (rollout.Snapshot, error) { return s.services.Rollouts.Snapshot(ctx, id) })
	if err != nil {
		return rolloutReview{}, "", err
	}
	view, err := s.services.Rollouts.ViewOf(ctx, callerOf(ctx), snapshot)
	if err != nil {
		return rolloutReview{}, "", err
	}
	v, err := reviewRollout(view, fields)
	if err != nil {
		return v, "", err
	}
	html, err := share(ctx, next, digestOf(callerOf(ctx).Memberships), func(ctx context.Context) (string, error) { return renderHTML(ctx, rolloutProgress(v)) })
	return v, html, err
}

// isOutdated tells that the rollout has other plans than the page.
func (v rolloutReview) isOutdated() bool { return v.shown != v.current }

func (v rolloutReview) path(verb string) string { return rolloutPath(v.ID) + "/" + verb }

func (v rolloutReview) eventsPath() string {
	return v.path("events") + "?" + url.Values{"shown": {v.shown}, pageParameter: v.list.query[pageParameter]}.Encode()
}

// toApprove are the members in the groups of this page that the caller has the role to approve.
func (v rolloutReview) toApprove(caller auth.Caller) (members []rollout.Member) {
	approvable := v.Approvable(caller)
	for _, group := range v.groups {
		members = append(members, lo.Filter(group.members, func(member rollout.Member, _ int) bool { return approvable[member.ID] != "" })...)
	}
	return members
}

// nameOf has the enablement's name too, where a cluster may have several in the rollout.
func (v rolloutReview) nameOf(member rollout.Member) string {
	if v.Spec.Name == waves.EveryName {
		return member.ClusterName + "/" + member.Name
	}
	return member.ClusterName
}
