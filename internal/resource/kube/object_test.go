package kube_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

// scene is an enablement with a namespace, which manifests call NS.
type scene struct {
	*testing.T
	*kindtest.Enablement
	env       *kt.Env
	namespace string
}

func (s scene) object(text string) kube.Object {
	return kube.Object{Kube: s.Kube, Manifest: kt.Parse(s, strings.ReplaceAll(text, "NS", s.namespace))}
}

func (s scene) configMap(data string) kube.Object {
	return s.object("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS, name: a}, data: " + data + "}")
}

func (s scene) key(kind string) string { return "kube.object/" + kind + "/" + s.namespace + "/a" }

func (s scene) patchConfigMap(patch string) {
	s.Helper()
	kt.Must(s.env.Admin.CoreV1().ConfigMaps(s.namespace).Patch(s.Context(), "a", types.MergePatchType, []byte(patch),
		metav1.PatchOptions{FieldManager: "kubectl-edit"}))(s)
}

func (s scene) createConfigMap(meta metav1.ObjectMeta, manager string) {
	s.Helper()
	meta.Name = "a"
	theirs := &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"size": "theirs"}}
	kt.Must(s.env.Admin.CoreV1().ConfigMaps(s.namespace).Create(s.Context(), theirs, metav1.CreateOptions{FieldManager: manager}))(s)
}

func (s scene) liveConfigMap() *corev1.ConfigMap {
	s.Helper()
	return kt.Must(s.env.Admin.CoreV1().ConfigMaps(s.namespace).Get(s.Context(), "a", metav1.GetOptions{}))(s)
}

func TestResources(t *testing.T) {
	env := kt.NewEnv(t)
	for name, test := range map[string]func(scene){
		"life cycle":                testLifeCycle,
		"defaults and spellings":    testDefaults,
		"outside edit":              testOutsideEdit,
		"lost record of managers":   testLostManagers,
		"addition to a rule list":   testAddedRule,
		"additions by hand":         testAdditions,
		"additions before adoption": testAdoptedAdditions,
		"opened metadata service":   testOpenedMetadataService,
		"webhook that is down":      testWebhookDown,
		"secret":                    testSecret,
		"invalid object":            testInvalid,
		"someone else's":            testSomeoneElses,
		"race with the create":      testCreateRace,
		"replaced before a write":   testReplaced,
		"GitOps":                    testGitOps,
		"earlier steps":             testEarlierSteps,
		"a definition just changed": testRedefinition,
		"lost responses":            testLostResponses,
		"readiness":                 testReadiness,
		"finalizer":                 testFinalizer,
		"namespace in use":          testNamespaceInUse,
		"definition in use":         testDefinitionInUse,
		"aws-auth":                  testAWSAuth,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(scene{T: t, Enablement: kindtest.New(t, env), env: env, namespace: env.Namespace(t)})
		})
	}
}

func testLifeCycle(s scene) {
	first := s.configMap("{size: small, colour: red}")
	kindtest.WantChanges(s, s.Apply(first), "create "+s.key("ConfigMap"), "data.colour: - -> red", "data.size: - -> small", "metadata.name: - -> a")
	s.Apply(first)
	if writes := s.Writes(); len(writes) != 1 {
		s.Errorf("a create and a repeat wrote %+v", writes)
	}

	s.patchConfigMap(`{"data":{"theirs":"stays"}}`)
	kindtest.WantChanges(s, s.Apply(s.configMap("{size: large}")), "update "+s.key("ConfigMap"), "data.colour: red -> -", "data.size: small -> large")
	if data := s.liveConfigMap().Data; len(data) != 2 || data["size"] != "large" || data["theirs"] != "stays" {
		s.Errorf("the data is %v", data)
	}

	removal := s.Apply()
	kindtest.WantChanges(s, removal, "delete "+s.key("ConfigMap"), "metadata.name: a -> -")
	if again := kt.Must(first.ObserveRemoval(s.Context(), plan.Claim{Owner: s.Owner}))(s); again.Exists || len(again.Writes) > 0 {
		s.Errorf("a second removal sees %+v", again)
	}
}

func testDefaults(s scene) {
	deployment := func(image, more string) kube.Object {
		return s.object(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: NS, name: a, annotations: null}, spec: {` + more + ` selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {hostNetwork: false, containers: [{name: main, image: "` + image + `", env: [], ports: [{containerPort: 80}],
  resources: {limits: {cpu: 1000m}, requests: {cpu: 1}}}]}}}}`)
	}
	s.Apply(deployment("app:1", "replicas: 0,"))
	kindtest.WantChanges(s, s.Apply(deployment("app:2", "")),
		"update "+s.key("Deployment.apps"), "spec.replicas: 0 -> -", "spec.template.spec.containers[main].image: app:1 -> app:2")

	typed := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "a"}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}},
	}
	s.Apply(kube.Object{Kube: s.Kube, Manifest: kt.Must(manifest.From(typed))(s)})
}

func testOutsideEdit(s scene) {
	wanted := s.configMap("{size: small, colour: red}")
	s.Apply(wanted)
	s.patchConfigMap(`{"data":{"colour":null}}`)
	kindtest.WantChanges(s, s.Apply(wanted), "update "+s.key("ConfigMap"), "data.colour: - -> red")

	s.patchConfigMap(`{"data":{"size":"edited"}}`)
	blocked := s.Plan(wanted)
	kindtest.WantChanges(s, blocked, "update "+s.key("ConfigMap"), "data.size: edited -> small")
	kindtest.WantFinding(s, blocked, "field_conflict", `data.size (set by "kubectl-edit")`)
	wanted.Force = true
	s.Apply(wanted)
	if got := s.liveConfigMap().Data["size"]; got != "small" {
		s.Errorf("the size is %q", got)
	}
}

func testLostManagers(s scene) {
	s.Apply(s.configMap("{size: small, colour: red}"))
	s.patchConfigMap(`{"metadata":{"managedFields":[{}]}}`)
	kindtest.WantChanges(s, s.Apply(s.configMap("{size: large, colour: red}")), "update "+s.key("ConfigMap"), "data.size: small -> large")
	kindtest.WantChanges(s, s.Apply(s.configMap("{size: large}")), "update "+s.key("ConfigMap"), "data.colour: red -> -")
}

func testAddedRule(s scene) {
	role := s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: NS, name: a}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`)
	s.Apply(role)
	const patch = `[{"op":"add","path":"/rules/-","value":{"apiGroups":[""],"resources":["secrets"],"verbs":["*"]}}]`
	kt.Must(s.env.Admin.RbacV1().Roles(s.namespace).Patch(s.Context(), "a", types.JSONPatchType, []byte(patch), metav1.PatchOptions{}))(s)
	role.Force = true
	kt.WantText(s, kindtest.Describe(s.Apply(role).Steps...), `rules[1].resources: ["secrets"] -> -`)
}

// Fixing a broken operator needs a plan, although its webhook refuses every dry run.
func testWebhookDown(s scene) {
	wanted, changed := s.configMap("{size: small, colour: red}"), s.configMap("{size: large}")
	s.Apply(wanted)
	tried := s.Plan(changed)
	kindtest.New(s, s.env).Apply(s.object(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NS}, webhooks: [{
  name: down.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: NS, name: nothing}},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}}, rules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]}]}`))
	kt.Eventually(s, func() string {
		if len(s.Plan(changed).Findings) == 0 {
			return "the webhook is not called"
		}
		return ""
	})
	untried := s.Plan(changed)
	kindtest.WantFinding(s, untried, "dry_run_skipped", "down.example.com")
	if untried.Digest != tried.Digest {
		s.Errorf("without a dry run the plan is\n%s", kindtest.Describe(untried.Steps...))
	}
	kindtest.WantChanges(s, s.Plan(wanted))
}

func testSecret(s scene) {
	secret := func(data string) kube.Object {
		return s.object("{apiVersion: v1, kind: Secret, metadata: {namespace: NS, name: a}, stringData: " + data + "}")
	}
	text := kindtest.Describe(s.Apply(secret("{password: hunter2, old: hunter2}")).Steps...) + kindtest.Describe(s.Apply(secret("{password: hunter3}")).Steps...)
	kt.WantText(s, text, "data.password: - -> (masked ", "data.password: (masked ", "data.old: (masked ")
	if strings.Contains(text, "hunter") || strings.Contains(text, "aHVudGVy") {
		s.Errorf("the secret shows in %s", text)
	}
	live := kt.Must(s.env.Admin.CoreV1().Secrets(s.namespace).Get(s.Context(), "a", metav1.GetOptions{}))(s)
	if len(live.Data) != 1 || string(live.Data["password"]) != "hunter3" {
		s.Errorf("the data is %q", live.Data)
	}
}

func testInvalid(s scene) {
	kindtest.WantFinding(s, s.Plan(s.configMap(`{"bad key": a}`)), "object_invalid", "bad key")
	badQuantity := s.object("{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: NS, name: a}, spec: {hard: {cpu: lots}}}")
	kindtest.WantFinding(s, s.Plan(badQuantity), "object_invalid", "quantities must match")
	numericSecret := s.Plan(s.object("{apiVersion: v1, kind: Secret, metadata: {namespace: NS, name: a}, stringData: {pin: 987654}}"))
	kindtest.WantFinding(s, numericSecret, "object_invalid", "stringData.pin")
	if text := fmt.Sprint(numericSecret.Findings, kindtest.Describe(numericSecret.Steps...)); strings.Contains(text, "987654") {
		s.Errorf("the secret shows in %s", text)
	}
	unknownField := s.object("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS, name: a}, datum: {}}")
	kindtest.WantFinding(s, s.Plan(unknownField), "object_invalid", "datum")
	unknownField.SchemaPending = true
	kindtest.WantFinding(s, s.Plan(unknownField), "dry_run_skipped", "definition changes first")
}

func testSomeoneElses(s scene) {
	s.createConfigMap(metav1.ObjectMeta{Labels: map[string]string{"app.kubernetes.io/instance": "not-argo"}}, "kubectl")
	wanted := s.configMap("{size: small}")
	wanted.Force = true
	kindtest.WantFinding(s, s.Plan(wanted), "name_taken", "was not made by Fitout")

	s.Sharing = plan.Shared
	kindtest.WantFinding(s, s.Plan(wanted), "prerequisite_unfit", "data.size")
	kindtest.WantChanges(s, s.Apply(s.configMap("{size: theirs}")), "reference "+s.key("ConfigMap"))
	kindtest.WantChanges(s, s.Apply(), "release "+s.key("ConfigMap"))
	if writes := s.Writes(); len(writes) > 0 {
		s.Errorf("wrote %+v", writes)
	}
}

func testCreateRace(s scene) {
	wanted := s.configMap("{colour: red}")
	wanted.Force = true
	create := s.Decide(wanted).Writes[0]
	s.createConfigMap(metav1.ObjectMeta{}, "kubectl")
	if _, err := create.Do(s.Context()); err == nil {
		s.Error("the create succeeded")
	}
	if live := s.liveConfigMap(); len(live.Data) != 1 || len(live.Annotations) > 0 {
		s.Errorf("their object became %+v", live)
	}
}

func testReplaced(s scene) {
	wanted := s.configMap("{colour: red}")
	s.Apply(wanted)
	update := s.Decide(s.configMap("{colour: blue}")).Writes[0]
	deletion := kt.Must(wanted.ObserveRemoval(s.Context(), plan.Claim{Owner: s.Owner}))(s).Writes[0]
	kt.Check(s, s.env.Admin.CoreV1().ConfigMaps(s.namespace).Delete(s.Context(), "a", metav1.DeleteOptions{}))
	s.createConfigMap(metav1.ObjectMeta{}, "kubectl")
	for _, write := range []plan.Write{update, deletion} {
		if _, err := write.Do(s.Context()); err == nil {
			s.Errorf("%s reached the new object", write.Operation)
		}
	}
	if live := s.liveConfigMap(); len(live.Data) != 1 {
		s.Errorf("their object became %+v", live)
	}
}

func testGitOps(s scene) {
	wanted := s.configMap("{size: small}")
	wanted.Force = true
	for _, c := range []struct {
		meta          metav1.ObjectMeta
		manager, want string
	}{
		{meta: metav1.ObjectMeta{Annotations: map[string]string{"argocd.argoproj.io/tracking-id": "shop:/ConfigMap:ns/a"}}, want: "Argo CD (application shop)"},
		{meta: metav1.ObjectMeta{Labels: map[string]string{"kustomize.toolkit.fluxcd.io/name": "apps"}}, want: "Flux (Kustomization apps)"},
		{manager: "argocd-controller", want: "Argo CD"},
	} {
		s.createConfigMap(c.meta, c.manager)
		for _, s.Sharing = range []plan.Sharing{plan.Shared, plan.Exclusive} {
			kindtest.WantFinding(s, s.Plan(wanted), "gitops_managed", c.want, "In Git, set data.size to small")
		}
		kt.Check(s, s.env.Admin.CoreV1().ConfigMaps(s.namespace).Delete(s.Context(), "a", metav1.DeleteOptions{}))
	}

	s.Apply(wanted)
	s.patchConfigMap(`{"metadata":{"labels":{"helm.toolkit.fluxcd.io/name":"shop"}}}`)
	kindtest.WantChanges(s, s.Plan(wanted))
	kindtest.WantFinding(s, s.Plan(s.configMap("{size: large}")), "gitops_managed", "Flux (HelmRelease shop)")
	kindtest.WantFinding(s, s.Plan(), "gitops_managed", "In Git, delete it")
}

const widgetDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NS.example.com}, spec: {
  group: NS.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}, colour: {type: string, default: red}}}}}}}]}}`

func testEarlierSteps(s scene) {
	wanted := []plan.Resource{
		s.object("{apiVersion: v1, kind: Namespace, metadata: {name: NS-new}}"),
		s.object(widgetDefinition),
		s.object("{apiVersion: NS.example.com/v1, kind: Widget, metadata: {namespace: NS-new, name: a}, spec: {size: 1}}"),
	}
	install := s.Apply(wanted...)
	kindtest.WantFinding(s, install, "dry_run_skipped", "Widget")
	kt.WantText(s, kindtest.Describe(install.Steps...), "spec.versions[v1].schema: - -> sha256:")
	for _, step := range s.Apply().Steps {
		if step.Action != plan.ActionDelete {
			s.Errorf("%s is not deleted: %s", step.ID, step.Note)
		}
	}
	if _, err := s.env.Admin.CoreV1().Namespaces().Get(s.Context(), s.namespace+"-new", metav1.GetOptions{}); err == nil {
		s.Error("the namespace is still there")
	}
}

// The API server takes a moment to judge by a changed definition, so its refusal in that time is not final.
func testRedefinition(s scene) {
	definition := s.object(widgetDefinition)
	widget := s.object("{apiVersion: NS.example.com/v1, kind: Widget, metadata: {namespace: NS, name: a}, spec: {weight: 1}}")
	s.Apply(definition)
	kindtest.WantFinding(s, s.Plan(definition, widget), "object_invalid", "spec.weight")
	definition = s.object(strings.Replace(widgetDefinition, "size:", "height:", 1))
	s.Apply(definition)
	kindtest.WantFinding(s, s.Plan(definition, widget), "dry_run_skipped", "only just changed")
}

func testLostResponses(s scene) {
	s.Fault(sandbox.Fault{Effect: sandbox.LoseResponse, WritesOnly: true})
	s.Apply(s.configMap("{size: small}"))
	s.Apply(s.configMap("{size: large}"))
	s.Apply()
	if writes := s.Writes(); len(writes) != 3 {
		s.Errorf("wrote %+v", writes)
	}
}

func testReadiness(s scene) {
	wanted := s.configMap("{size: small}")
	s.Apply(wanted)
	wanted.Ready = func(_ context.Context, live *unstructured.Unstructured) (string, error) {
		return live.GetName() + " is warming up", nil
	}
	if got := s.Decide(wanted).Wait.Reason; got != "a is warming up" {
		s.Errorf("it waits for %q", got)
	}
	kindtest.WantFinding(s, s.Plan(wanted), "not_ready", "warming up")
}

func testFinalizer(s scene) {
	wanted, claim := s.configMap("{size: small}"), plan.Claim{Owner: s.Owner}
	s.Apply(wanted)
	s.patchConfigMap(`{"metadata":{"finalizers":["example.com/hold"]}}`)
	removal := s.Plan()
	kt.Must(kt.Must(wanted.ObserveRemoval(s.Context(), claim))(s).Writes[0].Do(s.Context()))(s)
	kt.WantText(s, kt.Must(wanted.ObserveRemoval(s.Context(), claim))(s).Wait.Reason, "example.com/hold")
	if remake := s.Decide(wanted); remake.Step.Action != plan.ActionCreate || len(remake.Writes) > 0 || remake.Wait.Reason == "" {
		s.Errorf("wanting it again gives %+v", remake)
	}
	s.patchConfigMap(`{"metadata":{"finalizers":null}}`)
	kt.Check(s, s.Execute(removal))
}

func testNamespaceInUse(s scene) {
	s.namespace += "-new"
	s.Apply(s.object("{apiVersion: v1, kind: Namespace, metadata: {name: NS}}"))
	s.createConfigMap(metav1.ObjectMeta{}, "kubectl")
	removal := s.Apply()
	kindtest.WantChanges(s, removal, "release kube.object/Namespace/"+s.namespace)
	kt.WantText(s, removal.Steps[0].Note, "ConfigMap "+s.namespace+"/a")
	s.liveConfigMap()
}

func testDefinitionInUse(s scene) {
	s.Apply(s.object(widgetDefinition))
	widgets := s.env.Dynamic.Resource(schema.GroupVersionResource{Group: s.namespace + ".example.com", Version: "v1",
		Resource: "widgets"}).Namespace(s.namespace)
	kt.Must(widgets.Create(s.Context(), s.object("{apiVersion: NS.example.com/v1, kind: Widget, metadata: {name: theirs}}").Manifest,
		metav1.CreateOptions{}))(s)
	kt.WantText(s, s.Apply().Steps[0].Note, "Widget "+s.namespace+"/theirs")
	kt.Must(widgets.Get(s.Context(), "theirs", metav1.GetOptions{}))(s)
}
