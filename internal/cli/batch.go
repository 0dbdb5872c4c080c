package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

const aboutFiles = "A file holds bodies of POST /v1/requests in YAML, with --- between them, or in JSON.\n" +
	"A folder stands for every .yaml, .yml and .json file under it that is not hidden."

// fileCommand reads requests for do. Arguments count as paths too, since that is what a shell makes of -f *.yaml.
func (a *app) fileCommand(cmd *cobra.Command, do func(cmd *cobra.Command, wishes []wish) error) *cobra.Command {
	var paths []string
	cmd.Flags().StringArrayVarP(&paths, "file", "f", nil, "a file, a folder, or - for standard input; repeatable")
	cmd.ValidArgsFunction = cobra.FixedCompletions(fileExtensions, cobra.ShellCompDirectiveFilterFileExt)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if paths = append(paths, args...); len(paths) == 0 {
			return fmt.Errorf("%s needs -f with a file, a folder, or - for standard input", cmd.CommandPath())
		}
		wishes, err := a.readWishes(paths)
		if err == nil {
			err = do(cmd, wishes)
		}
		if _, reported := errors.AsType[outcome](err); err != nil && !reported {
			return errors.Join(err, a.showFailure(cmd.Name(), err))
		}
		return err
	}
	return cmd
}

func (a *app) validateCommand() *cobra.Command {
	return a.fileCommand(&cobra.Command{
		Use:     "validate -f PATH...",
		Short:   "Check request files, without a server",
		Long:    "Check request files, without a server, and list every fault by file, line and field.\n\n" + aboutFiles,
		Example: "  fitout validate -f fitout/",
	}, func(_ *cobra.Command, wishes []wish) error {
		valid := report{Result: resultValid}
		for _, wish := range wishes {
			valid.Items = append(valid.Items, item{place: wish.place(), enablement: wish.enablement, Result: resultValid})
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
			"The exit code is 3 if a request is blocked, 4 if one is given up, 5 if one fails, 6 after --timeout, and otherwise 0.\n\n" + aboutFiles,
		Example: "  fitout apply -f fitout/ --wait --timeout 1h",
	}, batchOptions{}, "follow the requests through approval to their end")
}

func (a *app) batchCommand(cmd *cobra.Command, options batchOptions, aboutWait string) *cobra.Command {
	cmd.Annotations = map[string]string{writesMarkdown: "yes"}
	options.view, options.watchOptions = viewFlags(cmd), timeoutFlag(cmd)
	cmd.Flags().BoolVar(&options.on, "wait", false, aboutWait)
	cmd.Flags().DurationVar(&options.heartbeat, "heartbeat", time.Minute, "say what is awaited after this long without news; 0 is never")
	return a.fileCommand(cmd, func(cmd *cobra.Command, wishes []wish) error {
		// A pull request's comment and a job's log have many readers.
		options.view.public = a.format == formatMarkdown || inGitHub(a.Getenv) || inGitLab(a.Getenv) || a.Getenv("CI")+a.Getenv("JENKINS_URL")+a.Getenv("TF_BUILD") != ""
		client, err := a.connect()
		if err != nil {
			return err
		}
		ctx, cancel := options.bound(cmd.Context())
		defer cancel()
		batch, err := a.submit(ctx, client, wishes, options.preview)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = outcome{exitTimedOut, "stopped waiting before the server took the requests, and it is safe to run this again; " + err.Error()}
			return errors.Join(err, a.showFailure(cmd.Name(), err))
		} else if err != nil {
			return err
		}
		stopped := a.followBatch(ctx, client, wishes, batch, options)
		if stopped != nil && !isTimeout(stopped) {
			return stopped
		}
		ended := reportOn(wishes, batch, options.awaits)
		if err := a.showReport(cmd.Name(), ended, options.view); err != nil {
			return err
		}
		return ended.outcome()
	})
}

// awaits tells whether the command has yet to wait for a request.
func (o batchOptions) awaits(request api.Request) bool {
	return isPlanning(request) || o.on && !hasEnded(request)
}

func isPlanning(request api.Request) bool { return request.State == api.RequestStatePlanning }

func (a *app) submit(ctx context.Context, client *api.Client, wishes []wish, preview bool) (api.Batch, error) {
	body := struct {
		Requests []json.RawMessage  `json:"requests"`
		Preview  bool               `json:"preview"`
		Source   *api.ClaimedSource `json:"source,omitempty"`
	}{Preview: preview, Source: claimedSource(a.Getenv)}
	for _, wish := range wishes {
		body.Requests = append(body.Requests, wish.body)
	}
	data, err := json.Marshal(body)
	if err != nil {
		return api.Batch{}, fmt.Errorf("encoding the requests: %w", err)
	}
	batch, err := read[api.Batch](client.CreateBatchWithBody(ctx, nil, "application/json", bytes.NewReader(data)))
	if refused, is := errors.AsType[refusal](err); is && len(refused.Errors) > 0 {
		return batch, placeFaults(refused.Errors, wishes)
	}
	if err == nil && len(batch.Items) != len(wishes) {
		return batch, fmt.Errorf("the server answered with %s for %d; is FITOUT_URL right?", english.Count(len(batch.Items), "request"), len(wishes))
	}
	return batch, err
}

var pointerInBatch = regexp.MustCompile(`/requests/(\d+)`)

// placeFaults turns pointers into a batch's body back into files and lines.
func placeFaults(reported []api.FieldError, wishes []wish) (placed faults) {
	wishAt := func(pointer string) (wish, bool) {
		i, err := strconv.Atoi(pointerInBatch.ReplaceAllString(pointer, "$1"))
		if err != nil || i >= len(wishes) {
			return wish{}, false
		}
		return wishes[i], true
	}
	for _, bad := range reported {
		detail := pointerInBatch.ReplaceAllStringFunc(bad.Detail, func(pointer string) string {
			if other, known := wishAt(pointer); known {
				return other.place().String()
			}
			return pointer
		})
		prefix := pointerInBatch.FindString(bad.Pointer)
		if wish, known := wishAt(prefix); known {
			placed = append(placed, wish.fault(bad.Pointer[len(prefix):], detail))
		} else {
			placed = append(placed, fault{Field: bad.Pointer, Detail: detail})
		}
	}
	return placed
}

// followBatch prints each plan as it comes, and then each change. It keeps the batch's items current.
func (a *app) followBatch(ctx context.Context, client *api.Client, wishes []wish, batch api.Batch, options batchOptions) error {
	progress := newReporter(a.progress())
	progress.several = len(wishes) > 1
	unshown := map[string]place{}
	for i, request := range batch.Items {
		verb := "made"
		if slices.Contains(batch.Joined, request.ID) {
			verb = "joined"
		}
		unshown[request.ID] = wishes[i].place()
		progress.line(plain, fmt.Sprintf("%s: %s %s, to %s %s", wishes[i].place(), verb, request.ID, actionOf(request), wishes[i].enablement))
	}
	return a.pollAll(ctx, client, batch.Items, func(request api.Request) bool {
		if from, isNew := unshown[request.ID]; isNew && !isPlanning(request) {
			delete(unshown, request.ID)
			if resultOf(request) != resultNoChange || request.Plan != nil && len(request.Plan.Findings) > 0 {
				progress.to.heading(from.String())
				options.view.request(progress.to, request)
				progress.to.blank()
			}
		}
		if options.on && !options.preview {
			progress.news(request)
		}
		if !options.awaits(request) {
			return true
		}
		progress.beat(options.heartbeat, batch.Items, options.awaits)
		return false
	})
}
