package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// DescribedSize returns the desired size that EKS gives for a group: under a SizeLag, the first that it gave.
func (v view) DescribedSize(name, arn string, size int) int {
	v.faults.mu.Lock()
	defer v.faults.mu.Unlock()
	for _, a := range v.faults.active {
		if a.is(SizeLag) && a.fault.hitsNodeGroup(v.account, name) {
			if _, described := a.sizes[arn]; !described {
				a.sizes[arn] = size
			}
			a.hits.Add(1)
			return a.sizes[arn]
		}
	}
	return size
}

// DrainLimit returns how long a ShortDrain fault gives a group's drain, or zero.
func (v view) DrainLimit(name string) time.Duration {
	v.faults.mu.Lock()
	defer v.faults.mu.Unlock()
	for _, a := range v.faults.active {
		if a.is(ShortDrain) && a.fault.hitsNodeGroup(v.account, name) {
			a.hits.Add(1)
			return a.fault.Delay
		}
	}
	return 0
}

// NewestReleaseIsRefused reports whether a ReleaseLag fault covers the account, and counts a hit if so.
func (v view) NewestReleaseIsRefused() bool { return v.hit(ReleaseLag) }

// serveParameter passes GetParameter to moto. Under a ReleaseLag the parameter has only just changed.
func (s *Sandbox) serveParameter(ctx context.Context, req *wire.Request, v view) (*wire.Response, error) {
	answer, err := s.moto.Serve(ctx, req)
	if err != nil || answer.Status != http.StatusOK || !v.hit(ReleaseLag) {
		return answer, err
	}
	var body struct{ Parameter map[string]any }
	if err := json.Unmarshal(answer.Body, &body); err != nil {
		return nil, fmt.Errorf("decode the parameter: %w", err)
	}
	if body.Parameter["Selector"] == nil {
		body.Parameter["LastModifiedDate"] = time.Now().Unix()
	}
	return wire.JSON(body)
}
