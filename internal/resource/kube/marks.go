package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ObserveMarks implements plan.Marked.
func (o Object) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	live, err := o.On.Get(ctx, kube.RefOf(o.Manifest).AnyVersion())
	if live == nil {
		return plan.Marks{}, err
	}
	return plan.Marks{Owner: manifest.OwnerOf(live), Removal: []plan.Write{manifest.Unmark(o.On, live)}}, nil
}

// ObserveMarks implements plan.Marked.
func (a RoleAnnotation) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	live, err := kube.Get[corev1.ServiceAccount](ctx, a.On, a.ref())
	if live == nil {
		return plan.Marks{}, err
	}
	return plan.Marks{Owner: RoleAnnotationOwner(live), Removal: []plan.Write{a.patch(live, map[string]any{roleMarkAnnotation: nil})}}, nil
}

// ObserveMarks implements plan.Marked.
func (m NodeRoleMapping) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	auth, err := readAWSAuth(ctx, m.On)
	if err != nil {
		return plan.Marks{}, err
	}
	return plan.Marks{Owner: auth.ownerOf(m.role()), Removal: []plan.Write{auth.write(m.On, auth.configMap.Data[mapRolesKey], m.role(), plan.Owner{})}}, nil
}
