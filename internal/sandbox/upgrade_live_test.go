package sandbox_test

import (
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

const (
	oldFlowSchemas = "/apis/flowcontrol.apiserver.k8s.io/v1beta3/flowschemas"
	betaClasses    = "/apis/storage.k8s.io/v1beta1/volumeattributesclasses"
	betaDevices    = "/apis/resource.k8s.io/v1beta1/deviceclasses"
	stableDevices  = "/apis/resource.k8s.io/v1/deviceclasses"
)

// wantServer checks the version that the endpoint reports, and which of the APIs that differ by version it serves.
func (c testCluster) wantServer(t *testing.T, minor string, paths ...string) {
	t.Helper()
	served := lo.Filter([]string{oldFlowSchemas, betaClasses, betaDevices, stableDevices}, func(path string, _ int) bool {
		err := c.admin.RESTClient().Get().AbsPath(path).Do(t.Context()).Error()
		if err != nil && !apierrors.IsNotFound(err) {
			t.Fatalf("get %s: %v", path, err)
		}
		return err == nil
	})
	wantEqual(t, "the server", append(served, must(c.admin.Discovery().ServerVersion()).Minor), append(paths, minor))
}

// runDeployment needs the controller manager, the scheduler, the webhook and the stand-ins.
func (c testCluster) runDeployment(t *testing.T, namespace, name string) {
	t.Helper()
	labels, deployments := values{"app": name}, c.admin.AppsV1().Deployments(namespace)
	must(deployments.Create(t.Context(), &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app"}}},
		}},
	}, create))
	eventually(t, name+" to be ready", func() bool { return must(deployments.Get(t.Context(), name, get)).Status.ReadyReplicas == 1 })
}

func (c testCluster) kubelets(t *testing.T) []string {
	versions := lo.Map(must(c.admin.CoreV1().Nodes().List(t.Context(), list)).Items, func(node corev1.Node, _ int) string {
		return node.Status.NodeInfo.KubeletVersion[1:5]
	})
	slices.Sort(versions)
	return versions
}

func TestRemovedAPIIsGone(t *testing.T) {
	c := newTestCluster(t, sandboxtest.OnVersion("1.31"))
	const name = "Deprecated APIs removed in Kubernetes v1.32"
	c.StartKubernetes(t, c.cluster)
	wantEqual(t, "before any call", c.refreshed(t, upgradeReadiness)[name], "PASSING")

	config := c.Kube(t, c.cluster)
	config.UserAgent = "old-operator/v0.1"
	for range 2 {
		must(kubernetes.NewForConfigOrDie(config).FlowcontrolV1beta3().FlowSchemas().List(t.Context(), list))
	}
	c.Age(t, c.cluster, 29*day)
	wantEqual(t, "29 days after the last call", c.refreshed(t, upgradeReadiness)[name], "ERROR")
	detail := c.insight(t, name).CategorySpecificSummary.DeprecationDetails[0]
	client := detail.ClientStats[0]
	wantEqual(t, "the detail",
		[]any{*detail.Usage, *detail.StopServingVersion, *client.UserAgent, client.NumberOfRequestsLast30Days, time.Since(*client.LastRequestTime).Round(day)},
		[]any{oldFlowSchemas, "1.32", "old-operator", int32(2), 29 * day})
	c.Age(t, c.cluster, 2*day)
	wantEqual(t, "31 days after it", c.refreshed(t, upgradeReadiness)[name], "PASSING")

	c.wantServer(t, "31", oldFlowSchemas, betaClasses)
	wantEqual(t, "a later removal", c.refreshed(t, upgradeReadiness)["Deprecated APIs removed in Kubernetes v1.37"], "WARNING")
	c.runDeployment(t, "default", "before")
	c.UpgradeCluster(t, c.cluster, "1.32")
	c.wantServer(t, "32", betaClasses)
	c.runDeployment(t, "default", "after")
}

func TestUpgradeAndRollBackWhileRunning(t *testing.T) {
	c, ctx := newTestCluster(t, sandboxtest.OnVersion("1.33"), sandboxtest.SelfManagedAddons), t.Context()
	c.FargateProfile(t, c.cluster, "serverless", "serverless")
	must(c.admin.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "serverless"}}, create))
	c.runDeployment(t, "serverless", "old")
	c.runDeployment(t, "default", "before")
	c.wantServer(t, "33", betaClasses, betaDevices)

	watch := must(c.admin.CoreV1().ConfigMaps("default").Watch(ctx, list))
	c.UpgradeCluster(t, c.cluster, "1.34")
	eventually(t, "the watch to be cut", func() bool {
		select {
		case _, open := <-watch.ResultChan():
			return !open
		default:
			return false
		}
	})
	c.wantServer(t, "34", betaClasses, betaDevices, stableDevices)
	wantEqual(t, "what stands in a rollback's way", c.failing(t, rollbackReadiness), values{})

	wantEqual(t, "the group's upgrade", c.roll(t, "system", versionInput{}), "Successful")
	strict := c.Fault(t, sandbox.Fault{Effect: sandbox.StrictSkew})
	wantRefusal(t, c.moveVersion(t, "1.35", false), badRequest, "Fargate pods must be updated")
	strict.Remove()
	c.runDeployment(t, "serverless", "new")
	wantEqual(t, "kubelets", c.kubelets(t), []string{"1.33", "1.34", "1.34", "1.34"})

	wantEqual(t, "the group's rollback", c.roll(t, "system", versionInput{Version: new("1.33")}), "Successful")
	must(c.admin.AppsV1().DaemonSets("kube-system").Patch(ctx, "kube-proxy", "application/json-patch+json",
		[]byte(`[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"mirror:5000/kube-proxy:v1.34.1"}]`), metav1.PatchOptions{}))
	must(c.admin.RESTClient().Post().AbsPath(stableDevices).Body([]byte(`{"metadata":{"name":"gpu"}}`)).DoRaw(ctx))
	wantRefusal(t, c.moveVersion(t, "1.33", false), badState, "Kubelet version rollback compatibility")
	wantEqual(t, "what stands in its way now", c.failing(t, rollbackReadiness), values{
		"Kubelet version rollback compatibility": "ERROR", "kube-proxy version rollback compatibility": "ERROR", "API usage rollback compatibility": "ERROR",
	})
	wantEqual(t, "nodes in the way", len(c.insight(t, "Kubelet version rollback compatibility").Resources), 1)

	c.ForceRollback(t, c.cluster, "1.33")
	c.wantServer(t, "33", betaClasses, betaDevices)
	c.runDeployment(t, "default", "after")
	wantEqual(t, "kubelets after it", c.kubelets(t), []string{"1.33", "1.33", "1.33", "1.34"})
	wantEqual(t, "the cluster", c.state(t), "1.33 "+string(types.ClusterStatusActive))
}
