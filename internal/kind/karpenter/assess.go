package karpenter

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

const aboutPermissions = "Karpenter's permissions"

// running is a controller as it was found, whoever installed it.
type running struct {
	*kind.Assessment
	// name is its Deployment's, for messages.
	name, namespace, serviceAccount string
	version                         version
	// queue is empty where it hears of no interruptions.
	queue       string
	byIRSA      bool
	role        iam.LiveRole
	permissions policydoc.Document
}

// Assess implements kind.Assessor. A cluster with no controller has no finding.
func (Kind) Assess(ctx context.Context, a *kind.Assessment) {
	deployments, err := kube.List[appsv1.Deployment](ctx, a.Kube, kube.Kind("apps/v1", "Deployment"), kube.Query{Labels: "app.kubernetes.io/name=karpenter"})
	a.Ran(releaseName, "whether Karpenter runs, and with which permissions", err)
	for _, deployment := range deployments {
		if r := runningAs(a, deployment); r.isKnown() && r.readRole(ctx) {
			r.assess(ctx)
		}
	}
}

// runningAs trusts the image over the chart's label, which stays as it is when only the image is changed.
func runningAs(a *kind.Assessment, deployment *appsv1.Deployment) *running {
	pod := deployment.Spec.Template.Spec
	controller := pod.Containers[0]
	for _, container := range pod.Containers {
		if container.Name == "controller" {
			controller = container
		}
	}
	r := &running{
		Assessment: a, name: "Deployment " + deployment.Namespace + "/" + deployment.Name,
		namespace: deployment.Namespace, serviceAccount: cmp.Or(pod.ServiceAccountName, "default"),
	}
	image, _, _ := strings.Cut(controller.Image, "@")
	if r.version = version(image[strings.LastIndex(image, ":")+1:]); !strings.Contains(string(r.version), ".") || r.version.Minor() == "" {
		r.version = version(deployment.Labels["app.kubernetes.io/version"])
	}
	for _, variable := range controller.Env {
		if variable.Name == "INTERRUPTION_QUEUE" {
			r.queue = variable.Value
		}
	}
	return r
}

// isKnown tells whether the table has anything to hold the controller to.
func (r *running) isKnown() bool {
	oldest, newest := table().Releases[0].Version, table().newest().Version
	switch _, known := table().find(r.version); {
	case known:
		return true
	case r.version.Minor() == "":
		r.Skip(r.name, aboutPermissions, "neither its image nor its labels give its version", "Give the Deployment the label app.kubernetes.io/version.")
	case newest.Before(r.version):
		r.Skip(r.name, "what Karpenter "+string(r.version)+" needs beyond "+string(newest), "that is the newest release that it knows", "Read Karpenter's upgrade guide, or upgrade Fitout.")
		return true
	default:
		r.Skip(r.name, aboutPermissions, "it runs "+string(r.version)+", and Fitout knows the releases from "+string(oldest), "Upgrade Karpenter.")
	}
	return false
}

func (r *running) readRole(ctx context.Context) (found bool) {
	arn, err := r.findRole(ctx)
	if !r.Ran(r.name, aboutPermissions, err) {
		return false
	}
	if place, _ := cloud.PlaceOf(arn); place.Account != r.AWS.Account {
		r.Skip(r.name, aboutPermissions, "the service account "+r.namespace+"/"+r.serviceAccount+" has no role of this account, by Pod Identity or by IRSA",
			"Unless it gets its credentials elsewhere on purpose, request a karpenter enablement.")
		return false
	}
	if r.role, err = iam.ReadRole(ctx, r.AWS, iam.NameInARN(arn)); err == nil {
		r.permissions, err = iam.ReadPermissions(ctx, r.AWS, r.role)
	}
	if !r.Ran(arn, aboutPermissions, err) {
		return false
	}
	if !r.role.Exists() {
		r.Advise(kind.Offer{}, plan.Warning("karpenter_role_missing", arn, "Karpenter's %s is to run as the role %s, which does not exist.", r.name, arn).
			WithRemedy("Make it again with what made it. If that was Fitout, a drift check of the enablement offers the repair."))
	}
	return r.role.Exists()
}

// findRole is empty where there is none. A pod that could have both gets Pod Identity.
func (r *running) findRole(ctx context.Context) (arn string, err error) {
	association, err := eks.PodIdentity{AWS: r.AWS, Namespace: r.namespace, ServiceAccount: r.serviceAccount}.Read(ctx)
	if err != nil {
		return "", err
	} else if association != nil {
		return cmp.Or(aws.ToString(association.TargetRoleArn), aws.ToString(association.RoleArn)), nil
	}
	account, err := kube.Get[corev1.ServiceAccount](ctx, r.Kube, kube.Ref{Kind: kube.Kind("v1", "ServiceAccount"), Namespace: r.namespace, Name: r.serviceAccount})
	if account == nil {
		return "", err
	}
	r.byIRSA = true
	return account.Annotations[kit.RoleAnnotation], nil
}

func (r *running) assess(ctx context.Context) {
	kubernetes := version(r.KubernetesVersion())
	_, unsupported := plan.FirstBlocker(checkVersion(r.version.Minor(), kubernetes))
	if unsupported {
		r.Advise(kind.Offer{}, plan.Warning("karpenter_unsupported", r.name, "Karpenter %s does not support Kubernetes %s.", r.version, kubernetes).
			WithRemedy("Upgrade it by Karpenter's upgrade guide, with the permissions of each release before its controller."))
	}
	missing := missingFrom(r.permissions, r.needs())
	if len(missing) == 0 {
		return
	}
	offer := kind.NoOffer("No request is offered for a release that the cluster does not support.")
	if !unsupported {
		offer = r.offer(ctx)
	}
	r.Advise(offer, plan.Warning("karpenter_permissions_behind", aws.ToString(r.role.Arn),
		"Karpenter %s needs what its role %s does not allow: %s.", r.version, aws.ToString(r.role.RoleName), strings.Join(missing, ", ")).
		WithRemedy("Give the role the permissions of %s.", r.version.Minor()))
}

// needs takes any node role to do, since a node class may name any.
func (r *running) needs() []policydoc.Statement {
	d := &design{Builder: kit.Builder{Input: r.Input}, version: r.version}
	d.outputs.NodeIAMRoleARN = new("*")
	if r.queue != "" {
		d.outputs.QueueARN = new(r.AWS.ARN("sqs", r.queue))
	}
	return d.builtInStatements()
}
