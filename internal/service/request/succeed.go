package request

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// succeed ends a request whose last observation found nothing left to do, and brings the enablement's records up to date.
func (tx *Tx) succeed(ctx context.Context, request *store.Request, live plan.LiveState, detail string) (err error) {
	for _, decision := range live.Decisions {
		if err := tx.saveRecord(ctx, request.EnablementID, decision); err != nil {
			return err
		}
	}
	if request.Outputs, err = live.Outputs(); err != nil {
		return err
	}
	enablement, err := tx.GetEnablement(ctx, request.EnablementID)
	if err != nil {
		return fmt.Errorf("reading the enablement: %w", err)
	}
	settled := store.SettleEnablementParams{
		ID: enablement.ID, State: store.EnablementActive, Outputs: request.Outputs, ManagedFrom: managerAfter(enablement, *request),
	}
	switch request.Action {
	case kind.ActionApply:
		settled.Spec = request.Spec
	case kind.ActionRemove:
		settled.State = store.EnablementRemoved
	case kind.ActionRelease:
		settled.State = store.EnablementReleased
	}
	if err := tx.SettleEnablement(ctx, settled); err != nil {
		return fmt.Errorf("saving the enablement: %w", err)
	}
	if err := tx.raiseVersion(ctx, enablement, *request); err != nil {
		return err
	}
	if len(fieldsChangedBy(*request, enablement)) > 0 {
		if err := tx.WithdrawOffers(ctx, enablement.Kind, enablement.Name, enablement.ClusterID); err != nil {
			return fmt.Errorf("withdrawing the assessment's offers: %w", err)
		}
		if !request.State.IsRunning() { // The end of a run does so anyway.
			if err := targets.Reassess(ctx, tx.Tx, request.ClusterID); err != nil {
				return err
			}
		}
	}
	return tx.Move(ctx, request, store.Succeeded, detail, nil)
}

// saveRecord stores what a decision says that the enablement holds.
func (tx *Tx) saveRecord(ctx context.Context, enablementID string, decision plan.Decision) (err error) {
	if record := decision.Record; decision.Step.Action == plan.ActionRelease && decision.Converged() || record.Sharing == plan.OneShot {
		err = tx.DeleteResource(ctx, enablementID, record.Key)
	} else {
		// The lists are copied since a nil one would be stored as NULL.
		err = tx.SaveResource(ctx, store.SaveResourceParams{
			EnablementID: enablementID, Key: record.Key, Purpose: record.Purpose, Ownership: record.Ownership, Sharing: record.Sharing,
			LockName: record.Lock, Needs: append([]plan.Key{}, record.Needs...), Written: append([]string{}, record.Written...),
		})
	}
	if err != nil {
		return fmt.Errorf("recording %s: %w", decision.Step.ID, err)
	}
	return nil
}
