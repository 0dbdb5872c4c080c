package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

const (
	clustersOnPage = 100
	// entriesInCell keeps a cluster with hundreds of identities to one row's height.
	entriesInCell  = 3
	recentRequests = 10
)

// fleet is one page of clusters, with what each holds.
type fleet struct {
	list    listing
	filters []field
	// total counts the clusters before any filter.
	total     int
	clusters  []store.Cluster
	standings map[fleetCell][]workflow.EnablementStanding
	health    fleetHealth
}

type fleetCell struct{ clusterID, kind string }

// pageOfClusters filters and pages in memory, since the filters' own options need every cluster.
func (s *server) pageOfClusters(ctx context.Context, list listing) (fleet, error) {
	all, err := s.visibleClusters(ctx)
	if err != nil {
		return fleet{}, err
	}
	var environments, teams []string
	var matches []store.Cluster
	for _, cluster := range all {
		environments, teams = append(environments, cluster.Environment), append(teams, cluster.Team)
		if list.passes("environment", cluster.Environment) && list.passes("team", cluster.Team) &&
			strings.Contains(strings.ToLower(cluster.ARN), strings.ToLower(list.query.Get("q"))) {
			matches = append(matches, cluster)
		}
	}
	if matches, err = pageOf(&list, matches, clustersOnPage); err != nil {
		return fleet{}, err
	}
	return fleet{list: list, total: len(all), clusters: matches, filters: []field{
		list.textFilter("q", "Name, region or account"),
		list.choiceFilter("environment", "Environment", distinctOptions(environments)),
		list.choiceFilter("team", "Team", distinctOptions(teams)),
	}}, nil
}

func (s *server) showFleet(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	page, err := s.pageOfClusters(ctx, listingAt("/fleet", r))
	if err != nil {
		return err
	}
	var ids []string
	for _, cluster := range page.clusters {
		ids = append(ids, cluster.ID)
	}
	standings, err := s.service.ListEnablementStandings(ctx, callerOf(ctx), ids...)
	if err != nil {
		return err
	}
	if page.health, err = s.readHealth(ctx); err != nil {
		return err
	}
	// What needs a look comes first, since a cell shows only a few.
	slices.SortStableFunc(standings, func(a, b workflow.EnablementStanding) int { return cmp.Compare(calmness(a), calmness(b)) })
	page.standings = map[fleetCell][]workflow.EnablementStanding{}
	for _, standing := range standings {
		cell := fleetCell{standing.ClusterID, standing.Kind}
		page.standings[cell] = append(page.standings[cell], standing)
	}
	return s.render(w, r, http.StatusOK, "Fleet", fleetPage(page))
}

func calmness(standing workflow.EnablementStanding) int {
	if _, look := conditionOf(standing.Enablement); look == toneWarn || look == toneBad || stateTones[standing.RequestState] == toneBad {
		return 0
	} else if standing.RequestID != "" {
		return 1
	}
	return 2
}

func (s *server) showCluster(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	cluster, err := s.service.GetCluster(ctx, callerOf(ctx), r.PathValue("id"))
	if err != nil {
		return err
	}
	standings, err := s.service.ListEnablementStandings(ctx, callerOf(ctx), cluster.ID)
	if err != nil {
		return err
	}
	requests, err := s.service.ListRequests(ctx, callerOf(ctx), workflow.RequestFilter{Cluster: cluster.ID}, workflow.Paging{Size: recentRequests})
	if err != nil {
		return err
	}
	assessment, err := s.assessmentOf(ctx, cluster)
	if err != nil {
		return err
	}
	var warnings []string
	if callerOf(ctx).IsAdmin() {
		if warnings, err = s.service.ClusterWarnings(ctx, cluster); err != nil {
			return err
		}
	}
	return s.render(w, r, http.StatusOK, cluster.Name, clusterPage(cluster, warnings, assessment, standings, requests.Items))
}

func kindTitle(kind string) string { return label(kindText(kind)) }

// enablementTitle is such as "Karpenter" or "Node pool workers".
func enablementTitle(kind, name string) string {
	return requestTitle(store.Request{Kind: kind, Name: name})
}

// conditionOf is an enablement's state, unless its last check found drift or could not run.
func conditionOf(enablement store.Enablement) (string, tone) {
	switch {
	case enablement.Drift != nil && enablement.Drift.State == store.Drifted:
		return "Drifted", toneWarn
	case enablement.Drift != nil && enablement.Drift.State == store.DriftUnknown:
		return "Check failed", toneBad
	case enablement.State == store.EnablementActive:
		return "Active", toneGood
	case holdsResources(enablement):
		return label(enablement.State), toneWarn
	}
	return label(enablement.State), tonePlain
}

func holdsResources(enablement store.Enablement) bool {
	return enablement.State == store.EnablementActive || enablement.State == store.EnablementPartial
}

// versionOf is the release that an enablement runs, where its kind has one.
func versionOf(enablement store.Enablement) string {
	var outputs struct {
		Karpenter string `json:"karpenter_version"`
		Addon     string `json:"addon_version"`
		Chart     string `json:"chart_version"`
		Image     string `json:"release_version"`
	}
	_ = json.Unmarshal(enablement.Outputs, &outputs) // There are none before the first run.
	return cmp.Or(outputs.Karpenter, outputs.Addon, outputs.Chart, outputs.Image)
}
