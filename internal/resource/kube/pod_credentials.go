package kube

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// PodCredentialsType is the type in a PodCredentials' key.
const PodCredentialsType = "kube.pod-credentials"

const (
	credentialsAnnotation = "fitout/credentials"
	maxRestarts           = 5
)

// PodCredentials sees to it that a workload's pods carry their role. EKS injects it only as a pod is made, and misses
// a pod that is made moments after its association. Such a pod never gets it, so it is deleted, for another to be made.
//
// A pod without credentials may never become ready, so this runs beside its workload's step, not after it.
type PodCredentials struct {
	Kube                      *kube.Cluster
	Namespace, ServiceAccount string
	RoleARN                   string
	// ByIRSA is false for Pod Identity.
	ByIRSA  bool
	Timeout time.Duration
	// Expected, if set, is what a plan checks for as long as there is no pod.
	Expected *corev1.PodTemplateSpec
}

// Key implements plan.Resource.
func (c PodCredentials) Key() plan.Key {
	return plan.NewKey(PodCredentialsType, c.Namespace+"/"+c.ServiceAccount)
}

// PodAnnotations go into the workload's template. A change of role then rolls the pods, at the workload's own pace,
// and no pod is deleted here that was made for another role and still works.
func (c PodCredentials) PodAnnotations() map[string]string {
	return map[string]string{credentialsAnnotation: c.describe()}
}

func (c PodCredentials) describe() string {
	if c.ByIRSA {
		return c.RoleARN + " by IRSA"
	}
	return c.RoleARN + " by Pod Identity"
}

// Effects implements plan.EffectDeclarer.
func (PodCredentials) Effects(plan.Step) plan.Effects { return plan.Effects{plan.Tests} }

// Observe implements plan.Resource. The credentials exist once every pod has them.
func (c PodCredentials) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	pods, err := c.Kube.List(ctx, kube.Kind("v1", "Pod"), kube.Query{Namespace: c.Namespace, Fields: "spec.serviceAccountName=" + c.ServiceAccount})
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{
		Want: plan.Fields{"credentials": c.describe()}, Wait: plan.Wait{Timeout: c.Timeout},
		Note: fmt.Sprintf("a pod that starts without them is restarted, up to %d times", maxRestarts),
	}
	var current int
	for _, live := range pods {
		if live.GetAnnotations()[credentialsAnnotation] != c.describe() || live.GetDeletionTimestamp() != nil {
			continue
		}
		pod, err := kube.As[corev1.Pod](&live)
		if err != nil {
			return plan.Observation{}, err
		}
		current++
		if !slices.ContainsFunc(pod.Spec.Containers, c.isInjected) {
			// The writes share a target, so that the executor leaves time between rounds for the association to spread.
			seen.Writes = append(seen.Writes, kube.Write("kubernetes:Delete", "pods of "+c.Key().Name(), func(ctx context.Context) error {
				return c.Kube.Delete(ctx, &live)
			}))
			seen.Failure = c.stillLacking(pod.Name)
		}
	}
	switch {
	case current == 0:
		seen.Wait.Reason = "no pod runs with the service account yet"
	case len(seen.Writes) == 0:
		seen.Exists, seen.Owner, seen.Have, seen.Note = true, claim.Owner, seen.Want, ""
	}
	return seen, nil
}

// stillLacking fails the step once it has restarted pods maxRestarts times.
func (c PodCredentials) stillLacking(pod string) plan.Failure {
	return plan.Failure{Reason: fmt.Sprintf("after %d restarts, the pod %s still lacks %s", maxRestarts, pod, c.describe()), Retries: maxRestarts - 1}
}

func (c PodCredentials) isInjected(container corev1.Container) bool {
	return slices.ContainsFunc(container.Env, func(variable corev1.EnvVar) bool {
		if c.ByIRSA {
			return variable.Name == roleVariable && variable.Value == c.RoleARN
		}
		return variable.Name == agentVariable
	})
}

// ObserveRemoval implements plan.Removable. The credentials go with the pods.
func (PodCredentials) ObserveRemoval(context.Context, plan.Claim) (plan.Observation, error) {
	return plan.Observation{}, nil
}
