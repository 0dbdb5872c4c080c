package karpenter

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

const aboutPermissions = "Karpenter's permissions"

// assess advises on each controller whose version does not suit the cluster, or whose role lacks permissions.
func assess(a *kind.Assessment, found assessmentFacts) {
	a.CheckRan(helmReleaseName, "whether Karpenter runs, and with which permissions", found.err)
	for _, c := range found.controllers {
		assessVersion(a, c)
		if c.hasKnownPermissions() && assessRole(a, c) {
			assessPermissions(a, c)
		}
	}
}

// controllerOf takes what a Deployment says. It trusts the image over the chart's label, which stays as it is when only the image is changed.
func controllerOf(deployment *appsv1.Deployment) controller {
	pod := deployment.Spec.Template.Spec
	container := lo.FindOrElse(pod.Containers, pod.Containers[0], func(c corev1.Container) bool { return c.Name == "controller" })
	image, _, _ := strings.Cut(container.Image, "@")
	c := controller{
		name: "Deployment " + deployment.Namespace + "/" + deployment.Name, version: version(image[strings.LastIndex(image, ":")+1:]),
		namespace: deployment.Namespace, serviceAccount: cmp.Or(pod.ServiceAccountName, "default"),
	}
	if !strings.Contains(string(c.version), ".") || c.version.Minor() == "" {
		c.version = version(deployment.Labels[versionLabel])
	}
	for _, variable := range container.Env {
		if variable.Name == "INTERRUPTION_QUEUE" {
			c.queue = variable.Value
		}
	}
	return c
}

// hasKnownPermissions tells whether the table has permissions for the controller's version. A newer one needs those of the newest.
func (c controller) hasKnownPermissions() bool {
	_, known := table().find(c.version)
	return known || table().newest().Version.Before(c.version)
}

func (c controller) hasRoleIn(account string) bool {
	place, _ := cloud.PlaceOf(c.roleARN)
	return place.Account == account
}

func (c controller) runsOn(in kind.Input) bool {
	_, unsupported := plan.FirstBlocker(checkVersion(c.version.Minor(), version(in.KubernetesVersion())))
	return !unsupported
}

// needs lists the statements of the controller's version. Any node role will do, since a node class may name any.
func (c controller) needs(in kind.Input) []policydoc.Statement {
	scope := policyScope{target: in.AWS, clusterARN: aws.ToString(in.Cluster.Arn), nodeRoleARN: "*"}
	if c.queue != "" {
		scope.queueARN = in.AWS.ARN("sqs", c.queue)
	}
	return scope.statements(c.version)
}

// assessVersion reports what cannot be checked for a version that the table lacks.
func assessVersion(a *kind.Assessment, c controller) {
	oldest, newest := table().oldest().Version, table().newest().Version
	switch _, known := table().find(c.version); {
	case known:
	case c.version.Minor() == "":
		a.Skip(c.name, aboutPermissions, "neither its image nor its labels give its version", "Give the Deployment the label app.kubernetes.io/version.")
	case newest.Before(c.version):
		a.Skip(c.name, "what Karpenter "+string(c.version)+" needs beyond "+string(newest),
			"that is the newest version that it knows", "Read Karpenter's upgrade guide, or upgrade Fitout.")
	default:
		a.Skip(c.name, aboutPermissions, "it runs "+string(c.version)+", and Fitout knows the versions from "+string(oldest), "Upgrade Karpenter.")
	}
}

// assessRole reports a role that is missing or could not be read, and tells whether there is one to go on with.
func assessRole(a *kind.Assessment, c controller) (found bool) {
	if !a.CheckRan(c.name, aboutPermissions, c.roleARNErr) {
		return false
	}
	if !c.hasRoleIn(a.AWS.Account) {
		a.Skip(c.name, aboutPermissions, "the service account "+c.namespace+"/"+c.serviceAccount+" has no role of this account, by Pod Identity or by IRSA",
			"Unless it gets its credentials elsewhere on purpose, request a karpenter enablement.")
		return false
	}
	if !a.CheckRan(c.roleARN, aboutPermissions, c.roleErr) {
		return false
	}
	if !c.role.Exists() {
		a.Advise(kind.Offer{},
			plan.Warning("karpenter_role_missing", c.roleARN, "Karpenter's %s is to run as the role %s, which does not exist.", c.name, c.roleARN).
				WithRemedy("Make it again with what made it. If that was Fitout, a drift check of the enablement offers the repair."))
	}
	return c.role.Exists()
}

func assessPermissions(a *kind.Assessment, c controller) {
	if !c.runsOn(a.Input) {
		a.Advise(kind.Offer{}, plan.Warning("karpenter_unsupported", c.name, "Karpenter %s does not support Kubernetes %s.", c.version, a.KubernetesVersion()).
			WithRemedy("Upgrade it by Karpenter's upgrade guide, with the permissions of each version before its controller."))
	}
	missing := missingPermissions(c.permissions, c.needs(a.Input))
	if len(missing) == 0 {
		return
	}
	a.Advise(offerPermissions(a, c), plan.Warning("karpenter_permissions_behind", aws.ToString(c.role.Arn),
		"Karpenter %s needs what its role %s does not allow: %s.", c.version, aws.ToString(c.role.RoleName), strings.Join(missing, ", ")).
		WithRemedy("Give the role the permissions of %s.", c.version.Minor()))
}
