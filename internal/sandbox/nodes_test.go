package sandbox_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

func (c testCluster) nodes(t *testing.T, group string) []corev1.Node {
	return must(c.admin.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{LabelSelector: "eks.amazonaws.com/nodegroup=" + group})).Items
}

func (c testCluster) placePod(t *testing.T, name, node string) {
	must(c.admin.CoreV1().Pods("default").Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: values{"app": name}},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "main", Image: "app"}}},
	}, create))
}

// placeGuardedPod gives the pod a budget that allows no eviction.
func (c testCluster) placeGuardedPod(t *testing.T, name, node string) {
	must(c.admin.PolicyV1().PodDisruptionBudgets("default").Create(t.Context(), &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: values{"app": name}}},
	}, create))
	c.placePod(t, name, node)
	c.awaitPod(t, name, "Ready")
}

func (c testCluster) podIsGone(t *testing.T, name string) bool {
	return apierrors.IsNotFound(errOf(c.admin.CoreV1().Pods("default").Get(t.Context(), name, get)))
}

func (c testCluster) testNodesFollowTheirGroup(t *testing.T) {
	role := c.NodeRole(t, "arm-nodes")
	isMapped := func() bool {
		return strings.Contains(must(c.admin.CoreV1().ConfigMaps("kube-system").Get(t.Context(), "aws-auth", get)).Data["mapRoles"], role)
	}
	c.NodeGroup(t, c.cluster, "arm", sized(0, 1, 3), c.fromTemplate(t, templateData{InstanceType: "c7g.xlarge"}), func(in *groupInput) {
		in.NodeRole, in.AmiType, in.Labels = &role, types.AMITypesBottlerocketArm64, values{"old": "1"}
	})
	node, instance := c.nodes(t, "arm")[0], c.instances(t, "arm")[0]
	has := node.Status.Capacity
	wantEqual(t, "node", fmt.Sprintln(node.Labels[corev1.LabelArchStable], has.Cpu(), has.Memory(), has.Pods(), node.Labels["eks.amazonaws.com/sourceLaunchTemplateVersion"]), "arm64 4 8Gi 58 1\n")
	wantEqual(t, "provider id", node.Spec.ProviderID, "aws:///us-west-2a/"+*instance.InstanceId)
	wantEqual(t, "image", node.Labels["eks.amazonaws.com/nodegroup-image"], *instance.ImageId)

	wantEqual(t, "the update's error", c.updateConfig(t, "arm", configInput{
		ScalingConfig: &types.NodegroupScalingConfig{DesiredSize: new(int32(3))},
		Labels:        &types.UpdateLabelsPayload{AddOrUpdateLabels: values{"new": "2"}, RemoveLabels: []string{"old"}},
		Taints:        &types.UpdateTaintsPayload{AddOrUpdateTaints: []types.Taint{{Key: new("arm"), Effect: types.TaintEffectNoSchedule}}},
	}), nil)
	for _, node := range c.nodes(t, "arm") {
		wantEqual(t, "labels and taints", []any{node.Labels["old"], node.Labels["new"], len(node.Spec.Taints)}, []any{"", "2", 1})
	}
	wantEqual(t, "grown", len(c.nodes(t, "arm")), 3)
	must(autoscaling.NewFromConfig(c.Config).SetDesiredCapacity(t.Context(), &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: c.group(t, "arm").Resources.AutoScalingGroups[0].Name, DesiredCapacity: new(int32(1)),
	}))
	wantEqual(t, "shrunk", len(c.nodes(t, "arm")), 1)

	c.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupFailure, NodeGroup: "broken"})
	c.NodeGroup(t, c.cluster, "broken", func(in *groupInput) { in.NodeRole = &role })
	wantEqual(t, "nodes of a failed group", len(c.nodes(t, "broken")), 0)
	c.deleteGroup(t, "broken")
	wantEqual(t, "mapped while a group has the role", isMapped(), true)

	c.placeGuardedPod(t, "doomed", node.Name)
	c.deleteGroup(t, "arm")
	eventually(t, "the pod to go with its node", func() bool { return c.podIsGone(t, "doomed") })
	wantEqual(t, "mapped after the last", isMapped(), false)
}

func (c testCluster) testRollingUpdate(t *testing.T) {
	c.NodeGroup(t, c.cluster, "rolled", func(in *groupInput) { in.ReleaseVersion = new("1.34.0-20250915") })
	defer c.deleteGroup(t, "rolled")
	states := func() (states []string) {
		for _, node := range c.nodes(t, "rolled") {
			states = append(states, fmt.Sprint(node.Status.NodeInfo.KubeletVersion[:5], " ", node.Spec.Unschedulable))
		}
		slices.Sort(states)
		return states
	}
	c.placePod(t, "free", c.nodes(t, "rolled")[0].Name)
	wantEqual(t, "a newer release", c.roll(t, "rolled", versionInput{}), "Successful")
	wantEqual(t, "evicted", c.podIsGone(t, "free"), true)

	c.UpgradeCluster(t, c.cluster, "1.35")
	wantEqual(t, "the server's version", must(c.admin.Discovery().ServerVersion()).Minor, "35")
	c.placeGuardedPod(t, "guarded", c.nodes(t, "rolled")[0].Name)
	c.Fault(t, sandbox.Fault{Effect: sandbox.ShortDrain, NodeGroup: "rolled", Delay: 5 * time.Second})
	wantEqual(t, "against a budget", c.roll(t, "rolled", versionInput{}), "Failed PodEvictionFailure")
	wantEqual(t, "after the failure", []any{states(), *c.group(t, "rolled").Version, c.podIsGone(t, "guarded")}, []any{[]string{"v1.34 false", "v1.34 false"}, "1.34", false})

	must(c.updateVersion(t, "rolled", versionInput{Force: true}))
	wantEqual(t, "during the roll", states(), []string{"v1.34 true", "v1.34 true", "v1.35 false", "v1.35 false"})
	eventually(t, "the forced update", func() bool {
		return c.group(t, "rolled").Status == types.NodegroupStatusActive && c.podIsGone(t, "guarded")
	})
	wantEqual(t, "after it", states(), []string{"v1.35 false", "v1.35 false"})
}

func (c testCluster) testPodFaultsByGroup(t *testing.T) {
	c.NodeGroup(t, c.cluster, "small")
	defer c.deleteGroup(t, "small")
	c.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, NodeGroup: "sm", Reason: "OOMKilled"})
	c.placePod(t, "hungry", c.nodes(t, "small")[0].Name)
	status := c.awaitPod(t, "hungry", "CrashLoopBackOff").Status.ContainerStatuses[0]
	wantEqual(t, "last termination", []any{status.LastTerminationState.Terminated.Reason, status.RestartCount > 0}, []any{"OOMKilled", true})

	const delay = 300 * time.Millisecond
	c.Fault(t, sandbox.Fault{Effect: sandbox.PodDelay, Pod: "slow", Delay: delay})
	start := time.Now()
	c.placePod(t, "slow", c.nodes(t, "system")[0].Name)
	c.awaitPod(t, "slow", "Ready")
	wantEqual(t, "waited", time.Since(start) >= delay, true)
}

func (c testCluster) testLargeGroup(t *testing.T) {
	c.NodeGroup(t, c.cluster, "large", sized(0, 200, 200))
	wantEqual(t, "nodes and instances", []int{len(c.nodes(t, "large")), len(c.instances(t, "large"))}, []int{200, 200})
}
