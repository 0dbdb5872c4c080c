package waves

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/fitout-eks/fitout/internal/input"
)

// EveryName stands for each enablement of the kind that a cluster has.
const EveryName = "*"

// Rollout is what a rollout was asked to do. It has passed the schema NewRollout, and is stored as JSON.
type Rollout struct {
	Kind        string          `json:"kind"`
	Name        string          `json:"name"`
	Selector    Selector        `json:"selector"`
	Patch       json.RawMessage `json:"patch"`
	Create      bool            `json:"create,omitempty"`
	Waves       []Wave          `json:"waves"`
	Concurrency int             `json:"concurrency"`
	Soak        string          `json:"soak"`
	Reason      string          `json:"reason,omitempty"`
}

// WithDefaults fills in all but the name, which only the kind knows.
func (r Rollout) WithDefaults() Rollout {
	if r.Waves == nil {
		r.Waves = []Wave{{Size: 1}, {Percent: 25}}
	}
	if r.Concurrency == 0 {
		r.Concurrency = 5
	}
	if r.Soak == "" {
		r.Soak = "10m"
	}
	return r
}

// SoakTime is 0 for no soak.
func (r Rollout) SoakTime() (time.Duration, error) {
	if soak, err := time.ParseDuration(r.Soak); err == nil && soak == 0 {
		return 0, nil
	}
	return input.ParseDuration(r.Soak)
}

// Patched is a spec with the change made. A nil spec is an empty one.
func (r Rollout) Patched(spec json.RawMessage) (json.RawMessage, error) {
	if spec == nil {
		spec = json.RawMessage("{}")
	}
	patched, err := jsonpatch.MergePatch(spec, r.Patch)
	if err != nil {
		return nil, fmt.Errorf("patching the spec: %w", err)
	}
	return patched, nil
}

// ValidateNames finds the patterns that fit none of the clusters that the requester can see. A misspelt one would shift clusters to a later wave.
func (r Rollout) ValidateNames(visible []Cluster) (errs input.Errors) {
	check := func(at string, selector *Selector) {
		for _, pointer := range cmp.Or(selector, &Selector{}).Unmatched(visible) {
			errs.Add(at+pointer, "matches no cluster that you can see")
		}
	}
	check("/selector", &r.Selector)
	for i, wave := range r.Waves {
		check(fmt.Sprintf("/waves/%d/selector", i), wave.Selector)
	}
	return errs
}

// ValidateWaves finds the waves that would be left out, so that the next went first.
func (r Rollout) ValidateWaves(requested []Cluster) (errs input.Errors) {
	for i, wave := range r.Waves {
		if wave.Selector != nil && !slices.ContainsFunc(requested, wave.Selector.Matches) {
			errs.Add(fmt.Sprintf("/waves/%d/selector", i), "matches none of the clusters that would get a request")
		}
	}
	return errs
}
