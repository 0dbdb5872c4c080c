package e2e

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"github.com/fitout-eks/fitout/api"
)

// pool is a world whose requests are for one node pool. Its workloads are in a namespace of its name, and stay on nodes
// with its label, so that pools can share a cluster.
type pool struct{ *world }

// pool makes a group of three nodes as people did before launch templates. Bottlerocket's pods reach the metadata service.
func (w world) pool(name string, edits ...func(*eks.CreateNodegroupInput)) pool {
	w.t.Helper()
	w.kind, w.name = "node-pool", name
	w.aws.NodeGroup(w.t, w.eks, name, append([]func(*eks.CreateNodegroupInput){func(in *eks.CreateNodegroupInput) {
		in.AmiType, in.DiskSize, in.Labels = ekstypes.AMITypesBottlerocketX8664, aws.Int32(50), map[string]string{"pool": name}
		in.ScalingConfig = &ekstypes.NodegroupScalingConfig{MinSize: aws.Int32(1), DesiredSize: aws.Int32(3), MaxSize: aws.Int32(6)}
	}}, edits...)...)
	return pool{&w}
}

// spec has no soak, unless a field gives one.
func (p pool) spec(fields ...string) string {
	if !strings.Contains(strings.Join(fields, ""), `"soak"`) {
		fields = append(fields, `"soak": "0s"`)
	}
	return fmt.Sprintf(`{"node_group": %q, %s}`, p.name, strings.Join(fields, ", "))
}

func (p pool) client() *kubernetes.Clientset {
	config := p.aws.Kube(p.t, p.eks)
	config.QPS = -1
	return must(kubernetes.NewForConfig(config))(p.t)
}

// app is a workload. Each of its texts is more of a YAML mapping in flow style.
type app struct {
	kind, name                                         string
	replicas                                           int
	image, metadata, spec, podMetadata, pod, container string
	// budget is a PodDisruptionBudget's rule.
	budget string
}

func onePerNode(app string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + app + "}}}]}}"
}

// deploy waits until the pods are ready, and their budgets know it.
func (p pool) deploy(apps ...app) {
	p.t.Helper()
	objects, pods := []string{fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, p.name)}, len(p.readyPods())
	for _, a := range apps {
		pod := a.pod
		if !strings.Contains(pod, "nodeSelector") {
			pod = fmt.Sprintf("nodeSelector: {pool: %s}, %s", p.name, pod)
		}
		objects = append(objects, fmt.Sprintf(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, namespace: %s}}`, a.name, p.name),
			fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %[2]s, namespace: %s, %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[2]s}},
			  template: {metadata: {labels: {app: %[2]s}, %[10]s}, spec: {serviceAccountName: %[2]s, containers: [{name: main, image: %[6]s, %s}], %s}}, %s}}`,
				cmp.Or(a.kind, "Deployment"), a.name, p.name, a.metadata, a.replicas, cmp.Or(a.image, "app"), a.container, pod, a.spec, a.podMetadata))
		if pods += a.replicas; a.budget != "" {
			objects = append(objects, p.budget(a.name, a.budget))
		}
	}
	p.create("---\n" + strings.ReplaceAll(strings.Join(objects, "\n---\n"), "\t", " "))
	eventually(p.t, "the pods are ready", func() bool { return len(p.readyPods()) == pods })
	p.awaitBudgets()
}

func (p pool) budget(app, rule string) string {
	return fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s, namespace: %s}, spec: {selector: {matchLabels: {app: %[1]s}}, %[3]s}}`, app, p.name, rule)
}

func (p pool) awaitBudgets() {
	p.t.Helper()
	client := p.client()
	eventually(p.t, "the budgets are counted", func() bool {
		for _, budget := range must(client.PolicyV1().PodDisruptionBudgets(p.name).List(p.t.Context(), metav1.ListOptions{}))(p.t).Items {
			if status := budget.Status; status.ObservedGeneration < budget.Generation || status.CurrentHealthy < max(status.ExpectedPods, 1) {
				return false
			}
		}
		return true
	})
}

func isReady(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func (p pool) readyPods() []corev1.Pod {
	pods := must(p.client().CoreV1().Pods(p.name).List(p.t.Context(), metav1.ListOptions{}))(p.t).Items
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !isReady(pod) })
}

// nodes describes the pool's nodes, as their group with "cordoned" and "kept" where they apply, and says how many are alike.
func (p pool) nodes() map[string]int {
	counts := map[string]int{}
	for _, node := range must(p.client().CoreV1().Nodes().List(p.t.Context(), metav1.ListOptions{LabelSelector: "pool=" + p.name}))(p.t).Items {
		description := node.Labels["eks.amazonaws.com/nodegroup"]
		if node.Spec.Unschedulable {
			description += " cordoned"
		}
		if strings.Contains(asJSON(node.Annotations), "scale-down-disabled") {
			description += " kept"
		}
		counts[description]++
	}
	return counts
}

// demandReady watches every change of a pod until the test ends, and fails it if an app ever has fewer ready than its floor.
func (p pool) demandReady(floors map[string]int) {
	ctx, stop := context.WithCancel(context.Background())
	pods := p.client().CoreV1().Pods(p.name)
	first := must(pods.List(ctx, metav1.ListOptions{}))(p.t)
	changes := must(pods.Watch(ctx, metav1.ListOptions{ResourceVersion: first.ResourceVersion}))(p.t)
	ready, seen := map[string]string{}, 0
	for _, pod := range first.Items {
		ready[pod.Name] = pod.Labels["app"]
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		for change := range changes.ResultChan() {
			pod, isPod := change.Object.(*corev1.Pod)
			if !isPod {
				break
			}
			name := pod.Labels["app"]
			if seen, ready[pod.Name] = seen+1, name; change.Type == watch.Deleted || !isReady(*pod) {
				delete(ready, pod.Name)
			}
			var count int
			for _, of := range ready {
				if of == name {
					count++
				}
			}
			if count < floors[name] {
				p.t.Errorf("%s was down to %d ready pods, after a change of %s", name, count, pod.Name)
			}
		}
		if ctx.Err() == nil || seen == 0 {
			p.t.Errorf("the watch of the pods ended early, or saw none move: %d changes", seen)
		}
	})
	p.t.Cleanup(func() {
		stop()
		watching.Wait()
	})
}

func (p pool) outputs(request api.Request) api.NodePoolOutputs {
	p.t.Helper()
	return must(request.Outputs.AsNodePoolOutputs())(p.t)
}

// groups names the pool's node groups and launch templates.
func (p pool) groups() []string {
	names := must(p.aws.EKS.ListNodegroups(p.t.Context(), &eks.ListNodegroupsInput{ClusterName: p.eks.Name}))(p.t).Nodegroups
	for _, template := range must(p.aws.EC2.DescribeLaunchTemplates(p.t.Context(), &ec2.DescribeLaunchTemplatesInput{}))(p.t).LaunchTemplates {
		if name := *template.LaunchTemplateName; strings.HasPrefix(name, "fitout-") {
			names = append(names, name[len("fitout-"):strings.LastIndex(name, "-")]+" template")
		}
	}
	return slices.Sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, p.name) })))
}

func (p pool) roles() string {
	return asJSON(must(p.aws.IAM.ListRoles(p.t.Context(), &iam.ListRolesInput{}))(p.t).Roles)
}

func (p pool) group(name string) *ekstypes.Nodegroup {
	p.t.Helper()
	return must(p.aws.EKS.DescribeNodegroup(p.t.Context(), &eks.DescribeNodegroupInput{ClusterName: p.eks.Name, NodegroupName: &name}))(p.t).Nodegroup
}

func (p pool) template(group string) *ec2types.ResponseLaunchTemplateData {
	p.t.Helper()
	used := p.group(group).LaunchTemplate
	return must(p.aws.EC2.DescribeLaunchTemplateVersions(p.t.Context(),
		&ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: used.Id, Versions: []string{*used.Version}}))(p.t).LaunchTemplateVersions[0].LaunchTemplateData
}

// withTemplate gives a legacy group a launch template of someone else's.
func (w *world) withTemplate(data ec2types.RequestLaunchTemplateData) func(*eks.CreateNodegroupInput) {
	return func(in *eks.CreateNodegroupInput) {
		name := "terraform-" + *in.NodegroupName
		must(w.aws.EC2.CreateLaunchTemplate(w.t.Context(), &ec2.CreateLaunchTemplateInput{LaunchTemplateName: &name, LaunchTemplateData: &data}))(w.t)
		if in.LaunchTemplate, in.DiskSize = (&ekstypes.LaunchTemplateSpecification{Name: &name}), nil; data.ImageId != nil {
			in.AmiType = ""
		}
	}
}

func (p pool) scaling() *autoscaling.Client { return autoscaling.NewFromConfig(p.aws.Config) }

func (p pool) scalingName(group string) *string {
	return p.group(group).Resources.AutoScalingGroups[0].Name
}

// scalingTags has a line for each.
func (p pool) scalingTags(group string) (lines string) {
	input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{*p.scalingName(group)}}
	for _, tag := range must(p.scaling().DescribeAutoScalingGroups(p.t.Context(), input))(p.t).AutoScalingGroups[0].Tags {
		lines += *tag.Key + "=" + *tag.Value + "\n"
	}
	return lines
}

// successor is the group that a replacement's plan makes.
func (p pool) successor(request api.Request) string { return p.step(request, "node group").Name }
