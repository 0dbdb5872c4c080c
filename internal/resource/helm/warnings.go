package helm

import (
	"context"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
)

func (r renderer) hookWarnings(result rendering) []plan.Finding {
	if len(result.skippedHooks) == 0 {
		return nil
	}
	return []plan.Finding{
		plan.Warning("hooks_skipped", string(r.Key()), "Fitout does not run a chart's hooks, so it leaves out %s.", english.Some(result.skippedHooks)).
			WithRemedy("Turn them off in the values, or do what they do by other means."),
	}
}

// valueWarnings tells an approver where the requester's values go beyond settings.
func (r renderer) valueWarnings(ctx context.Context, with rendering) []plan.Finding {
	if len(r.Values) == 0 {
		return nil
	}
	key := string(r.Key())
	if refusal := chartvalues.CheckRoles(key, r.Values); refusal != nil {
		return refusal
	}
	var without rendering
	own, err := Merge(r.Defaults, r.FixedValues)
	if err == nil {
		without, err = r.render(ctx, own, time.Now())
	}
	if err != nil {
		return []plan.Finding{
			plan.Skipped(key, "what the request's values add", "the chart does not render without them").
				WithRemedy("Read the images and objects in the plan."),
		}
	}

	var findings []plan.Finding
	usual := imagesOf(without.objects)
	if others := slices.DeleteFunc(imagesOf(with.objects), func(image string) bool { return slices.Contains(usual, image) }); len(others) > 0 {
		findings = append(findings, plan.Warning("values_change_image", key, "The request's values run images that the chart otherwise would not.").
			WithDetail(english.Some(others)).WithEffects(plan.RunsOwnCode).
			WithRemedy("Approve only if you trust them with the permissions of the Helm release's service accounts."))
	}
	var added []string
	for _, o := range with.objects {
		if !hasID(without.objects, o.id) {
			added = append(added, o.id)
		}
	}
	if len(added) > 0 {
		findings = append(findings, plan.Warning("values_add_objects", key, "The request's values add objects to the Helm release: %s.", english.Some(added)).
			WithEffects(plan.RunsOwnCode).WithRemedy("Read them in the plan. They are made with Fitout's permissions, not the requester's."))
	}
	return findings
}

func imagesOf(objects []object) []string {
	var images []string
	for _, o := range objects {
		editImages(o.Unstructured, func(image string) string {
			images = append(images, image)
			return image
		})
	}
	slices.Sort(images)
	return slices.Compact(images)
}
