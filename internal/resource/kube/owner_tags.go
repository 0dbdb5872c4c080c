package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ObserveOwnerTags implements plan.Tagged.
func (o Object) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	live, err := o.Kube.Get(ctx, kube.RefOf(o.Manifest).AnyVersion())
	if live == nil {
		return plan.OwnerTags{}, err
	}
	return plan.OwnerTags{Owner: manifest.OwnerOf(live), Removal: []plan.Write{manifest.Unmark(o.Kube, live)}}, nil
}

// ObserveOwnerTags implements plan.Tagged.
func (a RoleAnnotation) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	live, err := kube.Get[corev1.ServiceAccount](ctx, a.Kube, a.ref())
	if live == nil {
		return plan.OwnerTags{}, err
	}
	return plan.OwnerTags{Owner: RoleAnnotationOwner(live), Removal: []plan.Write{a.patch(live, map[string]any{roleOwnerAnnotation: nil})}}, nil
}

// ObserveOwnerTags implements plan.Tagged.
func (m NodeRoleMapping) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	auth, err := readAWSAuth(ctx, m.Kube)
	if err != nil {
		return plan.OwnerTags{}, err
	}
	return plan.OwnerTags{
		Owner: auth.ownerOf(m.role()), Removal: []plan.Write{auth.write(m.Kube, auth.configMap.Data[mapRolesKey], m.role(), plan.Owner{})},
	}, nil
}
