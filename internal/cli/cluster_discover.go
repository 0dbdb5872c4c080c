package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/input"
)

// discoveryFlags are those that a file takes the place of.
type discoveryFlags struct {
	roles, readRoles, regions, labelTags                   []string
	externalID, team, environment, teamTag, environmentTag string
}

func (a *app) clusterDiscoverCommand() *cobra.Command {
	var given discoveryFlags
	var file string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "discover",
		Short: "Find the clusters of some accounts, and register them",
		Long: "Find the clusters of some accounts, and register them. It writes nothing to AWS, and can be repeated.\n" +
			"An account that cannot be read fails alone, and the exit code is then 1.",
		Example: "  fitout cluster discover --role-arn arn:aws:iam::123456789012:role/fitout --region us-west-2 " +
			"--team platform --environment prod --dry-run\n" +
			"  fitout cluster discover -f accounts.yaml",
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&given.roles, "role-arn", nil, "the role to assume in an account; repeatable; with none, it is Fitout's own account")
	flags.StringArrayVar(&given.readRoles, "read-role-arn", nil, "a read-only role, for the --role-arn of the same account; repeatable")
	flags.StringVar(&given.externalID, "external-id", "", "the external id that the roles require")
	flags.StringSliceVar(&given.regions, "region", nil, "a region to look in; repeatable")
	flags.StringVar(&given.team, "team", "", "the team that owns the clusters")
	flags.StringVar(&given.environment, "environment", "", "their environment, such as dev or prod")
	flags.StringVar(&given.teamTag, "team-tag", "", "the EKS tag that names a cluster's team; --team is for those without it")
	flags.StringVar(&given.environmentTag, "environment-tag", "", "the same for the environment")
	flags.StringArrayVar(&given.labelTags, "label-tag", nil, "an EKS tag that becomes a label; repeatable")
	flags.BoolVar(&dryRun, "dry-run", false, "only say what would be registered")
	flags.StringVarP(&file, "file", "f", "", "a body of POST /v1/discoveries in YAML or JSON, or - for standard input")
	for _, name := range []string{"role-arn", "read-role-arn", "external-id", "region", "team", "environment", "team-tag", "environment-tag", "label-tag"} {
		cmd.MarkFlagsMutuallyExclusive("file", name)
	}

	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
		params, err := a.readDiscovery(file, given)
		if err != nil {
			return err
		}
		dryRun = dryRun || params.DryRun != nil && *params.DryRun
		params.DryRun = &dryRun
		found, err := read[api.Discovery](client.DiscoverClusters(ctx, params))
		if err != nil {
			return err
		}
		if err := show(a, found, printDiscovery); err != nil {
			return err
		}
		if dryRun {
			a.stderr().line(0, plain, "This was a dry run, so nothing was registered.")
		}
		return discoveryError(found)
	})
	return cmd
}

func (a *app) readDiscovery(file string, flags discoveryFlags) (params api.NewDiscovery, _ error) {
	if file == "" {
		return flags.params()
	}
	written, err := requestfile.ReadOne(file, a.In, input.Schema("NewDiscovery").Validate)
	if err != nil {
		return params, err
	}
	body, _ := json.Marshal(written.Value) // What has passed a schema encodes.
	err = json.Unmarshal(body, &params)
	return params, err
}

func (f discoveryFlags) params() (api.NewDiscovery, error) {
	params := api.NewDiscovery{
		Regions: f.regions, Team: f.team, Environment: f.environment, TeamTag: lo.EmptyableToPtr(f.teamTag),
		EnvironmentTag: lo.EmptyableToPtr(f.environmentTag), LabelTags: f.labelTags,
	}
	// An unset shell variable must not pass for Fitout's own account.
	if slices.Contains(f.roles, "") {
		return params, errors.New("a --role-arn is empty")
	} else if len(f.regions) == 0 || f.team == "" || f.environment == "" {
		return params, errors.New("fitout cluster discover needs --region, --team and --environment, or -f")
	}
	if len(f.roles) == 0 {
		f.roles = []string{""}
	}
	for _, role := range f.roles {
		params.Accounts = append(params.Accounts, api.AccountAccess{RoleARN: lo.EmptyableToPtr(role), ExternalID: lo.EmptyableToPtr(f.externalID)})
	}
	for _, reader := range f.readRoles {
		i := slices.IndexFunc(f.roles, func(role string) bool { return inOneAccount(role, reader) })
		if i < 0 {
			return params, fmt.Errorf("--read-role-arn %s has no --role-arn in its account", reader)
		} else if params.Accounts[i].ReadRoleARN != nil {
			return params, fmt.Errorf("--read-role-arn %s is the second in its account", reader)
		}
		params.Accounts[i].ReadRoleARN = &reader
	}
	return params, nil
}

func inOneAccount(role, other string) bool {
	first, err := arn.Parse(role)
	second, otherErr := arn.Parse(other)
	return err == nil && otherErr == nil && first.Partition == second.Partition && first.AccountID == second.AccountID
}

func printDiscovery(p *printer, found api.Discovery) {
	if len(found.Clusters) == 0 {
		p.line(0, plain, "No cluster was found.")
		return
	}
	rows, outcomes := [][]string{{"OUTCOME", "NAME", "ACCOUNT", "REGION", "ENVIRONMENT", "TEAM", "ID", "DETAIL"}}, map[api.DiscoveryOutcome]int{}
	for _, c := range found.Clusters {
		outcomes[c.Outcome]++
		rows = append(rows, []string{
			words(c.Outcome), c.Name, c.AccountID, c.Region, lo.FromPtr(c.Environment),
			lo.FromPtr(c.Team), cmp.Or(lo.FromPtr(c.ID), "-"), lo.FromPtr(c.Detail),
		})
	}
	p.table(0, rows)
	p.heading("Clusters: " + formatCounts(outcomes) + ".")
}

func discoveryError(found api.Discovery) error {
	var failures []error
	for _, failure := range found.Failures {
		account := cmp.Or(lo.FromPtr(failure.RoleARN), "Fitout's own account")
		failures = append(failures, fmt.Errorf("%s in %s could not be read: %s", account, failure.Region, printable(failure.Message)))
	}
	return errors.Join(failures...)
}
