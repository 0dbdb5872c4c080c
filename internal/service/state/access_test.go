package state

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestWhoMayDoWhatToARequest(t *testing.T) {
	// The team billing has asked on the cluster of orders, and a rule names security.
	object := RequestObject(store.Request{Team: "orders", RequesterTeam: "billing", ApproverTeams: []string{"security"}})
	for _, c := range []struct {
		team string
		role auth.Role
		want string
	}{
		{"orders", auth.Viewer, "viewer"},
		{"orders", auth.Requester, "viewer requester text"},
		{"orders", auth.Approver, "viewer requester approver text"},
		{"billing", auth.Approver, "viewer requester text"},
		{"security", auth.Requester, "viewer"},
		{"security", auth.Approver, "viewer approver text"},
		{"search", auth.Approver, ""},
		{"search", auth.Auditor, "viewer auditor"},
		{"search", auth.Admin, "viewer requester approver auditor admin text"},
	} {
		t.Run(c.team+" "+string(c.role), func(t *testing.T) {
			caller := auth.Caller{Memberships: auth.Memberships{{Team: c.team, Role: c.role}}}
			var has []string
			for _, role := range []auth.Role{auth.Viewer, auth.Requester, auth.Approver, auth.Auditor, auth.Admin} {
				if object.Allows(caller, role) {
					has = append(has, string(role))
				}
			}
			if object.ShowsTextTo(caller) {
				has = append(has, "text")
			}
			if got := strings.Join(has, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAPageTokenIsOnlyForItsOwnList(t *testing.T) {
	numbers := func(paging Paging, filter string) (Page[int64], error) {
		return ListPage(paging, filter, func(n int64) int64 { return n }, func(after int64, limit int32) ([]int64, error) {
			return lo.Subset([]int64{1, 2, 3}, int(after), uint(limit)), nil
		})
	}
	first := lo.Must(numbers(Paging{Size: 2}, "all"))
	last := lo.Must(numbers(Paging{Size: 2, Token: first.NextToken}, "all"))
	if fmt.Sprint(first.Items, last.Items) != "[1 2] [3]" || last.NextToken != "" {
		t.Errorf("the pages are %v and %v", first, last)
	}
	for name, paging := range map[string]Paging{"another filter's": {Token: first.NextToken}, "no token": {Token: "?"}, "a negative size": {Size: -1}} {
		if _, err := numbers(paging, "odd"); !problem.Is(err, problem.Malformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestANameMayNotDifferOnlyInCase(t *testing.T) {
	for name, want := range map[string]string{"prod": "", "staging": "", "new": "", "Prod": "environment prod", "STAGING": "environment staging"} {
		// One misspelt cluster does not excuse the next.
		names := Names{configured: rules.Names{Environments: []string{"prod"}}, stored: rules.Names{Environments: []string{"Prod", "staging"}}}
		names.Environment("/environment", name)
		if err := names.Err(); (err == nil) != (want == "") || err != nil && !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
