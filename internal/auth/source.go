package auth

// SourceType is the sort of place that a request comes from.
type SourceType string

// The sorts. Direct is the UI, the command line or the API.
const (
	Direct       SourceType = "direct"
	FromPipeline SourceType = "pipeline"
	FromPortal   SourceType = "portal"
)

// Source is where a request comes from. It is stored as JSON.
type Source struct {
	Type SourceType `json:"type"`
	// Name is the pipeline's or the portal's in the config.
	Name       string `json:"name,omitempty"`
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"`
	Ref        string `json:"ref,omitempty"`
	RunURL     string `json:"run_url,omitempty"`
	// TriggeredBy is the name of the account there. Issuer and Subject are what a link to a person goes by.
	TriggeredBy string `json:"triggered_by,omitempty"`
	Issuer      string `json:"issuer,omitempty"`
	Subject     string `json:"subject,omitempty"`
	// Claimed says that all this is only the caller's word.
	Claimed bool `json:"claimed,omitempty"`
	// PersonUnknown says that Fitout could not keep whoever is behind it from approving.
	PersonUnknown bool `json:"person_unknown,omitempty"`
}

// IsSamePlace holds for any two runs of one repository, whatever their commit or branch.
func (s Source) IsSamePlace(other Source) bool {
	return s.Type == other.Type && s.Repository == other.Repository && s.Claimed == other.Claimed && (s.Type != FromPortal || s.Name == other.Name)
}

// Place completes "from".
func (s Source) Place() string {
	switch {
	case s.Type == FromPortal:
		return "the portal " + s.Name
	case s.Claimed:
		return "a pipeline that says it is " + s.Repository
	case s.Type == FromPipeline:
		return "the repository " + s.Repository
	}
	return "the UI, the command line or the API"
}

// Portal is a principal whose tokens may act for any person within some teams, and can do nothing else.
type Portal struct {
	Name  string   `json:"name"`
	Teams []string `json:"teams"`
}

// Issuer is that of the portal's people.
func (p Portal) Issuer() string { return "portal:" + p.Name }

// Rights are a role in each of its teams.
func (p Portal) Rights(role Role) (memberships Memberships) {
	for _, team := range p.Teams {
		memberships = append(memberships, Membership{Team: team, Role: role})
	}
	return memberships
}
