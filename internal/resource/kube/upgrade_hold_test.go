package kube

import (
	"strings"
	"testing"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestAPoolWhoseBudgetWasWrittenOverIsStoppedBeforeItsPinEnds(t *testing.T) {
	state := lo.Must(karpenter.StateOf(
		wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: p, uid: p}, spec: {template: {spec: {nodeClassRef: {name: c}}}}`),
		wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, spec: {amiSelectorTerms: [{id: a}]},
			metadata: {name: c, uid: c, annotations: {fitout/upgrade-hold:
			'{"version": "1.33", "put": {"amiSelectorTerms": [{"id": "a"}]}, "saved": {"amiSelectorTerms": [{"alias": "al2023@latest"}]}}'}}`)))
	var seen plan.Observation
	lo.Must0(UpgradeHold{Step: Unpin, Version: "1.34"}.lift(state, nil, true, &seen))
	got := lo.Map(seen.Writes, func(write plan.Write, _ int) string { return strings.Split(write.Target, ",")[0] })
	if want := "NodePool p held; EC2NodeClass c with its own settings"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
