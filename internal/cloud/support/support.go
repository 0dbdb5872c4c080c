// Package support says where a cluster's Kubernetes version stands with EKS at some time, and what that costs. It has no I/O.
package support

import (
	"strconv"
	"time"
)

// Status is a phase in the life of a version.
type Status string

// The phases, in order.
const (
	Standard    Status = "standard"
	Extended    Status = "extended"
	Unsupported Status = "unsupported"
)

// ExtraMonthlyUSD is what extended support adds to a cluster's month of 730 hours, at $0.60 an hour in place of $0.10.
const ExtraMonthlyUSD = 365

// pricedPartition is the only one whose price is known.
const pricedPartition = "aws"

// Notice is how long before a date it needs attention.
const Notice = 90 * 24 * time.Hour

// Dates are a version's. One is zero where EKS gives none.
type Dates struct {
	StandardEndsAt time.Time `json:"standard_ends_at,omitzero"`
	ExtendedEndsAt time.Time `json:"extended_ends_at,omitzero"`
	// Ended says that EKS no longer supported it when the dates were read.
	Ended bool `json:"ended,omitempty"`
}

// Terms are what Fitout has read from EKS for one cluster. They are stored as JSON, and hold nothing that the clock changes.
type Terms struct {
	ReadAt time.Time `json:"read_at"`
	// Version is the cluster's at that time.
	Version   string `json:"version"`
	Partition string `json:"partition"`
	// AutoUpgrades is the upgrade policy STANDARD: AWS upgrades the cluster when standard support ends, and charges nothing more.
	AutoUpgrades bool `json:"auto_upgrades,omitempty"`
	// Dates are by version. They have the minors on either side too, so that they outlast an upgrade or a rollback.
	Dates map[string]Dates `json:"dates"`
}

// Standing is where a cluster stands at one time.
type Standing struct {
	Dates
	At           time.Time
	Status       Status
	AutoUpgrades bool
	// Priced says that ExtraMonthlyUSD holds in the cluster's partition.
	Priced bool
}

// Standing is nil where the terms say nothing of the version, or where there are none.
func (t *Terms) Standing(version string, now time.Time) *Standing {
	if t == nil {
		return nil
	}
	dates, known := t.Dates[version]
	if !known {
		return nil
	}
	return new(Standing{Dates: dates, AutoUpgrades: t.AutoUpgrades, Priced: t.Partition == pricedPartition}.Later(now))
}

// Later is the standing at another time, if nobody upgrades the cluster.
func (s Standing) Later(at time.Time) Standing {
	hasPassed := func(date time.Time) bool { return !date.IsZero() && !at.Before(date) }
	s.At, s.Status = at, Standard
	if s.Ended || hasPassed(s.ExtendedEndsAt) {
		s.Status = Unsupported
	} else if hasPassed(s.StandardEndsAt) {
		s.Status = Extended
	}
	return s
}

// PaysExtra also holds once extended support has ended, since AWS then moves the cluster only to the oldest version that still has it.
func (s Standing) PaysExtra() bool { return s.Status != Standard && !s.AutoUpgrades }

// ExtraUSD is what extended support adds to the cluster's month. It is not known where that is something, and there is no price.
func (s Standing) ExtraUSD() (usd int, known bool) {
	if s.PaysExtra() && s.Priced {
		return ExtraMonthlyUSD, true
	}
	return 0, !s.PaysExtra()
}

// UpgradedFrom is when AWS may upgrade the control plane unasked.
func (s Standing) UpgradedFrom() time.Time {
	if s.AutoUpgrades {
		return s.StandardEndsAt
	}
	return s.ExtendedEndsAt
}

// IsNear tells whether a date is within the notice, or has passed.
func (s Standing) IsNear(date time.Time) bool { return !date.IsZero() && date.Sub(s.At) <= Notice }

// Day writes a date as EKS means it: support ends at the start of that day in UTC.
func Day(date time.Time) string { return date.UTC().Format(time.DateOnly) }

// Dollars writes a cost, such as "$1,095".
func Dollars(usd int) string {
	digits := strconv.Itoa(usd)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return "$" + digits
}
