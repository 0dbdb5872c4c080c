package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/a-h/templ"

	"github.com/fitout-eks/fitout/internal/service/problem"
)

const sendTimeout = 30 * time.Second

// livePage is what a stream knows of the page that it keeps up to date.
type livePage struct {
	// topic names its object, and revise is the same for all pages of that. It also changes with the switch that pauses every run.
	topic  string
	revise reviser
	// parts each have an id, by which app.js puts them in place. They are for the caller in the context.
	parts func(context.Context, *update) ([]templ.Component, error)
}

// stream sends the parts of a page again as they change, in server-sent events.
func (s *server) stream(w http.ResponseWriter, r *http.Request, page livePage) error {
	// The page's first poll has its caller authenticated again, since access may have changed since this call began.
	var seen revisions
	var err error
	if seen.object, err = page.revise(r.Context()); err != nil {
		return err
	}
	html, err := s.renderParts(r.Context(), page, &update{})
	if err != nil {
		return err
	}
	updates, unsubscribe := s.watch.subscribe(page.topic, page.revise, seen)
	defer unsubscribe()
	s.watchShutdown.Do(func() {
		if httpServer, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok {
			httpServer.RegisterOnShutdown(sync.OnceFunc(func() { close(s.stopping) }))
		}
	})
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	for html == "" || sendEvent(w, "update", html) == nil {
		select {
		case <-r.Context().Done():
			return nil
		case <-s.stopping:
			return nil
		case next := <-updates:
			if html, err = s.renderUpdate(r, page, seen, next); err != nil {
				s.endStream(w, r, err)
				return nil
			}
			seen = next.revisions
		}
	}
	return nil
}

// renderUpdate is empty if the page is up to date, as after someone else's sign-in.
func (s *server) renderUpdate(r *http.Request, page livePage, seen revisions, next *update) (string, error) {
	if next.err != nil {
		return "", next.err
	}
	rights := callerOf(r.Context()).Memberships
	if next.access != seen.access {
		if err := s.authenticate(r); err != nil {
			return "", err
		}
	}
	if next.object == seen.object && !next.refresh && slices.Equal(rights, callerOf(r.Context()).Memberships) {
		return "", nil
	}
	return s.renderParts(r.Context(), page, next)
}

// endStream tells a page that has lost its right to what it shows. After any other failure, the page connects again.
func (s *server) endStream(w http.ResponseWriter, r *http.Request, cause error) {
	if refusal, refused := errors.AsType[*problem.Error](cause); refused {
		_ = sendEvent(w, "end", problemTitles[refusal.Reason]+".") // The stream ends either way.
	} else if r.Context().Err() == nil {
		s.log.WarnContext(r.Context(), "a stream of events broke off", "error", cause)
	}
}

func (s *server) renderParts(ctx context.Context, page livePage, next *update) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	parts, err := page.parts(ctx, next)
	if err != nil {
		return "", err
	}
	pause, err := share(ctx, next, "pause", s.services.Requests.GetPause)
	if err != nil {
		return "", err
	}
	return renderHTML(ctx, append(parts, pauseBanner(pause))...)
}

func renderHTML(ctx context.Context, parts ...templ.Component) (string, error) {
	var html strings.Builder
	if err := templ.Join(parts...).Render(ctx, &html); err != nil {
		return "", fmt.Errorf("rendering an update: %w", err)
	}
	return html.String(), nil
}

// sendEvent writes its text as a JSON string, in which no line break of a user's can start another event.
func sendEvent(w http.ResponseWriter, name, text string) error {
	controller := http.NewResponseController(w)
	if err := controller.SetWriteDeadline(time.Now().Add(sendTimeout)); err != nil {
		return fmt.Errorf("extending the stream's deadline: %w", err)
	}
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	if _, err := fmt.Fprintf(w, "event: %s\ndata: %s\n", name, data.String()); err != nil {
		return fmt.Errorf("sending an event: %w", err)
	}
	return controller.Flush()
}
