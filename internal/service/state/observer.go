package state

import (
	"context"

	"github.com/fitout-eks/fitout/internal/store"
)

// Observer is told what the services do, for metrics and traces.
type Observer interface {
	// TraceParent is stored with a new request, so that its passes join the trace of the call that made it.
	TraceParent(context.Context) string
	// Pass gives the context for one pass over a request, and a function to call at its end.
	Pass(context.Context, store.Request) (context.Context, func(error))
	// Moved follows the commit of a change of state.
	Moved(context.Context, store.Request)
	TookOver(context.Context, store.Request)
	Delivered(failed bool)
}

type noObserver struct{}

func (noObserver) TraceParent(context.Context) string { return "" }

func (noObserver) Moved(context.Context, store.Request) {}

func (noObserver) TookOver(context.Context, store.Request) {}

func (noObserver) Delivered(bool) {}

func (noObserver) Pass(ctx context.Context, _ store.Request) (context.Context, func(error)) {
	return ctx, func(error) {}
}
