package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
)

func TestAllowedHosts(t *testing.T) {
	allowed := AllowedHosts{"Hooks.example.com", "*.example.org", "127.0.0.1", "localhost"}
	for address, want := range map[string]string{
		"https://hooks.example.com/private":               "",
		"HTTPS://HOOKS.EXAMPLE.COM:8443/private":          "",
		"https://a.b.example.org/private":                 "",
		"http://127.0.0.1:9000/private":                   "",
		"http://localhost/private":                        "",
		"http://hooks.example.com/private":                "must use https",
		"https://example.org/private":                     "allowed_hosts",
		"https://notexample.org/private":                  "allowed_hosts",
		"https://a.hooks.example.com/private":             "allowed_hosts",
		"https://hooks.example.com.example.net/private":   "allowed_hosts",
		"https://example.net/private#@hooks.example.com":  "allowed_hosts",
		"https://hooks.example.com:private@example.net/":  "password",
		"https://hooks.example.com:99999/private":         "port",
		"https://[2001:db8::1%25.example.org]/private":    "an address such as",
		"https://hooks.example.com/private and some more": "an address such as",
		"https://hooks.example.com/private%zz":            "an address such as",
		"hooks.example.com/private":                       "an address such as",
		"ftp://hooks.example.com/private":                 "an address such as",
	} {
		if err := allowed.Validate(address); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "private") {
			t.Errorf("%s gives %v, want %q", address, err, want)
		}
	}
	if (AllowedHosts{}).Validate("http://127.0.0.1/") == nil {
		t.Error("loopback is allowed without being listed")
	}
}

func TestAFailureSaysWhyAndNotWhere(t *testing.T) {
	var followed atomic.Bool
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("do") {
		case "redirect":
			http.Redirect(w, r, "/private?do=arrive", http.StatusTemporaryRedirect)
		case "echo":
			http.Error(w, "Cannot POST "+r.URL.Path, http.StatusNotFound)
		case "archive":
			w.WriteHeader(http.StatusGone)
			_, _ = io.WriteString(w, "channel_is_archived")
		case "throttle":
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
		case "babble":
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, r.URL.Path+"\r\n\r\n")
			_ = conn.Close()
		default:
			followed.Store(true)
		}
	})
	receiver, selfSigned := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	defer receiver.Close()
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()

	loopback := AllowedHosts{"127.0.0.1"}
	for _, test := range []struct {
		allowed       AllowedHosts
		address, want string
		pause         time.Duration
	}{
		{loopback, receiver.URL + "/private?do=redirect", "redirects are not followed", 0},
		{loopback, receiver.URL + "/private?do=echo", "404 Not Found.", 0},
		{loopback, receiver.URL + "/private?do=archive", "410 Gone: channel_is_archived.", 0},
		{loopback, receiver.URL + "/private?do=throttle", "429", 30 * time.Second},
		{loopback, receiver.URL + "/private?do=babble", "no HTTP answer", 0},
		{loopback, selfSigned.URL + "/private", "certificate is not trusted", 0},
		{nil, receiver.URL + "/private", "allowed_hosts", 0},
	} {
		result := Send(t.Context(), test.allowed, Destination{Format: api.WebhookFormatSlack, URL: test.address}, api.Event{Type: api.EventTypeWebhookTest})
		if said, _ := json.Marshal(result); !strings.Contains(string(said), test.want) || strings.Contains(string(said), "private") || result.Pause != test.pause {
			t.Errorf("%s gives %s, want %q and a pause of %s", test.address, said, test.want, test.pause)
		}
	}
	if followed.Load() {
		t.Error("an event went where it should not")
	}
}

func TestRetriesLastAboutThreeDays(t *testing.T) {
	var total time.Duration
	for failures := 1; ; failures++ {
		delay, again := RetryDelay(failures)
		if total += delay; !again {
			break
		}
	}
	if total < 3*input.Day || total > 4*input.Day {
		t.Errorf("they last %s", total)
	}
}

func TestPeoplesTextStaysTextInSlack(t *testing.T) {
	for text, want := range map[string]string{
		"<!channel> & <https://example.com|Review the plan>": "`&lt;!channel&gt; &amp; &lt;https://example.com|Review the plan&gt;`",
		"Routine`\n*Risk*\u202e\r\nlow":                      "`Routine' *Risk* low`",
		" \n":                                                "-",
	} {
		if got := quote(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	if length := utf8.RuneCountInString(quote(strings.Repeat("&", 2000))); length > 1900 {
		t.Errorf("a long text gives %d characters, which leave no room in a field", length)
	}
}

func TestEveryStateHasItsEventType(t *testing.T) {
	var document struct {
		Components struct {
			Schemas struct{ RequestState, EventType struct{ Enum []string } }
		}
	}
	if err := json.Unmarshal(input.DocumentJSON(), &document); err != nil || len(document.Components.Schemas.RequestState.Enum) == 0 {
		t.Fatalf("found no states: %v", err)
	}
	for _, state := range document.Components.Schemas.RequestState.Enum {
		if state != "previewed" && !slices.Contains(document.Components.Schemas.EventType.Enum, "request."+state) {
			t.Errorf("EventType lacks request.%s", state)
		}
	}
}
