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

// rolloutHeartbeat is how often a line breaks the silence of a soak, which some runners would take for a job that hangs.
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
	ctx, cancel := watch.withTimeout(ctx)
	defer cancel()
	progress := newProgressLog(a.progress())
	rollout, err := a.pollRollout(ctx, client, rollout, func(rollout api.Rollout) bool {
		progress.rollout(rollout)
		return rollout.State == api.RolloutStateSucceeded || rolloutExitStatus(rollout) != nil
	})
	if err != nil {
		return err
	}
	return cmp.Or(show(a, rollout, printWaves), rolloutExitStatus(rollout))
}

func (a *app) pollRollout(ctx context.Context, client *api.Client, rollout api.Rollout, done func(api.Rollout) bool) (api.Rollout, error) {
	err := a.waitFor(ctx, waitTarget{
		isDone: func() bool { return done(rollout) },
		reread: func() (bool, error) {
			fresh, err := read[api.Rollout](client.GetRollout(ctx, rollout.ID))
			if err != nil {
				return false, err
			}
			moved := !maps.Equal(fresh.Counts, rollout.Counts)
			rollout = fresh
			return moved, nil
		},
		minInterval:    func() time.Duration { return time.Duration(len(rollout.Requests)) * pollPerItem },
		timeoutMessage: func() string { return "stopped waiting, and the rollout continues; " + describeRollout(rollout) },
	})
	return rollout, err
}

// rollout prints what has changed. It leaves out the requests that only wait, of which there may be a thousand.
func (l *progressLog) rollout(rollout api.Rollout) {
	for _, request := range rollout.Requests {
		if cell := cellOf(request.State); request.Wave > 0 && cell != waitingCell && cell != unapprovedCell {
			l.printIfChanged(request.ID, cell.style, fmt.Sprintf("  wave %d  ", request.Wave), describeMember(request))
		}
	}
	sentence := describeRollout(rollout)
	if rollout.State == api.RolloutStateAwaitingApproval {
		sentence += " An approver can read it at " + rollout.URL
	}
	l.printIfChanged(rollout.ID, bold, "", sentence)
	if time.Since(l.lastPrinted) >= rolloutHeartbeat {
		l.line(faint, fmt.Sprintf("Still waiting, after %s. %s", time.Since(l.began).Round(time.Second), sentence))
	}
}

func describeRollout(rollout api.Rollout) string {
	sentence := strings.TrimSpace(fmt.Sprintf("%s: %s. %s", rollout.ID, words(rollout.State), lo.FromPtr(rollout.StateDetail)))
	if isSoaking(rollout) {
		sentence += " The soak ends at " + formatTime(*rollout.SoakEndsAt) + "."
	}
	return sentence
}

func isSoaking(rollout api.Rollout) bool {
	return rollout.State == api.RolloutStateRunning && rollout.SoakEndsAt != nil && rollout.SoakEndsAt.After(time.Now())
}

func rolloutExitStatus(rollout api.Rollout) error {
	switch rollout.State {
	case api.RolloutStateCancelled:
		return exitStatus{exitDeclined, printable(describeRollout(rollout))}
	case api.RolloutStateHalted:
		return exitStatus{exitFailed, printable(describeRollout(rollout))}
	}
	return nil
}
