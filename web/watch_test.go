package web

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"
)

// counted is a reviser whose revision a test sets.
type counted struct {
	revision atomic.Value
	polls    atomic.Int32
}

func (c *counted) revise(context.Context) (string, error) {
	c.polls.Add(1)
	revision, _ := c.revision.Load().(string)
	return revision, nil
}

func TestOpenPagesShareOneWatch(t *testing.T) {
	const pages = 200
	for name, c := range map[string]struct {
		change func(object, access *counted)
		lasts  time.Duration
		want   int
	}{
		"nothing changes":    {func(_, _ *counted) {}, 5 * pollInterval, 0},
		"the object changes": {func(object, _ *counted) { object.revision.Store("2") }, pollInterval, pages},
		"access changes":     {func(_, access *counted) { access.revision.Store("2") }, pollInterval, pages},
		"a refresh is due":   {func(_, _ *counted) {}, refreshInterval, pages},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var object, access counted
				w := newWatch(access.revise)
				updates, cancels := make([]<-chan *update, pages), make([]func(), pages)
				for i := range pages {
					updates[i], cancels[i] = w.subscribe("/rollouts/rol_1", object.revise, revisions{})
				}
				c.change(&object, &access)
				time.Sleep(c.lasts) // The bubble's clock, which takes no time.
				synctest.Wait()

				var updated, reads int
				for i := range pages {
					if len(updates[i]) > 0 {
						updated += lo.Must(share(t.Context(), <-updates[i], "key", func(context.Context) (int, error) { reads++; return 1, nil }))
					}
					cancels[i]()
				}
				time.Sleep(3 * pollInterval)
				if polls := int(object.polls.Load()); updated != c.want || reads != min(c.want, 1) || polls != int(c.lasts/pollInterval) {
					t.Errorf("%d pages were updated by %d reads, after %d polls in %s", updated, reads, polls, c.lasts)
				}
			})
		})
	}
}
