package fieldtest

import (
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/internal/kind/kit"
)

func TestProblems(t *testing.T) {
	fields := []string{"disk.iops", "disk.size", "disk_type", "soak"}
	table := []kit.Ignored{{Fields: []string{"disk"}}}
	for name, c := range map[string]struct{ alwaysUsed, want []string }{
		"covered":   {[]string{"disk_type", "soak"}, nil},
		"forgotten": {[]string{"soak"}, []string{"disk_type is neither in the table of ignored fields nor always used"}},
		"misspelt":  {[]string{"disk_type", "soak", "sook"}, []string{"there is no field sook"}},
		"in both":   {[]string{"disk_type", "soak", "disk.iops"}, []string{"disk.iops is both in the table of ignored fields and always used"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := problems(fields, table, c.alwaysUsed); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
