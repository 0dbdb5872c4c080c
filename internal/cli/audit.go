package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auditcsv"
	"github.com/fitout-eks/fitout/internal/input"
)

func (a *app) auditCommand() *cobra.Command {
	var request, cluster, eventType, actor, since, until string
	var limit int
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List the audit history, oldest first",
		Example: "  fitout audit --request req_q7vw3hrtx6bd4na5k2mz\n  fitout audit --cluster orders-dev --type resource.write --since 24h\n" +
			"  fitout audit --since 30d -o csv > audit.csv",
		Annotations: map[string]string{extraFormat: string(formatCSV)},
		Args:        knownCommand,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) (err error) {
			filter := api.ListAuditEventsParams{
				Request: lo.EmptyableToPtr(request), Cluster: lo.EmptyableToPtr(cluster), Type: lo.EmptyableToPtr(eventType), Actor: lo.EmptyableToPtr(actor),
			}
			if filter.Since, err = parseTime("--since", since); err != nil {
				return err
			}
			if filter.Until, err = parseTime("--until", until); err != nil {
				return err
			}
			pages := auditPages(ctx, client, filter)
			if a.format == formatCSV {
				return a.writeAuditCSV(limit, pages)
			}
			return showList(a, limit, pages, "TIME ACTOR TYPE CLUSTER REQUEST DETAILS", func(event api.AuditEvent) []string {
				cluster := cmp.Or(lo.FromPtr(event.ClusterName), lo.FromPtr(event.ClusterID))
				return []string{formatTime(event.Time), event.Actor.Name, event.Type, cluster, lo.FromPtr(event.RequestID), eventDetails(event)}
			})
		}),
	}
	cmd.Flags().StringVar(&request, "request", "", "only the request with this id")
	cmd.Flags().StringVar(&cluster, "cluster", "", "only this cluster: an id, an ARN or a name")
	cmd.Flags().StringVar(&eventType, "type", "", "only this type, such as request.approved")
	cmd.Flags().StringVar(&actor, "actor", "", "only this principal's")
	cmd.Flags().StringVar(&since, "since", "", "from this time (RFC 3339), or this long ago, such as 24h or 7d")
	cmd.Flags().StringVar(&until, "until", "", "before this time, or this long ago")
	limitFlag(cmd, &limit, 0)
	cmd.AddCommand(a.auditVerifyCommand(), a.auditHeadsCommand(), a.auditExportCommand(), a.auditEvidenceCommand())
	return cmd
}

// writeAuditCSV reads all first, so that a failure leaves no file that looks whole.
func (a *app) writeAuditCSV(limit int, pages pageCall) error {
	events, more, err := readList[api.AuditEvent](limit, pages)
	if err != nil {
		return err
	}
	if more {
		defer a.noteMore(limit)
	}
	if err := a.write(auditcsv.Heading); err != nil {
		return err
	}
	return auditcsv.Write(a.Out, events)
}

func auditPages(ctx context.Context, client *api.Client, filter api.ListAuditEventsParams) pageCall {
	return func(size *int, token *string) (*http.Response, error) {
		filter.PageSize, filter.PageToken = size, token
		return client.ListAuditEvents(ctx, &filter)
	}
}

// parseTime gives nil for a flag that was left empty.
func parseTime(flag, text string) (*time.Time, error) {
	if text == "" {
		return nil, nil
	}
	if ago, err := input.ParseDuration(text); err == nil {
		return new(time.Now().Add(-ago)), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil, fmt.Errorf("%s must be a time such as 2026-03-01T09:00:00Z, or a duration such as 24h", flag)
	}
	return &at, nil
}

func eventDetails(event api.AuditEvent) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(event.Details)) {
		value := event.Details[key]
		if strings.ContainsAny(value, ` "`) {
			value = strconv.Quote(value)
		}
		pairs = append(pairs, key+"="+value)
	}
	return strings.Join(pairs, " ")
}
