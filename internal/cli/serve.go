package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/certs"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/server"
	"github.com/fitout-eks/fitout/internal/store/secret"
	"github.com/fitout-eks/fitout/internal/telemetry"
)

const chartRepositoryVariable = "FITOUT_CHART_REPOSITORY"

type serveFlags struct {
	databaseFlags
	listen, metricsListen, config, tlsCert, tlsKey string
	only, logFormat, logLevel                      string
	shutdownDelay                                  time.Duration
}

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

func (a *app) serveCommand() *cobra.Command {
	flags := serveFlags{logLevel: "info"}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the API, the web UI and the workers",
		Long: "Run the API, the web UI and the workers, after migrating the database.\n\n" +
			"The database is the one at " + databaseVariable + ", or else a private PostgreSQL under --data-dir.\n" +
			"AWS credentials and endpoints are found as by any AWS program. OTEL_EXPORTER_OTLP_ENDPOINT turns tracing on.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := a.serve(cmd.Context(), flags)
			if cmd.Context().Err() != nil && errors.Is(err, context.Canceled) {
				return nil // Being interrupted is how this command ends.
			}
			return err
		},
	}
	cmd.Flags().StringVar(&flags.listen, "listen", defaultListen, "address to serve on")
	cmd.Flags().StringVar(&flags.metricsListen, "metrics-listen", "", "address to serve /metrics on, in plain HTTP and with no token")
	flags.addTo(cmd, "directory of the private PostgreSQL")
	cmd.Flags().StringVar(&flags.config, "config", "", "YAML file of the operator's settings")
	cmd.Flags().StringVar(&flags.tlsCert, "tls-cert", "", "PEM file of the certificate and its chain, read again when it changes")
	cmd.Flags().StringVar(&flags.tlsKey, "tls-key", "", "PEM file of the certificate's key")
	cmd.Flags().DurationVar(&flags.shutdownDelay, "shutdown-delay", 0, "how long /readyz fails before the listener closes")
	choiceFlag(cmd, &flags.only, "only", "run one half of the server", string(server.API), string(server.Workers))
	choiceFlag(cmd, &flags.logFormat, "log-format", "the log's format, which follows -o when unset", string(formatText), string(formatJSON))
	choiceFlag(cmd, &flags.logLevel, "log-level", "the least that is logged", "debug", "info", "warn", "error")
	return cmd
}

// serve checks every setting before it touches the database.
func (a *app) serve(ctx context.Context, flags serveFlags) (err error) {
	asJSON := flags.logFormat == string(formatJSON) || flags.logFormat == "" && a.format == formatJSON
	options := server.Options{
		Log: telemetry.NewLog(a.Err, logLevels[flags.logLevel], asJSON), Only: server.Part(flags.only), ShutdownDelay: flags.shutdownDelay, Version: version(),
	}
	slog.SetDefault(options.Log) // For the traces of panics.
	if flags.shutdownDelay < 0 {
		return errors.New("--shutdown-delay must not be negative")
	}
	if options.Config, err = a.loadConfig(flags.config); err != nil {
		return err
	}
	if options.Certificate, err = flags.certificate(options.Log); err != nil {
		return err
	}
	if options.AWS, err = cloud.LoadConnector(ctx); err != nil {
		return err
	}
	var stopTracing func()
	if options.Tracer, stopTracing, err = telemetry.StartTracing(ctx, a.Getenv, options.Version, options.Log); err != nil {
		return err
	}
	defer stopTracing()
	if options.Listener, err = listen(ctx, "--listen", flags.listen); err != nil {
		return err
	}
	defer func() { _ = options.Listener.Close() }()
	if flags.metricsListen != "" {
		if options.MetricsListener, err = listen(ctx, "--metrics-listen", flags.metricsListen); err != nil {
			return err
		}
		defer func() { _ = options.MetricsListener.Close() }()
	}
	return a.withDatabase(ctx, flags.databaseFlags, options.Log, func(url string, keys secret.Keys) error {
		options.DatabaseURL, options.Config.Keys = url, keys
		return server.Run(ctx, options)
	})
}

func (a *app) loadConfig(path string) (config.Config, error) {
	settings, err := config.Load(path)
	if err != nil {
		return settings, fmt.Errorf("--config: %w", err)
	}
	if _, err := helm.NewSources(settings.Charts); err != nil {
		return settings, fmt.Errorf("--config: charts: %w", err)
	}
	if repository := a.Getenv(chartRepositoryVariable); repository != "" && settings.Charts.Repository == "" {
		settings.Charts.Repository = repository
		if _, err := helm.NewSources(settings.Charts); err != nil {
			return settings, fmt.Errorf("%s: %w", chartRepositoryVariable, err)
		}
	}
	return settings, nil
}

// certificate is nil without TLS.
func (f serveFlags) certificate(log *slog.Logger) (pair *certs.Pair, err error) {
	if (f.tlsCert == "") != (f.tlsKey == "") {
		return nil, errors.New("--tls-cert and --tls-key must be given together")
	}
	if f.tlsCert != "" {
		if pair, err = certs.LoadPair(f.tlsCert, f.tlsKey, log); err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	return pair, nil
}

func listen(ctx context.Context, flag, address string) (net.Listener, error) {
	// An empty address would be any port on every interface.
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return nil, fmt.Errorf("%s must be a host and a port, such as %s", flag, defaultListen)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", flag, err)
	}
	return listener, nil
}

func (a *app) logger() *slog.Logger {
	return telemetry.NewLog(a.Err, slog.LevelInfo, a.format == formatJSON)
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func choiceFlag(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	cmd.Flags().Var(choice{value, allowed}, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return errors.New("must be " + strings.Join(c.allowed, " or "))
	}
	*c.value = text
	return nil
}
