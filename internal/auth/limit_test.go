package auth

import "testing"

func TestATokenHasNoMoreThanItsPerson(t *testing.T) {
	for _, c := range []struct {
		token  Role
		person Memberships
		want   string
	}{
		{Approver, Memberships{{"platform", Admin}}, "approver in orders"},
		{Approver, Memberships{{"orders", Approver}}, "approver in orders"},
		{Approver, Memberships{{"orders", Requester}}, "requester in orders"},
		{Requester, Memberships{{"orders", Approver}}, "requester in orders"},
		{Requester, Memberships{{"orders", Auditor}}, "viewer in orders"},
		{Requester, Memberships{{"security", Auditor}}, "viewer in orders"},
		{Requester, Memberships{{"billing", Approver}}, ""},
		{Admin, Memberships{{"billing", Approver}, {"orders", Viewer}}, "approver in billing, viewer in orders"},
		{Admin, nil, ""},
		{Auditor, Memberships{{"security", Auditor}}, "auditor in orders"},
		{Auditor, Memberships{{"billing", Approver}}, "viewer in billing"},
	} {
		if got := (Membership{"orders", c.token}).LimitTo(c.person).Describe(); got != c.want {
			t.Errorf("%s in orders, for %s, gives %q, want %q", c.token, c.person.Describe(), got, c.want)
		}
	}
}
