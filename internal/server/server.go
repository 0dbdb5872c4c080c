// Package server puts the API, the UI and the workers together over one database.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"time"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"github.com/fitout-eks/fitout/internal/certs"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/httpapi"
	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/telemetry"
	"github.com/fitout-eks/fitout/internal/worker"
	"github.com/fitout-eks/fitout/web"
)

// Part is a half of the server that can run without the other.
type Part string

// The UI goes with the API.
const (
	API     Part = "api"
	Workers Part = "workers"
)

// Options are all that a server needs.
type Options struct {
	Listener    net.Listener
	DatabaseURL string
	AWS         *cloud.Connector
	Config      config.Config
	Log         *slog.Logger

	// The rest may be left out.
	Only            Part
	Certificate     *certs.Pair
	MetricsListener net.Listener
	Tracer          trace.Tracer
	Version         string
	// ShutdownDelay is how long /readyz fails before the listener closes.
	ShutdownDelay time.Duration
}

func (o Options) url() string {
	if o.Certificate != nil {
		return "https://" + o.Listener.Addr().String()
	}
	return "http://" + o.Listener.Addr().String()
}

// Run migrates the database, and serves until ctx ends. Readiness then fails and the workers hand over their runs.
// The listener closes after the delay, and calls under way are finished.
func Run(ctx context.Context, options Options) error {
	log := options.Log
	pool, err := store.Open(ctx, options.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	schema, err := store.Migrate(ctx, pool, options.Config.Keys)
	if err != nil {
		return err
	}
	if options.Only == Workers && options.Config.BaseURL == "" {
		log.WarnContext(ctx, "without public_url in the config, the links in notifications lead to this replica, which has no UI")
	}
	options.Config.BaseURL = cmp.Or(options.Config.BaseURL, options.url())
	options.Config.SignIn.ServesTLS = options.Certificate != nil
	watch := telemetry.New(telemetry.Options{
		Pool: pool, Log: log, Tracer: options.Tracer, Scraped: options.MetricsListener != nil, Version: options.Version, Certificate: options.Certificate,
	})
	services, err := service.New(ctx, pool, service.Options{
		AWS: options.AWS.With(options.Config.AWSRates, watch.CalledAWS), Config: options.Config, Log: log, Observer: watch,
	})
	if err != nil {
		return err
	}
	if err := services.Requests.ApplyRulesToWaiting(ctx); err != nil {
		return err
	}
	started := []any{"url", options.url(), "schema", schema, "version", options.Version}
	group, running := errgroup.WithContext(ctx)
	routes := router{api: httpapi.New(services, log), running: running}
	if options.Only != Workers {
		routes.ui = web.New(services, options.Config.SignIn, log)
	}
	if options.Only != API {
		group.Go(func() error { return worker.Run(running, pool, services, watch, log) })
	}
	open, closeListeners := context.WithCancel(context.WithoutCancel(ctx))
	defer closeListeners()
	group.Go(func() error {
		return serveHTTP(open, options.Listener, options.Certificate, watch.WatchHTTP(routes), log)
	})
	if options.MetricsListener != nil {
		started = append(started, "metrics", "http://"+options.MetricsListener.Addr().String()+"/metrics")
		group.Go(func() error { return serveHTTP(open, options.MetricsListener, nil, watch.MetricsHandler(), log) })
	}
	log.InfoContext(ctx, "serving", started...)

	<-running.Done()
	if ctx.Err() != nil { // After a failure there is nothing to wait for.
		log.InfoContext(ctx, "shutting down", "delay", options.ShutdownDelay.String())
		time.Sleep(options.ShutdownDelay)
	}
	closeListeners()
	return group.Wait()
}
