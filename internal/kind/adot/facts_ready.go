package adot

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube"
)

// These are called each time a resource is observed. Each says what the resource waits for, or nothing once it is ready.

// certManagerReady sends a dry run through the webhook, which does not yet answer when its pod is first ready.
func certManagerReady(cluster *kube.Cluster, probe *unstructured.Unstructured) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		_, err := cluster.DryRunCreate(ctx, probe)
		return whyWebhookNotReady(err)
	}
}

func operatorReady(cluster *kube.Cluster) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		deployments, err := readOperatorDeployments(ctx, cluster)
		if err != nil {
			return "", err
		}
		if why := whyOperatorIsOff(deployments); why != "" {
			return why, nil
		}
		return cluster.WhyNotReady(ctx, &deployments[0])
	}
}

// collectorReady reads the workload that the operator makes, since only that can give a pod's own reason.
func collectorReady(cluster *kube.Cluster, ref kube.Ref, revision string) func(context.Context, *unstructured.Unstructured) (string, error) {
	return func(ctx context.Context, _ *unstructured.Unstructured) (string, error) {
		workload, err := cluster.Get(ctx, ref)
		if err != nil {
			return "", err
		}
		if why := whyWorkloadIsBehind(ref, workload, revision); why != "" {
			return why, nil
		}
		return cluster.WhyNotReady(ctx, workload)
	}
}
