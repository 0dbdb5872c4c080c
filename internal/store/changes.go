package store

import (
	"maps"
	"slices"
)

// Changes has the version at which each field of an object last changed. It is stored as JSON.
type Changes map[string]int64

// Version is the object's. It starts at 1.
func (c Changes) Version() int64 { return slices.Max(slices.AppendSeq([]int64{1}, maps.Values(c))) }

// With has some fields change in a new version. With none, the version stays.
func (c Changes) With(fields ...string) Changes {
	changed := Changes{}
	maps.Copy(changed, c)
	for _, field := range fields {
		changed[field] = c.Version() + 1
	}
	return changed
}

// Since lists the fields that have changed after a version.
func (c Changes) Since(version int64) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(field string) bool { return c[field] <= version })
}
