package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func newADOTWorld(t *testing.T, s setting) *world {
	w := newWorldWith(t, s)
	w.kind = "adot"
	return w
}

func (w *world) adot(request api.Request) api.ADOTOutputs {
	w.t.Helper()
	return must(request.Outputs.AsADOTOutputs())(w.t)
}

func (w *world) workspace() string {
	return "arn:aws:aps:" + w.aws.Region + ":" + w.aws.ID + ":workspace/ws-1234"
}

// order lists the purposes of a request's writes as they first come, with the order among equals left out.
func (w *world) order(request api.Request, purposes ...string) (order []string) {
	w.t.Helper()
	for _, event := range w.requester.audit("type=resource.write&request=" + request.ID) {
		i := slices.IndexFunc(request.Plan.Steps, func(step api.Step) bool { return step.ID == event.Details["resource"] })
		if purpose := request.Plan.Steps[i].Purpose; slices.Contains(purposes, purpose) {
			order = append(order, purpose)
		}
	}
	return slices.Compact(order)
}

const (
	allCollectors = `"metrics": {"amp_workspace_arn": $1, "cloudwatch": true}, "traces": {}, "logs": {"retention_days": 30}`
	operatorPods  = "-n opentelemetry-operator-system get pods"
)

func TestADOTAsAnAddon(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{kubernetes: true})
	before := w.inventory()

	request := w.apply(`{}`)
	equal(t, "the plan", changes(request), []string{"create cert-manager", "create namespace", "create namespace of cert-manager", "create operator"})
	w.finding(request, "info", "nothing_collected")
	equal(t, "the versions", []string{*w.adot(request).AddonVersion, *w.adot(request).CertManagerVersion}, []string{"v0.151.0-eksbuild.2", "v1.21.1"})
	contains(t, w.kubectl("get deployments -A"), "cert-manager-webhook", "opentelemetry-operator")
	contains(t, w.kubectl("get namespace opentelemetry-operator-system --show-labels"), "control-plane=controller-manager")
	contains(t, w.helm("list -A"), "cert-manager-v1.21.1", "deployed")
	contains(t, asJSON(w.requester.audit("type=resource.write&request="+request.ID)), "kubernetes_audit_id")

	request = w.apply(`{"collectors": {`+allCollectors+`}}`, w.workspace())
	outputs := w.adot(request)
	equal(t, "the endpoint", *outputs.OTLPEndpoint, "http://adot-traces-collector.opentelemetry-operator-system.svc:4317")
	contains(t, w.kubectl("-n opentelemetry-operator-system get services,deployments,daemonsets -o name"),
		"service/adot-traces-collector", "deployment.apps/adot-metrics-collector", "daemonset.apps/adot-logs-collector")
	contains(t, w.kubectl("-n opentelemetry-operator-system get otelcol adot-metrics -o yaml"), "https://aps-workspaces.us-west-2.amazonaws.com/workspaces/ws-1234/api/v1/remote_write", "awsemf")
	equal(t, "pods with Pod Identity", strings.Count(w.kubectl(operatorPods+" -o yaml"), "name: AWS_CONTAINER_CREDENTIALS_FULL_URI"), 4)
	for role, permissions := range map[string]string{
		"traces": `"Action":"xray:PutTraceSegments"`, "metrics": "workspace/ws-1234", "logs": "log-group:/aws/eks/orders/containers:*",
	} {
		contains(t, w.inventoryOf("policy ADOT-"+role), permissions)
		contains(t, w.inventoryOf("role ADOT-"+role), `"aws:RequestTag/kubernetes-service-account":"adot-`+role)
	}

	// Someone else's collector would be deleted with the operator's CRDs.
	w.create(`{apiVersion: opentelemetry.io/v1beta1, kind: OpenTelemetryCollector, metadata: {name: theirs, namespace: default},
		spec: {config: {receivers: {}, exporters: {}, service: {}}}}`)
	contains(t, w.blocked("in_use", removal), "default/theirs")
	w.kubectl("delete otelcol theirs")

	request = w.apply(removal)
	equal(t, "the order of removal", w.order(request, "traces collector", "operator", "cert-manager"), []string{"traces collector", "operator", "cert-manager"})
	equal(t, "what stays in AWS", w.leftBehind(before), []string{"addon eks-pod-identity-agent"})
	lacks(t, w.kubectl("get deployments,daemonsets -A")+w.helm("list -A"), "cert-manager", "opentelemetry", "adot")
	w.apply(`{}`)
}

func TestADOTFromItsChart(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{kubernetes: true, server: startServer(t, "charts: {image_mirrors: {public.ecr.aws: mirror.example/ecr, quay.io: mirror.example/quay}}")})
	const spec = `{"enable_opentelemetry_operator": true, "helm_config": {"namespace": "otel", "version": $2, "values": $3},
		"collectors": {"identity": $4, ` + allCollectors + `}}`
	none := struct{}{}

	request := w.apply(spec, w.workspace(), "0.93.0", none, "irsa")
	contains(t, w.helm("list -n otel"), "opentelemetry-operator-0.93.0")
	contains(t, w.kubectl("get pods -A -o yaml"), "mirror.example/ecr/aws-observability/aws-otel-collector:v0.45.1", "mirror.example/quay/jetstack/cert-manager-webhook")
	equal(t, "pods with IRSA", strings.Count(w.kubectl("-n otel get pods -o yaml"), "name: AWS_ROLE_ARN"), 4)
	equal(t, "add-ons", w.inventoryOf("addon"), "")
	contains(t, w.requester.command("request", "show", request.ID, "--full").out, "+ Deployment.apps/opentelemetry-operator\n", "].image: ", "digest: sha256:")

	// Values of another version, and values that an approver has to see.
	contains(t, w.blocked("values_invalid", spec, w.workspace(), "0.122.0", map[string]any{"kubeRBACProxy": none}, "irsa"), "/kubeRBACProxy")
	contains(t, w.blocked("chart_version_unknown", spec, w.workspace(), "9.9.9", none, "irsa"), "0.122.0, 0.110.0")
	risky := w.plan(spec, w.workspace(), "0.122.0", map[string]any{
		"manager":      map[string]any{"image": map[string]string{"repository": "example.com/other"}},
		"extraObjects": []any{map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]string{"name": "mine"}, "stringData": map[string]string{"key": "hunter2"}}},
	}, "irsa")
	contains(t, w.finding(risky, "warning", "values_change_image")+w.finding(risky, "warning", "values_add_objects"), "example.com/other", "Secret/mine")
	lacks(t, asJSON(risky.Plan), "hunter2")

	// A handover gives the versions that run, and so does taking it back.
	const open = `{"manage_kubernetes": $2, "enable_opentelemetry_operator": true, "helm_config": {"namespace": "otel"}, "collectors": {"identity": "irsa", ` + allCollectors + `}}`
	contains(t, asJSON(w.adot(w.apply(open, w.workspace(), false))), `"version":"0.93.0"`, `"version":"v1.21.1"`, "collector:v0.45.1")
	equal(t, "the writes that take it back", w.writesOf(w.apply(open, w.workspace(), true)), nil)

	// An upgrade, with a change of identity each way.
	request = w.apply(spec, w.workspace(), "0.122.0", none, "pod_identity")
	equal(t, "the order of the upgrade", w.order(request, "operator", "traces collector"), []string{"operator", "traces collector"})
	contains(t, w.kubectl("-n otel get pods -o yaml"), "aws-otel-collector:v0.48.0", "AWS_CONTAINER_CREDENTIALS_FULL_URI")
	w.apply(spec, w.workspace(), "0.122.0", none, "irsa")
	equal(t, "associations", w.inventoryOf("association"), "")

	w.apply(removal)
	lacks(t, w.kubectl("get deployments,daemonsets -A")+w.helm("list -A"), "cert-manager", "opentelemetry", "adot")
	contains(t, w.finding(w.apply(`{"enable_opentelemetry_operator": true, "enable_cert_manager": false}`), "warning", "certificate_not_renewed"), "a year")
}

func TestADOTReliesOnWhatIsThere(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{kubernetes: true})
	contains(t, w.blocked("values_invalid", `{"addon_config": {"configuration_values": {"collector": {"amp": {}}, "replicaCount": "2"}}}`), "/collector/amp", "/replicaCount")
	const collectorsOnly = `{"enable_amazon_eks_adot": false, "collectors": {"traces": {}}}`

	w.installChart("certs cert-manager -n security --set crds.enabled=true")
	w.helm("uninstall certs -n security")
	contains(t, w.blocked("cert_manager_missing", `{}`), "no controller")
	w.installChart("certs cert-manager -n security --set crds.enabled=true")

	request := w.apply(`{"addon_config": {"most_recent": false, "preserve": true}}`)
	equal(t, "the plan", changes(request), []string{"create namespace", "create operator", "reference cert-manager"})
	equal(t, "EKS's default version", *w.adot(request).AddonVersion, "v0.141.0-eksbuild.1")
	w.settled(`{"addon_config": {"preserve": true}}`) // A newer version is on offer, and nobody has asked for it.
	equal(t, "an upgrade", w.writesOf(w.apply(`{"addon_config": {"most_recent": true, "preserve": true, "configuration_values": {"replicaCount": 2}}}`)), []string{"eks:UpdateAddon"})

	other := w.named("checkout")
	contains(t, other.blocked("name_taken", `{}`), "already installed")
	other.apply(collectorsOnly)
	equal(t, "the removal of a preserved add-on", w.writesOf(w.apply(removal)), []string{"eks:DeleteAddon"})
	contains(t, w.kubectl("get deployments -A"), "certs-cert-manager-webhook", "opentelemetry-operator", "adot-traces-")
	other.settled(collectorsOnly)

	// What it left running is its own to take back, and nobody else's.
	contains(t, w.named("third").blocked("operator_conflict", `{}`), "Deployment opentelemetry-operator-system/opentelemetry-operator")
	w.apply(`{}`)
	w.kubectl("-n opentelemetry-operator-system label deployment opentelemetry-operator argocd.argoproj.io/instance=otel")
	contains(t, w.blocked("gitops_managed", `{"addon_config": {"most_recent": false}}`)+w.blocked("gitops_managed", removal), "Argo CD (application otel)")

	w.kubectl("label namespace opentelemetry-operator-system pod-security.kubernetes.io/enforce=baseline")
	other.blocked("pod_security", `{"enable_amazon_eks_adot": false, "collectors": {"logs": {}}}`)
	w.kubectl("-n opentelemetry-operator-system scale deployment opentelemetry-operator --replicas=0")
	contains(t, other.blocked("operator_missing", removal), "scaled to zero", "kubectl patch otelcol -n opentelemetry-operator-system adot-traces-")
}

func TestAnOldAddonGetsItsRBACAndOldCollectors(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{kubernetes: true, edit: onKubernetes("1.27")})
	const spec = `{"addon_config": {"addon_version": $1}, "collectors": {"traces": {}, "identity": "irsa"}}`
	w.apply(spec, "v0.62.1-eksbuild.1")
	contains(t, w.kubectl("get clusterrole eks:addon-manager-otel -o yaml"), "ingresses")
	contains(t, w.kubectl("-n opentelemetry-operator-system get otelcol -o yaml"), "opentelemetry.io/v1alpha1", "config: |")

	w.apply(spec, "v0.117.0-eksbuild.1")
	lacks(t, strings.Join(w.objects(), "\n"), "addon-manager")

	// Fitout's cert-manager has come to serve someone else.
	w.create(`{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: theirs}, spec: {selfSigned: {}}}`)
	contains(t, text(w.step(w.apply(removal), "cert-manager").Note), "ClusterIssuer theirs")
	contains(t, w.kubectl("get deployments -A"), "cert-manager-webhook")
}

func TestADOTOnTaintedNodes(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{kubernetes: true, noNodes: true})
	w.aws.NodeGroup(t, w.eks, "system", func(group *eks.CreateNodegroupInput) {
		group.Taints = []ekstypes.Taint{{Key: new("dedicated"), Value: new("system"), Effect: ekstypes.TaintEffectNoSchedule}}
	})
	const tolerant = `{"tolerations": [{"key": "dedicated", "operator": "Exists"}]}`

	// Only cert-manager is told, so it is the add-on that sits in DEGRADED.
	request := w.plan(`{"ready_timeout": "10m", "cert_manager": {"values": {"tolerations": [{"operator": "Exists"}], "webhook": ` + tolerant + `, "cainjector": ` + tolerant + `}}}`)
	w.finding(request, "warning", "no_fitting_node")
	request = w.outwait(w.awaitWaiting(w.awaitWaiting(w.approve(request), "DEGRADED"), "untolerated taint"))
	contains(t, text(request.StateDetail), "InsufficientNumberOfReplicas", "untolerated taint")
	w.act(request, "cancel")

	w.apply(`{"scheduling": ` + tolerant + `, "collectors": {"traces": {}, "logs": {}}}`)
	lacks(t, w.kubectl("get pods -A"), "Pending")
}

func TestAFailedInstallGivesThePodsReasonAndIsRetried(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{kubernetes: true})
	crash := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, Pod: "cert-manager-webhook", Reason: "ImagePullBackOff", Message: "no route to quay.io"})
	request := w.awaitWaiting(w.approve(w.plan(`{"ready_timeout": "3m"}`)), "ImagePullBackOff")
	w.until(&request, "fails", func() bool {
		w.server.sql(t, "UPDATE steps SET waiting_since = now() - interval '4 minutes' WHERE status = 'waiting'")
		return request.State == "failed"
	})
	contains(t, text(request.StateDetail), "cert-manager-webhook", "ImagePullBackOff", "no route to quay.io")
	equal(t, "add-ons before cert-manager answers", w.inventoryOf("addon"), "")
	w.act(request, "cancel")

	// A new request has nothing to write for cert-manager, and must still wait for it.
	request = w.plan(`{}`)
	equal(t, "cert-manager's step", w.step(request, "cert-manager").Action, "await")
	request = w.outwait(w.awaitWaiting(w.approve(request), "ImagePullBackOff"))
	crash.Remove()
	w.await(w.act(request, "retry"), "succeeded")

	// A pod that is made before its association has spread gets no credentials.
	const traces = `{"collectors": {"traces": {}}}`
	missing := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.MissCredentials, Pod: "adot-traces"})
	request = w.approve(w.plan(traces))
	w.until(&request, "fails", func() bool {
		w.server.sql(t, "UPDATE writes SET finished_at = now() - interval '1 minute'")
		return request.State == "failed"
	})
	contains(t, text(request.StateDetail), "after 5 restarts", "by Pod Identity")
	missing.Remove()
	w.server.sql(t, "UPDATE writes SET finished_at = now() - interval '1 minute'")
	w.await(w.act(request, "retry"), "succeeded")
	w.settled(traces)
}

func TestADOTOnFargate(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{kubernetes: true, noNodes: true})
	w.aws.FargateProfile(t, w.eks, "all", "*")
	w.installChart("cert-manager cert-manager -n cert-manager --set crds.enabled=true --set crds.keep=false")
	contains(t, w.blocked("cert_manager_port_clash", `{}`), "10260")
	w.helm("uninstall cert-manager -n cert-manager --wait")

	w.apply(`{"collectors": {"traces": {}, "identity": "irsa"}}`)
	contains(t, w.kubectl("-n cert-manager get deployment cert-manager-webhook -o yaml"), "--secure-port=10260")
}

func TestADOTsAWSHalfAlone(t *testing.T) {
	t.Parallel()
	w := newADOTWorld(t, setting{})
	outputs := w.adot(w.apply(`{"manage_kubernetes": false, "enable_opentelemetry_operator": true, "collectors": {"identity": "irsa", `+allCollectors+`}}`, w.workspace()))
	equal(t, "whether the cluster was dialled", w.started(), false)

	// The outputs are enough for someone else to do the other half.
	w.handOver(outputs.Charts)
	eventually(t, "the operator takes the manifests", func() bool {
		_, err := w.aws.Run(t, w.eks, *outputs.Manifests, "kubectl", "apply", "--validate=false", "-f", "-")
		return err == nil
	})
	eventually(t, "the collectors run with their roles", func() bool { return strings.Count(w.kubectl(operatorPods+" -o yaml"), "name: AWS_ROLE_ARN") == 4 })
	contains(t, w.named("other").blocked("operator_conflict", `{}`), "not this enablement's")
	w.named("other").blocked("operator_conflict", `{"enable_opentelemetry_operator": true, "helm_config": {"namespace": "second", "values": {"crds": {"create": false}}}}`)
}

func (w *world) handOver(charts []api.ChartRelease) {
	w.t.Helper()
	for _, chart := range charts {
		w.mustRun("helm", string(chart.Values), strings.Join([]string{
			"install", chart.Name, chart.Chart, "--repo", chart.Repository, "--version", chart.Version, "-n", chart.Namespace, "--create-namespace --wait -f -",
		}, " "))
	}
}
