// Package auth says who a caller is, and makes the secrets by which callers are known.
package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
)

// Role is a level of permission.
type Role string

// The roles. Viewer, Requester and Approver hold within one team, and each includes those before it.
// An Auditor reads in every team, and an Admin does anything in every team.
const (
	Viewer    Role = "viewer"
	Auditor   Role = "auditor"
	Requester Role = "requester"
	Approver  Role = "approver"
	Admin     Role = "admin"
)

var ranking = []Role{Viewer, Auditor, Requester, Approver, Admin}

// Includes tells whether the role has, within a team, all the permissions of another.
func (r Role) Includes(other Role) bool {
	return slices.Index(ranking, r) >= slices.Index(ranking, other)
}

// Membership is a role in a team. It is stored as JSON.
type Membership struct {
	Team string `json:"team"`
	Role Role   `json:"role"`
}

// Memberships are all of one caller's roles.
type Memberships []Membership

// Has tells whether one of them is exactly a role.
func (m Memberships) Has(role Role) bool {
	return slices.ContainsFunc(m, func(membership Membership) bool { return membership.Role == role })
}

// Within tells whether one of them is at least a role in one of some teams. An admin's other teams do not count.
func (m Memberships) Within(teams []string, role Role) bool {
	return slices.ContainsFunc(m, func(membership Membership) bool {
		return slices.Contains(teams, membership.Team) && membership.Role.Includes(role)
	})
}

// Teams lists their teams, in order.
func (m Memberships) Teams() []string {
	teams := []string{}
	for _, membership := range m {
		teams = append(teams, membership.Team)
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}

// Describe reads like "approver in orders, viewer in shop".
func (m Memberships) Describe() string {
	var parts []string
	for _, membership := range m {
		parts = append(parts, string(membership.Role)+" in "+membership.Team)
	}
	return strings.Join(parts, ", ")
}

// Highest is the one with the highest role.
func (m Memberships) Highest() (highest Membership) {
	for _, membership := range m {
		if !highest.Role.Includes(membership.Role) {
			highest = membership
		}
	}
	return highest
}

// Caller is a principal, acting through one token or session.
type Caller struct {
	ID      string
	Name    string
	TokenID string
	Memberships
	// Makers are the principals who made the token through the API, directly or through other tokens.
	Makers []string
	// HasProvider says that the server has an identity provider, so that people and machines can be told apart.
	HasProvider bool
	// Source is set for a pipeline and a portal.
	Source *Source
	// PersonID and PersonName are of whoever is behind one of those, where Fitout has a name for them.
	PersonID, PersonName string
}

// NeedsPerson tells that the token cannot approve, since there is an identity provider, and an admin made it.
func (c Caller) NeedsPerson() bool { return c.HasProvider && len(c.Makers) > 0 }

// The callers that have no token.
var (
	// Operator is whoever runs a command against the database itself.
	Operator = Caller{ID: "operator", Name: "(operator)", Memberships: Memberships{{Role: Admin}}}
	// System is Fitout's own workers.
	System = Caller{ID: "system", Name: "(fitout)"}
	// Anonymous has not shown who they are.
	Anonymous = Caller{ID: "anonymous", Name: "(anonymous)"}
)

// IsAdmin tells whether the caller may do anything.
func (c Caller) IsAdmin() bool { return c.Has(Admin) }

// SeesAll tells whether the caller may read every team's objects.
func (c Caller) SeesAll() bool { return c.IsAdmin() || c.Has(Auditor) }

// ActsFor tells whether a principal may be the one behind the caller.
func (c Caller) ActsFor(principalID string) bool {
	return principalID != "" && (c.ID == principalID || slices.Contains(c.Makers, principalID))
}

// NewSecret makes a token's secret. The prefix lets secret scanners find one that has leaked.
func NewSecret() string { return "fitout_" + rand.Text() + rand.Text() }

// HashSecret gives what is stored. A secret has 256 random bits, so it needs no salt or slow hash.
func HashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
