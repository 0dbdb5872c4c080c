package kit

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/smithy-go"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fitout-eks/fitout/internal/kind"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

const (
	firstKey, secondKey plan.Key = "iam.role/first", "iam.role/second"
	oldKey              plan.Key = "iam.role/old"
)

func desiredState(t *testing.T, b *Builder) plan.DesiredState {
	t.Helper()
	desired, err := b.DesiredState()
	if err != nil {
		t.Fatal(err)
	}
	return desired
}

func TestWantDropsEmptyNeeds(t *testing.T) {
	b := &Builder{}
	first := b.Want("first", plan.Exclusive, iam.Role{Name: "first"})
	b.Want("second", plan.Exclusive, iam.Role{Name: "second"}, "", first)
	bt.Equal(t, "the needs", bt.Desired(t, desiredState(t, b), secondKey).Needs, []plan.Key{firstKey})
}

func TestDeleteBefore(t *testing.T) {
	for name, c := range map[string]struct {
		key  plan.Key
		want []plan.Key
	}{
		"on record, and no longer wanted": {oldKey, []plan.Key{oldKey}},
		"still wanted":                    {firstKey, nil},
		"not on record":                   {"iam.role/unknown", nil},
	} {
		t.Run(name, func(t *testing.T) {
			b := &Builder{Input: kind.Input{Records: bt.Created(oldKey, firstKey)}}
			b.Want("first", plan.Exclusive, iam.Role{Name: "first"})
			b.DeleteBefore(c.key, b.Want("second", plan.Exclusive, iam.Role{Name: "second"}))
			bt.Equal(t, "what goes first", bt.Desired(t, desiredState(t, b), secondKey).After, c.want)
		})
	}
}

func TestAnIncompleteBuildWantsNothing(t *testing.T) {
	b := &Builder{}
	b.Want("first", plan.Exclusive, iam.Role{Name: "first"})
	b.Report(plan.Warning("odd", "", "It is odd."))
	bt.Equal(t, "blocked by a warning", b.Blocked(), false)
	b.Report(plan.Blocker("wrong", "", "It is wrong."))
	bt.Equal(t, "blocked by a blocker", b.Blocked(), true)
	desired, _ := b.Incomplete()
	bt.Equal(t, "incomplete", desired.Incomplete, true)
	bt.Equal(t, "the resources", bt.Keys(desired), nil)
	bt.WantFindings(t, desired.Findings, "warning odd, blocker wrong")
}

func TestPins(t *testing.T) {
	const pin = "shop chart"
	version := func(b *Builder) string { return b.PinVersion(pin, []string{"3", "2"}) }
	handOver := func(given string) func(*Builder) string {
		return func(b *Builder) string { return b.VersionToHandOver("shop", given, "3.x") }
	}
	for name, c := range map[string]struct {
		choose         func(*Builder) string
		approved, last plan.Pins
		want, pinned   string
	}{
		"the newest at first":          {choose: version, want: "3", pinned: "3"},
		"the last, while it is there":  {choose: version, last: plan.Pins{pin: "2"}, want: "2", pinned: "2"},
		"the newest, once it is not":   {choose: version, last: plan.Pins{pin: "1"}, want: "3", pinned: "3"},
		"the approved one in any case": {choose: version, approved: plan.Pins{pin: "1"}, last: plan.Pins{pin: "2"}, want: "1", pinned: "1"},
		"a handover of the spec's":     {choose: handOver("1"), last: plan.Pins{pin: "2"}, want: "1", pinned: "1"},
		"a handover of the last":       {choose: handOver(""), last: plan.Pins{pin: "2"}, want: "2", pinned: "2"},
		"a handover of a range":        {choose: handOver(""), want: "3.x"},
	} {
		t.Run(name, func(t *testing.T) {
			b := &Builder{Input: kind.Input{Pins: c.approved, LastPins: c.last}}
			bt.Equal(t, "the choice", c.choose(b), c.want)
			bt.Equal(t, "the pin", desiredState(t, b).Pins[pin], c.pinned)
		})
	}
}

func TestHandover(t *testing.T) {
	for name, c := range map[string]struct {
		manage            bool
		keys              []plan.Key
		charts, manifests int
		why               string
	}{
		"Fitout manages the cluster": {manage: true, keys: []plan.Key{"kube.object/Namespace/shop", "helm.release/shop/web", "kube.pod-credentials/shop/web"}},
		"someone else does":          {charts: 1, manifests: 1, why: "manage_kubernetes is false"},
	} {
		t.Run(name, func(t *testing.T) {
			b := &Builder{Input: bt.Input(t), InCluster: InCluster{Manage: c.manage}}
			b.Spec = []byte("{}")
			web := b.WantHelmRelease("web", plan.Exclusive, helm.Release{Namespace: "shop", Name: "web"}, b.WantNamespace("namespace", "shop", nil))
			b.WantCredentials(kuberesource.PodCredentials{Namespace: "shop", ServiceAccount: "web"}, web)
			bt.Equal(t, "the resources", bt.Keys(desiredState(t, b)), c.keys)
			bt.Equal(t, "the charts", len(b.Handover.Charts), c.charts)
			bt.Equal(t, "the manifests", strings.Count(b.Handover.Manifests, "kind: Namespace"), c.manifests)
			bt.Equal(t, "why a Helm release stays", b.WhyHandedOver(plan.Record{Key: "helm.release/shop/web"}), c.why)
			bt.Equal(t, "why a role stays", b.WhyHandedOver(plan.Record{Key: firstKey}), "")
		})
	}
}

func TestRender(t *testing.T) {
	templates := Templates(`{{ define "map" }}{kind: ConfigMap, metadata: {name: {{ json .name }}}}{{ end }}`)
	b := &Builder{}
	bt.Equal(t, "a value that looks like YAML", b.Render(templates, "map", map[string]string{"name": "a, b: c"}).GetName(), "a, b: c")
	b.Render(templates, "map", map[string]string{})
	_, err := b.DesiredState()
	bt.Contains(t, fmt.Sprint(err), "rendering the map")
}

func TestWaivers(t *testing.T) {
	for name, c := range map[string]struct {
		object, findings, says string
		waives                 bool
	}{
		"of the finding":    {"web", "warning risky", "has waived this: it is a test", true},
		"of another object": {"db", "blocker risky, info waiver_unused", `add to waivers: {code: risky, object: "web"`, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := &Builder{Waivers: []plan.Waiver{{Code: "risky", Object: c.object, Reason: "it is a test"}}}
			b.Report(b.Waivable(plan.Blocker("risky", "web", "It is risky.")))
			b.ReportUnusedWaivers()
			bt.WantFindings(t, desiredState(t, b).Findings, c.findings, c.says)
			bt.Equal(t, "whether it waives", b.Waives("risky", "web"), c.waives)
		})
	}
}

func TestMayBeExempt(t *testing.T) {
	for name, c := range map[string]struct {
		adopt    bool
		recorded plan.Ownership
		path     string
		want     bool
	}{
		"not adopted":               {path: "/old/"},
		"being adopted":             {adopt: true, path: "/old/", want: true},
		"adopted before":            {recorded: plan.Adopted, path: "/old/", want: true},
		"made by Fitout":            {adopt: true, recorded: plan.Created, path: "/old/"},
		"under the operator's path": {adopt: true, path: "/fitout/team/"},
	} {
		t.Run(name, func(t *testing.T) {
			in := kind.Input{Adopt: c.adopt, IAM: kind.IAMRules{Path: "/fitout/"}, Records: []plan.Record{{Key: oldKey, Ownership: c.recorded}}}
			bt.Equal(t, "whether it may be exempt", MayBeExempt(in, oldKey, c.path), c.want)
		})
	}
}

func TestAnExemptionIsNotInherited(t *testing.T) {
	paths := IAMPaths{Rules: kind.IAMRules{Path: "/fitout/"}, Exempt: []plan.Key{oldKey, firstKey}}
	bt.Equal(t, "the path of an exempt entity", paths.PathBeside(firstKey, oldKey, "/old/"), "/old/")
	bt.Equal(t, "the path of another", paths.PathBeside(secondKey, oldKey, "/old/"), "/fitout/")
}

func TestPlanChecks(t *testing.T) {
	failing := func(err error) Check {
		return Check{About: "the thing", Run: func(context.Context) ([]plan.Finding, error) { return nil, err }}
	}
	fromAWS := func(code string) error {
		return &smithy.OperationError{ServiceID: "IAM", OperationName: "GetRole", Err: &smithy.GenericAPIError{Code: code}}
	}
	for name, c := range map[string]struct {
		err      error
		findings string
		fails    bool
	}{
		"no error":               {},
		"denied by AWS":          {err: fromAWS("AccessDenied"), findings: "warning check_skipped"},
		"another error from AWS": {err: fromAWS("Throttling"), fails: true},
		"any from Kubernetes":    {err: apierrors.NewServiceUnavailable("busy"), findings: "warning check_skipped"},
	} {
		t.Run(name, func(t *testing.T) {
			b := &Builder{}
			b.CheckWhenPlanning(failing(c.err))
			findings, err := desiredState(t, b).PlanChecks(t.Context())
			bt.WantFindings(t, findings, c.findings)
			bt.Equal(t, "whether planning fails", err != nil, c.fails)
		})
	}
}
