package manifest

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// MarkPrefix is plan.TagPrefix as Kubernetes allows it in the name of an annotation or a label.
const MarkPrefix = "fitout/"

// ownerAnnotations are an owner's tags under the names that they have in a cluster.
func ownerAnnotations(owner plan.Owner) map[string]string {
	named := map[string]string{}
	for tag, value := range owner.Tags() {
		named[MarkPrefix+strings.TrimPrefix(tag, plan.TagPrefix)] = value
	}
	return named
}

func ownerIn(named map[string]string) plan.Owner {
	tags := map[string]string{}
	for name, value := range named {
		if tag, isOwnerAnnotation := strings.CutPrefix(name, MarkPrefix); isOwnerAnnotation {
			tags[plan.TagPrefix+tag] = value
		}
	}
	return plan.OwnerOf(tags)
}

// Mark gives an object the ownership tags, as annotations, since a label cannot hold an enablement's name.
func Mark(object *unstructured.Unstructured, owner plan.Owner) {
	for name, value := range ownerAnnotations(owner) {
		Annotate(object, name, value)
	}
}

// Unmark is the write that takes the ownership annotations off an object.
func Unmark(cluster *kube.Cluster, live *unstructured.Unstructured) plan.Write {
	return kube.Write("kubernetes:Patch", target(live), func(ctx context.Context) error {
		return cluster.RemoveAnnotations(ctx, live, slices.Collect(maps.Keys(ownerAnnotations(plan.Owner{}))))
	})
}

// OwnerOf reads the ownership annotations.
func OwnerOf(object metav1.Object) plan.Owner { return ownerIn(object.GetAnnotations()) }

// Labels are the ownership tags of a Helm release, which has no annotations. A value that no label can hold is hashed.
func Labels(owner plan.Owner) map[string]string {
	owner.Enablement = strings.Replace(owner.Enablement, "/", ".", 1)
	labels := ownerAnnotations(owner)
	for name, value := range labels {
		if len(validation.IsValidLabelValue(value)) > 0 {
			labels[name] = fmt.Sprintf("%.16x", sha256.Sum256([]byte(value)))
		}
	}
	return labels
}

// OwnerOfLabels undoes Labels. It knows a hashed value only for the expected owner.
func OwnerOfLabels(labels map[string]string, expected plan.Owner) plan.Owner {
	owner := ownerIn(labels)
	if owner == ownerIn(Labels(expected)) {
		return expected
	}
	owner.Enablement = strings.Replace(owner.Enablement, ".", "/", 1)
	return owner
}

// Mask stands for a secret in a plan, and changes when it does. The owner salts it against a table of common values.
func Mask(secret string, owner plan.Owner) string {
	hash := hmac.New(sha256.New, fmt.Append(nil, owner))
	hash.Write([]byte(secret))
	return fmt.Sprintf("(masked %x)", hash.Sum(nil)[:8])
}
