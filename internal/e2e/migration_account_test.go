package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// A dump's requests need the account that they were made in. So the calls that built it are recorded, and made again.

// dumpAccount has a sandbox to itself, since its id is in the names of resources and so cannot differ between runs.
func dumpAccount(t *testing.T) *sandboxtest.Account {
	const id = "111122223333"
	box := must(sandbox.Start(t.Context(), sandbox.Options{}))(t)
	t.Cleanup(func() { check(t, box.Close()) })
	config := scene.Config(box.URL(), sandbox.DefaultRegion, box.AccessKey(id, sandbox.ScenerySession))
	return &sandboxtest.Account{ID: id, Region: config.Region, Sandbox: box, Config: config, EKS: scene.New(config).EKS}
}

// recordedCall is a write, or a read that was the first to show an id.
type recordedCall struct {
	Service     string `json:"service"`
	Method      string `json:"method"`
	Path        string `json:"path"`
	Target      string `json:"target,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Body        string `json:"body,omitempty"`
	// IDs are those in its answer.
	IDs []string `json:"ids,omitempty"`
}

// What the sandbox makes up, and will make up otherwise the next time.
var madeUpIDs = []*regexp.Regexp{
	regexp.MustCompile(`\bvpc-[0-9a-f]{8,17}\b`), regexp.MustCompile(`\bsubnet-[0-9a-f]{8,17}\b`), regexp.MustCompile(`\bsg-[0-9a-f]{8,17}\b`),
	regexp.MustCompile(`\blt-[0-9a-f]{8,17}\b`), regexp.MustCompile(`\ba-[0-9a-z]{17}\b`), regexp.MustCompile(`/[0-9A-F]{32}\b`),
	regexp.MustCompile(`/[0-9a-f]{8}-[0-9a-f-]{27}\b`), regexp.MustCompile(`\b127\.0\.0\.1:\d+`),
}

func distinctMatches(pattern *regexp.Regexp, in string) (ids []string) {
	for _, id := range pattern.FindAllString(in, -1) {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// callRecorder is a proxy to the sandbox.
type callRecorder struct {
	*httptest.Server
	sandboxURL string
	mutex      sync.Mutex
	calls      []recordedCall
}

func startCallRecorder(t *testing.T, sandboxURL string) *callRecorder {
	recorder := &callRecorder{sandboxURL: sandboxURL}
	recorder.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := recorder.relay(w, r); err != nil {
			t.Errorf("relaying %s %s: %v", r.Method, r.URL, err)
		}
	}))
	t.Cleanup(recorder.Close)
	return recorder
}

func (c *callRecorder) relay(w http.ResponseWriter, r *http.Request) error {
	call, err := wire.Read(r)
	if err != nil {
		return err
	}
	// A write lands, and must be recorded, even if its caller has died.
	request, err := http.NewRequestWithContext(context.WithoutCancel(r.Context()), r.Method, c.sandboxURL+r.URL.RequestURI(), bytes.NewReader(call.Body))
	if err != nil {
		return err
	}
	request.Header = r.Header
	status, header, answer, err := exchange(request)
	if err != nil {
		return err
	}
	if writes := call.IsWrite() && r.Method != http.MethodGet; status < http.StatusMultipleChoices {
		c.record(writes, answer, recordedCall{
			Service: call.Service, Method: r.Method, Path: r.URL.RequestURI(),
			Target: r.Header.Get("X-Amz-Target"), ContentType: r.Header.Get("Content-Type"), Body: string(call.Body),
		})
	}
	maps.Copy(w.Header(), header)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, answer) // It fails only if the caller has gone.
	return nil
}

func (c *callRecorder) record(writes bool, answer string, call recordedCall) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, pattern := range madeUpIDs {
		call.IDs = append(call.IDs, distinctMatches(pattern, answer)...)
	}
	if writes || slices.ContainsFunc(call.IDs, func(id string) bool {
		return !slices.ContainsFunc(c.calls, func(earlier recordedCall) bool { return slices.Contains(earlier.IDs, id) })
	}) {
		c.calls = append(c.calls, call)
	}
}

func exchange(request *http.Request) (status int, header http.Header, body string, err error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, "", err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, response.Header, string(data), err
}

// replayCalls builds the account again, and gives what turns the ids that it had into those that it has.
func replayCalls(t *testing.T, account *sandboxtest.Account, calls []recordedCall) *strings.Replacer {
	credentials := must(account.Config.Credentials.Retrieve(t.Context()))(t)
	var pairs []string
	for _, call := range calls {
		renew := strings.NewReplacer(pairs...)
		body := renew.Replace(call.Body)
		request := must(http.NewRequestWithContext(t.Context(), call.Method, aws.ToString(account.Config.BaseEndpoint)+renew.Replace(call.Path), strings.NewReader(body)))(t)
		request.Header.Set("X-Amz-Target", call.Target)
		request.Header.Set("Content-Type", call.ContentType)
		check(t, v4.NewSigner().SignHTTP(t.Context(), credentials, request, fmt.Sprintf("%x", sha256.Sum256([]byte(body))), call.Service, account.Region, time.Now()))
		status, _, answer, err := exchange(request)
		if check(t, err); status >= http.StatusMultipleChoices {
			t.Fatalf("the sandbox refuses %.500s: %s", asJSON(call), answer)
		}
		for _, pattern := range madeUpIDs {
			was, is := distinctMatches(pattern, strings.Join(call.IDs, " ")), distinctMatches(pattern, answer)
			for i := range min(len(was), len(is)) {
				pairs = append(pairs, strings.TrimPrefix(was[i], "/"), strings.TrimPrefix(is[i], "/"))
			}
		}
	}
	return strings.NewReplacer(pairs...)
}
