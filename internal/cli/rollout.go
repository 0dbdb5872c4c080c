package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/validate"
)

func (a *app) rolloutCommand() *cobra.Command {
	rollouts := a.rollouts()
	return group("rollout", "Make one change on many clusters, in waves",
		a.rolloutCreateCommand(), a.rolloutListCommand(), a.rolloutShowCommand(), a.rolloutApproveCommand(), a.rolloutRetryCommand(),
		rollouts.watchCommand("Follow a rollout to its end", "The exit code is 0 if it succeeds, 4 if it is cancelled, 5 if it halts and 6 after --timeout."),
		rollouts.actionCommand("reject", "Reject its requests that await approval or are blocked", (*api.Client).RejectRollout),
		rollouts.actionCommand("pause", "Start no more of its requests; those that are running finish", (*api.Client).PauseRollout),
		rollouts.actionCommand("resume", "Resume a paused rollout", (*api.Client).ResumeRollout),
		rollouts.actionCommand("cancel", "Cancel its requests that have not started", (*api.Client).CancelRollout),
	)
}

func (a *app) rolloutCreateCommand() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "create -f FILE",
		Short: "Make a rollout, and show its plans",
		Long: "Make a rollout, wait for the plan of each cluster, and show them in groups of similar plans.\n" +
			"The exit code is 3 if a plan is blocked, and with --watch otherwise that of `fitout rollout watch`.",
		Example: "  fitout rollout create -f karpenter-1.14.yaml",
		Args:    cobra.NoArgs,
	}
	view, watch := viewFlags(cmd), watchFlags(cmd)
	cmd.Flags().StringVarP(&file, "file", "f", "", "a body of POST /v1/rollouts in YAML or JSON, or - for standard input")
	require(cmd, "file")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
		written, err := requestfile.ReadOne(file, a.In, validate.Rollout)
		if err != nil {
			return err
		}
		rollout, err := a.rollouts().submit(ctx, client, written.Value)
		if err != nil {
			return locateInDocument(err, written)
		}
		a.stderr().line(0, faint, "Made %s, with %s. Waiting for the plans.", rollout.ID, english.Count(len(rollout.Requests), "request"))
		ctx, cancel := watch.withTimeout(ctx)
		defer cancel()
		if rollout, err = a.rollouts().awaitPlans(ctx, client, rollout); err != nil {
			return err
		}
		if ended := cmp.Or(blockedExitStatus(rollout), rolloutStatus(rollout).exitStatus()); !watch.on || ended != nil {
			return cmp.Or(a.showRollout(ctx, client, rollout, view), ended)
		}
		if err := view.rollout(ctx, client, a.progress(), rollout); err != nil {
			return err
		}
		a.progress().blank()
		return a.rollouts().follow(ctx, client, rollout, watch)
	})
	return cmd
}

func blockedExitStatus(rollout api.Rollout) error {
	if blocked := rollout.Counts[string(api.RequestStateBlocked)]; blocked > 0 {
		count := english.Count(blocked, "blocked request")
		return exitStatus{exitBlocked, fmt.Sprintf("%s has %s. Fix and replan each, or cancel it to continue without its cluster.", rollout.ID, count)}
	}
	return nil
}

func (a *app) rolloutListCommand() *cobra.Command {
	var kind, state string
	var limit int
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List rollouts, newest first",
		Args:  cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListRollouts(ctx, &api.ListRolloutsParams{
					Kind: lo.EmptyableToPtr(api.Kind(kind)), State: lo.EmptyableToPtr(api.RolloutState(state)), PageSize: size, PageToken: token,
				})
			}, "ID ENABLEMENT STATE WAVE REQUESTER CREATED REQUESTS", func(r api.Rollout) []string {
				return []string{
					r.ID, string(r.Kind) + "/" + r.Name, rolloutStateCell(r), fmt.Sprintf("%d/%d", r.Wave, r.WaveCount),
					r.Requester.Name, formatTime(r.CreatedAt), formatCounts(r.Counts),
				}
			})
		}),
	}
	cmd.Flags().StringVar(&kind, "kind", "", "only this kind")
	cmd.Flags().StringVar(&state, "state", "", "only this state")
	limitFlag(cmd, &limit, 50)
	return cmd
}

func rolloutStateCell(rollout api.Rollout) string {
	if skipped := len(rollout.SkippedChecks); skipped > 0 {
		return fmt.Sprintf("%s (%s skipped)", words(rollout.State), english.Count(skipped, "failed check"))
	}
	return words(rollout.State)
}

func (a *app) rolloutShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a rollout's groups of similar plans, and its waves", Args: a.rollouts().idArgument()}
	view := viewFlags(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		rollout, err := read[api.Rollout](client.GetRollout(ctx, args[0]))
		if err != nil {
			return err
		}
		return a.showRollout(ctx, client, rollout, view)
	})
	return cmd
}

func (a *app) showRollout(ctx context.Context, client *api.Client, rollout api.Rollout, view *planView) error {
	if a.format == formatJSON {
		return a.writeJSON(rollout)
	}
	return view.rollout(ctx, client, a.out, rollout)
}

func (a *app) rolloutApproveCommand() *cobra.Command {
	var digest, comment string
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Approve every plan of a rollout that awaits approval",
		Long: "Approve every plan of a rollout that awaits approval. Without --digest it shows the plans and asks.\n" +
			"It takes the digest that the rollout's maker was given, even if you see only your team's part, and then approves that part.\n" +
			"Each cluster's rules still hold. What they refuse is listed, and the exit code is then 1.",
		Args: a.rollouts().idArgument(),
	}
	view, watch := viewFlags(cmd), watchFlags(cmd)
	cmd.Flags().StringVar(&digest, "digest", "", "the digest that fitout rollout create or show printed with the plans that you have read")
	cmd.Flags().StringVar(&comment, "comment", "", "kept in the audit history")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		rollout, err := read[api.Rollout](client.GetRollout(ctx, args[0]))
		if err == nil {
			err = a.confirmRolloutPlans(ctx, client, rollout, digest, view)
		}
		if err != nil {
			return err
		}
		body := api.NewRolloutApproval{Plans: digestsToApprove(rollout), Comment: lo.EmptyableToPtr(comment)}
		approval, err := read[api.RolloutApproval](client.ApproveRollout(ctx, rollout.ID, body))
		if err != nil {
			return err
		}
		if len(approval.Refused) > 0 {
			return cmp.Or(show(a, approval, printApproval), fmt.Errorf("your approval was refused for %s", english.Count(len(approval.Refused), "plan")))
		} else if !watch.on {
			return show(a, approval, printApproval)
		}
		a.progress().line(0, plain, "Approved %s.", english.Count(len(approval.Approved), "plan"))
		printApprovers(a.progress(), approval.Rollout)
		return a.rollouts().follow(ctx, client, approval.Rollout, watch)
	})
	return cmd
}

// confirmRolloutPlans is an error unless the person has read just the plans that the rollout has.
func (a *app) confirmRolloutPlans(ctx context.Context, client *api.Client, rollout api.Rollout, digest string, view *planView) error {
	plans := len(digestsToApprove(rollout))
	switch {
	case rollout.State == api.RolloutStatePlanning:
		return errors.New("the rollout is still being planned, so nothing was approved")
	case plans == 0 && lo.FromPtr(rollout.Hidden) > 0:
		return errors.New("none of the plans that you can see awaits approval, and the rest are other teams'; " + describeRollout(rollout))
	case plans == 0:
		return errors.New("none of the rollout's plans awaits approval; " + describeRollout(rollout))
	case digest == "":
	case digest == lo.FromPtr(rollout.Digest), digest == lo.FromPtr(rollout.WholeDigest):
		return nil
	default:
		return fmt.Errorf("nothing was approved: either a plan has changed since that digest was printed, or it is for another team's part of the rollout; "+
			"read the plans with `fitout rollout show %s`, which prints the command for yours", rollout.ID)
	}
	if err := view.rollout(ctx, client, a.progress(), rollout); err != nil {
		return err
	}
	if !a.confirm(ctx, "Approve "+english.Count(plans, "plan")+"?") {
		return errors.New("nothing was approved; in a script, give --digest " + lo.FromPtr(rollout.Digest))
	}
	return nil
}

// digestsToApprove gives their digests, by the ids of their requests.
func digestsToApprove(rollout api.Rollout) map[string]string {
	digests := map[string]string{}
	for _, request := range rollout.Requests {
		if request.State == api.RequestStateAwaitingApproval {
			digests[request.ID] = lo.FromPtr(request.PlanDigest)
		}
	}
	return digests
}

func (a *app) rolloutRetryCommand() *cobra.Command {
	var skipCheck bool
	cmd := a.rollouts().actionCommand("retry", "Continue a halted rollout, and retry its failed requests",
		//nolint:revive // It has the signature of a method expression.
		func(client *api.Client, ctx context.Context, id api.ID, body api.Comment, _ ...api.RequestEditorFn) (*http.Response, error) {
			return client.RetryRollout(ctx, id, api.RolloutRetry{Comment: body.Comment, SkipCheck: &skipCheck})
		})
	cmd.Flags().BoolVar(&skipCheck, "skip-check", false, "where the drift check after a soak has halted it, continue without another")
	return cmd
}
