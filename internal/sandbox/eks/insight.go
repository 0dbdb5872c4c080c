package eks

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// The categories of insights.
const (
	upgradeReadiness  = "UPGRADE_READINESS"
	rollbackReadiness = "ROLLBACK_READINESS"
	misconfiguration  = "MISCONFIGURATION"
)

// The statuses of insights.
const (
	insightPassing = "PASSING"
	insightWarning = "WARNING"
	insightUnknown = "UNKNOWN"
	insightError   = "ERROR"
)

var (
	insightCategories = []string{upgradeReadiness, rollbackReadiness, misconfiguration}
	insightStatuses   = []string{insightPassing, insightWarning, insightUnknown, insightError} // The worst is last.
)

// refreshTime is how long a refresh of insights takes.
const refreshTime = 100 * time.Millisecond

type insightSummary struct {
	ID                string        `json:"id"`
	Name              string        `json:"name"`
	Category          string        `json:"category"`
	KubernetesVersion string        `json:"kubernetesVersion"`
	Description       string        `json:"description"`
	Status            insightStatus `json:"insightStatus"`
	LastRefresh       timestamp     `json:"lastRefreshTime"`
	LastTransition    timestamp     `json:"lastTransitionTime"`
}

type insight struct {
	insightSummary
	Recommendation string            `json:"recommendation"`
	Resources      []insightResource `json:"resources,omitempty"`
	Details        struct {
		Addons       []addonCompatibility `json:"addonCompatibilityDetails,omitempty"`
		Deprecations []deprecation        `json:"deprecationDetails,omitempty"`
	} `json:"categorySpecificSummary"`
}

type insightStatus struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
}

type insightResource struct {
	Status insightStatus `json:"insightStatus"`
	URI    string        `json:"kubernetesResourceUri,omitempty"`
	ARN    string        `json:"arn,omitempty"`
}

type addonCompatibility struct {
	Name     string   `json:"name"`
	Versions []string `json:"compatibleVersions"`
}

type deprecation struct {
	Usage        string       `json:"usage"`
	ReplacedWith string       `json:"replacedWith,omitempty"`
	StopServing  string       `json:"stopServingVersion"`
	StartServing string       `json:"startServingReplacementVersion,omitempty"`
	Clients      []clientStat `json:"clientStats"`
}

type clientStat struct {
	UserAgent   string    `json:"userAgent"`
	Requests    int       `json:"numberOfRequestsLast30Days"`
	LastRequest timestamp `json:"lastRequestTime"`
}

// ExtraInsight is an insight that a fault adds.
type ExtraInsight struct {
	Name              string   `json:"name"`
	Category          string   `json:"category,omitempty"` // The default is UPGRADE_READINESS.
	Status            string   `json:"status,omitempty"`   // The default is ERROR.
	Reason            string   `json:"reason,omitempty"`
	KubernetesVersion string   `json:"kubernetes_version,omitempty"` // The default is that of the others in its category.
	Resources         []string `json:"resources,omitempty"`          // Their paths in the Kubernetes API.
	// Usage is the path of a removed API, and Callers are the user agents that have just called it.
	Usage   string   `json:"usage,omitempty"`
	Callers []string `json:"callers,omitempty"`
}

// Validate refuses what EKS could not say.
func (e ExtraInsight) Validate() error {
	if e.Name == "" {
		return errors.New("an insight needs a name")
	}
	return cmp.Or(oneOf("category", insightCategories, cmp.Or(e.Category, upgradeReadiness)), oneOf("status", insightStatuses, cmp.Or(e.Status, insightError)))
}

func oneOf(field string, allowed []string, values ...string) error {
	for _, value := range values {
		if !slices.Contains(allowed, value) {
			return invalidParameter("The %s must be one of %v, not %q.", field, allowed, value)
		}
	}
	return nil
}

func (e ExtraInsight) insight(version string) *insight {
	i := newInsight(e.Name, cmp.Or(e.KubernetesVersion, version), "Resolve what this insight reports.")
	i.Status = insightStatus{cmp.Or(e.Status, insightError), cmp.Or(e.Reason, "A fault has added this insight.")}
	for _, uri := range e.Resources {
		i.Resources = append(i.Resources, insightResource{Status: i.Status, URI: uri})
	}
	if e.Usage != "" {
		detail := deprecation{Usage: e.Usage, StopServing: i.KubernetesVersion}
		for _, agent := range e.Callers {
			detail.Clients = append(detail.Clients, clientStat{agent, 1, now()})
		}
		i.Details.Deprecations = []deprecation{detail}
	}
	return i
}

// evaluate replaces the cluster's insights of one category. One that it had before keeps its id.
func (c *call) evaluate(ctx context.Context, category string) {
	cl, version := c.cluster, c.cluster.Version
	var found []*insight
	switch category {
	case upgradeReadiness:
		version = versionOf(minor(version) + 1)
		found = c.survey(ctx, version).upgradeInsights()
	case rollbackReadiness:
		version = versionOf(minor(version) - 1)
		found = c.survey(ctx, version).rollbackInsights()
	}
	for _, extra := range c.faults.ExtraInsights(cl.Name) {
		if cmp.Or(extra.Category, upgradeReadiness) == category {
			found = append(found, extra.insight(version))
		}
	}
	before := maps.Clone(cl.insights)
	cl.forgetInsights(category)
	for _, i := range found {
		i.ID = uuid.NewSHA1(uuid.NameSpaceURL, []byte(cl.ARN+category+i.Name+i.KubernetesVersion)).String()
		i.Category, i.LastRefresh, i.LastTransition = category, now(), now()
		if old := before[i.ID]; old != nil && old.Status.Status == i.Status.Status {
			i.LastTransition = old.LastTransition
		}
		cl.insights[i.ID] = i
	}
}

func (cl *cluster) forgetInsights(category string) {
	maps.DeleteFunc(cl.insights, func(_ string, i *insight) bool { return i.Category == category })
}

// currentInsights has none of a rollback whose window has closed.
func (cl *cluster) currentInsights() map[string]*insight {
	if !cl.inRollbackWindow() {
		cl.forgetInsights(rollbackReadiness)
	}
	return cl.insights
}

// checkInsights refuses an update if an insight of the category has one of the statuses.
func (cl *cluster) checkInsights(category string, blocking ...string) error {
	var names []string
	for _, i := range cl.insights {
		if i.Category == category && slices.Contains(blocking, i.Status.Status) {
			names = append(names, i.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return wire.Errorf(http.StatusBadRequest, "InvalidStateException", "The cluster has insights that block the update: %q. Resolve them, or use force.", names)
}

func listInsights(_ context.Context, c *call) (any, error) {
	var in struct {
		Filter struct{ Categories, KubernetesVersions, Statuses []string }
	}
	err := c.decode(&in)
	if err := cmp.Or(err, oneOf("category", insightCategories, in.Filter.Categories...), oneOf("status", insightStatuses, in.Filter.Statuses...)); err != nil {
		return nil, err
	}
	passes := func(filter []string, value string) bool { return len(filter) == 0 || slices.Contains(filter, value) }
	matching := map[string]*insight{}
	for id, i := range c.cluster.currentInsights() {
		if passes(in.Filter.Categories, i.Category) && passes(in.Filter.KubernetesVersions, i.KubernetesVersion) && passes(in.Filter.Statuses, i.Status.Status) {
			matching[id] = i
		}
	}
	return page(c, "insights", matching, func(_ string, i *insight) insightSummary { return i.insightSummary })
}

func describeInsight(_ context.Context, c *call) (any, error) {
	if i := c.cluster.currentInsights()[c.params["id"]]; i != nil {
		return object{"insight": i}, nil
	}
	return nil, notFound("No insight found for ID: %s", c.params["id"])
}

const refreshInProgress = "IN_PROGRESS"

// insightsRefresh is a cluster's latest.
type insightsRefresh struct {
	Status    string    `json:"status"`
	Message   string    `json:"message"`
	StartedAt timestamp `json:"startedAt"`
	EndedAt   timestamp `json:"endedAt,omitzero"`
}

func startInsightsRefresh(ctx context.Context, c *call) (any, error) {
	cl, began := c.cluster, time.Now()
	if cl.refresh != nil && cl.refresh.Status == refreshInProgress {
		return nil, invalidRequest("An insights refresh is already in progress for cluster %s.", cl.Name)
	}
	r := &insightsRefresh{Status: refreshInProgress, Message: "The refresh is in progress.", StartedAt: now()}
	cl.refresh = r
	go c.repeat(func() (done bool) {
		if time.Since(began) < refreshTime || c.faults.RefreshIsHeld(cl.Name) {
			return false
		}
		r.Status, r.Message = "FAILED", "The insights could not be refreshed."
		if !c.faults.RefreshFails(cl.Name) {
			for _, category := range insightCategories {
				c.evaluate(ctx, category)
			}
			r.Status, r.Message = "COMPLETED", "The insights have been refreshed."
		}
		r.EndedAt = now()
		return true
	})
	return object{"status": r.Status, "message": r.Message}, nil
}

func describeInsightsRefresh(_ context.Context, c *call) (any, error) {
	if c.cluster.refresh == nil {
		return nil, notFound("No insights refresh found for cluster: %s", c.cluster.Name)
	}
	return c.cluster.refresh, nil
}
