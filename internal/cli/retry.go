package cli

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// retryTimeout is longer than a restart of the server.
	retryTimeout  = time.Minute
	minRetryDelay = 200 * time.Millisecond
	maxRetryDelay = 5 * time.Second
)

// retryingClient adds the token to each call, and makes it again where that is safe and may help.
type retryingClient struct {
	http   *http.Client
	token  tokenSource
	notice *printer
}

// Do gives the last attempt's answer.
func (c retryingClient) Do(call *http.Request) (*http.Response, error) {
	var deadline time.Time
	for delay := minRetryDelay; ; delay = min(delay*2, maxRetryDelay) {
		response, err := c.attempt(call)
		cause := retryCause(call, response, err)
		if cause == "" {
			return response, err
		}
		// The jitter spreads out the pipelines that met the same restart.
		wait, first := max(delay/2+rand.N(delay/2), retryAfter(response)), deadline.IsZero()
		if first {
			deadline = time.Now().Add(retryTimeout)
		}
		if time.Until(deadline) < wait {
			return response, err
		}
		if first {
			c.notice.line(0, yellow, "Trying again for up to a minute: %s", cause)
		}
		if !sleep(call.Context(), wait) {
			return response, err
		}
	}
}

// attempt reads the whole answer, so that one which breaks off counts as none.
func (c retryingClient) attempt(call *http.Request) (*http.Response, error) {
	token, err := c.token(call.Context())
	if err != nil {
		return nil, err
	}
	call = call.Clone(call.Context())
	call.Header.Set("Authorization", "Bearer "+token)
	if call.GetBody != nil {
		if call.Body, err = call.GetBody(); err != nil {
			return nil, err
		}
	}
	response, err := c.http.Do(call)
	if err != nil {
		return nil, err
	}
	stream := response.Body
	defer func() { _ = stream.Close() }()
	body, err := io.ReadAll(stream)
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// retryCause is empty unless the call is to be made again. A call that was over the rate limit has done nothing.
// After any other failure it may have, so only those are repeated that make a request at most once.
func retryCause(call *http.Request, response *http.Response, err error) string {
	repeatable := strings.HasSuffix(call.URL.Path, "/v1/batches") || call.Header.Get("Idempotency-Key") != ""
	switch {
	case call.Context().Err() != nil:
	case err != nil:
		if _, distrusted := errors.AsType[*tls.CertificateVerificationError](err); repeatable && !distrusted && isTransient(err) {
			return err.Error()
		}
	case response.StatusCode == http.StatusTooManyRequests,
		repeatable && response.StatusCode >= http.StatusBadGateway && response.StatusCode <= http.StatusGatewayTimeout:
		return "the server answered " + response.Status
	}
	return ""
}

// retryAfter is 0 where an answer asks for no wait.
func retryAfter(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	header := response.Header.Get("Retry-After")
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseUint(header, 10, 16)
	return time.Duration(seconds) * time.Second
}

// sleep is false if the context ends first.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
