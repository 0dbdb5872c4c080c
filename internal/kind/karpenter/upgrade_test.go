package karpenter

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

func TestPlanUpgrade(t *testing.T) {
	const waits, unsupported = "prepare waits for Deployment kube-system/karpenter", "warning controller_unsupported"
	for name, c := range map[string]struct {
		running, spec, pinned string
		from, to              string
		waived                bool
		findings              string
		outline               []string
	}{
		"no Karpenter":  {},
		"it suits both": {running: "1.9.2", spec: `{"install":{}}`, pinned: "1.9"},
		"an install moves the least": {
			running: "1.6.3", spec: `{"install":{}}`, pinned: "1.6", outline: []string{`prepare main {"install":{},"karpenter_version":"1.9.2"}`},
		},
		"across 1.12": {
			running: "1.9.2", spec: `{"install":{}}`, pinned: "1.9", from: "1.35", to: "1.36",
			findings: "warning nodes_replaced", outline: []string{`hold main {"install":{},"karpenter_version":"1.13.0"}`},
		},
		"no chart will do": {running: "1.13.0", spec: `{"install":{}}`, pinned: "1.13", from: "1.36", to: "1.37", findings: "blocker controller_unsupported"},
		"the AWS side goes first": {
			running: "1.14.1", spec: `{"karpenter_version":"1.14"}`, from: "1.36", to: "1.37",
			findings: unsupported, outline: []string{`prepare main {"karpenter_version":"1.15"}`, waits},
		},
		"its permissions are ahead": {
			running: "1.6.3", spec: `{}`, pinned: "1.16", findings: unsupported + ", warning nodes_replaced", outline: []string{"hold waits for Deployment kube-system/karpenter"},
		},
		"with no hold to wait for": {
			running: "1.9.2", spec: `{"install":{}}`, pinned: "1.9", from: "1.36", to: "1.36",
			findings: "warning nodes_replaced", outline: []string{`prepare main {"install":{},"karpenter_version":"1.13.0"}`},
		},
		"its permissions are behind": {running: "1.10.0", spec: `{}`, pinned: "1.6", outline: []string{`prepare main {"karpenter_version":"1.10"}`}},
		"with no controller yet":     {spec: `{"karpenter_version":"1.6"}`, outline: []string{`prepare main {"karpenter_version":"1.9"}`}},
		"someone else's":             {running: "1.6.3", findings: unsupported, outline: []string{waits}},
		"whose wait is waived":       {running: "1.6.3", waived: true, findings: unsupported},
		"too early a patch":          {running: "1.0.2", from: "1.30", to: "1.31", findings: unsupported, outline: []string{waits}},
		"before v1":                  {running: "0.37.7", from: "1.30", to: "1.31", findings: "blocker controller_unsupported"},
		"older than the table":       {running: "0.27.0", findings: "blocker controller_unsupported"},
		"no release lists it":        {running: "1.16.0", from: "1.37", to: "1.38", findings: "warning controller_support_unknown"},
		"no version":                 {running: "main", findings: "warning controller_support_unknown"},
		"nothing goes back":          {running: "1.13.0", spec: `{"install":{}}`, pinned: "1.13", from: "1.36", to: "1.35"},
	} {
		t.Run(name, func(t *testing.T) {
			hop := plan.Hop{From: cmp.Or(c.from, "1.34"), To: cmp.Or(c.to, "1.35"), Rollback: c.to < c.from}
			u := kindtest.NewUpgrade(bt.Input(t), Kind{}, hop, lo.Ternary(c.spec == "", nil, map[string]json.RawMessage{"main": []byte(c.spec)}))
			u.LastPinsOf = map[string]plan.Pins{"main": {versionPin: c.pinned}}
			running := pools.Controller{Name: "Deployment kube-system/karpenter", Namespace: "kube-system", ServiceAccount: "karpenter", Version: version(c.running)}
			if c.waived {
				u.Options.Waivers = []plan.Waiver{{Code: "controller_unsupported", Object: running.Name}}
			}
			f := upgradeFacts{installations: pairUp(u, lo.Ternary(c.running == "", nil, []pools.Controller{running}))}
			for i := range f.installations {
				f.installations[i].charts = []string{"1.14.1", "1.13.0", "1.9.2", "1.9.0", "1.8.4", "1.6.3"}
			}
			planUpgrade(u, f)
			bt.WantFindings(t, kindtest.FindingsOf(u.Advice), c.findings)
			bt.Equal(t, "the outline", kindtest.Outline(u.Requests, u.Waits), c.outline)
		})
	}
}

func TestAnInstallIsOfferedAnAliasThatExists(t *testing.T) {
	specs := map[string]json.RawMessage{"main": []byte(`{"install":{"ami_alias":"al2023@v20250101","cpu_limit":8}}`)}
	u := kindtest.NewUpgrade(bt.Input(t), Kind{}, plan.Hop{From: "1.33", To: "1.34"}, specs)
	f := upgradeFacts{installations: pairUp(u, nil)}
	f.installations[0].alias.Instead = "al2023@v20251120"
	planUpgrade(u, f)
	bt.WantFindings(t, kindtest.FindingsOf(u.Advice), "blocker image_not_found", "install.ami_alias of karpenter/main")
	bt.Equal(t, "the request", string(u.Advice[0].Request.Spec), `{"install":{"ami_alias":"al2023@v20251120","cpu_limit":8}}`)
}

func TestTheRoleOfSomeoneElsesController(t *testing.T) {
	const roleARN, waits = "arn:aws:iam::" + account + ":role/scaler", "prepare waits for Deployment scaler/karpenter"
	for _, adopt := range []bool{false, true} {
		u := kindtest.NewUpgrade(testInput(), Kind{}, plan.Hop{From: "1.34", To: "1.35"}, nil)
		u.Options.Adopt = adopt
		running := pools.Controller{Name: "Deployment scaler/karpenter", Namespace: "scaler", ServiceAccount: "karpenter", Version: "1.6.3"}
		next := controller{Controller: running, roleARN: roleARN, nodeRoleARN: nodesARN, role: iam.LiveRole{
			Role:  iamtypes.Role{Arn: new(roleARN), RoleName: new("scaler"), Path: new("/"), MaxSessionDuration: new(int32(3600))},
			Trust: policydoc.New(kit.PodIdentityTrust()),
		}}
		next.permissions = policydoc.New(next.needs(u.Input)...)
		next.Version = "1.9"
		planUpgrade(u, upgradeFacts{installations: []installation{{controller: running, next: &next}}})

		outline := kindtest.Outline(u.Requests, u.Waits)
		if adopt {
			bt.Contains(t, strings.Join(outline, "\n"), "prepare default adopt", `"karpenter_version":"1.9"`, waits)
			continue
		}
		bt.Equal(t, "the outline", outline, []string{waits})
		bt.WantFindings(t, kindtest.FindingsOf(u.Advice), "warning controller_unsupported, warning karpenter_permissions_behind", "iam:ListInstanceProfiles")
	}
}
