package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// CredentialsRestartType is the type in a CredentialsRestart's key.
const CredentialsRestartType = "kube.credentials-restart"

// RestartAnnotation goes into a pod template, and so shows which pods were made since.
const RestartAnnotation = "fitout/restarted-at"

// CredentialsRestart rolls someone else's workload, at its own pace, until its pods have their credentials and are ready.
// It is plan.OneShot.
type CredentialsRestart struct {
	Credentials PodCredentials
	// Workload is a RollingWorkload.
	Workload kube.Ref
}

// Key implements plan.Resource.
func (r CredentialsRestart) Key() plan.Key {
	return plan.NewKey(CredentialsRestartType, path.Join(r.Workload.Kind.Kind, r.Workload.Namespace, r.Workload.Name))
}

// Effects implements plan.EffectDeclarer.
func (CredentialsRestart) Effects(plan.Step) plan.Effects { return plan.Effects{plan.MovesPods} }

// Observe implements plan.Resource.
func (r CredentialsRestart) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	credentials := r.Credentials
	seen := plan.Observation{Exists: true, Wait: plan.Wait{Timeout: credentials.Timeout}}
	live, err := credentials.Kube.Get(ctx, r.Workload)
	if live == nil {
		return seen, err
	}
	workload, err := kube.As[RollingWorkload](live)
	if err != nil {
		return plan.Observation{}, err
	}
	pods, err := credentials.ReadPods(ctx)
	if err != nil {
		return plan.Observation{}, err
	}
	lacking := slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !workload.Runs(pod) || !credentials.LackedBy(pod) })
	if len(lacking) > 0 {
		seen.Want = plan.Fields{"credentials": credentials.describe()}
		seen.Note = fmt.Sprintf("a rolling restart, made up to %d times if new pods miss their credentials", maxRestarts)
	}

	// Pods from before the last restart are on their way out. One made since has been missed, and takes another.
	stamp := workload.Spec.Template.Annotations[RestartAnnotation]
	if i := slices.IndexFunc(lacking, func(pod *corev1.Pod) bool { return pod.Annotations[RestartAnnotation] == stamp }); i >= 0 {
		seen.Writes = []plan.Write{r.write(workload.UID)}
		if stamp != "" {
			seen.Failure = credentials.stillLacking(lacking[i].Name)
		}
		return seen, nil
	}
	seen.Wait.Reason, err = credentials.Kube.WhyNotReady(ctx, live)
	if seen.Wait.Reason == "" && len(lacking) > 0 {
		seen.Wait.Reason = fmt.Sprintf("%s has yet to replace the pod %s", r.Workload, lacking[0].Name)
	}
	return seen, err
}

// write names the workload's UID, so that it fails on a later one of the same name.
func (r CredentialsRestart) write(uid types.UID) plan.Write {
	return kube.Write("kubernetes:Patch", r.Workload.String(), func(ctx context.Context) error {
		client, err := r.Credentials.Kube.Clientset(ctx)
		if err != nil {
			return err
		}
		stamp := map[string]string{RestartAnnotation: time.Now().UTC().Format(time.RFC3339Nano)}
		patch, _ := json.Marshal(map[string]any{ // Strings always encode.
			"metadata": map[string]any{"uid": uid},
			"spec":     map[string]any{"template": map[string]any{"metadata": map[string]any{"annotations": stamp}}},
		})
		request := client.AppsV1().RESTClient().Patch(types.MergePatchType).Param("fieldManager", kube.FieldManager).
			Namespace(r.Workload.Namespace).Resource(strings.ToLower(r.Workload.Kind.Kind) + "s").Name(r.Workload.Name)
		if err := request.Body(patch).Do(ctx).Error(); err != nil {
			return fmt.Errorf("restarting %s: %w", r.Workload, err)
		}
		return nil
	})
}
