package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFormThatIsSentTwiceIsHandledOnce(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		// gap is between the two calls, each of which takes a second.
		gap  time.Duration
		want string
	}{
		"while the first is under way":   {http.StatusSeeOther, time.Millisecond, "answer 1"},
		"just after it":                  {http.StatusSeeOther, 2 * time.Second, "answer 1"},
		"long after it":                  {http.StatusSeeOther, time.Minute, "answer 2"},
		"while the first is being tried": {http.StatusConflict, time.Millisecond, "answer 1"},
		"after a refusal":                {http.StatusConflict, 2 * time.Second, "answer 2"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var answers recentAnswers
				handled := make(chan struct{}, 2)
				send := func(ctx context.Context) *httptest.ResponseRecorder {
					got := httptest.NewRecorder()
					answers.once(got, httptest.NewRequestWithContext(ctx, http.MethodPost, "/", nil), "key", func(w http.ResponseWriter, r *http.Request) bool {
						handled <- struct{}{}
						time.Sleep(time.Second)
						if r.Context().Err() != nil {
							t.Error("the work was stopped when the browser dropped its call")
						}
						w.WriteHeader(c.status)
						_, _ = fmt.Fprint(w, "answer ", len(handled))
						return true
					})
					return got
				}
				first, drop := context.WithCancel(t.Context())
				go send(first)
				time.Sleep(c.gap)
				drop()
				if got := send(t.Context()); got.Code != c.status || got.Body.String() != c.want {
					t.Errorf("the second call got %d %q, want %d %q", got.Code, got.Body, c.status, c.want)
				}
			})
		})
	}
}
