package web

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

// largeRollout has 1,000 plans that await approval. The first odd ones are each like no other.
func largeRollout(odd int) rollout.View {
	view := rollout.View{ID: "rol_1", State: store.RolloutAwaitingApproval, WaveCount: 1}
	for i := range 1000 {
		view.Members = append(view.Members, rollout.Member{
			ID: fmt.Sprint("req_", i), ClusterName: fmt.Sprint("shop-", i), Team: "orders", RequesterID: "prn_developer", State: store.AwaitingApproval, Wave: 1,
			PlanDigest: fmt.Sprint("sha256:", i), Outline: &waves.Outline{Likeness: fmt.Sprint(min(i, odd)), Changes: []string{"update role"}},
		})
	}
	return view
}

func TestAPageOfARolloutApprovesOnlyTheGroupsThatItShows(t *testing.T) {
	approver := auth.Caller{ID: "prn_lead", Memberships: auth.Memberships{{Team: "orders", Role: auth.Approver}}}
	view, place := largeRollout(groupsOnPage+3), ""
	for page, want := range []int{groupsOnPage, 1000 - groupsOnPage} {
		v, err := reviewRollout(view, url.Values{pageParameter: {place}})
		if got := len(v.toApprove(approver)); err != nil || got != want {
			t.Errorf("page %d approves %d plans, want %d: %v", page+1, got, want, err)
		}
		place = v.list.next
	}
	if place != "" {
		t.Errorf("a third page starts at %s", place)
	}
}

func TestAThousandRequestsAreEachACellOfASmallUpdate(t *testing.T) {
	v, err := reviewRollout(largeRollout(0), nil)
	var html strings.Builder
	if err == nil {
		err = rolloutProgress(v).Render(context.Background(), &html)
	}
	if cells := strings.Count(html.String(), `href="/requests/`); err != nil || cells != 1000 || html.Len() > 150_000 {
		t.Errorf("the picture has %d cells in %d bytes: %v", cells, html.Len(), err)
	}
}
