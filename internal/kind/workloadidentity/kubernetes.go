package workloadidentity

import (
	"strconv"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// kubeFacts is what the cluster has of the service account.
type kubeFacts struct {
	// account is nil where it is missing.
	account          *corev1.ServiceAccount
	namespaceMissing bool
	pods             []*corev1.Pod
	workloads        []*kuberesource.RollingWorkload
}

// annotatedRole is the role that the service account has by IRSA, if any is known.
func (k *kubeFacts) annotatedRole() string {
	if k == nil || k.account == nil {
		return ""
	}
	return k.account.Annotations[kit.RoleAnnotation]
}

// workloadOf is nil for a bare pod, a Job's, or one of any other controller.
func (k *kubeFacts) workloadOf(pod *corev1.Pod) *kuberesource.RollingWorkload {
	found, _ := lo.Find(k.workloads, func(workload *kuberesource.RollingWorkload) bool { return workload.Runs(pod) })
	return found
}

// podNames lists the matching pods for a message. It is empty where there are none.
func (k *kubeFacts) podNames(matches func(*corev1.Pod) bool) string {
	var names []string
	for _, pod := range k.pods {
		if matches(pod) {
			names = append(names, pod.Name)
		}
	}
	return english.Some(names)
}

// windowsWorkloads names those that run on Windows, and tells whether there are no others.
func (k *kubeFacts) windowsWorkloads() (names []string, all bool) {
	if k == nil {
		return nil, false
	}
	workloads := credcheck.Workloads(k.workloads, k.pods)
	for _, workload := range workloads {
		if workload.OnWindows() {
			names = append(names, workload.Name)
		}
	}
	return names, len(names) == len(workloads)
}

// kubeAccess is how much a request needs the cluster's Kubernetes API.
type kubeAccess int

const (
	// kubeUnused is for a request that leaves nothing to find out there, or that forbids it.
	kubeUnused kubeAccess = iota
	// kubeOptional is for one that only makes a better plan with it.
	kubeOptional
	// kubeRequired is for one that has work to do there.
	kubeRequired
)

// chooseKubeAccess needs only the facts from AWS.
func chooseKubeAccess(id identity) kubeAccess {
	switch {
	case !id.spec.Manage:
		return kubeUnused
	case id.mode == irsa || id.spec.Restart || isLeaving(id, irsa):
		return kubeRequired
	case id.spec.isAWSOnly():
		return kubeUnused
	}
	return kubeOptional
}

// checkKubeAccess says what the plan cannot know without the cluster.
func checkKubeAccess(id identity) []plan.Finding {
	subject := id.spec.subject()
	switch {
	case id.facts.kubeFailure != nil:
		return skippedAsUnreachable(id, "which pods have to be restarted, or whether they have another role by IRSA, which this one would replace")
	case id.facts.kube == nil:
		return []plan.Finding{
			plan.Info("pods_unchecked", subject,
				"Fitout does not look into the cluster for this request, so it knows nothing of the pods of %s, or of a role that they have by IRSA.", subject).
				WithRemedy("Restart those that are running once the request has succeeded: a pod gets its role only as it is made."),
		}
	}
	return nil
}

func skippedAsUnreachable(id identity, about string) []plan.Finding {
	failure := id.facts.kubeFailure
	return []plan.Finding{
		plan.Skipped(id.spec.subject(), about, failure.Message).WithRemedy("%s With manage_kubernetes false, Fitout does not try.", failure.Remedy),
	}
}

// unreachablePin tells a run that its plan did without the cluster.
const unreachablePin = "kubernetes unreachable"

func pinReachability(b *kit.Builder, facts facts) {
	if facts.kubeOptional {
		b.Pin(unreachablePin, strconv.FormatBool(facts.kubeFailure != nil))
	}
}
