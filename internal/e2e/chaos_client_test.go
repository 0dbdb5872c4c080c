package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fitout-eks/fitout/api"
)

// chaosClient calls any replica that a load balancer would, tries again as docs/reference/api.md says to, and keeps its own books.
type chaosClient struct {
	mutex    sync.Mutex
	urls     map[string]string
	accepted []acceptedRequest
}

// acceptedRequest is what the client knows of a request that was accepted.
type acceptedRequest struct {
	ID string
	// Key is its idempotency key, and also its reason.
	Key string
	// End is the state in which it must be once everything is over.
	End api.RequestState
	// ApprovedAt is when an approval was first sent, and Approved has the steps that change something in the plans approved.
	ApprovedAt time.Time
	Approved   []string
}

// route takes a replica out of use if it has no URL.
func (c *chaosClient) route(name, url string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.urls[name] = url; url == "" {
		delete(c.urls, name)
	}
}

func (c *chaosClient) names() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Collect(maps.Keys(c.urls))
}

func (c *chaosClient) anyURL() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Collect(maps.Values(c.urls))[rand.IntN(len(c.urls))]
}

func (c *chaosClient) ledger() []acceptedRequest {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.accepted)
}

// note edits a request's entry, which it makes if there is none.
func (c *chaosClient) note(id string, edit func(*acceptedRequest)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	i := slices.IndexFunc(c.accepted, func(entry acceptedRequest) bool { return entry.ID == id })
	if i < 0 {
		i, c.accepted = len(c.accepted), append(c.accepted, acceptedRequest{ID: id})
	}
	edit(&c.accepted[i])
}

func (c *chaosClient) noteApproval(request api.Request) {
	c.note(request.ID, func(entry *acceptedRequest) {
		if entry.ApprovedAt.IsZero() {
			entry.ApprovedAt = time.Now()
		}
		for _, step := range request.Plan.Steps {
			if step.Action != api.StepActionNone {
				entry.Approved = append(entry.Approved, step.ID)
			}
		}
	})
}

var errConflict = errors.New("conflict")

// call reads a success into answer.
func (c *chaosClient) call(ctx context.Context, as user, method, path, key, body string, answer any) error {
	for began := time.Now(); ; {
		status, data, err := c.try(ctx, as, method, path, key, body)
		switch {
		case err != nil:
		case status < http.StatusMultipleChoices:
			return json.Unmarshal(data, answer)
		case status == http.StatusConflict:
			return fmt.Errorf("%s %s: %w: %s", method, path, errConflict, data)
		case status != http.StatusServiceUnavailable:
			return fmt.Errorf("%s %s answered %d: %s", method, path, status, data)
		}
		if gaveUp := pollAgain(ctx, began); gaveUp != nil {
			return fmt.Errorf("%s %s answered %d: %w", method, path, status, errors.Join(gaveUp, err))
		}
	}
}

func (c *chaosClient) try(ctx context.Context, as user, method, path, key, body string) (status int, data []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.anyURL()+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if request.Header.Set("Authorization", "Bearer "+as.token); key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err = io.ReadAll(response.Body)
	return response.StatusCode, data, err
}

// act passes over a conflict, since the state may have moved on, or an earlier try may have been heard.
func (c *chaosClient) act(ctx context.Context, as user, path, body string) error {
	if err := c.call(ctx, as, "POST", path, "", body, new(struct{})); !errors.Is(err, errConflict) {
		return err
	}
	return nil
}

// pollAgain waits the longer, the longer ago something began. A request may have to wait behind several others.
func pollAgain(ctx context.Context, began time.Time) error {
	waited := time.Since(began)
	if waited > 2*timeout {
		return fmt.Errorf("gave up after %s", waited.Round(time.Second))
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(max(waited/3, 100*time.Millisecond), time.Second)):
		return nil
	}
}
