package adot

import (
	"path"
	"slices"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// part is what a recorded resource is to the removal rules.
type part int

const (
	partOther part = iota
	partOperator
	partCollector
	// partCertManager is its Helm release, or its namespace.
	partCertManager
	// partNamespace is that of the operator and the collectors.
	partNamespace
	partAddonRBAC
)

func partOf(key plan.Key) part {
	name := path.Base(key.Name())
	switch {
	case key == addonKey, key.Type() == helm.ReleaseType && name == operatorName:
		return partOperator
	case key.Type() == helm.ReleaseType && name == certManagerName:
		return partCertManager
	case key.Type() != kuberesource.ObjectType:
		return partOther
	}
	switch objectKind := objectRef(key).Kind.Kind; {
	case objectKind == collectorKind:
		return partCollector
	case objectKind == "Namespace" && name == certManagerName:
		return partCertManager
	case objectKind == "Namespace":
		return partNamespace
	case strings.HasPrefix(name, "eks:addon-manager"):
		return partAddonRBAC
	}
	return partOther
}

// objectRef names the Kubernetes object that a key stands for.
func objectRef(key plan.Key) kube.Ref {
	return kube.RefOf(kuberesource.ObjectNamed(nil, key.Name()).Manifest).AnyVersion()
}

// removalRules decide whether a resource that is no longer wanted may be deleted, and whether it stays all the same.
type removalRules struct {
	// b has all that the request still wants.
	b *kit.Builder
	// wantsOperator says that the request installs an operator, and waitsForOperator that it has a step for one, whoever's it is.
	wantsOperator, waitsForOperator bool
	usesCertManager                 bool
}

// unwantedOperator is the key of an operator that is on record and no longer wanted, if there is one.
func (r removalRules) unwantedOperator() plan.Key {
	found, _ := lo.Find(r.b.Records, func(record plan.Record) bool { return partOf(record.Key) == partOperator && !r.b.Wants(record.Key) })
	return found.Key
}

// stopsOperator tells whether this request has yet to stop an operator of the enablement's own. A preserved add-on goes on running.
func (r removalRules) stopsOperator(addon *ekstypes.Addon) bool {
	if key := r.unwantedOperator(); key != addonKey {
		return key != ""
	}
	return addon != nil && plan.OwnerOf(addon.Tags) == r.b.Owner && !eks.IsPreserved(addon)
}

// managesKubernetes tells whether the enablement has anything in the cluster on record.
func (r removalRules) managesKubernetes() bool {
	return slices.ContainsFunc(r.b.Records, func(record plan.Record) bool { return resource.IsInKubernetes(record.Key) })
}

// checkDeletion finds the reasons against deleting a resource.
func (r removalRules) checkDeletion(record plan.Record, f removalFacts) []plan.Finding {
	switch part := partOf(record.Key); {
	case part == partOperator && r.stopsOperator(f.addon):
		return r.checkOperatorUsers(record.Key, f)
	case part == partCollector && f.operatorNotReady != "":
		// The deletion would hang, since only a running operator removes the finalizer.
		ref := objectRef(record.Key)
		return []plan.Finding{
			plan.Blocker("operator_missing", string(record.Key), "The %s cannot be deleted without its operator: %s.", record.Purpose, f.operatorNotReady).
				WithRemedy(finalizerRemedy, ref.Namespace, ref.Name),
		}
	}
	return nil
}

// checkOperatorUsers keeps the operator for as long as anyone else's collector needs it. Those would be deleted with its CRDs.
func (r removalRules) checkOperatorUsers(key plan.Key, f removalFacts) []plan.Finding {
	if !r.managesKubernetes() {
		return []plan.Finding{
			plan.Skipped(string(key), "for collectors, which go with the operator", kit.KubernetesNotManaged).
				WithRemedy("Delete every OpenTelemetryCollector before this is approved, or their finalizers will hang."),
		}
	}
	if blockers := f.operator.checkGitOps("delete it"); key == addonKey && len(blockers) > 0 {
		return blockers
	}
	others := namesOf(f.users, func(user *unstructured.Unstructured) bool {
		return manifest.OwnerOf(user) != r.b.Owner && !isFromAddon(user)
	})
	if others == "" {
		return nil
	}
	return []plan.Finding{
		plan.Blocker("in_use", string(key), "The operator is to be removed, and others still rely on it: %s.", others).
			WithRemedy("Have their owners delete those first. An add-on can also be left running: apply addon_config.preserve, then remove."),
	}
}

// whyKept leaves in place what something that stays still needs. It completes "it stays, since".
func (r removalRules) whyKept(record plan.Record, f removalFacts) string {
	switch part := partOf(record.Key); {
	case part == partCertManager:
		return r.whyCertManagerIsKept(f)
	case r.wantsOperator || r.stopsOperator(f.addon):
		return "" // No operator that needs it is left running.
	case part == partAddonRBAC && len(f.operator.deployments) > 0,
		part == partNamespace && f.operator.runsIn(objectRef(record.Key).Name):
		return "the operator goes on running"
	}
	return ""
}

func (r removalRules) whyCertManagerIsKept(f removalFacts) string {
	if r.usesCertManager {
		return "the operator relies on it"
	}
	stopsOperator := r.stopsOperator(f.addon)
	users := namesOf(f.users, func(user *unstructured.Unstructured) bool {
		isOperators := manifest.OwnerOf(user) == r.b.Owner || isFromAddon(user) && strings.HasPrefix(user.GetName(), operatorName)
		return user.GetDeletionTimestamp() == nil && (!stopsOperator || !isOperators)
	})
	if users == "" {
		return ""
	}
	return "it serves " + users
}

// namesOf lists the matching objects for a message. It is empty where there are none.
func namesOf(objects []unstructured.Unstructured, matches func(*unstructured.Unstructured) bool) string {
	var names []string
	for _, object := range objects {
		if matches(&object) {
			names = append(names, kube.RefOf(&object).String())
		}
	}
	return english.Some(names)
}
