package workloadidentity

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// removal is a request to remove the enablement. Its identity is the one on record, with no mode.
type removal struct {
	identity
	// given is the spec that the request came with, which may be empty.
	given spec
}

func newRemoval(in kind.Input, facts facts) removal {
	r := removal{identity: identity{in: in, facts: facts}, given: parseSpec(in.RemovalSpec)}
	_, subject := recordedRole(in)
	r.spec.Namespace, r.spec.ServiceAccount, _ = strings.Cut(subject, "/")
	r.role = iam.Role{AWS: in.AWS, Name: aws.ToString(facts.role.RoleName), Path: aws.ToString(facts.role.Path)}
	return r
}

// buildRemoval wants nothing, so all that is on record is deleted. The records' needs give the order: the binding, the role, its policies.
func buildRemoval(in kind.Input, facts facts) (plan.DesiredState, error) {
	b, r := &kit.Builder{Input: in}, newRemoval(in, facts)
	b.Report(r.checkSubject()...)
	if b.Blocked() {
		return b.Incomplete()
	}
	b.Report(r.checkUsers()...)
	pinReachability(b, facts)

	desired, err := b.DesiredState()
	desired.KeepRule = keepKubernetesObjects(!r.given.Manage)
	return desired, err
}

func (r removal) checkSubject() []plan.Finding {
	if r.given.ServiceAccount == "" {
		return nil
	}
	return checkSubject(r.in, r.given)
}

// mayHaveUsers is false where no role is on record, or the cluster has gone.
func (r removal) mayHaveUsers() bool { return r.spec.ServiceAccount != "" && r.in.Cluster != nil }

// readsKube is false for an enablement that never needed the cluster, so that its removal does not either.
func (r removal) readsKube() bool {
	last := parseSpec(r.in.LastSpec)
	return r.given.Manage && (last.Manage && !last.isAWSOnly() || r.in.Recorded(r.bindingKey(irsa)))
}

// checkUsers only warns. A pod cannot drop a role while its binding is there, and a removal is also how access is revoked.
func (r removal) checkUsers() (findings []plan.Finding) {
	const about = "which pods still use the role"
	subject := r.spec.subject()
	switch {
	case !r.mayHaveUsers():
		return nil
	case !r.readsKube():
		return []plan.Finding{
			plan.Skipped(subject, about, kit.KubernetesNotManaged).
				WithRemedy("Make sure that no pod of %s needs it, and that the service account has no annotation for it.", subject),
		}
	case !r.facts.role.Exists():
		return nil
	case r.facts.kubeFailure != nil:
		return skippedAsUnreachable(r.identity, about)
	}

	if pods := r.facts.kube.podNames(r.usesRole); pods != "" {
		findings = append(findings,
			plan.Warning("role_in_use", subject, "These pods use the role, and lose their access to AWS with it: %s.", pods).
				WithRemedy("If they need it, stop them first, or move them to another service account. "+
					"They fall back on their node's role only once restarted."))
	}
	if r.isAnnotated() && !r.ownsAnnotation() {
		findings = append(findings,
			plan.Warning("role_in_use", subject, "Someone else's annotation on the service account names the role, so new pods would get one that is gone.").
				WithRemedy("Take %s off where it is set, in Git or in the chart's values.", kit.RoleAnnotation))
	}
	return findings
}

// usesRole counts Pod Identity only with the association on record, since such a pod does not show which role it has.
func (r removal) usesRole(pod *corev1.Pod) bool {
	return r.credentials(irsa).HeldBy(pod) || r.in.Recorded(r.bindingKey(podIdentity)) && r.credentials(podIdentity).HeldBy(pod)
}
