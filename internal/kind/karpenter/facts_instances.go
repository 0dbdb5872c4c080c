package karpenter

import (
	"context"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
)

// instanceReader reads the cluster's instances for the checks that run later, while resources are observed.
type instanceReader struct {
	params
	// inFlight lets deletions that start together share one read.
	inFlight singleflight.Group
}

func (r *instanceReader) read(ctx context.Context) (instances, error) {
	found, err, _ := r.inFlight.Do("", func() (any, error) { return r.readInUse(ctx) })
	running, _ := found.(instances)
	return running, err
}

// readInUse leaves out Auto Mode's instances, and the idle ones. It asks EC2, so it dials the cluster only if Fitout has a pool there.
func (r *instanceReader) readInUse(ctx context.Context) (instances, error) {
	// The idle ones are read first, so that one that is terminated in between is in neither list. A cached answer would upset that order.
	ctx = cloud.WithReadCache(ctx)
	idle, err := r.readIdle(ctx)
	if err != nil {
		return nil, err
	}
	found, err := ec2.ReadInstances(ctx, r.in.AWS,
		ec2.Filter("tag-key", "kubernetes.io/cluster/"+r.in.AWS.Cluster), ec2.Filter("instance-state-name", "pending", "running", "stopping", "stopped"))
	inUse := instances{}
	for _, instance := range found {
		if id := aws.ToString(instance.InstanceId); !ec2.IsAutoMode(instance) && !slices.Contains(idle, id) {
			inUse[id] = ec2.TagsOf(instance.Tags)
		}
	}
	return inUse, err
}

// A pool with more nodes than maxIdleNodes counts as in use, without a read of each node's pods.
const maxIdleNodes = 5

// readIdle lists the instances of Fitout's own pool that run no workload, such as the probe's. Karpenter terminates them by itself,
// at the latest when the pool is deleted, which comes before its permissions are.
func (r *instanceReader) readIdle(ctx context.Context) (idle []string, _ error) {
	pool := r.ownPoolName()
	if pool == "" || r.in.Cluster == nil || !r.spec.Manage {
		return nil, nil
	}
	claims, err := r.in.Kube.List(ctx, kube.Kind("karpenter.sh/v1", "NodeClaim"), kube.Query{Labels: nodePoolLabel + "=" + pool})
	if err != nil || len(claims) > maxIdleNodes {
		return nil, err
	}
	for _, claim := range claims {
		node, _, _ := unstructured.NestedString(claim.Object, "status", "nodeName")
		providerID, _, _ := unstructured.NestedString(claim.Object, "status", "providerID")
		pods, err := r.readPods(ctx, node)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(pods, isWorkload) {
			idle = append(idle, path.Base(providerID))
		}
	}
	return idle, nil
}

// readPods lists the unfinished pods of a node. The name is empty for a claim whose node has not joined.
func (r *instanceReader) readPods(ctx context.Context, node string) ([]*corev1.Pod, error) {
	if node == "" {
		return nil, nil
	}
	query := kube.Query{Fields: "spec.nodeName=" + node + ",status.phase!=Succeeded,status.phase!=Failed"}
	return kube.List[corev1.Pod](ctx, r.in.Kube, kube.Kind("v1", "Pod"), query)
}
