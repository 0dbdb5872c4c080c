// Package rules is what the operator has decided about requests: who approves, what is denied, and when runs may start.
// It does no I/O.
package rules

import (
	"encoding/json"
	"time"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Facts are all that a rule can see. The API serves them as JSON, so their field names are a format.
type Facts struct {
	Request   Request   `json:"request"`
	Cluster   Cluster   `json:"cluster"`
	Requester Requester `json:"requester"`
	Plan      plan.Plan `json:"plan"`
	// Waivers count as those in the request's spec do. They are an upgrade's.
	Waivers []plan.Waiver `json:"waivers,omitempty"`
	// OwnRoles are the ARNs of the roles through which Fitout itself acts, in any account. One may lack its path.
	OwnRoles []string `json:"own_roles"`
}

// Request is what was asked for.
type Request struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Action string `json:"action"`
	Adopt  bool   `json:"adopt"`
	Reason string `json:"reason"`
	// Team is the one for which the requester asks. On a shared cluster it may not be the cluster's.
	Team   string          `json:"team"`
	Spec   json.RawMessage `json:"spec"`
	Source Source          `json:"source"`
}

// Source is what a credential has proved of where a request comes from.
type Source struct {
	Type       string `json:"type"`
	Name       string `json:"name"`
	Repository string `json:"repository"`
	Ref        string `json:"ref"`
}

// Cluster is as it is registered.
type Cluster struct {
	Name        string            `json:"name"`
	ARN         string            `json:"arn"`
	Account     string            `json:"account"`
	Region      string            `json:"region"`
	Environment string            `json:"environment"`
	Team        string            `json:"team"`
	Labels      map[string]string `json:"labels"`
}

// Requester is as they were when they made the request.
type Requester struct {
	Name       string   `json:"name"`
	OnBehalfOf string   `json:"on_behalf_of"`
	Role       string   `json:"role"`
	Teams      []string `json:"teams"`
}

// Verdict is what the rules make of a plan. It is stored with it, as JSON.
type Verdict struct {
	// Denials are blockers. With any, the rest is empty.
	Denials []plan.Finding `json:"denials,omitempty"`
	// Warnings tell of the exceptions that the operator has made.
	Warnings []plan.Finding `json:"warnings,omitempty"`
	// Requirements must all be met. There are none only where Automatic has a rule.
	Requirements []Requirement `json:"requirements,omitempty"`
	// Automatic names the matching rules that need no person.
	Automatic []string `json:"automatic,omitempty"`
	// Expressions are those of the rules that it names, for an auditor, since the config may change.
	Expressions map[string]string `json:"expressions,omitempty"`
}

// Requirement is a number of approvals, each by another person.
type Requirement struct {
	// Rule is empty where no rule matches. Then one approver of the cluster's team, or an admin, will do.
	Rule      string `json:"rule,omitempty"`
	Approvals int    `json:"approvals"`
	// Teams are those to one of which each approver must belong.
	Teams []string `json:"teams"`
}

// Window says whether runs may go on in an environment at some time.
type Window struct {
	Open bool
	// Why completes "It waits, since", for one that is closed.
	Why string
	// Opens is the next time at which it is open. It is zero if there is none within a year.
	Opens time.Time
}
