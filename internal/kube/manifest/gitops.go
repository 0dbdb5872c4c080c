package manifest

import (
	"fmt"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/plan"
)

var gitOpsFieldManagers = map[string]string{
	"argocd-controller":             "Argo CD",
	"argocd-application-controller": "Argo CD",
	"kustomize-controller":          "Flux",
	"helm-controller":               "Flux",
}

// GitOpsManager names the Argo CD application or Flux object that manages an object, or is empty.
// The label app.kubernetes.io/instance, by which Argo CD once tracked, tells nothing: most charts set it.
func GitOpsManager(object metav1.Object) string {
	// The id ends in the name of the object that it was made for. On another, a controller has only copied it.
	if id := object.GetAnnotations()["argocd.argoproj.io/tracking-id"]; strings.HasSuffix(id, "/"+object.GetName()) {
		application, _, _ := strings.Cut(id, ":")
		return fmt.Sprintf("Argo CD (application %s)", application)
	}
	labels := object.GetLabels()
	if application := labels["argocd.argoproj.io/instance"]; application != "" {
		return fmt.Sprintf("Argo CD (application %s)", application)
	}
	if name := labels["helm.toolkit.fluxcd.io/name"]; name != "" {
		return fmt.Sprintf("Flux (HelmRelease %s)", path.Join(labels["helm.toolkit.fluxcd.io/namespace"], name))
	}
	if name := labels["kustomize.toolkit.fluxcd.io/name"]; name != "" {
		return fmt.Sprintf("Flux (Kustomization %s)", path.Join(labels["kustomize.toolkit.fluxcd.io/namespace"], name))
	}
	for _, entry := range object.GetManagedFields() {
		if manager, found := gitOpsFieldManagers[entry.Manager]; found {
			return manager
		}
	}
	return ""
}

// GitOpsBlocker refuses a write that the manager would undo. The change completes "In Git,".
func GitOpsBlocker(key plan.Key, manager, what, change string) plan.Finding {
	return plan.Blocker("gitops_managed", string(key), "%s manages %s, so Fitout does not write it.", manager, what).
		WithRemedy("In Git, %s. Then replan.", change)
}

// DescribeChanges spells out a difference for someone who will make it by hand.
func DescribeChanges(have, want plan.Fields) string {
	var edits []string
	for _, change := range plan.Diff(have, want) {
		if change.After == nil {
			edits = append(edits, "remove "+change.Field)
		} else {
			edits = append(edits, fmt.Sprintf("set %s to %s", change.Field, *change.After))
		}
	}
	return strings.Join(edits, "; ")
}
