package workloadidentity

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
)

// designRemoval wants nothing. The records' needs give the order: the binding, the role, its policies.
func designRemoval(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	d := &design{Builder: kit.Builder{Input: in}, spec: readSpec(in.RemovalSpec)}
	mayDial := d.spec.Manage
	if d.spec.ServiceAccount != "" {
		if d.checkSubject(); d.Blocked() {
			return d.Incomplete()
		}
	}
	if _, subject := d.recordedRole(); subject != "" && d.Cluster != nil {
		d.spec.Namespace, d.spec.ServiceAccount, _ = strings.Cut(subject, "/")
		last := readSpec(in.LastSpec)
		if err := d.checkUsers(ctx, mayDial && (last.Manage && !last.isAWSOnly() || d.Recorded(d.bindingKey(irsa)))); err != nil {
			return plan.DesiredState{}, err
		}
	}
	desired, err := d.DesiredState()
	desired.KeepRule = func(_ context.Context, record plan.Record) (string, error) {
		if !mayDial && resource.IsInKubernetes(record.Key) {
			return "manage_kubernetes is false", nil
		}
		return "", nil
	}
	return desired, err
}

// checkUsers only warns. A pod cannot let go of a role while its binding is there, and a removal is also how access is revoked.
func (d *design) checkUsers(ctx context.Context, dial bool) error {
	const about = "which pods still use the role"
	if !dial {
		d.Report(plan.Skipped(d.spec.subject(), about, kit.NotLookingInside).
			WithRemedy("Make sure that no pod of %s needs it, and that the service account has no annotation for it.", d.spec.subject()))
		return nil
	}
	if err := d.readRole(ctx); err != nil || !d.liveRole.Exists() {
		return err
	}
	d.role.AWS, d.role.Name, d.role.Path = d.AWS, aws.ToString(d.liveRole.RoleName), aws.ToString(d.liveRole.Path)
	if err := d.tryInside(ctx, about); err != nil || d.inside == nil {
		return err
	}
	if pods := d.inside.podNames(func(pod *corev1.Pod) bool {
		return d.credentials(irsa).HeldBy(pod) || d.Recorded(d.bindingKey(podIdentity)) && d.credentials(podIdentity).HeldBy(pod)
	}); pods != "" {
		d.Report(plan.Warning("role_in_use", d.spec.subject(), "These pods use the role, and lose their access to AWS with it: %s.", pods).
			WithRemedy("If they need it, stop them first, or move them to another service account. They fall back on their node's role only once restarted."))
	}
	if d.inside.annotatedRole() == d.role.ARN() && !d.holdsAnnotation() {
		d.Report(plan.Warning("role_in_use", d.spec.subject(), "Someone else's annotation on the service account names the role, so new pods would get one that is gone.").
			WithRemedy("Take %s off where it is set, in Git or in the chart's values.", kit.RoleAnnotation))
	}
	return nil
}
