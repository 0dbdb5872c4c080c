package plan

import "encoding/json"

// Advice is a finding of an assessment, with the request that fixes it, if one can. It is stored as JSON.
type Advice struct {
	Finding
	Request *Proposal `json:"request,omitempty"`
	// Optional says that nothing is wrong, and that it only offers a request that someone may want.
	Optional bool `json:"optional,omitempty"`
	// WhySkipped is the cause of a check that could not run.
	WhySkipped string `json:"-"`
	// RequestWithheld says that it has one which is not for this reader.
	RequestWithheld bool `json:"-"`
}

// Proposal is a request that Fitout offers, and that nobody has made yet. An empty Action applies the spec.
type Proposal struct {
	Kind   string          `json:"kind"`
	Name   string          `json:"name"`
	Action string          `json:"action,omitempty"`
	Adopt  bool            `json:"adopt,omitempty"`
	Spec   json.RawMessage `json:"spec,omitempty"`
	// Pins are an upgrade's choices for this one request. They bind its planning, and do not stay in the spec.
	Pins Pins `json:"pins,omitempty"`
}
