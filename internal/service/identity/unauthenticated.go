package identity

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
)

func (s *Service) denyUnauthenticated(ctx context.Context, hadToken bool, route string) error {
	why, refusal := "no token", problem.New(problem.Unauthenticated, "Send a token as Authorization: Bearer.")
	if hadToken {
		why, refusal = "an unknown token", problem.New(problem.Unauthenticated, "The token is not known.")
	}
	return s.refuseUnauthenticated(ctx, route, why, refusal)
}

func (s *Service) refuseUnauthenticated(ctx context.Context, route, why string, refusal *problem.Error) error {
	record, skipped := s.refusals.admit(time.Now())
	if !record {
		return refusal
	}
	if skipped > 0 {
		why += ", after " + strconv.Itoa(skipped) + " such refusals that were only counted"
	}
	return s.db.Deny(ctx, auth.Anonymous, "call", state.Object{Name: route}, why, refusal)
}

// refusalSampler limits how many unauthenticated calls are audited. That keeps anyone who can reach the port from filling a table that nobody can delete from.
type refusalSampler struct {
	mutex             sync.Mutex
	minute            time.Time
	recorded, skipped int
}

const maxAuditedPerMinute = 60

// admit tells whether to record a refusal, and how many were skipped before it.
func (s *refusalSampler) admit(now time.Time) (record bool, skipped int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if now.Sub(s.minute) >= time.Minute {
		s.minute, s.recorded = now, 0
	}
	if s.recorded >= maxAuditedPerMinute {
		s.skipped++
		return false, 0
	}
	s.recorded++
	skipped, s.skipped = s.skipped, 0
	return true, skipped
}
