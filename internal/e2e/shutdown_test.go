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
	browser := &http.Client{Jar: must(cookiejar.New(nil))(t)}
	open := func(path string) io.Reader {
		response, err := browser.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, server.url+path, nil))(t))
		check(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		return response.Body
	}
	csrf := regexp.MustCompile(`name="csrf" value="(\w+)"`).FindSubmatch(must(io.ReadAll(open("/sign-in")))(t))[1]
	signedIn, err := browser.PostForm(server.url+"/sign-in", url.Values{"csrf": {string(csrf)}, "token": {w.requester.token}}) //nolint:noctx // The test's deadline ends it.
	check(t, err)
	check(t, signedIn.Body.Close())
	stream := open("/requests/" + request.ID + "/events")

	server.beginShutdown(t)
	// A stream that was cut off, and not ended, would be an error to read.
	contains(t, string(must(io.ReadAll(stream))(t)), "event: update")
	check(t, server.ended())
}
