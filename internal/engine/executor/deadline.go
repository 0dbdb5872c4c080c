package executor

import (
	"context"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// sendBy keeps an HTTP request from leaving after a deadline. A context's own deadline is not enough: it is a timer,
// which a process that wakes from a freeze may run only after it has sent the request.
func sendBy(ctx context.Context, deadline time.Time) context.Context {
	var connection atomic.Pointer[httptrace.GotConnInfo]
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { connection.Store(&got) },
		// The headers are still in a buffer then.
		WroteHeaderField: func(string, []string) {
			if got := connection.Load(); got != nil && time.Now().After(deadline) {
				_ = got.Conn.Close() // The request fails for it.
			}
		},
	})
}
