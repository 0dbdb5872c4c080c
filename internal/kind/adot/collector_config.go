package adot

import (
	"cmp"
	"fmt"
	"maps"
	"path"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// The signals, each of which names a template.
const (
	metrics = "metrics"
	traces  = "traces"
	logs    = "logs"
)

// collector is the data of one collector's templates. Its service account and its ClusterRole have its name.
type collector struct {
	collectorsSpec
	signal      string
	permissions []policydoc.Statement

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

// newCollectors describes each collector that the spec names.
func newCollectors(r request) (all []*collector) {
	if given := r.spec.Collectors.Metrics; given != nil {
		all = append(all, metricsCollector(r, *given))
	}
	if given := r.spec.Collectors.Traces; given != nil {
		all = append(all, tracesCollector(r, *given))
	}
	if given := r.spec.Collectors.Logs; given != nil {
		all = append(all, logsCollector(r, *given))
	}
	return all
}

func newCollector(r request, signal string, resources *corev1.ResourceRequirements) *collector {
	c := &collector{
		collectorsSpec: r.spec.Collectors, signal: signal,
		Name: "adot-" + signal, Namespace: r.spec.namespace(), Cluster: r.in.AWS.Cluster, Region: r.in.AWS.Region,
		AnyAddress: "0.0.0.0", Resources: cmp.Or(resources, defaultResources), PodSettings: r.spec.Scheduling.Values(),
	}
	// The image is for Linux alone, and EKS does not taint Windows nodes.
	nodeSelector := map[string]string{corev1.LabelOSStable: "linux"}
	maps.Copy(nodeSelector, r.spec.Scheduling.NodeSelector)
	c.PodSettings["nodeSelector"] = nodeSelector
	if r.in.Name != "default" {
		c.Name = r.in.DerivedName(c.Name, len(c.Name)+len("-12345678"), "adot collector "+signal)
	}
	if r.in.IPFamily() == ekstypes.IpFamilyIpv6 {
		c.IPv6, c.AnyAddress = true, "[::]"
	}
	return c
}

func tracesCollector(r request, given tracesSpec) *collector {
	c := newCollector(r, traces, given.Resources)
	c.permissions = []policydoc.Statement{allow("*", "xray:PutTraceSegments")}
	return c
}

func metricsCollector(r request, given metricsSpec) *collector {
	c := newCollector(r, metrics, given.Resources)
	if given.toCloudWatch() {
		c.LogGroup = "/aws/eks/" + c.Cluster + "/metrics"
		c.permissions = append(c.permissions, allowLogging(r.in.AWS.Place, c.LogGroup))
	}
	if workspace := given.WorkspaceARN; workspace != "" {
		place, _ := cloud.PlaceOf(workspace) // The schema has validated it.
		c.WorkspaceRegion, c.KubeletJobs = place.Region, map[string]string{"kubelet": "/metrics", "cadvisor": "/metrics/cadvisor"}
		c.RemoteWriteURL = fmt.Sprintf("https://aps-workspaces.%s.%s/workspaces/%s/api/v1/remote_write", place.Region, place.DNSSuffix(), path.Base(workspace))
		c.permissions = append(c.permissions, allow(workspace, "aps:RemoteWrite"))
	}
	return c
}

func logsCollector(r request, given logsSpec) *collector {
	c := newCollector(r, logs, given.Resources)
	c.LogGroup = cmp.Or(given.LogGroup, "/aws/eks/"+c.Cluster+"/containers")
	c.PodSettings = helm.Values{} // It goes to every node, whatever the other pods do.
	logging := allowLogging(r.in.AWS.Place, c.LogGroup)
	if given.RetentionDays > 0 {
		logging.Action = append(logging.Action, "logs:PutRetentionPolicy")
	}
	c.permissions = []policydoc.Statement{logging}
	return c
}

func (c *collector) purpose() string { return c.signal + purposeCollector }

// workload is what the operator makes of the collector.
func (c *collector) workload() kube.Ref {
	ref := kube.Ref{Kind: deploymentKind, Namespace: c.Namespace, Name: c.Name + "-collector"}
	if c.signal == logs {
		ref.Kind.Kind = "DaemonSet"
	}
	return ref
}

// checkWorkspace judges the metrics collector's Prometheus workspace by its ARN.
func checkWorkspace(r request) []plan.Finding {
	const field = "amp_workspace_arn"
	workspace, cluster := lo.FromPtr(r.spec.Collectors.Metrics).WorkspaceARN, r.in.AWS.Place
	if workspace == "" {
		return nil
	}
	switch place, _ := cloud.PlaceOf(workspace); {
	case place.Partition != cluster.Partition:
		return []plan.Finding{
			plan.Blocker("arn_elsewhere", field, "%s is in the partition %s, and the cluster is in %s.", workspace, place.Partition, cluster.Partition).
				WithRemedy("Give a workspace of the cluster's own partition."),
		}
	case place.Account != cluster.Account:
		return []plan.Finding{
			plan.Warning("workspace_policy_needed", field, "The workspace is in another account, so the collector's own permissions are not enough.").
				WithRemedy("Ask its owner to allow aps:RemoteWrite to the collector's role in the workspace's resource policy."),
		}
	}
	return []plan.Finding{
		plan.Info("workspace_unchecked", field, "Fitout does not check that the workspace exists. If it does not, only the collector's log will say so."),
	}
}
