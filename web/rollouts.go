package web

import (
	"net/http"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/validate"
	"github.com/fitout-eks/fitout/internal/workflow"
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
	for _, action := range workflow.RolloutActions {
		routes = append(routes, post("/rollouts/{id}/"+action.Verb(), s.rolloutForm(s.steer(action))))
	}
	return routes
}

var rolloutTones = map[store.RolloutState]tone{
	store.RolloutPlanning: toneInfo, store.RolloutRunning: toneInfo, store.RolloutAwaitingApproval: toneWarn, store.RolloutPaused: toneWarn,
	store.RolloutHalted: toneBad, store.RolloutSucceeded: toneGood, store.RolloutCancelled: tonePlain,
}

func rolloutPath(id string) string { return "/rollouts/" + id }

// rolloutTitle is such as "Roll out Karpenter" or "Roll out to every node pool".
func rolloutTitle(wish waves.Rollout) string {
	switch wish.Name {
	case waves.EveryName:
		return "Roll out to every " + kindText(wish.Kind)
	case "default":
		return "Roll out " + kindText(wish.Kind)
	}
	return "Roll out " + kindText(wish.Kind) + " " + wish.Name
}

func inState(members []workflow.Member, states ...store.State) []workflow.Member {
	return lo.Filter(members, func(member workflow.Member, _ int) bool { return slices.Contains(states, member.State) })
}

func (s *server) showRollouts(w http.ResponseWriter, r *http.Request) error {
	ctx, list := r.Context(), listingAt("/rollouts", r)
	page, err := s.service.ListRollouts(ctx, callerOf(ctx), workflow.RolloutFilter{State: list.query.Get("state"), Kind: list.query.Get("kind")}, list.paging())
	if err != nil {
		return err
	}
	list.next = page.NextToken
	return s.render(w, r, http.StatusOK, "Rollouts", rolloutsPage(list, page.Items))
}

func newRolloutForm() *form.Form {
	f := form.Of(validate.RolloutSchema)
	f.Field("selector").Switched, f.Field("reason").Control, f.Field("create").Default = false, form.LongText, "false"
	f.Field("selector").Description = "A cluster must fit every field that you fill in, and any one line of each. `*` stands for anything, so the name `*` is every cluster."
	f.Field("patch").Description = "The fields to change in each spec, such as `karpenter_version: \"1.14\"`. `null` unsets one."
	f.Field("waves").Description = "Such as `- selector: {environments: [dev]}`, `- size: 1` or `- percent: 25`. " + f.Field("waves").Description
	return f
}

func (s *server) showNewRollout(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, http.StatusOK, "New rollout", newRolloutPage(newRolloutForm()))
}

func (s *server) submitNewRollout(w http.ResponseWriter, r *http.Request) error {
	var made workflow.RolloutView
	sent := newRolloutForm().Take(r.PostForm)
	wish, err := rolloutWish(sent)
	if err == nil {
		made, err = s.service.CreateRollout(r.Context(), callerOf(r.Context()), wish)
	}
	if err == nil {
		return redirect(w, r, rolloutPath(made.ID))
	}
	status, err := s.blame(r, sent, err)
	if err != nil {
		return err
	}
	return s.render(w, r, status, "New rollout", newRolloutPage(sent))
}

// rolloutWish checks the form as the API checks a body.
func rolloutWish(sent *form.Form) (waves.Rollout, error) {
	body, faults := sent.Body()
	return decodeChecked[waves.Rollout](body, faults, validate.Rollout)
}
