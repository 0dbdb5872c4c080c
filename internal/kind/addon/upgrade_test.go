package addon

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func TestPlanUpgrade(t *testing.T) {
	const p31, p33, p34 = "v1.31.0-eksbuild.2", "v1.33.0-eksbuild.2", "v1.34.0-eksbuild.2"
	offers := func(name, version string) compat.Addon {
		if name == "kube-proxy" {
			return compat.Addon{Name: name, Version: version, From: eks.Offer{Versions: []string{p33, p31}}, To: eks.Offer{Versions: []string{p34, p33, p31}}}
		}
		return compat.Addon{Name: name, Version: version, From: offerOf(v20, v19, v18), To: offerOf(v21, v20, v19)}
	}
	managed := func(name, version string, owner plan.Owner, edits ...func(*managedAddon)) upgradeFacts {
		m := managedAddon{Addon: offers(name, version), live: &ekstypes.Addon{Status: ekstypes.AddonStatusActive, Tags: owner.Tags()}}
		for _, edit := range edits {
			edit(&m)
		}
		return upgradeFacts{addons: []managedAddon{m}}
	}
	copyOf := func(name, tag string, owner ...plan.Finding) upgradeFacts {
		known := wellKnown[name].Objects[0]
		workload := parseObject(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}}`, known.Kind, known.Name))
		return upgradeFacts{copies: []selfManaged{{Addon: offers(name, tag), workload: workload, owner: lo.FirstOrEmpty(lo.ToSlicePtr(owner))}}}
	}
	with := func(f upgradeFacts, fields string) upgradeFacts {
		maps.Copy(f.copies[0].workload.Object, parseObject(t, "{apiVersion: apps/v1, kind: Any, "+fields+"}").Object)
		f.copies[0].workload.SetKind(wellKnown[f.copies[0].Name].Objects[0].Kind)
		return f
	}
	const noPods, aside = "status: {observedGeneration: 2, desiredNumberScheduled: 0}", "spec: {template: {spec: {nodeSelector: {replaced: 'no'}}}}, "
	ours, nobody := plan.Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: "addon/own"}, plan.Owner{}
	gitOps, failure := plan.Blocker("gitops_managed", "DaemonSet kube-proxy", "Flux manages it."), errors.New("no answer")
	sold := func(m *managedAddon) {
		m.From.Marketplace, m.To = &ekstypes.MarketplaceInformation{}, eks.Offer{}
	}
	spec := func(name, version string) string { return fmt.Sprintf(`{"addon":%q,"version":%q}`, name, version) }
	for name, c := range map[string]struct {
		facts                 upgradeFacts
		adopt, back, underway bool
		waives                string
		findings, says        string
		outline               []string
	}{
		"it suits both": {facts: managed("a", v19, nobody), adopt: true},
		"ours":          {facts: managed("a", v18, ours), outline: []string{"prepare own " + spec("a", v20)}},
		"the agent of an identity": {
			facts: managed("agent", v18, ours.Shared()), outline: []string{"prepare agent " + spec("agent", v20)},
		},
		"someone else's": {facts: managed("b", v18, nobody), findings: "warning addon_unsupported", says: "adopt", outline: []string{"prepare waits for b"}},
		"adopted":        {facts: managed("b", v18, nobody), adopt: true, outline: []string{`adopt b adopt {"addon":"b"}`, "prepare b " + spec("b", v20)}},
		"another installation's": {
			facts: managed("b", v18, plan.Owner{Installation: "ins_2"}), adopt: true,
			findings: "warning addon_unsupported", says: "another Fitout installation", outline: []string{"prepare waits for b"},
		},
		"not sold for the target": {facts: managed("a", v18, ours, sold), findings: "blocker controller_unsupported", says: "Marketplace"},
		"which is waived":         {facts: managed("a", v18, ours, sold), waives: "controller_unsupported a", findings: "warning controller_unsupported"},
		"a Corefile without ready": {
			facts:    managed("coredns", v18, nobody, func(m *managedAddon) { m.values.Live = map[string]any{"corefile": ".:53 {\n}"} }),
			findings: "blocker values_lack_line, warning addon_unsupported", outline: []string{"prepare waits for coredns"},
		},
		"a minor of the CNI is missing": {
			facts: managed("vpc-cni", "v1.16.4-eksbuild.2", nobody), findings: "blocker addon_skips_minor, warning addon_unsupported", outline: []string{"prepare waits for vpc-cni"},
		},
		"a waiver goes to its add-on": {
			facts: managed("a", v18, ours), waives: "addon_architecture a",
			outline: []string{`prepare own {"addon":"a","version":"` + v20 + `","waivers":[{"code":"addon_architecture","object":"a","reason":"Yes"}]}`},
		},
		"and to no other": {facts: managed("a", v18, ours), waives: "addon_architecture vpc-cni", outline: []string{"prepare own " + spec("a", v20)}},
		"an owner's kube-proxy moves once": {
			facts: managed("kube-proxy", p31, nobody), findings: "warning addon_outdated", outline: []string{"addons waits for kube-proxy"},
		},

		"a copy within the skew": {facts: copyOf("kube-proxy", "v1.31.2"), findings: "warning addon_outdated", outline: []string{"addons waits for kube-proxy"}},
		"a copy past it":         {facts: copyOf("kube-proxy", "v1.30.2"), findings: "blocker addon_version_skew"},
		"a copy that Flux has":   {facts: copyOf("kube-proxy", "v1.30.2", gitOps), adopt: true, findings: "blocker addon_version_skew", says: "Flux"},
		"a copy that has moved":  {facts: copyOf("kube-proxy", "v1.34.1"), underway: true},
		"a copy goes back first": {facts: copyOf("kube-proxy", "v1.34.1"), back: true, findings: "warning addon_outdated", outline: []string{"addons waits for kube-proxy"}},
		"a copy that suits":      {facts: copyOf("vpc-cni", "v1.19.0"), adopt: true},
		"an old copy":            {facts: copyOf("vpc-cni", "v1.12.0"), findings: "warning controller_unsupported", outline: []string{"prepare waits for vpc-cni"}},
		"whose wait is waived":   {facts: copyOf("vpc-cni", "v1.12.0"), waives: "controller_unsupported vpc-cni", findings: "warning controller_unsupported"},
		"or which is taken over": {
			facts: copyOf("vpc-cni", "v1.18.6"), adopt: true, outline: []string{"adopt vpc-cni adopt " + spec("vpc-cni", v18), "prepare vpc-cni " + spec("vpc-cni", v20)},
		},
		"a copy that selects no node":   {facts: with(copyOf("kube-proxy", "v1.28.2"), aside+noPods), adopt: true},
		"a copy that is scaled to zero": {facts: with(copyOf("coredns", "v1.12.0"), "spec: {replicas: 0}")},
		"a copy that has no node yet":   {facts: with(copyOf("kube-proxy", "v1.28.2"), noPods), findings: "blocker addon_version_skew"},
		"a copy that selects some": {
			facts: with(copyOf("kube-proxy", "v1.28.2"), aside+"status: {observedGeneration: 2, desiredNumberScheduled: 1}"), findings: "blocker addon_version_skew",
		},
		"an old driver":     {facts: copyOf("aws-ebs-csi-driver", "v1.12.0"), findings: "warning controller_support_unknown"},
		"a copy by digest":  {facts: copyOf("kube-proxy", ""), findings: "warning controller_support_unknown"},
		"no list":           {facts: upgradeFacts{listErr: failure}, findings: "blocker check_failed"},
		"no list at a gate": {facts: upgradeFacts{listErr: failure}, underway: true, findings: "warning check_skipped"},
		"no cluster":        {facts: upgradeFacts{copiesErr: failure}, findings: "warning check_skipped"},
	} {
		t.Run(name, func(t *testing.T) {
			hop := plan.Hop{From: "1.33", To: "1.34"}
			u := kindtest.NewUpgrade(bt.Input(t), Kind{}, lo.Ternary(c.back, hop.Back(), hop), map[string]json.RawMessage{"own": []byte(`{"addon":"a"}`)})
			u.Options.Adopt, u.Underway = c.adopt, c.underway
			if code, object, waives := strings.Cut(c.waives, " "); waives {
				u.Options.Waivers = []plan.Waiver{{Code: code, Object: object, Reason: "Yes"}}
			}
			planUpgrade(u, c.facts)
			bt.WantFindings(t, kindtest.FindingsOf(u.Advice), c.findings, c.says)
			bt.Equal(t, "the outline", kindtest.Outline(u.Requests, u.Waits), c.outline)
		})
	}
}

func TestAPreviewBindsWhenEKSHasPublishedSince(t *testing.T) {
	u := kindtest.NewUpgrade(bt.Input(t), Kind{}, plan.Hop{From: "1.33", To: "1.34"}, nil)
	cni := compat.Addon{Name: "vpc-cni", Version: v18, From: offerOf(v18), To: offerOf(v21, v20, v19, v18)}
	planMoves(u, cni, kind.Offer{Name: cni.Name, Spec: map[string]any{"addon": cni.Name, "version": "latest"}}, false)
	published := func(r *request) {
		r.facts.offer = offerOf("v1.21.2-eksbuild.1", v21, "v1.20.5-eksbuild.1", v20, v19, v18)
	}
	for want, pins := range map[string]plan.Pins{
		fmt.Sprint(v21, []string{v19, v20}):                                   u.Requests[0].Pins,
		fmt.Sprint("v1.21.2-eksbuild.1", []string{v19, "v1.20.5-eksbuild.1"}): nil,
	} {
		_, addon := built(t, requestFor(t, "{addon: vpc-cni, version: latest}", applied(v18), published, func(r *request) { r.in.Pins = pins }))
		bt.Equal(t, "the versions", fmt.Sprint(addon.Version, addon.Change.Via), want)
	}
}
