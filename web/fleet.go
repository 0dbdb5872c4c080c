package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

const (
	clustersOnPage = 100
	// entriesInCell keeps a cluster with hundreds of identities to one row's height.
	entriesInCell  = 3
	recentRequests = 10
)

// fleetView is one page of clusters, with what each holds.
type fleetView struct {
	list    listing
	filters []field
	// total counts the clusters before any filter.
	total    int
	clusters []targets.Cluster
	statuses map[fleetCell][]fleet.EnablementStatus
	health   fleetHealth
}

type fleetCell struct{ clusterID, kind string }

// pageOfClusters filters and pages in memory, since the filters' own options need every cluster.
func (s *server) pageOfClusters(ctx context.Context, list listing) (fleetView, error) {
	all, err := s.visibleClusters(ctx)
	if err != nil {
		return fleetView{}, err
	}
	var environments, teams []string
	var matches []targets.Cluster
	for _, cluster := range all {
		environments, teams = append(environments, cluster.Environment), append(teams, cluster.Team)
		if list.passes("environment", cluster.Environment) && list.passes("team", cluster.Team) &&
			strings.Contains(strings.ToLower(cluster.ARN), strings.ToLower(list.query.Get("q"))) {
			matches = append(matches, cluster)
		}
	}
	if matches, err = pageOf(&list, matches, clustersOnPage); err != nil {
		return fleetView{}, err
	}
	return fleetView{list: list, total: len(all), clusters: matches, filters: []field{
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
	statuses, err := s.services.Fleet.ListEnablementStatuses(ctx, callerOf(ctx), ids...)
	if err != nil {
		return err
	}
	if page.health, err = s.readHealth(ctx); err != nil {
		return err
	}
	// What needs a look comes first, since a cell shows only a few.
	slices.SortStableFunc(statuses, func(a, b fleet.EnablementStatus) int { return cmp.Compare(sortRank(a), sortRank(b)) })
	page.statuses = map[fleetCell][]fleet.EnablementStatus{}
	for _, status := range statuses {
		cell := fleetCell{status.ClusterID, status.Kind}
		page.statuses[cell] = append(page.statuses[cell], status)
	}
	return s.render(w, r, http.StatusOK, "Fleet", fleetPage(page))
}

func sortRank(status fleet.EnablementStatus) int {
	if _, look := conditionOf(status.Enablement); look == toneWarn || look == toneBad || stateTones[status.RequestState] == toneBad {
		return 0
	} else if status.RequestID != "" {
		return 1
	}
	return 2
}

func (s *server) showCluster(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	cluster, err := s.services.Fleet.GetCluster(ctx, callerOf(ctx), r.PathValue("id"))
	if err != nil {
		return err
	}
	statuses, err := s.services.Fleet.ListEnablementStatuses(ctx, callerOf(ctx), cluster.ID)
	if err != nil {
		return err
	}
	requests, err := s.services.Requests.List(ctx, callerOf(ctx), request.Filter{Cluster: cluster.ID}, state.Paging{Size: recentRequests})
	if err != nil {
		return err
	}
	assessment, err := s.assessmentOf(ctx, cluster)
	if err != nil {
		return err
	}
	var warnings []string
	if callerOf(ctx).IsAdmin() {
		if warnings, err = s.services.Fleet.ClusterWarnings(ctx, cluster); err != nil {
			return err
		}
	}
	return s.render(w, r, http.StatusOK, cluster.Name, clusterPage(cluster, warnings, assessment, statuses, requests.Items))
}

func kindTitle(kind string) string { return label(kindText(kind)) }

// enablementTitle is its kind's, and its name unless that is the default.
func enablementTitle(kind, name string) string {
	return requestTitle(request.View{Kind: kind, Name: name})
}

// conditionOf is an enablement's state, unless its last check found drift or could not run.
func conditionOf(enablement fleet.Enablement) (string, tone) {
	switch {
	case enablement.Drift != nil && enablement.Drift.State == store.Drifted:
		return "Drifted", toneWarn
	case enablement.Drift != nil && enablement.Drift.State == store.DriftUnknown:
		return "Check failed", toneBad
	case enablement.State == store.EnablementActive:
		return "Active", toneGood
	case enablement.State.HoldsResources():
		return label(enablement.State), toneWarn
	}
	return label(enablement.State), tonePlain
}

// versionOf is the version that an enablement runs, where its kind has one.
func versionOf(enablement fleet.Enablement) string {
	var outputs map[string]any
	_ = json.Unmarshal(enablement.Outputs, &outputs) // There are none before the first run.
	for _, name := range all.Describe(enablement.Kind).VersionOutputs {
		if version, _ := outputs[name].(string); version != "" {
			return version
		}
	}
	return ""
}
