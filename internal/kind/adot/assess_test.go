package adot

import (
	"encoding/json"
	"errors"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func TestAssess(t *testing.T) {
	owner := plan.Owner{Installation: bt.Owner.Installation, Cluster: bt.Owner.Cluster, Enablement: "adot/mine"}
	versions := eks.Offer{Versions: []string{newestAddon, defaultAddon}, Default: defaultAddon}
	addon := func(version string, status ekstypes.AddonStatus, values string) assessmentFacts {
		return assessmentFacts{addon: &ekstypes.Addon{AddonVersion: &version, Status: status, ConfigurationValues: &values}, versions: versions}
	}
	fromChart := func(version, chart string, edits ...edit) assessmentFacts {
		deployment := object("Deployment", "otel", operatorName, edits...)
		deployment.SetLabels(map[string]string{"app.kubernetes.io/version": version, "helm.sh/chart": "opentelemetry-operator-" + chart})
		return assessmentFacts{operators: []operatorFacts{{deployment: deployment}}, versions: versions}
	}
	owned := func(o *unstructured.Unstructured) { manifest.Mark(o, owner) }
	const active = ekstypes.AddonStatusActive

	for name, c := range map[string]struct {
		facts          assessmentFacts
		findings, says string
		// offer is a part of the offered spec. It is empty where there is no request.
		offer string
	}{
		"no operator": {},
		"reads that fail": {
			facts: assessmentFacts{addonErr: errors.New("a"), operatorsErr: errors.New("b")}, findings: "warning check_skipped, warning check_skipped",
		},
		"the newest add-on":      {facts: addon(newestAddon, active, "")},
		"the default add-on":     {facts: addon(defaultAddon, active, ""), findings: "info adot_outdated", offer: newestAddon},
		"an old one with values": {facts: addon(oldAddon, active, "replicaCount: 2"), findings: "warning adot_outdated", offer: `"replicaCount":2`},
		"one for a newer minor":  {facts: addon("v0.199.0-eksbuild.1", active, ""), findings: "warning addon_unsupported", offer: newestAddon},
		"unreadable values":      {facts: addon(oldAddon, active, "["), findings: "warning adot_outdated", says: "cannot be read"},
		"a degraded add-on":      {facts: addon(newestAddon, ekstypes.AddonStatusDegraded, ""), findings: "warning adot_unhealthy"},
		"a failed add-on":        {facts: addon(newestAddon, ekstypes.AddonStatusCreateFailed, ""), findings: "warning adot_unhealthy", offer: newestAddon},
		"no versions to compare": {
			facts: assessmentFacts{addon: addon(oldAddon, active, "").addon}, findings: "warning check_skipped", says: "offers no add-on",
		},

		"a current chart":             {facts: fromChart("0.151.0", "0.122.0")},
		"one that is scaled to zero":  {facts: fromChart("0.151.0", "0.122.0", scaledDown), findings: "warning adot_unhealthy", says: "scaled to zero"},
		"one with no version":         {facts: fromChart("", "0.122.0"), findings: "warning check_skipped"},
		"someone's old chart":         {facts: fromChart("0.131.0", "0.99.0"), findings: "warning adot_outdated", says: "does not know the values"},
		"our old chart":               {facts: fromChart("0.131.0", "0.99.0", owned), findings: "warning adot_outdated", offer: `"version":"0.122.0"`},
		"ours, and no newer chart":    {facts: fromChart("0.131.0", "1.0.0", owned), findings: "warning adot_outdated", says: "no chart that is newer"},
		"ours, from an unknown chart": {facts: fromChart("0.131.0", "unknown", owned), findings: "warning adot_outdated", says: "no chart that is newer"},
	} {
		t.Run(name, func(t *testing.T) {
			a := &kind.Assessment{
				Input: bt.Input(t), Kind: Kind{}, KindName: "adot", Specs: map[string]json.RawMessage{"mine": bt.Spec(t, Kind{}, "{"+byChart+"}")},
			}
			assess(a, c.facts)
			var findings []plan.Finding
			var offered string
			for _, advice := range a.Advice {
				findings = append(findings, advice.Finding)
				offered += string(lo.FromPtr(advice.Request).Spec)
			}
			bt.WantFindings(t, findings, c.findings, c.says)
			bt.Equal(t, "whether a request is offered", offered != "", c.offer != "")
			bt.Contains(t, offered, c.offer)
		})
	}
}
