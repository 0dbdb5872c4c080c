package karpenter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// refreshInterval is how often a class that nothing has touched is resolved again. It is in real time.
const refreshInterval = time.Minute

func (p *pass) tendClass(ctx context.Context, class *nodeClass) error {
	if class.isDeleted() {
		return p.finalizeClass(ctx, class)
	}
	if err := p.setFinalizer(ctx, &class.object, classFinalizer, true); err != nil {
		return err
	}
	read, state := class.Status, p.stateOf(class.UID)
	if state.status != nil {
		class.Status = *state.status // The cache may not have it yet.
	}
	if version := digest(class.Generation, class.Annotations, p.process.kubernetes); version != state.resolvedFor {
		state.resolvedFor, state.refreshAt, state.retryAt = version, p.now, p.now
	}
	if p.reached(state.refreshAt) {
		p.report(p.withBackoff(class.UID, func() error {
			err := p.resolve(ctx, class)
			state.status = &class.Status
			if err == nil {
				state.refreshAt = p.now.Add(refreshInterval)
				p.wakeAt(state.refreshAt)
			}
			return err
		}))
	}
	return p.writeStatus(ctx, &class.object, read, class.Status)
}

// resolve fills in a class's status. As upstream, a call that fails leaves its condition as it was.
// It also returns an error for a selector that matches nothing, so that it is soon tried again.
func (p *pass) resolve(ctx context.Context, class *nodeClass) error {
	status, errs := &class.Status, []error{}
	status.Conditions = slices.Clone(status.Conditions)
	var dependents []string
	for _, step := range []struct {
		condition string
		resolve   func(context.Context, *nodeClass) (metav1.Condition, error)
	}{
		{amisReady, p.resolveAMIs}, {subnetsReady, p.resolveSubnets}, {securityGroupsReady, p.resolveSecurityGroups}, {profileReady, p.resolveProfile},
	} {
		dependents = append(dependents, step.condition)
		condition, err := step.resolve(ctx, class)
		if err == nil {
			status.Conditions.set(class.Generation, condition)
		}
		if condition.Status == metav1.ConditionFalse {
			err = errors.New(condition.Message)
		}
		errs = append(errs, err)
	}
	if p.since("1.3") {
		condition, err := p.validate(ctx, class, dependents)
		if err == nil || condition.Type != "" {
			status.Conditions.set(class.Generation, condition)
		}
		dependents, errs = append(dependents, validated), append(errs, err)
	}
	status.Conditions.setReady(class.Generation, dependents...)
	if !p.since("1.0") {
		status.Conditions = onlyReady(status.Conditions, class.Generation)
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("resolve EC2NodeClass %s: %w", class.Name, err)
	}
	return nil
}

// onlyReady gives the one condition that a class had before v1.
func onlyReady(all conditions, generation int64) conditions {
	for _, part := range [][2]string{{amisReady, "AMIs"}, {subnetsReady, "subnets"}, {securityGroupsReady, "security groups"}, {profileReady, "instance profile"}} {
		if !all.isTrue(part[0]) {
			all.set(generation, failed(ready, "NodeClassNotReady", "Failed to resolve "+part[1]))
			break
		}
	}
	return conditions{all.get(ready)}
}

// finalizeClass waits for the class's NodeClaims, and then deletes its instance profiles.
func (p *pass) finalizeClass(ctx context.Context, class *nodeClass) error {
	inUse := slices.ContainsFunc(p.claims, func(claim *nodeClaim) bool { return claim.Spec.NodeClassRef.Name == class.Name })
	if inUse || !slices.Contains(class.Finalizers, classFinalizer) {
		return nil
	}
	return p.withBackoff(class.UID, func() error {
		if err := p.deleteProfiles(ctx, class); err != nil {
			return err
		}
		return p.setFinalizer(ctx, &class.object, classFinalizer, false)
	})
}
