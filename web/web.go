// Package web is the UI: pages rendered on the server. It checks what browsers send, and leaves every decision to the services.
package web

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/service/problem"
)

// Registering a cluster and checking for drift wait for AWS.
const callTimeout = time.Minute

type server struct {
	services *service.Services
	signIn   auth.SignIn
	log      *slog.Logger
	provider provider
	origins  *http.CrossOriginProtection
	// watch tells the open pages when what they show has changed.
	watch *watch
	// answers lets a form that is sent twice be handled once.
	answers recentAnswers
	// stopping is closed when the HTTP server shuts down, which would otherwise wait for every open stream.
	stopping      chan struct{}
	watchShutdown sync.Once
}

// Route is one page or form.
type Route struct {
	Method string
	// Pattern is a path, such as /requests/{id}.
	Pattern string
	// Public routes need no session.
	Public bool
	// streams lifts the limit on how long an answer may take.
	streams bool
	handle  handler
}

// A handler returns an error only before it has written anything. The error then becomes a page.
type handler func(w http.ResponseWriter, r *http.Request) error

func get(pattern string, handle handler) Route {
	return Route{Method: http.MethodGet, Pattern: pattern, handle: handle}
}

func post(pattern string, handle handler) Route {
	return Route{Method: http.MethodPost, Pattern: pattern, handle: handle}
}

func public(route Route) Route {
	route.Public = true
	return route
}

// Routes lists every route of the UI.
func Routes() []Route { return new(server).routes() }

func (s *server) routes() []Route {
	routes := []Route{
		public(get("/static/{file}", serveAsset)),
		public(get("/sign-in", s.showSignIn)),
		public(post("/sign-in", s.signInWithToken)),
		public(get("/auth/start", s.goToProvider)),
		public(get("/auth/callback", s.returnFromProvider)),
		post("/sign-out", s.signOut),
	}
	return slices.Concat(routes, s.requestRoutes(), s.rolloutRoutes(), s.upgradeRoutes(), s.pageRoutes(), s.docsRoutes())
}

// New returns the whole UI.
func New(services *service.Services, signIn auth.SignIn, log *slog.Logger) http.Handler {
	s := &server{
		services: services, signIn: signIn, log: log, provider: provider{signIn: signIn},
		origins: http.NewCrossOriginProtection(), stopping: make(chan struct{}), watch: newWatch(services.Identity.Revision),
	}
	// A proxy may change the Host header. Without a public URL there is nothing to add.
	_ = s.origins.AddTrustedOrigin(signIn.PublicURL)

	mux := http.NewServeMux()
	for _, route := range s.routes() {
		pattern := route.Method + " " + route.Pattern
		if route.Pattern == "/" {
			pattern += "{$}"
		}
		mux.Handle(pattern, s.serve(route))
	}
	mux.Handle("/", s.serve(Route{Public: true, handle: s.noSuchPage}))
	return mux
}

func (s *server) noSuchPage(_ http.ResponseWriter, r *http.Request) error {
	_ = s.authenticate(r) // Only so that someone who is signed in keeps the navigation.
	return problem.New(problem.NotFound, "There is no such page. The API's routes are listed at /docs.")
}

func (s *server) serve(route Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header())
		unreadable := readForm(w, r)
		r = r.WithContext(context.WithValue(r.Context(), visitKey{}, newVisit(r)))
		key := s.submissionKey(r, route)
		if key == "" || unreadable != nil {
			s.answer(w, r, route, unreadable)
			return
		}
		s.answers.once(w, r, key, func(w http.ResponseWriter, r *http.Request) bool { return s.answer(w, r, route, nil) })
	})
}

// answer runs a route's handler, or shows why not. It takes the error of reading the form, and tells whether all went well.
func (s *server) answer(w http.ResponseWriter, r *http.Request, route Route, unreadable error) (ok bool) {
	if !route.streams {
		ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
		defer cancel()
		r = r.WithContext(ctx)
	}
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // It is compared as net/http does.
			panic(cause)
		} else if cause != nil {
			s.answerError(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	err := s.authenticateAndValidate(r, route, unreadable)
	if err == nil {
		err = route.handle(w, r)
	}
	if err != nil {
		s.answerError(w, r, err)
	}
	return err == nil
}

func setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
}
