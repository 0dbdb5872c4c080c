package auth

import (
	"bytes"
	"strings"
	"testing"
)

func TestWhatACallerMayDo(t *testing.T) {
	type abilities struct {
		highest               Role
		approvesForOrders     bool
		isAdmin, seesEveryone bool
	}
	for name, c := range map[string]struct {
		memberships Memberships
		want        abilities
	}{
		"no role":                 {nil, abilities{}},
		"an approver elsewhere":   {Memberships{{"orders", Requester}, {"billing", Approver}}, abilities{highest: Approver}},
		"an approver of the team": {Memberships{{"orders", Approver}, {"billing", Viewer}}, abilities{highest: Approver, approvesForOrders: true}},
		"an auditor":              {Memberships{{"orders", Auditor}}, abilities{highest: Auditor, seesEveryone: true}},
		"an admin of other teams": {Memberships{{"platform", Admin}}, abilities{highest: Admin, isAdmin: true, seesEveryone: true}},
	} {
		t.Run(name, func(t *testing.T) {
			caller := Caller{Memberships: c.memberships}
			if got := (abilities{caller.Highest().Role, caller.Within([]string{"orders"}, Approver), caller.IsAdmin(), caller.SeesAll()}); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestATokenActsForItsMakers(t *testing.T) {
	caller := Caller{ID: "bot", Makers: []string{"admin"}}
	for principal, want := range map[string]bool{"bot": true, "admin": true, "other": false, "": false} {
		if got := caller.ActsFor(principal); got != want {
			t.Errorf("for %q: got %t", principal, got)
		}
	}
}

func TestGroupsGiveRolesOnlyAtThePresentIssuer(t *testing.T) {
	signIn := SignIn{OIDC: &OIDC{Issuer: "https://now", Groups: []GroupMapping{
		{"leads", Membership{"orders", Approver}}, {"seniors", Membership{"orders", Approver}}, {"platform", Membership{"platform", Admin}},
	}}}
	for issuer, want := range map[string]string{"https://now": "approver in orders", "https://before": ""} {
		if got := signIn.MembershipsOf(issuer, []string{"leads", "seniors", "other"}).Describe(); got != want {
			t.Errorf("%s gives %q, want %q", issuer, got, want)
		}
	}
}

func TestSources(t *testing.T) {
	run := Source{Type: FromPipeline, Repository: "shop/platform", Commit: "a"}
	for want, c := range map[string]struct {
		source Source
		isSame bool
	}{
		"the repository shop/platform":             {Source{Type: FromPipeline, Repository: "shop/platform", Commit: "b"}, true},
		"the repository shop/other":                {Source{Type: FromPipeline, Repository: "shop/other"}, false},
		"a pipeline that says it is shop/platform": {Source{Type: FromPipeline, Repository: "shop/platform", Claimed: true}, false},
		"the portal backstage":                     {Source{Type: FromPortal, Name: "backstage"}, false},
		"the UI, the command line or the API":      {Source{Type: Direct}, false},
	} {
		t.Run(want, func(t *testing.T) {
			if got, isSame := c.source.Place(), c.source.IsSamePlace(run); got != want || isSame != c.isSame {
				t.Errorf("got %q and %t", got, isSame)
			}
		})
	}
}

func TestSecretsDifferAndCanBeFoundByScanners(t *testing.T) {
	first, second := NewSecret(), NewSecret()
	if !strings.HasPrefix(first, "fitout_") || bytes.Equal(HashSecret(first), HashSecret(second)) {
		t.Errorf("got %s and %s", first, second)
	}
}
