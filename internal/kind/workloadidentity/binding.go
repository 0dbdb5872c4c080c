package workloadidentity

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

func (d *design) association() eks.PodIdentity {
	return eks.PodIdentity{AWS: d.AWS, Namespace: d.spec.Namespace, ServiceAccount: d.spec.ServiceAccount, RoleARN: d.role.ARN(), Tags: d.spec.Tags}
}

func (d *design) annotation() kuberesource.RoleAnnotation {
	return kuberesource.RoleAnnotation{Kube: d.Kube, Namespace: d.spec.Namespace, ServiceAccount: d.spec.ServiceAccount, RoleARN: d.role.ARN(), Force: d.InCluster.Force}
}

// bindingKey is that of what gives new pods the role in a mode.
func (d *design) bindingKey(by mode) plan.Key {
	if by == irsa {
		return d.annotation().Key()
	}
	return d.association().Key()
}

func (d *design) credentials(by mode) kuberesource.PodCredentials {
	return kuberesource.PodCredentials{
		Kube: d.Kube, Namespace: d.spec.Namespace, ServiceAccount: d.spec.ServiceAccount, RoleARN: d.role.ARN(), ByIRSA: by == irsa, Timeout: d.InCluster.Timeout(),
	}
}

// addBinding brings the role to new pods, then to running ones, and last takes away the mode that they had.
func (d *design) addBinding() {
	if d.mode == irsa {
		d.addAnnotation()
	} else {
		d.addAssociation()
	}
	if d.inside != nil {
		d.CheckPods(d.podFacts)
	}
	finishes := d.decideMove()
	if d.inside == nil || d.mode == irsa && d.Wants(d.bindingKey(podIdentity)) {
		return // While an association is there, no pod gets IRSA.
	}
	if d.inside.account != nil || d.mode == irsa {
		trial := d.Want(purposeTrial, plan.OneShot, kuberesource.CredentialsTrial{Credentials: d.credentials(d.mode)}, d.Wanted()...)
		if d.mode == irsa && finishes {
			d.DeleteBefore(d.bindingKey(podIdentity), trial)
		}
		d.addRestarts(trial)
	}
	d.checkPods()
	if finishes {
		d.finishMove()
	}
}

func (d *design) addAssociation() {
	// A pod that gets Pod Identity before the agent runs has no credentials at all.
	d.Want(kit.PurposeAssociation, plan.Exclusive, d.association(), d.role.Key(), d.WantAgent(d.compute, d.spec.Tags))
	switch other := d.inside.annotatedRole(); {
	case d.inside != nil && d.inside.account == nil:
		d.Report(plan.Info("service_account_missing", d.spec.subject(), "The service account %s does not exist yet. Its pods get the role once it does.", d.spec.subject()).
			WithRemedy("If you expected it to be there, check the names."))
	case other != "" && other != d.role.ARN():
		d.Report(plan.Warning("irsa_overridden", d.spec.subject(), "The service account has the role %s by IRSA. New pods get this one in its place.", other).
			WithRemedy("Check that this role allows all that they need, and that their AWS SDK is from December 2023 or later."))
	}
}

func (d *design) adoptsAnnotation() bool {
	return d.Adopts(d.annotation().Key(), kuberesource.RoleAnnotationOwner(d.inside.account)) && manifest.GitOpsManager(d.inside.account) == ""
}

func (d *design) addAnnotation() {
	switch {
	case d.inside == nil:
		account := &unstructured.Unstructured{}
		account.SetAPIVersion("v1")
		account.SetKind("ServiceAccount")
		account.SetNamespace(d.spec.Namespace)
		account.SetName(d.spec.ServiceAccount)
		account.SetAnnotations(map[string]string{kit.RoleAnnotation: d.role.ARN()})
		d.HandOverObject(account)
		return
	case d.inside.account == nil:
		d.Report(plan.Info("service_account_missing", d.spec.subject(), "The service account %s does not exist, so Fitout makes it. It outlives a removal.", d.spec.subject()).
			WithRemedy("Tell the application's chart to use it and not to create one, usually with serviceAccount.create=false."))
	case d.inside.annotatedRole() == d.role.ARN() && kuberesource.RoleAnnotationOwner(d.inside.account) != d.Owner && !d.adoptsAnnotation():
		return // A chart or Git has set it, and it stays theirs.
	}
	d.Want(purposeAnnotation, plan.Exclusive, d.annotation(), d.role.Key())
}
