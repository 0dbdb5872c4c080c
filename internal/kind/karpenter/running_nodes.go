package karpenter

import (
	"context"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
)

// runningNodes lists the instances that Karpenter launched for the cluster and that have a tag, with any value if that is empty.
func (d *design) runningNodes(ctx context.Context, tag, value string) ([]string, error) {
	found, err, _ := d.nodeLooks.Do("", func() (any, error) { return d.readInstances(ctx) })
	instances, _ := found.([]ec2types.Instance)
	var nodes []string
	for _, instance := range instances {
		if has, tagged := ec2.TagsOf(instance.Tags)[tag]; tagged && (value == "" || has == value) {
			nodes = append(nodes, aws.ToString(instance.InstanceId))
		}
	}
	return sets.List(sets.New(nodes...)), err
}

// readInstances asks EC2, so it needs no way into the cluster unless Fitout has a pool there.
func (d *design) readInstances(ctx context.Context) (_ []ec2types.Instance, err error) {
	var idle []string
	// The class has the pool's name, and outlasts its nodes. The idle ones are read first, so that one that goes in between is in neither list.
	own := slices.IndexFunc(d.Records, func(record plan.Record) bool { return record.Purpose == purposeNodeClass })
	if own >= 0 && d.Cluster != nil && d.spec.Manage {
		if idle, err = d.idleInstances(ctx, path.Base(d.Records[own].Key.Name())); err != nil {
			return nil, err
		}
	}
	instances, err := ec2.ReadInstances(ctx, d.AWS,
		ec2.Filter("tag-key", "kubernetes.io/cluster/"+d.AWS.Cluster), ec2.Filter("instance-state-name", "pending", "running", "stopping", "stopped"))
	return lo.Filter(instances, func(instance ec2types.Instance, _ int) bool {
		return !ec2.IsAutoMode(instance) && !slices.Contains(idle, aws.ToString(instance.InstanceId))
	}), err
}

type nodeClaim struct {
	Status struct {
		ProviderID string `json:"providerID"`
		NodeName   string `json:"nodeName"`
	} `json:"status"`
}

// With more nodes than this, a pool is taken to be in use without a look at each.
const mostIdleNodes = 5

// idleInstances are those of Fitout's own pool that run no workload, such as the probe's. Karpenter terminates them by itself,
// at the latest when the pool is deleted, which comes before its rights go.
func (d *design) idleInstances(ctx context.Context, pool string) (idle []string, _ error) {
	claims, err := kube.List[nodeClaim](ctx, d.Kube, kube.Kind("karpenter.sh/v1", "NodeClaim"), kube.Query{Labels: nodePoolLabel + "=" + pool})
	if err != nil || len(claims) > mostIdleNodes {
		return nil, err
	}
	for _, claim := range claims {
		var pods []*corev1.Pod
		if node := claim.Status.NodeName; node != "" {
			query := kube.Query{Fields: "spec.nodeName=" + node + ",status.phase!=Succeeded,status.phase!=Failed"}
			if pods, err = kube.List[corev1.Pod](ctx, d.Kube, kube.Kind("v1", "Pod"), query); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(pods, isWorkload) {
			idle = append(idle, path.Base(claim.Status.ProviderID))
		}
	}
	return idle, nil
}

func isWorkload(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner == nil || owner.Kind != "DaemonSet" && owner.Kind != "Node"
}
