// Package helm holds the Helm release resource type, and the sources of its charts.
//
// Helm's SDK loads and renders a chart and keeps the release's records, so the helm command sees and can manage the
// release. Its install, upgrade and uninstall actions are not used: they render anew, make many writes with no deadline,
// and pass over some that fail. Here each object and each record is one audited write.
package helm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	status "helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ReleaseType is the type in a Release's key.
const ReleaseType = "helm.release"

const defaultTimeout = 10 * time.Minute

// Release is a chart installed in a namespace, which must exist by the time that the release is written.
type Release struct {
	Kube            *kube.Cluster
	Charts          *Sources
	Namespace, Name string
	// Version is exact, with or without a v.
	Chart, Version string
	// Defaults are Fitout's choices, and the requester's Values override them. FixedValues tie the Helm release to
	// the rest of the enablement, and Values that contradict them are a blocker.
	Defaults, Values, FixedValues Values
	// APIs are those beyond Kubernetes' own that the templates may take as served, such as "cert-manager.io/v1".
	APIs []string
	// SkipCRDs leaves out the chart's crds folder.
	SkipCRDs bool
	// Force takes back fields that another manager has changed. It never takes over someone else's object.
	Force bool
	// Ready, if set, says what else the release waits for once its pods are ready.
	Ready func(ctx context.Context) (waiting string, err error)
	// Timeout is 10 minutes if it is not set.
	Timeout time.Duration
}

// Key implements plan.Resource.
func (r Release) Key() plan.Key { return plan.NewKey(ReleaseType, r.Namespace+"/"+r.Name) }

// AllValues are the values that the chart is given.
func (r Release) AllValues() (Values, error) { return Merge(r.Defaults, r.Values, r.FixedValues) }

// Effects implements plan.EffectDeclarer.
func (Release) Effects(step plan.Step) plan.Effects {
	if len(step.DroppedObjects()) > 0 {
		return plan.Effects{plan.Deletes, plan.ReconfiguresController}
	}
	return plan.Effects{plan.ReconfiguresController}
}

// Observe implements plan.Resource.
func (r Release) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	revisions, err := r.readHistory(ctx)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: len(revisions) > 0, Wait: plan.Wait{Timeout: cmp.Or(r.Timeout, defaultTimeout)}}
	if seen.Exists {
		seen.Owner, seen.Foreign.Unfit = revisions.owner(claim.Owner), r.unfit(revisions.last())
		if seen.Owner != claim.Owner && !claim.Adopts(seen.Owner) {
			return r.observeForeign(ctx, seen, revisions.last())
		}
	}
	wanted, findings, err := r.target(ctx, claim.Owner)
	seen.Findings = findings
	if wanted == nil {
		return seen, err
	}
	change := upgrade{Release: r, claim: claim, wanted: wanted, revisions: revisions, seen: &seen}
	err = change.observe(ctx)
	return seen, err
}

// observeForeign says whether the release can be relied on. It needs no chart.
func (r Release) observeForeign(ctx context.Context, seen plan.Observation, last *release.Release) (plan.Observation, error) {
	objects, err := r.parseRevision(last)
	if err != nil {
		return plan.Observation{}, err
	}
	live, err := r.readLive(ctx, objects)
	if err != nil {
		return plan.Observation{}, err
	}
	live = slices.DeleteFunc(live, func(found *unstructured.Unstructured) bool { return found == nil })
	if manager := gitOpsManagerOf(live); manager != "" {
		seen.Foreign.Blocker = new(r.gitOpsBlocker(manager))
	}
	if seen.Foreign.Unfit == "" {
		err = r.observeReadiness(ctx, &seen, live)
	}
	return seen, err
}

// unfit accepts any version and any values, since those are for the release's owner to choose.
func (r Release) unfit(last *release.Release) string {
	switch {
	case last.Chart.Name() != r.Chart:
		return fmt.Sprintf("it is of the chart %s, not %s", last.Chart.Name(), r.Chart)
	case last.Info.Status != status.StatusDeployed:
		return fmt.Sprintf("its last revision is %s", last.Info.Status)
	}
	return ""
}

// readLive has nil in the place of an object that is missing.
func (r Release) readLive(ctx context.Context, objects []object) ([]*unstructured.Unstructured, error) {
	live := make([]*unstructured.Unstructured, len(objects))
	return live, cloud.Each(objects, func(i int, o object) (err error) {
		live[i], err = manifest.Read(ctx, r.Kube, r.inNamespace(o))
		return err
	})
}

func (r Release) observeReadiness(ctx context.Context, seen *plan.Observation, live []*unstructured.Unstructured) error {
	reasons := make([]string, len(live))
	err := cloud.Each(live, func(i int, object *unstructured.Unstructured) (err error) {
		reasons[i], err = r.Kube.WhyNotReady(ctx, object)
		return err
	})
	seen.Wait.Reason = strings.Join(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), "; ")
	if err == nil && seen.Wait.Reason == "" && r.Ready != nil {
		seen.Wait.Reason, err = r.Ready(ctx)
	}
	if err != nil {
		return fmt.Errorf("checking that the Helm release is ready: %w", err)
	}
	if seen.Wait.Reason != "" {
		seen.Findings = append(seen.Findings, manifest.NotReady(r.Key(), seen.Wait.Reason))
	}
	return nil
}

func gitOpsManagerOf(live []*unstructured.Unstructured) string {
	for _, object := range live {
		if object == nil {
			continue
		}
		if manager := manifest.GitOpsManager(object); manager != "" {
			return manager
		}
	}
	return ""
}

// gitOpsBlocker gives only Fitout's own values, since the requester's may hold secrets.
func (r Release) gitOpsBlocker(manager string) plan.Finding {
	change := fmt.Sprintf("set the chart to %s %s from %s", r.Chart, r.Version, r.Charts.Repository(r.Chart))
	if own, err := Merge(r.Defaults, r.FixedValues); err == nil && len(own) > 0 {
		text, _ := json.Marshal(own) // They were decoded from JSON.
		change += ", with the values " + string(text)
	}
	if len(r.Values) > 0 {
		change += ", and add the request's own values"
	}
	return manifest.GitOpsBlocker(r.Key(), manager, r.describe(), change+"; and leave the Helm release out of the spec")
}

func (r Release) describe() string { return fmt.Sprintf("the Helm release %s/%s", r.Namespace, r.Name) }
