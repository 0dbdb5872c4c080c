package pools

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// ReadControllers finds the cluster's controllers by the label of Karpenter's chart.
func ReadControllers(ctx context.Context, cluster *kube.Cluster) ([]Controller, error) {
	deployments, err := karpenter.ReadDeployments(ctx, cluster)
	return lo.Map(deployments, func(deployment *appsv1.Deployment, _ int) Controller { return controllerOf(deployment) }), err
}

// ReadRoleARN finds the role of a controller's service account. A pod that could have both gets Pod Identity.
func ReadRoleARN(ctx context.Context, in kind.Input, c Controller) (arn string, byIRSA bool, err error) {
	if arn, err = ReadAssociatedRole(ctx, in.AWS, c); arn != "" || err != nil {
		return arn, false, err
	}
	ref := kube.Ref{Kind: kube.Kind("v1", "ServiceAccount"), Namespace: c.Namespace, Name: c.ServiceAccount}
	account, err := kube.Get[corev1.ServiceAccount](ctx, in.Kube, ref)
	if account == nil {
		return "", false, err
	}
	return account.Annotations[kit.RoleAnnotation], true, nil
}

// ReadAssociatedRole finds the role that a controller gets by Pod Identity, if any. It does not dial the cluster.
func ReadAssociatedRole(ctx context.Context, target cloud.Target, c Controller) (string, error) {
	association, err := eks.PodIdentity{AWS: target, Namespace: c.Namespace, ServiceAccount: c.ServiceAccount}.Read(ctx)
	if association == nil {
		return "", err
	}
	return cmp.Or(aws.ToString(association.TargetRoleArn), aws.ToString(association.RoleArn)), nil
}

func waitForReady(_ context.Context, live *unstructured.Unstructured) (string, error) {
	return whyNotReady(live)
}
