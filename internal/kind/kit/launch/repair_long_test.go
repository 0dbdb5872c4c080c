//go:build long

package launch_test

import (
	"testing"

	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

// Only tags change, and Karpenter takes up to a minute to notice.
func TestLongARepairProbesTheNewNetwork(t *testing.T) {
	s := newShaped(t, scene.TerraformUntagged)
	s.Account.StartKubernetes(t, s.Cluster)
	karpenter := s.karpenter()
	karpenter.Apply(waiving(karpenter, "install: {}, probe: false, security_group_ids: "+list(s.clusterGroup())))
	s.Kubectl(t, "", `patch ec2nodeclass default --type merge --field-manager fitout --patch {"spec":{"securityGroupSelectorTerms":[{"tags":{"karpenter.sh/discovery":"orders"}}]}}`)
	s.Kubectl(t, "", "wait ec2nodeclass/default --for jsonpath={.status.securityGroups[0].id}="+s.clusterGroup())
	dropNetworkPins(karpenter, `{"install": {}}`)

	karpenter.Apply(`{install: {}}`)
	kt.WantText(t, karpenter.Result, "The probe passed", "resolved")
}
