package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
)

const enablementName = "the enablement, as CLUSTER/KIND/NAME, or CLUSTER/KIND if its name is default, or its id"

func (a *app) enablementCommand() *cobra.Command {
	return group("enablement", "See what is enabled, and check it for drift",
		a.enablementListCommand(),
		a.enablementCallCommand("show", "Show an enablement with its outputs, spec and resources", (*api.Client).GetEnablement),
		a.enablementCallCommand("check", "Compare the account with the spec last applied", (*api.Client).CheckEnablement),
	)
}

func (a *app) enablementListCommand() *cobra.Command {
	var cluster, kind, state string
	var limit int
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List enablements, newest first",
		Args:  cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListEnablements(ctx, &api.ListEnablementsParams{
					Cluster: lo.EmptyableToPtr(cluster), Kind: lo.EmptyableToPtr(api.Kind(kind)),
					State: lo.EmptyableToPtr(api.EnablementState(state)), PageSize: size, PageToken: token,
				})
			}, "ID CLUSTER ENABLEMENT STATE UPDATED DRIFT", func(e api.Enablement) []string {
				return []string{e.ID, e.ClusterName, string(e.Kind) + "/" + e.Name, string(e.State), formatTime(e.UpdatedAt), formatDrift(e.Drift)}
			})
		}),
	}
	cmd.Flags().StringVar(&cluster, "cluster", "", "only this cluster: an id, an ARN or a name")
	cmd.Flags().StringVar(&kind, "kind", "", "only this kind")
	cmd.Flags().StringVar(&state, "state", "", "only this state, in place of active and partial")
	limitFlag(cmd, &limit, 0)
	return cmd
}

type enablementCall func(*api.Client, context.Context, api.ID, ...api.RequestEditorFn) (*http.Response, error)

func (a *app) enablementCallCommand(verb, short string, call enablementCall) *cobra.Command {
	cmd := &cobra.Command{
		Use: verb + " ENABLEMENT", Short: short, Args: oneArgument(enablementName),
		Example: fmt.Sprintf("  fitout enablement %s orders-dev/karpenter\n  fitout enablement %[1]s orders-dev/workload-identity/uploads", verb),
	}
	view := viewFlags(cmd)
	view.diffs = true // They are what has drifted.
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		view.public = inCI(a.Getenv)
		return showAnswer(a, func(p *printer, e api.Enablement) { view.enablement(p, e, args[0]) })(read[api.Enablement](call(client, ctx, args[0])))
	})
	return cmd
}

// enablement repeats the user's own reference, since its cluster's name may not be the only one.
func (v *planView) enablement(p *printer, e api.Enablement, reference string) {
	fields := [][2]string{{"Enablement", e.ID}, {"Is", fmt.Sprintf("%s/%s on %s", e.Kind, e.Name, e.ClusterName)}, {"State", string(e.State)}}
	if e.ManagedFrom != nil {
		fields = append(fields, [2]string{"Managed from", cmp.Or(describeSource(*e.ManagedFrom), "the UI, the command line or the API")})
	}
	p.fields(fields...)
	if unfinished := e.Unfinished; unfinished != nil {
		p.heading("Left unfinished")
		p.line(1, plain, "%s", unfinished.Left)
		p.line(1, plain, "%s", unfinished.Remedy)
	}
	v.outputs(p, e.Outputs, e.Withheld)
	var spec map[string]any
	if text, err := json.Marshal(e.Spec); err == nil && json.Unmarshal(text, &spec) == nil && len(spec) > 0 && !v.public {
		p.heading("Spec")
		for line := range strings.Lines(input.AsYAML(spec)) {
			p.line(1, plain, "%s", strings.TrimSuffix(line, "\n"))
		}
	}
	if len(e.Resources) > 0 {
		var rows [][]string
		for _, resource := range e.Resources {
			rows = append(rows, []string{string(resource.Ownership), resource.Purpose, resource.ID})
		}
		p.heading("Resources")
		p.table(1, rows)
	}
	if drift := e.Drift; drift != nil {
		p.heading(fmt.Sprintf("Drift: %s, as of %s.", formatDrift(drift), formatTime(drift.CheckedAt)))
		v.findings(p, drift.Findings)
		v.steps(p, "Steps", drift.Steps)
		if drift.Repair != nil {
			p.heading("To repair it:")
			p.line(1, plain, "fitout drift repair %s", reference)
		}
	}
}
