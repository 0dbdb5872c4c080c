package adot

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

func (d *design) guard(ctx context.Context, record plan.Record) ([]plan.Finding, error) {
	switch {
	case record.Purpose == purposeOperator:
		return d.guardOperator(ctx, record)
	case strings.HasSuffix(record.Purpose, purposeCollector) && d.operator == "":
		return d.guardCollector(ctx, record)
	}
	return nil, nil
}

// guardCollector finds a deletion that would hang, since only a running operator takes its finalizer off.
func (d *design) guardCollector(ctx context.Context, record plan.Record) ([]plan.Finding, error) {
	ref := kube.RefOf(kuberesource.ObjectNamed(d.Kube, record.Key.Name()).Manifest).AnyVersion()
	live, err := d.Kube.Get(ctx, ref)
	if live == nil || len(live.GetFinalizers()) == 0 {
		return nil, err
	}
	why, err := d.operatorRuns(ctx)
	if err != nil || why == "" {
		return nil, err
	}
	return []plan.Finding{
		plan.Blocker("operator_missing", string(record.Key), "The %s cannot be deleted without its operator: %s.", record.Purpose, why).WithRemedy(freeCollectors, ref.Namespace, ref.Name),
	}, nil
}

// guardOperator keeps the operator for as long as anyone else's collector needs it. Its CRDs would take them along.
func (d *design) guardOperator(ctx context.Context, record plan.Record) ([]plan.Finding, error) {
	if going, err := d.operatorGoes(ctx); err != nil || !going {
		return nil, err
	}
	if !slices.ContainsFunc(d.Records, func(r plan.Record) bool { return resource.IsInKubernetes(r.Key) }) {
		return []plan.Finding{
			plan.Skipped(string(record.Key), "for collectors, which go with the operator", kit.NotLookingInside).
				WithRemedy("Delete every OpenTelemetryCollector before this is approved, or their finalizers will hang."),
		}, nil
	}
	found, err := d.findOperator(ctx)
	if blockers := found.gitOpsBlocker("delete it"); err != nil || record.Key == addonKey && len(blockers) > 0 {
		return blockers, err
	}
	others, err := d.listNames(ctx, []schema.GroupVersionKind{collectorKind, kube.Kind("opentelemetry.io/", "Instrumentation")}, func(object *unstructured.Unstructured) bool {
		return manifest.OwnerOf(object) != d.Owner && !isEKS(object)
	})
	if err != nil || len(others) == 0 {
		return nil, err
	}
	return []plan.Finding{
		plan.Blocker("in_use", string(record.Key), "The operator is to be removed, and others still rely on it: %s.", english.Some(others)).
			WithRemedy("Have their owners delete those first. An add-on can also be left running: apply addon_config.preserve, then remove."),
	}, nil
}

// keeper leaves in place what something that stays still needs.
func (d *design) keeper(ctx context.Context, record plan.Record) (string, error) {
	if why := d.WhyHandedOver(record); why != "" {
		return why, nil
	}
	switch record.Purpose {
	case purposeCertManager, purposeCertManagerNamespace:
		return d.whyCertManagerStays(ctx)
	case purposeNamespace, purposeAddonRights:
		return d.whyOperatorsPartsStay(ctx, record)
	}
	return "", nil
}

func (d *design) whyCertManagerStays(ctx context.Context) (string, error) {
	if d.hasCertManager {
		return "the operator relies on it", nil
	}
	going, err := d.operatorGoes(ctx)
	if err != nil {
		return "", err
	}
	var kinds []schema.GroupVersionKind
	for _, name := range []string{"Certificate", "Issuer", "ClusterIssuer"} {
		kinds = append(kinds, kube.Kind("cert-manager.io/", name))
	}
	users, err := d.listNames(ctx, kinds, func(object *unstructured.Unstructured) bool {
		isOperators := manifest.OwnerOf(object) == d.Owner || isEKS(object) && strings.HasPrefix(object.GetName(), operatorName)
		return object.GetDeletionTimestamp() == nil && (!going || !isOperators)
	})
	if len(users) == 0 {
		return "", err
	}
	return "it serves " + english.Some(users), nil
}

func (d *design) whyOperatorsPartsStay(ctx context.Context, record plan.Record) (string, error) {
	if d.Wants(d.operatorKey()) {
		return "", nil // The operator that the spec wants has no more use for it.
	}
	if going, err := d.operatorGoes(ctx); err != nil || going {
		return "", err
	}
	found, err := d.findOperator(ctx)
	if slices.ContainsFunc(found.deployments, func(operator unstructured.Unstructured) bool {
		return record.Purpose == purposeAddonRights || strings.HasSuffix(record.Key.Name(), "/"+operator.GetNamespace())
	}) {
		return "the operator goes on running", nil
	}
	return "", err
}

// operatorGoes tells whether this request has yet to stop an operator of the enablement's own.
func (d *design) operatorGoes(ctx context.Context) (bool, error) {
	i := slices.IndexFunc(d.Records, func(r plan.Record) bool { return r.Purpose == purposeOperator && !d.Wants(r.Key) })
	if i < 0 || d.Records[i].Key.Type() != eks.AddonType {
		return i >= 0, nil
	}
	addon, err := eks.ReadAddon(ctx, d.AWS, addonName)
	return addon != nil && plan.OwnerOf(addon.Tags) == d.Owner && !eks.IsPreserved(addon), err
}

// listNames names the objects of some kinds, across the cluster, that pass a test.
func (d *design) listNames(ctx context.Context, kinds []schema.GroupVersionKind, passes func(*unstructured.Unstructured) bool) ([]string, error) {
	var names []string
	for _, objectKind := range kinds {
		objects, err := d.Kube.List(ctx, objectKind, kube.Query{})
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if passes(&object) {
				names = append(names, kube.RefOf(&object).String())
			}
		}
	}
	return names, nil
}
