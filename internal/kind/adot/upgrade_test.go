package adot

import (
	"encoding/json"
	"fmt"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

func TestPlanUpgrade(t *testing.T) {
	const v131, v141, v151 = "v0.131.0-eksbuild.1", "v0.141.0-eksbuild.1", "v0.151.0-eksbuild.2"
	const byChart, waitsForCertManager = `{"enable_opentelemetry_operator":true}`, " waits for Deployment certs/controller"
	certManagers := lo.Map([]string{"v1.21.1", "v1.20.3", "v1.19.6", "v1.18.6"}, func(v string, _ int) helm.Version { return helm.Version{Version: v, AppVersion: v} })
	operators := []helm.Version{{Version: "0.122.0", AppVersion: "0.158.0"}, {Version: "0.110.0", AppVersion: "0.148.0"}, {Version: "0.93.0", AppVersion: "0.131.0"}}
	for name, c := range map[string]struct {
		// Without a spec nothing is Fitout's.
		spec, addon, certManager, operator string
		from, to                           string
		adopt, hasNoCharts                 bool
		findings                           string
		outline                            []string
	}{
		"all suits both": {spec: `{}`, addon: v141, certManager: "v1.21.1"},
		"one request moves both": {
			spec: `{}`, addon: v131, certManager: "v1.18.6",
			outline: []string{`prepare default {"addon_config":{"addon_version":"` + v141 + `"},"cert_manager":{"version":"v1.19.6"}}`},
		},
		"most_recent stays": {
			spec: `{"addon_config":{"most_recent":true}}`, addon: v141, outline: []string{`addons default {"addon_config":{"most_recent":true}}`},
		},
		"someone else's": {
			addon: v131, certManager: "v1.18.6", findings: "warning addon_unsupported, warning controller_unsupported",
			outline: []string{"prepare waits for adot", "prepare" + waitsForCertManager},
		},
		"the add-on is adopted": {
			addon: v131, adopt: true,
			outline: []string{`adopt default adopt {"addon_config":{"addon_version":"` + v131 + `"}}`, `prepare default {"addon_config":{"addon_version":"` + v141 + `"}}`},
		},
		"also in a version that is no longer listed": {
			addon: "v0.109.0-eksbuild.1", adopt: true,
			outline: []string{`adopt default adopt {"addon_config":{}}`, `prepare default {"addon_config":{"addon_version":"` + v141 + `"}}`},
		},
		"minors are left out": {
			certManager: "v1.17.4", findings: "warning cert_manager_skips_minor, warning controller_unsupported", outline: []string{"prepare" + waitsForCertManager},
		},
		"no chart will do":     {spec: `{}`, certManager: "v1.18.6", hasNoCharts: true, findings: "blocker controller_unsupported"},
		"no release lists it":  {certManager: "v1.21.1", from: "1.36", to: "1.37", findings: "warning controller_support_unknown"},
		"no version":           {certManager: "latest", findings: "warning controller_support_unknown"},
		"the operator's chart": {spec: byChart, operator: "0.131.0", outline: []string{`prepare default {"enable_opentelemetry_operator":true,"helm_config":{"version":"0.110.0"}}`}},
		"another's operator":   {operator: "0.131.0", adopt: true, findings: "warning controller_unsupported", outline: []string{"prepare waits for Deployment otel/operator"}},
		"a chart stays":        {spec: `{}`, certManager: "v1.21.1", from: "1.34", to: "1.33"},
		"unless it has to go":  {spec: `{}`, certManager: "v1.21.1", from: "1.33", to: "1.32", outline: []string{`addons default {"cert_manager":{"version":"v1.20.3"}}`}},
	} {
		t.Run(name, func(t *testing.T) {
			hop := lo.Ternary(c.from == "", plan.Hop{From: "1.33", To: "1.34"}, plan.Hop{From: c.from, To: c.to, Rollback: c.to < c.from})
			u := kindtest.NewUpgrade(bt.Input(t), Kind{}, hop, nil)
			u.Options.Adopt = c.adopt
			var owner plan.Owner
			if c.spec != "" {
				u.Specs, owner = map[string]json.RawMessage{"default": []byte(c.spec)}, u.Owner
				owner.Enablement = "adot/default"
			}
			var f upgradeFacts
			if c.addon != "" {
				f.live = &ekstypes.Addon{Status: ekstypes.AddonStatusActive, Tags: owner.Tags()}
				f.addon = compat.Addon{
					Name: addonName, Version: c.addon, From: eks.Offer{Versions: []string{v141, v131}}, To: eks.Offer{Versions: []string{v151, v141}},
				}
			}
			if c.certManager != "" {
				deployment := bt.Parse[appsv1.Deployment](t,
					fmt.Sprintf(`{metadata: {namespace: certs, name: controller}, spec: {template: {spec: {containers: [{image: "host:5000/c:%s"}]}}}}`, c.certManager))
				found := certManagerController(u, existingCertManager{controller: deployment, isFitouts: c.spec != ""})
				found.charts = lo.Ternary(c.hasNoCharts, nil, certManagers)
				f.controllers = append(f.controllers, found)
			}
			if c.operator != "" {
				deployment := bt.Parse[unstructured.Unstructured](t,
					fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: otel, name: operator, labels: {app.kubernetes.io/version: %q}}}`, c.operator))
				manifest.Mark(deployment, owner)
				found := operatorController(u, deployment)
				found.charts = operators
				f.controllers = append(f.controllers, found)
			}
			planUpgrade(u, f)
			bt.WantFindings(t, kindtest.FindingsOf(u.Advice), c.findings)
			bt.Equal(t, "the outline", kindtest.Outline(u.Requests, u.Waits), c.outline)
		})
	}
}
