package kit

import (
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestReportIgnored(t *testing.T) {
	b := Builder{Input: kind.Input{Spec: []byte(`{"tags": {"a": "b"}, "force_conflicts": false, "ready_timeout": "1m", "enable_cert_manager": false}`)}}
	b.ReportIgnored("ADOTSpec", []Ignored{
		{Fields: []string{"enable_cert_manager"}, When: false, Why: "this row does not apply"},
		{Fields: []string{"tags", "force_conflicts", "scheduling"}, When: true, Why: "nothing is made"},
		{Fields: []string{"tags", "ready_timeout"}, When: true, Why: "nothing is awaited", Remedy: "Wait.", Harmless: true},
	})
	want := []plan.Finding{
		plan.Warning("field_ignored", "tags", "tags is not used, since nothing is made.").WithRemedy("Leave it out of the spec."),
		plan.Info("field_ignored", "ready_timeout", "ready_timeout is not used, since nothing is awaited.").WithRemedy("Wait."),
	}
	if !slices.EqualFunc(b.findings, want, plan.Finding.Equal) {
		t.Errorf("got %v, want %v", b.findings, want)
	}
}
