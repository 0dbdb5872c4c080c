package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/validate"
)

// The fields of a request that each have a flag of their name.
var requestFlags = map[string]string{
	"cluster": "the cluster's id, ARN or name",
	"kind":    "what to enable: " + strings.Join(all.Names(), ", "),
	"name":    "the enablement's name, where a cluster has several of a kind",
	"action":  "apply (the default), remove, or release, which forgets the enablement and leaves its resources working",
	"reason":  "why, for the approver",
}

func (a *app) requestCreateCommand() *cobra.Command {
	var file, spec, key string
	var noWait bool
	cmd := &cobra.Command{
		Use:   "create",
		Short: "Make a request, and show its plan",
		Long:  "Make a request, wait for its plan, and show it. A flag replaces the file's field of the same name.",
		Example: "  fitout request create --cluster orders-dev --kind karpenter\n" +
			"  fitout request create --cluster orders-dev --kind karpenter --spec '{enable_irsa: true}'\n" +
			"  fitout request create -f karpenter.yaml --watch",
		Args: cobra.NoArgs,
	}
	view, watch := viewFlags(cmd), watchFlags(cmd)
	for name, usage := range requestFlags {
		cmd.Flags().String(name, "", usage)
	}
	cmd.Flags().StringVarP(&file, "file", "f", "", "a file with the whole request in YAML or JSON, or - for standard input")
	cmd.Flags().StringVar(&spec, "spec", "", "the spec in YAML or JSON")
	cmd.Flags().StringVar(&key, "idempotency-key", "", "the same key and request give the same request again")
	cmd.Flags().Bool("adopt", false, "take over what already exists under the spec's names")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "do not wait for the plan")
	cmd.MarkFlagsMutuallyExclusive("no-wait", "watch")

	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
		body, err := a.requestBody(cmd, file, spec)
		if err != nil {
			return err
		}
		params := &api.CreateRequestParams{IdempotencyKey: new(cmp.Or(key, rand.Text()))}
		request, err := read[api.Request](client.CreateRequestWithBody(ctx, params, "application/json", bytes.NewReader(body)))
		if err != nil {
			return err
		}
		if noWait {
			return a.reportOrFollow(ctx, client, request, watch)
		}
		return a.showPlanned(ctx, client, request, view, watch)
	})
	return cmd
}

// showPlanned waits for the plan of a new request, and follows the request further if that is wanted.
func (a *app) showPlanned(ctx context.Context, client *api.Client, request api.Request, view *planView, watch *watchOptions) (err error) {
	ctx, cancel := watch.withTimeout(ctx)
	defer cancel()
	if request, err = a.poll(ctx, client, request, func(r api.Request) bool { return r.State != api.RequestStatePlanning }); err != nil {
		return err
	}
	if !watch.on || hasEnded(request) {
		return cmp.Or(show(a, request, view.request), requestExitStatus(request))
	}
	view.request(a.progress(), request)
	a.progress().blank()
	return a.follow(ctx, client, request, watch)
}

// requestBody is validated here, since that is what gives a value such as an unquoted 1.10 its meaning.
func (a *app) requestBody(cmd *cobra.Command, file, spec string) ([]byte, error) {
	body := newFlaggedBody()
	if file != "" {
		documents, unreadable := requestfile.ReadDocuments(file, a.In)
		if unreadable != nil {
			return nil, unreadable
		}
		if len(documents) != 1 {
			return nil, fmt.Errorf("%s holds %s; this command takes one, and `fitout apply` several", file, english.Count(len(documents), "request"))
		}
		if written := documents[0]; !body.startFrom(written) {
			return nil, written.Locate(validate.Request(written.Value))
		}
	}
	body.setFromFlags(cmd, append(lo.Keys(requestFlags), "adopt")...)
	if cmd.Flag("spec").Changed {
		parsed, err := parseFlag("spec", spec)
		if err != nil {
			return nil, err
		}
		body.set("spec", parsed)
	}
	if err := body.locate(validate.Request(body.fields)); err != nil {
		return nil, err
	}
	return json.Marshal(body.fields)
}
