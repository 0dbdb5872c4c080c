// Package auditcsv writes audit events for a spreadsheet, for the pages and the command line alike.
package auditcsv

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
)

// Heading starts a file. Without its byte-order mark, Excel reads UTF-8 as the system's code page.
// Scripts rely on the order, so a new column goes last.
const Heading = "\ufeffid,time,type,actor,actor_id,token_id,team,cluster_id,request_id,details,chain,sequence,hash_version,previous_hash,hash," +
	"cluster_name,time_utc,details_text\n"

// Write adds a row for each event.
func Write(w io.Writer, events []api.AuditEvent) error {
	rows := make([][]string, len(events))
	for i, e := range events {
		rows[i] = []string{
			strconv.FormatInt(e.ID, 10), e.Time.UTC().Format(time.RFC3339Nano), e.Type, e.Actor.Name, e.Actor.ID,
			lo.FromPtr(e.TokenID), lo.FromPtr(e.Team), lo.FromPtr(e.ClusterID), lo.FromPtr(e.RequestID), detailsJSON(e.Details),
			e.Chain, strconv.FormatInt(e.Sequence, 10), strconv.Itoa(e.HashVersion), e.PreviousHash, e.Hash,
			lo.FromPtr(e.ClusterName), e.Time.UTC().Format(time.DateTime), detailsText(e.Details), // A spreadsheet takes RFC 3339 for text.
		}
		for column, cell := range rows[i] {
			rows[i][column] = inertCell(cell)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func detailsJSON(details map[string]string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(details) // Strings always encode.
	return strings.TrimSuffix(text.String(), "\n")
}

// detailsText is such as `comment: Go "ahead" | plan_digest: sha256:9f86`. It is one line: a spreadsheet that splits cells at
// semicolons does not see the cell's quotes, and would start a row, and perhaps a formula, at a line break.
func detailsText(details map[string]string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(details)) {
		pairs = append(pairs, key+": "+strings.Join(strings.FieldsFunc(details[key], isGap), " "))
	}
	return strings.Join(pairs, " | ")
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
