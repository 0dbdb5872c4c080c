package kube_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// These are of packages that build on this one. They are here for its control plane.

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

func testSnapshot(t *testing.T, site *kt.Site) {
	namespace, handle := site.Namespace(t), site.Connect(kt.Name())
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

// soaking is a run whose drain has moved a workload, and has a rest that ends at some time.
type soaking struct {
	plan.NoRun
	restEnds time.Time
	stopping bool
}

func (soaking) InProgress() bool { return true }
func (s soaking) Stopping() bool { return s.stopping }

func (s soaking) Progress(plan.Key) plan.Progress {
	return plan.Progress{Stage: "soak", Memo: fmt.Appendf(nil, `{"joined": true, "since": %q, "touched": {"Deployment/shop/web": {}}, "rest": {"until": %q, "waiting": "it rests"}}`,
		time.Now().Format(time.RFC3339Nano), s.restEnds.Format(time.RFC3339Nano))}
}

func testSoakRests(t *testing.T, site *kt.Site) {
	handle := site.Connect(kt.Name())
	putPod(t, handle, site.Namespace(t), "any", "{}")
	observe := func(run soaking) plan.Observation {
		return kt.Must(drain.Move{Kube: handle, Run: run, Settings: drain.Settings{From: []string{"emptied"}, Soak: 24 * time.Hour}}.Observe(t.Context(), plan.Claim{}))(t)
	}
	before := time.Now()
	var memo struct{ Rest struct{ Until time.Time } }
	kt.Check(t, json.Unmarshal(observe(soaking{restEnds: before}).Progress.Memo, &memo))
	if until := memo.Rest.Until; !until.After(before) || time.Until(until) > 2*time.Minute {
		t.Errorf("after a look at %s, the next is due at %s", before, until)
	}
	for stopping, want := range map[bool]string{false: "it rests", true: "it stops between nodes"} {
		if got := observe(soaking{restEnds: before.Add(time.Hour), stopping: stopping}).Wait.Reason; got != want {
			t.Errorf("it waits since %q, want %q", got, want)
		}
	}
}
