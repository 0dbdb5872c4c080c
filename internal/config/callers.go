package config

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/auth/pipeline"
	"github.com/fitout-eks/fitout/internal/input"
)

// A client that watches a request makes one or two calls a second.
const defaultCallsPerMinute = 12_000

// Callers are the settings for the machines that call the API.
type Callers struct {
	Pipelines []pipeline.Trust `json:"pipelines"`
	Portals   []auth.Portal    `json:"portals"`
	// RefuseUnknownPeople refuses a request of a pipeline or a portal if whoever is behind it could approve it.
	RefuseUnknownPeople bool `json:"refuse_unknown_people"`
	// CallsPerMinute holds for each caller on each replica.
	CallsPerMinute int `json:"calls_per_minute"`
}

// Portal finds the one that a principal is.
func (c Callers) Portal(principalName string) (auth.Portal, bool) {
	if i := slices.IndexFunc(c.Portals, func(portal auth.Portal) bool { return strings.EqualFold(portal.Name, principalName) }); i >= 0 {
		return c.Portals[i], true
	}
	return auth.Portal{}, false
}

// read validates them, and fills in the defaults.
func (c Callers) read(errs *input.Errors, publicURL string) Callers {
	c.CallsPerMinute = cmp.Or(c.CallsPerMinute, defaultCallsPerMinute)
	for i := range c.Pipelines {
		trust, at := &c.Pipelines[i], input.Pointer("pipelines", strconv.Itoa(i))
		if trust.Issuer == "" && trust.Provider == pipeline.GitLab {
			// Many run their own, and anyone can take their groups' names on gitlab.com.
			errs.Add(at, "needs an issuer, such as https://gitlab.com")
		}
		trust.Issuer = cmp.Or(trust.Issuer, pipeline.GitHubIssuer)
		validateIssuer(errs, at+"/issuer", trust.Issuer)
		trust.Audience = cmp.Or(trust.Audience, publicURL)
		if trust.Audience == "" {
			errs.Add(at, "needs an audience, since there is no public_url to serve as one")
		}
		if owners := trust.Provider.OwnerClaims(); !slices.ContainsFunc(owners, func(claim string) bool { return pipeline.NamesOwner(trust.Claims[claim]) }) {
			errs.Add(at+"/claims", "would match anyone's repository; give one of %s, with no wildcard in the owner", strings.Join(owners, ", "))
		}
	}
	for i, portal := range c.Portals {
		if slices.ContainsFunc(c.Portals[:i], func(earlier auth.Portal) bool { return strings.EqualFold(earlier.Name, portal.Name) }) {
			errs.Add(input.Pointer("portals", strconv.Itoa(i), "name"), "is that of an earlier portal")
		}
	}
	return c
}
