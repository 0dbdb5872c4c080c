package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"testing"

	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestAShutdownEndsOpenStreams(t *testing.T) {
	t.Parallel()
	server := startReplica(t, pgtest.NewDatabase(t), nil, "--only", "api", "--shutdown-delay", "100ms")
	w := newWorldWith(t, setting{server: server.fitout, noNodes: true})
	request := w.submit(`{}`)
	stream := w.requester.openStream("/requests/" + request.ID + "/events")

	server.beginShutdown(t)
	// A stream that was cut off, and not ended, would be an error to read.
	contains(t, string(must(io.ReadAll(stream))(t)), "event: update")
	check(t, server.ended())
}

// openStream signs in, and opens a page's stream of events.
func (u user) openStream(path string) io.Reader {
	browser := &http.Client{Jar: must(cookiejar.New(nil))(u.t)}
	open := func(path string) io.Reader {
		response, err := browser.Do(must(http.NewRequestWithContext(u.t.Context(), http.MethodGet, u.server.url+path, nil))(u.t))
		check(u.t, err)
		u.t.Cleanup(func() { _ = response.Body.Close() })
		return response.Body
	}
	csrf := regexp.MustCompile(`name="csrf" value="(\w+)"`).FindSubmatch(must(io.ReadAll(open("/sign-in")))(u.t))[1]
	signedIn, err := browser.PostForm(u.server.url+"/sign-in", url.Values{"csrf": {string(csrf)}, "token": {u.token}}) //nolint:noctx // The test's deadline ends it.
	check(u.t, err)
	check(u.t, signedIn.Body.Close())
	return open(path)
}
