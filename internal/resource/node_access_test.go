package resource_test

import (
	"testing"

	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func (s *env) profile(name, role string, tags tagset.Tags) {
	kt.Must(s.aws.IAM.CreateInstanceProfile(s.ctx, &iamsdk.CreateInstanceProfileInput{
		InstanceProfileName: &name, Tags: tagset.List(tags, func(key, value *string) iamtypes.Tag { return iamtypes.Tag{Key: key, Value: value} }),
	}))(s.t)
	kt.Must(s.aws.IAM.AddRoleToInstanceProfile(s.ctx, &iamsdk.AddRoleToInstanceProfileInput{InstanceProfileName: &name, RoleName: &role}))(s.t)
}

func TestAWayIntoTheClusterStaysForOthersNodes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for name, wayIn := range map[string]func(role string) plan.Resource{
		"entry": func(role string) plan.Resource { return eks.AccessEntry{AWS: s.on, RoleARN: role, Type: "EC2_LINUX"} },
		"line": func(role string) plan.Resource {
			return kuberesource.NodeRoleMapping{Kube: s.kubernetes(), RoleARN: role, Type: "EC2_LINUX"}
		},
	} {
		role := s.aws.Role(t, name, "ec2.amazonaws.com")
		ours := s.enablement(plan.Shared, ourOwner)
		ours.Apply(wayIn(role))

		s.profile(name+"-elsewhere", name, tagset.Tags{"kubernetes.io/cluster/billing": "owned"})
		s.aws.NodeGroup(t, s.aws.Cluster(t, name), "elsewhere", func(in *ekssdk.CreateNodegroupInput) { in.NodeRole = &role })
		if step := ours.decide().Step; step.Action != plan.ActionDelete {
			t.Errorf("the %s stays for another cluster's nodes: %s", name, step.Note)
		}
		s.profile(name+"-self-managed", name, nil)
		kt.WantText(t, ours.decide().Step.Note, "it stays", "the instance profile "+name+"-self-managed")
	}
}
