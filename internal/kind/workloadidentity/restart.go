package workloadidentity

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// restartsPin lists the workloads that the plan restarts, so that its run sees them through once their pods have the role.
const restartsPin = "restarts"

// lacksRole tells whether any pod of a workload is without the wanted credentials.
func (d *design) lacksRole(workload *kuberesource.Roller) bool {
	return slices.ContainsFunc(d.inside.pods, func(pod *corev1.Pod) bool { return workload.Runs(pod) && d.credentials(d.mode).LackedBy(pod) })
}

// whyNoRestart says why a restart by Fitout would not bring a workload the role, if it would not.
func (d *design) whyNoRestart(workload *kuberesource.Roller) string {
	if d.mode == podIdentity && (credcheck.Workload{Pod: workload.Spec.Template}).OnWindows() {
		return "Pod Identity does not work on Windows"
	}
	return cmp.Or(d.credentials(d.mode).WhyNoneInjected(workload.Spec.Template), workload.WhyNoRoll())
}

func (d *design) mayRestart(workload *kuberesource.Roller) bool {
	return d.spec.Restart && workload != nil && manifest.GitOpsManager(workload) == "" && d.whyNoRestart(workload) == ""
}

// isReplaced tells whether a pod will be gone by the end of the run.
func (d *design) isReplaced(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || d.credentials(d.mode).LackedBy(pod) && d.mayRestart(d.inside.workloadOf(pod))
}

func (d *design) addRestarts(trial plan.Key) {
	approved := strings.Fields(d.Pins[restartsPin])
	var planned []string
	for _, workload := range d.inside.workloads {
		restart := kuberesource.CredentialsRestart{Credentials: d.credentials(d.mode), Workload: workload.Ref()}
		if !d.mayRestart(workload) || !d.lacksRole(workload) && !slices.Contains(approved, restart.Key().Name()) {
			continue
		}
		planned = append(planned, d.Want(purposeRestart, plan.OneShot, restart, trial).Name())
		if why := workload.WhyGap(); why != "" && d.lacksRole(workload) {
			d.Report(plan.Warning("restart_gap", workload.Ref().String(), "%s has no pod for a while as it restarts, since %s.", workload.Ref(), why).
				WithRemedy("Approve this when a gap is acceptable, or leave restart_workloads off and restart it yourself."))
		}
	}
	if len(planned) > 0 {
		d.Pin(restartsPin, strings.Join(planned, " "))
	}
}

// checkPods names the pods that the run leaves without the role.
func (d *design) checkPods() {
	credentials := d.credentials(d.mode)
	if !d.spec.Restart {
		if pods := d.inside.podNames(credentials.LackedBy); pods != "" {
			d.Report(plan.Warning("restart_needed", d.spec.subject(), "Until they are restarted, these pods go on using their node's credentials, or a role that they had before: %s.", pods).
				WithRemedy("Set restart_workloads, or restart them once the request has succeeded."))
		}
		return
	}
	for _, workload := range d.inside.workloads {
		if d.lacksRole(workload) {
			d.checkRestartable(workload)
		}
	}
	var strays []string
	for _, pod := range d.inside.pods {
		if credentials.LackedBy(pod) && d.inside.workloadOf(pod) == nil {
			strays = append(strays, describeStray(pod))
		}
	}
	if len(strays) > 0 {
		d.Report(plan.Warning("not_restarted", d.spec.subject(), "Fitout cannot restart these pods, so they stay without the role: %s.", english.Some(strays)).
			WithRemedy("Let them finish, or make them again once the request has succeeded."))
	}
}

func (d *design) checkRestartable(workload *kuberesource.Roller) {
	name := workload.Ref().String()
	if why := d.whyNoRestart(workload); why != "" {
		d.Report(plan.Warning("not_restarted", name, "Fitout cannot restart %s, since %s. Its pods stay without the role.", name, why).
			WithRemedy("Fix that, or replace its pods yourself once the request has succeeded."))
	} else if manager := manifest.GitOpsManager(workload); manager != "" {
		// It is no blocker, since a restart is of no use before the role is there.
		d.Report(plan.Warning("gitops_managed", name, "%s manages %s, so Fitout does not restart it. Its pods stay without the role.", manager, name).
			WithRemedy("Once the request has succeeded, in Git, set the annotation %s under spec.template.metadata to the time of day.", kuberesource.RestartAnnotation))
	}
}

func describeStray(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOf(pod); owner != nil {
		return pod.Name + " (of the " + owner.Kind + " " + owner.Name + ")"
	}
	return pod.Name + " (a bare pod)"
}
