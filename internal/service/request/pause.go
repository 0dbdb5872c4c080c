package request

import (
	"context"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// RunsPause is the admins' switch that stops every run. PausedAt is nil while runs may go on.
type RunsPause struct {
	PausedAt              *time.Time
	PausedBy, PauseReason string
}

// GetPause is for anyone who is signed in, since it says why their request waits.
func (s *Service) GetPause(ctx context.Context) (RunsPause, error) {
	pause, err := s.db.Queries.GetPause(ctx)
	if err != nil {
		return RunsPause{}, fmt.Errorf("reading whether runs are paused: %w", err)
	}
	return RunsPause(pause), nil
}

// SetPause stops every run between steps and keeps any from starting, or lets them all go on.
func (s *Service) SetPause(ctx context.Context, caller auth.Caller, paused bool, reason string) (RunsPause, error) {
	if err := s.db.RequireRole(ctx, caller, "pause or resume", state.Object{Name: "every run"}, auth.Admin); err != nil {
		return RunsPause{}, err
	}
	event := "runs.resumed"
	if paused {
		event = "runs.paused"
	}
	if err := s.update(ctx, caller, func(tx *Tx) error {
		if err := tx.SetPause(ctx, paused, caller.Name, reason); err != nil {
			return fmt.Errorf("storing the switch: %w", err)
		}
		if err := tx.WakeQueuedRequests(ctx); err != nil {
			return fmt.Errorf("waking the queued requests: %w", err)
		}
		return tx.Audit(ctx, event, audit.Subject{}, audit.Details{"reason": reason})
	}); err != nil {
		return RunsPause{}, err
	}
	return s.GetPause(ctx)
}
