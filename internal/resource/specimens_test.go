package resource_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventstypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"
	sqssdk "github.com/aws/aws-sdk-go-v2/service/sqs"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/events"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/sqs"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

// env is a cluster in an account of its own, whose lists come one item a page.
type env struct {
	*kubetest.Env
	t       *testing.T
	ctx     context.Context
	aws     *sandboxtest.Account
	cluster *ekstypes.Cluster
	on      cloud.Target
	kube    *kube.Cluster
	run     kindtest.Run
}

func newSite(t *testing.T) *env {
	account := sandboxtest.NewAccount(t, sandbox.DefaultRegion)
	account.Fault(t, sandbox.Fault{Effect: sandbox.ShortPages})
	s := &env{Env: kubetest.EnvOf(t, account, account.Cluster(t, "orders")), t: t, ctx: t.Context(), aws: account}
	s.cluster, s.on = s.Cluster, s.Target("conformance")
	s.kube = kube.Connect(s.on, "")
	return s
}

func (s *env) locate(key plan.Key) (plan.Removable, error) {
	return resource.Locate(s.on, s.kube, key)
}

var oldTags, newTags = tagset.Tags{"Kept": "old", "Dropped": "yes"}, tagset.Tags{"Kept": "new", "Added": "yes"}

func allow(action string) policydoc.Document {
	return policydoc.New(policydoc.Statement{Effect: policydoc.Allow, Action: policydoc.Values{action}, Resource: policydoc.Values{"*"}})
}

func admit(service, action string) policydoc.Document {
	return policydoc.New(policydoc.Statement{Effect: policydoc.Allow, Action: policydoc.Values{action}, Principal: policydoc.Principals{"Service": {service}}})
}

// calling makes a step of a specimen from a call of the SDK.
func calling[In, Out, Options any](s *env, call func(context.Context, *In, ...func(*Options)) (*Out, error), input *In) func() error {
	return func() error {
		_, err := call(s.ctx, input)
		return err
	}
}

func (s *env) kubernetes() *kube.Cluster {
	s.aws.StartKubernetes(s.t, s.cluster)
	return s.kube
}

func (s *env) admin() *kubernetes.Clientset {
	s.aws.StartKubernetes(s.t, s.cluster)
	return kubernetes.NewForConfigOrDie(s.aws.Kube(s.t, s.cluster))
}

func creating[Object any](s *env, create func(context.Context, Object, metav1.CreateOptions) (Object, error), object Object) func() error {
	return func() error {
		_, err := create(s.ctx, object, metav1.CreateOptions{})
		return err
	}
}

func patching[Object any](
	s *env, patch func(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (Object, error), name, change string,
) func() error {
	return func() error {
		_, err := patch(s.ctx, name, types.MergePatchType, []byte(change), metav1.PatchOptions{})
		return err
	}
}

// podWithoutCredentials makes the Deployment default/app, whose first pod misses the role of its service account.
func (s *env) podWithoutCredentials() kuberesource.PodCredentials {
	s.aws.NodeGroup(s.t, s.cluster, "system")
	admin := s.admin()
	credentials := kuberesource.PodCredentials{Kube: s.kubernetes(), Namespace: "default", ServiceAccount: "app", RoleARN: s.aws.RoleARN, ByIRSA: true}
	check(s.t, creating(s, admin.CoreV1().ServiceAccounts("default").Create,
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "app", Annotations: map[string]string{"eks.amazonaws.com/role-arn": s.aws.RoleARN}}})())
	missed := s.aws.Fault(s.t, sandbox.Fault{Effect: sandbox.MissCredentials, Times: 1})
	labels := map[string]string{"app": "app"}
	check(s.t, creating(s, admin.AppsV1().Deployments("default").Create,
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "app"}, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: credentials.PodAnnotations()},
				Spec:       corev1.PodSpec{ServiceAccountName: "app", Containers: []corev1.Container{{Name: "app", Image: "app"}}},
			},
		}})())
	kubetest.Eventually(s.t, func() string {
		if pods, err := admin.CoreV1().Pods("default").List(s.ctx, metav1.ListOptions{}); err != nil || len(pods.Items) == 0 || missed.Hits() == 0 {
			return "no pod has missed its credentials"
		}
		return ""
	})
	return credentials
}

var specimens = map[string]func(*env) specimen{
	iam.RoleType: func(s *env) specimen {
		a, b, c := s.aws.Policy(s.t, "a", "s3:GetObject"), s.aws.Policy(s.t, "b", "s3:PutObject"), s.aws.Policy(s.t, "c", "s3:ListBucket")
		return specimen{
			sharing: plan.Exclusive,
			first: iam.Role{
				AWS: s.on, Name: "app", Path: "/team/", MaxSession: 3600, Tags: oldTags,
				Trust: admit("ec2.amazonaws.com", "sts:AssumeRole"), Policies: []iam.Attachment{{ARN: a}, {ARN: b}},
			},
			second: iam.Role{
				AWS: s.on, Name: "app", Path: "/team/", MaxSession: 7200, Tags: newTags, Description: "A + b", Boundary: a,
				Trust: admit("lambda.amazonaws.com", "sts:AssumeRole"), Policies: []iam.Attachment{{ARN: b}, {ARN: c}},
			},
			edit: calling(s, s.aws.IAM.PutRolePolicy,
				&iamsdk.PutRolePolicyInput{RoleName: new("app"), PolicyName: new("hotfix"), PolicyDocument: new(allow("*").JSON())}),
			erase: s.deletingRole("app", b, c),
			theirs: calling(s, s.aws.IAM.CreateRole,
				&iamsdk.CreateRoleInput{RoleName: new("APP"), AssumeRolePolicyDocument: new(admit("ec2.amazonaws.com", "sts:AssumeRole").JSON())}),
		}
	},
	iam.PolicyType: func(s *env) specimen {
		first := iam.Policy{AWS: s.on, Name: "app", Path: "/team/", Document: allow("s3:GetObject"), Tags: oldTags}
		return specimen{
			sharing: plan.Exclusive, first: first,
			second: iam.Policy{AWS: s.on, Name: "app", Path: "/team/", Document: allow("s3:PutObject"), Tags: newTags},
			edit: calling(s, s.aws.IAM.CreatePolicyVersion,
				&iamsdk.CreatePolicyVersionInput{PolicyArn: new(first.ARN()), PolicyDocument: new(allow("*").JSON()), SetAsDefault: true}),
			erase: s.deletingPolicy(first.ARN()),
			theirs: calling(s, s.aws.IAM.CreatePolicy,
				&iamsdk.CreatePolicyInput{PolicyName: new("app"), Path: new("/team/"), PolicyDocument: new(allow("*").JSON())}),
		}
	},
	iam.InstanceProfileType: func(s *env) specimen {
		s.aws.Role(s.t, "a", "ec2.amazonaws.com")
		s.aws.Role(s.t, "b", "ec2.amazonaws.com")
		return specimen{
			sharing: plan.Exclusive,
			first:   iam.InstanceProfile{AWS: s.on, Name: "nodes", Path: "/", RoleName: "a", Tags: oldTags},
			second:  iam.InstanceProfile{AWS: s.on, Name: "nodes", Path: "/", RoleName: "b", Tags: newTags},
			edit: calling(s, s.aws.IAM.RemoveRoleFromInstanceProfile,
				&iamsdk.RemoveRoleFromInstanceProfileInput{InstanceProfileName: new("nodes"), RoleName: new("b")}),
			erase: inTurn(
				calling(s, s.aws.IAM.RemoveRoleFromInstanceProfile,
					&iamsdk.RemoveRoleFromInstanceProfileInput{InstanceProfileName: new("nodes"), RoleName: new("b")}),
				calling(s, s.aws.IAM.DeleteInstanceProfile, &iamsdk.DeleteInstanceProfileInput{InstanceProfileName: new("nodes")})),
			theirs: calling(s, s.aws.IAM.CreateInstanceProfile, &iamsdk.CreateInstanceProfileInput{InstanceProfileName: new("nodes")}),
		}
	},
	iam.OIDCProviderType: func(s *env) specimen {
		provider := iam.OIDCProvider{AWS: s.on, IssuerURL: *s.cluster.Identity.Oidc.Issuer, Tags: oldTags}
		return specimen{
			sharing: plan.Permanent, first: provider,
			edit: calling(s, s.aws.IAM.RemoveClientIDFromOpenIDConnectProvider,
				&iamsdk.RemoveClientIDFromOpenIDConnectProviderInput{OpenIDConnectProviderArn: new(provider.ARN()), ClientID: new(iam.IRSAAudience)}),
			erase: calling(s, s.aws.IAM.DeleteOpenIDConnectProvider, &iamsdk.DeleteOpenIDConnectProviderInput{OpenIDConnectProviderArn: new(provider.ARN())}),
		}
	},
	iam.ServiceLinkedRoleType: func(s *env) specimen {
		return specimen{
			sharing: plan.Permanent, first: iam.ServiceLinkedRole{AWS: s.on, Service: "spot.amazonaws.com", Name: "AWSServiceRoleForEC2Spot"},
			edit:  excuse("only AWS can change what it allows"),
			erase: calling(s, s.aws.IAM.DeleteServiceLinkedRole, &iamsdk.DeleteServiceLinkedRoleInput{RoleName: new("AWSServiceRoleForEC2Spot")}),
		}
	},
	eks.AddonType: func(s *env) specimen {
		return specimen{
			sharing: plan.Permanent,
			first:   eks.Addon{AWS: s.on, Name: "eks-pod-identity-agent", KubernetesVersion: *s.cluster.Version, Tags: oldTags},
			edit:    excuse("any version and any settings will do"),
			erase:   calling(s, s.aws.EKS.DeleteAddon, &ekssdk.DeleteAddonInput{ClusterName: s.cluster.Name, AddonName: new("eks-pod-identity-agent")}),
		}
	},
	eks.AddonType + " that a request is for": func(s *env) specimen {
		role := s.aws.Role(s.t, "cni", "pods.eks.amazonaws.com")
		return specimen{
			sharing: plan.Exclusive,
			first:   eks.Addon{AWS: s.on, Name: "vpc-cni", AddonSettings: eks.AddonSettings{Version: "v1.18.6-eksbuild.1"}, ResolveConflicts: "NONE", Tags: oldTags},
			second: eks.Addon{
				AWS: s.on, Name: "vpc-cni", AddonSettings: eks.AddonSettings{Version: "v1.19.6-eksbuild.1", Values: helm.Values{"tolerations": []any{}}, RoleARN: role},
				ResolveConflicts: "OVERWRITE", Tags: newTags, Preserve: true,
			},
			edit: calling(s, s.aws.EKS.UpdateAddon,
				&ekssdk.UpdateAddonInput{ClusterName: s.cluster.Name, AddonName: new("vpc-cni"), ConfigurationValues: new("{}")}),
			erase:  calling(s, s.aws.EKS.DeleteAddon, &ekssdk.DeleteAddonInput{ClusterName: s.cluster.Name, AddonName: new("vpc-cni")}),
			theirs: calling(s, s.aws.EKS.CreateAddon, &ekssdk.CreateAddonInput{ClusterName: s.cluster.Name, AddonName: new("vpc-cni")}),
		}
	},
	eks.ClusterVersionType: func(s *env) specimen {
		noCheck := func(context.Context, json.RawMessage) (plan.Observation, error) { return plan.Observation{}, nil }
		return specimen{sharing: plan.OneShot, start: plan.ActionUpdate, first: eks.ClusterVersion{
			AWS: s.on, Run: &s.run, Version: eks.MinorAfter(*s.cluster.Version, 1), Check: noCheck,
		}}
	},
	eks.AuthenticationModeType: func(s *env) specimen {
		s.on.Cluster = *s.aws.Cluster(s.t, "legacy", func(cluster *ekssdk.CreateClusterInput) { cluster.AccessConfig.AuthenticationMode = "CONFIG_MAP" }).Name
		final := excuse("EKS cannot go back to CONFIG_MAP")
		return specimen{sharing: plan.Permanent, first: eks.AccessEntriesOn{AWS: s.on}, start: plan.ActionUpdate, edit: final, erase: final}
	},
	iam.RoleType + " that a spec names": func(s *env) specimen {
		theirs := excuse("it is never Fitout's to write, and its kind reports what it lacks")
		return specimen{
			sharing: plan.Permanent, first: iam.ExistingRole{AWS: s.on, ARN: s.aws.RoleARN}, start: plan.ActionReference, edit: theirs, erase: theirs,
		}
	},
	kuberesource.PrerequisiteType: func(*env) specimen {
		ready := func(context.Context) (string, error) { return "", nil }
		theirs := excuse("it is never Fitout's to write, and its kind looks for it each time")
		return specimen{
			sharing: plan.Permanent, first: kuberesource.Prerequisite{Name: "found", Ready: ready}, start: plan.ActionReference, edit: theirs, erase: theirs,
		}
	},
	kuberesource.ObjectType: func(s *env) specimen {
		settings := func(data map[string]string) kuberesource.Object {
			object, err := manifest.From(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings", Namespace: "default"}, Data: data})
			check(s.t, err)
			return kuberesource.Object{Kube: s.kubernetes(), Manifest: object, Force: true}
		}
		configMaps := s.admin().CoreV1().ConfigMaps("default")
		return specimen{
			sharing: plan.Exclusive, first: settings(oldTags), second: settings(newTags),
			edit:   patching(s, configMaps.Patch, "settings", `{"data": {"Kept": "edited"}}`),
			erase:  func() error { return configMaps.Delete(s.ctx, "settings", metav1.DeleteOptions{}) },
			theirs: creating(s, configMaps.Create, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}),
		}
	},
	kuberesource.NodeRoleMappingType: func(s *env) specimen {
		role, configMaps := s.on.IAMARN("role/team/nodes"), s.admin().CoreV1().ConfigMaps("kube-system")
		entry := fmt.Sprintf(`{"data": {"mapRoles": "- {rolearn: '%s', username: other}"}}`, s.on.IAMARN("role/nodes"))
		return specimen{
			sharing: plan.Shared,
			first:   kuberesource.NodeRoleMapping{Kube: s.kubernetes(), RoleARN: role, Type: "EC2_LINUX"},
			second:  kuberesource.NodeRoleMapping{Kube: s.kubernetes(), RoleARN: role, Type: "EC2_WINDOWS"},
			edit:    patching(s, configMaps.Patch, "aws-auth", entry),
			erase:   patching(s, configMaps.Patch, "aws-auth", `{"data": {"mapRoles": null}}`),
			theirs:  patching(s, configMaps.Patch, "aws-auth", entry),
		}
	},
	kuberesource.PodCredentialsType: func(s *env) specimen {
		credentials := s.podWithoutCredentials()
		return specimen{
			sharing: plan.Exclusive, first: credentials, edit: excuse("a pod's environment cannot change"),
			erase: s.losingCredentials(credentials.PodAnnotations()),
		}
	},
	kuberesource.CredentialsRestartType: func(s *env) specimen {
		workload := kube.Ref{Kind: kube.Kind("apps/v1", "Deployment"), Namespace: "default", Name: "app"}
		return specimen{
			sharing: plan.OneShot, first: kuberesource.CredentialsRestart{Credentials: s.podWithoutCredentials(), Workload: workload}, start: plan.ActionUpdate,
		}
	},
	kuberesource.CredentialsDryRunType: func(s *env) specimen {
		credentials := kuberesource.PodCredentials{Kube: s.kubernetes(), Namespace: "default", ServiceAccount: "app", RoleARN: s.aws.RoleARN, ByIRSA: true}
		accounts := s.admin().CoreV1().ServiceAccounts("default")
		check(s.t, creating(s, accounts.Create, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "app"}})())
		return specimen{
			sharing: plan.OneShot, first: kuberesource.CredentialsDryRun{Credentials: credentials}, start: plan.ActionNone,
			edit: patching(s, accounts.Patch, "app", fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, kuberesource.IRSAAnnotation, s.aws.RoleARN)),
		}
	},
	iam.RoleWideningType: func(s *env) specimen {
		role := iam.Role{AWS: s.on, Name: "app", Path: "/", MaxSession: 3600, Trust: admit("ec2.amazonaws.com", "sts:AssumeRole")}
		s.enablement(plan.Exclusive, ourOwner).converge("the role", role, plan.ActionCreate)
		chain := policydoc.New(policydoc.Statement{Effect: policydoc.Allow, Action: []string{"sts:AssumeRole"}, Resource: []string{s.on.IAMARN("role/data")}})
		widening := iam.RoleWidening{
			AWS: s.on, Name: role.Name, Trust: new(admit("pods.eks.amazonaws.com", "sts:AssumeRole")), Inline: map[string]policydoc.Document{"target": chain},
		}
		return specimen{sharing: plan.OneShot, first: widening, start: plan.ActionUpdate}
	},
	kuberesource.OldTrustType: func(s *env) specimen {
		role := kuberesource.MovingRole{
			Role: iam.Role{AWS: s.on, Name: "app", Path: "/", MaxSession: 3600, Trust: admit("ec2.amazonaws.com", "sts:AssumeRole")},
			Old:  admit("pods.eks.amazonaws.com", "sts:AssumeRole").Statement[0],
		}
		both := role.Role
		both.Trust = policydoc.New(role.Trust.Statement[0], role.Old)
		s.enablement(plan.Exclusive, ourOwner).converge("the role", both, plan.ActionCreate)
		credentials := kuberesource.PodCredentials{Kube: s.kubernetes(), Namespace: "default", ServiceAccount: "app", RoleARN: role.ARN()}
		return specimen{sharing: plan.OneShot, first: kuberesource.OldTrust{Role: role, Credentials: credentials}, start: plan.ActionUpdate}
	},
	kuberesource.RoleAnnotationType: func(s *env) specimen {
		annotation := func(role string) kuberesource.RoleAnnotation {
			return kuberesource.RoleAnnotation{
				Kube: s.kubernetes(), Namespace: "default", ServiceAccount: "app", RoleARN: s.on.IAMARN("role/" + role), Force: true,
			}
		}
		edit := patching(s, s.admin().CoreV1().ServiceAccounts("default").Patch, "app",
			fmt.Sprintf(`{"metadata": {"annotations": {%q: "other"}}}`, kuberesource.IRSAAnnotation))
		erase := func() error {
			return s.admin().CoreV1().ServiceAccounts("default").Delete(s.ctx, "app", metav1.DeleteOptions{})
		}
		return specimen{sharing: plan.Exclusive, first: annotation("a"), second: annotation("b"), edit: edit, erase: erase, theirs: edit}
	},
	helm.ReleaseType: func(s *env) specimen {
		charts, err := helm.NewSources(helm.Settings{Repository: s.aws.Sandbox.ChartRepository()})
		check(s.t, err)
		release := func(version, queue string) helm.Release {
			return helm.Release{
				Kube: s.kubernetes(), Charts: charts, Namespace: "default", Name: "karpenter", Chart: helm.Karpenter, Version: version, SkipCRDs: true,
				Force:  true,
				Values: helm.Values{"replicas": 0, "settings": helm.Values{"clusterName": "orders", "interruptionQueue": queue}},
			}
		}
		return specimen{
			sharing: plan.Exclusive, first: release("1.13.0", "notices"), second: release("1.14.1", ""),
			edit:  patching(s, s.admin().AppsV1().Deployments("default").Patch, "karpenter", `{"spec": {"replicas": 3}}`),
			erase: s.running("helm", "uninstall", "karpenter"),
			theirs: func() error {
				_, err := s.aws.Run(s.t, s.cluster, "", "helm", "install", "karpenter", "karpenter", "--repo", s.aws.Sandbox.ChartRepository(), "--set",
					"settings.clusterName=orders")
				return err
			},
		}
	},
	eks.AccessEntryType: func(s *env) specimen {
		role := s.aws.Role(s.t, "nodes", "ec2.amazonaws.com")
		return specimen{
			sharing: plan.Shared,
			first:   eks.AccessEntry{AWS: s.on, RoleARN: role, Type: "EC2_LINUX", Tags: oldTags},
			second:  eks.AccessEntry{AWS: s.on, RoleARN: role, Type: "EC2_WINDOWS", Tags: newTags},
			edit:    s.untaggingAccessEntry(role, "Kept"),
			erase:   calling(s, s.aws.EKS.DeleteAccessEntry, &ekssdk.DeleteAccessEntryInput{ClusterName: s.cluster.Name, PrincipalArn: &role}),
			theirs: calling(s, s.aws.EKS.CreateAccessEntry,
				&ekssdk.CreateAccessEntryInput{ClusterName: s.cluster.Name, PrincipalArn: &role, Type: new("EC2_WINDOWS")}),
		}
	},
	eks.PodIdentityType: func(s *env) specimen {
		a, b := s.aws.Role(s.t, "a", "pods.eks.amazonaws.com"), s.aws.Role(s.t, "b", "pods.eks.amazonaws.com")
		return specimen{
			sharing: plan.Exclusive,
			first:   eks.PodIdentity{AWS: s.on, Namespace: "shop", ServiceAccount: "app", RoleARN: a, Tags: oldTags},
			second:  eks.PodIdentity{AWS: s.on, Namespace: "shop", ServiceAccount: "app", RoleARN: b, Tags: newTags},
			edit: func() error {
				listed, err := s.aws.EKS.ListPodIdentityAssociations(s.ctx, &ekssdk.ListPodIdentityAssociationsInput{ClusterName: s.cluster.Name})
				check(s.t, err)
				return calling(s, s.aws.EKS.UpdatePodIdentityAssociation,
					&ekssdk.UpdatePodIdentityAssociationInput{
						ClusterName: s.cluster.Name, AssociationId: listed.Associations[0].AssociationId, DisableSessionTags: new(true),
					})()
			},
			erase: s.deletingAssociation,
			theirs: calling(s, s.aws.EKS.CreatePodIdentityAssociation,
				&ekssdk.CreatePodIdentityAssociationInput{ClusterName: s.cluster.Name, Namespace: new("shop"), ServiceAccount: new("app"), RoleArn: &b}),
		}
	},
	sqs.QueueType: func(s *env) specimen {
		first := sqs.Queue{
			AWS: s.on, Name: "notices", RetentionSeconds: 300, ManagedSSE: true, Policy: admit("events.amazonaws.com", "sqs:SendMessage"), Tags: oldTags,
		}
		second := sqs.Queue{
			AWS: s.on, Name: "notices", RetentionSeconds: 600, KMSKey: "alias/notices", KeyReuseSeconds: 60,
			Policy: admit("sns.amazonaws.com", "sqs:SendMessage"), Tags: newTags,
		}
		queueURL := s.aws.Sandbox.URL() + "/" + s.aws.ID + "/notices"
		// SQS holds a deleted queue's name for a minute, so theirs has another.
		theirs := second
		theirs.Name = "taken"
		return specimen{
			sharing: plan.Exclusive, first: first, second: second, wantTheirs: theirs,
			edit:   calling(s, s.aws.SQS.UntagQueue, &sqssdk.UntagQueueInput{QueueUrl: &queueURL, TagKeys: []string{"Kept"}}),
			erase:  inTurn(calling(s, s.aws.SQS.DeleteQueue, &sqssdk.DeleteQueueInput{QueueUrl: &queueURL}), s.freeingQueueNames),
			theirs: calling(s, s.aws.SQS.CreateQueue, &sqssdk.CreateQueueInput{QueueName: new("taken")}),
		}
	},
	events.RuleType: func(s *env) specimen {
		rule := func(source, queue string, tags tagset.Tags) events.Rule {
			return events.Rule{
				AWS: s.on, Name: "notices", Source: source, DetailType: "Notice", TargetID: "queue", TargetARN: s.on.ARN("sqs", queue), Tags: tags,
			}
		}
		return specimen{
			sharing: plan.Exclusive, first: rule("aws.ec2", "a", oldTags), second: rule("aws.health", "b", newTags),
			edit: calling(s, s.aws.Events.PutTargets,
				&eventbridge.PutTargetsInput{Rule: new("notices"), Targets: []eventstypes.Target{{Id: new("stray"), Arn: new(s.on.ARN("sqs", "c"))}}}),
			erase:  s.deletingRule("notices", "queue"),
			theirs: calling(s, s.aws.Events.PutRule, &eventbridge.PutRuleInput{Name: new("notices"), ScheduleExpression: new("rate(5 minutes)")}),
		}
	},
	ec2.TagType: func(s *env) specimen {
		subnet := s.cluster.ResourcesVpcConfig.SubnetIds[:1]
		return specimen{
			sharing: plan.Shared,
			first:   ec2.Tag{AWS: s.on, ResourceID: subnet[0], TagKey: "team/discovery", Value: "a"},
			second:  ec2.Tag{AWS: s.on, ResourceID: subnet[0], TagKey: "team/discovery", Value: "b"},
			edit:    excuse("another value makes it another cluster's tag, which its kind reports and goes around"),
			erase:   calling(s, s.aws.EC2.DeleteTags, &ec2sdk.DeleteTagsInput{Resources: subnet, Tags: []ec2types.Tag{{Key: new("team/discovery")}}}),
			theirs: calling(s, s.aws.EC2.CreateTags,
				&ec2sdk.CreateTagsInput{Resources: subnet, Tags: []ec2types.Tag{{Key: new("team/discovery"), Value: new("c")}}}),
		}
	},
}
