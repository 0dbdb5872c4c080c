package kit

import (
	"strings"

	"golang.org/x/mod/semver"
)

// Version is that of Kubernetes, a chart or an add-on: "1.14", "1.14.1" or "v0.62.1-eksbuild.1".
type Version string

func (v Version) semver() string { return "v" + strings.TrimPrefix(string(v), "v") }

// Before compares as numbers. A suffix such as an add-on's build does not count.
func (v Version) Before(other Version) bool {
	core := func(v Version) string { return strings.TrimSuffix(v.semver(), semver.Prerelease(v.semver())) }
	return semver.Compare(core(v), core(other)) < 0
}

// Minor is such as "1.14", or empty where the text is no version.
func (v Version) Minor() Version {
	return Version(strings.TrimPrefix(semver.MajorMinor(v.semver()), "v"))
}
