package fargatepods

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// onFargate has one workload with one pod.
func onFargate(workloadKind, version string) *workload.Snapshot {
	node := wt.Node("fargate-1", "a", "metadata: {labels: {eks.amazonaws.com/compute-type: fargate}}, status: {nodeInfo: {kubeletVersion: v"+version+".1}}")
	return wt.Snapshot(node, wt.App{Kind: workloadKind, Name: "app", On: []string{"fargate-1"}})
}

func TestWhatAHopLeavesToDo(t *testing.T) {
	up := plan.Hop{From: "1.33", To: "1.34"}
	for name, c := range map[string]struct {
		hop                      plan.Hop
		live, kind, pod, outline string
	}{
		"before":                          {up, "1.33", workload.Deployment, "1.33", "fargate"},
		"left behind by the last upgrade": {up, "1.33", workload.Deployment, "1.32", "catch_up fargate"},
		"not finished until it has moved": {up, "1.34", workload.Deployment, "1.33", "fargate"},
		"done":                            {up, "1.34", workload.Deployment, "1.34", "force"},
		"a bare pod is named":             {up, "1.33", workload.BarePod, "1.33", "fargate wait:fargate"},
		"one past the skew goes first":    {up, "1.33", workload.BarePod, "1.30", "fargate wait:catch_up"},
		"a Job has time":                  {up, "1.33", workload.Job, "1.33", "fargate"},
		"and is then waited for":          {up, "1.34", workload.Job, "1.33", "wait:fargate"},
		"an old pod can go back":          {up.Back(), "1.34", workload.Deployment, "1.33", "fargate"},
		"a new one takes force":           {up.Back(), "1.34", workload.Deployment, "1.34", "fargate force"},
		"and is restarted afterwards":     {up.Back(), "1.33", workload.Deployment, "1.34", "fargate"},
		"a rollback leaves what lags":     {up.Back(), "1.33", workload.Deployment, "1.32", ""},
	} {
		t.Run(name, func(t *testing.T) {
			u := &kind.Upgrade{Assessment: &kind.Assessment{Input: buildtest.Input(t), Kind: Kind{}}, Hop: c.hop}
			u.Cluster.Version = &c.live
			planUpgrade(u, onFargate(c.kind, c.pod))
			got := lo.Map(u.Requests, func(r plan.StagedRequest, _ int) string { return string(r.Stage) })
			got = append(got, lo.Map(u.Waits, func(w plan.StageWait, _ int) string { return fmt.Sprint("wait:", w.Stage) })...)
			got = append(got, lo.Map(u.RollbackNeeds, func(string, int) string { return "force" })...)
			if strings.Join(got, " ") != c.outline {
				t.Errorf("got %q, want %q", got, c.outline)
			}
		})
	}
}

func TestAFinishedPodKeepsItsKubelet(t *testing.T) {
	up, pod := plan.Hop{From: "1.33", To: "1.34"}, wt.Parse(corev1.Pod{}, "metadata: {namespace: shop, name: report}, spec: {nodeName: fargate-1}")
	for _, c := range []struct {
		hop           plan.Hop
		live, kubelet string
		want          plan.Stage
	}{
		{up, "1.33", "1.33", plan.StageFargate}, {up, "1.33", "1.30", plan.StageCatchUp}, {up, "1.34", "1.33", plan.StageFargate}, {up, "1.34", "1.34", ""},
		{up.Back(), "1.33", "1.34", plan.StageFargate}, {up.Back(), "1.33", "1.32", ""},
	} {
		u := &kind.Upgrade{Assessment: &kind.Assessment{Input: buildtest.Input(t), Kind: Kind{}}, Hop: c.hop}
		u.Cluster.Version = &c.live
		awaitFinished(u, wt.Snapshot(onFargate(workload.Job, c.kubelet).Nodes[0]), []*corev1.Pod{pod})
		if got := lo.FirstOrEmpty(u.Waits).Stage; got != c.want {
			t.Errorf("%v: it waits in %q", c, got)
		}
	}
}

func TestAPreviewNamesTheGapOfAPodThatMayYetBeMadeAnew(t *testing.T) {
	in := buildtest.Input(t)
	in.Cluster.Version = new("1.34")
	desired, err := build(in.Previewing("fargate-pods", kind.Ahead{KubernetesVersion: "1.33"}), spec{Version: "1.33"}, onFargate(workload.StatefulSet, "1.33"))
	if err != nil || desired.Pins["disrupts"] != "StatefulSet/shop/app" {
		t.Errorf("got %v, %v", desired, err)
	}
	if desired, _ := build(in, spec{Version: "1.33"}, nil); !desired.Incomplete {
		t.Error("it restarts pods that would get another version")
	}
}
