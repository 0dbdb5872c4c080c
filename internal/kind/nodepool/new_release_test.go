package nodepool_test

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/nodepool"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestAReleaseThatEKSMayNotTakeYetIsPassedOver(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console)
	env.Account.Fault(t, sandbox.Fault{Effect: sandbox.ReleaseLag})
	e := kindtest.NewKind(t, env, nodepool.Kind{})

	asked := e.Plan(`{node_group: workers, release_version: latest}`)
	kindtest.WantCodes(t, asked, plan.SeverityWarning, "release_just_published")
	kt.WantText(t, kindtest.Describe(asked.Steps...), "1.34.0-20251120")

	unasked := e.Apply(`{node_group: workers, probe: false}`)
	kindtest.WantFinding(t, unasked, "release_just_published", "the one before")
	kt.WantText(t, kindtest.Describe(unasked.Steps...), "1.34.0-20250915")
}
