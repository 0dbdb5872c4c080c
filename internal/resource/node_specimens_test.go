package resource_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/probe"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func (s *env) template(hopLimit int32, tags tagset.Tags) ec2.LaunchTemplate {
	template := ec2.LaunchTemplate{AWS: s.on, Name: "nodes", Tags: tags}
	template.Content.MetadataOptions = &ec2types.LaunchTemplateInstanceMetadataOptionsRequest{HttpPutResponseHopLimit: &hopLimit}
	return template
}

// deniedClass makes an EC2NodeClass whose validation has failed, with no message.
func (s *env) deniedClass() (classes dynamic.ResourceInterface, validate func(status, reason string) error) {
	s.Kubectl(s.t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ec2nodeclasses.karpenter.k8s.aws}, spec: {
		group: karpenter.k8s.aws, scope: Cluster, names: {kind: EC2NodeClass, plural: ec2nodeclasses},
		versions: [{name: v1, served: true, storage: true, subresources: {status: {}},
		schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, "create --filename -")
	s.Kubectl(s.t, "", "wait --for condition=Established customresourcedefinition/ec2nodeclasses.karpenter.k8s.aws")
	s.Kubectl(s.t, `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}}`, "create --filename -")

	classes = dynamic.NewForConfigOrDie(s.aws.Kube(s.t, s.cluster)).Resource(schema.GroupVersionResource{Group: "karpenter.k8s.aws", Version: "v1",
		Resource: "ec2nodeclasses"})
	validate = func(status, reason string) error {
		patch := fmt.Sprintf(`{"status": {"conditions": [{"type": "ValidationSucceeded", "status": %q, "reason": %q, "observedGeneration": 1}]}}`, status,
			reason)
		_, err := classes.Patch(s.ctx, "default", types.MergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
		return err
	}
	check(s.t, validate("False", "CreateFleetAuthCheckFailed"))
	return classes, validate
}

func TestADeniedClassIsWaitedForOnceKarpenterHasBeenAskedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	on := s.kubernetes()
	s.deniedClass()
	s.Kubectl(t, "", "annotate ec2nodeclass default fitout/revalidate="+time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
	class := kubetest.Parse(t, `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}}`)

	decision := s.enablement(plan.OneShot, ourOwner).decide(kuberesource.ClassValidation{Kube: on, Run: validating{}, Class: class})
	if len(decision.Writes) > 0 || decision.Wait.Reason != "CreateFleetAuthCheckFailed" {
		t.Errorf("it makes %d writes, and waits for %q", len(decision.Writes), decision.Wait.Reason)
	}
}

// validating is a run that has already seen the class's validation.
type validating struct{ plan.NoRun }

func (validating) Progress(plan.Key) plan.Progress { return plan.Progress{Stage: "validating"} }

// classDeniedUntilAnnotated makes a denied class whose validation passes once it has an annotation.
func (s *env) classDeniedUntilAnnotated() {
	classes, validate := s.deniedClass()
	changes := kubetest.Must(classes.Watch(s.ctx, metav1.ListOptions{}))(s.t)
	go func() {
		for change := range changes.ResultChan() {
			if class, ok := change.Object.(metav1.Object); ok && len(class.GetAnnotations()) > 0 {
				_ = validate("True", "ValidationSucceeded") // If it fails, the step never ends.
				return
			}
		}
	}()
}

func init() {
	maps.Copy(specimens, map[string]func(*env) specimen{
		ec2.LaunchTemplateType: func(s *env) specimen {
			return specimen{
				sharing: plan.Exclusive, first: s.template(2, oldTags), second: s.template(1, newTags),
				edit: func() error {
					listed, err := s.aws.EC2.DescribeLaunchTemplates(s.ctx, &ec2sdk.DescribeLaunchTemplatesInput{})
					check(s.t, err)
					return calling(s, s.aws.EC2.CreateTags,
						&ec2sdk.CreateTagsInput{
							Resources: []string{*listed.LaunchTemplates[0].LaunchTemplateId}, Tags: ec2.TagList(tagset.Tags{"Kept": "edited"}),
						})()
				},
				erase: calling(s, s.aws.EC2.DeleteLaunchTemplate, &ec2sdk.DeleteLaunchTemplateInput{LaunchTemplateName: new("nodes")}),
				theirs: calling(s, s.aws.EC2.CreateLaunchTemplate,
					&ec2sdk.CreateLaunchTemplateInput{
						LaunchTemplateName: new("nodes"), LaunchTemplateData: &ec2types.RequestLaunchTemplateData{EbsOptimized: aws.Bool(true)},
					}),
			}
		},
		eks.NodeGroupType: func(s *env) specimen {
			templates := s.enablement(plan.Exclusive, ourOwner)
			templates.converge("the template", s.template(2, nil), plan.ActionCreate)
			templates.converge("its second version", s.template(1, nil), plan.ActionUpdate)
			role := s.aws.NodeRole(s.t, "nodes")
			group := func(hopLimit, most int32, entries eks.Entries, taints eks.Entries) eks.NodeGroup {
				return eks.NodeGroup{AWS: s.on, Run: &s.run, Name: "nodes", Template: new(s.template(hopLimit, nil)), GroupSettings: eks.GroupSettings{
					RoleARN: role, Subnets: s.cluster.ResourcesVpcConfig.SubnetIds[:1], InstanceTypes: []string{"m5.large"}, AMIType: "AL2023_x86_64_STANDARD",
					CapacityType: "ON_DEMAND", Version: "1.34", AMIRelease: "1.34.0-20250915", Min: most - 1, Max: most, Labels: entries, Tags: entries,
					Taints: taints,
				}}
			}
			return specimen{
				sharing: plan.Exclusive,
				first:   group(2, 2, eks.Entries{Set: oldTags}, eks.Entries{Set: map[string]string{"gpu:NoSchedule": "yes"}}),
				second:  group(1, 3, eks.Entries{Set: newTags, Drop: []string{"Dropped"}}, eks.Entries{Drop: []string{"gpu:NoSchedule"}}),
				edit: calling(s, s.aws.EKS.UpdateNodegroupConfig, &ekssdk.UpdateNodegroupConfigInput{
					ClusterName: s.cluster.Name, NodegroupName: new("nodes"),
					Labels: &ekstypes.UpdateLabelsPayload{AddOrUpdateLabels: map[string]string{"Kept": "edited"}},
				}),
				erase: calling(s, s.aws.EKS.DeleteNodegroup, &ekssdk.DeleteNodegroupInput{ClusterName: s.cluster.Name, NodegroupName: new("nodes")}),
				theirs: func() error {
					s.aws.NodeGroup(s.t, s.cluster, "nodes")
					return nil
				},
			}
		},
		autoscaling.TagsType: func(s *env) specimen {
			s.aws.NodeGroup(s.t, s.cluster, "nodes")
			return specimen{sharing: plan.OneShot, start: plan.ActionUpdate, first: autoscaling.Tags{
				AWS: s.on, NodeGroup: "nodes", Entries: eks.Entries{Set: newTags, Drop: []string{autoscaling.AutoscalerTagPrefix + "enabled"}},
			}}
		},
		autoscaling.HoldType: func(s *env) specimen {
			s.aws.NodeGroup(s.t, s.cluster, "nodes")
			return specimen{sharing: plan.OneShot, start: plan.ActionUpdate, first: autoscaling.Hold{AWS: s.on, NodeGroup: "nodes", Held: true}}
		},
		kuberesource.PoolHoldType: func(s *env) specimen {
			on := s.kubernetes()
			s.Kubectl(s.t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: nodepools.karpenter.sh}, spec: {
				group: karpenter.sh, scope: Cluster, names: {kind: NodePool, plural: nodepools}, versions: [{name: v1, served: true, storage: true,
				schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, "create --filename -")
			s.Kubectl(s.t, "", "wait --for condition=Established customresourcedefinition/nodepools.karpenter.sh")
			s.Kubectl(s.t, `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: default}}`, "create --filename -")
			return specimen{sharing: plan.OneShot, start: plan.ActionUpdate, first: kuberesource.PoolHold{Kube: on, Pool: "default", Held: true}}
		},
		// These two have no pool to work on here. The tests of the kind karpenter-nodes give them some.
		kuberesource.UpgradeHoldType: func(s *env) specimen {
			hold := kuberesource.UpgradeHold{Kube: s.kubernetes(), Run: &s.run, Step: kuberesource.Hold, Version: *s.cluster.Version}
			return specimen{sharing: plan.OneShot, first: hold, start: plan.ActionNone}
		},
		drain.DriftType: func(s *env) specimen {
			drift := drain.Drift{Kube: s.kubernetes(), Run: &s.run, Settings: drain.Settings{Pool: drain.DriftName, Version: *s.cluster.Version}}
			return specimen{sharing: plan.OneShot, first: drift, start: plan.ActionNone}
		},
		probe.JobType: func(s *env) specimen {
			s.aws.NodeGroup(s.t, s.cluster, "nodes")
			return specimen{sharing: plan.OneShot, start: plan.ActionCreate, again: plan.ActionCreate, first: probe.Probe{
				Kube: s.kubernetes(), Run: &s.run, Name: "probe", Image: probe.Image, NodeGroup: "nodes", Timeout: time.Minute,
			}}
		},
		kuberesource.ClassValidationType: func(s *env) specimen {
			on := s.kubernetes()
			s.classDeniedUntilAnnotated()
			class := kubetest.Parse(s.t, `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}}`)
			return specimen{
				sharing: plan.OneShot, start: plan.ActionCreate, first: kuberesource.ClassValidation{Kube: on, Run: &s.run, Class: class, Timeout: time.Minute},
			}
		},
		drain.LaunchType: func(s *env) specimen {
			s.aws.NodeGroup(s.t, s.cluster, "nodes")
			s.kubernetes()
			// A pod has to leave, and Karpenter has a node to hold.
			s.Kubectl(s.t, `{apiVersion: v1, kind: Node, metadata: {name: launched, labels: {karpenter.sh/nodepool: default}}}`, "create -f -")
			s.Kubectl(s.t, "", "wait --for=create serviceaccount/default")
			old := s.Kubectl(s.t, "", "get nodes -l eks.amazonaws.com/nodegroup=nodes -o jsonpath={.items[0].metadata.name}")
			s.Kubectl(s.t, `{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {nodeName: `+old+`, containers: [{name: main, image: app}]}}`, "create -f -")
			return specimen{sharing: plan.OneShot, start: plan.ActionCreate, first: drain.Launch{
				Kube: s.kubernetes(), Run: &s.run,
				Settings: drain.Settings{Pool: "nodes", From: []string{"nodes"}, NodePools: []string{"default"}, ReadyTimeout: time.Minute},
			}}
		},
		drain.MoveType: func(s *env) specimen {
			s.aws.NodeGroup(s.t, s.cluster, "nodes")
			return specimen{sharing: plan.OneShot, start: plan.ActionUpdate, first: drain.Move{
				Kube: s.kubernetes(), Run: &s.run,
				Settings: drain.Settings{Pool: "nodes", From: []string{"nodes"}, ReadyTimeout: time.Minute, DrainTimeout: time.Minute},
			}}
		},
	})
}
