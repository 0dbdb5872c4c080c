package workloadidentity

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// restartsPin lists the workloads that the plan restarts, so that its run keeps those steps once their pods have the role.
const restartsPin = "restarts"

// wantRestarts restarts the workloads whose pods lack the role, once the trial has shown that a new pod gets it.
func wantRestarts(b *kit.Builder, id identity, trial plan.Key) {
	approved := strings.Fields(id.in.Pins[restartsPin])
	var planned []string
	for _, workload := range id.facts.kube.workloads {
		ref := workload.Ref()
		restart := kuberesource.CredentialsRestart{Credentials: id.credentials(id.mode), Workload: ref}
		needed := lacksRole(id, workload) || slices.Contains(approved, restart.Key().Name())
		if !needed || !mayRestart(id, workload) {
			continue
		}
		b.Want(purposeRestart, plan.OneShot, restart, trial)
		planned = append(planned, restart.Key().Name())
		if why := workload.WhyGap(); why != "" && lacksRole(id, workload) {
			b.Report(plan.Warning("restart_gap", ref.String(), "%s has no pod for a while as it restarts, since %s.", ref, why).
				WithRemedy("Approve this when a gap is acceptable, or leave restart_workloads off and restart it yourself."))
		}
	}
	if len(planned) > 0 {
		b.Pin(restartsPin, strings.Join(planned, " "))
	}
}

// lacksRole tells whether any pod of a workload is without the wanted credentials.
func lacksRole(id identity, workload *kuberesource.RollingWorkload) bool {
	return slices.ContainsFunc(id.facts.kube.pods, func(pod *corev1.Pod) bool { return workload.Runs(pod) && id.credentials(id.mode).LackedBy(pod) })
}

// whyNoRestart says why a restart by Fitout would not bring a workload the role, if it would not.
func whyNoRestart(id identity, workload *kuberesource.RollingWorkload) string {
	if id.mode == podIdentity && (credcheck.Workload{Pod: workload.Spec.Template}).OnWindows() {
		return "Pod Identity does not work on Windows"
	}
	return cmp.Or(id.credentials(id.mode).WhyNoneInjected(workload.Spec.Template), workload.WhyNoRoll())
}

func mayRestart(id identity, workload *kuberesource.RollingWorkload) bool {
	return id.spec.Restart && workload != nil && manifest.GitOpsManager(workload) == "" && whyNoRestart(id, workload) == ""
}

// willBeReplaced tells whether a pod will be gone by the end of the run.
func willBeReplaced(id identity, pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || id.credentials(id.mode).LackedBy(pod) && mayRestart(id, id.facts.kube.workloadOf(pod))
}

// checkRunningPods names the pods that the run leaves without the role.
func checkRunningPods(id identity) (findings []plan.Finding) {
	found, credentials, subject := id.facts.kube, id.credentials(id.mode), id.spec.subject()
	if !id.spec.Restart {
		pods := found.podNames(credentials.LackedBy)
		if pods == "" {
			return nil
		}
		return []plan.Finding{
			plan.Warning("restart_needed", subject,
				"Until they are restarted, these pods go on using their node's credentials, or a role that they had before: %s.", pods).
				WithRemedy("Set restart_workloads, or restart them once the request has succeeded."),
		}
	}

	for _, workload := range found.workloads {
		if lacksRole(id, workload) {
			findings = append(findings, checkRestartable(id, workload)...)
		}
	}
	var withoutWorkload []string
	for _, pod := range found.pods {
		if credentials.LackedBy(pod) && found.workloadOf(pod) == nil {
			withoutWorkload = append(withoutWorkload, describePod(pod))
		}
	}
	if len(withoutWorkload) > 0 {
		findings = append(findings,
			plan.Warning("not_restarted", subject, "Fitout cannot restart these pods, so they stay without the role: %s.", english.Some(withoutWorkload)).
				WithRemedy("Let them finish, or make them again once the request has succeeded."))
	}
	return findings
}

func checkRestartable(id identity, workload *kuberesource.RollingWorkload) []plan.Finding {
	name := workload.Ref().String()
	if why := whyNoRestart(id, workload); why != "" {
		return []plan.Finding{
			plan.Warning("not_restarted", name, "Fitout cannot restart %s, since %s. Its pods stay without the role.", name, why).
				WithRemedy("Change the workload so that this no longer holds, and replan. Or replace its pods yourself once the request has succeeded."),
		}
	}
	if manager := manifest.GitOpsManager(workload); manager != "" {
		// It is no blocker, since a restart is of no use before the role is there.
		return []plan.Finding{
			plan.Warning("gitops_managed", name, "%s manages %s, so Fitout does not restart it. Its pods stay without the role.", manager, name).
				WithRemedy("Once the request has succeeded, in Git, set the annotation %s under spec.template.metadata to the time of day.",
					kuberesource.RestartAnnotation),
		}
	}
	return nil
}

func describePod(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOf(pod); owner != nil {
		return pod.Name + " (of the " + owner.Kind + " " + owner.Name + ")"
	}
	return pod.Name + " (a bare pod)"
}
