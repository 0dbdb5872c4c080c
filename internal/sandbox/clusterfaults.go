package sandbox

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/eks"
)

// Insight is what an ExtraInsight fault adds.
type Insight = eks.ExtraInsight

// onCluster returns the faults with the effect that cover a cluster, oldest first, and counts a hit on each.
func (v view) onCluster(effect Effect, cluster string) (faults []Fault) {
	for _, a := range v.faults.list() {
		if a.is(effect) && a.fault.hitsCluster(v.account, cluster) {
			a.hits.Add(1)
			faults = append(faults, a.fault)
		}
	}
	return faults
}

func (v view) hitsCluster(effect Effect, cluster string) bool {
	return len(v.onCluster(effect, cluster)) > 0
}

func (f Fault) hitsCluster(account, name string) bool {
	return f.covers(account) && strings.HasPrefix(name, f.Cluster)
}

// ClusterUpdateIsHeld reports whether a ClusterUpdatePending fault holds an update that has run for so long.
func (v view) ClusterUpdateIsHeld(cluster string, elapsed time.Duration) bool {
	_, held := v.faults.first(ClusterUpdatePending, func(f Fault) bool {
		return f.hitsCluster(v.account, cluster) && (f.Delay == 0 || elapsed < f.Delay)
	})
	return held
}

// ClusterUpdateFailure reports whether a ClusterUpdateFailure fault covers the cluster.
func (v view) ClusterUpdateFailure(cluster string) (code, message string, fails bool) {
	fault, fails := v.faults.first(ClusterUpdateFailure, func(f Fault) bool { return f.hitsCluster(v.account, cluster) })
	return fault.Reason, fault.Message, fails
}

// ClusterIssues returns those of the ClusterIssue faults.
func (v view) ClusterIssues(cluster string) (issues []eks.ClusterIssue) {
	for _, f := range v.onCluster(ClusterIssue, cluster) {
		issues = append(issues, eks.ClusterIssue{Code: cmp.Or(f.Reason, "Other"), Message: cmp.Or(f.Message, "The cluster is not healthy.")})
	}
	return issues
}

// ExtraInsights returns those of the ExtraInsight faults.
func (v view) ExtraInsights(cluster string) (insights []Insight) {
	for _, f := range v.onCluster(ExtraInsight, cluster) {
		insights = append(insights, *f.Insight)
	}
	return insights
}

// StatusLags reports whether a StatusLag fault covers the cluster.
func (v view) StatusLags(cluster string) bool { return v.hitsCluster(StatusLag, cluster) }

// SkewIsStrict reports whether a StrictSkew fault covers the cluster.
func (v view) SkewIsStrict(cluster string) bool { return v.hitsCluster(StrictSkew, cluster) }

// InsightsAreStrict reports whether a StrictInsights fault covers the cluster.
func (v view) InsightsAreStrict(cluster string) bool { return v.hitsCluster(StrictInsights, cluster) }

// GroupRollbackIsStrict reports whether a StrictGroupRollback fault covers the cluster.
func (v view) GroupRollbackIsStrict(cluster string) bool {
	return v.hitsCluster(StrictGroupRollback, cluster)
}

// UsesNewerFeature reports whether a NewerFeature fault covers the cluster.
func (v view) UsesNewerFeature(cluster string) bool { return v.hitsCluster(NewerFeature, cluster) }

// RefreshIsHeld reports whether a RefreshPending fault covers the cluster.
func (v view) RefreshIsHeld(cluster string) bool { return v.hitsCluster(RefreshPending, cluster) }

// RefreshFails reports whether a RefreshFailure fault covers the cluster.
func (v view) RefreshFails(cluster string) bool { return v.hitsCluster(RefreshFailure, cluster) }

// Age moves a cluster's updates, rollback window, insights and recorded API calls into the past.
func (s *Sandbox) Age(clusterARN string, by time.Duration) error { return s.eks.Age(clusterARN, by) }

func (s *Sandbox) postAge(w http.ResponseWriter, r *http.Request) {
	var body struct{ Cluster, By string }
	var by time.Duration
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&body)
	if err == nil {
		by, err = time.ParseDuration(body.By)
	}
	if err == nil {
		err = s.Age(body.Cluster, by)
	}
	if err != nil {
		http.Error(w, "age the cluster: "+err.Error(), http.StatusBadRequest)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
