package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fitout-eks/fitout/internal/sandbox/karpenter"
)

// runKarpenter gives the stand-in for Karpenter one look at the cluster, while a pod of the controller is ready.
func (l *liveCluster) runKarpenter(ctx context.Context) error {
	snapshot, running := l.karpenterSnapshot()
	if !running {
		return nil
	}
	var errs []error
	for _, name := range []string{nodeClasses, nodePools, nodeClaims} {
		errs = append(errs, l.finishMigration(ctx, name))
	}
	if l.karpenter == nil {
		l.karpenter = &karpenter.Controller{Client: l.client, Dynamic: l.dynamic, Login: l.login, Boot: l.boot}
		l.karpenterAlarm = time.AfterFunc(time.Hour, l.wake)
	}
	next, err := l.karpenter.Reconcile(ctx, snapshot)
	if err != nil && ctx.Err() == nil {
		l.log.Printf("karpenter: %v", err) // It says itself when to try again.
	}
	if !next.IsZero() {
		l.karpenterAlarm.Reset(time.Until(next))
	}
	return errors.Join(errs...)
}

func (l *liveCluster) karpenterSnapshot() (_ karpenter.Snapshot, running bool) {
	deployment, pods := l.controller(karpenterLabels), l.pods.list()
	ready := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
		return !isPodReady(pod) || !karpenterLabels.AsSelector().Matches(labels.Set(pod.Labels))
	})
	for _, name := range []string{nodeClasses, nodePools, nodeClaims} {
		cache, following := l.custom[name]
		if !following {
			return karpenter.Snapshot{}, false
		}
		if !cache.synced() { // An empty list wakes nothing.
			time.AfterFunc(10*time.Millisecond, l.wake)
			return karpenter.Snapshot{}, false
		}
	}
	if deployment == nil || len(ready) == 0 {
		return karpenter.Snapshot{}, false
	}
	release, err := version.ParseGeneric(deployment.Labels["app.kubernetes.io/version"])
	// The newest pod leads, as it soon would after a restart.
	leader := slices.MaxFunc(ready, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return karpenter.Snapshot{
		Leader: leader, Version: release, KubernetesVersion: l.declaration().Version,
		Pods: pods, Nodes: l.nodes.list(), DaemonSets: l.daemonSets.list(),
		Classes: l.custom[nodeClasses].list(), Pools: l.custom[nodePools].list(), Claims: l.custom[nodeClaims].list(),
		ClaimResource: l.custom[nodeClaims].resource,
	}, err == nil
}

// login goes by the variables that the pod was given when it was made, as an SDK does.
func (l *liveCluster) login(ctx context.Context, pod *corev1.Pod) (aws.Config, error) {
	variables := map[string]string{}
	for _, variable := range pod.Spec.Containers[0].Env {
		variables[variable.Name] = variable.Value
	}
	role := PodRole{ServiceAccount: ServiceAccount{pod.Namespace, pod.Spec.ServiceAccountName}, RoleARN: variables["AWS_ROLE_ARN"]}
	role.ByIRSA = role.RoleARN != ""
	if !role.ByIRSA && variables["AWS_CONTAINER_CREDENTIALS_FULL_URI"] != "" && pod.Spec.SchedulerName != fargateScheduler {
		role.RoleARN = l.declaration().Associations[role.ServiceAccount]
	}
	switch {
	case role.RoleARN == "":
		return aws.Config{}, errors.New("the pod has no credentials")
	case pod.Spec.DNSPolicy == corev1.DNSClusterFirst && !pod.Spec.HostNetwork && l.isDNSDown():
		return aws.Config{}, errors.New("the pod resolves no name, since no CoreDNS pod is ready")
	}
	return l.host.front.SessionOf(ctx, l.Cluster, role)
}

// isDNSDown reports whether the cluster has CoreDNS pods, and none is ready. One without any stands for a cluster whose DNS works.
func (l *liveCluster) isDNSDown() bool {
	pods := slices.DeleteFunc(l.pods.list(), func(pod *corev1.Pod) bool { return !coreDNSLabels.AsSelector().Matches(labels.Set(pod.Labels)) })
	return len(pods) > 0 && !slices.ContainsFunc(pods, isPodReady)
}

// boot creates the Node of an instance that Karpenter has launched, if its network and its role let it join.
func (l *liveCluster) boot(ctx context.Context, instanceID, imageName string, node *corev1.Node) error {
	verdict, err := l.Judge(ctx, instanceID)
	if err := cmp.Or(err, verdict.Join); err != nil {
		return err
	}
	node.Labels = maps.Clone(node.Labels)
	node.Labels["topology.ebs.csi.aws.com/zone"] = node.Labels[corev1.LabelTopologyZone]
	node.Status.NodeInfo.KubeletVersion = gitVersion(cmp.Or(VersionInImageName(imageName), l.declaration().Version))
	setReady(node, verdict.Ready)
	if _, err := l.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); ignoreExisting(err) != nil {
		return fmt.Errorf("create node %s: %w", node.Name, err)
	}
	return nil
}

// finishMigration records, as Karpenter 1.0 does, that nothing is stored as v1beta1 any more. Until then the API server
// refuses the later definitions, which lack that version.
func (l *liveCluster) finishMigration(ctx context.Context, name string) error {
	definition, ok := l.definitions.get("", name)
	if !ok {
		return nil
	}
	stored, _, _ := unstructured.NestedStringSlice(definition.Object, "status", "storedVersions")
	if !slices.Equal(stored, []string{"v1beta1", "v1"}) {
		return nil
	}
	return l.patchStatus(ctx, definition, map[string][]string{"storedVersions": {"v1"}})
}
