package adot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// The signals, each of which names a template.
const (
	metrics = "metrics"
	traces  = "traces"
	logs    = "logs"
)

// collector is all that the templates are told of one. Its service account and its ClusterRole have its name.
type collector struct {
	collectors
	signal string
	grants []policydoc.Statement

	Name, Namespace, Cluster, Region string
	Image, IRSARole, AnyAddress      string
	IPv6                             bool
	Resources                        *corev1.ResourceRequirements
	PodSettings                      helm.Values
	// LogGroup is empty where nothing goes to CloudWatch, and RemoteWriteURL where nothing goes to Prometheus.
	LogGroup, RemoteWriteURL, WorkspaceRegion string
	KubeletJobs                               map[string]string
}

var defaultResources = &corev1.ResourceRequirements{
	Requests: corev1.ResourceList{corev1.ResourceCPU: quantity.MustParse("100m"), corev1.ResourceMemory: quantity.MustParse("512Mi")},
	Limits:   corev1.ResourceList{corev1.ResourceMemory: quantity.MustParse("512Mi")},
}

func (d *design) collectorVersion() string {
	return d.Pin("collector", cmp.Or(d.spec.Collectors.Version, collectorFor(d.operatorVersion)))
}

func (d *design) newCollector(signal string, resources *corev1.ResourceRequirements) *collector {
	c := &collector{
		collectors: d.spec.Collectors, signal: signal, Name: "adot-" + signal, Namespace: d.spec.namespace(), Cluster: d.AWS.Cluster, Region: d.AWS.Region,
		Image: d.Charts.Mirrors().Rewrite(collectorImage + ":" + d.collectorVersion()), AnyAddress: "0.0.0.0",
		Resources: cmp.Or(resources, defaultResources), PodSettings: d.spec.Scheduling.Values(),
	}
	// The image is for Linux alone, and EKS does not taint Windows nodes.
	nodeSelector := map[string]string{corev1.LabelOSStable: "linux"}
	maps.Copy(nodeSelector, d.spec.Scheduling.NodeSelector)
	c.PodSettings["nodeSelector"] = nodeSelector
	if d.Name != "default" {
		c.Name = d.DerivedName(c.Name, len(c.Name)+len("-12345678"), "adot collector "+signal)
	}
	if c.IPv6 = d.IPFamily() == ekstypes.IpFamilyIpv6; c.IPv6 {
		c.AnyAddress = "[::]"
	}
	return c
}

func (d *design) addCollectors() {
	wish := d.spec.Collectors
	if !wish.any() {
		d.Report(plan.Info("nothing_collected", "collectors", "This installs the operator alone, which collects nothing.").
			WithRemedy("Name metrics, traces or logs under collectors, or make OpenTelemetryCollectors of your own."))
		return
	}
	var all []*collector
	if wish.Metrics != nil {
		all = append(all, d.metricsCollector(*wish.Metrics))
	}
	if wish.Traces != nil {
		all = append(all, d.tracesCollector(*wish.Traces))
	}
	if wish.Logs != nil {
		all = append(all, d.logsCollector(*wish.Logs))
	}
	var identity plan.Key
	if wish.byIRSA() {
		identity = d.WantOIDCProvider(d.spec.Tags)
	} else {
		identity = d.WantAgent(d.compute, d.spec.Tags)
	}
	d.outputs.Collectors = map[string]api.CollectorOutputs{}
	for _, c := range all {
		d.checkFargate(c)
		d.addCollector(c, identity)
	}
}

func (d *design) tracesCollector(wish tracesCollector) *collector {
	c := d.newCollector(traces, wish.Resources)
	c.grants = []policydoc.Statement{allow("*", "xray:PutTraceSegments")}
	service := fmt.Sprintf("http://%s-collector.%s.svc", c.Name, c.Namespace)
	d.outputs.OTLPEndpoint, d.outputs.OTLPHTTPEndpoint = new(service+":4317"), new(service+":4318")
	return c
}

func (d *design) metricsCollector(wish metricsCollector) *collector {
	c := d.newCollector(metrics, wish.Resources)
	if wish.toCloudWatch() {
		c.LogGroup = "/aws/eks/" + d.AWS.Cluster + "/metrics"
		c.grants = append(c.grants, d.allowLogging(c.LogGroup))
	}
	if arn := wish.WorkspaceARN; arn != "" {
		place, _ := cloud.PlaceOf(arn) // The schema has checked it.
		c.WorkspaceRegion, c.KubeletJobs = place.Region, map[string]string{"kubelet": "/metrics", "cadvisor": "/metrics/cadvisor"}
		c.RemoteWriteURL = fmt.Sprintf("https://aps-workspaces.%s.%s/workspaces/%s/api/v1/remote_write", place.Region, place.DNSSuffix(), arn[strings.LastIndex(arn, "/")+1:])
		c.grants = append(c.grants, allow(arn, "aps:RemoteWrite"))
		d.checkWorkspace(arn, place)
	}
	return c
}

func (d *design) logsCollector(wish logsCollector) *collector {
	c := d.newCollector(logs, wish.Resources)
	c.LogGroup = cmp.Or(wish.LogGroup, "/aws/eks/"+d.AWS.Cluster+"/containers")
	c.PodSettings = helm.Values{} // It goes to every node, whatever the other pods do.
	grant := d.allowLogging(c.LogGroup)
	if wish.RetentionDays > 0 {
		grant.Action = append(grant.Action, "logs:PutRetentionPolicy")
	}
	c.grants = []policydoc.Statement{grant}
	return c
}

func (d *design) addCollector(c *collector, identity plan.Key) {
	purpose := c.signal + purposeCollector
	role, ready := d.addCollectorRole(c, purpose, identity)
	credentials := kuberesource.PodCredentials{Namespace: c.Namespace, ServiceAccount: c.Name, RoleARN: role.ARN(), ByIRSA: c.byIRSA()}
	if c.byIRSA() {
		c.IRSARole = role.ARN()
	}
	if d.InCluster.Manage {
		c.PodSettings["podAnnotations"] = credentials.PodAnnotations()
	}
	object := func(template string) kuberesource.Object {
		return kuberesource.Object{Manifest: d.Render(templates, template, c)}
	}

	needs := []plan.Key{d.operator, identity, ready, d.WantObject(purpose+"'s service account", plan.Exclusive, object("ServiceAccount"), d.namespace)}
	if c.signal == metrics {
		clusterRole := d.WantObject(purpose+"'s cluster role", plan.Exclusive, object("ClusterRole"))
		needs = append(needs, d.WantObject(purpose+"'s cluster role binding", plan.Exclusive, object("ClusterRoleBinding"), clusterRole))
	}
	resource := object(c.signal)
	if d.InCluster.Manage {
		revision := stampRevision(resource.Manifest)
		resource.Ready = func(ctx context.Context, _ *unstructured.Unstructured) (string, error) {
			return d.collectorRuns(ctx, c, revision)
		}
	}
	if d.operatorVersion != "" && d.operatorVersion.Before(firstV1beta1) {
		toV1alpha1(resource.Manifest)
	}
	d.WantCredentials(credentials, d.WantObject(purpose, plan.Exclusive, resource, needs...), needs...)
	d.outputs.Collectors[c.signal] = api.CollectorOutputs{Name: c.Name, ServiceAccount: c.Name, RoleARN: role.ARN(), LogGroupName: lo.EmptyableToPtr(c.LogGroup)}
}

const revisionAnnotation = "fitout/revision"

// stampRevision puts a hash of a collector's spec on its pods. The operator's status does not say which spec it has acted on.
func stampRevision(object *unstructured.Unstructured) string {
	text, _ := yaml.Marshal(object.Object["spec"]) // It was decoded from YAML.
	revision := fmt.Sprintf("%.8x", sha256.Sum256(text))
	_ = unstructured.SetNestedField(object.Object, revision, "spec", "podAnnotations", revisionAnnotation)
	return revision
}

// toV1alpha1 gives a collector the older form, in which its configuration is text, and one field has a capital.
func toV1alpha1(object *unstructured.Unstructured) {
	config, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "config")
	text, _ := yaml.Marshal(config) // It was decoded from YAML.
	_ = unstructured.SetNestedField(object.Object, string(text), "spec", "config")
	_ = unstructured.SetNestedMap(object.Object, map[string]any{"DisablePrometheusAnnotations": true}, "spec", "observability", "metrics")
	object.SetAPIVersion("opentelemetry.io/v1alpha1")
}

// collectorRuns looks at the workload that the operator makes, since only that can give a pod's own reason.
func (d *design) collectorRuns(ctx context.Context, c *collector, revision string) (string, error) {
	ref := kube.Ref{Kind: deploymentKind, Namespace: c.Namespace, Name: c.Name + "-collector"}
	if c.signal == logs {
		ref.Kind.Kind = "DaemonSet"
	}
	workload, err := d.Kube.Get(ctx, ref)
	if workload == nil {
		return "the operator has yet to make " + ref.String(), err
	}
	// Until the operator has caught up, the workload is ready in its old form.
	annotations, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "annotations")
	if annotations[revisionAnnotation] != revision {
		return "the operator has yet to update " + ref.String(), nil
	}
	return d.Kube.WhyNotReady(ctx, workload)
}
