package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

func (a *app) upgradeCommand() *cobra.Command {
	upgrades := a.upgrades()
	cmd := a.upgradeCreateCommand("upgrade", "Move a cluster to the next Kubernetes version, or back, in stages")
	askForOne := cmd.RunE
	// Without a version or a file it only holds the other commands, so that a misspelt one is not taken for a cluster.
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if asksForUpgrade(cmd) {
			return cobra.MaximumNArgs(1)(cmd, args)
		} else if err := knownCommand(cmd, args); err != nil {
			return fmt.Errorf("%w\nTo upgrade a cluster, give --to VERSION", err)
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return lo.Ternary(cmd.Flags().NFlag() > 0, askForOne, showHelp)(cmd, args)
	}
	cmd.AddCommand(
		a.upgradeCheckCommand(), a.upgradeCreateCommand("create", "Ask for an upgrade, and show every stage's plan"),
		a.upgradeListCommand(), a.upgradeShowCommand(), a.upgradeApproveCommand(), a.upgradeRetryCommand(),
		upgrades.watchCommand("Follow an upgrade to its end",
			"The exit code is 0 if it succeeds, 3 if it is blocked, 4 if it is cancelled or aborted, 5 if it halts and 6 after --timeout."),
		upgrades.actionCommand("reject", "Reject an upgrade that has not started", (*api.Client).RejectUpgrade),
		upgrades.actionCommand("pause", "Pause an upgrade; a drain stops after its batch, and what EKS has begun goes on", (*api.Client).PauseUpgrade),
		upgrades.actionCommand("resume", "Resume a paused upgrade", (*api.Client).ResumeUpgrade),
		upgrades.actionCommand("cancel", "Stop an upgrade where it is, and roll nothing back", (*api.Client).CancelUpgrade),
		upgrades.actionCommand("abort", "Take an upgrade back: the nodes, the add-ons, and then the control plane", (*api.Client).AbortUpgrade),
	)
	return cmd
}

func (a *app) upgradeListCommand() *cobra.Command {
	var cluster, state string
	var limit int
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List upgrades, newest first",
		Args:  cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListUpgrades(ctx, &api.ListUpgradesParams{
					Cluster: lo.EmptyableToPtr(cluster), State: lo.EmptyableToPtr(api.UpgradeState(state)), PageSize: size, PageToken: token,
				})
			}, "ID CLUSTERS TO STATE WAVE REQUESTER CREATED", func(u api.Upgrade) []string {
				return []string{
					u.ID, english.AtMost(clusterNames(u.Clusters), 2), u.To + lo.Ternary(u.Rollback, " (back)", ""), words(u.State),
					fmt.Sprintf("%d/%d", u.Wave, u.WaveCount), u.Requester.Name, formatTime(u.CreatedAt),
				}
			})
		}),
	}
	cmd.Flags().StringVar(&cluster, "cluster", "", "only this cluster's")
	cmd.Flags().StringVar(&state, "state", "", "only this state")
	limitFlag(cmd, &limit, 50)
	return cmd
}

func (a *app) upgradeShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show ID", Aliases: []string{"get"}, Args: a.upgrades().idArgument(),
		Short: "Show an upgrade's findings, its stages with their plans, and how long rollback stays open",
	}
	view := upgradeViewFlags(cmd)
	cmd.Flags().StringVar(&view.cluster, "cluster", "", "only this cluster's findings and stages, by its name or id")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		upgrade, err := a.upgrades().read(ctx, client, args[0])
		if err != nil {
			return err
		}
		return a.showUpgrade(ctx, client, upgrade, view)
	})
	return cmd
}

func (a *app) showUpgrade(ctx context.Context, client *api.Client, upgrade api.Upgrade, view *upgradeView) error {
	if a.format == formatJSON {
		return a.writeJSON(upgrade)
	}
	return view.print(ctx, client, a.out, upgrade)
}

func (a *app) upgradeApproveCommand() *cobra.Command {
	var digest, comment string
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Approve every stage of an upgrade, and its abort",
		Long: "Approve every stage of an upgrade, and its abort. Without --digest it shows the plans and asks.\n" +
			"It also approves a plan that has halted the upgrade by differing from its preview.",
		Args: a.upgrades().idArgument(),
	}
	view, watch := upgradeViewFlags(cmd), watchFlags(cmd)
	cmd.Flags().StringVar(&digest, "digest", "", "the digest that was printed with the plans that you have read")
	cmd.Flags().StringVar(&comment, "comment", "", "kept in the audit history")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) (err error) {
		if digest == "" {
			if digest, err = a.confirmUpgrade(ctx, client, args[0], view); err != nil {
				return err
			}
		}
		upgrade, err := read[api.Upgrade](client.ApproveUpgrade(ctx, args[0], api.NewUpgradeApproval{Digest: digest, Comment: lo.EmptyableToPtr(comment)}))
		if err != nil {
			return err
		}
		return a.upgrades().reportOrFollow(ctx, client, upgrade, watch)
	})
	return cmd
}

// confirmUpgrade gives the digest of the plans that the person has read and agreed to.
func (a *app) confirmUpgrade(ctx context.Context, client *api.Client, id string, view *upgradeView) (string, error) {
	upgrade, err := a.upgrades().read(ctx, client, id)
	if err != nil {
		return "", err
	} else if !awaitsApproval(upgrade) {
		return "", errors.New("none of the upgrade's plans awaits approval; " + printable(describeUpgrade(upgrade)))
	}
	if err := view.review(ctx, client, a.progress(), upgrade); err != nil {
		return "", err
	}
	if !a.confirm(ctx, "Approve this upgrade?") {
		return "", errors.New("nothing was approved; in a script, give --digest " + upgrade.Digest)
	}
	return upgrade.Digest, nil
}

func (a *app) upgradeRetryCommand() *cobra.Command {
	var skipCheck bool
	cmd := a.upgrades().actionCommand("retry", "Continue a halted upgrade, or plan a blocked one again",
		//nolint:revive // It has the signature of a method expression.
		func(client *api.Client, ctx context.Context, id api.ID, body api.Comment, _ ...api.RequestEditorFn) (*http.Response, error) {
			return client.RetryUpgrade(ctx, id, api.UpgradeRetry{Comment: body.Comment, SkipCheck: &skipCheck})
		})
	cmd.Flags().BoolVar(&skipCheck, "skip-check", false, "where a health gate has halted it, go on past that gate")
	return cmd
}
