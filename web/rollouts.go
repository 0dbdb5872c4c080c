package web

import (
	"net/http"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/validate"
	"github.com/fitout-eks/fitout/web/form"
)

func (s *server) rolloutRoutes() []Route {
	routes := []Route{
		get("/rollouts", s.showRollouts),
		get("/rollouts/new", s.showNewRollout),
		post("/rollouts/new", s.submitNewRollout),
		get("/rollouts/{id}", s.showRollout),
		streamed(get("/rollouts/{id}/events", s.streamRollout)),
		post("/rollouts/{id}/approve", s.rolloutForm(s.approveRollout)),
		post("/rollouts/{id}/reject", s.rolloutForm(s.rejectRollout)),
	}
	for _, action := range rollout.Actions {
		routes = append(routes, post("/rollouts/{id}/"+action.Verb(), s.rolloutForm(s.actOnRollout(action))))
	}
	return routes
}

var rolloutTones = map[store.RolloutState]tone{
	store.RolloutPlanning: toneInfo, store.RolloutRunning: toneInfo, store.RolloutAwaitingApproval: toneWarn, store.RolloutPaused: toneWarn,
	store.RolloutHalted: toneBad, store.RolloutSucceeded: toneGood, store.RolloutCancelled: tonePlain,
	store.RolloutBlocked: toneBad, store.RolloutPreviewed: tonePlain, store.RolloutAborting: toneWarn, store.RolloutAborted: tonePlain,
}

func rolloutPath(id string) string { return "/rollouts/" + id }

// rolloutTitle is such as "Roll out Karpenter" or "Roll out to every node pool".
func rolloutTitle(spec waves.Rollout) string {
	switch spec.Name {
	case waves.EveryName:
		return "Roll out to every " + kindText(spec.Kind)
	case "default":
		return "Roll out " + kindText(spec.Kind)
	}
	return "Roll out " + kindText(spec.Kind) + " " + spec.Name
}

func inState(members []rollout.Member, states ...store.State) []rollout.Member {
	return lo.Filter(members, func(member rollout.Member, _ int) bool { return slices.Contains(states, member.State) })
}

func (s *server) showRollouts(w http.ResponseWriter, r *http.Request) error {
	ctx, list := r.Context(), listingAt("/rollouts", r)
	page, err := s.services.Rollouts.List(ctx, callerOf(ctx), rollout.Filter{State: list.query.Get("state"), Kind: list.query.Get("kind")}, list.paging())
	if err != nil {
		return err
	}
	list.next = page.NextToken
	return s.render(w, r, http.StatusOK, "Rollouts", rolloutsPage(list, page.Items))
}

func newRolloutForm() *form.Form {
	f := form.OfRollout(validate.RolloutSchema)
	f.Field("reason").Control, f.Field("create").Default = form.LongText, "false"
	describeSelection(f)
	return f
}

// describeSelection is for a form with a selector and waves.
func describeSelection(f *form.Form) {
	f.Field("selector").Switched = false
	f.Field("selector").Description = "A cluster must fit every field that you fill in, and any one line of each. `*` stands for anything, so the name `*` is every cluster."
	f.Field("waves").Description = "Each takes the clusters that match its selector, up to its size or its percent. " + f.Field("waves").Description
}

func (s *server) showNewRollout(w http.ResponseWriter, r *http.Request) error {
	return s.renderNewRollout(w, r, http.StatusOK, newRolloutForm())
}

func (s *server) renderNewRollout(w http.ResponseWriter, r *http.Request, status int, f *form.Form) error {
	automatic, err := s.services.Requests.MayApproveAny(r.Context(), callerOf(r.Context()))
	if err != nil {
		return err
	}
	return s.render(w, r, status, "New rollout", newRolloutPage(f, automatic))
}

func (s *server) submitNewRollout(w http.ResponseWriter, r *http.Request) error {
	var made rollout.View
	sent := newRolloutForm().Fill(r.PostForm)
	params, err := rolloutSpecOf(sent)
	if err == nil {
		made, err = s.services.Rollouts.Create(r.Context(), callerOf(r.Context()), params)
	}
	if err == nil {
		return redirect(w, r, rolloutPath(made.ID))
	}
	status, err := s.showInForm(r, sent, err)
	if err != nil {
		return err
	}
	return s.renderNewRollout(w, r, status, sent)
}

// rolloutSpecOf checks the form as the API checks a body.
func rolloutSpecOf(sent *form.Form) (waves.Rollout, error) {
	body, errs := sent.Body()
	if body["patch"] == nil { // Only the kind is missing.
		body["patch"] = map[string]any{}
	}
	return decodeValid[waves.Rollout](body, errs, validate.Rollout)
}
