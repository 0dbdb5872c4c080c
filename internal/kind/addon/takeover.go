package addon

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkTakeover finds whose the objects are that EKS is about to write.
func checkTakeover(b *kit.Builder, r *request) (findings []plan.Finding) {
	if r.hasCopy() && !r.in.Adopt && !r.in.Recorded(r.key()) {
		findings = append(findings,
			plan.Blocker("name_taken", string(r.key()), "The cluster has a self-managed copy of %s: %s.", r.spec.Addon, english.Some(r.facts.objectNames())).
				WithRemedy("Set `adopt: true` on the request to take it over. Its settings are carried into the add-on's values."))
	}
	// One finding for each owner, by its first object.
	owners := lo.UniqBy(lo.FilterMap(r.facts.objects, func(o object, _ int) (owner, bool) { return ownerOf(r, o) }), func(o owner) string { return o.name })
	for _, found := range owners {
		findings = append(findings, b.Waivable(found.blocker))
	}
	if r.hasCopy() {
		findings = append(findings, checkCopy(b, r)...)
	}
	findings = append(findings, checkUnseenEdits(r)...)
	for _, other := range r.facts.lookalikes {
		findings = append(findings, b.Waivable(
			plan.Blocker("object_not_adoptable", other.String(), "%s runs %s under another name, so the add-on would run beside it.", other, r.spec.Addon).
				WithRemedy("Delete it first, or leave it self-managed.")))
	}
	return findings
}

type owner struct {
	name    string
	blocker plan.Finding
}

// helmReleaseOf is the release that an object's annotations name. Only that release's records show whether it is still there.
func helmReleaseOf(o object) types.NamespacedName {
	return types.NamespacedName{Namespace: o.GetAnnotations()["meta.helm.sh/release-namespace"], Name: o.GetAnnotations()["meta.helm.sh/release-name"]}
}

// ownerOf finds who would write an object again. No label counts: EKS's own CNI has those of Helm, and no release.
func ownerOf(r *request, o object) (_ owner, found bool) {
	unlabelled := o.DeepCopy()
	unlabelled.SetLabels(nil)
	controller, release, enablement := metav1.GetControllerOf(o), helmReleaseOf(o), manifest.OwnerOf(o)
	records := r.facts.releases[release]
	switch {
	case enablement != plan.Owner{}:
		return owner{enablement.Enablement, plan.Blocker("object_not_adoptable", o.String(), "%s %s.", o, enablement.Describe(r.in.Owner, r.in.Guest)).
			WithRemedy("Remove or release that enablement first.")}, true
	case controller != nil:
		name := controller.Kind + " " + controller.Name
		return owner{name, plan.Blocker("object_not_adoptable", o.String(), "%s is controlled by the %s, which would undo what EKS writes.", o, name).
			WithRemedy("Have that let go of it first.")}, true
	case manifest.GitOpsManager(unlabelled) != "":
		name := manifest.GitOpsManager(o)
		return owner{name, plan.Blocker("gitops_managed", o.String(), "%s manages %s, and would undo what EKS writes.", name, o).
			WithRemedy("In Git, stop managing it without pruning it. If that is done, only its mark is left on the object.")}, true
	case records.exist || records.err != nil && o.hasManager(func(name string) bool { return name == "helm" }):
		return owner{release.String(), plan.Blocker("helm_managed", o.String(),
			"%s belongs to the Helm release %s, whose next upgrade would undo what EKS writes, and whose uninstall would delete it.", o, release).
			WithRemedy("Have Helm forget the release, which leaves its objects: kubectl delete secret -n %s -l owner=helm,name=%s", release.Namespace, release.Name)}, true
	}
	return owner{}, false
}

// checkCopy finds what EKS cannot change of a copy, and what it would set back that no value can keep.
func checkCopy(b *kit.Builder, r *request) (findings []plan.Finding) {
	k := r.spec.known()
	if version := r.copyVersion(); version != "" {
		findings = append(findings, plan.Info("addon_self_managed", r.spec.Addon, "The self-managed copy that is taken over runs %s.", version))
	}
	for _, workload := range r.facts.workloads() {
		entry, _ := k.object(workload.GetKind(), workload.GetName())
		selector, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "selector", "matchLabels")
		isFromEKS := workload.hasManager(func(name string) bool { return name == kit.AddonManager })
		if entry.Selector != nil && !isFromEKS && !maps.Equal(selector, entry.Selector) {
			findings = append(findings, b.Waivable(
				plan.Blocker("object_not_adoptable", workload.String(),
					"%s selects its pods by %s, and the add-on by %s. A selector cannot be changed.", workload, labels.Set(selector), labels.Set(entry.Selector)).
					WithRemedy("Delete it with --cascade=orphan, which leaves its pods running until you delete them. Or leave it self-managed.")))
		}
		if deleted := deletedSettings(workload); len(deleted) > 0 {
			findings = append(findings,
				plan.Warning("hand_edit_undone", r.spec.Addon, "These were deleted from %s by hand, and EKS may put them back: %s.", workload, english.AtMost(deleted, 20)).
					WithRemedy("Where the default would do harm, give a value in configuration_values."))
		}
		// EKS's registries are in accounts of its own, one for each region.
		if image, _ := k.imageIn(workload.template().Spec); k.Core && image != "" && (!strings.Contains(image, ".dkr.ecr") || strings.HasPrefix(image, r.in.AWS.Account+".")) {
			findings = append(findings,
				plan.Warning("hand_edit_undone", workload.String(), "%s runs an image that is not from EKS's registry, and the add-on replaces it.", workload).
					WithDetail("It is "+image+".").WithRemedy("See that the nodes can pull from Amazon ECR."))
		}
	}
	for release, records := range r.facts.releases {
		if records.err != nil {
			findings = append(findings, plan.Skipped(release.String(), "for the Helm release "+release.String(), "it may not read Helm's records").
				WithRemedy("See that `helm list -n %s` does not show it.", release.Namespace))
		}
	}
	return findings
}

// deletedSettings are the variables and resources that a workload was last applied with, and lacks. A deleted field has no manager to show it.
func deletedSettings(workload object) []string {
	var applied unstructured.Unstructured
	if applied.UnmarshalJSON([]byte(workload.GetAnnotations()[corev1.LastAppliedConfigAnnotation])) != nil {
		return nil
	}
	gone := lo.OmitByKeys(manifest.Fields(&applied, plan.Owner{}), lo.Keys(manifest.Fields(workload.Unstructured, plan.Owner{})))
	return lo.Filter(slices.Sorted(maps.Keys(gone)), func(path string, _ int) bool {
		return gone[path] != "" && (strings.Contains(path, "].env[") && strings.HasSuffix(path, "].value") || strings.Contains(path, "].resources."))
	})
}

// checkUnseenEdits says where EKS may overwrite an edit that Fitout cannot tell from a default, or does not look for.
func checkUnseenEdits(r *request) (findings []plan.Finding) {
	k, installers := r.spec.known(), r.installers()
	for _, o := range r.facts.objects {
		entry, _ := k.object(o.GetKind(), o.GetName())
		isAllJudged := o.GetKind() == "ServiceAccount" || !o.isWorkload() && (entry.Document != "" || entry.Values != nil)
		if r.hasCopy() && !k.Core && o.isWorkload() || !isAllJudged && wasAppliedAgain(r, o, installers) {
			findings = append(findings,
				plan.Skipped(o.String(), "every setting of "+o.String(), "what its installer has set cannot be told from a default").
					WithRemedy("Compare its settings with the add-on's, and put those that matter into configuration_values."))
		}
	}
	if (r.isInstalled() || r.versionAhead() != "") && !k.Core && hasOtherManagers(r) {
		findings = append(findings,
			plan.Skipped(r.spec.Addon, "for hand edits in every object of "+r.spec.Addon, "EKS does not say which it writes").
				WithRemedy("It has fields that others hold, so EKS is told to overwrite. Look at any but these: %s.", english.AtMost(r.facts.objectNames(), 20)))
	}
	return findings
}

// wasAppliedAgain tells whether an installer has changed an object since it or the add-on was made, or made a core copy as EKS does not.
func wasAppliedAgain(r *request, o object, installers []string) bool {
	made := o.GetCreationTimestamp().Add(time.Second)
	if r.facts.live != nil {
		made = lo.FromPtr(r.facts.live.CreatedAt)
	} else if !r.spec.known().Core {
		return false
	}
	return slices.ContainsFunc(o.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		isOtherTool := r.facts.live == nil && o.isWorkload() && entry.Manager != kubectlApply && entry.Manager != "kubectl"
		isStock := entry.Manager == kit.AddonManager || entry.Manager == eksctl
		return slices.Contains(installers, entry.Manager) && !isStock && (isOtherTool || entry.Time != nil && entry.Time.After(made))
	})
}
