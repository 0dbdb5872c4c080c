package support

import (
	"fmt"
	"testing"
	"time"
)

func TestAStandingFollowsTheClock(t *testing.T) {
	standardEnd := time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)
	extendedEnd := standardEnd.AddDate(1, 0, 0)
	dates := map[string]Dates{"1.34": {StandardEndsAt: standardEnd, ExtendedEndsAt: extendedEnd}, "1.20": {Ended: true}, "1.40": {}}
	usual := &Terms{Partition: "aws", Dates: dates}
	for name, c := range map[string]struct {
		terms   *Terms
		version string
		now     time.Time
		want    string
	}{
		"the last second of standard support": {usual, "1.34", standardEnd.Add(-time.Second), "standard 0 true"},
		"midnight of that day":                {usual, "1.34", standardEnd, "extended 365 true"},
		"the end of extended support":         {usual, "1.34", extendedEnd, "unsupported 365 true"},
		"a version that EKS has dropped":      {usual, "1.20", standardEnd, "unsupported 365 true"},
		"a version with no dates yet":         {usual, "1.40", standardEnd, "standard 0 true"},
		"the policy STANDARD":                 {&Terms{Partition: "aws", AutoUpgrades: true, Dates: dates}, "1.34", standardEnd, "extended 0 true"},
		"standard support in China":           {&Terms{Partition: "aws-cn", Dates: dates}, "1.34", standardEnd.Add(-time.Second), "standard 0 true"},
		"extended support in China":           {&Terms{Partition: "aws-cn", Dates: dates}, "1.34", standardEnd, "extended 0 false"},
		"a version that was not read":         {usual, "1.36", standardEnd, "unknown"},
		"nothing read":                        {nil, "1.34", standardEnd, "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			got := "unknown"
			if standing := c.terms.Standing(c.version, c.now); standing != nil {
				usd, known := standing.ExtraUSD()
				got = fmt.Sprint(standing.Status, " ", usd, known)
			}
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
