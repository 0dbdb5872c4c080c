package workflow

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// succeed ends a request whose survey found nothing left to do, and brings the enablement's records up to date.
func (t *txn) succeed(ctx context.Context, request *store.Request, survey plan.LiveState, detail string) (err error) {
	for _, decision := range survey.Decisions {
		if err := t.remember(ctx, request.EnablementID, decision); err != nil {
			return err
		}
	}
	if request.Outputs, err = survey.Outputs(); err != nil {
		return err
	}
	enablement, err := t.GetEnablement(ctx, request.EnablementID)
	if err != nil {
		return fmt.Errorf("reading the enablement: %w", err)
	}
	settled := store.SettleEnablementParams{
		ID: enablement.ID, State: store.EnablementActive, Spec: wantedSpec(*request), Outputs: request.Outputs, ManagedFrom: managerAfter(enablement, *request),
	}
	switch request.Action {
	case kind.ActionRemove:
		settled.State = store.EnablementRemoved
	case kind.ActionRelease:
		settled.State = store.EnablementReleased
	}
	if err := t.SettleEnablement(ctx, settled); err != nil {
		return fmt.Errorf("saving the enablement: %w", err)
	}
	if err := t.noteChange(ctx, enablement, *request); err != nil {
		return err
	}
	if len(fieldsChangedBy(*request, enablement)) > 0 {
		if err := t.WithdrawOffers(ctx, enablement.Kind, enablement.Name, enablement.ClusterID); err != nil {
			return fmt.Errorf("withdrawing the assessment's offers: %w", err)
		}
	}
	return t.move(ctx, request, store.Succeeded, detail, nil)
}

// remember stores what a decision says that the enablement holds.
func (t *txn) remember(ctx context.Context, enablementID string, decision plan.Decision) (err error) {
	if record := decision.Record; decision.Step.Action == plan.ActionRelease && decision.Converged() || record.Sharing == plan.OneShot {
		err = t.ForgetResource(ctx, enablementID, record.Key)
	} else {
		// The lists are copied since a nil one would be stored as NULL.
		err = t.SaveResource(ctx, store.SaveResourceParams{
			EnablementID: enablementID, Key: record.Key, Purpose: record.Purpose, Ownership: record.Ownership, Sharing: record.Sharing,
			LockName: record.Lock, Needs: append([]plan.Key{}, record.Needs...), Written: append([]string{}, record.Written...),
		})
	}
	if err != nil {
		return fmt.Errorf("recording %s: %w", decision.Step.ID, err)
	}
	return nil
}

// wantedSpec is nil for a removal or a release.
func wantedSpec(request store.Request) json.RawMessage {
	if request.Action != kind.ActionApply {
		return nil
	}
	return request.Spec
}
