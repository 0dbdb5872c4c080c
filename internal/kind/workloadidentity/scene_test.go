package workloadidentity

import (
	"encoding/json"
	"fmt"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// The keys of the enablement of specWith.
const (
	roleKey        plan.Key = "iam.role/shop-app"
	policyKey      plan.Key = "iam.policy/shop-app-statements"
	agentKey       plan.Key = "eks.addon/eks-pod-identity-agent"
	providerKey    plan.Key = "iam.oidc-provider/oidc.eks.us-west-2.amazonaws.com/id/AB12"
	associationKey plan.Key = "eks.pod-identity-association/shop/app"
	annotationKey  plan.Key = "kube.role-annotation/shop/app"
	trialKey       plan.Key = "kube.credentials-trial/shop/app"
	oldTrustKey    plan.Key = "kube.old-trust/shop-app"

	roleARN      = "arn:aws:iam::123456789012:role/shop-app"
	otherRoleARN = "arn:aws:iam::123456789012:role/theirs"
)

func restartKey(name string) plan.Key {
	return plan.NewKey(kuberesource.CredentialsRestartType, "StatefulSet/shop/"+name)
}

// specWith is for the service account shop/app, with one statement and more fields.
func specWith(fields string) string {
	return `{namespace: shop, service_account: app, role_name: shop-app, statements: [{actions: ["sqs:SendMessage"], resources: ["*"]}], ` + fields + `}`
}

// scene is a request and its facts. It starts as a first request, for a service account that exists and has no pods.
type scene struct {
	t *testing.T
	kind.Input
	facts
}

// given changes a scene.
type given func(*scene)

func newScene(t *testing.T, givens []given) *scene {
	s := &scene{t: t, Input: bt.Input(t), facts: facts{kube: &kubeFacts{account: &corev1.ServiceAccount{}}}}
	for _, change := range givens {
		change(s)
	}
	return s
}

func buildWith(t *testing.T, spec string, givens ...given) plan.DesiredState {
	t.Helper()
	s := newScene(t, givens)
	s.Spec = bt.Spec(t, Kind{}, spec)
	desired, err := build(s.Input, parseSpec(s.Spec), s.facts)
	if err != nil {
		t.Fatal(err)
	}
	return desired
}

func kubeUnread(s *scene)       { s.kube = nil }
func noServiceAccount(s *scene) { s.kube.account = nil }
func noNamespace(s *scene)      { s.kube.account, s.kube.namespaceMissing = nil, true }
func adopting(s *scene)         { s.Adopt = true }

func kubeUnreachable(s *scene) {
	s.kube, s.kubeOptional, s.kubeFailure = nil, true, &cloud.Failure{Message: "no route"}
}

func accountInGit(s *scene) {
	s.kube.account.Labels = map[string]string{"kustomize.toolkit.fluxcd.io/name": "apps"}
}

func onFargate(s *scene) {
	s.compute.FargateProfiles = []ekstypes.FargateProfile{
		{FargateProfileName: new("serverless"), Selectors: []ekstypes.FargateProfileSelector{{Namespace: new("shop")}}},
	}
}

func pinned(name, value string) given { return func(s *scene) { s.Pins = plan.Pins{name: value} } }

// annotated is someone else's annotation.
func annotated(role string) given {
	return func(s *scene) { s.kube.account.Annotations = map[string]string{kit.RoleAnnotation: role} }
}

func theirAssociation(s *scene) {
	s.association = &ekstypes.PodIdentityAssociation{RoleArn: new(otherRoleARN), AssociationId: new("a-1")}
}

// roleAt is a role that exists, and is not on record.
func roleAt(path string) given {
	return func(s *scene) { s.role.RoleName, s.role.Path = new("shop-app"), &path }
}

// applied is an enablement whose last request has succeeded in a mode.
func applied(by mode) given {
	return func(s *scene) {
		s.LastSpec, s.LastPins = bt.Spec(s.t, Kind{}, specWith("")), plan.Pins{modePin: string(by)}
		id := newIdentity(s.Input, parseSpec(s.LastSpec), facts{})
		roleAt("/")(s)
		s.role.Trust = policydoc.New(id.trust(by))
		s.Records = append(bt.Created(policyKey, id.bindingKey(by)), plan.Record{Key: roleKey, Purpose: "role of shop/app", Ownership: plan.Created})
		if by == podIdentity {
			s.association = &ekstypes.PodIdentityAssociation{RoleArn: new(roleARN), AssociationId: new("a-1"), Tags: s.Owner.Tags()}
			return
		}
		owner, _ := json.Marshal(map[string]any{"owner": s.Owner.Tags()})
		s.kube.account.Annotations = map[string]string{kit.RoleAnnotation: roleARN, "fitout/role-arn-owner": string(owner)}
	}
}

// pod is a bare pod that has the role in a mode, or not at all.
func pod(name string, by mode) given {
	env := map[mode][]corev1.EnvVar{irsa: {{Name: "AWS_ROLE_ARN", Value: roleARN}}, podIdentity: {{Name: "AWS_CONTAINER_CREDENTIALS_FULL_URI"}}}
	return func(s *scene) {
		s.kube.pods = append(s.kube.pods, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Env: env[by]}}},
		})
	}
}

// workload is a StatefulSet of two replicas, with one such pod.
func workload(name string, by mode, edits ...func(*kuberesource.RollingWorkload)) given {
	return func(s *scene) {
		set := bt.Parse[kuberesource.RollingWorkload](s.t, fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: %s, uid: %[1]s},
			spec: {replicas: 2, template: {spec: {containers: [{name: app}]}}}}`, name))
		for _, edit := range edits {
			edit(set)
		}
		s.kube.workloads = append(s.kube.workloads, set)
		pod(name+"-0", by)(s)
		own := s.kube.pods[len(s.kube.pods)-1]
		own.OwnerReferences, own.Spec.OS = []metav1.OwnerReference{{UID: set.UID, Controller: new(true)}}, set.Spec.Template.Spec.OS
	}
}

func windows(set *kuberesource.RollingWorkload) {
	set.Spec.Template.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
}
