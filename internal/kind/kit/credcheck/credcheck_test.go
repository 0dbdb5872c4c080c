package credcheck_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

func TestCheck(t *testing.T) {
	const proxy = `{name: HTTP_PROXY, value: "http://gate:3128"}`
	noProxy := func(list string) string { return fmt.Sprintf("env: [%s, {name: NO_PROXY, value: %q}]", proxy, list) }
	for name, c := range map[string]struct {
		irsa, ipv6 bool
		// container and metadata are the pod's, egress is a NetworkPolicy's, and node has the labels of the pod's node.
		container, metadata, egress, node, agent, audience string
		// want has the severity and the code of each finding.
		want string
	}{
		"an ordinary pod":                      {},
		"a proxy":                              {container: "env: [" + proxy + "]", want: "warning agent_behind_proxy"},
		"a proxy, with IRSA":                   {container: "env: [" + proxy + "]", irsa: true},
		"a proxy that leaves out the metadata": {container: noProxy("localhost,169.254.169.254"), want: "warning agent_behind_proxy"},
		"a proxy that leaves out the agent":    {container: noProxy("localhost, 169.254.170.23")},
		"a proxy that leaves out its range":    {container: noProxy("169.254.0.0/16")},
		"a wildcard within an address":         {container: noProxy("169.254.*"), want: "warning agent_behind_proxy"},
		"the other family's address":           {container: noProxy("169.254.170.23"), ipv6: true, want: "warning agent_behind_proxy"},
		"a proxy from a ConfigMap":             {container: "envFrom: [{configMapRef: {name: proxy}}]", want: "warning agent_behind_proxy"},
		"exceptions built from a variable":     {container: "env: [" + proxy + ", {name: AGENT, value: 169.254.170.23}, {name: no_proxy, value: $(AGENT)}]"},
		"exceptions that a Secret may hold":    {container: "env: [" + proxy + "], envFrom: [{secretRef: {name: proxy}}]", want: "warning check_skipped"},

		"keys from a Secret": {container: "env: [{name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: aws, key: id}}}]", want: "warning static_keys"},
		"an empty key":       {container: `env: [{name: AWS_ACCESS_KEY_ID, value: ""}]`},
		"a profile":          {container: "env: [{name: AWS_PROFILE, value: shop}]", want: "warning other_credentials"},
		"a mounted profile":  {container: "volumeMounts: [{name: aws, mountPath: /root/.aws/credentials}]", want: "warning other_credentials"},
		"a token of its own": {container: "env: [{name: AWS_WEB_IDENTITY_TOKEN_FILE, value: /token}]", want: "warning other_credentials"},

		"a container that EKS skips": {metadata: "annotations: {eks.amazonaws.com/skip-containers: app}", want: "warning credentials_not_injected"},
		"a role of its own":          {container: "env: [{name: AWS_ROLE_ARN, value: other}]", irsa: true, want: "warning credentials_not_injected"},
		"another audience":           {audience: "vault", irsa: true, want: "warning wrong_audience"},
		"an audience, without IRSA":  {audience: "vault"},

		"no egress":              {egress: "[]", want: "warning egress_denied"},
		"egress to pods alone":   {egress: "[{to: [{namespaceSelector: {}}]}]", want: "warning egress_denied"},
		"egress to the agent":    {egress: "[{to: [{ipBlock: {cidr: 169.254.170.23/32}}], ports: [{port: 80}]}]"},
		"all but link-local":     {egress: "[{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}}]}]", want: "warning egress_denied"},
		"egress to STS, no DNS":  {egress: "[{ports: [{port: 443}]}]", irsa: true, want: "warning egress_denied"},
		"egress to STS, and DNS": {egress: "[{ports: [{port: 443}, {port: 53, protocol: UDP}]}]", irsa: true},

		"a hybrid node":                 {node: "eks.amazonaws.com/compute-type: hybrid", want: "warning agent_not_on_node"},
		"an agent that goes elsewhere":  {node: "pool: batch", agent: "nodeSelector: {pool: web}", want: "warning agent_not_on_node"},
		"an agent that goes everywhere": {node: "pool: batch", agent: "nodeSelector: {}"},
		"a node of Auto Mode":           {node: "eks.amazonaws.com/compute-type: auto", agent: "nodeSelector: {pool: web}"},
	} {
		t.Run(name, func(t *testing.T) {
			pod := bt.Parse[corev1.PodTemplateSpec](t, fmt.Sprintf("{metadata: {%s}, spec: {containers: [{name: app, %s}]}}", c.metadata, c.container))
			facts := credcheck.Facts{
				Credentials: kuberesource.PodCredentials{Namespace: "shop", ServiceAccount: "web", RoleARN: "role", ByIRSA: c.irsa}, IPv6: c.ipv6,
				Workloads:  []credcheck.Workload{{Name: "Deployment shop/web", Pod: *pod, Nodes: []string{"one"}}},
				ConfigMaps: map[string]map[string]string{"proxy": {"http_proxy": "http://gate:3128"}},
				Nodes:      map[string]*corev1.Node{"one": bt.Parse[corev1.Node](t, "metadata: {labels: {"+c.node+"}}")},
			}
			if c.egress != "" {
				facts.NetworkPolicies = append(facts.NetworkPolicies,
					bt.Parse[networkingv1.NetworkPolicy](t, "spec: {policyTypes: [Egress], egress: "+c.egress+"}"))
			}
			if c.agent != "" {
				facts.Agents = append(facts.Agents, bt.Parse[appsv1.DaemonSet](t, "spec: {template: {spec: {"+c.agent+"}}}"))
			}
			if c.audience != "" {
				facts.Account = bt.Parse[corev1.ServiceAccount](t, "metadata: {annotations: {eks.amazonaws.com/audience: "+c.audience+"}}")
			}
			var got []string
			for _, finding := range facts.Check() {
				got = append(got, fmt.Sprint(finding.Severity, " ", finding.Code))
				if strings.Contains(finding.Message+finding.Remedy, "gate:3128") {
					t.Errorf("it repeats a variable's value: %v", finding)
				}
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %v, want %q", facts.Check(), c.want)
			}
		})
	}
}

func TestWorkloads(t *testing.T) {
	const (
		ofWeb   = "labels: {app: web, pod-template-hash: abc}, ownerReferences: [{controller: true, kind: ReplicaSet, name: web-abc}], "
		earlier = `creationTimestamp: "2026-01-01T00:00:00Z"`
		later   = `creationTimestamp: "2026-01-02T00:00:00Z"`
	)
	web := []*kuberesource.RollingWorkload{bt.Parse[kuberesource.RollingWorkload](t, `{kind: Deployment, metadata: {namespace: shop, name: web},
		spec: {selector: {matchLabels: {app: web}}, template: {spec: {containers: [{image: template}]}}}}`)}
	pod := func(name, metadata string) *corev1.Pod {
		return bt.Parse[corev1.Pod](t,
			fmt.Sprintf("{metadata: {namespace: shop, name: %s, %s}, spec: {nodeName: %[1]s, containers: [{image: %[1]s}]}}", name, metadata))
	}
	for name, c := range map[string]struct {
		controllers []*kuberesource.RollingWorkload
		pods        []*corev1.Pod
		// want has each workload's name, image and nodes.
		want []string
	}{
		"a controller with no pod": {web, nil, []string{"Deployment shop/web template []"}},
		"the newest pod stands for all": {
			web, []*corev1.Pod{pod("new", ofWeb+later), pod("old", ofWeb+earlier)}, []string{"Deployment shop/web new [old new]"},
		},
		"an unknown Deployment's pod": {nil, []*corev1.Pod{pod("one", ofWeb)}, []string{"Deployment shop/web one [one]"}},
		"a bare pod":                  {nil, []*corev1.Pod{pod("bare", "")}, []string{"Pod shop/bare bare [bare]"}},
		"a pod that is being deleted": {nil, []*corev1.Pod{pod("gone", `deletionTimestamp: "2026-01-01T00:00:00Z"`)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, w := range credcheck.Workloads(c.controllers, c.pods) {
				got = append(got, fmt.Sprint(w.Name, " ", w.Pod.Spec.Containers[0].Image, " ", w.Nodes))
			}
			bt.Equal(t, "the workloads", got, c.want)
		})
	}
}

func TestVariablesOf(t *testing.T) {
	configMaps := map[string]map[string]string{"settings": {"A": "one"}}
	for name, c := range map[string]struct {
		container  string
		want       map[string]string
		configMaps []string
	}{
		"all of a ConfigMap": {"envFrom: [{prefix: X_, configMapRef: {name: settings}}]", map[string]string{"X_A": "one"}, []string{"settings"}},
		"a key of one": {
			"env: [{name: B, valueFrom: {configMapKeyRef: {name: settings, key: A}}}]", map[string]string{"B": "one"}, []string{"settings"},
		},
		"a key that it lacks": {"env: [{name: B, valueFrom: {configMapKeyRef: {name: settings, key: C}}}]", nil, []string{"settings"}},
		"a Secret":            {"env: [{name: B, valueFrom: {secretKeyRef: {name: s, key: A}}}]", map[string]string{"B": ""}, nil},
		"references":          {`env: [{name: A, value: a}, {name: B, value: "$(A) $$(A) $(C)"}]`, map[string]string{"A": "a", "B": "a $(A) $(C)"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			container := *bt.Parse[corev1.Container](t, c.container)
			bt.Equal(t, "the variables", credcheck.VariablesOf(container, configMaps), c.want)
			bt.Equal(t, "the ConfigMaps", credcheck.ConfigMapsOf(container), c.configMaps)
		})
	}
}
