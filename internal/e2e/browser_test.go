package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/tools"
)

// screenshotsIn names a folder, in which inspect then leaves pictures of each page.
const screenshotsIn = "FITOUT_TEST_SCREENSHOTS"

const wide, narrow = 1280, 390

var stopChromium = func() {}

// chromium is one process for all tests.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := tools.Find("chromium")
	if err != nil {
		return nil, err
	}
	// The defaults turn off background networking, and the sandbox for root alone.
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true), chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, _ := chromedp.NewContext(allocator)
	stopChromium = func() {
		_ = chromedp.Cancel(ctx) // If it does not close, stop kills it.
		stop()
	}
	return ctx, chromedp.Do(ctx)
})

var axeSource = sync.OnceValues(func() (string, error) {
	source, err := os.ReadFile("../../.tools/axe-core/axe.min.js")
	if err != nil {
		return "", fmt.Errorf("reading axe-core (run `make tools` to install it): %w", err)
	}
	return string(source), nil
})

// browser is one person's tab, with cookies of its own. Its methods take CSS selectors, or the words that people see.
type browser struct {
	t      testing.TB
	tab    context.Context
	server *fitout
}

// newBrowser fails the test at any error in the console, which is also where a breach of the content security policy shows.
func newBrowser(t testing.TB, server *fitout) browser {
	t.Helper()
	tab, closeTab := chromedp.NewContext(must(chromium())(t), chromedp.WithNewBrowserContext())
	check(t, chromedp.Do(tab))
	b := browser{t, tab, server}
	var watching sync.WaitGroup
	messages := chromedp.Console(tab)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// A test judges a page's status for itself. That leaves the files that a page needs.
			refusedPage := message.Source == "network" && !strings.Contains(message.URL, "/static/")
			if message.IsException() || message.Type == chromedp.ConsoleError && !refusedPage {
				t.Errorf("the browser's console says: %s (%s)", message.Text, message.URL)
			}
		}
	})
	t.Cleanup(func() {
		if t.Failed() {
			shown, _ := tryIn(b, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			t.Logf("the browser shows %.3000s", shown)
		}
		closeTab()
		watching.Wait()
	})
	b.resize(wide)
	return b
}

// browser signs in with the user's token, on a server that has no identity provider.
func (u user) browser() browser {
	u.t.Helper()
	b := newBrowser(u.t, u.server)
	b.open("/sign-in")
	b.fill("[name=token]", u.token)
	b.press("Sign in")
	return b
}

func tryIn[T any](b browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.tab, timeout)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// evaluate gives the value of some JavaScript, in which each %s is an argument as JSON. A promise is awaited.
func evaluate[T any](b browser, script string, args ...any) T {
	b.t.Helper()
	for _, arg := range args {
		script = strings.Replace(script, "%s", asJSON(arg), 1)
	}
	return must(tryIn(b, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise)))(b.t)
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(tryIn(b, chromedp.Steps(actions...)))(b.t)
}

// navigate gives the status of the page that an action leads to.
func (b browser) navigate(action chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, timeout)
	defer cancel()
	// A move within the page has no response, and gives 0.
	return int(lo.FromPtr(must(chromedp.RunResponse(ctx, action))(b.t)).Status)
}

func (b browser) tryOpen(path string) (status int) {
	b.t.Helper()
	return b.navigate(chromedp.Navigate(b.server.url + path))
}

func (b browser) open(path string) {
	b.t.Helper()
	if status := b.tryOpen(path); status != http.StatusOK {
		b.t.Fatalf("opening %s answered %d", path, status)
	}
}

const findControl = `[...document.querySelectorAll("a, button, summary")].find(e => e.checkVisibility() && !e.disabled && e.innerText.trim() === %s)`

// offers tells whether the page has a link or a button with these words, which can be used.
func (b browser) offers(words string) bool {
	b.t.Helper()
	return evaluate[bool](b, `!!`+findControl, words)
}

// clicking finds and clicks in one go, so that a live update cannot come between the two.
func (b browser) clicking(words string) chromedp.Action[chromedp.Void] {
	b.t.Helper()
	eventually(b.t, "the page offers "+words, func() bool { return b.offers(words) })
	return chromedp.Evaluate[chromedp.Void](fmt.Sprintf(findControl+`.click()`, asJSON(words)))
}

// click is for a control that leads to no other page.
func (b browser) click(words string) {
	b.t.Helper()
	b.do(b.clicking(words))
}

// tryPress follows a link or sends a form.
func (b browser) tryPress(words string) (status int) {
	b.t.Helper()
	return b.navigate(b.clicking(words))
}

func (b browser) press(words string) {
	b.t.Helper()
	if status := b.tryPress(words); status != http.StatusOK {
		b.t.Fatalf("pressing %s answered %d", words, status)
	}
}

// fill sets an input, a text area or a select, and leaves the focus in it.
func (b browser) fill(selector, value string) {
	b.t.Helper()
	evaluate[chromedp.Void](b, `((control, value) => {
		control.focus();
		control.value = value;
		for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, {bubbles: true}));
	})(document.querySelector(%s), %s)`, selector, value)
}

// text is what can be seen of all that match, with each run of white space as one space.
func (b browser) text(selector string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, `[...document.querySelectorAll(%s)].map(e => e.innerText).join(" ")`, selector)), " ")
}

func (b browser) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `document.querySelectorAll(%s).length`, selector)
}

// path has the query too.
func (b browser) path() string {
	b.t.Helper()
	return evaluate[string](b, `location.pathname + location.search`)
}

// awaitText does not load the page again, so only a live page can satisfy it.
func (b browser) awaitText(selector, fragment string) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("%s shows %q", selector, fragment), func() bool { return strings.Contains(b.text(selector), fragment) })
}

func (b browser) resize(width int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 900))
}

func (b browser) useScheme(scheme string) {
	b.t.Helper()
	must(chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))(b.t)
}

// inspect wants axe-core to find nothing serious, wide in the light and narrow in the dark, and the page to fit both widths.
func (b browser) inspect(name string) {
	b.t.Helper()
	if !evaluate[bool](b, `"axe" in window`) {
		evaluate[chromedp.Void](b, must(axeSource())(b.t))
	}
	for _, view := range []struct {
		width  int64
		scheme string
		// rules is nil for a view that is only pictured.
		rules json.RawMessage
	}{{narrow, "dark", visualRules}, {narrow, "light", nil}, {wide, "dark", nil}, {wide, "light", allRules}} {
		folder, named := os.Getenv(screenshotsIn), fmt.Sprintf("%s-%d-%s", name, view.width, view.scheme)
		if view.rules == nil && folder == "" {
			continue
		}
		b.resize(view.width)
		b.useScheme(view.scheme)
		if folder != "" {
			check(b.t, os.MkdirAll(folder, 0o755))
			check(b.t, os.WriteFile(filepath.Join(folder, named+".png"), must(tryIn(b, chromedp.FullScreenshot(100)))(b.t), 0o644))
		}
		if view.rules != nil {
			equal(b.t, "what axe-core finds on "+named, b.violations(view.rules), nil)
			equal(b.t, "the width of "+named, evaluate[int64](b, `document.documentElement.scrollWidth`), view.width)
		}
	}
}

// These are options of axe.run. The rule region is slow, and never serious. The visual rules are those that a width or a scheme can break.
var (
	allRules    = json.RawMessage(`{"rules": {"region": {"enabled": false}}}`)
	visualRules = json.RawMessage(`{"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "link-name", "button-name"]}`)
)

func (b browser) violations(rules json.RawMessage) []string {
	b.t.Helper()
	return evaluate[[]string](b, `axe.run({...%s, resultTypes: ["violations"]}).then(found => found.violations
		.filter(rule => ["serious", "critical"].includes(rule.impact))
		.map(rule => rule.id + ": " + rule.nodes.slice(0, 3).map(node => node.html.slice(0, 200) + " " + node.failureSummary).join("\n")))`, rules)
}

// identityProvider is a local OIDC provider. Its groups are named team-role, such as orders-approver.
type identityProvider struct{ *mockoidc.MockOIDC }

func startIdentityProvider(t testing.TB, middleware ...func(http.Handler) http.Handler) identityProvider {
	t.Helper()
	provider := must(mockoidc.NewServer(nil))(t)
	provider.CodeChallengeMethodsSupported = []string{"S256"}
	for _, wrap := range middleware {
		check(t, provider.AddMiddleware(wrap))
	}
	check(t, provider.Start(must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t), nil))
	t.Cleanup(func() { check(t, provider.Server.Close()) })
	return identityProvider{provider}
}

// settings are an argument for startServer.
func (p identityProvider) settings(t testing.TB) string {
	var groups []auth.GroupMapping
	for _, team := range []string{"orders", "payments", "platform", "security"} {
		for _, role := range []auth.Role{auth.Viewer, auth.Auditor, auth.Requester, auth.Approver, auth.Admin} {
			groups = append(groups, auth.GroupMapping{Group: team + "-" + string(role), Membership: auth.Membership{Team: team, Role: role}})
		}
	}
	return fmt.Sprintf("public_url: http://%s\nsign_in: {oidc: {issuer: %q, client_id: %q, client_secret_file: %q, scopes: [email, groups], groups: %s}}",
		ownAddress, p.Issuer(), p.ClientID, savedAs(t, "client-secret", p.ClientSecret), asJSON(groups))
}

// expect says who will sign in next.
func (p identityProvider) expect(email string, groups ...string) {
	p.QueueUser(&mockoidc.MockUser{Subject: "id of " + email, Email: email, EmailVerified: true, Groups: groups})
}

const singleSignOn = "Continue with single sign-on"

// browser signs someone in.
func (p identityProvider) browser(t testing.TB, server *fitout, email string, groups ...string) browser {
	t.Helper()
	b := newBrowser(t, server)
	b.open("/sign-in")
	p.expect(email, groups...)
	b.press(singleSignOn)
	return b
}
