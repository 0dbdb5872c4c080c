package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

const requestID = "the request's id"

func (a *app) requestCommand() *cobra.Command {
	return group("request", "Make, approve and follow requests",
		a.requestCreateCommand(), a.requestListCommand(), a.requestShowCommand(), a.requestApproveCommand(), a.requestWatchCommand(),
		a.requestCommentCommand(), a.requestOverrideCommand(),
		a.requestActionCommand("reject", "Reject a request that awaits approval or is blocked", (*api.Client).RejectRequest),
		a.requestActionCommand("cancel", "Cancel a request; a run stops between steps", (*api.Client).CancelRequest),
		a.requestActionCommand("retry", "Retry a failed request, under the same approval", (*api.Client).RetryRequest),
		a.requestActionCommand("replan", "Plan a request again; the new plan needs a new approval", (*api.Client).ReplanRequest),
		a.requestActionCommand("pause", "Pause a run between steps", (*api.Client).PauseRequest),
		a.requestActionCommand("resume", "Resume a paused request", (*api.Client).ResumeRequest),
		a.requestActionCommand("abort", "Run the approved plan's rollback, such as to the old nodes", (*api.Client).AbortRequest),
	)
}

func (a *app) requestListCommand() *cobra.Command {
	var cluster, enablement, kind, state, requester, team string
	var limit int
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List requests, newest first",
		Example: "  fitout request list --state awaiting_approval",
		Args:    cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListRequests(ctx, &api.ListRequestsParams{
					Cluster: lo.EmptyableToPtr(cluster), Kind: lo.EmptyableToPtr(api.Kind(kind)), State: lo.EmptyableToPtr(api.RequestState(state)),
					Requester: lo.EmptyableToPtr(requester), Team: lo.EmptyableToPtr(team), Enablement: lo.EmptyableToPtr(enablement),
					PageSize: size, PageToken: token,
				})
			}, "ID CLUSTER ACTION ENABLEMENT STATE REQUESTER CREATED", func(r api.Request) []string {
				return []string{r.ID, r.ClusterName, string(r.Action), string(r.Kind) + "/" + r.Name, words(r.State), requesterOf(r), formatTime(r.CreatedAt)}
			})
		}),
	}
	cmd.Flags().StringVar(&cluster, "cluster", "", "only this cluster: an id, an ARN or a name")
	cmd.Flags().StringVar(&enablement, "enablement", "", "only this enablement: CLUSTER/KIND/NAME, or its id")
	cmd.Flags().StringVar(&kind, "kind", "", "only this kind")
	cmd.Flags().StringVar(&state, "state", "", "only this state; previews are listed only with previewed")
	cmd.Flags().StringVar(&requester, "requester", "", "only this requester's")
	cmd.Flags().StringVar(&team, "team", "", "only this team's")
	limitFlag(cmd, &limit, 50)
	return cmd
}

func requesterOf(request api.Request) string {
	if person := personOf(request); person != "" {
		return request.Requester.Name + " for " + person
	}
	return request.Requester.Name
}

func (a *app) requestShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a request with its plan", Args: oneArgument(requestID)}
	view := viewFlags(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		return showAnswer(a, view.request)(read[api.Request](client.GetRequest(ctx, args[0])))
	})
	return cmd
}

func (a *app) requestCommentCommand() *cobra.Command {
	var comment string
	cmd := &cobra.Command{Use: "comment ID", Short: "Add a comment to a request's history", Args: oneArgument(requestID)}
	cmd.Flags().StringVar(&comment, "comment", "", "the comment")
	require(cmd, "comment")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		return showAnswer(a, printState)(read[api.Request](client.CommentOnRequest(ctx, args[0], api.Remark{Comment: comment})))
	})
	return cmd
}

func (a *app) requestOverrideCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{Use: "override ID", Short: "Let a request run outside its change window; for admins", Args: oneArgument(requestID)}
	cmd.Flags().StringVar(&reason, "reason", "", "kept in the audit history")
	require(cmd, "reason")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		return showAnswer(a, printState)(read[api.Request](client.OverrideWindow(ctx, args[0], api.Reason{Reason: reason})))
	})
	return cmd
}

type actionCall func(*api.Client, context.Context, api.ID, api.Comment, ...api.RequestEditorFn) (*http.Response, error)

func (a *app) requestActionCommand(verb, short string, call actionCall) *cobra.Command {
	var comment string
	cmd := &cobra.Command{Use: verb + " ID", Short: short, Args: oneArgument(requestID)}
	watch := watchFlags(cmd)
	cmd.Flags().StringVar(&comment, "comment", "", "kept in the audit history")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		request, err := read[api.Request](call(client, ctx, args[0], api.Comment{Comment: lo.EmptyableToPtr(comment)}))
		if err != nil {
			return err
		}
		return a.reportOrFollow(ctx, client, request, watch)
	})
	return cmd
}

func (a *app) reportOrFollow(ctx context.Context, client *api.Client, request api.Request, watch *watchOptions) error {
	if watch.on {
		return a.follow(ctx, client, request, watch)
	}
	return show(a, request, printState)
}

func printState(p *printer, request api.Request) {
	p.line(0, plain, "%s", describeState(request))
	if request.State == api.RequestStateAwaitingApproval {
		p.fields(requirementFields(request)...)
	}
}

func describeState(request api.Request) string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s. %s", request.ID, words(request.State), lo.FromPtr(request.StateDetail)))
}
