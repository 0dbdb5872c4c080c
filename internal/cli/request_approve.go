package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// approval is one request's part in `request approve`.
type approval struct {
	id, digest string
	// err is why it has not been given.
	err error
}

func (a *app) requestApproveCommand() *cobra.Command {
	var digests []string
	var comment string
	cmd := &cobra.Command{
		Use:   "approve ID...",
		Short: "Approve the plan of a request, or of several",
		Long: "Approve the plan of a request, or of several. Without --digest it shows the current plans and asks once.\n" +
			"Each is approved on its own. If any is refused, the others stay approved, nothing is watched, and the exit code is 1.",
		Example: "  fitout request approve req_q7vw3hrtx6bd4na5k2mz req_c4jd7nw2y5tkb3xhe6ra",
		Args:    func(cmd *cobra.Command, ids []string) error { return checkApprovals(cmd, ids, digests) },
	}
	view, watch := viewFlags(cmd), watchFlags(cmd)
	cmd.Flags().StringSliceVar(&digests, "digest", nil, "the digest of the plan that you have read; give one for each request, in their order")
	cmd.Flags().StringVar(&comment, "comment", "", "kept in the audit history")
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, ids []string) error {
		approvals := lo.ZipBy2(ids, digests, func(id, digest string) approval { return approval{id: id, digest: digest} })
		if len(digests) == 0 {
			if err := a.askForApprovals(ctx, client, approvals, view); err != nil {
				return err
			}
		}
		approved := sendApprovals(ctx, client, approvals, comment)
		switch refused := refusalsIn(approvals); {
		case len(ids) == 1 && refused != nil:
			return refused
		case len(ids) == 1:
			return a.reportOrFollow(ctx, client, approved[0], watch)
		case refused != nil || !watch.on:
			return cmp.Or(show(a, approved, printStates), refused)
		}
		return a.followAll(ctx, client, approved, watch)
	})
	return cmd
}

func checkApprovals(cmd *cobra.Command, ids, digests []string) error {
	switch repeated := lo.FindDuplicates(ids); {
	case len(ids) == 0 || slices.Contains(ids, ""):
		return fmt.Errorf("%s takes the ids of one or more requests", cmd.CommandPath())
	case len(repeated) > 0:
		return fmt.Errorf("%s is given twice", repeated[0])
	case len(digests) > 0 && len(digests) != len(ids):
		return fmt.Errorf("%s cannot go with %s; give one --digest for each, in their order, or none",
			english.Count(len(ids), "request"), english.Count(len(digests), "digest"))
	}
	return nil
}

// askForApprovals shows the plans, and fills in their digests. It is an error unless the person agrees to them.
func (a *app) askForApprovals(ctx context.Context, client *api.Client, approvals []approval, view *planView) error {
	var ids, digests []string
	for i := range approvals {
		each := &approvals[i]
		request, err := read[api.Request](client.GetRequest(ctx, each.id))
		if err == nil && request.State != api.RequestStateAwaitingApproval {
			err = fmt.Errorf("the request is in the state %s, so it cannot be approved", words(request.State))
		}
		if each.err = err; err != nil {
			continue
		}
		if len(ids) > 0 {
			a.progress().blank()
		}
		view.review(a.progress(), request)
		each.digest = request.Plan.Digest
		ids, digests = append(ids, each.id), append(digests, each.digest)
	}
	refused := refusalsIn(approvals)
	if len(ids) == 0 {
		return refused
	}
	question := lo.Ternary(len(ids) == 1, "Approve this plan?", fmt.Sprintf("Approve these %d plans?", len(ids)))
	if refused != nil {
		question = fmt.Sprintf("Only %s can be approved. %s", english.Some(ids), question)
	}
	if !a.confirm(ctx, question) {
		return errors.Join(fmt.Errorf("nothing was approved; in a script, run: fitout request approve %s --digest %s",
			strings.Join(ids, " "), strings.Join(digests, ",")), refused)
	}
	return nil
}

// confirm tells whether the person types yes.
func (a *app) confirm(ctx context.Context, question string) bool {
	a.progress().heading(question + " Type yes.")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(a.In).ReadString('\n')
		answers <- answer
	}()
	select {
	case <-ctx.Done():
		return false
	case answer := <-answers:
		return strings.EqualFold(strings.TrimSpace(answer), "yes")
	}
}

// sendApprovals goes on after a refusal, since the requests do not depend on each other. It notes each in its approval.
func sendApprovals(ctx context.Context, client *api.Client, approvals []approval, comment string) []api.Request {
	approved := []api.Request{}
	for i := range approvals {
		each := &approvals[i]
		if each.err != nil {
			continue
		}
		request, err := read[api.Request](client.ApproveRequest(ctx, each.id, api.NewApproval{PlanDigest: each.digest, Comment: lo.EmptyableToPtr(comment)}))
		if each.err = err; err == nil {
			approved = append(approved, request)
		}
	}
	return approved
}

func refusalsIn(approvals []approval) error {
	if len(approvals) == 1 {
		return approvals[0].err
	}
	var lines []string
	for _, each := range approvals {
		if each.err != nil {
			lines = append(lines, "\n  "+printable(each.id+": "+each.err.Error()))
		}
	}
	if lines == nil {
		return nil
	}
	return fmt.Errorf("your approval failed for %d of %d requests:%s", len(lines), len(approvals), strings.Join(lines, ""))
}

func printStates(p *printer, requests []api.Request) {
	p.line(0, plain, "Approved %s.", english.Count(len(requests), "plan"))
	for _, request := range requests {
		printState(p, request)
	}
}
