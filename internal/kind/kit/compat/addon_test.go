package compat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// offerOf takes versions newest first, with a star on the default.
func offerOf(text string) (offer eks.Offer) {
	for _, word := range strings.Fields(text) {
		version, isDefault := strings.CutSuffix(word, "*")
		offer.Versions, offer.Default = append(offer.Versions, version), lo.Ternary(isDefault, version, offer.Default)
	}
	return offer
}

func describe(route Route) string {
	parts := lo.Map(route.Moves, func(move Move, _ int) string { return fmt.Sprint(move.Stage, " ", move.Asked) })
	if len(route.Abort) > 0 {
		parts = append(parts, fmt.Sprint("abort ", route.Abort))
	}
	return strings.Join(lo.Compact(append(parts, lo.Ternary(route.NoVersion, "none", ""), lo.Ternary(route.NeedsForce, "force", ""))), ", ")
}

func TestRoute(t *testing.T) {
	overlapping := [2]string{"v1.3 v1.2* v1.1", "v1.4 v1.3* v1.2"}
	apart := [2]string{"v1.2* v1.1", "v1.4 v1.3*"}
	proxy := [2]string{"v1.33.3 v1.33.0* v1.32.0", "v1.34.3 v1.34.0* v1.33.3 v1.33.0 v1.32.0"}
	for name, c := range map[string]struct {
		offers                   [2]string // Of the older minor, and of the newer.
		version, asked, approved string
		back, underway           bool
		want                     string
	}{
		"listed for both":           {offers: overlapping, version: "v1.2", asked: "v1.2"},
		"dropped":                   {offers: overlapping, version: "v1.1", want: "prepare v1.3, abort [v1.1]"},
		"listed for neither":        {offers: overlapping, version: "v1.0", want: "prepare v1.3"},
		"no version for both":       {offers: apart, version: "v1.2", want: "addons v1.3, abort [v1.2], force"},
		"moved, with none for both": {offers: apart, version: "v1.3", underway: true, want: "force"},
		"none for the target":       {offers: [2]string{"v1.1", ""}, version: "v1.1", want: "none"},
		"only an older one is shared": {
			offers: [2]string{"v1.2* v1.1", "v1.3* v1.1"}, version: "v1.2", want: "addons v1.3, abort [v1.1 v1.2]",
		},
		"default follows":                {offers: overlapping, version: "v1.2", asked: Default, want: "addons default, abort [v1.2 default]"},
		"default is there already":       {offers: overlapping, version: "v1.3", asked: Default},
		"default is put back":            {offers: overlapping, version: "v1.1", asked: Default, want: "prepare v1.3, addons default, abort [v1.1 default]"},
		"latest follows":                 {offers: overlapping, version: "v1.3", asked: Latest, want: "addons latest, abort [v1.3 latest]"},
		"a new release is not left over": {offers: overlapping, version: "v1.3", asked: Latest, underway: true},

		"proxy follows":    {offers: proxy, version: "v1.33.3", want: "addons v1.34.0, abort [v1.33.3]"},
		"proxy lags":       {offers: proxy, version: "v1.32.0", want: "catch_up v1.33.0, addons v1.34.0, abort [v1.33.0 v1.32.0]"},
		"proxy is done":    {offers: proxy, version: "v1.34.0", underway: true},
		"proxy by default": {offers: proxy, version: "v1.33.0", asked: Default, underway: true, want: "addons default, abort [v1.33.0 default]"},

		"back, listed for both":  {offers: overlapping, back: true, underway: true, version: "v1.3", asked: "v1.3", approved: "v1.1"},
		"back to what it was":    {offers: overlapping, back: true, version: "v1.4", approved: "v1.3", want: "addons v1.3"},
		"back, not knowing":      {offers: overlapping, back: true, version: "v1.4", want: "addons v1.2"},
		"back, never listed":     {offers: overlapping, back: true, version: "v1.0"},
		"back, with none shared": {offers: apart, back: true, version: "v1.3", approved: "v1.1", want: "lift_hold v1.1, force"},
		"back, latest":           {offers: overlapping, back: true, version: "v1.4", asked: Latest, approved: "v1.3 latest", want: "addons v1.3, lift_hold latest"},
		"back, default":          {offers: overlapping, back: true, version: "v1.3", asked: Default, want: "lift_hold default"},
		"back, halfway":          {offers: overlapping, back: true, underway: true, version: "v1.3", asked: "v1.3", approved: "v1.3 latest", want: "lift_hold latest"},
		"back, done":             {offers: overlapping, back: true, underway: true, version: "v1.3", asked: Latest, approved: "v1.3 latest"},
		"back, nothing has run":  {offers: overlapping, back: true, underway: true, version: "v1.1", asked: Default, approved: "v1.1 default"},
		"back from a failure":    {offers: overlapping, back: true, underway: true, version: "v1.3", asked: "v1.1", approved: "v1.1", want: "addons v1.1"},
		"proxy goes back":        {offers: proxy, back: true, version: "v1.34.0", want: "addons v1.33.0"},
		"proxy has not moved":    {offers: proxy, back: true, underway: true, version: "v1.31.0", approved: "v1.33.0"},
	} {
		t.Run(name, func(t *testing.T) {
			hop := plan.Hop{From: "1.33", To: "1.34"}
			a := Addon{
				Version: c.version, Asked: c.asked, Approved: strings.Fields(c.approved), FollowsKubernetes: c.offers == proxy,
				From: offerOf(c.offers[0]), To: offerOf(c.offers[1]),
			}
			if c.back {
				hop, a.From, a.To = hop.Back(), a.To, a.From
			}
			bt.Equal(t, "the route", describe(a.Route(hop, c.underway)), c.want)
		})
	}
}

func TestNearest(t *testing.T) {
	versions := []string{"v1.21.1", "v1.20.3", "v1.20.0", "v1.19.6", "v1.18.2"}
	for _, c := range []struct {
		running, oldest, newest kit.Version
		want                    string
	}{
		{"1.18.0", "1.20", "1.21", "v1.20.3"},
		{"1.20.0", "1.18", "1.21", "v1.20.3"},
		{"1.21.1", "1.18", "1.20", "v1.20.3"},
		{"1.18.0", "1.22", "1.23", ""},
	} {
		suits := func(v kit.Version) bool { return !v.Before(c.oldest) && !c.newest.Before(v.Minor()) }
		bt.Equal(t, fmt.Sprint(c), Nearest(versions, c.running, suits), c.want)
	}
}
