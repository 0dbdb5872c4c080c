package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

// pollPerRequest keeps the largest batch well under the server's rate limit.
const pollPerRequest = 20 * time.Millisecond

type watchOptions struct {
	on      bool
	timeout time.Duration
}

func watchFlags(cmd *cobra.Command) *watchOptions {
	watch := timeoutFlag(cmd)
	cmd.Flags().BoolVar(&watch.on, "watch", false, "follow it to its end")
	return watch
}

func timeoutFlag(cmd *cobra.Command) *watchOptions {
	watch := &watchOptions{}
	cmd.Flags().DurationVar(&watch.timeout, "timeout", 0, "stop waiting after this long, such as 10m; the server continues the work")
	return watch
}

func (w *watchOptions) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if w.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, w.timeout)
}

func (a *app) requestWatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch ID",
		Short: "Follow a request to its end",
		Long: "Follow a request to its end.\n" +
			"The exit code is 0 if it succeeds, 3 if it is blocked, 4 if it is rejected or cancelled, 5 if it fails and 6 after --timeout.",
		Args: oneArgument(requestID),
	}
	watch := timeoutFlag(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		request, err := read[api.Request](client.GetRequest(ctx, args[0]))
		if err != nil {
			return err
		}
		return a.follow(ctx, client, request, watch)
	})
	return cmd
}

// progress is where a person is kept informed. In any format but text, standard output holds only the result.
func (a *app) progress() *printer {
	if a.format != formatText {
		return a.stderr()
	}
	return a.out
}

// follow prints a line for each change, which reads the same in a terminal and in a pipeline's log.
func (a *app) follow(ctx context.Context, client *api.Client, request api.Request, watch *watchOptions) error {
	ctx, cancel := watch.withTimeout(ctx)
	defer cancel()
	progress := newProgressLog(a.progress())
	request, err := a.poll(ctx, client, request, func(request api.Request) bool {
		progress.request(request)
		return hasEnded(request)
	})
	if err != nil {
		return err
	}
	return cmp.Or(show(a, request, func(p *printer, request api.Request) {
		if resultOf(request) == resultBlocked {
			new(planView).findings(p, request.Plan.Findings)
		}
		new(planView).outputs(p, request.Outputs, request.Withheld)
	}), requestExitStatus(request))
}

// followAll is follow for several requests. The worst decides the exit code.
func (a *app) followAll(ctx context.Context, client *api.Client, requests []api.Request, watch *watchOptions) error {
	ctx, cancel := watch.withTimeout(ctx)
	defer cancel()
	progress := newProgressLog(a.progress())
	progress.several = true
	stopped := a.pollAll(ctx, client, requests, func(request api.Request) bool {
		progress.request(request)
		return hasEnded(request)
	})
	if stopped != nil && !isTimeout(stopped) {
		return stopped
	}
	worst := slices.MaxFunc(requests, func(a, b api.Request) int {
		return slices.Index(bySeverity, resultOf(a)) - slices.Index(bySeverity, resultOf(b))
	})
	return cmp.Or(show(a, requests, func(p *printer, requests []api.Request) {
		p.heading("Result")
		p.table(0, lo.Map(requests, func(r api.Request, _ int) []string {
			return []string{words(r.State), r.ID, fmt.Sprintf("%s/%s on %s", r.Kind, r.Name, r.ClusterName)}
		}))
	}), requestExitStatus(worst), stopped)
}

// poll reads a request until done says so.
func (a *app) poll(ctx context.Context, client *api.Client, request api.Request, done func(api.Request) bool) (api.Request, error) {
	only := []api.Request{request}
	err := a.pollAll(ctx, client, only, done)
	return only[0], err
}

// pollAll reads each request, in place, until done says so of it.
func (a *app) pollAll(ctx context.Context, client *api.Client, requests []api.Request, done func(api.Request) bool) error {
	var open []*api.Request
	for i := range requests {
		open = append(open, &requests[i])
	}
	return a.waitFor(ctx, waitTarget{
		isDone: func() bool {
			open = slices.DeleteFunc(open, func(request *api.Request) bool { return done(*request) })
			return len(open) == 0
		},
		reread:         func() (bool, error) { return reread(ctx, client, open) },
		minInterval:    func() time.Duration { return time.Duration(len(open)) * pollPerRequest },
		timeoutMessage: func() string { return timeoutMessage(*open[0]) },
	})
}

func reread(ctx context.Context, client *api.Client, requests []*api.Request) (moved bool, _ error) {
	for _, request := range requests {
		fresh, err := read[api.Request](client.GetRequest(ctx, request.ID))
		if err != nil {
			return moved, err
		}
		moved = moved || fresh.State != request.State
		*request = fresh
	}
	return moved, nil
}

func timeoutMessage(request api.Request) string {
	return "stopped waiting, and the request continues; " + describeState(request)
}

func isTimeout(err error) bool {
	ended, is := errors.AsType[exitStatus](err)
	return is && ended.code == exitTimedOut
}

func hasEnded(request api.Request) bool { return resultOf(request) != resultPending }

func requestExitStatus(request api.Request) error {
	switch code := exitCodes[resultOf(request)]; code {
	case 0:
		return nil
	case exitChanges:
		return exitStatus{code: code}
	default:
		return exitStatus{code, describeState(request)}
	}
}
