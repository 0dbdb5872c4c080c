package rules

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func inProd(t failer, environment Environment) *Rules {
	return mustCompile(t, Settings{Environments: map[string]Environment{"prod": environment}})
}

func TestWindows(t *testing.T) {
	window := func(from, until string, days ...string) Environment {
		return Environment{TimeZone: "Europe/Berlin", Windows: []ChangeWindow{{Days: days, From: from, Until: until}}}
	}
	frozen := func(e Environment, freezes ...Freeze) Environment {
		e.TimeZone, e.Freezes = "Europe/Berlin", freezes
		return e
	}
	christmas := Freeze{"2026-12-24 00:00", "2026-12-27 12:00", "Christmas"}
	for name, c := range map[string]struct {
		environment Environment
		// Both are in UTC.
		now, want string
	}{
		"at the start":          {window("09:00", "16:00", "mon"), "2026-01-05 08:00", "open"},
		"at the end":            {window("09:00", "16:00", "mon"), "2026-01-05 15:00", "2026-01-12 08:00"},
		"in summer":             {window("09:00", "16:00", "mon"), "2026-07-06 06:59", "2026-07-06 07:00"},
		"after midnight":        {window("22:00", "02:00", "sat"), "2026-01-11 00:30", "open"},
		"the night before":      {window("22:00", "02:00", "sat"), "2026-01-10 00:30", "2026-01-10 21:00"},
		"a whole day":           {window("00:00", "24:00", "sat"), "2026-01-10 22:59", "open"},
		"its start is skipped":  {window("02:30", "04:00"), "2026-03-29 00:00", "2026-03-29 01:00"},
		"all of it is skipped":  {window("02:00", "03:00"), "2026-03-29 00:00", "2026-03-30 00:00"},
		"its hour comes twice":  {window("02:00", "02:30"), "2026-10-25 00:45", "2026-10-25 01:00"},
		"before a freeze":       {frozen(Environment{}, christmas), "2026-12-23 22:59", "open"},
		"in a freeze":           {frozen(Environment{}, christmas), "2026-12-23 23:00", "2026-12-27 11:00"},
		"a freeze, then closed": {frozen(window("09:00", "10:00"), christmas), "2026-12-24 08:30", "2026-12-28 08:00"},
		"a freeze, then another": {
			frozen(Environment{}, Freeze{"2026-12-27 00:00", "2026-12-29T00:00:00Z", "r"}, christmas), "2026-12-25 00:00", "2026-12-29 00:00",
		},
		"frozen for years": {frozen(Environment{}, Freeze{"2026-01-01 00:00", "2030-01-01 00:00", "r"}), "2026-12-25 00:00", "0001-01-01 00:00"},
	} {
		const layout = "2006-01-02 15:04"
		now, _ := time.Parse(layout, c.now)
		rules, got := inProd(t, c.environment), "open"
		if w := rules.Window("prod", now); !w.Open && w.Why != "" {
			got = w.Opens.UTC().Format(layout)
		}
		if got != c.want || !rules.Window("dev", now).Open {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOpensIsTheFirstOpenMoment(t *testing.T) {
	const step = 15 * time.Minute
	clock := func(quarter int) string { return fmt.Sprintf("%02d:%02d", quarter/4%24, quarter%4*15) }
	rapid.Check(t, func(r *rapid.T) {
		environment := Environment{
			TimeZone: rapid.SampledFrom([]string{"Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"}).Draw(r, "zone"),
		}
		for range rapid.IntRange(1, 3).Draw(r, "windows") {
			from := rapid.IntRange(0, 95).Draw(r, "from")
			environment.Windows = append(environment.Windows, ChangeWindow{
				Days: rapid.SliceOfN(rapid.SampledFrom(dayNames), 0, 2).Draw(r, "days"), From: clock(from),
				Until: clock(from + rapid.IntRange(1, 95).Draw(r, "length")),
			})
		}
		rules := inProd(r, environment)
		// The clocks change within days of these.
		start := time.Date(2026, 3, 26, 0, 0, 0, 0, time.UTC).AddDate(0, 0, rapid.SampledFrom([]int{0, 7, 161, 189, 210}).Draw(r, "week"))
		now := start.Add(step * time.Duration(rapid.IntRange(0, 400).Draw(r, "now")))
		first := now
		for !rules.calendars["prod"].inWindow(first) {
			first = first.Add(step)
		}
		if w := rules.Window("prod", now); w.Open != first.Equal(now) || !w.Open && !w.Opens.Equal(first) {
			r.Fatalf("at %v: got %+v, want %v", now, w, first)
		}
	})
}
