// Package pipeline recognises the runs of GitHub Actions and GitLab CI by their OIDC tokens.
package pipeline

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

// Provider is a make of CI.
type Provider string

// The providers.
const (
	GitHub Provider = "github"
	GitLab Provider = "gitlab"
)

// GitHubIssuer is that of github.com.
const GitHubIssuer = "https://token.actions.githubusercontent.com"

// OwnerClaims say whose a run is. Without one of them, anyone with an account at the provider could get a token that matches.
func (p Provider) OwnerClaims() []string {
	if p == GitLab {
		return []string{"project_id", "project_path", "namespace_id", "namespace_path"}
	}
	return []string{"repository_id", "repository", "repository_owner_id", "repository_owner"}
}

// Trust gives the runs whose tokens match a role in a team. It is a section of the config file.
type Trust struct {
	Name     string   `json:"name"`
	Provider Provider `json:"provider"`
	Issuer   string   `json:"issuer"`
	Audience string   `json:"audience"`
	// Claims are patterns, in which * and ? stand for any text and any character.
	Claims map[string]string `json:"claims"`
	// PersonClaim holds the name of a principal, where the operator trusts it to.
	PersonClaim string `json:"person_claim"`
	auth.Membership
}

// NamesOwner tells whether a pattern pins an owner, and leaves open at most what follows that.
func NamesOwner(pattern string) bool {
	owner, _, _ := strings.Cut(pattern, "/")
	return owner != "" && !strings.ContainsAny(owner, "*?")
}

// claims differ by provider and by version.
type claims map[string]any

func (c claims) text(name string) string {
	switch value := c[name].(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

func (t Trust) matches(audiences []string, token claims) bool {
	for name, pattern := range t.Claims {
		if value := token.text(name); value == "" || !policydoc.Matches(pattern, value) {
			return false
		}
	}
	return slices.Contains(audiences, t.Audience)
}

func (t Trust) sourceOf(token claims) auth.Source {
	source := auth.Source{Type: auth.FromPipeline, Name: t.Name, Issuer: t.Issuer, Commit: token.text("sha"), Ref: token.text("ref")}
	if t.Provider == GitLab {
		source.Repository = strings.TrimSuffix(t.Issuer, "/") + "/" + token.text("project_path")
		source.RunURL = source.Repository + "/-/pipelines/" + token.text("pipeline_id")
		source.TriggeredBy, source.Subject = token.text("user_login"), token.text("user_id")
		return source
	}
	source.Repository = gitHubSite(t.Issuer) + "/" + token.text("repository")
	source.RunURL = source.Repository + "/actions/runs/" + token.text("run_id")
	source.TriggeredBy, source.Subject = token.text("actor"), token.text("actor_id")
	return source
}

// gitHubSite also serves an enterprise's own issuer, and a server of its own.
func gitHubSite(issuer string) string {
	address, _ := url.Parse(issuer) // The config has validated it.
	host := strings.TrimPrefix(address.Host, "token.actions.")
	if host == "githubusercontent.com" {
		host = "github.com"
	}
	return address.Scheme + "://" + host
}
