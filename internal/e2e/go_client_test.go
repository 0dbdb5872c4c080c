package e2e

import (
	"testing"

	"github.com/fitout-eks/fitout/api"
)

// It makes the calls of docs/reference/api.md.
func TestTheGoClientMakesARequest(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	client := must(api.NewClientWithResponses(w.server.url, api.WithToken(w.requester.token)))(t)
	var spec api.Spec
	check(t, spec.FromKarpenterSpec(api.KarpenterSpec{EnableIRSA: new(true)}))

	accepted := must(client.CreateRequestWithResponse(t.Context(), nil, api.NewRequest{Cluster: w.cluster.ID, Kind: api.KindKarpenter, Spec: &spec}))(t)
	equal(t, "the spec", asJSON(accepted.JSON202.Spec), `{"enable_irsa":true}`)
	refused := must(client.CreateRequestWithResponse(t.Context(), nil, api.NewRequest{Cluster: "none", Kind: api.KindKarpenter}))(t)
	contains(t, refused.ApplicationProblemJSONDefault.Detail, "none")
}
