package web

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

// groupsOnPage bounds the page of a rollout in which every plan is odd. Each page has an approval of its own.
const groupsOnPage = 20

// rolloutReview is a rollout as one person's page shows it.
type rolloutReview struct {
	workflow.RolloutView
	list listing
	// groups are those of this page. There are none while the page has no plans, or outdated ones.
	groups []planGroup
	// shown stands for the first plans that the page had, which it keeps for as long as it is open. current stands for the rollout's.
	shown, current string
	// refusal and typed are those of a form that was refused, and refused has the members whose approval was, by the reason.
	refusal, typed string
	refused        map[string][]workflow.Member
}

type planGroup struct {
	waves.Group
	members []workflow.Member
	// example is the member whose plan is shown. It is read only with the plans.
	example workflow.RequestView
}

// reviewRollout takes the fields by which a page, in a form or in the address of its stream, says what it shows.
func reviewRollout(view workflow.RolloutView, fields url.Values) (rolloutReview, error) {
	v := rolloutReview{RolloutView: view, shown: fields.Get("shown"), list: listing{path: rolloutPath(view.ID), query: url.Values{}}}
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
		v.groups = append(v.groups, planGroup{Group: group, members: lo.Filter(view.Members, func(member workflow.Member, _ int) bool {
			return member.Outline != nil && member.Outline.Likeness == group.Likeness
		})})
	}
	return v, err
}

// readPlans gives each group its example, which is one that awaits approval if any does.
func (s *server) readPlans(ctx context.Context, v *rolloutReview) error {
	for i, group := range v.groups {
		member := append(inState(group.members, store.AwaitingApproval), group.members[0])[0]
		example, err := s.service.GetRequest(ctx, callerOf(ctx), member.ID)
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
	view, err := s.service.GetRollout(ctx, callerOf(ctx), id)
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
	return s.render(w, r, http.StatusOK, rolloutTitle(v.Wish), rolloutPage(v))
}

func (s *server) streamRollout(w http.ResponseWriter, r *http.Request) error {
	var view workflow.RolloutView
	fields := maps.Clone(r.Form)
	sent := fields.Get("shown") // The plans are large, and are sent only if they are others than at the last update.
	return s.stream(w, r, &livePage{
		revise: func(ctx context.Context) (_ string, err error) {
			view, err = s.service.GetRollout(ctx, callerOf(ctx), r.PathValue("id"))
			return digestOf(view), err
		},
		parts: func(ctx context.Context) ([]templ.Component, error) {
			v, err := reviewRollout(view, fields)
			sendsPlans := v.current != sent || v.current == ""
			if err == nil && sendsPlans {
				err = s.readPlans(ctx, &v)
			}
			parts := []templ.Component{rolloutHead(v), rolloutProgress(v), rolloutSide(v)}
			if sendsPlans {
				parts = append(parts, rolloutPlans(v))
			}
			fields.Set("shown", v.shown)
			sent = v.current
			return parts, err
		},
	})
}

// isOutdated tells that the rollout has other plans than the page.
func (v rolloutReview) isOutdated() bool { return v.shown != v.current }

func (v rolloutReview) path(verb string) string { return rolloutPath(v.ID) + "/" + verb }

func (v rolloutReview) eventsPath() string {
	return v.path("events") + "?" + url.Values{"shown": {v.shown}, pageParameter: v.list.query[pageParameter]}.Encode()
}

// toApprove are the members in the groups of this page that the caller has the role to approve.
func (v rolloutReview) toApprove(caller auth.Caller) (members []workflow.Member) {
	approvable := v.Approvable(caller)
	for _, group := range v.groups {
		members = append(members, lo.Filter(group.members, func(member workflow.Member, _ int) bool { return approvable[member.ID] != "" })...)
	}
	return members
}

// isHaltedByCheck tells that it was the drift check after a soak that halted it.
func (v rolloutReview) isHaltedByCheck() bool {
	return v.State == store.RolloutHalted && v.ChecksAskedAt != nil
}

// nameOf has the enablement's name too, where a cluster may have several in the rollout.
func (v rolloutReview) nameOf(member workflow.Member) string {
	if v.Wish.Name == waves.EveryName {
		return member.ClusterName + "/" + member.Name
	}
	return member.ClusterName
}

// skippedByReason are the reasons in order, and the clusters' names by each.
func (v rolloutReview) skippedByReason() ([]string, map[string][]string) {
	names := map[string][]string{}
	for _, skipped := range v.Skipped {
		names[skipped.Why] = append(names[skipped.Why], skipped.ClusterName)
	}
	return slices.Sorted(maps.Keys(names)), names
}
