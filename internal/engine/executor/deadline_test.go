package executor

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// The context has no timer here, as if that had not run yet.
func TestNoRequestLeavesAfterItsDeadline(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		var served atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
		server.EnableHTTP2 = http2
		server.StartTLS()
		post := func(deadline time.Time) error {
			request, err := http.NewRequestWithContext(sendBy(t.Context(), deadline), http.MethodPost, server.URL, strings.NewReader("write"))
			if err != nil {
				t.Fatal(err)
			}
			response, err := server.Client().Do(request)
			if err != nil {
				return err
			}
			return response.Body.Close()
		}
		timely, late := post(time.Now().Add(time.Hour)), post(time.Now().Add(-time.Second))
		server.Close()
		if timely != nil || late == nil || served.Load() != 1 {
			t.Errorf("with HTTP/2 %t, %d were served; the timely one got %v, and the late one %v", http2, served.Load(), timely, late)
		}
	}
}
