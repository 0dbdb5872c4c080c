package cli

import (
	"context"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

func (a *app) runsCommand() *cobra.Command {
	var reason, comment string
	pause := &cobra.Command{
		Use: "pause", Short: "Pause every run, and keep any from starting", Args: cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showAnswer(a, printRuns)(read[api.Runs](client.PauseRuns(ctx, api.Reason{Reason: reason})))
		}),
	}
	pause.Flags().StringVar(&reason, "reason", "", "shown on every request that waits")
	require(pause, "reason")
	resume := &cobra.Command{
		Use: "resume", Short: "Resume every run", Args: cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showAnswer(a, printRuns)(read[api.Runs](client.ResumeRuns(ctx, api.Comment{Comment: lo.EmptyableToPtr(comment)})))
		}),
	}
	resume.Flags().StringVar(&comment, "comment", "", "kept in the audit history")
	return group("runs", "Pause or resume every run; for admins", pause, resume, &cobra.Command{
		Use: "show", Short: "Show whether every run is paused", Args: cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showAnswer(a, printRuns)(read[api.Runs](client.GetRuns(ctx)))
		}),
	})
}

func printRuns(p *printer, runs api.Runs) {
	if runs.Paused {
		p.line(0, yellow, "Every run is paused since %s, by %s: %s", formatTime(*runs.PausedAt), lo.FromPtr(runs.PausedBy), lo.FromPtr(runs.Reason))
	} else {
		p.line(0, plain, "Runs are not paused.")
	}
}
