package helm

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
)

// target is what the release should be.
type target struct {
	rendering
	values Values
	digest string
	// generated are the fields that come out differently each time, such as a certificate that the chart makes.
	generated map[string]bool
}

// A second rendering that is this much later differs in every part of a date or a time.
const muchLater = (400*24+1)*time.Hour + 61*time.Second

// target gets, checks and renders the chart. It returns no target where a finding is a blocker.
func (r Release) target(ctx context.Context, owner plan.Owner) (*target, []plan.Finding, error) {
	packed, err := r.Charts.pull(ctx, r.Chart, r.Version)
	if errors.Is(err, errNoSuchVersion) {
		blocker := plan.Blocker("chart_version_unknown", string(r.Key()),
			"%s has no version %s of the chart %s.", r.Charts.Repository(r.Chart), r.Version, r.Chart)
		findings, err := r.offerVersions(ctx, blocker)
		return nil, findings, err
	} else if err != nil {
		return nil, nil, err
	}
	renderer, err := r.newRenderer(ctx, packed)
	if err != nil {
		return nil, nil, err
	}
	wanted, findings, err := renderer.target(ctx, owner)
	if refusal, ok := errors.AsType[renderError](err); ok && ctx.Err() == nil {
		return nil, append(findings,
			plan.Blocker("values_invalid", string(r.Key()), "The chart %s %s does not render with these values.", r.Chart, r.Version).
				WithDetail(strings.Join(strings.Fields(refusal.Error()), " ")).WithRemedy("Fix the value that the chart names.")), nil
	}
	return wanted, findings, err
}

func (r renderer) target(ctx context.Context, owner plan.Owner) (*target, []plan.Finding, error) {
	values, err := r.AllValues()
	if err != nil {
		return nil, nil, err
	}
	findings, err := r.check(ctx, values)
	if _, blocked := plan.FirstBlocker(findings); blocked || err != nil {
		return nil, findings, err
	}
	first, err := r.render(ctx, values, time.Now())
	if err != nil {
		return nil, findings, err
	}
	second, err := r.render(ctx, values, time.Now().Add(muchLater))
	if err != nil {
		return nil, findings, err
	}
	wanted := &target{rendering: first, values: values, digest: r.archive.digest.String(), generated: map[string]bool{}}
	for _, change := range plan.Diff(fieldsOf(first.objects, owner), fieldsOf(second.objects, owner)) {
		if change.Before == nil || change.After == nil {
			return nil, append(findings,
				plan.Blocker("chart_unstable", string(r.Key()),
					"The chart makes up names, as in %s, so a run would not write what was approved.", change.Field).
					WithRemedy("Set the value that fixes that name.")), nil
		}
		wanted.generated[change.Field] = true
	}
	return wanted, slices.Concat(findings, r.hookWarnings(first), r.valueWarnings(ctx, first)), nil
}

// check finds a chart that does not suit the cluster, and values that the chart refuses.
func (r renderer) check(ctx context.Context, values Values) ([]plan.Finding, error) {
	key := string(r.Key())
	loaded, scope, err := r.load(values)
	if err != nil {
		return nil, err
	}
	if running := r.capabilities.KubeVersion.String(); !versionOf(loaded.Metadata).Fits(running) {
		return r.offerVersions(ctx, plan.Blocker("chart_version_unfit", key,
			"The chart %s %s needs Kubernetes %s, and the cluster runs %s.", r.Chart, r.Version, loaded.Metadata.KubeVersion, running))
	}

	fixedValues, fixedErr := Merge(r.FixedValues)
	requested, requestedErr := Merge(r.Values)
	if err := errors.Join(fixedErr, requestedErr); err != nil {
		return nil, err
	}
	var problems input.Errors
	validateFixedValues(&problems, "", fixedValues, requested)
	var findings []plan.Finding
	complete, _ := scope["Values"].(common.Values)
	if err := validateSchemas(&problems, "", loaded, complete); err != nil {
		findings = append(findings, plan.Skipped(key, "the values against the chart's schema", err.Error()).
			WithRemedy("Check them against the chart's documentation."))
	}
	for _, problem := range problems {
		findings = append(findings, chartvalues.Invalid(r.Key(), r.Chart+" "+r.Version, problem.Pointer, problem.Detail))
	}
	return findings, nil
}

// offerVersions gives a blocker the versions that would do.
func (r Release) offerVersions(ctx context.Context, blocker plan.Finding) ([]plan.Finding, error) {
	running, err := r.Kube.Version(ctx)
	if err != nil {
		return nil, err
	}
	versions, err := r.Charts.Versions(ctx, r.Chart)
	if err != nil {
		return nil, err
	}
	var fitting []string
	for _, version := range versions {
		if version.Fits(running) {
			fitting = append(fitting, version.Version)
		}
	}
	if len(fitting) == 0 {
		return []plan.Finding{
			blocker.WithRemedy("The repository has no version that runs on this cluster. Upgrade the cluster, or have the operator add one."),
		}, nil
	}
	return []plan.Finding{blocker.WithRemedy("Choose a version that runs on this cluster: %s.", english.Some(fitting))}, nil
}

// summary is the fields of a release itself. The values may hold secrets, and what they do shows in the objects.
func summary(chartVersion, digest string, values Values, owner plan.Owner) plan.Fields {
	fields := plan.Fields{"chart": chartVersion}
	fields.SetIfAny("digest", digest)
	if len(values) > 0 {
		text, _ := json.Marshal(values) // They were decoded from JSON.
		fields["values"] = manifest.Mask(string(text), owner)
	}
	return fields
}

func (t *target) summary(owner plan.Owner) plan.Fields {
	return summary(t.chart.Name()+" "+t.chart.Metadata.Version, t.digest, t.values, owner)
}

// isRenderedAs tells whether objects are the target's, but for what the chart generates.
func (t *target) isRenderedAs(objects []object, owner plan.Owner) bool {
	return !slices.ContainsFunc(plan.Diff(fieldsOf(objects, owner), fieldsOf(t.objects, owner)), func(change plan.Change) bool {
		return !t.generated[change.Field] || change.Before == nil
	})
}
