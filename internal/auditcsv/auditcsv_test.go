package auditcsv

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fitout-eks/fitout/api"
)

func TestTheCSVOpensInASpreadsheet(t *testing.T) {
	var file strings.Builder
	file.WriteString(Heading)
	err := Write(&file, []api.AuditEvent{{
		ID: 7, Time: time.Date(2026, 3, 1, 10, 0, 5, 123000, time.FixedZone("CET", 3600)), Type: "request.approved", Actor: api.Principal{Name: "=größe"},
		ClusterID: new("clu_1"), ClusterName: new("orders"), Details: map[string]string{"comment": "R&D <b> \"ok\"\n=1;=2", "to": "\x1bqueued"},
	}})
	text, marked := strings.CutPrefix(file.String(), "\xef\xbb\xbf")
	if err != nil || !marked {
		t.Fatalf("got %q and %v, want UTF-8's byte-order mark", text, err)
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([][]string{
		strings.Fields("id time type actor actor_id token_id team cluster_id request_id details chain sequence hash_version previous_hash hash " +
			"cluster_name time_utc details_text"),
		{
			"7", "2026-03-01T09:00:05.000123Z", "request.approved", "'=größe", "", "", "", "clu_1", "", `{"comment":"R&D <b> \"ok\"\n=1;'=2","to":"\u001bqueued"}`,
			"", "0", "0", "", "", "orders", "2026-03-01 09:00:05", `comment: R&D <b> "ok" =1;'=2 | to: queued`,
		},
	}, rows); diff != "" {
		t.Error(diff)
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"": "", "orders-lead": "orders-lead", "a=b; c": "a=b; c",
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1",
		" \t\r\n=1": "' \t\r\n=1", "\u00a0\u200b=1": "'\u00a0\u200b=1", `{"reason":"x;=1+1"}`: `{"reason":"x;'=1+1"}`,
	} {
		if got := inertCell(cell); got != want {
			t.Errorf("%q is written as %q, want %q", cell, got, want)
		}
	}
}
