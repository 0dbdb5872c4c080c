package adot

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// foundOperator is what the cluster has of an operator, whoever installed it.
type foundOperator struct {
	// definition is the collectors' CRD, or nil.
	definition  *unstructured.Unstructured
	deployments []unstructured.Unstructured
}

func (d *design) findOperator(ctx context.Context) (found foundOperator, err error) {
	if found.definition, err = d.Kube.Get(ctx, kube.Ref{Kind: manifest.CRD.WithVersion("v1"), Name: "opentelemetrycollectors.opentelemetry.io"}); err != nil {
		return found, err
	}
	found.deployments, err = d.Kube.List(ctx, deploymentKind, kube.Query{Labels: "app.kubernetes.io/name=" + operatorName})
	return found, err
}

func (f foundOperator) parts() []unstructured.Unstructured {
	if f.definition == nil {
		return f.deployments
	}
	return append(slices.Clone(f.deployments), *f.definition)
}

// gitOpsBlocker is for the add-on, whose objects EKS would write whoever else manages them.
func (f foundOperator) gitOpsBlocker(change string) []plan.Finding {
	for _, part := range f.parts() {
		if manager := manifest.GitOpsManager(&part); manager != "" {
			return []plan.Finding{manifest.GitOpsBlocker(addonKey, manager, kube.RefOf(&part).String(), change)}
		}
	}
	return nil
}

var addonKey = eks.OwnAddon{Name: addonName}.Key()

// isEKS tells whether an add-on made an object.
func isEKS(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "eks" })
}

// checkOtherOperator keeps the cluster to one operator, since each would own the same CRDs and webhooks.
func (d *design) checkOtherOperator(ctx context.Context) error {
	found, err := d.findOperator(ctx)
	if err != nil {
		return err
	}
	own := slices.IndexFunc(d.Records, func(record plan.Record) bool { return record.Purpose == purposeOperator })
	switch {
	case found.definition != nil && found.definition.GetDeletionTimestamp() != nil:
		d.Report(plan.Blocker("operator_missing", found.definition.GetName(), "The operator's CRD is being deleted, and waits for collectors that no operator will let go.").
			WithRemedy(freeCollectors, "NAMESPACE", "NAME"))
	case !d.spec.installsOperator():
		d.relyOnOperator(found, own >= 0)
	case own >= 0 && d.Records[own].Key != d.operatorKey():
		d.Report(plan.Blocker("operator_conflict", operatorName, "This enablement has installed the operator by the other route, or in another namespace.").
			WithRemedy("Remove the enablement, then ask again. Its collectors stop in between."))
	case d.spec.usesAddon():
		return d.checkWayForAddon(ctx, found)
	default:
		d.reportOtherOperator(found, func(part *unstructured.Unstructured) bool {
			isCharts := !isEKS(part) && (manifest.KindOf(part) == manifest.CRD || part.GetNamespace() == d.spec.namespace() && part.GetName() == operatorName)
			return manifest.OwnerOf(part) == d.Owner || isCharts && d.Adopts(d.operatorKey(), manifest.OwnerOf(part))
		})
	}
	return nil
}

const freeCollectors = `Get the operator running again, or free each collector: kubectl patch otelcol -n %s %s --type=merge -p '{"metadata":{"finalizers":null}}'`

func (d *design) operatorKey() plan.Key {
	if d.spec.usesAddon() {
		return addonKey
	}
	return d.operatorRelease().Key()
}

func (d *design) relyOnOperator(found foundOperator, isOwn bool) {
	switch {
	case isOwn:
		d.Report(plan.Blocker("operator_missing", operatorName, "The collectors need the operator that this enablement has installed.").WithRemedy("Keep it in the spec."))
	case found.definition == nil:
		d.Report(plan.Blocker("operator_missing", operatorName, "The collectors need an operator, and the cluster has none.").
			WithRemedy("Leave enable_amazon_eks_adot out, to have the add-on installed."))
	default:
		d.operator = d.Want("existing operator", plan.Permanent, kuberesource.Prerequisite{Name: operatorName, Ready: d.operatorRuns, Timeout: d.InCluster.Timeout()})
	}
}

// checkWayForAddon stands between EKS and objects that it would overwrite without a word.
func (d *design) checkWayForAddon(ctx context.Context, found foundOperator) error {
	if d.Report(found.gitOpsBlocker("stop managing it, or else turn enable_amazon_eks_adot off")...); d.Blocked() {
		return nil
	}
	// An add-on that is there says for itself whose it is.
	if addon, err := eks.ReadAddon(ctx, d.AWS, addonName); err != nil || addon != nil {
		return err
	}
	leftByThis := d.Recorded(addonKey) || d.LastPins[preservePin] != ""
	d.reportOtherOperator(found, func(part *unstructured.Unstructured) bool {
		return isEKS(part) && (leftByThis || len(found.deployments) == 0)
	})
	return nil
}

func (d *design) reportOtherOperator(found foundOperator, mayTake func(*unstructured.Unstructured) bool) {
	var others []string
	for _, part := range found.parts() {
		if !mayTake(&part) {
			others = append(others, kube.RefOf(&part).String())
		}
	}
	if len(others) > 0 {
		d.Report(plan.Blocker("operator_conflict", operatorName, "The cluster already has an operator that is not this enablement's: %s.", english.Some(others)).
			WithRemedy("Turn enable_amazon_eks_adot and enable_opentelemetry_operator off to add collectors to it, or have its owner remove it. "+
				"One that Helm has installed as %s can be taken over, with enable_opentelemetry_operator and `adopt: true`.", operatorName))
	}
}

func (d *design) operatorRuns(ctx context.Context) (waiting string, err error) {
	found, err := d.findOperator(ctx)
	if err != nil || len(found.deployments) == 0 {
		return "no Deployment of the operator is to be found", err
	}
	operator := &found.deployments[0]
	if replicas, _, _ := unstructured.NestedInt64(operator.Object, "spec", "replicas"); replicas == 0 {
		return kube.RefOf(operator).String() + " is scaled to zero", nil
	}
	return d.Kube.WhyNotReady(ctx, operator)
}
