package workloadidentity

import (
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// finishPin says whether the plan takes a mode away. Its run then keeps those steps, and never takes more than was approved.
func finishPin(old mode) string { return "leave " + string(old) }

// isLeaving tells whether the enablement still has a part of a mode, given that it wants the other.
func (d *design) isLeaving(old mode) bool {
	return kuberesource.TrustsPrincipalOf(d.liveRole, d.trust(old)) || d.Recorded(d.bindingKey(old)) || d.Pins[finishPin(old)] == "true"
}

func (d *design) movingRole() kuberesource.MovingRole {
	return kuberesource.MovingRole{Role: d.role, Old: d.trust(d.mode.other())}
}

// decideMove tells whether this request ends a move between modes. Where it cannot, the old mode goes on working.
func (d *design) decideMove() (finishes bool) {
	old := d.mode.other()
	if !d.isLeaving(old) {
		return false
	}
	why, remedy := d.whyOldModeStays()
	if d.Pin(finishPin(old), strconv.FormatBool(why == "")) == "true" && why == "" {
		return true
	}
	if why != "" {
		d.Report(plan.Warning("move_unfinished", d.spec.subject(), "The role can still be had by %s, since %s.", old.title(), why).WithRemedy("%s", remedy))
	}
	switch {
	case old == podIdentity && d.liveAssociation != nil:
		d.Want(kit.PurposeAssociation, plan.Exclusive, d.association(), d.role.Key())
	case old == irsa && d.holdsAnnotation():
		d.Want(purposeAnnotation, plan.Exclusive, d.annotation(), d.role.Key())
	}
	return false
}

func (d *design) holdsAnnotation() bool {
	return d.inside.annotatedRole() == d.role.ARN() && kuberesource.RoleAnnotationOwner(d.inside.account) == d.Owner && d.Recorded(d.bindingKey(irsa))
}

func (d *design) whyOldModeStays() (why, remedy string) {
	old := d.mode.other()
	restart := "Restart the pods"
	if old == podIdentity && d.liveAssociation != nil {
		restart = fmt.Sprintf("New pods get Pod Identity for as long as the association is there. Run `aws eks delete-pod-identity-association --region %s --cluster-name %s --association-id %s` "+
			"and restart the pods at once", d.AWS.Region, d.AWS.Cluster, aws.ToString(d.liveAssociation.AssociationId))
	}
	if d.inside == nil {
		return "Fitout cannot see whether pods rely on that",
			restart + ". Then repeat the request with manage_kubernetes on, or take the old statement out of the role's trust policy: Fitout does not put it back."
	}
	if pods := d.inside.podNames(func(pod *corev1.Pod) bool { return d.credentials(old).HeldBy(pod) && !d.isReplaced(pod) }); pods != "" {
		remedy = restart + ", then repeat the request."
		if !d.spec.Restart {
			remedy += " Or set restart_workloads, and Fitout does it all."
		}
		return "these pods rely on that: " + pods, remedy
	}
	if old == irsa && d.inside.annotatedRole() == d.role.ARN() {
		if manager := manifest.GitOpsManager(d.inside.account); manager != "" {
			return manager + " manages the service account, which names the role", "In Git, take the annotation " + kit.RoleAnnotation + " off. Then repeat the request."
		}
		if !d.holdsAnnotation() {
			return "someone else's annotation on the service account names the role", "Have its owner take " + kit.RoleAnnotation + " off. Then repeat the request."
		}
	}
	return "", ""
}

// finishMove comes after all else, the removal of the old binding included, so that no new pod can come to rely on the old trust.
func (d *design) finishMove() {
	old := d.mode.other()
	oldTrust := kuberesource.OldTrust{Role: d.movingRole(), Credentials: d.credentials(old)}
	d.DeleteBefore(d.bindingKey(old), d.Want(purposeOldTrust, plan.OneShot, oldTrust, d.Wanted()...))

	switch pods := d.inside.podNames(d.credentials(old).HeldBy); {
	case old == podIdentity && pods != "":
		d.Report(plan.Warning("association_goes_first", d.spec.subject(), "No pod gets IRSA while the association is there, so it is deleted just before the restart. "+
			"Until they are replaced, these pods work on the session that they have, and cannot renew it: %s.", pods).
			WithRemedy("Approve this while the workloads are healthy, and if a restart fails, fix it or go back to pod_identity at once."))
	case old == irsa && kuberesource.TrustsPrincipalOf(d.liveRole, d.trust(irsa)):
		d.Report(plan.Info("sdk_unchecked", d.spec.subject(), "Fitout cannot see which AWS SDK the pods have. One from before December 2023 may not know Pod Identity."))
	}
}
