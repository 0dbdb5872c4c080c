package helm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/storage"

	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// adopts tells whether the release is there, and is being taken over.
func (u upgrade) adopts() bool {
	return len(u.revisions) > 0 && u.claim.Adopts(u.revisions.owner(u.claim.Owner))
}

// checkAdoption keeps an adoption from being an upgrade, and from dropping values or objects.
func (u upgrade) checkAdoption(surplus deletion) []plan.Finding {
	last := u.revisions.last()
	if running := last.Chart.Metadata; running.Name != u.Chart || !SameVersion(running.Version, u.Version) {
		return []plan.Finding{plan.WouldReplace(u.Key(),
			"it is of the chart "+running.Name+" "+running.Version+", and the spec asks for "+u.Chart+" "+u.Version,
			"Give the version that runs in the spec, and upgrade in a later request.")}
	}
	var objects []string
	for _, field := range surplus.have.Names() {
		objects = append(objects, strings.TrimSuffix(field, ": "+manifest.NameField))
	}
	return slices.Concat(
		plan.WouldLose(u.Key(), chartvalues.Dropped(last.Config, u.wanted.values), "Put them into the spec's values. `helm get values` prints them."),
		plan.WouldLose(u.Key(), objects, "Give the spec the values that make them."))
}

// ObserveOwnerTags implements plan.Tagged. The last revision says whose the release is, so its labels go last.
func (r Release) ObserveOwnerTags(ctx context.Context, claim plan.Claim) (plan.OwnerTags, error) {
	revisions, err := r.readHistory(ctx)
	if len(revisions) == 0 {
		return plan.OwnerTags{}, err
	}
	objects, err := r.objectsIn(revisions)
	if err != nil {
		return plan.OwnerTags{}, err
	}
	for _, file := range revisions.last().Chart.CRDObjects() {
		definitions, err := r.parseObjects(string(file.File.Data))
		if err != nil {
			return plan.OwnerTags{}, err
		}
		objects = append(objects, slices.DeleteFunc(definitions, func(o object) bool { return hasID(objects, o.id) })...)
	}
	live, err := r.readLive(ctx, objects)
	if err != nil {
		return plan.OwnerTags{}, err
	}

	tags := plan.OwnerTags{Owner: revisions.owner(claim.Owner), ImportHint: tagset.TerraformImport("helm_release", r.Namespace+"/"+r.Name)}
	for _, found := range live {
		if found != nil && manifest.OwnerOf(found) == claim.Owner {
			tags.Removal = append(tags.Removal, manifest.Unmark(r.Kube, found))
		}
	}
	for _, revision := range revisions {
		unlabelled := *revision
		unlabelled.Labels = maps.Clone(revision.Labels)
		maps.DeleteFunc(unlabelled.Labels, func(name, _ string) bool { return strings.HasPrefix(name, manifest.MarkPrefix) })
		if len(unlabelled.Labels) < len(revision.Labels) {
			tags.Removal = append(tags.Removal, r.writeRevision("helm:UpdateRevision", &unlabelled, func(store *storage.Storage) error {
				return store.Update(&unlabelled)
			}))
		}
	}
	return tags, nil
}
