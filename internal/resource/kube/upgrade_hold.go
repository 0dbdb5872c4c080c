package kube

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// UpgradeHoldType is the type in an UpgradeHold's key.
const UpgradeHoldType = "kube.karpenter-hold"

// Karpenter reads the cluster's version every 5 minutes, and a class's images every 5 more.
const noticeTimeout = 15 * time.Minute

// HoldStep is what an UpgradeHold does. It is the name in its key.
type HoldStep string

// The steps.
const (
	// Hold stops drift, and pins the classes that follow the cluster to the version.
	Hold HoldStep = "hold"
	// Unpin has the classes follow the cluster again. Drift stays stopped.
	Unpin HoldStep = "unpin"
	// Lift ends the whole hold.
	Lift HoldStep = "lift"
)

// UpgradeHold puts the hold on all of a cluster's own Karpenter pools, or takes it off. It is plan.OneShot.
type UpgradeHold struct {
	Kube    *kube.Cluster
	Run     plan.Run
	Step    HoldStep
	Version string
}

// Key implements plan.Resource.
func (h UpgradeHold) Key() plan.Key { return plan.NewKey(UpgradeHoldType, string(h.Step)) }

// Effects implements plan.EffectDeclarer.
func (UpgradeHold) Effects(plan.Step) plan.Effects { return plan.Effects{plan.ReconfiguresController} }

func (h UpgradeHold) fields() (have, want plan.Fields) {
	free := plan.Fields{"drifted_nodes": "replaced by the pools' budgets", "images": "as the classes say"}
	switch h.Step {
	case Hold:
		return free, plan.Fields{"drifted_nodes": "stay", "images": "pinned to " + h.Version}
	case Unpin:
		return plan.Fields{"images": "pinned"}, plan.Fields{"images": free["images"]}
	}
	return plan.Fields{"drifted_nodes": "stay", "images": "pinned"}, free
}

// Observe implements plan.Resource. Which pools there are is no part of the plan, so planning reads nothing.
func (h UpgradeHold) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	seen := plan.Observation{Exists: true, Wait: plan.Wait{Reason: "it has not begun", Timeout: noticeTimeout}}
	if seen.Have, seen.Want = h.fields(); !h.Run.InProgress() {
		return seen, nil
	}
	state, err := karpenter.Read(ctx, h.Kube)
	if err != nil {
		return seen, err
	}
	nodes, err := karpenter.ReadNodes(ctx, h.Kube)
	if err != nil {
		return seen, err
	}
	controllers, err := karpenter.ReadDeployments(ctx, h.Kube)
	if err != nil {
		return seen, err
	}
	// A Karpenter that is down must not keep an abort from ending. It reads the cluster's version as it starts.
	isAwaited := h.Step != Lift || len(controllers) == 0 || lo.SomeBy(controllers, func(c *appsv1.Deployment) bool { return c.Status.ReadyReplicas > 0 })
	seen.Wait.Reason, seen.Progress = "", &plan.Progress{}
	if h.Step == Hold {
		err = h.hold(ctx, state, nodes, &seen)
	} else {
		err = h.lift(state, nodes, isAwaited, &seen)
	}
	if seen.Wait.Reason == "" && isAwaited {
		seen.Wait.Reason = whyUnseen(state)
	}
	if len(seen.Writes) == 0 && seen.Wait.Reason == "" {
		seen.Have = seen.Want
	}
	return seen, err
}

// whyUnseen tells of an edit that Karpenter has yet to look at. Until then the object does not count as ready.
func whyUnseen(state karpenter.State) string {
	isBehind := func(conditions []metav1.Condition, generation int64) bool {
		ready := meta.FindStatusCondition(conditions, "Ready")
		return ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration != 0 && ready.ObservedGeneration < generation
	}
	for _, pool := range state.SelfRun() {
		class := state.ClassOf(pool)
		if isBehind(pool.Status.Conditions, pool.Generation) || class != nil && isBehind(class.Status.Conditions, class.Generation) {
			return "Karpenter has yet to look at the NodePool " + pool.Name + " and its class"
		}
	}
	return ""
}

func (h UpgradeHold) add(seen *plan.Observation, edits []karpenter.Edit) {
	for _, edit := range edits {
		seen.Writes = append(seen.Writes, edit.Write(h.Kube))
	}
}

func (h UpgradeHold) stopDrift(state karpenter.State, pool *karpenter.NodePool, nodes []*corev1.Node, seen *plan.Observation) {
	hold, _ := karpenter.HoldOn(pool)
	h.add(seen, state.StopDrift(pool, nodes, hold.Guarded))
}

// hold stops drift first, since pins to an older version drift every newer node.
func (h UpgradeHold) hold(ctx context.Context, state karpenter.State, nodes []*corev1.Node, seen *plan.Observation) error {
	for _, pool := range state.SelfRun() {
		h.stopDrift(state, pool, nodes, seen)
	}
	for _, class := range state.UsedClasses() {
		if !class.FollowsCluster() || state.WhyUnpinnable(class) != "" {
			continue
		}
		ids, err := state.ReadPins(ctx, h.Kube.Target(), class, h.Version)
		if err != nil {
			return fmt.Errorf("finding the images of the EC2NodeClass %s: %w", class.Name, err)
		} else if len(ids) == 0 { // It launches nothing on that version, and the preflight says so.
			continue
		}
		h.add(seen, state.Pin(class, h.Version, ids))
		if !lo.EveryBy(class.Status.AMIs, func(image karpenter.Image) bool { return lo.Contains(ids, image.ID) }) {
			seen.Wait.Reason = "Karpenter has yet to take up the pinned images of the EC2NodeClass " + class.Name
		}
	}
	return nil
}

// lift frees the pools last, so that Karpenter judges their nodes by the classes' own images.
func (h UpgradeHold) lift(state karpenter.State, nodes []*corev1.Node, isAwaited bool, seen *plan.Observation) error {
	canary := state.Class(karpenter.CanaryClass)
	// After a rollback an alias would give nodes that are newer than the control plane, for as long as Karpenter has not noticed.
	// No pinned class shows whether it has, so a class that no pool uses is asked.
	pinned, atRisk := lo.Find(state.Classes, func(class *karpenter.NodeClass) bool {
		return isAwaited && class.FollowsCluster() && state.PinnedTo(class) == h.Version
	})
	switch {
	case atRisk && canary == nil:
		object, err := manifest.From(karpenter.Canary(pinned))
		seen.Writes = []plan.Write{kube.Write("kubernetes:Apply", "EC2NodeClass "+karpenter.CanaryClass, func(ctx context.Context) error {
			_, err := h.Kube.Apply(ctx, object, kube.ApplyOptions{})
			return err
		})}
		return err
	case atRisk && (canary.DeletionTimestamp != nil || canary.ImagesVersion() != h.Version):
		seen.Wait.Reason = "Karpenter has yet to notice that the cluster runs Kubernetes " + h.Version
		return nil
	}
	for _, pool := range state.SelfRun() {
		// The end of a pin drifts every node, and the guard is not up yet. Since the hold began, a budget may have been written over, or a node have come.
		if class := state.ClassOf(pool); h.Step == Unpin && class != nil && state.PinnedTo(class) != "" {
			h.stopDrift(state, pool, nodes, seen)
		}
	}
	for _, class := range state.Classes {
		h.add(seen, state.Lift(class))
	}
	if canary != nil && canary.DeletionTimestamp == nil {
		seen.Writes = append(seen.Writes, kube.Write("kubernetes:Delete", "EC2NodeClass "+karpenter.CanaryClass, func(ctx context.Context) error {
			live, err := h.Kube.Get(ctx, kube.Ref{Kind: karpenter.ClassKind, Name: karpenter.CanaryClass})
			if live == nil {
				return err
			}
			return h.Kube.Delete(ctx, live)
		}))
	}
	if h.Step == Lift && len(seen.Writes) == 0 {
		for _, pool := range state.Pools {
			h.add(seen, state.Lift(pool))
		}
		h.add(seen, karpenter.LiftNodes(nodes))
	}
	return nil
}
