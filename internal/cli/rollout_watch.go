package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

// rolloutHeartbeat breaks the silence of a soak, which some runners would take for a job that hangs.
const rolloutHeartbeat = time.Minute

func (a *app) rolloutWatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch ID",
		Short: "Follow a rollout to its end",
		Long: "Follow a rollout to its end, through approval, a pause and a restart of the server.\n" +
			"The exit code is 0 if it succeeds, 4 if it is cancelled, 5 if it halts and 6 after --timeout.",
		Args: oneArgument(rolloutID),
	}
	watch := timeoutFlag(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		rollout, err := read[api.Rollout](client.GetRollout(ctx, args[0]))
		if err != nil {
			return err
		}
		return a.followRollout(ctx, client, rollout, watch)
	})
	return cmd
}

func (a *app) followRollout(ctx context.Context, client *api.Client, rollout api.Rollout, watch *watchOptions) error {
	ctx, cancel := watch.bound(ctx)
	defer cancel()
	progress := newReporter(a.progress())
	rollout, err := a.pollRollout(ctx, client, rollout, func(rollout api.Rollout) bool {
		progress.rolloutNews(rollout)
		return rollout.State == api.RolloutStateSucceeded || rolloutOutcome(rollout) != nil
	})
	if err != nil {
		return err
	}
	return cmp.Or(show(a, rollout, printWaves), rolloutOutcome(rollout))
}

func (a *app) pollRollout(ctx context.Context, client *api.Client, rollout api.Rollout, done func(api.Rollout) bool) (api.Rollout, error) {
	err := a.waitFor(ctx, awaited{
		isOver: func() bool { return done(rollout) },
		reread: func() (bool, error) {
			fresh, err := read[api.Rollout](client.GetRollout(ctx, rollout.ID))
			if err != nil {
				return false, err
			}
			moved := !maps.Equal(fresh.Counts, rollout.Counts)
			rollout = fresh
			return moved, nil
		},
		leastPause: func() time.Duration { return time.Duration(len(rollout.Requests)) * pollPerItem },
		stillGoing: func() string { return "stopped waiting, and the rollout goes on; " + rolloutSentence(rollout) },
	})
	return rollout, err
}

// rolloutNews leaves out the requests that only wait, of which there may be a thousand.
func (r *reporter) rolloutNews(rollout api.Rollout) {
	for _, request := range rollout.Requests {
		if look := cellOf(request.State); request.Wave > 0 && look != waitingCell && look != unapprovedCell {
			r.say(request.ID, look.look, fmt.Sprintf("  wave %d  ", request.Wave), memberSentence(request))
		}
	}
	sentence := rolloutSentence(rollout)
	if rollout.State == api.RolloutStateAwaitingApproval {
		sentence += " An approver can read it at " + rollout.URL
	}
	if r.say(rollout.ID, bold, "", sentence); time.Since(r.lastSaid) >= rolloutHeartbeat {
		r.line(faint, fmt.Sprintf("Still waiting, after %s. %s", time.Since(r.began).Round(time.Second), sentence))
	}
}

func rolloutSentence(rollout api.Rollout) string {
	sentence := strings.TrimSpace(fmt.Sprintf("%s: %s. %s", rollout.ID, rollout.State, lo.FromPtr(rollout.StateDetail)))
	if isSoaking(rollout) {
		sentence += " The soak ends at " + moment(*rollout.SoakEndsAt) + "."
	}
	return sentence
}

func isSoaking(rollout api.Rollout) bool {
	return rollout.State == api.RolloutStateRunning && rollout.SoakEndsAt != nil && rollout.SoakEndsAt.After(time.Now())
}

func rolloutOutcome(rollout api.Rollout) error {
	switch rollout.State {
	case api.RolloutStateCancelled:
		return outcome{exitDeclined, printable(rolloutSentence(rollout))}
	case api.RolloutStateHalted:
		return outcome{exitFailed, printable(rolloutSentence(rollout))}
	}
	return nil
}
