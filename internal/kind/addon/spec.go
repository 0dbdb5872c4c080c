package addon

import (
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const specSchema input.Schema = "AddonSpec"

// The words that a spec may give for a version.
const (
	defaultVersion = "default"
	latestVersion  = "latest"
)

// spec is AddonSpec in api/openapi.yaml, with its defaults.
type spec struct {
	Addon    string         `json:"addon"`
	Version  string         `json:"version"`
	Values   map[string]any `json:"configuration_values"`
	Identity mode           `json:"identity"`
	RoleARN  string         `json:"role_arn"`
	Preserve *bool          `json:"preserve"`
	Probe    bool           `json:"probe"`
	Tags     tagset.Tags    `json:"tags"`
	Waivers  []plan.Waiver  `json:"waivers"`
	kit.InCluster
}

func parseSpec(raw json.RawMessage) (parsed spec) {
	specSchema.Fill(raw, &parsed)
	return parsed
}

func (s spec) known() known { return wellKnown[s.Addon] }

func (s spec) validate() input.Errors {
	errs := kind.ValidateTags("tags", s.Tags, nil)
	if s.RoleARN != "" && s.Identity == noRole {
		errs.Add("/role_arn", "contradicts identity: none")
	}
	return errs
}

// ignoredFields says which fields of the spec have no effect.
func ignoredFields(s spec) []kit.Ignored {
	return []kit.Ignored{{Fields: []string{"probe"}, When: !s.known().Core, Why: "only DNS and networking are probed", Harmless: true}}
}
