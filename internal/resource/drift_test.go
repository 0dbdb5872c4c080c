package resource_test

import (
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// excuse stands in for an edit or an erasure that a type cannot have, and says why.
func excuse(why string) func() error { return func() error { return excused(why) } }

type excused string

func (e excused) Error() string { return string(e) }

// repairsDrift starts from a resource that is as wanted. The plan that a drift check would show has to fix it.
func repairsDrift(ours *enablement, s specimen, want plan.Resource) {
	for _, drift := range []struct {
		what   string
		cause  func() error
		action plan.Action
	}{
		{"an outside edit", s.edit, plan.ActionUpdate},
		{"an outside deletion", s.erase, plan.ActionCreate},
	} {
		if drift.cause == nil {
			ours.t.Fatalf("the specimen has neither %s nor an excuse", drift.what)
		}
		err := drift.cause()
		if _, isExcused := errors.AsType[excused](err); isExcused {
			continue
		}
		check(ours.t, err)
		ours.converge("the repair of "+drift.what, want, drift.action)
		ours.converge("a check after the repair of "+drift.what, want, plan.ActionNone)
	}
}

func inTurn(steps ...func() error) func() error {
	return func() error {
		for _, step := range steps {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *env) deletingRole(name string, policies ...string) func() error {
	var steps []func() error
	for _, policy := range policies {
		steps = append(steps, calling(s, s.aws.IAM.DetachRolePolicy, &iam.DetachRolePolicyInput{RoleName: &name, PolicyArn: &policy}))
	}
	return inTurn(append(steps, calling(s, s.aws.IAM.DeleteRole, &iam.DeleteRoleInput{RoleName: &name}))...)
}

func (s *env) deletingPolicy(arn string) func() error {
	return func() error {
		listed, err := s.aws.IAM.ListPolicyVersions(s.ctx, &iam.ListPolicyVersionsInput{PolicyArn: &arn})
		check(s.t, err)
		for _, version := range listed.Versions {
			if !version.IsDefaultVersion {
				check(s.t, calling(s, s.aws.IAM.DeletePolicyVersion, &iam.DeletePolicyVersionInput{PolicyArn: &arn, VersionId: version.VersionId})())
			}
		}
		return calling(s, s.aws.IAM.DeletePolicy, &iam.DeletePolicyInput{PolicyArn: &arn})()
	}
}

func (s *env) deletingAssociation() error {
	listed, err := s.aws.EKS.ListPodIdentityAssociations(s.ctx, &eks.ListPodIdentityAssociationsInput{ClusterName: s.cluster.Name})
	check(s.t, err)
	return calling(s, s.aws.EKS.DeletePodIdentityAssociation,
		&eks.DeletePodIdentityAssociationInput{ClusterName: s.cluster.Name, AssociationId: listed.Associations[0].AssociationId})()
}

func (s *env) deletingRule(name, target string) func() error {
	return inTurn(
		calling(s, s.aws.Events.RemoveTargets, &eventbridge.RemoveTargetsInput{Rule: &name, Ids: []string{target}}),
		calling(s, s.aws.Events.DeleteRule, &eventbridge.DeleteRuleInput{Name: &name}))
}

func (s *env) freeingQueueNames() error {
	return s.aws.Sandbox.FreeQueueNames(s.ctx, s.aws.ID, s.aws.Region)
}

func (s *env) untaggingAccessEntry(role, key string) func() error {
	return func() error {
		entry, err := s.aws.EKS.DescribeAccessEntry(s.ctx, &eks.DescribeAccessEntryInput{ClusterName: s.cluster.Name, PrincipalArn: &role})
		check(s.t, err)
		return calling(s, s.aws.EKS.UntagResource, &eks.UntagResourceInput{ResourceArn: entry.AccessEntry.AccessEntryArn, TagKeys: []string{key}})()
	}
}

func (s *env) running(program string, args ...string) func() error {
	return func() error {
		_, err := s.aws.Run(s.t, s.cluster, "", program, args...)
		return err
	}
}

// losingCredentials starts one more pod like the first, which misses its role.
func (s *env) losingCredentials(annotations map[string]string) func() error {
	return func() error {
		s.aws.Fault(s.t, sandbox.Fault{Effect: sandbox.MissCredentials, Pod: "late"})
		return creating(s, s.admin().CoreV1().Pods("default").Create, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "late", Annotations: annotations},
			Spec:       corev1.PodSpec{ServiceAccountName: "app", Containers: []corev1.Container{{Name: "app", Image: "app"}}},
		})()
	}
}
