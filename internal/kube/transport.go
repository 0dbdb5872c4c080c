package kube

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// Longer than an admission webhook's default 10 s, so that the API server gets to name one that hangs.
const callTimeout = 20 * time.Second

// transport signs each request, bounds it, and gives its failures the types that Classify knows.
type transport struct {
	via         route
	target      cloud.Target
	awsAuthOnly bool

	mutex   sync.Mutex
	token   string
	renewAt time.Time
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), callTimeout)
	defer cancel()
	response, err := t.attempt(request.Clone(ctx))
	// EKS also answers 401 when STS fails it, and on a connection to an API server that it has taken out of service.
	// Nothing has been done then, so even a write can be sent again.
	if errors.Is(err, errUnauthorized) && (request.Body == nil || request.GetBody != nil) {
		again := request.Clone(ctx)
		if request.Body != nil {
			if again.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
		response, err = t.attempt(again)
	}
	if errors.Is(err, errUnauthorized) {
		return nil, t.rejected(ctx)
	} else if err != nil {
		return nil, err
	}
	if request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") {
		// client-go would send the write again. The executor observes the resource first, and audits every attempt.
		response.Header.Del("Retry-After")
		if answer, isWrite := ctx.Value(receiptKey{}).(*receipt); isWrite {
			answer.auditID = response.Header.Get("Audit-Id")
		}
	}
	return response, nil
}

var errUnauthorized = errors.New("the API server answered 401")

// attempt signs and sends a request that it may change. After a 401, the next one has a new token and a new connection.
func (t *transport) attempt(request *http.Request) (*http.Response, error) {
	pool, err := poolFor(t.via)
	if err != nil {
		return nil, err
	}
	token, err := t.currentToken(request.Context())
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("User-Agent", FieldManager)
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	response, err := send(pool, request.WithContext(traced))
	if err != nil {
		return nil, &unansweredError{endpoint: request.URL.Host, connected: connected.Load(), proxied: t.via.proxyURL != "", cause: err}
	}
	if response.StatusCode == http.StatusUnauthorized {
		t.forgetToken()
		discardPool(t.via, pool)
		return nil, errUnauthorized
	}
	return response, nil
}

// send reads the whole answer, so that one that is cut off counts as none.
func send(pool http.RoundTripper, request *http.Request) (*http.Response, error) {
	response, err := pool.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

// currentToken reuses a token while it lasts, since EKS asks STS about each new one.
func (t *transport) currentToken(ctx context.Context) (string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if time.Now().Before(t.renewAt) {
		return t.token, nil
	}
	token, life, err := t.target.KubernetesToken(ctx)
	if err != nil {
		return "", err
	}
	t.token, t.renewAt = token, time.Now().Add(life)
	return token, nil
}

func (t *transport) forgetToken() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.renewAt = time.Time{}
}

// rejected finds out whom the cluster does not know.
func (t *transport) rejected(ctx context.Context) error {
	principal, err := t.target.Principal(ctx)
	if err != nil {
		return err
	}
	return &unknownCallerError{principal: principal, cluster: t.target.Cluster, region: t.target.Region, awsAuthOnly: t.awsAuthOnly}
}
