package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/input"
)

// calendar is an Environment that has been read.
type calendar struct {
	zone    *time.Location
	windows []weeklyWindow
	freezes []freeze
}

// weeklyWindow goes by the clock on the wall, so daylight saving can make it shorter or longer.
type weeklyWindow struct {
	days        [7]bool
	from, until time.Duration
}

type freeze struct {
	from, until time.Time
	reason      string
}

// Window says whether runs may go on in an environment. One with neither windows nor freezes is always open.
func (r *Rules) Window(environment string, now time.Time) Window {
	c := r.calendars[environment]
	if f, frozen := c.freezeAt(now); frozen {
		why := fmt.Sprintf("%s is frozen until %s (%s)", environment, f.until.In(c.zone).Format("2006-01-02 15:04 MST"), f.reason)
		return Window{Why: why, Opens: c.nextOpening(now)}
	}
	if !c.inWindow(now) {
		return Window{Why: environment + " is outside its change windows", Opens: c.nextOpening(now)}
	}
	return Window{Open: true}
}

func (c calendar) freezeAt(t time.Time) (freeze, bool) {
	for _, f := range c.freezes {
		if !t.Before(f.from) && t.Before(f.until) {
			return f, true
		}
	}
	return freeze{}, false
}

func (c calendar) inWindow(t time.Time) bool {
	return len(c.windows) == 0 || slices.ContainsFunc(c.windows, func(w weeklyWindow) bool { return w.contains(t.In(c.zone)) })
}

func (w weeklyWindow) contains(local time.Time) bool {
	clock, today, yesterday := timeOfDay(local), local.Weekday(), (local.Weekday()+6)%7
	if w.from < w.until {
		return w.days[today] && w.from <= clock && clock < w.until
	}
	return w.days[today] && w.from <= clock || w.days[yesterday] && clock < w.until
}

func (c calendar) nextOpening(now time.Time) time.Time {
	for t, horizon := now, now.AddDate(1, 0, 0); !t.After(horizon); {
		if f, frozen := c.freezeAt(t); frozen {
			t = f.until
		} else if c.inWindow(t) {
			return t.In(c.zone)
		} else {
			t = c.nextCandidate(t.In(c.zone))
		}
	}
	return time.Time{}
}

// nextCandidate is when the clock next shows the start of a window, or is put forward or back, perhaps into one.
func (c calendar) nextCandidate(local time.Time) time.Time {
	wait := input.Day
	for _, w := range c.windows {
		if untilStart := (w.from - timeOfDay(local) + input.Day) % input.Day; untilStart > 0 {
			wait = min(wait, untilStart)
		}
	}
	if _, change := local.ZoneBounds(); change.After(local) {
		wait = min(wait, change.Sub(local))
	}
	return local.Add(wait)
}

func timeOfDay(t time.Time) time.Duration {
	hour, minute, second := t.Clock()
	return time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute + time.Duration(second)*time.Second + time.Duration(t.Nanosecond())
}
