// Package credcheck finds what, inside a cluster, would keep the pods of a service account from the role that it is given.
// Read gathers facts, and Check judges them without I/O. A finding never repeats a variable's value, which may be a secret.
//
// The findings are warnings, since an image can bring its own SDK and settings, which Fitout cannot see.
package credcheck

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// Facts is what the checks need of a cluster.
type Facts struct {
	Credentials kuberesource.PodCredentials
	IPv6        bool
	// NoAgentPlanned says that the request relies on Auto Mode's agent, and installs none.
	NoAgentPlanned bool
	// Account is nil where it is missing, or has not been read.
	Account   *corev1.ServiceAccount
	Workloads []Workload

	// ConfigMaps has the data of those that the workloads' variables come from. One that is not here could not be read.
	ConfigMaps      map[string]map[string]string
	NetworkPolicies []*networkingv1.NetworkPolicy
	// Nodes has those that the workloads run on, and Agents the DaemonSets of the Pod Identity agent. Both are for that mode alone.
	Nodes  map[string]*corev1.Node
	Agents []*appsv1.DaemonSet
}

// Check judges the facts.
func (f Facts) Check() []plan.Finding {
	findings := f.checkAudience()
	for _, w := range f.Workloads {
		findings = slices.Concat(findings, f.checkInjection(w), f.checkVariables(w), f.checkEgress(w), f.checkAgent(w))
	}
	return findings
}

const (
	audienceAnnotation = "eks.amazonaws.com/audience"
	irsaAudience       = "sts.amazonaws.com"
)

func (f Facts) checkAudience() []plan.Finding {
	if !f.Credentials.ByIRSA || f.Account == nil {
		return nil
	}
	audience, set := f.Account.Annotations[audienceAnnotation]
	if !set || audience == irsaAudience {
		return nil
	}
	subject := f.Account.Namespace + "/" + f.Account.Name
	return []plan.Finding{
		plan.Warning("wrong_audience", subject,
			"The service account %s asks for tokens with the audience %q, and the role trusts only %s.", subject, audience, irsaAudience).
			WithRemedy("Take the annotation %s off it.", audienceAnnotation),
	}
}

// checkInjection finds the containers that EKS's webhook leaves out.
func (f Facts) checkInjection(w Workload) []plan.Finding {
	const code = "credentials_not_injected"
	if why := f.Credentials.WhyNoneInjected(w.Pod); why != "" {
		return []plan.Finding{
			plan.Warning(code, w.Name, "EKS does not give %s the role, since %s.", w.Name, why).WithRemedy("Take that out of its pod template."),
		}
	}
	var findings []plan.Finding
	for _, container := range w.containers() {
		why := f.Credentials.WhyNotInjected(w.Pod, container)
		if why == "" {
			continue
		}
		finding := plan.Warning(code, w.Name, "EKS does not give the role to %s, since %s.", w.describe(container), why).
			WithRemedy("If the container needs the role, take that out of the pod template.")
		if kuberesource.IsSkipped(w.Pod, container) {
			finding.Severity = plan.SeverityInfo // That is how a sidecar is kept from the role on purpose.
		}
		findings = append(findings, finding)
	}
	return findings
}

func (w Workload) describe(container corev1.Container) string {
	return fmt.Sprintf("the container %s of %s", container.Name, w.Name)
}
