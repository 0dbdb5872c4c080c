package rollout

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

func person(role auth.Role, team string) auth.Caller {
	return auth.Caller{ID: team + "-" + string(role), Memberships: auth.Memberships{{Team: team, Role: role}}}
}

func ids(members []Member) string {
	return strings.Join(lo.Map(members, func(member Member, _ int) string { return member.ID }), " ")
}

// overTwoTeams was made by orders-requester. A rule names security for orders-prod.
func overTwoTeams() Snapshot {
	member := func(cluster, team string, wave int32, approverTeams ...string) Member {
		return Member{
			ID: cluster, ClusterName: cluster, Team: team, RequesterTeam: team, ApproverTeams: approverTeams, RequesterID: "orders-requester",
			State: store.AwaitingApproval, Wave: wave, PlanDigest: "digest of " + cluster,
		}
	}
	return Snapshot{
		row: store.Rollout{
			RequesterID: "orders-requester",
			Spec: waves.Rollout{
				Kind: "node-pool", Patch: json.RawMessage(`{"user_data":"secret"}`), Selector: waves.Selector{Names: []string{"*"}}, Waves: []waves.Wave{{Size: 1}},
			},
			Skipped: []store.Skipped{{ClusterName: "orders-test", Team: "orders"}, {ClusterName: "billing-test", Team: "billing"}},
		},
		members: []Member{member("orders-dev", "orders", 1), member("orders-prod", "orders", 2, "security"), member("billing-prod", "billing", 3)},
	}
}

func viewAs(caller auth.Caller, snapshot Snapshot) View {
	return (&Service{db: &state.DB{}}).view(caller, snapshot)
}

func TestWhoSeesWhatOfARollout(t *testing.T) {
	const all = "orders-dev orders-prod billing-prod"
	for name, c := range map[string]struct {
		caller          auth.Caller
		members         string
		hidden, skipped int
		selector, patch bool
	}{
		"an admin":                 {person(auth.Admin, "platform"), all, 0, 2, true, true},
		"an auditor":               {person(auth.Auditor, "platform"), all, 0, 2, true, false},
		"whoever made it":          {person(auth.Requester, "orders"), "orders-dev orders-prod", 1, 2, false, true},
		"a team's approver":        {person(auth.Approver, "orders"), "orders-dev orders-prod", 1, 1, false, true},
		"a team's viewer":          {person(auth.Viewer, "billing"), "billing-prod", 2, 1, false, false},
		"a team that a rule names": {person(auth.Approver, "security"), "orders-prod", 2, 0, false, true},
		"another team":             {person(auth.Approver, "search"), "", 3, 0, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			v := viewAs(c.caller, overTwoTeams())
			if ids(v.Members) != c.members || v.Hidden != c.hidden || len(v.Skipped) != c.skipped || v.WaveCount != 3 {
				t.Errorf("got the members %q, %d hidden, %d waves, and the skipped %v", ids(v.Members), v.Hidden, v.WaveCount, v.Skipped)
			}
			if v.ShowsSelector != c.selector || (v.Spec.Selector.Names != nil) != c.selector || (v.Spec.Waves != nil) != c.selector {
				t.Errorf("got the selector %v and the waves %v", v.Spec.Selector, v.Spec.Waves)
			}
			if strings.Contains(string(v.Spec.Patch), "secret") != c.patch || slices.Contains(v.Withheld, "/patch/user_data") == c.patch {
				t.Errorf("got the patch %s, without %v", v.Spec.Patch, v.Withheld)
			}
		})
	}
}

func TestASelectorIsHiddenWhereItCouldNameAnotherTeamsClusters(t *testing.T) {
	viewer, maker := person(auth.Viewer, "orders"), person(auth.Requester, "orders")
	for name, c := range map[string]struct {
		caller   auth.Caller
		selector waves.Selector
		shown    bool
	}{
		"the team's own":             {viewer, waves.Selector{Names: []string{"orders-*"}, Teams: []string{"orders"}}, true},
		"one that was skipped":       {viewer, waves.Selector{Names: []string{"orders-test"}}, true},
		"another name":               {viewer, waves.Selector{Names: []string{"orders-*", "billing-*"}}, false},
		"an exception":               {viewer, waves.Selector{Except: []string{"billing-prod"}}, false},
		"another team":               {viewer, waves.Selector{Teams: []string{"orders", "billing"}}, false},
		"an exception, to its maker": {maker, waves.Selector{Except: []string{"billing-prod"}}, true},
	} {
		t.Run(name, func(t *testing.T) {
			snapshot := overTwoTeams()
			snapshot.members, snapshot.row.Skipped, snapshot.row.Spec.Selector = snapshot.members[:2], snapshot.row.Skipped[:1], c.selector
			if got := viewAs(c.caller, snapshot).ShowsSelector; got != c.shown {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestWhoMayDoWhatToARollout(t *testing.T) {
	admin := person(auth.Admin, "platform")
	inBothTeams := auth.Caller{Memberships: auth.Memberships{{Team: "orders", Role: auth.Requester}, {Team: "billing", Role: auth.Requester}}}
	for name, c := range map[string]struct {
		caller auth.Caller
		in     store.RolloutState
		want   string
	}{
		"while it is planned":         {admin, store.RolloutPlanning, "cancel"},
		"while it runs":               {admin, store.RolloutRunning, "pause cancel"},
		"while it is paused":          {admin, store.RolloutPaused, "resume cancel"},
		"once it has halted":          {admin, store.RolloutHalted, "retry cancel"},
		"once it has succeeded":       {admin, store.RolloutSucceeded, ""},
		"once it is cancelled":        {admin, store.RolloutCancelled, ""},
		"a requester for all of it":   {inBothTeams, store.RolloutPaused, "resume cancel"},
		"a requester for a part":      {person(auth.Requester, "billing"), store.RolloutRunning, "pause"},
		"the same, once it is paused": {person(auth.Requester, "billing"), store.RolloutPaused, ""},
		"a team that a rule names":    {person(auth.Approver, "security"), store.RolloutRunning, "pause"},
		"a viewer":                    {person(auth.Viewer, "orders"), store.RolloutRunning, ""},
		"an auditor":                  {person(auth.Auditor, "orders"), store.RolloutRunning, ""},
	} {
		t.Run(name, func(t *testing.T) {
			snapshot := overTwoTeams()
			snapshot.row.State = c.in
			v := viewAs(c.caller, snapshot)
			allowed := lo.FilterMap(Actions, func(action Action, _ int) (string, bool) { return action.Verb(), v.Allows(c.caller, action) })
			if got := strings.Join(allowed, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhichRequestsACallerCouldApproveOrReject(t *testing.T) {
	lead := person(auth.Approver, "orders")
	const both = "orders-dev orders-prod"
	for name, c := range map[string]struct {
		caller          auth.Caller
		editFirst       func(*Member)
		approve, reject string
	}{
		"a team's approver":        {lead, func(*Member) {}, both, both},
		"a team that a rule names": {person(auth.Approver, "security"), func(*Member) {}, "orders-prod", "orders-prod"},
		"a requester":              {person(auth.Requester, "billing"), func(*Member) {}, "", ""},
		"one that they asked for":  {lead, func(m *Member) { m.RequesterID = lead.ID }, "orders-prod", both},
		"one made on their behalf": {lead, func(m *Member) { m.PersonID = lead.ID }, "orders-prod", both},
		"one that they joined":     {lead, func(m *Member) { m.Joiners = []string{lead.ID} }, "orders-prod", both},
		"one that is blocked":      {lead, func(m *Member) { m.State = store.Blocked }, "orders-prod", both},
		"one that has expired":     {lead, func(m *Member) { m.State = store.Expired }, "orders-prod", both},
		"one that is approved":     {lead, func(m *Member) { m.State = store.Queued }, "orders-prod", "orders-prod"},
	} {
		t.Run(name, func(t *testing.T) {
			snapshot := overTwoTeams()
			c.editFirst(&snapshot.members[0])
			v := viewAs(c.caller, snapshot)
			want := lo.SliceToMap(strings.Fields(c.approve), func(id string) (string, string) { return id, "digest of " + id })
			if got := v.Approvable(c.caller); !reflect.DeepEqual(got, want) {
				t.Errorf("they could approve %v, want %v", got, want)
			}
			if got := ids(v.Rejectable(c.caller)); got != c.reject {
				t.Errorf("they could reject %q, want %q", got, c.reject)
			}
		})
	}
}

func TestARolloutsDigestFollowsItsPlansAlone(t *testing.T) {
	v := View{Members: overTwoTeams().members}
	before := v.Digest()
	slices.Reverse(v.Members)
	v.Members[0].State = store.Queued
	if v.Digest() != before {
		t.Error("it has changed with the order or the states of the requests")
	}
	v.Members[1].PlanDigest = "another"
	if v.Digest() == before {
		t.Error("it has not changed with a plan")
	}
}
