package workflow

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/store"
)

// checkVersion refuses an edit that was written against an earlier version of its object. The version 0 is any.
func checkVersion(object string, read int64, changes store.Changes) error {
	if read == 0 || read == changes.Version() {
		return nil
	} else if read > changes.Version() {
		return Refuse(VersionChanged, "The %s is at version %d, and has never had %d.", object, changes.Version(), read)
	}
	return Refuse(VersionChanged, "The %s has changed since you read it, in: %s. Nothing was stored. Open it again, and make your change there.",
		object, english.Some(changes.Since(read)))
}

// EnablementVersionFor gives the present version of the enablement of a request that the caller has read.
func (s *Service) EnablementVersionFor(ctx context.Context, request RequestView) (int64, error) {
	enablement, err := s.queries.GetEnablement(ctx, request.EnablementID)
	if err != nil {
		return 0, fmt.Errorf("reading the request's enablement: %w", err)
	}
	return enablement.Changes.Version(), nil
}

// changedFields takes each field's value before and after.
func changedFields(fields map[string][2]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return reflect.DeepEqual(fields[name][0], fields[name][1]) })
}

// noteChange raises an enablement's version for a request that differs from its spec: when that is made, and again when it is applied.
// A form that was opened before either would undo it.
func (t *txn) noteChange(ctx context.Context, enablement store.Enablement, request store.Request) error {
	fields := fieldsChangedBy(request, enablement)
	if len(fields) == 0 {
		return nil
	}
	if err := t.SaveEnablementChanges(ctx, enablement.ID, enablement.Changes.With(fields...)); err != nil {
		return fmt.Errorf("raising the enablement's version: %w", err)
	}
	return nil
}

func fieldsChangedBy(request store.Request, enablement store.Enablement) []string {
	if request.Action != kind.ActionApply || enablement.Spec == nil {
		return []string{"the whole spec"}
	}
	return differingFields(enablement.Spec, request.Spec)
}
