package controlplane

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const insightsCheck = "EKS's insights"

// AWS does not say how long a refresh takes, or how often it allows one.
const (
	// A refresh that found nothing wrong is not repeated for reuseTime, and counts as fresh for freshTime.
	reuseTime = time.Minute
	freshTime = 15 * time.Minute
	// A preflight or a plan waits for planWait, and a run for runWait.
	planWait = 2500 * time.Millisecond
	runWait  = 20 * time.Minute
	pollTime = 200 * time.Millisecond
)

// readInsights has them refreshed, as far as a few seconds allow. That a refresh is merely still running, only a preflight
// reports: a request's run waits for one.
func (g *gatherer) readInsights(ctx context.Context, isPreflight bool) error {
	before, err := eks.ReadInsightsRefresh(ctx, g.AWS)
	if err == nil {
		err = g.listInsights(ctx)
	}
	if err != nil {
		return err
	}
	g.dropOldTarget()
	if before.Status == ekstypes.InsightsRefreshStatusCompleted && g.passedWithin(reuseTime) {
		return nil
	}
	after, refusal, err := refresh(ctx, g.AWS, before)
	switch {
	case err != nil:
		return err
	case cloud.IsDenied(refusal), refusal != nil && !g.passedWithin(freshTime):
		g.insights.stale = resource.Explain(refusal).Message
	case refusal != nil:
	case after.Status == ekstypes.InsightsRefreshStatusCompleted:
		err = g.listInsights(ctx)
	case after.Status == ekstypes.InsightsRefreshStatusFailed:
		g.insights.stale = describeFailed(after)
	case before.Status == ekstypes.InsightsRefreshStatusFailed:
		g.insights.stale = describeFailed(before)
	case before.Status == ekstypes.InsightsRefreshStatusInProgress && g.now.Sub(aws.ToTime(before.StartedAt)) > runWait:
		g.insights.stale = "their refresh has been running since " + eks.FormatTime(aws.ToTime(before.StartedAt))
	case isPreflight && len(g.insights.items) > 0 && !g.passedWithin(freshTime):
		g.insights.stale = "they are from " + eks.FormatTime(g.refreshedAt()) + ", and their refresh is still running"
	}
	if err != nil || !isPreflight {
		return err
	}
	return g.readAddonFits(ctx)
}

func describeFailed(failed eks.InsightsRefresh) string {
	return "their refresh has failed: " + lo.CoalesceOrEmpty(aws.ToString(failed.Message), "EKS gives no reason")
}

// refresh starts one unless one is running, and gives it if it ends within planWait.
func refresh(ctx context.Context, target cloud.Target, before eks.InsightsRefresh) (ended eks.InsightsRefresh, refusal, err error) {
	wasRunning := before.Status == ekstypes.InsightsRefreshStatusInProgress
	if !wasRunning {
		refusal = eks.StartInsightsRefresh(ctx, target)
	}
	for deadline := time.Now().Add(planWait); time.Now().Before(deadline); {
		latest, err := eks.ReadInsightsRefresh(ctx, target)
		switch isNew := wasRunning || aws.ToTime(latest.StartedAt).After(aws.ToTime(before.StartedAt)); {
		case err != nil:
			return ended, nil, err
		case !isNew && refusal != nil: // With a new one, someone else was merely first.
			return ended, refusal, nil
		case isNew && latest.Status != ekstypes.InsightsRefreshStatusInProgress:
			return latest, nil, nil
		}
		select {
		case <-ctx.Done():
			return ended, nil, ctx.Err()
		case <-time.After(pollTime):
		}
	}
	return ended, nil, nil
}

func (g *gatherer) listInsights(ctx context.Context) error {
	listed, err := eks.ReadInsights(ctx, g.AWS, lo.Ternary(g.hop.Rollback, ekstypes.CategoryRollbackReadiness, ekstypes.CategoryUpgradeReadiness))
	g.insights.items, g.insights.read = lo.Map(listed, func(item ekstypes.Insight, _ int) insight { return insight{item} }), err == nil
	return err
}

// dropOldTarget is for insights that have not just been refreshed. After a hop they describe that hop still.
func (g *gatherer) dropOldTarget() {
	move, _ := g.Updates.LastMove()
	g.insights.items = slices.DeleteFunc(g.insights.items, func(i insight) bool {
		afterStart := aws.ToTime(i.LastRefreshTime).Sub(aws.ToTime(move.CreatedAt))
		// One that was refreshed while the update ran shows only by its version.
		return afterStart < 0 || afterStart < time.Hour && !g.hop.Rollback && isNewer(g.hop.To, aws.ToString(i.KubernetesVersion))
	})
}

// refreshedAt is the time of the oldest insight.
func (g *gatherer) refreshedAt() time.Time {
	return lo.Earliest(lo.Map(g.insights.items, func(i insight, _ int) time.Time { return aws.ToTime(i.LastRefreshTime) })...)
}

// passedWithin is false while one is in the way, since that may have been fixed a moment ago.
func (g *gatherer) passedWithin(age time.Duration) bool {
	return len(g.insights.items) > 0 && g.now.Sub(g.refreshedAt()) < age && !slices.ContainsFunc(g.insights.items, func(i insight) bool { return i.stops(g.hop) })
}

// readRefreshedInsights is for a run that has waited for its refresh. Stale says what went wrong with that, if anything did.
func (g *gatherer) readRefreshedInsights(ctx context.Context, stale string) error {
	if err := g.listInsights(ctx); err != nil {
		return err
	}
	if g.insights.stale = stale; stale != "" {
		g.dropOldTarget()
	}
	return g.readAddonFits(ctx)
}

func (g *gatherer) readAddonFits(ctx context.Context) error {
	g.addonFits = map[string]addonFit{}
	for _, i := range g.insights.items {
		if i.topic() != addons || !i.stops(g.hop) {
			continue
		}
		for _, name := range i.addonNames() {
			var live *ekstypes.Addon
			var from, to eks.Offer
			if err := cloud.Together(
				func() (err error) { live, err = eks.ReadAddon(ctx, g.AWS, name); return err },
				func() (err error) { from, err = eks.OfferOf(ctx, g.AWS, name, g.hop.From); return err },
				func() (err error) { to, err = eks.OfferOf(ctx, g.AWS, name, g.hop.To); return err },
			); err != nil {
				return err
			}
			g.addonFits[name] = addonFit{
				suitsTarget:         live == nil || slices.Contains(to.Versions, aws.ToString(live.AddonVersion)),
				hasVersionForTarget: len(to.Versions) > 0, hasVersionForBoth: lo.Some(from.Versions, to.Versions),
			}
		}
	}
	return nil
}

// refreshMemo tells a refresh that began after the run came to its checks, and so after every earlier stage, with no need to compare clocks.
type refreshMemo struct {
	Since time.Time `json:"since"`
	// Earlier is the start of the refresh that was the latest by then.
	Earlier time.Time `json:"earlier"`
}

// awaitRefresh has a reason to wait until such a refresh has ended. Stale says why there will be none.
func awaitRefresh(ctx context.Context, target cloud.Target, stored json.RawMessage) (seen plan.Observation, stale string, _ error) {
	latest, err := eks.ReadInsightsRefresh(ctx, target)
	if cloud.IsDenied(err) {
		return seen, resource.Explain(err).Message, nil
	} else if err != nil {
		return seen, "", err
	}
	memo := refreshMemo{Since: time.Now(), Earlier: aws.ToTime(latest.StartedAt)}
	isFirstLook := json.Unmarshal(stored, &memo) != nil
	seen.Progress = plan.Progress{}.WithMemo(memo)
	reason := "EKS is refreshing its insights"
	switch isNew := aws.ToTime(latest.StartedAt).After(memo.Earlier); {
	case isFirstLook: // The memo has to be stored before a refresh starts.
	case isNew && latest.Status == ekstypes.InsightsRefreshStatusCompleted:
		return seen, "", nil
	case isNew && latest.Status == ekstypes.InsightsRefreshStatusFailed:
		return seen, describeFailed(latest), nil
	case time.Since(memo.Since) > runWait:
		return seen, "EKS has not refreshed them within " + runWait.String(), nil
	case latest.Status != ekstypes.InsightsRefreshStatusInProgress:
		if err := eks.StartInsightsRefresh(ctx, target); cloud.IsDenied(err) {
			return seen, resource.Explain(err).Message, nil
		} else if err != nil {
			reason = "EKS has yet to start a refresh of its insights: " + resource.Explain(err).Message
		}
	}
	seen.Wait = plan.Wait{Reason: reason, Timeout: checksTimeout}
	return seen, "", nil
}
