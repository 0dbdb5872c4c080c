package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const historyLength = 50

// review is a request as one person's page shows it.
type review struct {
	request.View
	history    []audit.Event
	outputs    outputs
	enablement request.EnablementNow
	successor  *request.View
	// stage is set for a request of an upgrade.
	stage rollout.StageView
	// lastApproved is the earlier plan that the person approved, if there is one.
	lastApproved *request.Plan
	// shownPlan is the id of the first plan that the page had. It keeps that one for as long as it is open.
	shownPlan int64
	// refusal and typed are those of a form that was refused.
	refusal, typed string
}

// readReview takes zero as the shown plan of a page that has had none yet.
func (s *server) readReview(ctx context.Context, id string, shownPlan int64) (v review, err error) {
	caller := callerOf(ctx)
	if v.View, err = s.services.Requests.Get(ctx, caller, id); err != nil {
		return v, err
	}
	v.shownPlan = cmp.Or(shownPlan, v.PlanID)
	if v.outputs, err = readOutputs(v.Outputs); err != nil {
		return v, err
	}
	if v.enablement, err = s.services.Requests.EnablementOf(ctx, caller, v.View); err != nil {
		return v, err
	}
	if v.successor, err = s.services.Requests.Successor(ctx, caller, v.View); err != nil {
		return v, err
	}
	if v.stage, err = s.stageOf(ctx, v.View); err != nil {
		return v, err
	}
	if v.history, err = s.services.Requests.History(ctx, caller, id, historyLength); err != nil || v.State != store.AwaitingApproval {
		return v, err
	}
	v.lastApproved, err = s.services.Requests.LastApprovedPlan(ctx, caller, v.View)
	return v, err
}

// shownPlanIn reads what a page says of its plan, in a form or in the address of its stream.
func shownPlanIn(fields url.Values) int64 {
	id, _ := strconv.ParseInt(fields.Get("plan"), 10, 64) // What is no number names no plan.
	return id
}

func (s *server) showRequest(w http.ResponseWriter, r *http.Request) error {
	v, err := s.readReview(r.Context(), r.PathValue("id"), 0)
	if err != nil {
		return err
	}
	return s.renderRequest(w, r, http.StatusOK, v)
}

func (s *server) renderRequest(w http.ResponseWriter, r *http.Request, status int, v review) error {
	return s.render(w, r, status, requestTitle(v.View)+" on "+v.ClusterName, requestPage(v))
}

func (s *server) streamRequest(w http.ResponseWriter, r *http.Request) error {
	id, shownPlan := r.PathValue("id"), shownPlanIn(r.Form)
	sentPlan := shownPlan // A plan is large, and is sent only if the request has another than at the last update.
	return s.stream(w, r, livePage{
		topic:  requestPath(id),
		revise: func(ctx context.Context) (string, error) { return s.services.Requests.Revision(ctx, id) },
		parts: func(ctx context.Context, _ *update) ([]templ.Component, error) {
			v, err := s.readReview(ctx, id, shownPlan)
			if err != nil {
				return nil, err
			}
			parts := []templ.Component{requestHead(v), requestProgress(v), requestSide(v)}
			if v.PlanID != sentPlan || v.Plan == nil {
				parts = append(parts, requestPlan(v))
			}
			shownPlan, sentPlan = v.shownPlan, v.PlanID
			return parts, nil
		},
	})
}

// downloadEvidence gives the API's own document, so that an auditor has one format to read.
func (s *server) downloadEvidence(w http.ResponseWriter, r *http.Request) error {
	evidence, err := s.services.Requests.GetEvidence(r.Context(), callerOf(r.Context()), r.PathValue("id"))
	if err != nil {
		return err
	}
	document, err := json.MarshalIndent(apiview.Evidence(evidence), "", "  ")
	if err != nil {
		return fmt.Errorf("encoding the evidence: %w", err)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="fitout-evidence-%s.json"`, evidence.ID))
	_, _ = w.Write(document) // It fails only if the browser has gone.
	return nil
}

// isOutdated tells that the request has another plan than the page, or none.
func (v review) isOutdated() bool { return v.shownPlan != v.PlanID }

func (v review) hasChanges() bool {
	return v.Plan != nil && !v.isOutdated() && len(v.Plan.Body.Changes()) > 0
}

func (v review) path(verb string) string { return requestPath(v.ID) + "/" + verb }

func (v review) eventsPath() string { return fmt.Sprintf("%s?plan=%d", v.path("events"), v.shownPlan) }
