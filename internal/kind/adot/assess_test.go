package adot

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestOnlyANewerChartIsOffered(t *testing.T) {
	owner := plan.Owner{Installation: "ins_a", Cluster: "clu_a", Enablement: "adot/default"}
	a := &kind.Assessment{Input: kind.Input{Owner: owner}, KindName: "adot", Specs: map[string]json.RawMessage{"default": json.RawMessage("{}")}}
	for installed, isOffered := range map[string]bool{"0.99.0": true, "1.0.0": false, "unknown": false} {
		operator := &unstructured.Unstructured{}
		operator.SetLabels(map[string]string{"helm.sh/chart": "opentelemetry-operator-" + installed})
		manifest.Mark(operator, owner)
		if offer := chartOffer(a, operator); (offer.Spec != nil) != isOffered {
			t.Errorf("%s: got %+v", installed, offer)
		}
	}
}
