package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/history"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// exportTimeout is how long one page of an export may take to be read and sent.
const exportTimeout = time.Minute

func auditFilterOf(list listing) (filter history.Filter, err error) {
	query := list.query
	filter = history.Filter{Request: query.Get("request"), Cluster: query.Get("cluster"), Type: query.Get("type"), Actor: query.Get("actor")}
	if filter.Since, err = momentOfDay(query.Get("from"), 0); err != nil {
		return filter, err
	}
	filter.Until, err = momentOfDay(query.Get("to"), input.Day)
	return filter, err
}

// momentOfDay is some time after the start of a day in UTC, or nil for no day.
func momentOfDay(day string, after time.Duration) (*time.Time, error) {
	if day == "" {
		return nil, nil
	}
	start, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return nil, problem.New(problem.Malformed, "A day is written as 2026-03-31.")
	}
	return new(start.Add(after)), nil
}

func (s *server) showAudit(w http.ResponseWriter, r *http.Request) error {
	ctx, list := r.Context(), listingAt("/audit", r)
	filter, err := auditFilterOf(list)
	if err != nil {
		return err
	}
	page, err := s.services.History.Browse(ctx, callerOf(ctx), filter, list.paging())
	if err != nil {
		return err
	}
	clusters, err := s.visibleClusters(ctx)
	if err != nil {
		return err
	}
	list.next = page.NextToken
	return s.render(w, r, http.StatusOK, "Audit", auditPage(list, clusterOptions(clusters), page.Items))
}

// exportAudit sends every event that passes the filters, the oldest first, and holds only one page at a time.
func (s *server) exportAudit(format exportFormat) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		filter, err := auditFilterOf(listingAt(r.URL.Path, r))
		if err != nil {
			return err
		}
		page, err := s.readExportPage(w, r, filter, "")
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", format.contentType)
		w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="fitout-audit-%s.%s"`, time.Now().UTC().Format(time.DateOnly), format.extension))
		for _, err = io.WriteString(w, format.heading); err == nil; page, err = s.readExportPage(w, r, filter, page.NextToken) {
			if err = format.write(w, page.Items); err != nil {
				break
			} else if page.NextToken == "" {
				return nil
			}
		}
		s.log.WarnContext(r.Context(), "an export of the audit broke off", "error", err)
		panic(http.ErrAbortHandler) // The download fails, so that part of the history is not taken for the whole.
	}
}

func (s *server) readExportPage(w http.ResponseWriter, r *http.Request, filter history.Filter, token string) (state.Page[audit.Event], error) {
	deadline := time.Now().Add(exportTimeout)
	if err := http.NewResponseController(w).SetWriteDeadline(deadline); err != nil {
		return state.Page[audit.Event]{}, fmt.Errorf("extending the time to answer: %w", err)
	}
	ctx, cancel := context.WithDeadline(r.Context(), deadline)
	defer cancel()
	return s.services.History.List(ctx, callerOf(ctx), filter, state.Paging{Size: state.MaxPageSize, Token: token})
}
