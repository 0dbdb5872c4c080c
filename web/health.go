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
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

const (
	assessmentsOnPage = 25
	// queuedParameter tells a page how many checks its form has just queued.
	queuedParameter = "queued"
)

// fleetHealth is what the last checks have found, on all that the caller sees.
type fleetHealth struct {
	// assessments are by the ids of their clusters.
	assessments              map[string]fleet.Assessment
	withFindings, incomplete int
	drifted, unchecked       int
}

func (s *server) readHealth(ctx context.Context) (fleetHealth, error) {
	health := fleetHealth{assessments: map[string]fleet.Assessment{}}
	views, err := state.ListAll(ctx, callerOf(ctx), s.services.Fleet.ListAssessments, fleet.AssessmentFilter{})
	if err != nil {
		return health, err
	}
	for _, view := range views {
		switch health.assessments[view.Cluster.ID] = view; view.State {
		case store.AssessedFindings:
			health.withFindings++
		case store.AssessedIncomplete:
			health.incomplete++
		}
	}
	notInSync, err := s.enablementsNotInSync(ctx)
	health.drifted = len(lo.Filter(notInSync, func(e fleet.Enablement, _ int) bool { return e.Drift.State == store.Drifted }))
	health.unchecked = len(notInSync) - health.drifted
	return health, err
}

// enablementsNotInSync are those that have drifted, and then those whose last check could not run.
func (s *server) enablementsNotInSync(ctx context.Context) (notInSync []fleet.Enablement, _ error) {
	for _, drift := range []store.DriftState{store.Drifted, store.DriftUnknown} {
		found, err := state.ListAll(ctx, callerOf(ctx), s.services.Fleet.ListEnablements, fleet.EnablementFilter{Drift: string(drift)})
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(found, func(a, b fleet.Enablement) int { return cmp.Compare(a.ClusterName, b.ClusterName) })
		notInSync = append(notInSync, found...)
	}
	return notInSync, nil
}

// sweep leads back to the page that will show the results.
func (s *server) sweep(check targets.Scan) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		subjects, err := s.services.Fleet.StartSweep(r.Context(), callerOf(r.Context()), check, waves.Selector{Names: []string{"*"}})
		if _, isEmpty := errors.AsType[input.Errors](err); isEmpty {
			return problem.New(problem.Invalid, "There is nothing that you could check.")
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
	notInSync, err := s.enablementsNotInSync(r.Context())
	if err != nil {
		return err
	}
	notInSync = lo.Filter(notInSync, func(e fleet.Enablement, _ int) bool {
		return list.passes("state", string(e.Drift.State)) && list.passes("kind", e.Kind)
	})
	if notInSync, err = pageOf(&list, notInSync, clustersOnPage); err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "Drift", driftPage(list, queued, notInSync))
}

// driftSummary says what a repair would do, or why the check could not run.
func driftSummary(drift store.Drift) string {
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
	assessments []fleet.Assessment
}

func (s *server) showFindings(w http.ResponseWriter, r *http.Request) error {
	list, queued := sweptListing(r)
	all, err := state.ListAll(r.Context(), callerOf(r.Context()), s.services.Fleet.ListAssessments, fleet.AssessmentFilter{})
	if err != nil {
		return err
	}
	slices.SortStableFunc(all, func(a, b fleet.Assessment) int { return cmp.Compare(a.Cluster.Name, b.Cluster.Name) })
	var environments, teams []string
	var matches []fleet.Assessment
	codes := map[string]int{}
	for _, view := range all {
		cluster := view.Cluster
		environments, teams = append(environments, cluster.Environment), append(teams, cluster.Team)
		if !list.passes("environment", cluster.Environment) || !list.passes("team", cluster.Team) || !list.passes("state", string(view.State)) {
			continue
		}
		for _, advice := range view.Advice {
			codes[advice.Code]++
		}
		view.Advice = lo.Filter(view.Advice, func(advice plan.Advice, _ int) bool { return list.passes("code", advice.Code) })
		if len(view.Advice) > 0 {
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
