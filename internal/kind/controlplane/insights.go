package controlplane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const (
	insightError    = "insight_error"
	insightUnknown  = "insight_unknown"
	insightsMissing = "insights_missing"
	insightsStale   = "insights_stale"
)

// insights are EKS's checks of a hop.
type insights struct {
	items []insight
	// read is false where they were not asked for, or could not be read.
	read bool
	// stale completes "since" with why they may be out of date. It is empty where they are fresh, or where a run has yet to refresh them.
	stale string
}

type insight struct{ ekstypes.Insight }

func (i insight) name() string { return aws.ToString(i.Name) }

func (i insight) status() ekstypes.InsightStatusValue { return lo.FromPtr(i.InsightStatus).Status }

// stops tells whether it stands in a hop's way. For a rollback EKS takes UNKNOWN for an error.
func (i insight) stops(hop plan.Hop) bool {
	if hop.Rollback {
		return i.status() == ekstypes.InsightStatusValueError || i.status() == ekstypes.InsightStatusValueUnknown
	}
	return i.status() == ekstypes.InsightStatusValueError && !kit.Version(hop.To).Before(kit.Version(aws.ToString(i.KubernetesVersion)))
}

// topic is something that an upgrade's stages change. EKS gives an insight no type, so it is a part of the name.
type topic string

const (
	kubelets  topic = "kubelet"
	kubeProxy topic = "kube-proxy"
	addons    topic = "add-on"
)

// topic is empty for any other insight.
func (i insight) topic() topic {
	found, _ := lo.Find([]topic{kubelets, kubeProxy, addons}, func(each topic) bool { return strings.Contains(strings.ToLower(i.name()), string(each)) })
	return found
}

// addonNames are those that it finds fault with. Its details may list the sound ones too.
func (i insight) addonNames() (names []string) {
	for _, resource := range i.Resources {
		_, rest, isAddon := strings.Cut(aws.ToString(resource.Arn), ":addon/")
		if parts := strings.Split(rest, "/"); isAddon && len(parts) > 1 && lo.FromPtr(resource.InsightStatus).Status != ekstypes.InsightStatusValuePassing {
			names = append(names, parts[1])
		}
	}
	if len(names) > 0 {
		return names
	}
	return lo.Map(lo.FromPtr(i.CategorySpecificSummary).AddonCompatibilityDetails, func(detail ekstypes.AddonCompatibilityDetail, _ int) string {
		return aws.ToString(detail.Name)
	})
}

// repeatsHealth tells the insight on health issues that checkHealth judges one by one. A rollback has to get past the insight itself.
func (f *facts) repeatsHealth(hop plan.Hop, i insight) bool {
	return !hop.Rollback && len(eks.ClusterIssues(f.Cluster)) > 0 && strings.Contains(strings.ToLower(i.name()), "cluster health")
}

// checkInsights reports all that is not a pass. Expected tells an error that the upgrade itself deals with.
func (f *facts) checkInsights(hop plan.Hop, waivers []plan.Waiver, expected func(insight) bool) (findings []plan.Finding) {
	all := f.insights
	if all.stale != "" {
		findings = append(findings, plan.Warning(insightsStale, "", "EKS's insights may be out of date, since %s.", strings.TrimSuffix(all.stale, ".")).
			WithRemedy("Check again in a few minutes. An upgrade asks for another refresh before the control plane moves."))
	}
	if all.read && len(all.items) == 0 {
		findings = append(findings, plan.Warning(insightsMissing, "", "EKS has no insights on the move to %s, which is not a pass.", hop.To).
			WithRemedy("Check again in a few minutes. A new cluster has none until its first refresh has ended."))
	}
	for _, i := range all.items {
		stopped := plan.Blocker(insightError, i.name(), "%s", i.describe()).WithRemedy("%s", i.remedy())
		switch {
		case i.status() == ekstypes.InsightStatusValuePassing, f.repeatsHealth(hop, i):
		case i.stops(hop) && expected(i) && !slices.ContainsFunc(waivers, func(given plan.Waiver) bool { return given.Matches(stopped) }):
			findings = append(findings, plan.Info("insight_deferred", i.name(), "%s It is judged just before the control plane moves, once earlier stages have run.", i.describe()).
				WithRemedy("Leave it to those stages. If it is still there then, the control plane stays where it is."))
		case i.stops(hop):
			findings = append(findings, stopped.Waivable(waivers))
		case i.status() == ekstypes.InsightStatusValueWarning || i.status() == ekstypes.InsightStatusValueError:
			findings = append(findings, plan.Info("insight_warning", i.name(), "%s It does not stand in the way of %s.", i.describe(), hop.To).WithRemedy("%s", i.remedy()))
		default:
			findings = append(findings, plan.Warning(insightUnknown, i.name(), "%s", i.describe()).WithRemedy("EKS could not tell, so check it yourself. %s", i.remedy()))
		}
	}
	return findings
}

// describe is in whole sentences.
func (i insight) describe() string {
	text := fmt.Sprintf("EKS's insight %q is %s", i.name(), cmp.Or(i.status(), ekstypes.InsightStatusValueUnknown))
	if reason := aws.ToString(lo.FromPtr(i.InsightStatus).Reason); reason != "" {
		text += ": " + reason
	}
	text = english.Sentence(text)
	objects := lo.FilterMap(i.Resources, func(resource ekstypes.InsightResourceDetail, _ int) (string, bool) {
		object := cmp.Or(aws.ToString(resource.KubernetesResourceUri), aws.ToString(resource.Arn))
		return object, object != "" && lo.FromPtr(resource.InsightStatus).Status != ekstypes.InsightStatusValuePassing
	})
	if len(objects) > 0 {
		text += " It names " + english.AtMost(objects, 5) + "."
	}
	for _, used := range i.usedAPIs() {
		slices.SortStableFunc(used.ClientStats, func(a, b ekstypes.ClientStat) int { return lastRequest(b).Compare(lastRequest(a)) })
		callers := lo.Map(used.ClientStats, func(client ekstypes.ClientStat, _ int) string {
			return fmt.Sprintf("%q (%s, the last on %s)",
				aws.ToString(client.UserAgent), english.Count(int(client.NumberOfRequestsLast30Days), "request"), eks.FormatTime(lastRequest(client)))
		})
		text += fmt.Sprintf(" %s was called by %s.", aws.ToString(used.Usage), english.Some(callers))
	}
	return text
}

func lastRequest(client ekstypes.ClientStat) time.Time { return aws.ToTime(client.LastRequestTime) }

func (i insight) usedAPIs() []ekstypes.DeprecationDetail {
	return lo.Filter(lo.FromPtr(i.CategorySpecificSummary).DeprecationDetails, func(detail ekstypes.DeprecationDetail, _ int) bool { return len(detail.ClientStats) > 0 })
}

func (i insight) remedy() string {
	remedy := english.Sentence(cmp.Or(aws.ToString(i.Recommendation), "Fix what it names"))
	for _, used := range i.usedAPIs() {
		if successor := aws.ToString(used.ReplacedWith); successor != "" {
			remedy += fmt.Sprintf(" Use %s in place of %s.", successor, aws.ToString(used.Usage))
		}
	}
	if len(i.usedAPIs()) > 0 {
		remedy += " EKS goes by 30 days of audit log, so the insight outlasts a fix: waive it if each last request is from before that."
	}
	return remedy
}

// isFixedEarlier tells an insight about what the stages before the control plane's have to change anyway.
// Where it is stale, it may be about what has been changed already.
func (f *facts) isFixedEarlier(hop plan.Hop, i insight) bool {
	isStale := f.insights.stale != ""
	cannotTell := isStale || len(f.skipped) > 0
	isOff := func(version string) bool {
		return kit.MinorsBetween(version, lo.Ternary(hop.Rollback, hop.To, hop.From)) != 0
	}
	switch i.topic() {
	case kubelets:
		return cannotTell || slices.ContainsFunc(f.nodes.versions(), isOff)
	case kubeProxy:
		return cannotTell || slices.ContainsFunc(f.kubeProxies, isOff)
	case addons:
		return f.allAddons(i, func(fit addonFit) bool { return lo.Ternary(fit.suitsTarget, isStale, fit.hasVersionForTarget) })
	}
	return false
}

// isExpectedAtCall tells an insight about what can only move after the control plane.
func (f *facts) isExpectedAtCall(spec spec, i insight) bool {
	if spec.Rollback {
		return spec.Force && i.topic() == kubelets // checkSkew has judged each node.
	}
	return i.topic() == addons && f.allAddons(i, func(fit addonFit) bool { return fit.hasVersionForTarget && !fit.hasVersionForBoth })
}

// addonFit is what EKS's catalogue says of an installed add-on and a hop.
type addonFit struct{ suitsTarget, hasVersionForTarget, hasVersionForBoth bool }

func (f *facts) allAddons(i insight, holds func(addonFit) bool) bool {
	names := i.addonNames()
	return len(names) > 0 && lo.EveryBy(names, func(name string) bool { return holds(f.addonFits[name]) })
}
