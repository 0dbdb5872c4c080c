package kit

import (
	"testing"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
)

func TestVersion(t *testing.T) {
	for name, c := range map[string]struct {
		version, minor Version
		before         bool
	}{
		"a lower number that sorts later": {"1.9", "1.9", true},
		"the same, with a build":          {"v1.14.1-eksbuild.1", "1.14", false},
		"a later patch":                   {"1.14.2", "1.14", false},
		"no version":                      {"latest", "", true},
	} {
		t.Run(name, func(t *testing.T) {
			bt.Equal(t, "whether it is before 1.14.1", c.version.Before("1.14.1"), c.before)
			bt.Equal(t, "its minor version", c.version.Minor(), c.minor)
		})
	}
}
