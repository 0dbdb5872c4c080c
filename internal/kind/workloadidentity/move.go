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

// A move is a change of mode. The role trusts both modes until no pod relies on the old one, which may take several requests.

// finishPin says whether the plan takes a mode away. Its run then keeps those steps, and never takes more than was approved.
func finishPin(old mode) string { return "leave " + string(old) }

// isLeaving tells whether the enablement still has a part of a mode, given that it wants the other.
func isLeaving(id identity, old mode) bool {
	return id.roleTrusts(old) || id.in.Recorded(id.bindingKey(old)) || id.in.Pins[finishPin(old)] == "true"
}

func movingRole(id identity) kuberesource.MovingRole {
	return kuberesource.MovingRole{Role: id.role, Old: id.trust(id.mode.other())}
}

// decideMove tells whether this request finishes a move. Where it cannot, it keeps the old binding.
func decideMove(b *kit.Builder, id identity) (finishes bool) {
	old := id.mode.other()
	if !isLeaving(id, old) {
		return false
	}
	why, remedy := whyOldModeStays(id)
	approved := b.Pin(finishPin(old), strconv.FormatBool(why == "")) == "true"
	if approved && why == "" {
		return true
	}
	if why != "" {
		b.Report(plan.Warning("move_unfinished", id.spec.subject(), "The role can still be assumed by %s, since %s.", old.title(), why).
			WithRemedy("%s", remedy))
	}
	switch {
	case old == podIdentity && id.facts.association != nil:
		b.Want(kit.PurposeAssociation, plan.Exclusive, id.association(), id.role.Key())
	case old == irsa && id.ownsAnnotation():
		b.Want(purposeAnnotation, plan.Exclusive, id.annotation(), id.role.Key())
	}
	return false
}

// whyOldModeStays is empty where this request can finish the move.
func whyOldModeStays(id identity) (why, remedy string) {
	old, found := id.mode.other(), id.facts.kube
	restart := "Restart the pods"
	if live := id.facts.association; old == podIdentity && live != nil {
		restart = fmt.Sprintf("New pods get Pod Identity for as long as the association is there. "+
			"Run `aws eks delete-pod-identity-association --region %s --cluster-name %s --association-id %s` and restart the pods at once",
			id.in.AWS.Region, id.in.AWS.Cluster, aws.ToString(live.AssociationId))
	}
	if found == nil {
		return "Fitout cannot see whether pods rely on that", restart +
			". Then repeat the request with manage_kubernetes on, or take the old statement out of the role's trust policy: Fitout does not put it back."
	}
	if pods := found.podNames(func(pod *corev1.Pod) bool { return id.credentials(old).HeldBy(pod) && !willBeReplaced(id, pod) }); pods != "" {
		remedy = restart + ", then repeat the request."
		if !id.spec.Restart {
			remedy += " Or set restart_workloads, and Fitout does it all."
		}
		return "these pods rely on that: " + pods, remedy
	}
	if old == irsa && id.isAnnotated() {
		if manager := manifest.GitOpsManager(found.account); manager != "" {
			return manager + " manages the service account, which names the role",
				"In Git, take the annotation " + kit.RoleAnnotation + " off. Then repeat the request."
		}
		if !id.ownsAnnotation() {
			return "someone else's annotation on the service account names the role",
				"Have its owner take " + kit.RoleAnnotation + " off. Then repeat the request."
		}
	}
	return "", ""
}

// finishMove takes the old mode out of the trust policy. That comes after all else, the removal of the old binding included,
// so that no new pod can come to rely on it.
func finishMove(b *kit.Builder, id identity) {
	old, subject := id.mode.other(), id.spec.subject()
	oldTrust := b.Want(purposeOldTrust, plan.OneShot, kuberesource.OldTrust{Role: movingRole(id), Credentials: id.credentials(old)}, b.Wanted()...)
	b.DeleteBefore(id.bindingKey(old), oldTrust)

	switch pods := id.facts.kube.podNames(id.credentials(old).HeldBy); {
	case old == podIdentity && pods != "":
		b.Report(plan.Warning("association_goes_first", subject, "No pod gets IRSA while the association is there, so it is deleted just before the restart. "+
			"Until they are replaced, these pods work on the session that they have, and cannot renew it: %s.", pods).
			WithRemedy("Approve this while the workloads are healthy, and if a restart fails, fix it or go back to pod_identity at once."))
	case old == irsa && id.roleTrusts(irsa):
		b.Report(plan.Info("sdk_unchecked", subject, "Fitout cannot see which AWS SDK the pods have. One from before December 2023 may not know Pod Identity."))
	}
}
