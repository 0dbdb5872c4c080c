package kube_test

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
)

const plainDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: NS, name: a}, spec: {replicas: 0, selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: app, env: [{name: A, value: a}], ports: [{containerPort: 80}]}]}}}}`

func (s scene) patchDeployment(manager, patch string) {
	s.Helper()
	kt.Must(s.env.Admin.AppsV1().Deployments(s.namespace).Patch(s.Context(), "a", types.StrategicMergePatchType, []byte(patch),
		metav1.PatchOptions{FieldManager: manager}))(s)
}

func inPod(patch string) string { return `{"spec": {"template": {"spec": ` + patch + `}}}` }

func inContainer(members string) string {
	return inPod(`{"containers": [{"name": "main", ` + members + `}]}`)
}

func testAdditions(s scene) {
	wanted := s.object(plainDeployment)
	s.Apply(wanted)
	forced := wanted
	forced.Force = true
	for _, c := range []struct{ manager, patch, shows string }{
		{"kubectl-patch", `{"spec": {"paused": true}}`, "spec.paused: true -> -"},
		{"kubectl-edit", inPod(`{"hostNetwork": true}`), "hostNetwork: true -> -"},
		{"helm", inPod(`{"nodeSelector": {"example.com/pool": "none"}}`), `nodeSelector["example.com/pool"]: none -> -`},
		{"kubectl-edit", inPod(`{"dnsPolicy": "Default"}`), "dnsPolicy: Default -> -"},
		{"kubectl-edit", inPod(`{"containers": [{"name": "spy", "image": "spy"}]}`), "containers[spy].image: spy -> -"},
		{"kubectl-edit", inContainer(`"command": ["sleep"], "image": "edited"`), `containers[main].command: ["sleep"] -> -`},
		{"kubectl-set", inContainer(`"env": [{"name": "B", "value": "b"}, {"name": "C", "value": "c"}]`), "env[C].value: c -> -"},
		{"kubectl-edit", inContainer(`"ports": [{"containerPort": 81, "hostPort": 81}]`), "hostPort: 81 -> -"},

		{"kubectl-rollout", `{"spec": {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}}}}`, ""},
		{"kubectl-edit", `{"spec": {"revisionHistoryLimit": 3}}`, ""},
		{"reloader", inContainer(`"env": [{"name": "STAMP", "value": "1"}]`), ""},
	} {
		s.patchDeployment(c.manager, c.patch)
		if c.shows == "" {
			kindtest.WantChanges(s, s.Plan(wanted))
			continue
		}
		kindtest.WantFinding(s, s.Plan(wanted), "field_conflict", "(added by "+c.manager+")")
		kt.WantText(s, kindtest.Describe(s.Apply(forced).Steps...), c.shows)
	}

	// An edit that is undone by hand leaves the editor holding the default.
	s.patchDeployment("kubectl-edit", inPod(`{"dnsPolicy": "Default"}`))
	s.patchDeployment("kubectl-edit", inPod(`{"dnsPolicy": "ClusterFirst"}`))
	kindtest.WantChanges(s, s.Plan(wanted))

	s.patchDeployment("kubectl-edit", inPod(`{"hostPID": true}`))
	kindtest.WantChanges(s, s.Plan(s.object(strings.Replace(plainDeployment, "containers:", "hostPID: true, containers:", 1))))
}

func testAdoptedAdditions(s scene) {
	theirs := s.object(strings.Replace(plainDeployment, "containers:", "hostNetwork: true, containers:", 1)).Manifest
	deployments := s.env.Dynamic.Resource(schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}).Namespace(s.namespace)
	kt.Must(deployments.Create(s.Context(), theirs, metav1.CreateOptions{FieldManager: "kubectl-create"}))(s)
	s.Adopt = true
	wanted := s.object(plainDeployment)
	adoption := s.Decide(wanted)
	for _, write := range adoption.Writes {
		kt.Must(write.Do(s.Context()))(s)
	}
	s.Remember(adoption)
	kindtest.WantChanges(s, s.Plan(wanted))
	if live := kt.Must(s.env.Admin.AppsV1().Deployments(s.namespace).Get(s.Context(), "a", metav1.GetOptions{}))(s); !live.Spec.Template.Spec.HostNetwork {
		s.Error("the adoption took hostNetwork away")
	}
}

func testOpenedMetadataService(s scene) {
	definition := s.object(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ec2nodeclasses.NS.example.com}, spec: {
  group: NS.example.com, scope: Cluster, names: {kind: EC2NodeClass, plural: ec2nodeclasses}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {role: {type: string}, userData: {type: string},
  metadataOptions: {type: object, default: {httpTokens: required}, properties: {httpTokens: {type: string, default: required},
  httpPutResponseHopLimit: {type: integer, default: 1}}}}}}}}}]}}`)
	class := s.object("{apiVersion: NS.example.com/v1, kind: EC2NodeClass, metadata: {name: a}, spec: {role: nodes}}")
	class.Force = true
	s.Apply(definition, class)
	classes := s.env.Dynamic.Resource(schema.GroupVersionResource{Group: s.namespace + ".example.com", Version: "v1", Resource: "ec2nodeclasses"})
	kt.Must(classes.Patch(s.Context(), "a", types.MergePatchType, []byte(`{"spec": {"userData": "theirs", "metadataOptions": {"httpTokens": "optional", "httpPutResponseHopLimit": 2}}}`),
		metav1.PatchOptions{FieldManager: "kubectl-edit"}))(s)
	kindtest.WantChanges(s, s.Apply(definition, class), "update "+string(class.Key()), "spec.metadataOptions.httpTokens: optional -> -")
	kt.WantText(s, string(kt.Must(kt.Must(classes.Get(s.Context(), "a", metav1.GetOptions{}))(s).MarshalJSON())(s)), `"httpPutResponseHopLimit":2`, `"httpTokens":"required"`)
}
