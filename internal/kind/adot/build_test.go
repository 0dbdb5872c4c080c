package adot

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

func TestFindings(t *testing.T) {
	const collectorsOnly = "enable_amazon_eks_adot: false, "
	workspace := func(place string) string {
		return `collectors: {metrics: {amp_workspace_arn: "arn:` + place + `:workspace/ws-1"}}`
	}
	tainted := func(r *request) {
		r.facts.nodes[0].Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	}
	enforces := func(level string) given {
		return func(r *request) {
			r.facts.namespaceLabels = map[string]string{"pod-security.kubernetes.io/enforce": level}
		}
	}
	addonCRDAlone := func(r *request) { r.facts.operator.crd = runningOperator(fromAddon).crd }

	for name, c := range map[string]struct {
		fields         string
		given          []given
		findings, says string
		// stops says that nothing is wanted.
		stops bool
	}{
		"the operator alone": {fields: "collectors: {}", findings: "info nothing_collected"},
		"a collector":        {},

		"no node":                {given: []given{noNodes}, findings: "blocker cannot_schedule", stops: true},
		"no node, on Auto Mode":  {given: []given{noNodes, func(r *request) { r.facts.compute.AutoMode = true }}},
		"tainted nodes":          {given: []given{tainted}, findings: "warning no_fitting_node"},
		"a tolerated taint":      {fields: "scheduling: {tolerations: [{key: dedicated, operator: Exists}]}", given: []given{tainted}},
		"a restricted namespace": {fields: "collectors: {logs: {}}", given: []given{enforces("baseline")}, findings: "blocker pod_security", stops: true},
		"a privileged namespace": {fields: "collectors: {logs: {}}", given: []given{enforces("privileged")}},
		"two blockers":           {fields: "enable_cert_manager: false", given: []given{noNodes}, findings: "blocker cannot_schedule", stops: true},

		"an add-on without cert-manager": {fields: "enable_cert_manager: false", findings: "blocker cert_manager_missing", says: "has none", stops: true},
		"a chart without cert-manager":   {fields: byChart + "enable_cert_manager: false", findings: "warning certificate_not_renewed", says: "a year"},
		"someone's CRDs alone": {
			given: []given{withCertManager(plan.Owner{})}, findings: "blocker cert_manager_missing", says: "no controller", stops: true,
		},
		"a cert-manager that is too old": {
			fields: "cert_manager: {version: v1.8.2}", findings: "blocker chart_version_unfit", says: "v1.21.1, v1.20.3, v1.19.6.", stops: true,
		},
		"settings for someone's cert-manager": {
			fields: "cert_manager: {version: v1.21.1}", given: []given{theirCertManager}, findings: "warning field_ignored", says: "security",
		},
		"a webhook on the kubelet's port": {
			given: []given{theirCertManager, onFargate}, findings: "blocker cert_manager_port_clash", says: "10260", stops: true,
		},
		"an add-on, without the cluster": {fields: "manage_kubernetes: false", findings: "warning check_skipped", says: "cert-manager"},

		"collectors without an operator": {fields: collectorsOnly, findings: "blocker operator_missing", says: "has none", stops: true},
		"collectors for their operator":  {fields: collectorsOnly, given: []given{withOperator()}},
		"dropping its own operator": {
			fields: collectorsOnly, given: []given{withOperator(), recorded(addonKey)}, findings: "blocker operator_missing", says: "Keep it", stops: true,
		},
		"a CRD that is being deleted":      {given: []given{withOperator(deleted)}, findings: "blocker operator_missing", says: "kubectl patch", stops: true},
		"from the chart to the add-on":     {given: []given{recorded(chartKey)}, findings: "blocker operator_conflict", says: "the other way", stops: true},
		"an add-on over what is in Git":    {given: []given{withOperator(inGit)}, findings: "blocker gitops_managed", says: "Argo CD", stops: true},
		"an add-on over their operator":    {given: []given{withOperator()}, findings: "blocker operator_conflict", says: "not this enablement's", stops: true},
		"an add-on over one that was left": {given: []given{withOperator(fromAddon)}, findings: "blocker operator_conflict", stops: true},
		"an add-on over its preserved one": {given: []given{withOperator(fromAddon), lastPins(plan.Pins{preservePin: "true"})}},
		"an add-on over a leftover CRD":    {given: []given{addonCRDAlone}},
		"a chart over their operator":      {fields: byChart, given: []given{withOperator()}, findings: "blocker operator_conflict", stops: true},
		"a chart that adopts theirs":       {fields: byChart, given: []given{withOperator(), adopting}},
		"a chart that adopts an add-on's": {
			fields: byChart, given: []given{withOperator(fromAddon), adopting}, findings: "blocker operator_conflict", stops: true,
		},
		"a chart over its own": {fields: byChart, given: []given{withOperator(ours), recorded(chartKey)}},
		"no chart for the cluster": {
			fields: byChart, given: []given{func(r *request) { r.facts.operatorCharts = []helm.Version{{Version: "1.0.0", KubeVersion: ">=1.99"}} }},
			findings: "blocker chart_version_unfit", stops: true,
		},

		"no add-on in the region": {
			given: []given{func(r *request) { r.facts.addonVersions = eks.Offer{} }}, findings: "blocker addon_unavailable", stops: true,
		},
		"an add-on that is too old": {
			fields:   "addon_config: {addon_version: " + oldAddon + "}",
			findings: "blocker addon_unavailable", says: newestAddon + ", " + defaultAddon, stops: true,
		},
		"which is no drift while the control plane is ahead": {
			fields: "addon_config: {addon_version: " + oldAddon + "}",
			given: []given{func(r *request) {
				r.in.Pins, r.in.LastPins = plan.Pins{addonPin: oldAddon}, plan.Pins{addonPin: oldAddon}
			}},
		},
		"a missing role": {
			fields: `addon_config: {service_account_role_arn: "arn:aws:iam::123456789012:role/a"}`, findings: "blocker role_not_found", stops: true,
		},
		"values that run other code": {
			fields:   "addon_config: {configuration_values: {manager: {image: a}, collector: {}}}",
			findings: "warning values_change_image, warning values_add_objects",
		},
		"values that pass a role": {
			fields: "addon_config: {configuration_values: {eks.amazonaws.com/role-arn: a}}", findings: "blocker values_pass_role", stops: true,
		},

		"Pod Identity on Fargate": {given: []given{onFargate, noNodes}, findings: "blocker pod_identity_on_fargate", says: "irsa"},
		"logs on Fargate": {
			fields: "collectors: {logs: {}, identity: irsa}", given: []given{onFargate}, findings: "warning fargate_logs_missed",
		},
		"a workspace":                      {fields: workspace("aws:aps:eu-west-1:123456789012"), findings: "info workspace_unchecked"},
		"a workspace in another account":   {fields: workspace("aws:aps:us-west-2:210987654321"), findings: "warning workspace_policy_needed"},
		"a workspace in another partition": {fields: workspace("aws-cn:aps:cn-north-1:123456789012"), findings: "blocker arn_elsewhere"},
	} {
		t.Run(name, func(t *testing.T) {
			if !strings.HasPrefix(c.fields, "collectors:") {
				c.fields = "collectors: {traces: {}}, " + c.fields
			}
			desired := buildWith(t, c.fields, c.given...)
			bt.WantFindings(t, desired.Findings, c.findings, c.says)
			bt.Equal(t, "whether the build stopped", desired.Incomplete, c.stops)
		})
	}
}

func TestOperatorResources(t *testing.T) {
	withOwn := []plan.Key{certManagerNamespaceKey, certManagerKey, namespaceKey, addonKey}
	for name, c := range map[string]struct {
		fields string
		given  []given
		want   []plan.Key
	}{
		"the add-on":                  {want: withOwn},
		"the chart":                   {fields: byChart, want: []plan.Key{certManagerNamespaceKey, certManagerKey, namespaceKey, chartKey}},
		"the chart alone":             {fields: byChart + "enable_cert_manager: false", want: []plan.Key{namespaceKey, chartKey}},
		"someone's cert-manager":      {given: []given{theirCertManager}, want: []plan.Key{existingCertManagerKey, namespaceKey, addonKey}},
		"Fitout's cert-manager":       {given: []given{withCertManager(bt.Owner.Shared(), "controller")}, want: withOwn},
		"the CRDs that Fitout's left": {given: []given{withCertManager(bt.Owner.Shared())}, want: withOwn},
		"AWS alone":                   {fields: "manage_kubernetes: false", want: []plan.Key{addonKey}},
	} {
		t.Run(name, func(t *testing.T) {
			bt.Equal(t, "the resources", bt.Keys(buildWith(t, c.fields, c.given...)), c.want)
		})
	}
}

func TestVersions(t *testing.T) {
	const handedOver = byChart + "manage_kubernetes: false"
	installed := func(r *request) { r.facts.addon = &ekstypes.Addon{AddonVersion: new("v0.117.0-eksbuild.1")} }
	lastChart := lastPins(plan.Pins{"opentelemetry-operator chart": "0.93.0", operatorPin: "0.131.0"})
	for name, c := range map[string]struct {
		fields              string
		given               []given
		operator, collector string
	}{
		"the newest add-on at first": {operator: newestAddon, collector: "v0.48.0"},
		"the last add-on after that": {given: []given{lastPins(plan.Pins{addonPin: defaultAddon})}, operator: defaultAddon, collector: "v0.46.0"},
		"the most recent": {
			fields: "addon_config: {most_recent: true}", given: []given{lastPins(plan.Pins{addonPin: defaultAddon})}, operator: newestAddon,
			collector: "v0.48.0",
		},
		"EKS's default":           {fields: "addon_config: {most_recent: false}", operator: defaultAddon, collector: "v0.46.0"},
		"the spec's add-on":       {fields: "addon_config: {addon_version: " + defaultAddon + "}", operator: defaultAddon, collector: "v0.46.0"},
		"an adopted add-on":       {given: []given{adopting, installed}, operator: "v0.117.0-eksbuild.1", collector: "v0.43.3"},
		"the newest chart":        {fields: byChart, operator: "0.122.0", collector: "v0.48.0"},
		"the spec's chart":        {fields: byChart + "helm_config: {version: 0.93.0}", operator: "0.93.0", collector: "v0.45.1"},
		"a range to hand over":    {fields: handedOver, operator: "0.122.x", collector: "v0.48.0"},
		"a handover of what runs": {fields: handedOver, given: []given{lastChart}, operator: "0.93.0", collector: "v0.45.1"},
	} {
		t.Run(name, func(t *testing.T) {
			desired := buildWith(t, "collectors: {traces: {}}, "+c.fields, c.given...)
			outputs := outputsOf(desired)
			bt.Equal(t, "the operator", *cmp.Or(outputs.AddonVersion, outputs.ChartVersion), c.operator)
			bt.Equal(t, "the collector", desired.Pins["collector"], c.collector)
		})
	}
}

func TestCertManagerValues(t *testing.T) {
	for name, c := range map[string]struct {
		given         given
		version, want string
	}{
		"on Fargate":       {onFargate, "v1.21.1", `"securePort":10260`},
		"an older cluster": {func(r *request) { r.in.Cluster.Version = new("1.31") }, "v1.19.6", `"crds":{"enabled":true}`},
		"a very old chart": {func(r *request) { r.in.Cluster.Version = new("1.27") }, "v1.14.7", `"installCRDs":true`},
	} {
		t.Run(name, func(t *testing.T) {
			helmRelease := bt.Resource[helm.Release](t, buildWith(t, "", c.given), certManagerKey)
			bt.Equal(t, "the version", helmRelease.Version, c.version)
			bt.Contains(t, asJSON(helmRelease.Defaults)+asJSON(helmRelease.FixedValues), c.want)
		})
	}
}

func TestCollectors(t *testing.T) {
	ipv6 := func(r *request) {
		r.in.Cluster.KubernetesNetworkConfig = &ekstypes.KubernetesNetworkConfigResponse{IpFamily: ekstypes.IpFamilyIpv6}
	}
	for name, c := range map[string]struct {
		signal, fields      string
		given               []given
		config, permissions string
	}{
		"traces":              {signal: traces, config: "0.0.0.0:4317", permissions: "xray:PutTraceSegments"},
		"traces over IPv6":    {signal: traces, given: []given{ipv6}, config: "[::]:4317", permissions: "xray:PutTraceSegments"},
		"for an old operator": {signal: traces, given: []given{offersOldAddon}, config: "opentelemetry.io/v1alpha1", permissions: "xray:PutTraceSegments"},
		"metrics":             {signal: metrics, config: "awsemf", permissions: "log-group:/aws/eks/orders/metrics:*"},
		"metrics to Prometheus": {
			signal: metrics, fields: `amp_workspace_arn: "arn:aws:aps:eu-west-1:123456789012:workspace/ws-1"`,
			config: "https://aps-workspaces.eu-west-1.amazonaws.com/workspaces/ws-1/api/v1/remote_write", permissions: "aps:RemoteWrite",
		},
		"logs":             {signal: logs, config: "daemonset", permissions: "log-group:/aws/eks/orders/containers:*"},
		"logs that expire": {signal: logs, fields: "retention_days: 30", config: `"log_retention":30`, permissions: "logs:PutRetentionPolicy"},
	} {
		t.Run(name, func(t *testing.T) {
			desired := buildWith(t, fmt.Sprintf("collectors: {%s: {%s}}", c.signal, c.fields), c.given...)
			bt.Contains(t, asJSON(bt.Resource[kuberesource.Object](t, desired, collectorKey(c.signal)).Manifest), c.config)
			role := iam.NameInARN(outputsOf(desired).Collectors[c.signal].RoleARN)
			bt.Contains(t, bt.Resource[iam.Policy](t, desired, plan.NewKey(iam.PolicyType, role)).Document.JSON(), c.permissions)
		})
	}
}

func TestReadiness(t *testing.T) {
	ref := (&collector{signal: logs, Namespace: "otel", Name: "adot-logs"}).workload()
	at := func(revision string) *unstructured.Unstructured {
		return bt.Parse[unstructured.Unstructured](t, "{kind: DaemonSet, spec: {template: {metadata: {annotations: {fitout/revision: "+revision+"}}}}}")
	}
	webhook := func(answer error) string {
		why, err := whyWebhookNotReady(answer)
		return fmt.Sprint(why, "|", err)
	}
	for name, c := range map[string]struct{ got, want string }{
		"no workload":        {whyWorkloadIsBehind(ref, nil, "new"), "the operator has yet to make DaemonSet otel/adot-logs-collector"},
		"an old workload":    {whyWorkloadIsBehind(ref, at("old"), "new"), "the operator has yet to update DaemonSet otel/adot-logs-collector"},
		"a current workload": {whyWorkloadIsBehind(ref, at("new"), "new"), ""},
		"no operator":        {whyOperatorIsOff(nil), "no Deployment of the operator is to be found"},
		"an operator":        {whyOperatorIsOff(runningOperator().deployments), ""},
		"an operator of 0 pods": {
			whyOperatorIsOff(runningOperator(scaledDown).deployments), "Deployment " + addonNamespace + "/" + operatorName + " is scaled to zero",
		},
		"a webhook that refuses": {webhook(apierrors.NewBadRequest("no")), "|<nil>"},
		"a silent webhook": {
			webhook(apierrors.NewServiceUnavailable("failed calling webhook")), "cert-manager's webhook does not answer yet: failed calling webhook|<nil>",
		},
		"another error": {webhook(errors.New("cut off")), "|cut off"},
	} {
		t.Run(name, func(t *testing.T) { bt.Equal(t, "the reason", c.got, c.want) })
	}
}
