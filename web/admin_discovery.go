package web

import (
	"net/http"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/web/form"
)

const discoveryTitle = "Discover clusters"

var outcomeTones = map[api.DiscoveryOutcome]tone{
	api.DiscoveryOutcomeNew: toneGood, api.DiscoveryOutcomeRecreated: toneInfo, api.DiscoveryOutcomeSkipped: toneWarn, api.DiscoveryOutcomeGone: toneBad,
}

// discoveryFields is what the form sends.
type discoveryFields struct {
	Accounts []struct {
		RoleARN     string `json:"role_arn"`
		ReadRoleARN string `json:"read_role_arn"`
		ExternalID  string `json:"external_id"`
	}
	Regions           []string
	Team, Environment string
	TeamTag           string   `json:"team_tag"`
	EnvironmentTag    string   `json:"environment_tag"`
	LabelTags         []string `json:"label_tags"`
}

func discoveryForm() *form.Form {
	f := form.Of("NewDiscovery").Without("dry_run")
	f.Field("accounts").Description = "One item for each. A blank item is Fitout's own account."
	f.Field("regions").Description = "Such as `us-west-2`."
	f.Field("team").Description = "The team that owns the clusters."
	f.Field("environment").Description = environmentHint
	return f
}

func (s *server) showDiscovery(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, http.StatusOK, discoveryTitle, discoveryPage(discoveryForm(), nil, false))
}

// discover answers with what it found. To send the form again does no harm.
func (s *server) discover(w http.ResponseWriter, r *http.Request) error {
	var body discoveryFields
	var found fleet.Discovery
	sent, dryRun := discoveryForm().Fill(r.PostForm), !r.PostForm.Has("register")
	err := sent.Decode(&body)
	if err == nil {
		params := fleet.NewDiscovery{
			Regions: body.Regions, Team: body.Team, Environment: body.Environment,
			TeamTag: body.TeamTag, EnvironmentTag: body.EnvironmentTag, LabelTags: body.LabelTags, DryRun: dryRun,
		}
		for _, access := range body.Accounts {
			params.Accounts = append(params.Accounts, fleet.Access(access))
		}
		found, err = s.services.Fleet.Discover(r.Context(), callerOf(r.Context()), params)
	}
	if err == nil {
		return s.render(w, r, http.StatusOK, discoveryTitle, discoveryPage(sent, &found, dryRun))
	}
	status, err := s.showInForm(r, sent, err)
	if err != nil {
		return err
	}
	return s.render(w, r, status, discoveryTitle, discoveryPage(sent, nil, dryRun))
}
