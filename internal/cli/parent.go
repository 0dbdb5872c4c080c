package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

// parentHeartbeat is how often a line breaks the silence of a soak, which some runners would take for a job that hangs.
const parentHeartbeat = time.Minute

// parent has the commands that rollouts and upgrades share. Both make requests, and are followed and steered as a whole.
type parent[T any] struct {
	*app
	noun   string
	create func(*api.Client, context.Context, string, io.Reader, ...api.RequestEditorFn) (*http.Response, error)
	get    func(*api.Client, context.Context, api.ID, ...api.RequestEditorFn) (*http.Response, error)
	status func(T) parentStatus
	// logProgress prints what has changed of its requests.
	logProgress func(context.Context, *api.Client, *progressLog, T)
	// printEnd follows a watch, and printLeft the answer to an action.
	printEnd, printLeft func(*printer, T)
}

// parentStatus is what it takes to follow one.
type parentStatus struct {
	id, url string
	// sentence has its id, its state and why.
	sentence string
	// brief stands for it in a watch, where the other lines say why already.
	brief string
	// counts says how many of its requests are in each state.
	counts                          map[string]int
	planning, awaitsApproval, ended bool
	// exitCode is that of a watch which has ended.
	exitCode int
}

func (s parentStatus) exitStatus() error {
	if s.exitCode == 0 {
		return nil
	}
	return exitStatus{s.exitCode, printable(s.sentence)}
}

func (p parent[T]) idArgument() cobra.PositionalArgs { return oneArgument("the " + p.noun + "'s id") }

func (p parent[T]) read(ctx context.Context, client *api.Client, id string) (T, error) {
	return read[T](p.get(client, ctx, id))
}

// submit is not tried again after a lost answer, since a repeat would be refused for what the first had made.
func (p parent[T]) submit(ctx context.Context, client *api.Client, body any) (T, error) {
	text, _ := json.Marshal(body) // What has passed a schema encodes.
	made, err := read[T](p.create(client, ctx, "application/json", bytes.NewReader(text)))
	if err != nil && isTransient(err) {
		return made, fmt.Errorf("%w\nThe %s may have been made anyway. Look at `fitout %[2]s list` before you run this again", err, p.noun)
	}
	return made, err
}

func (p parent[T]) watchCommand(short, exitCodes string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "watch ID", Short: short, Args: p.idArgument(),
		Long: short + ", through approval, a pause and a restart of the server.\n" + exitCodes,
	}
	watch := timeoutFlag(cmd)
	cmd.RunE = p.remote(func(ctx context.Context, client *api.Client, args []string) error {
		it, err := p.read(ctx, client, args[0])
		if err != nil {
			return err
		}
		return p.follow(ctx, client, it, watch)
	})
	return cmd
}

func (p parent[T]) actionCommand(verb, short string, call actionCall) *cobra.Command {
	var comment string
	cmd := &cobra.Command{Use: verb + " ID", Short: short, Args: p.idArgument()}
	watch := watchFlags(cmd)
	cmd.Flags().StringVar(&comment, "comment", "", "kept in the audit history")
	cmd.RunE = p.remote(func(ctx context.Context, client *api.Client, args []string) error {
		it, err := read[T](call(client, ctx, args[0], api.Comment{Comment: lo.EmptyableToPtr(comment)}))
		if err != nil {
			return err
		}
		return p.reportOrFollow(ctx, client, it, watch)
	})
	return cmd
}

func (p parent[T]) reportOrFollow(ctx context.Context, client *api.Client, it T, watch *watchOptions) error {
	if watch.on {
		return p.follow(ctx, client, it, watch)
	}
	return show(p.app, it, func(out *printer, it T) {
		out.line(0, plain, "%s", p.status(it).sentence)
		p.printLeft(out, it)
	})
}

func (p parent[T]) follow(ctx context.Context, client *api.Client, it T, watch *watchOptions) error {
	ctx, cancel := watch.withTimeout(ctx)
	defer cancel()
	progress := newProgressLog(p.progress())
	it, err := p.poll(ctx, client, it, func(it T) bool {
		p.logProgress(ctx, client, progress, it)
		status := p.status(it)
		progress.parent(status)
		return status.ended
	})
	if err != nil {
		return err
	}
	return cmp.Or(show(p.app, it, p.printEnd), p.status(it).exitStatus())
}

func (p parent[T]) awaitPlans(ctx context.Context, client *api.Client, it T) (T, error) {
	return p.poll(ctx, client, it, func(it T) bool { return !p.status(it).planning })
}

func (p parent[T]) poll(ctx context.Context, client *api.Client, it T, done func(T) bool) (T, error) {
	err := p.waitFor(ctx, waitTarget{
		isDone: func() bool { return done(it) },
		reread: func() (bool, error) {
			before := p.status(it)
			fresh, err := p.read(ctx, client, before.id)
			if err != nil {
				return false, err
			}
			it = fresh
			return !maps.Equal(p.status(it).counts, before.counts), nil
		},
		minInterval:    func() time.Duration { return time.Duration(lo.Sum(lo.Values(p.status(it).counts))) * pollPerItem },
		timeoutMessage: func() string { return "stopped waiting, and the " + p.noun + " continues; " + p.status(it).sentence },
	})
	return it, err
}

func (l *progressLog) parent(status parentStatus) {
	sentence := status.sentence
	if status.awaitsApproval {
		sentence += " An approver can read it at " + status.url
	}
	l.printIfChanged(status.id, bold, "", cmp.Or(status.brief, sentence))
	if time.Since(l.lastPrinted) >= parentHeartbeat {
		l.line(faint, fmt.Sprintf("Still waiting, after %s. %s", time.Since(l.began).Round(time.Second), sentence))
	}
}
