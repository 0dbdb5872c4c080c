package web

import (
	"context"
	"sync"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
)

const (
	// The watch asks the database, so it sees the work of every replica.
	pollInterval = time.Second
	// An unchanged page is sent again this often, which keeps its ages true and a proxy's connection open.
	refreshInterval = 20 * time.Second
	concurrentPolls = 4
)

// A reviser gives something that changes whenever an object does.
type reviser func(context.Context) (string, error)

// watch polls each object that open pages show, once for all of them. It runs only while there are some.
type watch struct {
	// access changes whenever someone may have lost a session or a role.
	access reviser

	mutex   sync.Mutex
	topics  map[string]*topic
	polling bool
}

// topic is one object, with the pages that show it.
type topic struct {
	revise reviser
	pages  map[*subscription]bool
}

// subscription is one open page's.
type subscription struct {
	// updates holds only the latest, so a slow browser holds up no other.
	updates chan *update
	// seen is as of the last that was sent.
	seen revisions
}

type revisions struct{ object, access string }

// update tells the pages of a topic to read their object again. It keeps what they can share of that work.
type update struct {
	revisions
	// refresh has a page sent even if its object has not changed.
	refresh bool
	// err is a failure to poll.
	err    error
	shared sync.Map
}

func newWatch(access reviser) *watch { return &watch{access: access, topics: map[string]*topic{}} }

// share computes a value once for all pages that ask for it by one key. It must not end with the first of them, whose browser may go.
func share[Value any](ctx context.Context, u *update, key string, compute func(context.Context) (Value, error)) (Value, error) {
	once, _ := u.shared.LoadOrStore(key, sync.OnceValues(func() (Value, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		return compute(ctx)
	}))
	return once.(func() (Value, error))()
}

// subscribe sends an update whenever the revisions differ from those that the page has seen, until it is cancelled.
func (w *watch) subscribe(name string, revise reviser, seen revisions) (updates <-chan *update, cancel func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.topics[name] == nil {
		w.topics[name] = &topic{revise: revise, pages: map[*subscription]bool{}}
	}
	its, page := w.topics[name], &subscription{updates: make(chan *update, 1), seen: seen}
	its.pages[page] = true
	if !w.polling {
		w.polling = true
		go w.run()
	}
	return page.updates, func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(its.pages, page)
		if len(its.pages) == 0 {
			delete(w.topics, name)
		}
	}
}

func (w *watch) run() {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for polls := 1; ; polls++ {
		<-ticker.C
		topics := w.openTopics()
		if len(topics) == 0 {
			return
		}
		w.poll(topics, polls%int(refreshInterval/pollInterval) == 0)
	}
}

// openTopics ends the polling if there are none.
func (w *watch) openTopics() []*topic {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.polling = len(w.topics) > 0
	return lo.Values(w.topics)
}

func (w *watch) poll(topics []*topic, refresh bool) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	access, accessErr := w.access(ctx)
	var group errgroup.Group
	group.SetLimit(concurrentPolls)
	for _, each := range topics {
		group.Go(func() error {
			next := &update{revisions: revisions{access: access}, refresh: refresh, err: accessErr}
			if accessErr == nil {
				next.object, next.err = each.revise(ctx)
			}
			w.notify(each, next)
			return nil
		})
	}
	_ = group.Wait() // Each update has its own error.
}

func (w *watch) notify(of *topic, next *update) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for page := range of.pages {
		if page.seen == next.revisions && !next.refresh && next.err == nil {
			continue
		}
		select {
		case <-page.updates:
		default:
		}
		page.seen = next.revisions
		page.updates <- next
	}
}
