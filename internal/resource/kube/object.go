// Package kube holds the resource types that are written straight to a cluster's Kubernetes API.
package kube

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ObjectType is the type in an Object's key.
const ObjectType = "kube.object"

// A namespace or a finalizer may have to wait for pods or nodes to go.
const removalTimeout = 10 * time.Minute

// Object is any Kubernetes object, kept by server-side apply.
type Object struct {
	Kube *kube.Cluster
	// Manifest names a namespace if, and only if, its kind has one. manifest.From makes one of a typed object.
	Manifest *unstructured.Unstructured
	// Force takes back fields that another manager has changed. It never takes over someone else's object.
	Force bool
	// AnyWillDo relies on someone else's object of the name, whatever it holds.
	AnyWillDo bool
	// SchemaPending says that an earlier step changes the kind's definition, so a refusal by the present one is no blocker.
	SchemaPending bool
	// Closed are paths, such as spec.taints, at which a field that someone adds by hand is drift too.
	Closed []string
	// Review, if set, judges the changes to an object that exists.
	Review func(ctx context.Context, changes []plan.Change) ([]plan.Finding, error)
	// Ready, if set, says what the object waits for once it is written. Kube.WhyNotReady suits a workload.
	Ready   func(ctx context.Context, live *unstructured.Unstructured) (waiting string, err error)
	Timeout time.Duration
}

// Key implements plan.Resource. It leaves out the API version, which changes while the object stays.
func (o Object) Key() plan.Key {
	return plan.NewKey(ObjectType, path.Join(manifest.KindOf(o.Manifest).String(), o.Manifest.GetNamespace(), o.Manifest.GetName()))
}

// ObjectNamed is the Object that a key's name stands for, with enough of a manifest to be removed.
func ObjectNamed(cluster *kube.Cluster, keyName string) Object {
	kind, rest, _ := strings.Cut(keyName, "/")
	namespace, name := path.Split(rest)
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(schema.ParseGroupKind(kind).WithVersion("v1"))
	object.SetNamespace(strings.TrimSuffix(namespace, "/"))
	object.SetName(name)
	return Object{Kube: cluster, Manifest: object}
}

// Effects implements plan.EffectDeclarer. Some controller acts on any object but a namespace.
func (o Object) Effects(step plan.Step) plan.Effects {
	if o.Manifest.GetKind() == "Namespace" {
		return step.AddsIfNew()
	}
	return plan.Effects{plan.ReconfiguresController}
}

// Observe implements plan.Resource.
func (o Object) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	pair, err := o.read(ctx, claim)
	if err != nil {
		return plan.Observation{}, err
	}
	if pair.Live != nil && karpenter.IsHeld(pair.Live) {
		return o.observeUnderHold(ctx, pair)
	}
	return o.observePair(ctx, pair)
}

// read pairs the wanted object with the live one.
func (o Object) read(ctx context.Context, claim plan.Claim) (manifest.Pair, error) {
	wanted, err := manifest.From(o.Manifest)
	if err != nil {
		return manifest.Pair{}, err
	}
	manifest.Mark(wanted, claim.Owner)
	live, err := manifest.Read(ctx, o.Kube, wanted)
	return manifest.Pair{Wanted: wanted, Live: live, Claim: claim, Force: o.Force, Closed: o.Closed}, err
}

func (o Object) observePair(ctx context.Context, pair manifest.Pair) (seen plan.Observation, err error) {
	live, claim := pair.Live, pair.Claim
	if live != nil && live.GetDeletionTimestamp() != nil {
		// It is as good as gone, and is made again once it is.
		wait := plan.Wait{Reason: manifest.Terminating(live), Timeout: removalTimeout}
		return plan.Observation{Want: manifest.Fields(pair.Wanted, claim.Owner), Wait: wait}, nil
	}

	if o.AnyWillDo && live != nil && manifest.OwnerOf(live) != claim.Owner {
		return plan.Observation{Exists: true, Owner: manifest.OwnerOf(live)}, nil
	}

	if live != nil && (manifest.OwnerOf(live) != claim.Owner && !claim.Adopts(manifest.OwnerOf(live)) || manifest.GitOpsManager(live) != "") {
		seen = o.observeReadOnly(pair)
	} else if seen, err = o.observeWritable(ctx, pair); err != nil {
		return plan.Observation{}, err
	}
	seen.Wait.Timeout = o.Timeout
	if live == nil {
		return seen, nil
	}
	seen.Exists, seen.Owner = true, manifest.OwnerOf(live)
	if len(seen.Writes) == 0 {
		seen.Wait.Reason, err = o.waiting(ctx, live)
		if seen.Wait.Reason != "" {
			seen.Findings = append(seen.Findings, manifest.NotReady(o.Key(), seen.Wait.Reason))
		}
	}
	return seen, err
}

func (o Object) observeWritable(ctx context.Context, pair manifest.Pair) (plan.Observation, error) {
	result, err := pair.Compare(ctx, o.Kube)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Have: result.Have, Want: result.Want}
	if !result.Differs() {
		return seen, nil
	}
	if o.SchemaPending && result.Refusal != "" {
		result.WhySkipped, result.Refusal = "its definition changes first", ""
	}
	seen.Writes, seen.Findings = pair.Writes(o.Kube, result), pair.Blockers(o.Key(), result)
	if result.WhySkipped != "" {
		seen.Findings = append(seen.Findings, manifest.CheckSkipped(o.Key(), result.WhySkipped))
	}
	if pair.Live != nil {
		seen.Foreign.Unfit = unfit(result)
	}
	if pair.Live == nil || o.Review == nil {
		return seen, nil
	}
	findings, err := o.Review(ctx, plan.Diff(result.Have, result.Want))
	seen.Findings = append(seen.Findings, findings...)
	return seen, err
}

func (o Object) observeReadOnly(pair manifest.Pair) plan.Observation {
	result := pair.CompareLocally()
	seen := plan.Observation{Have: result.Have, Want: result.Want}
	what := kube.RefOf(pair.Live).String()
	switch manager := manifest.GitOpsManager(pair.Live); {
	case manager != "" && result.Differs():
		seen.Foreign.Blocker = new(manifest.GitOpsBlocker(o.Key(), manager, what, manifest.DescribeChanges(result.Have, result.Want)))
		seen.Findings = []plan.Finding{*seen.Foreign.Blocker}
	case manager != "":
		seen.Foreign.Blocker = new(manifest.GitOpsBlocker(o.Key(), manager, what,
			"it is already as wanted: leave it out of the spec, or delete it there for Fitout to make it"))
		if pair.Claim.Adopts(manifest.OwnerOf(pair.Live)) {
			seen.Findings = []plan.Finding{*seen.Foreign.Blocker}
		}
	case result.Differs():
		seen.Foreign.Unfit = unfit(result)
	}
	return seen
}

func unfit(result manifest.Comparison) string {
	var fields []string
	for _, change := range plan.Diff(result.Have, result.Want) {
		fields = append(fields, change.Field)
	}
	return "it differs in " + english.Some(fields)
}

func (o Object) waiting(ctx context.Context, live *unstructured.Unstructured) (string, error) {
	ready := o.Ready
	if ready == nil && manifest.KindOf(live) == manifest.CRD {
		ready = o.Kube.WhyNotReady
	}
	if ready == nil {
		return "", nil
	}
	waiting, err := ready(ctx, live)
	if err != nil {
		return "", fmt.Errorf("checking that it is ready: %w", err)
	}
	return waiting, nil
}

// ObserveRemoval implements plan.Removable.
func (o Object) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	ref := kube.RefOf(o.Manifest).AnyVersion()
	live, err := o.Kube.Get(ctx, ref)
	if live == nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{
		Exists: true, Owner: manifest.OwnerOf(live), Have: plan.Fields{manifest.NameField: ref.Name}, Wait: plan.Wait{Timeout: removalTimeout},
	}
	if seen.Owner != claim.Owner {
		return seen, nil
	}
	if manager := manifest.GitOpsManager(live); manager != "" {
		seen.Findings = []plan.Finding{manifest.GitOpsBlocker(o.Key(), manager, ref.String(), "delete it")}
		return seen, nil
	}
	removal, err := manifest.PlanRemoval(ctx, o.Kube, live, claim.Owner)
	seen.Writes, seen.Wait.Reason, seen.Keep = removal.Writes, removal.Waiting, removal.InUse
	return seen, err
}
