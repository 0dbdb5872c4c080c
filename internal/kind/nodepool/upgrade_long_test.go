//go:build long

package nodepool_test

import (
	"encoding/base64"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/nodepool"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

// The pool own has a template of Fitout's, and the group theirs has someone else's.
func TestLongCustomImagesGoUpAndBack(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console, sandboxtest.OnVersion("1.33"))
	startWithDNS(t, env)
	imageFor := func(version string) string {
		name := "/aws/service/eks/optimized-ami/" + version + "/amazon-linux-2023/x86_64/standard/recommended/image_id"
		return *kt.Must(env.Target("test").SSM.GetParameter(t.Context(), &ssm.GetParameterInput{Name: &name}))(t).Parameter.Value
	}
	old, fresh := imageFor("1.33"), imageFor("1.34")
	template := kt.Must(env.Account.EC2.CreateLaunchTemplate(t.Context(), &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new("theirs"),
		LaunchTemplateData: &ec2types.RequestLaunchTemplateData{ImageId: &old, UserData: new(base64.StdEncoding.EncodeToString([]byte("join")))},
	}))(t).LaunchTemplate
	env.Account.NodeGroupBeside(t, env.Cluster, "theirs", func(in *ekssdk.CreateNodegroupInput) {
		in.LaunchTemplate = &ekstypes.LaunchTemplateSpecification{Id: template.LaunchTemplateId, Version: new("1")}
	})
	cluster := kindtest.NewCluster(t, env, nodepool.Kind{})
	cluster.Enablement("node-pool", "own").Apply(`{node_group: own, image_id: ` + old + `, user_data: join, probe: false}`)
	theirs := cluster.Enablement("node-pool", "theirs")
	theirs.Apply(`{node_group: theirs, keep_launch_template: true, soak: 0s}`)
	deploy(t, env, "Deployment", "single", 1, "")
	deploy(t, env, "Deployment", "web", 3, "")
	demandServing(t, env, "single", "web")

	cluster.Options.Adopt = true
	var blocked plan.Plan
	for _, advice := range cluster.Preflight(hop).Findings {
		blocked.Findings = append(blocked.Findings, advice.Finding)
	}
	kindtest.WantCodes(t, blocked, plan.SeverityBlocker, "custom_image", "custom_image")

	cluster.Options.Images = map[string]string{"own": fresh, "theirs": fresh}
	upgrade := cluster.Upgrade(hop)
	wantKubelets(t, env, "1.34")
	wantNoDrift(t, cluster, "own", "theirs")

	wantAbortApproved(t, upgrade, cluster.Upgrade(hop.Back()))
	wantKubelets(t, env, "1.33")
	wantNoDrift(t, cluster, "own", "theirs")
	if image := releaseOf(t, env, "own"); image != old {
		t.Errorf("it is back on %s, and had %s", image, old)
	}
}

// EKS gives the update up with one node replaced, and shows the group with its old version.
func TestLongTheNodesOfAFailedUpdateGoBack(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console, sandboxtest.OnVersion("1.33"))
	startWithDNS(t, env)
	cluster := kindtest.NewCluster(t, env, nodepool.Kind{})
	cluster.Options.Adopt = true
	cluster.Upgrade(hop, plan.StageControlPlane)

	last := env.Kubectl(t, "", "get nodes --sort-by=.metadata.creationTimestamp -o jsonpath={.items[1].metadata.name}")
	if *kt.Must(env.Account.EKS.DescribeCluster(t.Context(), &ekssdk.DescribeClusterInput{Name: env.Cluster.Name}))(t).Cluster.Version != "1.34" {
		t.Fatal("the control plane has not moved")
	}
	deploy(t, env, "Deployment", "stuck", 1, "nodeSelector: {kubernetes.io/hostname: "+last+"}")
	env.Kubectl(t, "", "create poddisruptionbudget stuck --selector app=stuck --min-available 1")
	short := env.Account.Fault(t, sandbox.Fault{Effect: sandbox.ShortDrain, Delay: 3 * time.Second})
	group := &ekssdk.DescribeNodegroupInput{ClusterName: env.Cluster.Name, NodegroupName: new(scene.SystemGroup)}
	kt.Must(env.Account.EKS.UpdateNodegroupVersion(t.Context(), &ekssdk.UpdateNodegroupVersionInput{
		ClusterName: group.ClusterName, NodegroupName: group.NodegroupName, Version: new("1.34"),
	}))(t)
	kt.Eventually(t, func() string {
		if live := kt.Must(env.Account.EKS.DescribeNodegroup(t.Context(), group))(t).Nodegroup; live.Status != ekstypes.NodegroupStatusActive {
			return "the group is " + string(live.Status)
		}
		return ""
	})
	short.Remove()
	env.Kubectl(t, "", "delete deployment/stuck poddisruptionbudget/stuck --cascade=foreground")
	kt.WantText(t, env.Kubectl(t, "", "get nodes"), "v1.33", "v1.34")

	cluster.Upgrade(hop.Back())
	wantKubelets(t, env, "1.33")
	wantNoDrift(t, cluster, scene.SystemGroup)
}

// The pool is caught up in place, and then replaced. Its successor goes back in place.
func TestLongAPoolThatAsksForNewGroupsGoesUpAndBack(t *testing.T) {
	t.Parallel()
	env := kt.NewEnv(t, sandboxtest.OnVersion("1.32"))
	cluster := kindtest.NewCluster(t, env, nodepool.Kind{})
	cluster.Enablement("node-pool", "workers").Apply(`{node_group: workers, strategy: replace, soak: 0s, probe: false}`)
	env.Account.UpgradeCluster(t, env.Cluster, "1.33")
	deploy(t, env, "Deployment", "single", 1, "")
	demandServing(t, env, "single")

	upgrade := cluster.Upgrade(hop)
	wantKubelets(t, env, "1.34")
	kt.WantText(t, env.Kubectl(t, "", "get nodes --show-labels"), "nodegroup=workers-")

	wantAbortApproved(t, upgrade, cluster.Upgrade(hop.Back()))
	wantKubelets(t, env, "1.33")
	wantNoDrift(t, cluster, "workers")
}
