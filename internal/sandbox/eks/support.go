package eks

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// kubernetesVersions reach back further than EKS's own, so that a test can have a cluster that has aged.
var kubernetesVersions = []string{
	"1.23", "1.24", "1.25", "1.26", "1.27", "1.28", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34", "1.35", "1.36", newestKubernetes,
}

const (
	newestKubernetes = "1.37"
	// defaultKubernetesVersion is that of a new cluster: the newest whose API server the sandbox has.
	defaultKubernetesVersion = "1.34"
	platformVersion          = "eks.1"
)

// minor returns the 34 of "1.34". It is negative for anything that is not such a version.
func minor(version string) int {
	n, err := strconv.Atoi(strings.TrimPrefix(version, "1."))
	if err != nil || version != versionOf(n) {
		return -1
	}
	return n
}

func versionOf(minor int) string { return fmt.Sprintf("1.%d", minor) }

const (
	standardSupport = "STANDARD_SUPPORT"
	extendedSupport = "EXTENDED_SUPPORT"
	unsupported     = "UNSUPPORTED"
)

// The types of an upgrade policy.
const (
	policyStandard = "STANDARD"
	policyExtended = "EXTENDED"
)

const day = 24 * time.Hour

func date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

var (
	// calendarDay is the day whose statuses the sandbox has. The dates that it gives slide with the calendar.
	calendarDay = date(2026, 12, 29)
	slide       = time.Now().Truncate(day).Sub(calendarDay)

	releaseDates = map[string]time.Time{
		"1.31": date(2024, 9, 26), "1.32": date(2025, 1, 23), "1.33": date(2025, 5, 29), "1.34": date(2025, 10, 2),
		"1.35": date(2026, 1, 27), "1.36": date(2026, 6, 2), "1.37": date(2026, 10, 1),
	}
)

func supportEnds(version string) (standard, extended time.Time) {
	return releaseDates[version].AddDate(0, 14, 0), releaseDates[version].AddDate(0, 26, 0)
}

// supportOf is unsupported also for a version that EKS does not list.
func supportOf(version string) string {
	switch standard, extended := supportEnds(version); {
	case calendarDay.Before(standard):
		return standardSupport
	case calendarDay.Before(extended):
		return extendedSupport
	}
	return unsupported
}

type clusterVersionInfo struct {
	Version          string    `json:"clusterVersion"`
	Type             string    `json:"clusterType"`
	PlatformVersion  string    `json:"defaultPlatformVersion"`
	PatchVersion     string    `json:"kubernetesPatchVersion"`
	Default          bool      `json:"defaultVersion"`
	Released         timestamp `json:"releaseDate"`
	StandardEnds     timestamp `json:"endOfStandardSupportDate"`
	ExtendedEnds     timestamp `json:"endOfExtendedSupportDate"`
	Status           string    `json:"versionStatus"`
	DeprecatedStatus string    `json:"status"`
}

func clusterVersion(version string) clusterVersionInfo {
	standard, extended := supportEnds(version)
	return clusterVersionInfo{
		Version: version, Type: "eks", PlatformVersion: platformVersion, PatchVersion: version + ".0", Default: version == newestKubernetes,
		Released: at(releaseDates[version].Add(slide)), StandardEnds: at(standard.Add(slide)), ExtendedEnds: at(extended.Add(slide)),
		Status: supportOf(version), DeprecatedStatus: strings.ToLower(strings.ReplaceAll(supportOf(version), "_", "-")),
	}
}

func describeClusterVersions(_ context.Context, c *call) (any, error) {
	query := c.URL.Query()
	given := slices.DeleteFunc([]string{"defaultOnly", "clusterVersions", "includeAll", "status", "versionStatus"}, func(name string) bool { return !query.Has(name) })
	if len(given) > 1 {
		return nil, invalidParameter("Only one of the defaultOnly, clusterVersions, includeAll or status request parameters is accepted at a time.")
	}
	if statuses := []string{standardSupport, extendedSupport, unsupported}; query.Has("versionStatus") && !slices.Contains(statuses, query.Get("versionStatus")) {
		return nil, invalidParameter("The versionStatus must be one of %v.", statuses)
	}
	passes := func(info clusterVersionInfo) bool {
		switch {
		case query.Has("clusterType") && query.Get("clusterType") != info.Type:
			return false
		case query.Has("clusterVersions"):
			return slices.Contains(query["clusterVersions"], info.Version)
		case query.Has("versionStatus"):
			return query.Get("versionStatus") == info.Status
		case query.Has("status"):
			return query.Get("status") == info.DeprecatedStatus
		case query.Get("defaultOnly") == "true":
			return info.Default
		}
		return query.Get("includeAll") == "true" || info.Status != unsupported
	}
	matching := map[string]clusterVersionInfo{}
	for version := range releaseDates {
		if info := clusterVersion(version); passes(info) {
			matching[strconv.Itoa(999-minor(version))] = info // Newest first.
		}
	}
	return page(c, "clusterVersions", matching, func(_ string, info clusterVersionInfo) clusterVersionInfo { return info })
}
