package adot

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/kindtest/fieldtest"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

func TestEveryFieldTakesEffectOrSaysWhyNot(t *testing.T) {
	fieldtest.Covers(t, specSchema, ignoredFields(spec{}, false), strings.Fields(`enable_amazon_eks_adot addon_config enable_opentelemetry_operator
		helm_config collectors.metrics collectors.traces collectors.logs tags manage_kubernetes`)...)
}

func TestTheOlderAPISpellsOneFieldWithACapital(t *testing.T) {
	collector := new(kit.Builder).Render(templates, traces, &collector{Name: "adot-traces"})
	toV1alpha1(collector)
	got, _, _ := unstructured.NestedMap(collector.Object, "spec", "observability", "metrics")
	if len(got) != 1 || got["DisablePrometheusAnnotations"] != true {
		t.Errorf("observability.metrics is %v", got)
	}
}
