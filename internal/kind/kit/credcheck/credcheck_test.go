package credcheck_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

func parse[Object any](t *testing.T, text string) *Object {
	t.Helper()
	var object Object
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return &object
}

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
			pod := parse[corev1.PodTemplateSpec](t, fmt.Sprintf("{metadata: {%s}, spec: {containers: [{name: app, %s}]}}", c.metadata, c.container))
			facts := credcheck.Facts{
				Credentials: kuberesource.PodCredentials{Namespace: "shop", ServiceAccount: "web", RoleARN: "role", ByIRSA: c.irsa}, IPv6: c.ipv6,
				Workloads:  []credcheck.Workload{{Name: "Deployment shop/web", Pod: *pod, Nodes: []string{"one"}}},
				ConfigMaps: map[string]map[string]string{"proxy": {"http_proxy": "http://gate:3128"}},
				Nodes:      map[string]*corev1.Node{"one": parse[corev1.Node](t, "metadata: {labels: {"+c.node+"}}")},
			}
			if c.egress != "" {
				facts.NetworkPolicies = append(facts.NetworkPolicies, parse[networkingv1.NetworkPolicy](t, "spec: {policyTypes: [Egress], egress: "+c.egress+"}"))
			}
			if c.agent != "" {
				facts.Agents = append(facts.Agents, parse[appsv1.DaemonSet](t, "spec: {template: {spec: {"+c.agent+"}}}"))
			}
			if c.audience != "" {
				facts.Account = parse[corev1.ServiceAccount](t, "metadata: {annotations: {eks.amazonaws.com/audience: "+c.audience+"}}")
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
