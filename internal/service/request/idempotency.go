package request

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// replay finds the request that a key made before. A duplicate that arrives at the same moment waits for the first.
func (tx *Tx) replay(ctx context.Context, key string, params NewRequest) (request store.Request, found bool, err error) {
	if key == "" {
		return request, false, nil
	}
	if err := tx.LockName(ctx, "idempotency "+tx.Actor.ID+" "+key); err != nil {
		return request, false, fmt.Errorf("locking the idempotency key: %w", err)
	}
	used, err := tx.FindIdempotencyKey(ctx, tx.Actor.ID, key)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return request, false, nil
	case err != nil:
		return request, false, fmt.Errorf("looking up the idempotency key: %w", err)
	case used.Fingerprint != params.fingerprint():
		return request, false, problem.New(problem.IdempotencyKeyReused, "This Idempotency-Key made the request %s, from another body. Use a new key.", used.RequestID)
	}
	if request, err = tx.GetRequest(ctx, used.RequestID); err != nil {
		return request, false, fmt.Errorf("reading the key's request: %w", err)
	}
	return request, true, nil
}

func (r NewRequest) fingerprint() string {
	parts := []any{r.Cluster, r.Kind, r.Name, r.Action, r.Reason, r.Spec}
	if r.Adopt { // Stored fingerprints without it must still match.
		parts = append(parts, "adopt")
	}
	return state.Fingerprint(parts...)
}
