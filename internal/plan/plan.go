package plan

import "slices"

// Action is what a step does.
type Action string

// The actions. See StepAction in api/openapi.yaml.
const (
	ActionNone      Action = "none"
	ActionCreate    Action = "create"
	ActionUpdate    Action = "update"
	ActionReplace   Action = "replace"
	ActionDelete    Action = "delete"
	ActionReference Action = "reference"
	ActionAdopt     Action = "adopt"
	ActionRelease   Action = "release"
	ActionAwait     Action = "await"
)

// Ownership says whether a resource is Fitout's to change.
type Ownership string

// The ways in which an enablement holds a resource.
const (
	Created    Ownership = "created"
	Adopted    Ownership = "adopted"
	Referenced Ownership = "referenced"
)

// Step is what a plan does to one resource.
type Step struct {
	ID        Key       `json:"id"`
	Purpose   string    `json:"purpose"`
	Action    Action    `json:"action"`
	Ownership Ownership `json:"ownership"`
	Note      string    `json:"note,omitempty"`
	DependsOn []Key     `json:"depends_on,omitempty"`
	Changes   []Change  `json:"changes,omitempty"`
	Effects   Effects   `json:"effects,omitempty"`
}

// Writes tells whether the step changes the world, and not only Fitout's records. An adoption or a release may do either.
func (s Step) Writes() bool {
	return len(s.Changes) > 0 || slices.Contains([]Action{ActionCreate, ActionUpdate, ActionReplace, ActionDelete}, s.Action)
}

// Plan is what an approver approves. It is stored as JSON, so its field names are a format.
type Plan struct {
	Digest   string       `json:"digest"`
	Steps    []Step       `json:"steps,omitempty"`
	Findings []Finding    `json:"findings,omitempty"`
	Access   []RoleAccess `json:"access,omitempty"`
	Pins     Pins         `json:"pins,omitempty"`
	Rollback *Rollback    `json:"way_back,omitempty"`
	// IsRollback marks the plan that RollbackPlan gives.
	IsRollback bool `json:"is_way_back,omitempty"`
}

// Blocked is the plan of a request that could not be planned.
func Blocked(findings ...Finding) Plan {
	return Plan{Digest: digestOfWrites(Owner{}, Plan{}), Findings: findings}
}

// With adds findings. WithDigest then puts them into the digest.
func (p Plan) With(findings ...Finding) Plan {
	p.Findings = sortFindings(slices.Concat(p.Findings, findings))
	return p
}

// Changes lists the steps that do something.
func (p Plan) Changes() []Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(step Step) bool { return step.Action == ActionNone })
}

// OnlyAwaits tells whether the plan has steps, and all of them only wait.
func (p Plan) OnlyAwaits() bool {
	changes := p.Changes()
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(step Step) bool { return step.Action != ActionAwait })
}
