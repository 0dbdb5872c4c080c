package kube

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ClassValidationType is the type in a ClassValidation's key.
const ClassValidationType = "kube.class-validation"

const (
	revalidateAnnotation = "fitout/revalidate"
	revalidateInterval   = 15 * time.Second
)

// pendingReasons are those that Karpenter gives the condition ValidationSucceeded before it has tried.
var pendingReasons = []string{"AwaitingReconciliation", "DependenciesNotReady"}

// ClassValidation has Karpenter validate an EC2NodeClass again after it was denied a call. Karpenter keeps that result for
// 30 minutes unless the class changes, so neither IAM's lag nor a retry would otherwise get past it.
//
// It is plan.OneShot, and runs beside the class's own step, which waits for the class to be ready.
type ClassValidation struct {
	Kube *kube.Cluster
	Run  plan.Run
	// Class is the wanted one. What Karpenter has made of another says nothing.
	Class   *unstructured.Unstructured
	Timeout time.Duration
}

// Key implements plan.Resource.
func (v ClassValidation) Key() plan.Key { return plan.NewKey(ClassValidationType, v.Class.GetName()) }

// Effects implements plan.EffectDeclarer.
func (ClassValidation) Effects(plan.Step) plan.Effects { return plan.Effects{plan.Tests} }

// Observe implements plan.Resource. The validation exists once Karpenter has made it, and was denied nothing.
func (v ClassValidation) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	seen := plan.Observation{
		Want: plan.Fields{"controller": "is allowed the calls of a launch"}, Wait: plan.Wait{Reason: "the class has yet to be written", Timeout: v.Timeout},
		Note: "while Karpenter is denied a call, an annotation on the class has it try again",
	}
	object := Object{Kube: v.Kube, Manifest: v.Class}
	pair, err := object.read(ctx, claim)
	if pair.Live == nil {
		return seen, err
	}
	// A class that an earlier stage has yet to adopt differs, and has no writes.
	if class, err := object.observePair(ctx, pair); err != nil || !maps.Equal(class.Have, class.Want) || len(class.Writes) > 0 {
		return seen, err
	}
	live := pair.Live
	class, err := kube.As[struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}](live)
	if err != nil {
		return seen, err
	}
	validation := meta.FindStatusCondition(class.Status.Conditions, "ValidationSucceeded")
	if validation == nil || validation.ObservedGeneration < live.GetGeneration() || slices.Contains(pendingReasons, validation.Reason) {
		seen.Wait.Reason = "Karpenter has yet to validate the class"
		return seen, nil
	}
	// A condition need not have a message, and a step with no reason to wait is done.
	seen.Wait.Reason, seen.Progress = cmp.Or(validation.Message, validation.Reason), &plan.Progress{Stage: "validating"}
	isRetry := v.Run.Progress(v.Key()).Stage == ""                                    // A run that stops forgets its stage.
	asked, _ := time.Parse(time.RFC3339, live.GetAnnotations()[revalidateAnnotation]) // Without one, it is due.
	switch denied := strings.HasSuffix(validation.Reason, "AuthCheckFailed"); {
	case denied && (isRetry || time.Since(asked) > revalidateInterval):
		seen.Writes = []plan.Write{kube.Write("kubernetes:Patch", kube.RefOf(live).String(), func(ctx context.Context) error {
			return v.Kube.Annotate(ctx, live, revalidateAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
		})}
	case !denied: // The class's own step waits for whatever else it lacks.
		seen.Exists, seen.Have, seen.Note, seen.Wait.Reason = true, seen.Want, "", ""
	}
	return seen, nil
}
