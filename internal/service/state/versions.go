package state

import (
	"maps"
	"reflect"
	"slices"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
)

// RequireVersion refuses an edit that was written against an earlier version of its object. The version 0 is any.
func RequireVersion(object string, read int64, changes store.Changes) error {
	if read == 0 || read == changes.Version() {
		return nil
	} else if read > changes.Version() {
		return problem.New(problem.VersionChanged, "The %s is at version %d, and has never had %d.", object, changes.Version(), read)
	}
	return problem.New(problem.VersionChanged, "The %s has changed since you read it, in: %s. Nothing was stored. Open it again, and make your change there.",
		object, english.Some(changes.Since(read)))
}

// ChangedFields names the fields that differ. It takes each field's value before and after.
func ChangedFields(fields map[string][2]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return reflect.DeepEqual(fields[name][0], fields[name][1]) })
}
