package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

func (a *app) driftCommand() *cobra.Command {
	return group("drift", "Find and repair what was changed outside Fitout", a.driftListCommand(), a.driftCheckCommand(), a.driftRepairCommand())
}

func enablementPages(ctx context.Context, client *api.Client, filter api.ListEnablementsParams) pageCall {
	return func(size *int, token *string) (*http.Response, error) {
		filter.PageSize, filter.PageToken = size, token
		return client.ListEnablements(ctx, &filter)
	}
}

func (a *app) driftListCommand() *cobra.Command {
	var cluster, kind, team, state string
	cmd := &cobra.Command{Use: "list", Short: "List the enablements that have drifted, or whose last check could not run", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&cluster, "cluster", "", "only this cluster: an id, an ARN or a name")
	cmd.Flags().StringVar(&kind, "kind", "", "only this kind")
	cmd.Flags().StringVar(&team, "team", "", "only this team's")
	cmd.Flags().StringVar(&state, "state", "", "only this result, in place of drifted and unknown")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
		states := []api.DriftState{api.DriftStateDrifted, api.DriftStateUnknown}
		if state != "" {
			states = []api.DriftState{api.DriftState(state)}
		}
		all := []api.Enablement{}
		for _, state := range states {
			found, _, err := readList[api.Enablement](0, enablementPages(ctx, client, api.ListEnablementsParams{
				Cluster: lo.EmptyableToPtr(cluster), Kind: lo.EmptyableToPtr(api.Kind(kind)), Team: lo.EmptyableToPtr(team), Drift: &state,
			}))
			if err != nil {
				return err
			}
			all = append(all, found...)
		}
		return show(a, all, printDriftTable)
	})
	return cmd
}

func (a *app) driftCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [NAME...]",
		Short: "Check the active enablements of some clusters now",
		Long: "Check the active enablements of the named or selected clusters now, and wait for the results. It writes nothing to the accounts.\n" +
			"The exit code is 1 if any could not be checked, 2 if any has drifted, 6 after --timeout, and 0 if all are in sync.",
		Example: "  fitout drift check orders-dev\n  fitout drift check --all\n  fitout drift check --environment prod --except 'legacy-*'",
	}
	selector, watch := addSelectorFlags(cmd), timeoutFlag(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, names []string) error {
		for _, name := range names {
			if err := cmd.Flags().Set("name", name); err != nil {
				return fmt.Errorf("reading the name %q: %w", name, err)
			}
		}
		sweep, checked, stopped := sweeper[api.Enablement]{
			check: api.SweepCheckDrift, list: enablementPages(ctx, client, api.ListEnablementsParams{}), unlistedIsSettled: true,
			idOf: func(e api.Enablement) string { return e.ID },
			isSettled: func(e api.Enablement, startedAt time.Time) bool {
				return wasCheckedSince(e, startedAt) || e.State != api.EnablementStateActive || e.UpdatedAt.After(startedAt)
			},
		}.run(ctx, a, client, selector, watch)
		if checked == nil {
			return stopped
		}
		counts := map[api.DriftState]int{}
		for i := range checked {
			if !wasCheckedSince(checked[i], sweep.StartedAt) {
				checked[i].Drift = nil // An earlier result must not pass for this one.
			}
			counts[driftStateOf(checked[i])]++
		}
		return cmp.Or(show(a, checked, func(p *printer, checked []api.Enablement) {
			if notInSync := slices.DeleteFunc(checked, func(e api.Enablement) bool { return driftStateOf(e) == api.DriftStateInSync }); len(notInSync) > 0 {
				printDriftTable(p, notInSync)
				p.blank()
			}
			p.line(0, bold, "Enablements: %s.", cmp.Or(formatCounts(counts), "none"))
		}), stopped, driftExitStatus(counts))
	})
	return cmd
}

func wasCheckedSince(e api.Enablement, since time.Time) bool {
	return e.Drift != nil && e.Drift.CheckedAt.After(since)
}

func driftStateOf(e api.Enablement) api.DriftState {
	if e.Drift == nil {
		return api.DriftStateUnknown
	}
	return e.Drift.State
}

func driftExitStatus(counts map[api.DriftState]int) error {
	if unknown := counts[api.DriftStateUnknown]; unknown > 0 {
		return errors.New(english.Count(unknown, "enablement") + " could not be checked")
	} else if counts[api.DriftStateDrifted] > 0 {
		return exitStatus{code: exitChanges}
	}
	return nil
}

func (a *app) driftRepairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "repair ENABLEMENT",
		Short:   "Make the request that repairs an enablement's drift, and show its plan",
		Long:    "Make the request that repairs an enablement's drift, and show its plan. It is approved and run like any other.",
		Example: "  fitout drift repair orders-dev/karpenter",
		Args:    oneArgument(enablementName),
	}
	view, watch := viewFlags(cmd), watchFlags(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		e, err := read[api.Enablement](client.GetEnablement(ctx, args[0]))
		if err != nil {
			return err
		}
		if e.Drift == nil || e.Drift.Repair == nil {
			return fmt.Errorf("there is no repair to request (drift: %s); `fitout enablement check %s` checks again", formatDrift(e.Drift), args[0])
		}
		request, err := read[api.Request](client.CreateRequest(ctx, &api.CreateRequestParams{IdempotencyKey: new(rand.Text())}, *e.Drift.Repair))
		if err != nil {
			return err
		}
		return a.showPlanned(ctx, client, request, view, watch)
	})
	return cmd
}

func printDriftTable(p *printer, enablements []api.Enablement) {
	rows := [][]string{{"ID", "CLUSTER", "ENABLEMENT", "DRIFT", "DETAIL"}}
	for _, e := range enablements {
		rows = append(rows, []string{e.ID, e.ClusterName, string(e.Kind) + "/" + e.Name, formatDrift(e.Drift), driftDetail(e.Drift)})
	}
	p.table(0, rows)
}

// formatDrift is such as "in sync" or "drifted since 2026-03-01 09:00:00 UTC".
func formatDrift(drift *api.Drift) string {
	switch {
	case drift == nil:
		return "not checked"
	case drift.Since == nil:
		return words(drift.State)
	case drift.State == api.DriftStateDrifted:
		return "drifted since " + formatTime(*drift.Since)
	}
	return fmt.Sprintf("%s (drifted since %s)", words(drift.State), formatTime(*drift.Since))
}

// driftDetail says what a repair would do, or why the check could not run.
func driftDetail(drift *api.Drift) string {
	if drift == nil {
		return "A request is changing it, or just has."
	}
	var parts []string
	for _, step := range drift.Steps {
		parts = append(parts, string(step.Action)+" "+step.Purpose)
	}
	if i := slices.IndexFunc(drift.Findings, func(finding api.Finding) bool { return finding.Severity == api.SeverityBlocker }); i >= 0 && parts == nil {
		return drift.Findings[i].Message
	}
	if parts == nil && drift.State == api.DriftStateDrifted {
		return plan.OutputsOnly
	}
	if parts == nil {
		return ""
	}
	return "A repair would " + strings.Join(slices.Compact(parts), ", ") + "."
}
