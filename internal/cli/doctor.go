package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/doctor"
	"github.com/fitout-eks/fitout/internal/telemetry"
)

func (a *app) doctorCommand() *cobra.Command {
	var configPath string
	var database databaseFlags
	var options doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the database, the access to each cluster, and the workers",
		Long: "Check the settings, the database, the access to each cluster, and the workers. It changes nothing.\n\n" +
			"Run it where the server runs, with the same environment and --config.\n" +
			"It exits with 0 if all is well, 2 after a warning, and 3 if a check has failed.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.doctor(cmd.Context(), configPath, database, options)
		},
	}
	cmd.Flags().StringVar(&configPath, "config", "", "YAML file of the operator's settings")
	database.addTo(cmd, "data directory of a running server")
	cmd.Flags().StringArrayVar(&options.Clusters, "cluster", nil, "check only this cluster, by name, id or ARN; may be repeated")
	cmd.Flags().BoolVar(&options.SkipKubernetes, "skip-kubernetes", false, "do not connect to the clusters' Kubernetes APIs")
	return cmd
}

func (a *app) doctor(ctx context.Context, configPath string, database databaseFlags, options doctor.Options) (err error) {
	settings, inConfig := a.loadConfig(configPath)
	keys, inKeys := a.loadKeys(database)
	_, options.MakesOwnKey = a.keyPath(database)
	checks := []doctor.Check{a.checkSettings(configPath, errors.Join(inConfig, inKeys))}
	options.IAM, options.Keys = settings.IAM, keys
	if inConfig == nil {
		options.Names = settings.Names()
	}
	if options.Pool, err = a.openRunningDatabase(ctx, database.dataDir); err != nil {
		checks = append(checks, doctor.NewCheck("database", doctor.Failed, "%v", err).WithRemedy("Check its address and password, and that PostgreSQL runs."))
	} else {
		defer options.Pool.Close()
	}
	if options.AWS, err = cloud.LoadConnector(ctx); err != nil {
		checks = append(checks, doctor.NewCheck("aws_identity", doctor.Failed, "%v", err).WithRemedy("Fix the AWS_ variables, or the shared AWS config."))
	}
	examined, err := doctor.Run(ctx, options)
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	checks = append(checks, examined...)

	switch err := show(a, checks, printChecks); {
	case err != nil:
		return err
	case doctor.Any(checks, doctor.Failed):
		return exitStatus{code: exitBlocked}
	case doctor.Any(checks, doctor.Warning):
		return exitStatus{code: exitChanges}
	}
	return nil
}

func (a *app) checkSettings(configPath string, inConfig error) doctor.Check {
	_, inTracing := telemetry.ValidateTracing(a.Getenv)
	if err := errors.Join(inConfig, inTracing); err != nil {
		return doctor.NewCheck("config", doctor.Failed, "%v", err).WithRemedy("Fix that, or `fitout serve` will not start.")
	} else if configPath == "" {
		return doctor.NewCheck("config", doctor.OK, "There is no --config, so the defaults hold.")
	}
	return doctor.NewCheck("config", doctor.OK, "%s is valid.", configPath)
}

func printChecks(p *printer, checks []doctor.Check) {
	styles := map[doctor.Status]textStyle{doctor.Warning: yellow, doctor.Failed: red, doctor.Skipped: faint}
	var cluster string
	for _, check := range checks {
		if check.Cluster != cluster {
			cluster = check.Cluster
			p.heading(cluster)
		}
		status, name := string(check.Status), check.Name
		for line := range strings.Lines(strings.TrimSpace(check.Message + "\n" + check.Remedy)) {
			p.line(0, styles[check.Status], "%-8s %-20s %s", status, name, strings.TrimSuffix(line, "\n"))
			status, name = "", ""
		}
	}
}
