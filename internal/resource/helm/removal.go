package helm

import (
	"context"
	"slices"

	status "helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ObserveRemoval implements plan.Removable. The history says which objects there are, so it goes only after them.
func (r Release) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	revisions, err := r.readHistory(ctx)
	if len(revisions) == 0 {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: true, Owner: revisions.owner(claim.Owner), Wait: plan.Wait{Timeout: defaultTimeout}}
	if seen.Owner != claim.Owner {
		return seen, nil
	}
	objects, err := r.objectsIn(revisions)
	if err != nil {
		return plan.Observation{}, err
	}
	removal, err := r.planDeletion(ctx, objects, claim.Owner)
	if err != nil {
		return plan.Observation{}, err
	}
	last := revisions.last()
	seen.Have, seen.Findings, seen.Wait.Reason = removal.have, removal.findings, removal.waiting
	seen.Have["chart"] = summaryOf(last, claim.Owner)["chart"]

	switch {
	case len(seen.Findings) > 0:
	case len(removal.writes) == 0 && removal.waiting == "":
		for _, revision := range revisions {
			seen.Writes = append(seen.Writes, r.deleteRevision(revision))
		}
	case last.Info.Status != status.StatusUninstalling:
		seen.Writes = append([]plan.Write{r.setStatus(last, status.StatusUninstalling, "Being removed by Fitout")}, removal.writes...)
	default:
		seen.Writes = removal.writes
	}
	return seen, nil
}

// deletion is what it takes to be rid of some of a release's objects.
type deletion struct {
	have     plan.Fields
	writes   []plan.Write
	waiting  string
	findings []plan.Finding
}

// planDeletion goes in reverse order of installation. As in Helm, it spares what is marked to be kept,
// and what is no longer the release's.
func (r Release) planDeletion(ctx context.Context, objects []object, owner plan.Owner) (deletion, error) {
	live, err := r.readLive(ctx, objects)
	if err != nil {
		return deletion{}, err
	}
	result := deletion{have: plan.Fields{}}
	for i, found := range slices.Backward(live) {
		if found == nil || !r.isInRelease(found) || manifest.IsKept(found) {
			continue
		}
		result.have[objects[i].field(manifest.NameField)] = found.GetName()
		if manager := manifest.GitOpsManager(found); manager != "" {
			result.findings = append(result.findings,
				manifest.GitOpsBlocker(r.Key(), manager, "objects of "+r.describe(), "delete those that are no longer wanted"))
			continue
		}
		removal, err := manifest.PlanRemoval(ctx, r.Kube, found, owner)
		if err != nil {
			return deletion{}, err
		}
		result.writes = append(result.writes, removal.Writes...)
		if removal.Waiting != "" {
			result.waiting = removal.Waiting
		}
		if removal.InUse != "" {
			result.findings = append(result.findings, r.inUse(found, removal.InUse))
		}
	}
	return result, nil
}

func (r Release) inUse(live *unstructured.Unstructured, why string) plan.Finding {
	return plan.Blocker("object_in_use", string(r.Key()), "%s would go with the Helm release, but %s.", kube.RefOf(live), why).
		WithRemedy("Have their owners delete those first, or annotate it helm.sh/resource-policy=keep so that it stays.")
}
