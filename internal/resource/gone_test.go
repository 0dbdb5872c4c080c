package resource_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// Every write of a removal or a release is sent once more when the resource has gone, as if it went just after it was observed.
func TestRemovingWhatIsGoneSucceeds(t *testing.T) {
	for name, prepare := range specimens {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := newSite(t)
			s := prepare(env)
			if s.sharing == plan.OneShot {
				return // It is never on record, so nothing removes it.
			}
			ours := env.enablement(s.sharing, ourOwner)
			ours.Apply(s.first)
			late := ours.release()
			if s.second != nil {
				ours.Apply(s.second)
				late = slices.Concat(ours.release(), ours.remove())
			} else if err := s.erase(); !isExcused(err) {
				check(t, err)
			} else {
				return
			}
			ours.findsItGone(late)
			if strings.HasPrefix(name, "eks.") {
				check(t, env.deleteCluster())
				ours.findsItGone(late)
			}
		})
	}
}

// orphans are resources that can go with something else, each with the deletion of that.
var orphans = map[string]func(*env) (plan.Resource, func() error){
	"the tag of a security group": func(s *env) (plan.Resource, func() error) {
		return ec2.Tag{AWS: s.on, ResourceID: *s.cluster.ResourcesVpcConfig.ClusterSecurityGroupId, TagKey: "team/discovery", Value: "a"}, s.deleteCluster
	},
	"the tag of a subnet": func(s *env) (plan.Resource, func() error) {
		subnet := kt.Must(s.aws.EC2.CreateSubnet(s.ctx,
			&ec2sdk.CreateSubnetInput{VpcId: s.cluster.ResourcesVpcConfig.VpcId, CidrBlock: new("172.31.240.0/24")}))(s.t).Subnet.SubnetId
		return ec2.Tag{AWS: s.on, ResourceID: *subnet, TagKey: "team/discovery", Value: "a"},
			calling(s, s.aws.EC2.DeleteSubnet, &ec2sdk.DeleteSubnetInput{SubnetId: subnet})
	},
	"an object of a custom kind": func(s *env) (plan.Resource, func() error) {
		_, err := s.aws.Run(s.t, s.cluster, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.example.com"},
			"spec": {"group": "example.com", "scope": "Cluster", "names": {"plural": "widgets", "kind": "Widget"},
			"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`, "kubectl", "create", "--validate=false", "-f", "-")
		check(s.t, err)
		check(s.t, s.running("kubectl", "wait", "--for=condition=Established", "crd/widgets.example.com")())
		widget := kt.Parse(s.t, `{apiVersion: example.com/v1, kind: Widget, metadata: {name: one}}`)
		return kuberesource.Object{Kube: s.kubernetes(), Manifest: widget}, s.running("kubectl", "delete", "crd", "widgets.example.com")
	},
	"a release in a namespace": func(s *env) (plan.Resource, func() error) {
		release := specimens[helm.ReleaseType](s).first.(helm.Release)
		release.Namespace = s.Namespace(s.t)
		return release, s.running("kubectl", "delete", "namespace", release.Namespace)
	},
	"a line in aws-auth": func(s *env) (plan.Resource, func() error) {
		return kuberesource.NodeRoleMapping{Kube: s.kubernetes(), RoleARN: s.on.IAMARN("role/nodes"), Type: "EC2_LINUX"}, func() error {
			return s.admin().CoreV1().ConfigMaps("kube-system").Delete(s.ctx, "aws-auth", metav1.DeleteOptions{})
		}
	},
	"the annotation of a service account": func(s *env) (plan.Resource, func() error) {
		annotation := kuberesource.RoleAnnotation{Kube: s.kubernetes(), Namespace: s.Namespace(s.t), ServiceAccount: "app", RoleARN: s.aws.RoleARN}
		return annotation, s.running("kubectl", "delete", "namespace", annotation.Namespace)
	},
}

func TestRemovingWhatWentWithItsParentSucceeds(t *testing.T) {
	for name, prepare := range orphans {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := newSite(t)
			orphan, deleteParent := prepare(env)
			ours := env.enablement(plan.Exclusive, ourOwner)
			ours.Apply(orphan)
			late := slices.Concat(ours.release(), ours.decide().Writes)
			check(t, deleteParent())
			ours.findsItGone(late)
		})
	}
}

func TestTheHoldOfAGroupThatHasGoneIsLookedAtAgain(t *testing.T) {
	t.Parallel()
	env := newSite(t)
	hold := specimens[autoscaling.HoldType](env).first
	ours := env.enablement(plan.OneShot, ourOwner)
	late := ours.decide(hold).Writes
	check(t, env.deleteCluster())
	ours.sendLate(late)
}

// release gives the writes that would release the resource on record, and makes none.
func (e *enablement) release() []plan.Write {
	e.t.Helper()
	tagged := resource.LocateTagged(e.on, e.kube, e.Records[0].Key)
	if tagged == nil {
		return nil
	}
	tags := kt.Must(tagged.ObserveOwnerTags(e.ctx, plan.Claim{Owner: e.Owner}))(e.t)
	if tags.Owner == (plan.Owner{}) {
		return nil
	}
	return tags.Removal
}

// remove deletes the resource, keeps it on record, and returns the writes that it made.
func (e *enablement) remove() (made []plan.Write) {
	e.t.Helper()
	kt.Eventually(e.t, func() string {
		decision := e.decide()
		for _, write := range decision.Writes {
			kt.Must(write.Do(e.ctx))(e.t)
		}
		made = append(made, decision.Writes...)
		if decision.Converged() {
			return ""
		}
		return "it is still there: " + decision.Wait.Reason
	})
	return made
}

func (e *enablement) findsItGone(late []plan.Write) {
	e.t.Helper()
	e.sendLate(late)
	if decision := e.decide(); !decision.Converged() || decision.Step.Action != plan.ActionRelease || len(decision.Findings) > 0 {
		e.t.Errorf("the removal of what is gone is %+v, with %d writes and the findings %v", decision.Step, len(decision.Writes), decision.Findings)
	}
	if writes := e.release(); len(writes) > 0 {
		e.t.Errorf("the release of what is gone has the write %s", writes[0].Operation)
	}
}

// sendLate demands that each write succeeds, or leads to another observation.
func (e *enablement) sendLate(writes []plan.Write) {
	e.t.Helper()
	for _, write := range writes {
		_, err := write.Do(e.ctx)
		if failure := explain(err); err != nil && (failure.Class != cloud.Wait || !failure.Refused) {
			e.t.Errorf("a late %s %s would fail the run: %v", write.Operation, write.Target, err)
		}
	}
}

func explain(err error) cloud.Failure {
	for _, classify := range []func(error) (cloud.Failure, bool){cloud.Classify, kube.Classify, helm.Classify} {
		if failure, known := classify(err); known {
			return failure
		}
	}
	return cloud.Failure{}
}

func (s *env) deleteCluster() error {
	for _, name := range kt.Must(eks.NodeGroupNames(s.ctx, s.on))(s.t) {
		check(s.t, calling(s, s.aws.EKS.DeleteNodegroup, &ekssdk.DeleteNodegroupInput{ClusterName: s.cluster.Name, NodegroupName: &name})())
	}
	return calling(s, s.aws.EKS.DeleteCluster, &ekssdk.DeleteClusterInput{Name: s.cluster.Name})()
}

func isExcused(err error) bool {
	_, is := errors.AsType[excused](err)
	return is
}
