package kube_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// This tests a package that builds on this one. It is here to share the control plane.

// putPod makes a pod that no kubelet takes, with a status.
func putPod(t *testing.T, handle *kube.Cluster, namespace, name, status string) {
	t.Helper()
	pod := kt.Parse(t, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s}, spec: {schedulerName: none, containers: [{name: main, image: app}],
  initContainers: [{name: setup, image: app}, {name: proxy, image: app, restartPolicy: Always}]}}`, namespace, name))
	kt.Eventually(t, func() string { // The namespace's service account comes a moment later.
		if _, err := handle.Apply(t.Context(), pod, kube.ApplyOptions{}); err != nil {
			return err.Error()
		}
		return ""
	})
	pods := kt.Must(handle.Clientset(t.Context()))(t).CoreV1().Pods(namespace)
	kt.Must(pods.Patch(t.Context(), name, types.MergePatchType, []byte(`{"status": `+status+`}`), metav1.PatchOptions{}, "status"))(t)
}

func testSnapshot(t *testing.T, env *kt.Env) {
	namespace, handle := env.Namespace(t), env.Connect(kt.Name())
	putPod(t, handle, namespace, "finished", `{"phase": "Succeeded"}`)
	putPod(t, handle, namespace, "setup", `{"initContainerStatuses": [{"name": "setup", "lastState": {"terminated": {"exitCode": 1}}}]}`)
	putPod(t, handle, namespace, "sidecar", `{"initContainerStatuses": [{"name": "proxy", "lastState": {"terminated": {"exitCode": 137}}}]}`)
	restarted := map[string]bool{}
	for _, w := range kt.Must(workload.Read(t.Context(), handle))(t).Workloads {
		if w.Namespace == namespace {
			restarted[w.Name] = w.Pods[0].LastExit != nil
		}
	}
	if got := fmt.Sprint(restarted); got != "map[setup:false sidecar:true]" {
		t.Errorf("the pods, and whether each was restarted: %s", got)
	}
}
