package web

import (
	"encoding/json"
	"io"

	"github.com/fitout-eks/fitout/internal/auditcsv"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// exportFormat writes a file of audit events, a page at a time.
type exportFormat struct {
	extension, contentType, heading string
	write                           func(io.Writer, []audit.Event) error
}

var (
	csvExport       = exportFormat{extension: "csv", contentType: "text/csv; charset=utf-8", heading: auditcsv.Heading, write: writeCSV}
	jsonLinesExport = exportFormat{extension: "jsonl", contentType: "application/jsonl", write: writeJSONLines}
)

func writeCSV(w io.Writer, events []audit.Event) error {
	return auditcsv.Write(w, apiview.Each(events, apiview.AuditEvent))
}

func writeJSONLines(w io.Writer, events []audit.Event) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // A download is no part of a page.
	for _, event := range events {
		if err := encoder.Encode(apiview.AuditEvent(event)); err != nil {
			return err
		}
	}
	return nil
}
