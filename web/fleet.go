package web

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/samber/lo"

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
	// statuses are by the ids of their clusters.
	statuses map[string][]fleet.EnablementStatus
	health   fleetHealth
	// support is that of all, before any filter.
	support fleet.Support
}

// pageOfClusters filters and pages in memory, since the filters' own options need every cluster.
func (s *server) pageOfClusters(ctx context.Context, list listing) (fleetView, error) {
	all, err := s.visibleClusters(ctx)
	if err != nil {
		return fleetView{}, err
	}
	var environments, teams, versions []string
	var matches []targets.Cluster
	for _, cluster := range all {
		environments, teams = append(environments, cluster.Environment), append(teams, cluster.Team)
		versions = append(versions, cluster.KubernetesVersion)
		if list.passes("environment", cluster.Environment) && list.passes("team", cluster.Team) && list.passes("kubernetes", cluster.KubernetesVersion) &&
			strings.Contains(strings.ToLower(cluster.ARN), strings.ToLower(list.query.Get("q"))) {
			matches = append(matches, cluster)
		}
	}
	if matches, err = pageOf(&list, matches, clustersOnPage); err != nil {
		return fleetView{}, err
	}
	return fleetView{list: list, total: len(all), support: fleet.SupportOf(all), clusters: matches, filters: []field{
		list.textFilter("q", "Name, region or account"),
		list.choiceFilter("environment", "Environment", distinctOptions(environments)),
		list.choiceFilter("team", "Team", distinctOptions(teams)),
		list.choiceFilter("kubernetes", "Kubernetes", distinctOptions(lo.Compact(versions))),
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
	page.statuses = lo.GroupBy(statuses, func(status fleet.EnablementStatus) string { return status.ClusterID })
	return s.render(w, r, http.StatusOK, "Fleet", fleetPage(page))
}

// needsAttention tells an enablement that has drifted or is half done, or whose request has stopped.
func needsAttention(status fleet.EnablementStatus, _ int) bool {
	_, look := conditionOf(status.Enablement)
	return look == toneWarn || look == toneBad || stateTones[status.RequestState] == toneBad
}

// isUnderWay tells an enablement with an open request that needs no attention.
func isUnderWay(status fleet.EnablementStatus, i int) bool {
	return status.RequestID != "" && !needsAttention(status, i)
}

// kindTotal is how many enablements of one kind a cluster has. The only one of its kind shows its version, and leads to its own page.
type kindTotal struct{ title, detail, address string }

func totalsByKind(cluster targets.Cluster, statuses []fleet.EnablementStatus) (totals []kindTotal) {
	held := lo.Filter(statuses, func(status fleet.EnablementStatus, _ int) bool { return status.State.HoldsResources() })
	byKind := lo.GroupBy(held, func(status fleet.EnablementStatus) string { return status.Kind })
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		if ofKind := byKind[kind]; len(ofKind) == 1 {
			totals = append(totals, kindTotal{enablementTitle(kind, ofKind[0].Name), versionOf(ofKind[0].Enablement), entryAddress(ofKind[0])})
		} else {
			totals = append(totals, kindTotal{kindTitle(kind), fmt.Sprintf("× %d", len(ofKind)), "/clusters/" + cluster.ID})
		}
	}
	return totals
}

// entryAddress leads straight to the request of an enablement that has nothing else to show.
func entryAddress(status fleet.EnablementStatus) string {
	if status.State.HoldsResources() {
		return "/enablements/" + status.ID
	}
	return requestPath(status.RequestID)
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
	upgrade, err := s.upgradeOn(ctx, cluster.ID)
	if err != nil {
		return err
	}
	var warnings []string
	if callerOf(ctx).IsAdmin() {
		if warnings, err = s.services.Fleet.ClusterWarnings(ctx, cluster); err != nil {
			return err
		}
	}
	return s.render(w, r, http.StatusOK, cluster.Name, clusterPage(cluster, warnings, upgrade, assessment, statuses, requests.Items))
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
