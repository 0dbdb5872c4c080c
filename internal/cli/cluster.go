package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

const clusterName = "the cluster's name, ARN or id"

func (a *app) clusterCommand() *cobra.Command {
	return group("cluster", "Find, register, change, list and unregister clusters",
		a.clusterDiscoverCommand(), a.clusterRegisterCommand(), a.clusterUpdateCommand(),
		a.clusterListCommand(), a.clusterShowCommand(), a.clusterSupportCommand(), a.clusterUnregisterCommand())
}

// clusterFlags adds the settings that a cluster can change later. The function gives those that were set.
func clusterFlags(cmd *cobra.Command) func() api.ClusterUpdate {
	flags := cmd.Flags()
	flags.String("environment", "", "such as dev or prod")
	flags.String("team", "", "the team that owns the cluster")
	flags.String("role-arn", "", "the role to assume in the cluster's account")
	flags.String("read-role-arn", "", "a read-only role, to assume for everything but runs")
	flags.String("external-id", "", "the external id that the role requires")
	flags.String("proxy-url", "", "a proxy that leads to the cluster's Kubernetes API")
	labels := flags.StringToString("label", nil, "KEY=VALUE; give it once for each label that the cluster should have")
	grants := &grantsFlag{}
	flags.Var(grants, "grant", `TEAM:KIND,...[:NAMESPACE,...] lets another team ask for those; give it once for each, or "" for none`)
	given := func(name string) *string {
		if !flags.Changed(name) {
			return nil
		}
		return new(cmd.Flag(name).Value.String())
	}
	return func() api.ClusterUpdate {
		update := api.ClusterUpdate{
			Environment: given("environment"), Team: given("team"),
			RoleARN: given("role-arn"), ReadRoleARN: given("read-role-arn"), ExternalID: given("external-id"), ProxyURL: given("proxy-url"),
		}
		if flags.Changed("label") {
			update.Labels = new(api.Labels(*labels))
		}
		update.Grants = grants.given
		return update
	}
}

func (a *app) clusterRegisterCommand() *cobra.Command {
	var region string
	cmd := &cobra.Command{
		Use:     "register NAME",
		Aliases: []string{"create", "add"},
		Short:   "Register an EKS cluster, once Fitout has reached it",
		Example: "  fitout cluster register orders-dev --region us-west-2 --environment dev --team orders",
		Args:    oneArgument("the cluster's name in EKS"),
	}
	settings := clusterFlags(cmd)
	cmd.Flags().StringVar(&region, "region", "", "the cluster's region")
	require(cmd, "region", "environment", "team")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		given := settings()
		return showAnswer(a, printCluster)(read[api.Cluster](client.RegisterCluster(ctx, api.NewCluster{
			Name: args[0], Region: region, Team: *given.Team, Environment: *given.Environment,
			RoleARN: given.RoleARN, ReadRoleARN: given.ReadRoleARN, ExternalID: given.ExternalID,
			ProxyURL: given.ProxyURL, Labels: given.Labels, Grants: given.Grants,
		})))
	})
	return cmd
}

func (a *app) clusterUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update CLUSTER",
		Short: "Change how a cluster is reached or described, or whose it is; an empty value clears a setting",
		Args:  oneArgument(clusterName),
	}
	settings := clusterFlags(cmd)
	version := cmd.Flags().Int64("if-match", 0, "the version that you read; the change is refused if there is a later one")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		var conditions []api.RequestEditorFn
		if cmd.Flag("if-match").Changed {
			conditions = append(conditions, api.IfMatch(*version))
		}
		return showAnswer(a, printCluster)(read[api.Cluster](client.UpdateCluster(ctx, args[0], settings(), conditions...)))
	})
	return cmd
}

func (a *app) clusterUnregisterCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unregister CLUSTER",
		Short: "Unregister a cluster that has no enablements; its requests and its history stay",
		Args:  oneArgument(clusterName),
		RunE: a.remote(func(ctx context.Context, client *api.Client, args []string) error {
			return showAnswer(a, func(p *printer, cluster api.Cluster) {
				p.line(0, plain, "The cluster %s is unregistered.", cluster.Name)
			})(read[api.Cluster](client.UnregisterCluster(ctx, args[0])))
		}),
	}
}

func (a *app) clusterShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show CLUSTER",
		Short: "Show a cluster, with when its support ends",
		Args:  oneArgument(clusterName),
		RunE: a.remote(func(ctx context.Context, client *api.Client, args []string) error {
			return showAnswer(a, printCluster)(read[api.Cluster](client.GetCluster(ctx, args[0])))
		}),
	}
}

// clusterReferences gives, by id, what a person would call each cluster in a request: its name, or else its ARN.
// Both mean the latest cluster to have had them, so an earlier one is left out.
func clusterReferences(ctx context.Context, client *api.Client) (map[string]string, error) {
	clusters, _, err := readList[api.Cluster](0, func(size *int, token *string) (*http.Response, error) {
		return client.ListClusters(ctx, &api.ListClustersParams{PageSize: size, PageToken: token})
	})
	latest := lo.UniqBy(clusters, func(cluster api.Cluster) string { return cluster.ARN }) // The list has the newest first.
	named := lo.CountValuesBy(latest, func(cluster api.Cluster) string { return cluster.Name })
	return lo.SliceToMap(latest, func(cluster api.Cluster) (string, string) {
		return cluster.ID, lo.Ternary(named[cluster.Name] == 1, cluster.Name, cluster.ARN)
	}), err
}

func (a *app) clusterListCommand() *cobra.Command {
	var region, environment, team string
	var limit int
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List clusters, newest first",
		Args:  cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListClusters(ctx, &api.ListClustersParams{
					Region: lo.EmptyableToPtr(region), Environment: lo.EmptyableToPtr(environment),
					Team: lo.EmptyableToPtr(team), PageSize: size, PageToken: token,
				})
			}, "ID NAME ACCOUNT REGION ENVIRONMENT TEAM STATE KUBERNETES SUPPORT UNTIL EXTRA/MONTH", func(cluster api.Cluster) []string {
				state, standing := "present", supportCells(cluster.Support)
				if cluster.GoneAt != nil {
					state, standing = "gone", []string{"-", "-", "-"}
				}
				return append([]string{
					cluster.ID, cluster.Name, cluster.AccountID, cluster.Region, cluster.Environment, cluster.Team, state, cmp.Or(lo.FromPtr(cluster.KubernetesVersion), "-"),
				}, standing...)
			})
		}),
	}
	cmd.Flags().StringVar(&region, "region", "", "only this region")
	cmd.Flags().StringVar(&environment, "environment", "", "only this environment")
	cmd.Flags().StringVar(&team, "team", "", "only this team's")
	limitFlag(cmd, &limit, 0)
	return cmd
}

func printCluster(p *printer, cluster api.Cluster) {
	role := lo.FromPtr(cluster.RoleARN)
	if cluster.HasExternalID {
		role += ", with an external id"
	}
	var grants []string
	for _, grant := range *cmp.Or(cluster.Grants, &api.ClusterGrants{}) {
		grants = append(grants, formatGrant(grant))
	}
	p.fields(slices.Concat([][2]string{
		{"Cluster", cluster.ID}, {"Name", cluster.Name}, {"ARN", cluster.ARN}, {"Environment", cluster.Environment}, {"Team", cluster.Team},
		{"Kubernetes", lo.FromPtr(cluster.KubernetesVersion)},
	}, supportFields(cluster), [][2]string{
		{"Gone", goneSince(cluster)}, {"Role", role}, {"Read role", lo.FromPtr(cluster.ReadRoleARN)},
		{"Proxy", lo.FromPtr(cluster.ProxyURL)}, {"Labels", formatLabels(cluster.Labels)}, {"Grants", strings.Join(grants, " ")},
		{"Version", fmt.Sprint(lo.FromPtr(cluster.Version))},
	})...)
	for _, warning := range cluster.Warnings {
		p.line(0, yellow, "warning: %s", warning)
	}
}

func goneSince(cluster api.Cluster) string {
	if cluster.GoneAt == nil {
		return ""
	}
	// Its name may mean a later cluster.
	return "since " + formatTime(*cluster.GoneAt) + "; `fitout assess " + cluster.ID + "` lists what it has left behind"
}

func formatLabels(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ", ")
}
