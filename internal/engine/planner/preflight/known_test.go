package preflight

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
)

func TestTheRemovedAPIsAreThoseOfKubernetes(t *testing.T) {
	// No manifest has these.
	calls := []string{
		"APIGroupDiscovery", "AdmissionReview", "ControllerRevision", "ConversionReview", "DeploymentRollback", "Eviction", "Scale", "TokenReview",
		"LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview",
	}
	compared := 0
	for kind := range scheme.Scheme.AllKnownTypes() {
		object, _ := scheme.Scheme.New(kind)
		marked, isMarked := object.(interface{ APILifecycleRemoved() (int, int) })
		if !isMarked || strings.Contains(kind.Version, "alpha") || meta.IsListType(object) || slices.Contains(calls, kind.Kind) {
			continue
		}
		major, minor := marked.APILifecycleRemoved()
		removed := kit.Version(fmt.Sprint(major, ".", minor))
		if known.Newest.Before(removed) {
			continue
		}
		compared++
		if !slices.ContainsFunc(known.APIs, func(api removedAPI) bool {
			return api.Version == kind.GroupVersion().String() && slices.Contains(api.Kinds, kind.Kind) && api.Removed == removed
		}) {
			t.Errorf("known.yaml does not say that %s is removed in %s", kind, removed)
		}
	}
	if compared == 0 {
		t.Error("no type has a lifecycle marker")
	}
}

func TestWhatIsKnownCanBeLookedFor(t *testing.T) {
	rbac, err := os.ReadFile("../../../../deploy/rbac/read.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, api := range known.APIs {
		for _, kindName := range api.Applied {
			if resource, _ := meta.UnsafeGuessKindToResource(kube.Kind(api.Version, kindName)); !strings.Contains(string(rbac), resource.Resource) {
				t.Errorf("read.yaml lacks %s", resource.Resource)
			}
		}
	}
	for _, c := range known.Changes {
		if signs[c.Sign] == nil {
			t.Errorf("nothing looks for %s", c.Sign)
		}
	}
}
