package identity

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
)

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

func TestHowLongACallOverTheLimitWaits(t *testing.T) {
	// The limit is two calls in a minute. Each number is of seconds.
	for name, c := range map[string]struct{ callsAt, waits []int }{
		"a minute's calls at once":     {[]int{0, 0, 0}, []int{0, 0, 30}},
		"refused calls do not count":   {[]int{0, 0, 10, 20, 30}, []int{0, 0, 20, 10, 0}},
		"a steady rate":                {[]int{0, 30, 60, 90}, []int{0, 0, 0, 0}},
		"a long rest saves up no more": {[]int{0, 600, 600, 600}, []int{0, 0, 0, 30}},
		"pruning forgives nothing":     {[]int{0, 59, 59, 61}, []int{0, 0, 0, 28}},
	} {
		t.Run(name, func(t *testing.T) {
			var limits rateLimits
			waits := lo.Map(c.callsAt, func(second, _ int) int {
				return int(limits.take("caller", 2, start.Add(time.Duration(second)*time.Second)).Round(time.Second).Seconds())
			})
			if !slices.Equal(waits, c.waits) {
				t.Errorf("got %v, want %v", waits, c.waits)
			}
		})
	}
}

func TestIdleCallersAreForgotten(t *testing.T) {
	var limits rateLimits
	limits.take("idle", 2, start)
	limits.take("busy", 2, start.Add(2*time.Minute))
	if kept := lo.Keys(limits.byCaller); !slices.Equal(kept, []string{"busy"}) {
		t.Errorf("it keeps %v", kept)
	}
}

func TestWhoSharesARateLimit(t *testing.T) {
	run := func(repository string) auth.Caller {
		return auth.Caller{ID: "pipeline", Source: &auth.Source{Repository: repository}}
	}
	portalFor := func(person string) auth.Caller {
		return auth.Caller{ID: "portal", Source: &auth.Source{Subject: person}}
	}
	for name, c := range map[string]struct {
		first, second auth.Caller
		share         bool
	}{
		"two people":                     {auth.Caller{ID: "eager"}, auth.Caller{ID: "calm"}, false},
		"two tokens of one person":       {auth.Caller{ID: "eager", TokenID: "tok_1"}, auth.Caller{ID: "eager", TokenID: "tok_2"}, true},
		"two repositories of a pipeline": {run("shop"), run("cart"), false},
		"two runs of a repository":       {run("shop"), run("shop"), true},
		"two people of a portal":         {portalFor("dev"), portalFor("lead"), true},
	} {
		t.Run(name, func(t *testing.T) {
			service := New(&state.DB{Config: config.Config{Callers: config.Callers{CallsPerMinute: 1}}})
			if err := service.limit(c.first); err != nil {
				t.Fatal(err)
			}
			refusal, refused := errors.AsType[*problem.Error](service.limit(c.second))
			if refused != c.share || refused && (refusal.Reason != problem.RateLimited || refusal.RetryAfter <= 0) {
				t.Errorf("got %#v", refusal)
			}
		})
	}
}

func TestOnlySoManyUnauthenticatedCallsAreAudited(t *testing.T) {
	for name, c := range map[string]struct {
		earlier int
		after   time.Duration
		record  bool
		skipped int
	}{
		"the last within the limit":    {earlier: maxAuditedPerMinute - 1, record: true},
		"the first over it":            {earlier: maxAuditedPerMinute, after: 59 * time.Second},
		"the first of the next minute": {earlier: maxAuditedPerMinute + 7, after: time.Minute, record: true, skipped: 7},
	} {
		t.Run(name, func(t *testing.T) {
			var sampler refusalSampler
			for range c.earlier {
				sampler.admit(start)
			}
			if record, skipped := sampler.admit(start.Add(c.after)); record != c.record || skipped != c.skipped {
				t.Errorf("got %t, after %d that were skipped", record, skipped)
			}
			if _, skipped := sampler.admit(start.Add(c.after)); skipped != 0 {
				t.Errorf("the next reports %d again", skipped)
			}
		})
	}
}
