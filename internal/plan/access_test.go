package plan

import (
	"context"
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

func grants(effect, action string) []policydoc.Grant {
	return []policydoc.Grant{{Effect: effect, Actions: []string{action}, Resources: []string{"*"}}}
}

func changing(access ...RoleAccess) Observation {
	return Observation{Access: AccessChange{Read: func(context.Context) ([]RoleAccess, error) { return access, nil }}}
}

var (
	reading, writing = grants(policydoc.Allow, "s3:GetObject"), grants(policydoc.Allow, "s3:PutObject")
	allOfS3, denial  = grants(policydoc.Allow, "s3:*"), grants(policydoc.Deny, "s3:*")
	pods, deniedPods = []string{"pods"}, []string{"never pods"}
)

func TestWhichWayAccessChanges(t *testing.T) {
	for name, c := range map[string]struct {
		access                       RoleAccess
		widens, narrows, onlyNarrows bool
	}{
		"a new permission":         {access: RoleAccess{Gained: reading}, widens: true},
		"a lost permission":        {access: RoleAccess{Lost: reading}, narrows: true, onlyNarrows: true},
		"a narrower wildcard":      {access: RoleAccess{Gained: reading, Lost: allOfS3}, widens: true, narrows: true, onlyNarrows: true},
		"a lost Deny":              {access: RoleAccess{Lost: denial}, widens: true},
		"a new trustee":            {access: RoleAccess{TrustGained: pods}, widens: true},
		"a lost trustee":           {access: RoleAccess{TrustLost: pods}, narrows: true, onlyNarrows: true},
		"a denied trustee":         {access: RoleAccess{TrustGained: deniedPods}, narrows: true, onlyNarrows: true},
		"one no longer denied":     {access: RoleAccess{TrustLost: deniedPods}, widens: true},
		"a new boundary":           {access: RoleAccess{BoundaryAfter: "limits"}, narrows: true, onlyNarrows: true},
		"a boundary on a new role": {access: RoleAccess{BoundaryAfter: "limits", TrustGained: pods}, widens: true},
		"a lost boundary":          {access: RoleAccess{BoundaryBefore: "limits"}, widens: true},
		"a passed role":            {access: RoleAccess{PassedOrAdopted: true}, widens: true},
	} {
		t.Run(name, func(t *testing.T) {
			planned := Plan{Access: []RoleAccess{c.access}}
			equal(t, "widens", len(planned.Widened()) > 0, c.widens)
			equal(t, "narrows", len(planned.Narrowed()) > 0, c.narrows)
			equal(t, "only narrows", c.access.OnlyNarrows(), c.onlyNarrows)
		})
	}
}

func TestAccessIsMergedByRole(t *testing.T) {
	for name, c := range map[string]struct{ parts, want []RoleAccess }{
		"a role that does not change is left out": {parts: []RoleAccess{{Role: "a", Held: reading}}},
		"roles are sorted": {
			parts: []RoleAccess{{Role: "b", TrustLost: pods}, {Role: "a", Lost: reading}, {Role: "b", BoundaryAfter: "limits"}},
			want:  []RoleAccess{{Role: "a", Lost: reading}, {Role: "b", TrustLost: pods, BoundaryAfter: "limits"}},
		},
		"what a role has is hidden if it only gains": {
			parts: []RoleAccess{{Gained: writing, Held: reading}}, want: []RoleAccess{{Gained: writing, Kept: reading}},
		},
		"and shown if someone new can use it": {
			parts: []RoleAccess{{Gained: writing, Held: reading}, {TrustGained: pods}}, want: []RoleAccess{{Gained: writing, Held: reading, TrustGained: pods}},
		},
		"but for what it loses in the same plan": {
			parts: []RoleAccess{{PassedOrAdopted: true, Held: reading}, {Lost: reading}}, want: []RoleAccess{{PassedOrAdopted: true, Lost: reading}},
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, "the access", mergeAccess(c.parts), c.want) })
	}
}

func TestARolesAccessIsReadWhenItOrItsPolicyChanges(t *testing.T) {
	for name, c := range map[string]struct {
		policy, role             Fields
		wantOfPolicy, wantOfRole Effects
	}{
		"neither":    {policy: large, role: large},
		"the role":   {policy: large, role: small, wantOfRole: Effects{WidensAccess}},
		"the policy": {policy: small, role: large, wantOfPolicy: Effects{WidensAccess}},
	} {
		t.Run(name, func(t *testing.T) {
			seen := changing(RoleAccess{Role: "role", Gained: reading})
			seen.Access.Check = func(context.Context) ([]Finding, error) { return []Finding{Warning("beyond_boundary", "", "")}, nil }
			planned := planOf(t, wanting(
				exclusive(fake{key: "policy", have: c.policy, want: large, owner: us}),
				exclusive(fake{key: "role", have: c.role, want: large, owner: us, extra: seen}, "policy"),
			), Inventory{Records: []Record{{Key: "policy"}, {Key: "role"}}})
			equal(t, "the policy's effects", planned.Step("policy").Effects, c.wantOfPolicy)
			equal(t, "the role's effects", planned.Step("role").Effects, c.wantOfRole)
			changes := len(c.wantOfPolicy) + len(c.wantOfRole)
			equal(t, "the roles and the warnings", []int{len(planned.Access), len(planned.Findings)}, []int{changes, changes})
		})
	}
}

func TestAccessThatNobodyCouldReadIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		resources int
		tooLarge  bool
	}{"at the limit": {maxAccessEntries - 1, false}, "over it": {maxAccessEntries, true}} {
		t.Run(name, func(t *testing.T) {
			grant := policydoc.Grant{Actions: []string{"s3:GetObject"}, Resources: make([]string, c.resources)}
			planned := planOf(t, wanting(exclusive(fake{want: large, extra: changing(RoleAccess{Gained: []policydoc.Grant{grant}})})), Inventory{})
			blocker, _ := FirstBlocker(planned.Findings)
			equal(t, "whether it is blocked", blocker.Code == "access_too_large", c.tooLarge)
			equal(t, "whether the access is left out", planned.Access == nil, c.tooLarge)
		})
	}
}
