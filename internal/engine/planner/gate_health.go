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
	for _, node := range v.workloads.Nodes {
		if !kube.IsNodeReady(node) && !isLeaving(node) && !v.isNew(node.CreationTimestamp.Time, since, nodeStartTime) {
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

func (v vitals) readyPods() map[string]int {
	ready := map[string]int{}
	for _, w := range v.workloads.Workloads {
		if count := min(w.Ready(), w.Size()); w.Serves() && count > 0 {
			ready[w.String()] = count
		}
	}
	return ready
}

// shortOfPods describes the workloads with fewer ready pods than they had and still want. So one that is new, or is growing, is not short.
func (v vitals) shortOfPods(since Baseline) (short []string) {
	working := workload.NodeSet(lo.Filter(v.workloads.Nodes, func(node *corev1.Node, _ int) bool { return kube.IsNodeReady(node) && !isLeaving(node) }))
	for _, w := range v.workloads.Workloads {
		pods, size := w.Active(), w.Size()
		if w.Kind == workload.DaemonSet { // Its pods come and go with the nodes, which are judged themselves.
			pods = w.ActiveOn(working)
			size = len(pods)
		}
		ready, unready := lo.FilterReject(pods, func(pod *workload.Pod, _ int) bool { return pod.Ready })
		starting, stuck := lo.FilterReject(unready, func(pod *workload.Pod, _ int) bool {
			return len(ready) > 0 && pod.LastExit == nil && v.isNew(pod.Created, since.At, podStartTime)
		})
		if wanted := min(since.Ready[w.String()], size); len(ready)+len(starting) < wanted {
			text := fmt.Sprintf("%s has %d of %d pods ready", w, len(ready), wanted)
			if pod, found := lo.Find(stuck, func(pod *workload.Pod) bool { return pod.Trouble != "" }); found {
				text += fmt.Sprintf(": the pod %s %s", pod.Name, pod.Trouble)
			}
			short = append(short, english.Sentence(text))
		}
	}
	return short
}
