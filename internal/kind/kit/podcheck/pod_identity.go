package podcheck

import (
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// podIdentityVariable is what EKS adds to a pod that has a Pod Identity association.
const podIdentityVariable = "AWS_CONTAINER_CREDENTIALS_FULL_URI"

// PodIdentityUsers names the workloads on the leaving nodes that get their credentials from the Pod Identity agent.
func (d Drain) PodIdentityUsers() (names []string) {
	for _, w := range d.running() {
		if settingsOf(w.Sample, nil).hasVariable(podIdentityVariable) {
			names = append(names, w.String())
		}
	}
	return names
}

// PodIdentityDenied is the finding for a new node role with which the agent cannot get their credentials.
func (d Drain) PodIdentityDenied(roleARN string) plan.Finding {
	return d.Waivers.Waivable(plan.Blocker("pod_identity_denied", roleARN,
		"With the new node role, Pod Identity would give no credentials to %s.", listSome(d.PodIdentityUsers())).
		WithRemedy(kit.AgentPermissionRemedy))
}
