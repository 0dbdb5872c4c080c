package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// objectChanges is what it takes to give the cluster the wanted objects.
type objectChanges struct {
	live    []*unstructured.Unstructured
	writes  []plan.Write
	waiting string
}

// compared is one object's part of that.
type compared struct {
	object
	manifest.Pair
	manifest.Comparison
	// waiting and taken say why the object cannot be written, if it cannot.
	waiting string
	taken   bool
}

// compareObjects puts the objects' fields and findings into the observation.
func (u upgrade) compareObjects(ctx context.Context) (objectChanges, error) {
	all, err := u.missingFirstCRDs(ctx)
	if err != nil {
		return objectChanges{}, err
	}
	var changes objectChanges
	if changes.live, err = u.readLive(ctx, u.wanted.objects); err != nil {
		return objectChanges{}, err
	}
	for i, o := range u.wanted.objects {
		all = append(all, compared{object: o, Pair: manifest.Pair{
			Wanted: u.withOwnership(o, u.claim.Owner), Live: changes.live[i], Claim: claimOn(o, u.claim), Force: u.Force,
		}})
	}
	underGitOps := gitOpsManagerOf(changes.live) != ""
	if err := cloud.Each(all, func(i int, _ compared) error { return u.compare(ctx, &all[i], underGitOps) }); err != nil {
		return objectChanges{}, err
	}

	var changingKinds []schema.GroupKind
	var untried string
	for _, c := range all {
		u.show(c)
		switch {
		case c.waiting != "":
			changes.waiting = c.waiting
		case c.taken && !underGitOps:
			u.seen.Findings = append(u.seen.Findings, u.objectTaken(c.Live))
		case c.Differs():
			if manifest.KindOf(c.Wanted) == manifest.CRD {
				changingKinds = append(changingKinds, manifest.DefinedKind(c.Wanted))
			}
			if c.Refusal != "" && slices.Contains(changingKinds, manifest.KindOf(c.Wanted)) {
				c.WhySkipped, c.Refusal = "the Helm release changes the definition of "+c.GetKind()+" first", ""
			}
			if untried == "" {
				untried = c.WhySkipped
			}
			u.seen.Findings = append(u.seen.Findings, c.Blockers(u.Key(), c.Comparison)...)
			for _, write := range c.Writes(u.Kube, c.Comparison) {
				write.Target = c.id
				changes.writes = append(changes.writes, write)
			}
		}
	}
	if untried != "" {
		u.seen.Findings = append(u.seen.Findings, manifest.CheckSkipped(u.Key(), untried))
	}
	return changes, nil
}

func (u upgrade) missingFirstCRDs(ctx context.Context) ([]compared, error) {
	live, err := u.readLive(ctx, u.wanted.firstCRDs)
	if err != nil {
		return nil, err
	}
	var missing []compared
	for i, crd := range u.wanted.firstCRDs {
		if live[i] == nil {
			manifest.Mark(crd.Unstructured, u.claim.Owner)
			missing = append(missing, compared{object: crd, Pair: manifest.Pair{Wanted: u.inNamespace(crd), Claim: claimOn(crd, u.claim)}})
		}
	}
	return missing, nil
}

// claimOn narrows a claim to one object's fields.
func claimOn(o object, claim plan.Claim) plan.Claim {
	narrowed := plan.Claim{Owner: claim.Owner, MayAdopt: claim.MayAdopt}
	for _, field := range claim.Written {
		if path, found := strings.CutPrefix(field, o.field("")); found {
			narrowed.Written = append(narrowed.Written, path)
		}
	}
	return narrowed
}

func (u upgrade) compare(ctx context.Context, c *compared, underGitOps bool) (err error) {
	switch {
	case c.Live != nil && c.Live.GetDeletionTimestamp() != nil:
		c.waiting, c.Live = manifest.Terminating(c.Live), nil // It is as good as gone, and is made again once it is.
	case c.Live != nil && !u.mayWrite(c.Live):
		c.taken = true
	case !underGitOps:
		c.Comparison, err = c.Compare(ctx, u.Kube)
		return err
	}
	c.Comparison = c.CompareLocally()
	if c.taken {
		c.Have = nil
	}
	return nil
}

// mayWrite accepts, without a release, only what an earlier one of this name has left behind on purpose.
// An adoption also takes what is no release's, such as the CRDs of a chart's crds folder.
func (u upgrade) mayWrite(live *unstructured.Unstructured) bool {
	if u.claim.Adopts(manifest.OwnerOf(live)) && (u.isInRelease(live) || manifest.Annotation(live, releaseAnnotation) == "") {
		return true
	}
	return u.isInRelease(live) && (len(u.revisions) > 0 || manifest.KindOf(live) == manifest.CRD || manifest.OwnerOf(live) == u.claim.Owner)
}

// show hides what the chart generates, which differs between the plan and the run, and is often a secret.
func (u upgrade) show(c compared) {
	for path, value := range c.Have {
		u.seen.Have[c.field(path)] = value
	}
	for path, value := range c.Want {
		field := c.field(path)
		if !u.wanted.generated[field] {
			u.seen.Want[field] = value
			continue
		}
		u.seen.Want[field] = "(generated)"
		if old, exists := c.Have[path]; exists && old == value {
			u.seen.Have[field] = "(generated)"
		} else if exists {
			u.seen.Have[field] = "(an earlier value)"
		}
	}
}

func (u upgrade) objectTaken(live *unstructured.Unstructured) plan.Finding {
	whose, remedy := "is not part of this Helm release", "Have its owner delete it, or do without this Helm release."
	if name := manifest.Annotation(live, releaseAnnotation); name != "" && !u.isInRelease(live) {
		whose = fmt.Sprintf("belongs to the Helm release %s/%s", manifest.Annotation(live, namespaceAnnotation), name)
	} else if manifest.OwnerOf(live).IsAdoptableBy(u.claim.Owner) {
		remedy = "Set `adopt: true` on the request to take it over, or have its owner delete it."
	}
	return plan.Blocker("name_taken", string(u.Key()), "The chart makes %s, which already exists and %s.", kube.RefOf(live), whose).
		WithRemedy("%s", remedy)
}
