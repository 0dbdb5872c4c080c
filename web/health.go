package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

const (
	assessmentsOnPage = 25
	// queuedParameter tells a page how many checks its form has just queued.
	queuedParameter = "queued"
)

// fleetHealth is what the last checks have found, on all that the caller sees.
type fleetHealth struct {
	// assessments are by the ids of their clusters.
	assessments              map[string]store.Assessment
	withFindings, incomplete int
	drifted, unchecked       int
}

func (s *server) readHealth(ctx context.Context) (fleetHealth, error) {
	health := fleetHealth{assessments: map[string]store.Assessment{}}
	views, err := everyPage(ctx, s.service.ListAssessments, workflow.AssessmentFilter{})
	if err != nil {
		return health, err
	}
	for _, view := range views {
		switch health.assessments[view.Cluster.ID] = view.Assessment; view.Assessment.State {
		case store.AssessedFindings:
			health.withFindings++
		case store.AssessedIncomplete:
			health.incomplete++
		}
	}
	amiss, err := s.enablementsAmiss(ctx)
	health.drifted = len(lo.Filter(amiss, func(e store.Enablement, _ int) bool { return e.Drift.State == store.Drifted }))
	health.unchecked = len(amiss) - health.drifted
	return health, err
}

// enablementsAmiss are those that have drifted, and then those whose last check could not run.
func (s *server) enablementsAmiss(ctx context.Context) (amiss []store.Enablement, _ error) {
	for _, state := range []store.DriftState{store.Drifted, store.DriftUnknown} {
		found, err := everyPage(ctx, s.service.ListEnablements, workflow.EnablementFilter{Drift: string(state)})
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(found, func(a, b workflow.EnablementView) int { return cmp.Compare(a.ClusterName, b.ClusterName) })
		for _, view := range found {
			amiss = append(amiss, view.Enablement)
		}
	}
	return amiss, nil
}

// sweep leads back to the page that will show the results.
func (s *server) sweep(check workflow.Check) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		subjects, err := s.service.StartSweep(r.Context(), callerOf(r.Context()), check, waves.Selector{Names: []string{"*"}})
		if _, isEmpty := errors.AsType[input.Errors](err); isEmpty {
			return workflow.Refuse(workflow.Invalid, "There is nothing that you could check.")
		} else if err != nil {
			return err
		}
		return redirect(w, r, fmt.Sprintf("%s?%s=%d", r.URL.Path, queuedParameter, len(subjects)))
	}
}

// sweptListing also says how many checks have just been queued, which is no filter.
func sweptListing(r *http.Request) (list listing, queued int) {
	list = listingAt(r.URL.Path, r)
	queued, _ = strconv.Atoi(list.query.Get(queuedParameter)) // What is no number is none.
	list.query.Del(queuedParameter)
	return list, queued
}

func (s *server) showDrift(w http.ResponseWriter, r *http.Request) error {
	list, queued := sweptListing(r)
	amiss, err := s.enablementsAmiss(r.Context())
	if err != nil {
		return err
	}
	amiss = lo.Filter(amiss, func(e store.Enablement, _ int) bool {
		return list.passes("state", string(e.Drift.State)) && list.passes("kind", e.Kind)
	})
	if amiss, err = pageOf(&list, amiss, clustersOnPage); err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "Drift", driftPage(list, queued, amiss))
}

// driftGist says what a repair would do, or why the check could not run.
func driftGist(drift store.Drift) string {
	if blocker, blocked := plan.FirstBlocker(drift.Findings); blocked && len(drift.Steps) == 0 {
		return blocker.Message
	}
	return "A repair would " + cmp.Or(english.AtMost(plan.Summarise(drift.Steps), fewNames), plan.OutputsOnly) + "."
}

// fleetFindings is one page of the clusters on which something was found.
type fleetFindings struct {
	list        listing
	queued      int
	filters     []field
	assessed    int
	assessments []workflow.AssessmentView
}

func (s *server) showFindings(w http.ResponseWriter, r *http.Request) error {
	list, queued := sweptListing(r)
	all, err := everyPage(r.Context(), s.service.ListAssessments, workflow.AssessmentFilter{})
	if err != nil {
		return err
	}
	slices.SortStableFunc(all, func(a, b workflow.AssessmentView) int { return cmp.Compare(a.Cluster.Name, b.Cluster.Name) })
	var environments, teams []string
	var matches []workflow.AssessmentView
	codes := map[string]int{}
	for _, view := range all {
		cluster := view.Cluster
		environments, teams = append(environments, cluster.Environment), append(teams, cluster.Team)
		if !list.passes("environment", cluster.Environment) || !list.passes("team", cluster.Team) || !list.passes("state", string(view.Assessment.State)) {
			continue
		}
		for _, advice := range view.Assessment.Advice {
			codes[advice.Code]++
		}
		view.Assessment.Advice = lo.Filter(view.Assessment.Advice, func(advice plan.Advice, _ int) bool { return list.passes("code", advice.Code) })
		if len(view.Assessment.Advice) > 0 {
			matches = append(matches, view)
		}
	}
	if matches, err = pageOf(&list, matches, assessmentsOnPage); err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "Findings", findingsPage(fleetFindings{list: list, queued: queued, assessed: len(all), assessments: matches, filters: []field{
		list.choiceFilter("code", "Finding", optionsOf(slices.Sorted(maps.Keys(codes)), func(code string) string { return fmt.Sprintf("%s (%d)", code, codes[code]) })),
		list.choiceFilter("state", "Assessment", []option{{string(store.AssessedFindings), "Complete"}, {string(store.AssessedIncomplete), "Incomplete"}}),
		list.choiceFilter("environment", "Environment", distinctOptions(environments)),
		list.choiceFilter("team", "Team", distinctOptions(teams)),
	}}))
}
