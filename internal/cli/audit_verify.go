package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

func (a *app) auditVerifyCommand() *cobra.Command {
	var export string
	var headFiles []string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the hash chains, and name the first event that was changed or removed",
		Long: "Check the hash chains that you can read, or those of an export, on this machine.\n" +
			"Only heads that were saved elsewhere can show that a chain was cut short, or rewritten to its end.",
		Example: "  fitout audit verify --heads heads.json\n  fitout audit verify --file audit.jsonl --heads heads.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			var saved []audit.Head
			for _, path := range headFiles {
				if err := a.withFile(path, func(file io.Reader) error {
					heads, err := audit.ReadHeads(file)
					saved = append(saved, heads...)
					return err
				}); err != nil {
					return err
				}
			}
			verifier, count := audit.NewVerifier(saved...), 0
			names := chainNames{}
			visit := func(event api.AuditEvent) {
				if event.ClusterName != nil && event.Chain == lo.FromPtr(event.ClusterID) {
					names[event.Chain] = *event.ClusterName
				}
				count++
				verifier.Follow(audit.Stored(event))
			}
			follow := a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
				return eachEvent(ctx, client, func(event api.AuditEvent) error {
					visit(event)
					return nil
				})
			})
			if export != "" {
				follow = func(*cobra.Command, []string) error {
					return a.withFile(export, func(file io.Reader) error { return audit.ReadExport(file, visit) })
				}
			}
			if err := follow(cmd, args); err != nil {
				return err
			}
			chains, err := verifier.Finish(count)
			if err != nil {
				return names.explain(err)
			}
			return show(a, chains, names.printVerified)
		},
	}
	cmd.Flags().StringVarP(&export, "file", "f", "", "a whole export in JSON or JSON Lines, or - for standard input; the server is then not asked")
	cmd.Flags().StringArrayVar(&headFiles, "heads", nil, "a file of heads, from the command heads or from the webhook; may be repeated")
	return cmd
}

// eachEvent goes through the whole history, chain by chain.
func eachEvent(ctx context.Context, client *api.Client, visit func(api.AuditEvent) error) error {
	heads, err := read[api.AuditHeads](client.GetAuditHeads(ctx))
	for i := 0; i < len(heads.Heads) && err == nil; i++ {
		_, err = eachItem(0, func(size *int, token *string) (*http.Response, error) {
			return client.ListChainEvents(ctx, heads.Heads[i].Chain, &api.ListChainEventsParams{PageSize: size, PageToken: token})
		}, visit)
	}
	return err
}

func (a *app) withFile(path string, use func(io.Reader) error) error {
	reader := a.In
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		reader = file
	}
	if err := use(reader); err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}

// chainNames are the clusters' names, by chain. No hash covers them, so they are shown beside the ids and not in their place.
type chainNames map[string]string

func (n chainNames) explain(faults error) error {
	all := []error{faults}
	for _, chain := range slices.Sorted(maps.Keys(n)) {
		if strings.Contains(faults.Error(), chain) {
			all = append(all, errors.New(printable(chain+" is the cluster "+n[chain])))
		}
	}
	return errors.Join(all...)
}

func (n chainNames) printVerified(p *printer, chains []audit.Result) {
	upTo := func(sequence int64) string {
		if sequence == 0 {
			return ""
		}
		return strconv.FormatInt(sequence, 10)
	}
	rows := [][]string{{"CHAIN", "CLUSTER", "EVENTS", "PRUNED", "SAVED", "HEAD"}}
	for _, chain := range chains {
		rows = append(rows, []string{chain.Chain, n[chain.Chain], upTo(chain.Sequence), upTo(chain.PrunedThrough), upTo(chain.Vouched), chain.Hash})
	}
	p.table(0, rows)
	p.line(0, green, "Every event follows from the one before it.")
}

func (a *app) auditHeadsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "heads",
		Short:   "Print the last event of each chain as JSON, to keep elsewhere",
		Example: "  fitout audit heads >> heads.json",
		Args:    cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			heads, err := read[api.AuditHeads](client.GetAuditHeads(ctx))
			if err != nil {
				return err
			}
			return a.writeJSON(heads)
		}),
	}
}

func (a *app) auditExportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export",
		Short:   "Print every event that you can read as JSON Lines, which verify takes",
		Example: "  fitout audit export > audit.jsonl",
		Args:    cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			out := bufio.NewWriter(a.Out)
			encoder := json.NewEncoder(out)
			encoder.SetEscapeHTML(false)
			return errors.Join(eachEvent(ctx, client, func(event api.AuditEvent) error { return encoder.Encode(event) }), out.Flush())
		}),
	}
}

func (a *app) auditEvidenceCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "evidence REQUEST",
		Short:   "Print a request's plans, rules, approvers and writes as one JSON document",
		Example: "  fitout audit evidence req_q7vw3hrtx6bd4na5k2mz > evidence.json",
		Args:    cobra.ExactArgs(1),
		RunE: a.remote(func(ctx context.Context, client *api.Client, args []string) error {
			evidence, err := read[api.Evidence](client.GetEvidence(ctx, args[0]))
			if err != nil {
				return err
			}
			return a.writeJSON(evidence)
		}),
	}
}
