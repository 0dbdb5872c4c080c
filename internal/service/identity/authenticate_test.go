package identity

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

const issuer = "https://login.example.com"

// withProvider has the portal backstage, and an identity provider whose groups are named team-role.
func withProvider() *Service {
	settings := config.Default()
	settings.Portals = []auth.Portal{{Name: "backstage", Teams: []string{"orders", "billing"}}}
	settings.SignIn.OIDC = &auth.OIDC{Issuer: issuer, Groups: []auth.GroupMapping{
		{Group: "orders-requester", Membership: auth.Membership{Team: "orders", Role: auth.Requester}},
		{Group: "billing-approver", Membership: auth.Membership{Team: "billing", Role: auth.Approver}},
	}}
	return New(&state.DB{Config: settings})
}

func TestTheRolesOfAToken(t *testing.T) {
	token := func(name string, role auth.Role) store.Token {
		return store.Token{PrincipalName: name, Role: role, Team: "orders"}
	}
	person := func(groups ...string) *store.Identity {
		return &store.Identity{ID: "idn_1", Issuer: issuer, Groups: groups}
	}
	session := store.Token{PrincipalName: "dev", Role: auth.Admin, Team: "platform", IdentityID: "idn_1"}
	for name, c := range map[string]struct {
		token  store.Token
		person *store.Identity
		want   string
	}{
		"a machine's":                          {token("bot", auth.Approver), nil, "approver in orders"},
		"a portal's, whatever its role":        {token("Backstage", auth.Admin), nil, "viewer in orders, viewer in billing"},
		"a person's, within their groups":      {token("dev", auth.Viewer), person("orders-requester"), "viewer in orders"},
		"a person's, beyond their groups":      {token("dev", auth.Admin), person("orders-requester"), "requester in orders"},
		"a person's, in a team that they left": {token("dev", auth.Approver), person("billing-approver"), ""},
		"a session":                            {session, person("orders-requester", "billing-approver"), "requester in orders, approver in billing"},
		"a session with no group left":         {session, person("marketing"), ""},
		"a session of an earlier provider":     {session, nil, ""},
		"a session of another by that name":    {session, &store.Identity{ID: "idn_2", Issuer: issuer, Groups: []string{"orders-requester"}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			caller := withProvider().callerFor(c.token, c.person)
			if got := caller.Describe(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if isPortal := caller.Source != nil && caller.Source.Issuer == "portal:backstage"; isPortal != (c.token.PrincipalName == "Backstage") {
				t.Errorf("got the source %+v", caller.Source)
			}
		})
	}
}

func TestWhichTokensNeedAPersonToApprove(t *testing.T) {
	admin := auth.Caller{ID: "admin", TokenID: "tok_1", Makers: []string{"first-admin"}}
	for name, c := range map[string]struct {
		service *Service
		maker   auth.Caller
		makers  []string
		needs   bool
	}{
		"one made on the database":   {withProvider(), auth.Operator, nil, false},
		"one that an admin made":     {withProvider(), admin, []string{"first-admin", "admin"}, true},
		"the same, with no provider": {New(&state.DB{}), admin, []string{"first-admin", "admin"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			made := store.Token{ID: "tok_2", Role: auth.Approver, Makers: makersFor(c.maker)}
			if caller := c.service.callerFor(made, nil); !slices.Equal(caller.Makers, c.makers) || caller.NeedsPerson() != c.needs {
				t.Errorf("got %+v", caller)
			}
			if session := childToken(made, store.Session, time.Hour); !slices.Equal(session.Makers, c.makers) || !slices.Equal(session.Parents, []string{made.ID}) {
				t.Errorf("its session is %+v", session)
			}
		})
	}
}

func TestTheLifetimeOfAToken(t *testing.T) {
	for name, c := range map[string]struct {
		expiresIn string
		want      time.Duration
	}{
		"by default": {"", 90 * input.Day}, "in hours": {"12h", 12 * time.Hour}, "the longest": {"366d", 366 * input.Day},
		"too long": {"367d", 0}, "negative": {"-1h", 0}, "no duration": {"soon", 0},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := tokenLifetime(c.expiresIn); got != c.want || strings.HasPrefix(fmt.Sprint(err), "/expires_in") != (c.want == 0) {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}
