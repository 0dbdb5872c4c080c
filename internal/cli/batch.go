package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/english"
)

const aboutFiles = "A file holds requests in YAML, with --- between them, or in JSON. Each is a body of POST /v1/requests:\n\n" +
	"  cluster: orders-dev\n  kind: workload-identity\n  spec: {namespace: shop, service_account: uploads}\n\n" +
	"A folder stands for every .yaml, .yml and .json file under it that is not hidden."

// fileCommand reads requests for do. Arguments count as paths too, since that is what a shell makes of -f *.yaml.
func (a *app) fileCommand(cmd *cobra.Command, do func(cmd *cobra.Command, written []requestfile.Request) error) *cobra.Command {
	var paths []string
	cmd.Flags().StringArrayVarP(&paths, "file", "f", nil, "a file, a folder, or - for standard input; repeatable")
	cmd.ValidArgsFunction = cobra.FixedCompletions(requestfile.Extensions, cobra.ShellCompDirectiveFilterFileExt)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		paths = append(paths, args...)
		if len(paths) == 0 {
			return fmt.Errorf("%s needs -f with a file, a folder, or - for standard input", cmd.CommandPath())
		}
		written, err := requestfile.Read(paths, a.In)
		if err == nil {
			err = do(cmd, written)
		}
		if _, reported := errors.AsType[exitStatus](err); err != nil && !reported {
			return errors.Join(err, a.showFailure(cmd.Name(), err))
		}
		return err
	}
	return cmd
}

func (a *app) validateCommand() *cobra.Command {
	return a.fileCommand(&cobra.Command{
		Use:     "validate -f PATH...",
		Short:   "Validate request files, without a server",
		Long:    "Validate request files, without a server, and list every error by file, line and field.\n\n" + aboutFiles,
		Example: "  fitout validate -f fitout/",
	}, func(_ *cobra.Command, written []requestfile.Request) error {
		valid := report{Result: resultValid}
		for _, request := range written {
			valid.Items = append(valid.Items, item{Position: request.Position(), Enablement: request.Enablement, Result: resultValid})
		}
		return show(a, valid, printReport)
	})
}

// batchOptions are the flags of plan and apply.
type batchOptions struct {
	*watchOptions
	view      *planView
	preview   bool
	heartbeat time.Duration
}

func (a *app) planCommand() *cobra.Command {
	return a.batchCommand(&cobra.Command{
		Use:   "plan -f PATH...",
		Short: "Preview what request files would change",
		Long: "Preview what request files would change. A preview cannot be approved, and supersedes nothing.\n" +
			"The exit code is 0 if nothing would change, 2 if something would, 3 if a plan is blocked and 6 after --timeout.\n\n" + aboutFiles,
		Example: "  fitout plan -f fitout/\n  fitout plan -f fitout/ -o markdown >comment.md",
	}, batchOptions{preview: true}, "changes nothing, since plan always waits")
}

func (a *app) applyCommand() *cobra.Command {
	return a.batchCommand(&cobra.Command{
		Use:   "apply -f PATH...",
		Short: "Make the requests of files",
		Long: "Make the requests of files, all or none, and show their plans. It is safe to run again: a request that is open already is joined,\n" +
			"and one that changes nothing needs no approval.\n" +
			"The exit code is 3 if a request is blocked, 4 if one is rejected or cancelled, 5 if one fails, 6 after --timeout, and otherwise 0.\n\n" +
			aboutFiles,
		Example: "  fitout apply -f fitout/ --wait --timeout 1h",
	}, batchOptions{}, "follow the requests through approval to their end")
}

func (a *app) batchCommand(cmd *cobra.Command, options batchOptions, aboutWait string) *cobra.Command {
	cmd.Annotations = map[string]string{extraFormat: string(formatMarkdown)}
	options.view, options.watchOptions = viewFlags(cmd), timeoutFlag(cmd)
	cmd.Flags().BoolVar(&options.on, "wait", false, aboutWait)
	cmd.Flags().DurationVar(&options.heartbeat, "heartbeat", time.Minute, "print a status line after this long without output; 0 is never")
	return a.fileCommand(cmd, func(cmd *cobra.Command, written []requestfile.Request) error {
		// A pull request's comment and a job's log have many readers.
		options.view.public = a.format == formatMarkdown || inCI(a.Getenv)
		client, err := a.connect()
		if err != nil {
			return err
		}
		ctx, cancel := options.withTimeout(cmd.Context())
		defer cancel()
		batch, err := a.submit(ctx, client, written, options.preview)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = exitStatus{exitTimedOut, "stopped waiting before the server took the requests, and it is safe to run this again; " + err.Error()}
			return errors.Join(err, a.showFailure(cmd.Name(), err))
		} else if err != nil {
			return err
		}
		stopped := a.followBatch(ctx, client, written, batch, options)
		if stopped != nil && !isTimeout(stopped) {
			return stopped
		}
		ended := reportOn(written, batch, options.awaits)
		if a.format != formatText || options.follows() { // Otherwise the summary above the plans is the result.
			if err := a.showReport(cmd.Name(), ended, options.view); err != nil {
				return err
			}
		}
		return ended.exitStatus()
	})
}

// follows tells whether the command goes on after the plans.
func (o batchOptions) follows() bool { return o.on && !o.preview }

// awaits tells whether the command has yet to wait for a request.
func (o batchOptions) awaits(request api.Request) bool {
	return isPlanning(request) || o.on && !hasEnded(request)
}

func isPlanning(request api.Request) bool { return request.State == api.RequestStatePlanning }

func (a *app) submit(ctx context.Context, client *api.Client, written []requestfile.Request, preview bool) (api.Batch, error) {
	body := struct {
		Requests []json.RawMessage  `json:"requests"`
		Preview  bool               `json:"preview"`
		Source   *api.ClaimedSource `json:"source,omitempty"`
	}{Preview: preview, Source: claimedSource(a.Getenv)}
	for _, request := range written {
		body.Requests = append(body.Requests, request.Body)
	}
	data, err := json.Marshal(body)
	if err != nil {
		return api.Batch{}, fmt.Errorf("encoding the requests: %w", err)
	}
	batch, err := read[api.Batch](client.CreateBatchWithBody(ctx, nil, "application/json", bytes.NewReader(data)))
	if refused, is := errors.AsType[apiError](err); is && len(refused.Errors) > 0 {
		return batch, locateInBatch(refused.Errors, written)
	}
	if err == nil && len(batch.Items) != len(written) {
		return batch, fmt.Errorf("the server answered with %s for %d; is FITOUT_URL right?", english.Count(len(batch.Items), "request"), len(written))
	}
	return batch, err
}

// followBatch prints a summary once all are planned, then the plans, and then each change. It keeps the batch's items current.
func (a *app) followBatch(ctx context.Context, client *api.Client, written []requestfile.Request, batch api.Batch, options batchOptions) error {
	progress := newProgressLog(a.progress())
	progress.several = len(written) > 1
	for i, request := range batch.Items {
		verb := lo.Ternary(lo.FromPtr(request.Preview), "made the preview", "made")
		if slices.Contains(batch.Joined, request.ID) {
			verb = "joined"
		}
		title := item{Enablement: written[i].Enablement, Request: &request}.title()
		progress.line(plain, fmt.Sprintf("%s: %s %s, to %s %s", written[i].Position(), verb, request.ID, actionOf(request), title))
	}
	pollWhile := func(awaits func(api.Request) bool, visit func(api.Request)) error {
		return a.pollAll(ctx, client, batch.Items, func(request api.Request) bool {
			visit(request)
			progress.heartbeat(options.heartbeat, batch.Items, awaits)
			return !awaits(request)
		})
	}

	stopped := pollWhile(isPlanning, func(api.Request) {})
	if stopped != nil && !isTimeout(stopped) {
		return stopped
	}
	planned := reportOn(written, batch, isPlanning)
	printSummary(progress.to, lo.Ternary(options.follows(), "Plans", "Result"), planned)
	options.view.plans(progress.to, planned)
	if stopped != nil || !options.follows() {
		return stopped
	}
	progress.to.blank()
	return pollWhile(options.awaits, progress.request)
}
