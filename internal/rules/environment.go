package rules

import (
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // A small image has no zones of its own.

	"github.com/fitout-eks/fitout/internal/input"
)

// Environment says when the clusters of one environment may be changed.
type Environment struct {
	TimeZone string         `json:"time_zone"`
	Windows  []ChangeWindow `json:"windows"`
	Freezes  []Freeze       `json:"freezes"`
}

// ChangeWindow is a span of the clock. One whose Until is before its From ends on the next day.
type ChangeWindow struct {
	// Days are those on which it starts. None means all.
	Days  []string `json:"days"`
	From  string   `json:"from"`
	Until string   `json:"until"`
}

// Freeze closes an environment between two times.
type Freeze struct {
	From   string `json:"from"`
	Until  string `json:"until"`
	Reason string `json:"reason"`
}

// In the order of time.Weekday.
var dayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

func (e Environment) read(errs *input.Errors, at string) calendar {
	zone, err := time.LoadLocation(e.TimeZone)
	if err != nil || e.TimeZone == "Local" {
		errs.Add(at+"/time_zone", "must be an IANA time zone, such as Europe/Berlin or UTC")
		zone = time.UTC
	}
	c := calendar{zone: zone}
	for i, window := range e.Windows {
		c.windows = append(c.windows, window.read(errs, at+"/windows/"+strconv.Itoa(i)))
	}
	for i, given := range e.Freezes {
		at := at + "/freezes/" + strconv.Itoa(i)
		f := freeze{from: readTime(errs, at+"/from", given.From, zone), until: readTime(errs, at+"/until", given.Until, zone), reason: given.Reason}
		if !f.until.After(f.from) {
			errs.Add(at+"/until", "must be after from")
		}
		c.freezes = append(c.freezes, f)
	}
	return c
}

func (w ChangeWindow) read(errs *input.Errors, at string) weeklyWindow {
	window := weeklyWindow{from: readTimeOfDay(errs, at+"/from", w.From), until: input.Day}
	if w.Until != "24:00" {
		window.until = readTimeOfDay(errs, at+"/until", w.Until)
	}
	if window.from == window.until {
		errs.Add(at+"/until", "must differ from from; a whole day is from 00:00 until 24:00")
	}
	for day, name := range dayNames {
		window.days[day] = len(w.Days) == 0 || slices.Contains(w.Days, name)
	}
	return window
}

func readTimeOfDay(errs *input.Errors, at, text string) time.Duration {
	parsed, err := time.Parse("15:04", text)
	if err != nil {
		errs.Add(at, "must be a time of day, such as 09:00 or 17:30")
		return -1
	}
	return timeOfDay(parsed)
}

// readTime takes no bare date, since people differ on whether a freeze includes its last day.
func readTime(errs *input.Errors, at, text string, zone *time.Location) time.Time {
	for _, layout := range []string{"2006-01-02 15:04", "2006-01-02T15:04", time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, text, zone); err == nil {
			return moment
		}
	}
	errs.Add(at, "must be a date and a time, such as 2026-12-24 00:00")
	return time.Time{}
}
