package request

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
)

func person(name string, role auth.Role, team string, makers ...string) auth.Caller {
	return auth.Caller{ID: name, Name: name, TokenID: "tok_" + name, Memberships: auth.Memberships{{Team: team, Role: role}}, Makers: makers}
}

func approvalBy(caller auth.Caller) store.Approval {
	return store.Approval{ApproverID: caller.ID, ApproverName: caller.Name, Rights: caller.Memberships, Makers: caller.Makers}
}

// awaiting was asked for by dev, on behalf of pusher, and joiner has joined it.
func awaiting(requirements []rules.Requirement, approvals ...store.Approval) snapshot {
	request := store.Request{
		State: store.AwaitingApproval, Team: "orders", RequesterTeam: "orders", RequesterID: "dev", PersonID: "pusher", Joiners: []string{"joiner"},
		Makers: []string{"maker"}, ApproverTeams: lo.FlatMap(requirements, func(r rules.Requirement, _ int) []string { return r.Teams }),
	}
	return snapshot{Request: request, Plan: &store.Plan{Verdict: rules.Verdict{Requirements: requirements}}, Approvals: approvals}
}

var (
	byDefault    = []rules.Requirement{{Approvals: 1, Teams: []string{"orders"}}}
	byTwo        = []rules.Requirement{{Rule: "prod", Approvals: 2, Teams: []string{"orders"}}}
	withSecurity = []rules.Requirement{{Rule: "own", Approvals: 1, Teams: []string{"orders"}}, {Rule: "iam", Approvals: 1, Teams: []string{"security"}}}

	lead, deputy = person("lead", auth.Approver, "orders"), person("deputy", auth.Approver, "orders")
	guard, admin = person("guard", auth.Approver, "security"), person("admin", auth.Admin, "platform")
)

func TestWhoMayApprove(t *testing.T) {
	signedIn := func(caller auth.Caller) auth.Caller {
		caller.HasProvider = true
		return caller
	}
	queued := awaiting(byDefault)
	queued.State = store.Queued
	for name, c := range map[string]struct {
		stored snapshot
		caller auth.Caller
		want   string
	}{
		"the team's approver":              {stored: awaiting(byDefault), caller: lead},
		"an admin, by default":             {stored: awaiting(byDefault), caller: admin},
		"a team that a rule names":         {stored: awaiting(withSecurity), caller: guard},
		"a second approver":                {stored: awaiting(byTwo, approvalBy(lead)), caller: deputy},
		"anyone, once the rules are eased": {stored: awaiting(byDefault, approvalBy(lead)), caller: deputy},

		"a requester":                      {awaiting(byDefault), person("other", auth.Requester, "orders"), "needs the role approver"},
		"another team's approver":          {awaiting(byDefault), guard, "needs the role approver"},
		"an admin, where a rule has teams": {awaiting(byTwo), admin, "still needs approval from orders"},
		"a team whose part is met":         {awaiting(withSecurity, approvalBy(lead)), deputy, "still needs approval from security"},
		"whoever asked":                    {awaiting(byDefault), person("dev", auth.Approver, "orders"), "Nobody approves their own"},
		"a token that they made":           {awaiting(byDefault), person("bot", auth.Approver, "orders", "dev"), "Nobody approves their own"},
		"the person behind it":             {awaiting(byDefault), person("pusher", auth.Approver, "orders"), "on your behalf"},
		"whoever joined":                   {awaiting(byDefault), person("joiner", auth.Approver, "orders"), "You have joined"},
		"the maker of its token":           {awaiting(byDefault), signedIn(person("maker", auth.Approver, "orders")), "a token that you made"},
		"a machine, beside a provider":     {awaiting(byDefault), signedIn(person("bot", auth.Approver, "orders", "admin")), "needs a person"},
		"the same approver again":          {awaiting(byTwo, approvalBy(lead)), lead, "no second approver"},
		"a token that an approver made":    {awaiting(byTwo, approvalBy(lead)), person("bot", auth.Approver, "orders", "lead"), "no second approver"},
		"the maker of an approving token":  {awaiting(byTwo, approvalBy(person("bot", auth.Approver, "orders", "lead"))), lead, "no second approver"},
		"anyone, once it is queued":        {queued, lead, "cannot be approved"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, c.stored.whyNotApprove(c.caller), c.want) })
	}
}

func TestHowFarTheRequirementsAreMet(t *testing.T) {
	for name, c := range map[string]struct {
		stored snapshot
		want   string
		met    bool
	}{
		"none yet":             {awaiting(byDefault), "given [] could [admin deputy lead]", false},
		"by an admin":          {awaiting(byDefault, approvalBy(admin)), "given [admin] could []", true},
		"one of two":           {awaiting(byTwo, approvalBy(lead)), "given [lead] could [deputy]", false},
		"an admin for a rule":  {awaiting(byTwo, approvalBy(admin)), "given [] could [deputy lead]", false},
		"one rule of two":      {awaiting(withSecurity, approvalBy(lead)), "given [lead] could []; given [] could [guard]", false},
		"each rule by its own": {awaiting(withSecurity, approvalBy(guard), approvalBy(lead)), "given [lead] could []; given [guard] could []", true},
	} {
		t.Run(name, func(t *testing.T) {
			c.stored.approvers = []auth.Caller{admin, deputy, person("dev", auth.Approver, "orders"), guard, lead, lead}
			got := lo.Map(c.stored.requirements(), func(r Requirement, _ int) string { return fmt.Sprint("given ", r.Given, " could ", r.Candidates) })
			if strings.Join(got, "; ") != c.want || c.stored.isMet() != c.met {
				t.Errorf("got %q, met %t; want %q", got, c.stored.isMet(), c.want)
			}
		})
	}
}
