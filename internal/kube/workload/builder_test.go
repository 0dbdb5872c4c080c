package workload_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

func TestWhichJobsSurviveAnEviction(t *testing.T) {
	const onDisruption = "onPodConditions: [{type: DisruptionTarget}]"
	for _, c := range []struct {
		spec   string
		failed int32
		want   bool
	}{
		{"backoffLimit: 6", 0, true},
		{"backoffLimit: 0", 0, false},
		{"backoffLimit: 1", 0, false}, // Both of its pods may be evicted.
		{"backoffLimit: 6", 5, false},
		{"backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, " + onDisruption + "}]}", 0, true},
		{"backoffLimit: 6, podFailurePolicy: {rules: [{action: FailJob, " + onDisruption + "}]}", 0, false},
		{"backoffLimit: 6, podFailurePolicy: {rules: [{action: Count, " + onDisruption + "}]}", 0, true},
		{"backoffLimit: 2147483647, backoffLimitPerIndex: 0", 0, false},
		{"backoffLimit: 2147483647, backoffLimitPerIndex: 1", 0, true},
	} {
		objects := wt.App{Kind: workload.Job, Name: "migrate", On: []string{"a", "b"}, Spec: c.spec}.Objects()
		objects[0].(*batchv1.Job).Status.Failed = c.failed
		if got := wt.Snapshot(objects[0], objects[1], objects[2]).Workloads[0].Retries; got != c.want {
			t.Errorf("%s, after %d failures: got %t", c.spec, c.failed, got)
		}
	}
}

func TestASurgeIsFitoutsOnlyWhileNobodyElseWantsTheReplicas(t *testing.T) {
	const replicas = `fieldsV1: {"f:spec": {"f:replicas": {}}}}`
	for fields, wantSize := range map[string]int{
		`{manager: fitout-surge, ` + replicas: 1,
		`{manager: fitout-surge, ` + replicas + `, {manager: kube-controller-manager, fieldsV1: {"f:status": {"f:replicas": {}}}}`: 1,
		`{manager: fitout-surge, ` + replicas + `, {manager: argocd, ` + replicas:                                                  2,
		`{manager: kubectl, ` + replicas: 2,
	} {
		live := wt.Parse(appsv1.Deployment{}, "metadata: {name: web, managedFields: ["+fields+"]}, spec: {replicas: 2}")
		if got := wt.Snapshot(live).Workloads[0].Size(); got != wantSize {
			t.Errorf("%s: its owner wants %d, want %d", fields, got, wantSize)
		}
	}
}

func TestWhichPodsAskNotToBeEvicted(t *testing.T) {
	for annotation, want := range map[string]bool{
		`cluster-autoscaler.kubernetes.io/safe-to-evict: "false"`: true, `cluster-autoscaler.kubernetes.io/safe-to-evict: "true"`: false,
		`karpenter.sh/do-not-disrupt: "true"`: true, `karpenter.sh/do-not-disrupt: 30m`: true, `karpenter.sh/do-not-disrupt: "false"`: false,
	} {
		pod := wt.Snapshot(wt.App{Name: "web", On: []string{"a"}, Meta: "annotations: {" + annotation + "}"}).Workloads[0].Pods[0]
		if (pod.Protection != "") != want {
			t.Errorf("%s: got %q", annotation, pod.Protection)
		}
	}
}
