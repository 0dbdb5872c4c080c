package web

import (
	"bytes"
	"context"
	"crypto/sha256"
	"maps"
	"net/http"
	"sync"
	"time"
)

// replayTime is how long after its answer the same form counts as the second click of two.
const replayTime = 10 * time.Second

// submissionKey is the same only for the same fields, from the same showing of a page in the same session. It is empty for any other call.
// It needs no live session, since the first of two clicks may have ended that.
func (s *server) submissionKey(r *http.Request, route Route) string {
	if route.Method != http.MethodPost || r.PostForm.Get(pageIDName) == "" || !s.isOwnForm(r, route) {
		return ""
	}
	sum := sha256.Sum256([]byte(r.URL.RequestURI() + "\n" + r.PostForm.Encode()))
	return string(sum[:])
}

// recentAnswers are those to the forms that this replica is handling, or has just handled. They stay in memory, since one may show a new token.
// forms.js keeps a second click from being sent at all, and so from reaching another replica.
type recentAnswers struct {
	byKey sync.Map
}

// once handles a form, unless it has just been handled: then it gives the same answer. A refusal is given only to those who were waiting for it,
// so that to try again is to try again.
func (a *recentAnswers) once(w http.ResponseWriter, r *http.Request, key string, handle func(http.ResponseWriter, *http.Request) (ok bool)) {
	stored, repeated := a.byKey.LoadOrStore(key, &recordedAnswer{header: http.Header{}, status: http.StatusOK, done: make(chan struct{})})
	answer, _ := stored.(*recordedAnswer)
	if !repeated {
		a.record(answer, r, key, handle)
	}
	select {
	case <-answer.done:
		maps.Copy(w.Header(), answer.header.Clone())
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.body.Bytes()) // It fails only if the browser has gone.
	case <-r.Context().Done():
	}
}

func (a *recentAnswers) record(answer *recordedAnswer, r *http.Request, key string, handle func(http.ResponseWriter, *http.Request) bool) {
	var ok bool
	defer func() {
		if ok && answer.status < http.StatusBadRequest {
			time.AfterFunc(replayTime, func() { a.byKey.Delete(key) })
		} else {
			a.byKey.Delete(key)
		}
		close(answer.done)
	}()
	// A browser drops the first call as it makes the second, which must not stop the work.
	ok = handle(answer, r.WithContext(context.WithoutCancel(r.Context())))
}

// recordedAnswer is an http.ResponseWriter that can be read once done is closed.
type recordedAnswer struct {
	header http.Header
	status int
	body   bytes.Buffer
	done   chan struct{}
}

func (a *recordedAnswer) Header() http.Header            { return a.header }
func (a *recordedAnswer) WriteHeader(status int)         { a.status = status }
func (a *recordedAnswer) Write(data []byte) (int, error) { return a.body.Write(data) }
