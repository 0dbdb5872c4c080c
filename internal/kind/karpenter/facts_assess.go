package karpenter

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// assessmentFacts is the cluster's Karpenter controllers, whoever installed them. Each error in it becomes a skipped check.
type assessmentFacts struct {
	controllers []controller
	err         error
}

// controller is a Deployment of Karpenter, with as much of its role as the assessment needs.
type controller struct {
	// name is the Deployment's, for messages.
	name, namespace, serviceAccount string
	version                         version
	// queue is empty where it handles no interruptions.
	queue string

	// roleARN is empty where the service account has no role.
	roleARN    string
	byIRSA     bool
	roleARNErr error

	role        iam.LiveRole
	permissions policydoc.Document
	roleErr     error

	// nodeRoleARN is read only for an offer to adopt the role. It is empty where none was found.
	nodeRoleARN string
	nodeRoleErr error
}

func gatherAssessmentFacts(ctx context.Context, a *kind.Assessment) assessmentFacts {
	deployments, err := kube.List[appsv1.Deployment](ctx, a.Kube, kube.Kind("apps/v1", "Deployment"), kube.Query{Labels: "app.kubernetes.io/name=karpenter"})
	found := assessmentFacts{err: err}
	for _, deployment := range deployments {
		found.controllers = append(found.controllers, readController(ctx, a, deployment))
	}
	return found
}

// readController stops at the first answer that ends the controller's assessment.
func readController(ctx context.Context, a *kind.Assessment, deployment *appsv1.Deployment) controller {
	c := controllerOf(deployment)
	if !c.hasKnownPermissions() {
		return c
	}
	c.roleARN, c.byIRSA, c.roleARNErr = readRoleARN(ctx, a.Input, c)
	if c.roleARNErr != nil || !c.hasRoleIn(a.AWS.Account) {
		return c
	}
	c.role, c.roleErr = iam.ReadRole(ctx, a.AWS, iam.NameInARN(c.roleARN))
	if c.roleErr == nil {
		c.permissions, c.roleErr = iam.ReadPermissions(ctx, a.AWS, c.role)
	}
	if c.roleErr == nil && c.role.Exists() && offersAdoption(a, c) {
		c.nodeRoleARN, c.nodeRoleErr = readNodeRoleARN(ctx, a.Input, c)
	}
	return c
}

// readRoleARN finds the role of the controller's service account. A pod that could have both gets Pod Identity.
func readRoleARN(ctx context.Context, in kind.Input, c controller) (arn string, byIRSA bool, err error) {
	association, err := eks.PodIdentity{AWS: in.AWS, Namespace: c.namespace, ServiceAccount: c.serviceAccount}.Read(ctx)
	if err != nil {
		return "", false, err
	}
	if association != nil {
		return cmp.Or(aws.ToString(association.TargetRoleArn), aws.ToString(association.RoleArn)), false, nil
	}
	ref := kube.Ref{Kind: kube.Kind("v1", "ServiceAccount"), Namespace: c.namespace, Name: c.serviceAccount}
	account, err := kube.Get[corev1.ServiceAccount](ctx, in.Kube, ref)
	if account == nil {
		return "", false, err
	}
	return account.Annotations[kit.RoleAnnotation], true, nil
}

// readNodeRoleARN finds a role that the controller may pass by name, or else a node class's.
func readNodeRoleARN(ctx context.Context, in kind.Input, c controller) (string, error) {
	names := c.passableRoles(in.AWS)
	if len(names) == 0 {
		classes, err := in.Kube.List(ctx, kube.Kind("karpenter.k8s.aws/", nodeClassKind), kube.Query{})
		if err != nil {
			return "", err
		}
		for _, class := range classes {
			if name, _, _ := unstructured.NestedString(class.Object, "spec", "role"); name != "" {
				names = append(names, iam.NameInARN(name))
			}
		}
	}
	for _, name := range sets.List(sets.New(names...)) {
		if role, err := iam.ReadRole(ctx, in.AWS, name); err != nil || role.Exists() {
			return aws.ToString(role.Arn), err
		}
	}
	return "", nil
}
