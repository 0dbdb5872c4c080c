package helm_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

func TestRelease(t *testing.T) {
	env := kt.NewEnv(t)
	env.Account.NodeGroup(t, env.Cluster, "nodes")
	sources := sourcesOf(t, shop(t, "1.0.0"), shop(t, "1.1.0"), shop(t, "2.0.0", forFutureKubernetes))
	for name, test := range map[string]func(scene){
		"life cycle":                   testLifeCycle,
		"outside edits":                testOutsideEdits,
		"the helm command":             testHelmCommand,
		"bad versions":                 testBadVersions,
		"bad values":                   testBadValues,
		"values that stand out":        testValuesThatStandOut,
		"a changed chart":              testChangedChart,
		"mirrors":                      testMirrors,
		"hooks and the crds folder":    testHooksAndCRDFolder,
		"someone else's release":       testSomeoneElsesRelease,
		"someone else's object":        testSomeoneElsesObject,
		"GitOps":                       testGitOps,
		"definitions":                  testDefinitions,
		"kept definitions":             testKeptDefinitions,
		"readiness":                    testReadiness,
		"bounded history":              testBoundedHistory,
		"a crash after every write":    testCrashAfterEveryWrite,
		"a failure of every read":      testFailureOfEveryRead,
		"every unfinished status":      testUnfinishedStatuses,
		"an abandoned attempt":         testAbandonedAttempt,
		"a removal that is called off": testRemovalCalledOff,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := kindtest.New(t, env)
			test(scene{T: t, Enablement: e, env: env, release: helm.Release{
				Kube: e.Kube, Charts: sources, Namespace: env.Namespace(t), Name: "shop", Chart: "shop", Version: "1.0.0",
				Defaults: helm.Values{"replicas": 0},
			}})
		})
	}
}

func testLifeCycle(s scene) {
	if first, second := s.Plan(s.release), s.Plan(s.release); first.Digest != second.Digest {
		s.Error("two plans of the same world differ")
	}
	install := kindtest.Describe(s.Apply(s.release).Steps...)
	kt.WantText(s, install, "create helm.release/"+s.release.Namespace+"/shop", "chart: - -> shop 1.0.0", "digest: - -> sha256:",
		"Deployment.apps/server: spec.template.spec.containers[main].image: - -> quay.io/shop/server:7",
		"Secret/keys: data.password: - -> (masked ", "ConfigMap/settings: data.token: - -> (generated)", "ConfigMap/settings: data.made: - -> (generated)")
	writes := len(s.Writes())
	s.Apply(s.release)
	if len(s.Writes()) != writes {
		s.Errorf("a repeat wrote %+v", s.Writes()[writes:])
	}

	s.release.Version = "v1.1.0"
	upgrade := kindtest.Describe(s.Apply(s.with(helm.Values{"size": "large", "password": "hunter3", "leaflet": false})).Steps...)
	kt.WantText(s, upgrade, "chart: shop 1.0.0 -> shop 1.1.0", "revision: 1 -> 2", "ConfigMap/settings: data.size: small -> large",
		"Secret/keys: data.password: (masked ", "Secret/keys: data.token: (an earlier value) -> (generated)", "ConfigMap/leaflet: metadata.name: leaflet -> -")
	for _, hidden := range []string{"hunter", "aHVudGVy", s.token()} {
		if strings.Contains(install+upgrade, hidden) {
			s.Errorf("%s shows in a plan", hidden)
		}
	}
	if strings.Contains(upgrade, "Deployment") {
		s.Errorf("the Deployment changes:\n%s", upgrade)
	}
	s.wantContents("keys, server, settings, v1 superseded, v2 deployed")

	s.Apply()
	s.wantContents("")
	if again := kt.Must(s.release.ObserveRemoval(s.Context(), plan.Claim{Owner: s.Owner}))(s); again.Exists || len(again.Writes) > 0 {
		s.Errorf("a second removal sees %+v", again)
	}
}

func testOutsideEdits(s scene) {
	s.Apply(s.release)
	token := s.token()
	kt.Check(s, s.env.Admin.CoreV1().Secrets(s.release.Namespace).Delete(s.Context(), "keys", metav1.DeleteOptions{}))
	kt.WantText(s, kindtest.Describe(s.Apply(s.release).Steps...), "Secret/keys: metadata.name: - -> keys")

	s.patchSettings(`{"data":{"size":"edited"}}`)
	blocked := s.Plan(s.release)
	kindtest.WantFinding(s, blocked, "field_conflict", "ConfigMap "+s.release.Namespace+"/settings", `data.size (set by "kubectl-edit")`)
	kt.WantText(s, kindtest.Describe(blocked.Steps...), "data.size: edited -> small")
	s.release.Force = true
	kindtest.WantChanges(s, s.Apply(s.release), "update "+string(s.release.Key()), "ConfigMap/settings: data.size: edited -> small", "revision: 2 -> 3")
	if s.token() != token {
		s.Error("a repair generated a new token")
	}
}

func testHelmCommand(s scene) {
	s.Apply(s.with(helm.Values{"size": "large"}))
	kt.WantText(s, s.helm("list", "--output", "json"), `"name":"shop"`, `"status":"deployed"`, `"chart":"shop-1.0.0"`, `"app_version":"7"`)
	kt.WantText(s, s.helm("get", "values", "shop"), "size: large")

	s.Apply(s.release)
	s.helm("rollback", "shop", "1", "--force-conflicts")
	s.release.Force = true
	kt.WantText(s, kindtest.Describe(s.Apply(s.release).Steps...), "data.size: large -> small", "revision: 3 -> 4")

	s.helm("uninstall", "shop")
	s.wantContents("")
	kindtest.WantChanges(s, s.Apply(), "release "+string(s.release.Key()))
}

func testBadVersions(s scene) {
	s.release.Version = "9.0.0"
	kindtest.WantFinding(s, s.Plan(s.release), "chart_version_unknown", "9.0.0", "this cluster: 1.1.0, 1.0.0.")
	s.release.Version = "2.0.0"
	kindtest.WantFinding(s, s.Plan(s.release), "chart_version_unfit", ">=1.99.0", "this cluster: 1.1.0, 1.0.0.")
}

func testBadValues(s scene) {
	s.release.FixedValues = helm.Values{"size": "small", "nodeSelector": map[string]string{"os": "linux"}}
	blocked := s.Plan(s.with(helm.Values{"replicas": "two", "imag": "a", "password": "Hunter 2", "size": "large", "nodeSelector": helm.Values{"zone": "a"}}))
	for pointer, problem := range map[string]string{"/replicas": "must be of type integer", "/imag": `did you mean "image"?`, "/password": "must match",
		"/size": "Fitout sets it"} {
		kindtest.WantFinding(s, blocked, "values_invalid", pointer, problem)
	}
	if text := fmt.Sprint(blocked.Findings); len(blocked.Findings) != 4 || strings.Contains(text, "Hunter") {
		s.Errorf("the findings are %s", text)
	}
	kindtest.WantFinding(s, s.Plan(s.with(helm.Values{"password": ""})), "values_invalid", "password is needed")
	kindtest.WantFinding(s, s.Plan(s.with(helm.Values{"nodeSelector": helm.Values{"bad key": "a"}})), "object_invalid", "Deployment", "bad key")
	kindtest.WantFinding(s, s.Plan(s.with(extraConfigMap("{{ randNumeric 12 }}-a"))), "chart_unstable")
}

func extraConfigMap(name string) helm.Values {
	return helm.Values{"extraObjects": []helm.Values{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": helm.Values{"name": name}}}}
}

func testValuesThatStandOut(s scene) {
	if findings := s.Plan(s.with(helm.Values{"size": "large"})).Findings; len(findings) > 0 {
		s.Errorf("a plain setting gives %+v", findings)
	}
	kindtest.WantFinding(s, s.Plan(s.with(helm.Values{"image": "example.com/other:1"})), "values_change_image", "example.com/other:1")
	kindtest.WantFinding(s, s.Plan(s.with(extraConfigMap("extra"))), "values_add_objects", "ConfigMap/extra")
}

func testChangedChart(s scene) {
	approved := s.Plan(s.release)
	s.release.Charts = sourcesOf(s.T, shop(s.T, "1.0.0", func(c *chart.Chart) { c.Metadata.Description = "Published again." }))
	stale, ok := errors.AsType[*plan.StaleError](s.Execute(approved, s.release))
	if !ok || !strings.Contains(stale.Reason, "digest") || len(s.Writes()) > 0 {
		s.Errorf("the run gave %v, and wrote %+v", stale, s.Writes())
	}
}

func testMirrors(s scene) {
	s.release.Charts = kt.Must(helm.NewSources(helm.Settings{
		Repository: s.release.Charts.Repository("shop"), Mirrors: helm.Mirrors{"quay.io": "mirror.example"},
	}))(s)
	s.Apply(s.release)
	server := kt.Must(s.env.Admin.AppsV1().Deployments(s.release.Namespace).Get(s.Context(), "server",
		metav1.GetOptions{}))(s).Spec.Template.Spec.Containers[0]
	kt.WantText(s, server.Image+" "+server.Args[0], "mirror.example/shop/server:7 --helper-image=mirror.example/shop/helper:7")
}

func testHooksAndCRDFolder(s scene) {
	s.release.Charts = sourcesOf(s.T, shop(s.T, "1.0.0", func(c *chart.Chart) {
		c.Templates = append(c.Templates, &common.File{
			Name: "templates/check.yaml", Data: []byte("{apiVersion: batch/v1, kind: Job, metadata: {name: check, annotations: {helm.sh/hook: post-install}}}"),
		})
		c.Files = append(c.Files, &common.File{Name: "crds/gadgets.yaml", Data: fmt.Appendf(nil, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: gadgets.%s}, spec: {group: %[1]s, scope: Cluster, names: {kind: Gadget, plural: gadgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, s.group())})
	}))
	definition := kube.Ref{Kind: kube.Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), Name: "gadgets." + s.group()}
	s.release.SkipCRDs = true
	kindtest.WantFinding(s, s.Apply(s.release), "hooks_skipped", "Job check")
	if kt.Must(s.Kube.Get(s.Context(), definition))(s) != nil {
		s.Error("the crds folder was not skipped")
	}
	s.release.SkipCRDs = false
	s.Apply(s.release)
	s.Apply()
	if kt.Must(s.Kube.Get(s.Context(), definition))(s) == nil {
		s.Error("the definition was not made, or did not outlive the release")
	}
}

func testSomeoneElsesRelease(s scene) {
	s.helm("install", "shop", "testdata/shop", "--set", "replicas=0", "--no-hooks")
	kindtest.WantFinding(s, s.Plan(s.release), "name_taken", "was not made by Fitout")
	s.Sharing = plan.Shared
	kindtest.WantChanges(s, s.Apply(s.release), "reference "+string(s.release.Key()))
	kindtest.WantChanges(s, s.Apply(), "release "+string(s.release.Key()))

	s.Sharing = plan.Exclusive
	s.patchSettings(`{"metadata":{"labels":{"helm.toolkit.fluxcd.io/name":"shop"}}}`)
	kindtest.WantFinding(s, s.Plan(s.release), "gitops_managed", "Flux (HelmRelease shop)", "shop 1.0.0", `{"replicas":0}`)
	if writes := s.Writes(); len(writes) > 0 {
		s.Errorf("wrote %+v", writes)
	}

	s.release.Name, s.release.Namespace = "other", s.env.Namespace(s)
	s.Owner.Enablement += "/a name that no label can hold"
	s.Apply(s.release)
	s.Owner.Enablement = "test/another"
	kindtest.WantFinding(s, s.Plan(s.release), "name_taken", "belongs to this cluster's enablement")
}

func (s scene) createTheirs(meta metav1.ObjectMeta) {
	s.Helper()
	kt.Must(s.env.Admin.CoreV1().ConfigMaps(s.release.Namespace).Create(s.Context(), &corev1.ConfigMap{ObjectMeta: meta}, metav1.CreateOptions{}))(s)
}

func testSomeoneElsesObject(s scene) {
	s.release.Force = true
	writes := s.Decide(s.release).Writes
	s.createTheirs(metav1.ObjectMeta{Name: "settings"})
	kindtest.WantFinding(s, s.Plan(s.release), "name_taken", "ConfigMap "+s.release.Namespace+"/settings")
	if !slices.ContainsFunc(writes, func(write plan.Write) bool { _, err := write.Do(s.Context()); return err != nil }) {
		s.Error("writes that raced with their create all succeeded")
	}
	kindtest.WantFinding(s, s.Plan(s.release), "name_taken", "/settings")
	s.Remember(s.Decide(s.release))
	s.Apply()
	s.wantContents("settings")
}

func testGitOps(s scene) {
	s.createTheirs(metav1.ObjectMeta{Name: "settings", Annotations: map[string]string{"argocd.argoproj.io/tracking-id": "shop:/ConfigMap:ns/settings"}})
	blocked := s.Plan(s.with(helm.Values{"password": "hunter3"}))
	kindtest.WantFinding(s, blocked, "gitops_managed", "Argo CD (application shop)", "set the chart to shop 1.0.0")
	if len(blocked.Findings) != 1 || strings.Contains(blocked.Findings[0].Remedy, "hunter3") {
		s.Errorf("the findings are %+v", blocked.Findings)
	}

	kt.Check(s, s.env.Admin.CoreV1().ConfigMaps(s.release.Namespace).Delete(s.Context(), "settings", metav1.DeleteOptions{}))
	s.Apply(s.release)
	s.patchSettings(`{"metadata":{"labels":{"argocd.argoproj.io/instance":"shop"}}}`)
	kindtest.WantChanges(s, s.Plan(s.release))
	kindtest.WantFinding(s, s.Plan(s.with(helm.Values{"size": "large"})), "gitops_managed", "Argo CD")
	kindtest.WantFinding(s, s.Plan(), "gitops_managed", "Argo CD")
}

func testDefinitions(s scene) {
	s.release.Defaults["group"] = s.group()
	install := kindtest.Describe(s.Apply(s.release).Steps...)
	kt.WantText(s, install, "spec.versions[v1].schema: - -> sha256:")
	if strings.Contains(install, "data.widgets") {
		s.Error("a template saw an API that the release does not declare")
	}
	// The Widget gains a field that only the new definition has.
	s.release.APIs = []string{s.group() + "/v1"}
	kt.WantText(s, kindtest.Describe(s.Apply(s.with(helm.Values{"size": "large"})).Steps...), "data.widgets: - -> on", "first: spec.large: - -> ")

	widgets := s.env.Dynamic.Resource(schema.GroupVersionResource{Group: s.group(), Version: "v1", Resource: "widgets"}).Namespace("default")
	kt.Must(widgets.Create(s.Context(), kt.Parse(s, "{apiVersion: "+s.group()+"/v1, kind: Widget, metadata: {name: theirs}}"), metav1.CreateOptions{}))(s)
	kindtest.WantFinding(s, s.Plan(), "object_in_use", "Widget default/theirs")
	kindtest.WantFinding(s, s.Plan(s.with(helm.Values{"group": ""})), "object_in_use", "Widget default/theirs")
	kt.Check(s, widgets.Delete(s.Context(), "theirs", metav1.DeleteOptions{}))
	s.Apply()
	s.wantContents("")
}

func testKeptDefinitions(s scene) {
	kept := s.with(helm.Values{"group": s.group(), "keepDefinition": true})
	s.Apply(kept)
	s.Apply()
	if again := kindtest.Describe(s.Apply(kept).Steps...); strings.Contains(again, "CustomResourceDefinition") {
		s.Errorf("the definition is made again:\n%s", again)
	}
	kept.Namespace = s.env.Namespace(s)
	kindtest.WantFinding(s, s.Plan(kept), "name_taken", "belongs to the Helm release "+s.release.Namespace+"/shop")
}

func testReadiness(s scene) {
	homeless := s.with(helm.Values{"replicas": 1, "nodeSelector": helm.Values{"no-such": "label"}})
	s.write(homeless, -1)
	kt.Eventually(s, func() string {
		if waiting := s.Decide(homeless).Wait.Reason; !strings.Contains(waiting, "cannot be scheduled") {
			return "it waits for: " + waiting
		}
		return ""
	})

	running := s.with(helm.Values{"replicas": 1})
	s.Apply(running)
	running.Ready = func(context.Context) (string, error) { return "its webhook is not up", nil }
	kindtest.WantFinding(s, s.Plan(running), "not_ready", "its webhook is not up")
}

func testBoundedHistory(s scene) {
	for i := range 12 {
		s.write(s.with(helm.Values{"size": fmt.Sprint("size", i)}), -1)
	}
	if got := s.contents(); strings.Count(got, "superseded") != 9 || !strings.Contains(got, "v12 deployed") || !strings.Contains(got, "v3 ") {
		s.Errorf("the namespace holds %s", got)
	}
}
