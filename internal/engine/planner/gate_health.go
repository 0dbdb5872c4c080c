package planner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// How long something new may take to become ready. On a busy cluster there is always some of it.
const (
	nodeStartTime = 5 * time.Minute
	podStartTime  = time.Minute
)

// crashLoopTime is how long a container has to run before the kubelet forgets its restarts.
const crashLoopTime = 10 * time.Minute

// leavingTaints are those of nodes that an autoscaler is taking away.
var leavingTaints = []string{"karpenter.sh/disrupted", "ToBeDeletedByClusterAutoscaler"}

// illnesses describes all but the workloads that is unhealthy, by a name that is stored in baselines.
func (v vitals) illnesses(since time.Time) map[string]string {
	ill := map[string]string{}
	for _, issue := range eks.ClusterIssues(v.cluster) {
		ill["issue/"+string(issue.Code)] = eks.DescribeClusterIssue(issue)
	}
	for _, addon := range v.addons {
		if problem, _ := eks.AddonProblem(addon); problem != "" {
			ill["addon/"+aws.ToString(addon.AddonName)] = "The add-on " + english.Sentence(problem)
		}
	}
	for _, node := range v.nodes {
		// A Fargate node may outlast its pod, which is judged with its workload.
		if !kube.IsNodeReady(node) && !kube.IsFargate(node) && !isLeaving(node) && !v.isNew(node.CreationTimestamp.Time, since, nodeStartTime) {
			ill["node/"+node.Name] = fmt.Sprintf("The node %s is not ready.", node.Name)
		}
	}
	for _, service := range v.apiServices {
		if available := meta.FindStatusCondition(service.Status.Conditions, "Available"); available != nil && available.Status != metav1.ConditionTrue {
			ill["apiservice/"+service.Name] = fmt.Sprintf("The API service %s is unavailable (%s).", service.Name, cmp.Or(available.Reason, "no reason given"))
		}
	}
	return ill
}

func isLeaving(node *corev1.Node) bool {
	return node.DeletionTimestamp != nil || node.Spec.Unschedulable ||
		slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return slices.Contains(leavingTaints, taint.Key) })
}

// isNew tells what was made since the baseline, and has not had its time yet.
func (v vitals) isNew(created, since time.Time, startTime time.Duration) bool {
	return created.After(since) && v.at.Sub(created) < startTime
}

// readyPods leaves out a pod that may be between two crashes, so that its next is not laid at the upgrade's door.
func (v vitals) readyPods() map[string]int {
	ready := map[string]int{}
	for _, w := range v.workloads {
		steady := w.Where(func(pod *workload.Pod) bool {
			return pod.Ready && (pod.LastExit == nil || v.at.Sub(pod.LastExit.FinishedAt.Time) >= crashLoopTime)
		})
		if count := min(len(steady), w.Size()); w.Serves() && count > 0 {
			ready[w.String()] = count
		}
	}
	return ready
}

// shortOfPods describes the workloads with fewer ready pods than they had and still want. So one that is new, or is growing, is not short.
// Replacing has those that lack only pods which were made within GatePatience, and have not crashed.
func (v vitals) shortOfPods(since Baseline) (short, replacing []string) {
	working := workload.NodeSet(lo.Filter(v.nodes, func(node *corev1.Node, _ int) bool { return kube.IsNodeReady(node) && !isLeaving(node) }))
	for _, w := range v.workloads {
		pods, size := w.Active(), w.Size()
		if w.Kind == workload.DaemonSet { // Its pods come and go with the nodes, which are judged themselves.
			pods = w.ActiveOn(working)
			size = len(pods)
		}
		ready, unready := lo.FilterReject(pods, func(pod *workload.Pod, _ int) bool { return pod.Ready })
		startedWithin := func(age time.Duration) int {
			return lo.CountBy(unready, func(pod *workload.Pod) bool { return pod.LastExit == nil && v.isNew(pod.Created, since.At, age) })
		}
		wanted := min(since.Ready[w.String()], size)
		lacking := wanted - len(ready)
		if lacking <= 0 || len(ready) > 0 && lacking <= startedWithin(podStartTime) {
			continue
		}
		text := fmt.Sprintf("%s has %d of %d pods ready", w, len(ready), wanted)
		if pod, found := lo.Find(unready, func(pod *workload.Pod) bool { return pod.Trouble != "" }); found {
			text += fmt.Sprintf(": the pod %s %s", pod.Name, pod.Trouble)
		}
		if lacking <= startedWithin(GatePatience) {
			replacing = append(replacing, english.Sentence(text))
		} else {
			short = append(short, english.Sentence(text))
		}
	}
	return short, replacing
}
