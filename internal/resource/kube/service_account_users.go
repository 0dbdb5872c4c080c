package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fitout-eks/fitout/internal/kube"
)

// ReadAccount returns nil for a missing service account. It gives up soon on an endpoint that cuts connections,
// which client-go would try for ten seconds.
func (c PodCredentials) ReadAccount(ctx context.Context) (*corev1.ServiceAccount, error) {
	client, err := c.Kube.Clientset(ctx)
	if err != nil {
		return nil, err
	}
	account := &corev1.ServiceAccount{}
	err = client.CoreV1().RESTClient().Get().Namespace(c.Namespace).Resource("serviceaccounts").Name(c.ServiceAccount).MaxRetries(1).Do(ctx).Into(account)
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the service account %s: %w", c.Key().Name(), err)
	}
	return account, nil
}

// ReadPods lists the service account's pods that have not finished. One that is being deleted may still be at work.
func (c PodCredentials) ReadPods(ctx context.Context) ([]*corev1.Pod, error) {
	return kube.List[corev1.Pod](ctx, c.Kube, kube.Kind("v1", "Pod"), kube.Query{
		Namespace: c.Namespace, Fields: "spec.serviceAccountName=" + c.ServiceAccount + ",status.phase!=Succeeded,status.phase!=Failed",
	})
}

// ReadRollingWorkloads lists the workloads whose new pods get the service account.
func (c PodCredentials) ReadRollingWorkloads(ctx context.Context) ([]*RollingWorkload, error) {
	var all []*RollingWorkload
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		found, err := kube.List[RollingWorkload](ctx, c.Kube, kube.Kind("apps/v1", kind), kube.Query{Namespace: c.Namespace})
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return lo.Filter(all, func(r *RollingWorkload, _ int) bool { return c.isUsedBy(r) }), nil
}

// ReadCronJobs lists the CronJobs whose pods get the service account, each with only its name and its pods' template.
func (c PodCredentials) ReadCronJobs(ctx context.Context) ([]*RollingWorkload, error) {
	found, err := kube.List[batchv1.CronJob](ctx, c.Kube, kube.Kind("batch/v1", "CronJob"), kube.Query{Namespace: c.Namespace})
	var jobs []*RollingWorkload
	for _, cronJob := range found {
		job := &RollingWorkload{TypeMeta: cronJob.TypeMeta, ObjectMeta: cronJob.ObjectMeta}
		job.Spec.Template = cronJob.Spec.JobTemplate.Spec.Template
		if c.isUsedBy(job) {
			jobs = append(jobs, job)
		}
	}
	return jobs, err
}

func (c PodCredentials) isUsedBy(r *RollingWorkload) bool {
	return cmp.Or(r.Spec.Template.Spec.ServiceAccountName, "default") == c.ServiceAccount
}

// HeldBy tells whether a pod was given the credentials. One container is enough, since a pod may ask EKS to skip others.
func (c PodCredentials) HeldBy(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, c.isInjected)
}

// LackedBy is false for a pod that is on its way out.
func (c PodCredentials) LackedBy(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && !c.HeldBy(pod)
}

// RollingWorkload is a workload that replaces its pods when its template changes: a Deployment, a StatefulSet or a DaemonSet.
type RollingWorkload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int                   `json:"replicas"`
		Paused   bool                   `json:"paused"`
		Selector *metav1.LabelSelector  `json:"selector"`
		Template corev1.PodTemplateSpec `json:"template"`
		// A Deployment has the first, and the others the second.
		Strategy       rollStrategy `json:"strategy"`
		UpdateStrategy rollStrategy `json:"updateStrategy"`
	} `json:"spec"`
}

type rollStrategy struct {
	Type          string `json:"type"`
	RollingUpdate struct {
		Partition      int                 `json:"partition"`
		MaxUnavailable *intstr.IntOrString `json:"maxUnavailable"`
	} `json:"rollingUpdate"`
}

// Ref names the workload.
func (r *RollingWorkload) Ref() kube.Ref {
	return kube.Ref{Kind: r.GroupVersionKind(), Namespace: r.Namespace, Name: r.Name}
}

// Runs tells whether a pod of its namespace is the workload's.
func (r *RollingWorkload) Runs(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	if owner == nil || r.Kind != "Deployment" {
		return owner != nil && owner.UID == r.UID
	}
	selector, err := metav1.LabelSelectorAsSelector(r.Spec.Selector)
	return err == nil && selector.Matches(labels.Set(pod.Labels)) && owner.Kind == "ReplicaSet" && owner.Name == r.Name+"-"+pod.Labels["pod-template-hash"]
}

// WhyNoRoll says why a change to the template would not replace every pod, if it would not.
func (r *RollingWorkload) WhyNoRoll() string {
	switch owner := metav1.GetControllerOf(r); {
	case owner != nil:
		return "the " + owner.Kind + " " + owner.Name + " controls it, and would undo the change"
	case r.Spec.Paused:
		return "it is paused"
	case r.Spec.UpdateStrategy.Type == "OnDelete":
		return "its update strategy is OnDelete"
	case r.Spec.UpdateStrategy.RollingUpdate.Partition > 0:
		return "its update strategy has a partition"
	}
	return ""
}

// WhyGap says why a roll would leave the workload without a pod for a while, if it would.
func (r *RollingWorkload) WhyGap() string {
	replicas := *cmp.Or(r.Spec.Replicas, new(1))
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(r.Spec.Strategy.RollingUpdate.MaxUnavailable, replicas, false) // It is 0 where unset.
	switch {
	case r.Spec.Strategy.Type == "Recreate":
		return "its strategy is Recreate"
	case r.Kind == "StatefulSet" && replicas == 1:
		return "it has one replica"
	case unavailable > 0 && unavailable >= replicas:
		return "its maxUnavailable covers every replica"
	}
	return ""
}
