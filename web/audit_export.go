package web

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// exportFormat writes a file of audit events, a page at a time.
type exportFormat struct {
	extension, contentType, heading string
	write                           func(io.Writer, []audit.Event) error
}

var (
	csvExport = exportFormat{
		extension: "csv", contentType: "text/csv; charset=utf-8", write: writeCSV,
		heading: "id,time,type,actor,actor_id,token_id,team,cluster_id,request_id,details,chain,sequence,hash_version,previous_hash,hash\n",
	}
	jsonLinesExport = exportFormat{extension: "jsonl", contentType: "application/jsonl", write: writeJSONLines}
)

func writeCSV(w io.Writer, events []audit.Event) error {
	rows := make([][]string, len(events))
	for i, e := range events {
		details, _ := json.Marshal(e.Details) // Strings always encode.
		rows[i] = []string{
			strconv.FormatInt(e.ID, 10), e.Time.UTC().Format(time.RFC3339Nano), e.Type, e.ActorName, e.ActorID, e.TokenID, e.Team, e.ClusterID, e.RequestID,
			string(details), e.Chain, strconv.FormatInt(e.Sequence, 10), strconv.Itoa(int(e.HashVersion)), e.PreviousHash, e.Hash,
		}
		for column, cell := range rows[i] {
			rows[i][column] = inertCell(cell)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// inertCell puts an apostrophe wherever a spreadsheet would see a formula begin: at the cell's start, and after a
// semicolon, at which it splits cells in much of Europe.
func inertCell(cell string) string {
	parts := strings.Split(cell, ";")
	for i, part := range parts {
		visible := strings.TrimLeftFunc(part, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) || r == '"' })
		if strings.IndexAny(visible, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func writeJSONLines(w io.Writer, events []audit.Event) error {
	encoder := json.NewEncoder(w)
	for _, event := range events {
		if err := encoder.Encode(apiview.AuditEvent(event)); err != nil {
			return err
		}
	}
	return nil
}
